"""An audit as JSON and as text for people."""

import heapq
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from exactfair.distributions import label_text
from exactfair.distributions.labels import Label
from exactfair.fairness.audit import Audit, Comparison
from exactfair.fairness.gaps import Gap
from exactfair.fairness.optimum import FAIRNESS_NAMES
from exactfair.numbers import Value
from exactfair.numbers.rational import fraction_text
from exactfair.reports.terminal import format_table, plain
from exactfair.reports.values import decimal_text, value_json, value_text

_SHOWN_GAPS = 6
_SHOWN_GROUPS = 1_000
_SHOWN_OUTCOMES = 4
_TABLE_DIGITS = 4
_OPTIMUM_DIGITS = 6
_LONGEST_FRACTION = 40
_SCOPE = "These verdicts are about this table, not about the population that it was drawn from."


def audit_json(result: Audit, digits: int = 15, scale: int = 1) -> dict[str, Any]:
    """Return an audit as JSON data. A group's size is its weight over `scale`."""

    def value(measured: Value | None) -> dict[str, str | None] | None:
        return None if measured is None else value_json(measured, digits)

    best, total = result.optimum, sum(result.groups.values())
    return {
        "passed": result.passed,
        "parity": result.parity,
        "parity_gap": fraction_text(result.parity_gap),
        "odds": result.odds,
        "odds_gap": _optional_fraction(result.odds_gap),
        "positive": None if result.impact is None else label_text(result.impact.outcome),
        "impact_ratio": _optional_fraction(result.impact_ratio),
        "four_fifths": result.four_fifths,
        "fair": result.fair,
        "tolerance": _optional_fraction(result.tolerance),
        "leakage": value(result.leakage),
        "odds_leakage": value(result.odds_leakage),
        "rate": value(result.rate),
        "utility": value(result.utility),
        "rate_limit": value(result.rate_limit),
        "within_rate": result.within_rate,
        "optimum": best and {"sees": best.sees, **_ends((best.lower, best.upper), digits)},
        "shortfall": best and _ends(best.shortfall, digits),
        "groups": [
            {
                "group": label_text(group),
                "size": fraction_text(Fraction(size, scale)),
                "share": fraction_text(Fraction(size, total)),
            }
            for group, size in result.groups.items()
        ],
        "parity_gaps": list(map(_gap_json, result.parity_gaps)),
        "odds_gaps": None if result.odds_gaps is None else list(map(_gap_json, result.odds_gaps)),
        "scope": _SCOPE,
    }


def _optional_fraction(number: Fraction | None) -> str | None:
    return None if number is None else fraction_text(number)


def _ends(ends: tuple[Value, Value], digits: int) -> dict[str, Any]:
    return {"lower": value_json(ends[0], digits), "upper": value_json(ends[1], digits)}


def _gap_json(gap: Gap) -> dict[str, Any]:
    return {
        "outcome": label_text(gap.outcome),
        "given": list(map(label_text, gap.given)),
        "gap": fraction_text(gap.size),
        "highest": {"group": label_text(gap.highest), "rate": fraction_text(gap.highest_rate)},
        "lowest": {"group": label_text(gap.lowest), "rate": fraction_text(gap.lowest_rate)},
    }


def audit_text(result: Audit, digits: int = 15, scale: int = 1) -> str:
    """Return an audit as text. A group's size is its weight over `scale`."""
    sections = [
        _groups(result, scale),
        _criterion("Demographic parity", result.parity_gaps),
        None if result.odds_gaps is None else _criterion("Equalized odds", result.odds_gaps),
        None if result.impact is None else _impact(result.impact, bool(result.four_fifths)),
        _information(result, digits),
        None if result.optimum is None else _optimum(result, result.optimum),
        result.optimum_refused
        and f"The optimum was not computed: {plain(result.optimum_refused)}.",
        "\n".join([*_gates(result, digits), _SCOPE]),
    ]
    return "\n\n".join(filter(None, sections))


def _label(label: Label) -> str:
    return plain(label_text(label)) or "(empty)"


def _short(number: Fraction) -> str:
    return decimal_text(Value(number), _TABLE_DIGITS)


def _exact(number: Fraction) -> str:
    return value_text(Value(number), _TABLE_DIGITS, _LONGEST_FRACTION)


def _groups(result: Audit, scale: int) -> str:
    """Each group's size, and its rate of the positive outcome, or of each if they are few."""
    counts = result.table.marginal(("S", "Y")).weights
    outcomes = sorted({y for _, y in counts}, key=label_text)
    if result.impact is not None:
        outcomes = [result.impact.outcome]
    elif len(outcomes) > _SHOWN_OUTCOMES:
        outcomes = []
    total = sum(result.groups.values())
    unit = Fraction(result.table.total, total)
    shown = list(result.groups.items())
    if len(shown) > _SHOWN_GROUPS:
        shown = heapq.nlargest(_SHOWN_GROUPS, shown, key=lambda group: group[1])
    rows = [
        [
            _label(group),
            fraction_text(Fraction(size, scale)),
            _short(Fraction(size, total)),
            *(_short(counts.get((group, y), 0) / (size * unit)) for y in outcomes),
        ]
        for group, size in shown
    ]
    header = ["group", "size", "share", *(f"P(Y = {_label(y)})" for y in outcomes)]
    lines = [format_table(rows, header, right=[1])]
    if len(shown) < len(result.groups):
        lines.append(f"and {len(result.groups) - len(shown):,} smaller groups; --json lists all.")
    if len(result.groups) == 1:
        lines.append("There is only one group, so no two are compared.")
    return "\n".join(lines)


def _criterion(name: str, gaps: Sequence[Gap]) -> str:
    if not gaps:
        return f"{name} holds exactly: the gap is 0."
    rows = [
        [
            *map(_label, (*gap.given, gap.outcome)),
            _short(gap.size),
            _label(gap.highest),
            _short(gap.highest_rate),
            _label(gap.lowest),
            _short(gap.lowest_rate),
        ]
        for gap in gaps[:_SHOWN_GAPS]
    ]
    header = ["T"] * len(gaps[0].given) + ["Y", "gap", "most in", "at", "least in", "at"]
    lines = [
        f"{name} does not hold: the gap is {_exact(gaps[0].size)}",
        format_table(rows, header, indent="  "),
    ]
    if len(gaps) > _SHOWN_GAPS:
        lines.append(f"  and {len(gaps) - _SHOWN_GAPS:,} more; --json lists all.")
    return "\n".join(lines)


def _impact(impact: Gap, met: bool) -> str:
    verdict = "is met" if met else "is not met"
    line = f"The four-fifths rule {verdict}: the impact ratio is {_exact(impact.ratio)}"
    if not impact.size:
        return line
    return (
        f"{line}\n  P(Y = {_label(impact.outcome)}) is {_exact(impact.lowest_rate)} in "
        f"{_label(impact.lowest)}, and {_exact(impact.highest_rate)} in {_label(impact.highest)}"
    )


def _information(result: Audit, digits: int) -> str:
    measures = [
        ("leakage", "I(S;Y)", result.leakage),
        ("leakage given T", "I(S;Y|T)", result.odds_leakage),
        ("rate", "I(X;Y)", result.rate),
        ("utility", "I(T;Y)", result.utility),
    ]
    rows = [
        [name, formula, decimal_text(value, digits)]
        for name, formula, value in measures
        if value is not None
    ]
    return "In bits:\n" + format_table(rows, indent="  ")


def _interval(lower: Value, upper: Value) -> str:
    """Round outward, and to no more places than the optimum is sought to."""
    step = Decimal(1).scaleb(-_OPTIMUM_DIGITS)
    low = Decimal(lower.enclosure()[0]).quantize(step, "ROUND_FLOOR")
    high = Decimal(upper.enclosure()[1]).quantize(step, "ROUND_CEILING")
    return f"exactly {low.normalize():f}" if low == high else f"between {low + 0} and {high + 0}"


def _optimum(result: Audit, best: Comparison) -> str:
    least, most = best.shortfall
    if most < 0:
        distance = (
            f"Y has more utility than any of them: the excess is {_interval(-most, -least)} bits."
        )
    elif least < 0:
        distance = f"The optimum less the utility of Y is {_interval(least, most)} bits."
    else:
        distance = f"The shortfall of Y is {_interval(least, most)} bits."
    rate = "this rate" if result.rate_limit is None else "the given rate"
    criterion = FAIRNESS_NAMES[result.fair]
    return (
        f"Of the mechanisms that see {', '.join(best.sees)} and keep {criterion} at {rate},\n"
        f"  the best has a utility that is {_interval(best.lower, best.upper)} bits.\n"
        f"  {distance}"
    )


def _gates(result: Audit, digits: int) -> Iterator[str]:
    def word(passed: bool | None) -> str:
        return "Passed" if passed else "Not passed"

    if result.tolerance is not None:
        yield (
            f"{word(result.within_tolerance)}: the gap in {FAIRNESS_NAMES[result.fair]} is "
            f"{'within' if result.within_tolerance else 'above'} the tolerance of "
            f"{decimal_text(Value(result.tolerance), digits)}."
        )
    if result.rate_limit is not None:
        yield (
            f"{word(result.within_rate)}: the rate is {'within' if result.within_rate else 'above'}"
            f" the limit of {decimal_text(result.rate_limit, digits)} bits."
        )
