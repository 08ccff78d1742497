"""The values that a replay gives to the parameters of proof files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from exactfair.checking.loading import Development
from exactfair.distributions import Distribution
from exactfair.errors import InputError, Place
from exactfair.evaluation import as_value
from exactfair.numbers import Value
from exactfair.progress import Deadline
from exactfair.verdict import Verdict

if TYPE_CHECKING:
    from exactfair.families.family import Family

Given = str | Value | Fraction | int
"""A number, or an expression such as `H(X|S)/2` to evaluate on the table."""

RATE = "r"


def parameter_values(
    developments: Sequence[Development],
    table: Distribution | Family,
    rate: Given | None,
    at: Mapping[str, Given],
    deadline: Deadline,
) -> dict[str, Value]:
    """Return the value of each parameter that has one: from `rate`, from `at`, or from a family.

    The rate must have one. A claim about another parameter that has none is not applicable.
    """
    for name in (name for development in developments for name in development.variables):
        if name not in table.variables:
            raise InputError(f"the proofs are about {name}, which the table does not have")
    declared = {name for development in developments for name in development.parameters}
    given = {name: (value, "--at") for name, value in at.items()}
    if rate is not None:
        if RATE in given:
            raise InputError(f"{RATE} is given twice, as --rate and in --at")
        given[RATE] = (rate, "--rate")

    scalars = {} if isinstance(table, Distribution) else table.scalars
    values = {name: value for name, value in scalars.items() if name in declared}
    for name, (value, option) in given.items():
        if name not in declared:
            raise InputError(f"the proofs have no parameter {name}", Place(option))
        values[name] = as_value(value, table, option)
    if RATE in values:
        _require_non_negative(values[RATE], table, deadline)
    elif RATE in declared:
        raise InputError(f"the proofs depend on the rate {RATE}; give it, as in --rate 1/2")
    return values


def _require_non_negative(rate: Value, table: Distribution | Family, deadline: Deadline) -> None:
    if isinstance(table, Distribution):
        if rate < 0:
            raise InputError(f"the rate {rate} is negative", Place("--rate"))
        return
    from exactfair.families.decide import decide

    decision = decide(rate, ">=", table.region, deadline)
    if decision.verdict is Verdict.REFUTED:
        point = ", ".join(f"{name} = {value}" for name, value in (decision.point or {}).items())
        where = f" at {point}" if point else ""
        raise InputError(f"the rate {rate} is negative{where}", Place("--rate"))
