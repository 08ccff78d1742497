"""Regimes as text and as JSON."""

from collections.abc import Sequence
from typing import Any

from exactfair.fairness.regimes import COMPETING, Regimes
from exactfair.families.stretches import End, Stretch
from exactfair.reports.terminal import format_table, plain
from exactfair.reports.values import decimal_text, value_json

_LONGEST_RATE = 40


def regimes_json(result: Regimes, digits: int = 15) -> dict[str, Any]:
    """Return the regimes. An end is a value whose `exact` may be null, or null if infinite."""

    def end(point: End | None) -> dict[str, str | None] | None:
        if point is None:
            return None
        if point.exact is not None:
            return value_json(point.exact, digits)
        lower, upper = point.enclosure(digits)
        return {"exact": None, "lower": lower, "upper": upper}

    def interval(stretch: Stretch) -> dict[str, Any]:
        return {
            "from": end(stretch.low),
            "to": end(stretch.high),
            "includes_from": stretch.includes_low,
            "includes_to": stretch.includes_high,
        }

    return {
        "verdict": "holds" if result.is_decided else "undecided",
        "parameter": result.parameter,
        "region": result.region,
        "rate": value_json(result.rate, digits),
        "regimes": [{**interval(r.stretch), "best": list(r.best)} for r in result.regimes],
        "bounds": {
            name: {field: list(map(interval, parts)) for field, parts in vars(bound).items()}
            for name, bound in result.bounds.items()
        },
    }


def regimes_text(result: Regimes, digits: int = 15) -> str:
    """Return which bound is best on each stretch, and then where each applies and is positive."""

    def listed(stretches: Sequence[Stretch]) -> str:
        texts = " or ".join(stretch.text(digits) for stretch in stretches)
        if stretches:
            return f"for {texts}"
        return "nowhere" if result.is_decided else "nowhere that is decided"

    rate = str(result.rate)
    if len(rate) > _LONGEST_RATE:
        rate = decimal_text(result.rate, digits)
    heading = result.region if rate == result.parameter else f"{result.region}, at rate {rate}"
    best = [[r.stretch.text(digits), " = ".join(r.best) or "undecided"] for r in result.regimes]
    lines = [
        plain(f"Regimes for {heading}"),
        "",
        format_table(best, ["where", "best lower bound on g"]),
        "",
    ]
    for name, bound in result.bounds.items():
        label = name if name in COMPETING else f"{name} (Problem 2)"
        lines.append(plain(f"{label} applies {listed(bound.applies)}"))
        if bound.applies:
            positive = listed(bound.positive)
            throughout = positive == listed(bound.applies)
            lines.append(plain(f"  positive {'on all of that' if throughout else positive}"))
        if bound.undecided:
            lines.append(plain(f"  undecided {listed(bound.undecided)}"))
    return "\n".join(lines)
