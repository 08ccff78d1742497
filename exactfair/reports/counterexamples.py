"""Counterexamples as JSON and as text."""

from typing import Any

from exactfair.checking.results import Counterexample
from exactfair.distributions import label_text
from exactfair.numbers.rational import fraction_text
from exactfair.reports.terminal import format_table, plain

_SHOWN_ATOMS = 32


def counterexample_json(found: Counterexample) -> dict[str, Any]:
    """Return the table's atoms with their probabilities, and the values of any parameters."""
    data: dict[str, Any] = {}
    if found.table is not None:
        data["variables"] = list(found.table.variables)
        data["atoms"] = [
            [[label_text(label) for label in outcome], fraction_text(probability)]
            for outcome, probability in found.table.probabilities().items()
        ]
    if found.parameters:
        data["parameters"] = {name: str(value) for name, value in found.parameters.items()}
    return data


def counterexample_text(found: Counterexample, indent: str = "") -> str:
    """Return the table, or the start of a long one, and the values of any parameters."""
    data = counterexample_json(found)
    lines = []
    if atoms := data.get("atoms"):
        rows = [[*labels, probability] for labels, probability in atoms[:_SHOWN_ATOMS]]
        lines.append(format_table(rows, [*data["variables"], "p"], indent=indent))
        if len(atoms) > _SHOWN_ATOMS:
            lines.append(f"{indent}and {len(atoms) - _SHOWN_ATOMS} more atoms; --json has them all")
    if parameters := data.get("parameters"):
        point = ", ".join(f"{name} = {value}" for name, value in parameters.items())
        lines.append(plain(f"{indent}at {point}"))
    return "\n".join(lines)
