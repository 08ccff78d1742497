"""What `design` prints for a family."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from exactfair.distributions import label_text
from exactfair.fairness.design_on_families import DesignCase, FamilyDesign, SymbolicStage
from exactfair.fairness.recipes import MEASURES
from exactfair.numbers import Value
from exactfair.reports.terminal import format_table, plain
from exactfair.reports.values import value_json, value_text

_MEASURES = ("utility", "rate", "leakage")
_LONGEST_FORM = 600


def family_design_json(built: FamilyDesign, digits: int) -> dict[str, Any]:
    """Return each case. A measure also stands at the top if every case writes it the same."""
    cases = [_case_json(case, digits) for case in built.cases]
    shared = {
        name: cases[0][name] if all(case[name] == cases[0][name] for case in cases) else None
        for name in _MEASURES
    }
    return {
        "bound": built.bound,
        "problem": built.problem,
        "promised": value_json(built.promised, digits),
        **shared,
        "budget": value_json(built.budget, digits),
        "keep": None if built.keep is None else value_json(built.keep, digits),
        "condition": built.condition or None,
        "steps": dict(built.steps),
        "cases": cases,
    }


def _case_json(case: DesignCase, digits: int) -> dict[str, Any]:
    stages = [
        {
            "name": stage.name,
            "inputs": list(stage.inputs),
            "rows": [
                [list(map(label_text, given)), [[label_text(v), str(p)] for v, p in row.items()]]
                for given, row in stage.rows.items()
            ],
        }
        for stage in case.stages
    ]
    measures = {name: value_json(getattr(case, name), digits) for name in _MEASURES}
    return {"region": str(case.region), **measures, "stages": stages}


def family_design_text(built: FamilyDesign, digits: int) -> str:
    where = f", where {built.condition}" if built.condition else ""
    lines = [
        f"The mechanism behind {built.bound}, for Problem {built.problem}{where}",
        format_table(([name, f"= {step}"] for name, step in built.steps.items()), indent="  "),
        f"  r = {_shown(built.budget, digits)}",
    ]
    if built.keep is not None:
        lines.append(f"  alpha = {_shown(built.keep, digits)}")
    lines.append(f"  It promises {MEASURES[built.problem][0]} >= {_shown(built.promised, digits)}")
    for number, case in enumerate(built.cases, start=1):
        title = f"Case {number} of {len(built.cases)}" if len(built.cases) > 1 else "Every member"
        lines += ["", f"{title}: {case.region}"]
        for stage in case.stages:
            lines += _stage(stage, built.steps[stage.name])
        utility, rate = MEASURES[built.problem]
        for name, value in ("I(Y;S)", case.leakage), (rate, case.rate), (utility, case.utility):
            lines.append(f"  {name} = {_shown(value, digits)}")
    return "\n".join(lines)


def _stage(stage: SymbolicStage, step: str) -> Iterator[str]:
    """Yield a representation as its law and the function that it makes. Others need none."""
    if not step.startswith(("frl", "sfrl")):
        return
    *source, target = stage.inputs
    columns = list(dict.fromkeys(given[:-1] for given in stage.rows))
    decoded = {(given[:-1], v): given[-1] for given, row in stage.rows.items() for v in row}
    heads = [f"{target} if {_assignment(source, given)}" if source else target for given in columns]
    rows = (
        [label_text(v), str(p), *(_label(decoded, (given, v)) for given in columns)]
        for v, p in stage.law.items()
    )
    yield format_table(rows, [stage.name, "probability", *heads], indent="  ")


def _label(decoded: Mapping[Any, Hashable], key: Hashable) -> str:
    return label_text(decoded[key]) if key in decoded else ""


def _assignment(names: list[str], labels: tuple[Hashable, ...]) -> str:
    return f"{','.join(names)}={','.join(map(label_text, labels))}"


def _shown(value: Value, digits: int) -> str:
    text = plain(value_text(value, digits))
    if len(text) <= _LONGEST_FORM:
        return text
    return f"a closed form of {len(text):,} characters, which --json gives"
