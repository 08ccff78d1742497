"""The result of `check` as JSON and for the terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from exactfair.checking.check import BERKELEY
from exactfair.checking.results import CheckResult, Comparison, Measurement, StepResult
from exactfair.numbers import Value
from exactfair.reports.counterexamples import counterexample_json, counterexample_text
from exactfair.reports.terminal import plain, plain_lines
from exactfair.reports.values import decimal_text, value_json
from exactfair.verdict import Verdict

_WIDTH = 100
_LONGEST_SIDE = 60


def check_json(result: CheckResult, digits: int = 15) -> dict[str, Any]:
    """Return the verdict, the lemmas assumed, and an entry for each step and block."""
    return {
        "verdict": str(result.verdict),
        "axioms": list(result.axioms),
        "table": result.table,
        "steps": [_step_json(step, digits) for step in result.steps],
        "notes": [{"id": note.id, "text": note.text} for note in result.notes],
    }


def _step_json(step: StepResult, digits: int) -> dict[str, Any]:
    subject = step.subject
    data: dict[str, Any] = {
        "id": step.id,
        "statement": step.statement,
        "verdict": str(step.verdict),
        "kind": subject.kind,
        "theorem": subject.theorem,
        "file": subject.place.source,
        "line": subject.place.line,
    }
    optional = {
        "title": step.title,
        "hypotheses": list(step.hypotheses),
        "axioms": list(step.axioms),
        "reason": step.reason,
        "hint": step.hint,
        "counterexample": step.counterexample and counterexample_json(step.counterexample),
        "replay": step.measurement and _replay_json(step.measurement, step.replayed_on, digits),
    }
    return data | {name: value for name, value in optional.items() if value}


def _replay_json(measurement: Measurement, table: str, digits: int) -> dict[str, Any]:
    return {
        "table": table,
        "verdict": str(measurement.verdict),
        "decided_by": measurement.decided_by,
        "comparisons": [
            {
                "left": value_json(comparison.left, digits),
                "relation": comparison.relation,
                "right": value_json(comparison.right, digits),
                "slack": value_json(comparison.slack, digits),
            }
            for comparison in measurement.comparisons
        ],
    }


def check_text(result: CheckResult, *, steps: bool, digits: int = 6) -> str:
    """Return every step or only the main results, then what went wrong, then the conclusion."""
    sections = [*(_every_block(result, digits) if steps else _overview(result))]
    if result.notes and result.table is None:
        notes = (_wrapped(note.text, f"  {note.id}: ", "      ") for note in result.notes)
        sections.append("\n".join(["Notes, which are not checked", *notes]))
    sections += [problem_text(step, digits) for step in root_problems(result)]
    sections.append(conclusion(result))
    return plain_lines("\n\n".join(sections))


def _wrapped(text: str, first: str, later: str) -> str:
    return textwrap.fill(
        plain(text),
        _WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_on_hyphens=False,
        break_long_words=False,
    )


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _claim(step: StepResult) -> str:
    return step.statement + (f"  if {' and '.join(step.hypotheses)}" if step.hypotheses else "")


def _entries(blocks: Sequence[StepResult]) -> list[str]:
    width = max(len(block.id) for block in blocks)
    starts = [f"  {block.verdict:8} {block.id:{width}}  " for block in blocks]
    return [
        _wrapped(block.title or _claim(block), start, " " * len(start))
        for block, start in zip(blocks, starts, strict=True)
    ]


def _overview(result: CheckResult) -> Iterator[str]:
    corrections = [result.correction(claim) for claim in result.refutations]
    theorems = [theorem for theorem in result.theorems if theorem not in corrections]
    standing = [t for t in theorems if t.as_stated and t.verdict is not Verdict.NOT_APPLICABLE]
    if standing:
        yield "\n".join(["What stands", *_main_entries(standing, "supporting theorem")])
    if fallen := [claim for claim in result.refutations if claim.as_stated]:
        yield "\n".join(["What does not stand", *_main_entries(fallen, "variant", result)])


def _main_entries(
    blocks: Sequence[StepResult], others: str, corrected_in: CheckResult | None = None
) -> Iterator[str]:
    """Yield the blocks that have a title, or all of them if none has."""
    main = [block for block in blocks if block.title] or blocks
    pairs = ((block, corrected_in and corrected_in.correction(block)) for block in main)
    yield from _entries([block for pair in pairs for block in pair if block])
    if len(main) < len(blocks):
        yield f"  and {_count(len(blocks) - len(main), others)}, which --steps lists"


def _every_block(result: CheckResult, digits: int) -> Iterator[str]:
    for theorem, grouped in groupby(result.steps, key=lambda step: step.subject.theorem):
        lines = list(grouped)
        block = lines[-1]
        if theorem is None:
            heading = ["for any variable"]
        else:
            heading = [f"{block.subject.kind} {theorem}" + (block.title and f": {block.title}")]
            heading += [f"  assume {hypothesis}" for hypothesis in block.hypotheses]
        if theorem is not None and block.verdict is Verdict.NOT_APPLICABLE:
            yield "\n".join([*heading, _wrapped(block.reason, f"  {block.verdict}: ", "    ")])
        else:
            yield "\n".join([*heading, *(text for step in lines for text in _step(step, digits))])


def _step(step: StepResult, digits: int) -> Iterator[str]:
    label = "" if step.subject.kind == "take" else f"[{step.id}] "
    yield _wrapped(label + step.statement, f"  {step.verdict:9} ", " " * 14)
    if step.measurement and step.subject.kind != "take":
        yield from _measured(step.measurement, digits, " " * 12)
    if step.subject.kind == "theorem" and step.as_stated and step.reason:
        yield _wrapped(step.reason, " " * 12, " " * 14)
    if step.subject.kind == "refuted" and step.as_stated and step.counterexample:
        yield counterexample_text(step.counterexample, " " * 12)


def _measured(measurement: Measurement, digits: int, indent: str) -> Iterator[str]:
    how = f"  ({measurement.decided_by})" if measurement.decided_by else ""
    for comparison in measurement.comparisons:
        yield _wrapped(_comparison(comparison, digits) + how, indent, indent + "  ")
    if how and not measurement.comparisons:
        yield indent + how.strip()


def _comparison(comparison: Comparison, digits: int) -> str:
    def shown(value: Value) -> str:
        text = decimal_text(value, digits)
        if len(text) <= max(_LONGEST_SIDE, digits + 20):
            return text
        return f"a function of {', '.join(sorted(value.parameters))}"

    sides = f"{shown(comparison.left)} {comparison.relation} {shown(comparison.right)}"
    return f"{sides}, slack {shown(comparison.slack)}"


def root_problems(result: CheckResult) -> list[StepResult]:
    """Return what did not come out as stated, less any theorem that has such a step."""
    inner = {s.subject.theorem for s in result.problems if s.subject.kind in ("step", "take")}
    return [s for s in result.problems if s.subject.kind != "theorem" or s.id not in inner]


def problem_text(step: StepResult, digits: int = 6) -> str:
    """Return the place of a step that went wrong, the reason, and any hint or counterexample."""
    place = step.subject.place
    lines = [f"{place.source}, line {place.line}: {step.subject.name}: {step.verdict}"]
    lines.append(_wrapped(step.statement, "    ", "      "))
    if step.reason:
        lines.append(_wrapped(step.reason, "  Why: ", "    "))
    if step.hint:
        lines.append(_wrapped(step.hint, "  Hint: ", "    "))
    if step.measurement and step.measurement.verdict is Verdict.REFUTED:
        lines.append(f"  False on {step.replayed_on}:")
        lines += _measured(step.measurement, digits, "    ")
    if step.counterexample:
        lines += ["  Counterexample:", counterexample_text(step.counterexample, "    ")]
    return "\n".join(lines)


def _tally(steps: Iterable[StepResult]) -> str:
    counts = Counter(step.verdict for step in steps)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])


def conclusion(result: CheckResult) -> str:
    """Return the counts, the lemmas assumed and the verdict."""
    lines = []
    for heading, kinds in (
        ("Theorems", ("theorem",)),
        ("Steps", ("step", "take")),
        ("Claims stated to be false", ("refuted",)),
        ("Examples", ("example",)),
    ):
        if tally := _tally(step for step in result.steps if step.subject.kind in kinds):
            lines.append(f"{heading}: {tally}.")
    if result.table is None:
        lines.append(_wrapped(f"Replayed exactly on {_tables(result)}.", "", "  "))
    if any(step.verdict is Verdict.SAMPLED and step.proved_in_general for step in result.steps):
        lines.append("A sampled step is about every Y; its general proof covers those not tried.")
    if result.table is not None and any(step.verdict is Verdict.SAMPLED for step in result.steps):
        lines.append("The figure shown for a sup is the most that any Y tried reaches.")
    lines.append(f"Lemmas assumed: {', '.join(result.axioms) or 'none'}.")
    lines.append(_wrapped(f"Verdict: {result.verdict}. {_meaning(result)}", "", "  "))
    return "\n".join(lines)


def _tables(result: CheckResult) -> str:
    names = [run.name for run in result.runs]
    if not any(name.startswith(BERKELEY) for name in names):
        return _count(len(names), "table")
    others = sum(not name.startswith(BERKELEY) for name in names)
    return BERKELEY + (f", and on {_count(others, 'other table')}" if others else "")


def _meaning(result: CheckResult) -> str:
    if result.reason:
        return f"{result.reason.capitalize()}."
    if result.problems:
        first = root_problems(result)[0]
        return f"The first claim that did not come out as stated is {first.subject.name}."
    if result.verdict is Verdict.SAMPLED:
        return f"No step is false on {result.table}, but some were tried on a sample of Y only."
    if result.table is not None:
        return f"Every step that applies is true on {result.table}."
    refuted = ", and every claim stated to be false is refuted" if result.refutations else ""
    return f"Every theorem is true of all finite distributions{refuted}."
