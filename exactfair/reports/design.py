"""What `design` prints for one table."""

from typing import Any

from exactfair.fairness.design import Design
from exactfair.fairness.recipes import MEASURES
from exactfair.numbers import Value
from exactfair.reports.terminal import format_table
from exactfair.reports.values import decimal_text, value_json, value_text

_LONGEST_FORM = 30


def design_json(built: Design, digits: int) -> dict[str, Any]:
    values = {
        "promised": built.promised,
        "utility": built.utility,
        "rate": built.rate,
        "leakage": built.leakage,
        "budget": built.budget,
        "keep": None if built.keep is None else Value(built.keep),
        "shortfall": built.shortfall,
    }
    return {
        "bound": built.bound,
        "problem": built.problem,
        **{name: None if v is None else value_json(v, digits) for name, v in values.items()},
        "rounded": built.ideal_keep is not None,
        "steps": dict(built.steps),
    }


def design_text(built: Design, digits: int) -> str:
    def shown(value: Value) -> str:
        return value_text(value, digits, _LONGEST_FORM)

    utility, rate = MEASURES[built.problem]
    steps = [
        [name, f"= {step}", _size(built.law.size(name), step)] for name, step in built.steps.items()
    ]
    vacuous = ", which is vacuous" if built.promised < 0 else ""
    measures = [
        ["leakage", "I(Y;S)", f"= {shown(built.leakage)}", "Y is exactly independent of S"],
        ["rate", rate, f"= {shown(built.rate)}", f"<= r = {shown(built.budget)}"],
        ["utility", utility, f"= {shown(built.utility)}", f">= {shown(built.promised)}{vacuous}"],
    ]
    return "\n".join(
        [
            f"The mechanism behind {built.bound}, for Problem {built.problem}",
            format_table(steps, indent="  "),
            *_coin(built, digits),
            "",
            "Measured on what was built",
            format_table(measures, indent="  "),
        ]
    )


def _size(values: int, step: str) -> str:
    count = "1 value" if values == 1 else f"{values:,} values"
    return count if step.startswith(("frl", "sfrl")) else f"at most {count}"


def _coin(built: Design, digits: int) -> list[str]:
    if built.keep is None:
        return []
    name = "share" if built.bound == "best_lower" else "alpha"
    if built.ideal_keep is None:
        return [f"  {name} = {built.keep}"]
    direction = "down" if built.keep < built.ideal_keep else "up"
    lines = [
        f"  {name} = {decimal_text(built.ideal_keep, digits)} is irrational, "
        f"and is rounded {direction} to {built.keep}."
    ]
    if built.shortfall is not None:
        lines.append(
            f"  The bound is tight here, so the promise is {built.shortfall.enclosure(2)[1]} below "
            f"it. A rate that makes {name} rational keeps it whole."
        )
    return lines
