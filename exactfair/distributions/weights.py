"""Turn users' weights into positive integers over one denominator."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from exactfair.distributions.labels import Outcome, label_text
from exactfair.errors import InputError
from exactfair.numbers.rational import fraction_text, to_fraction

PROBABILITY_COLUMNS = ("p", "probability")
"""Columns that, in any letter case, hold weights that must sum to 1."""
WEIGHT_COLUMNS = ("count", "freq", *PROBABILITY_COLUMNS)
"""Columns that, in any letter case, hold weights unless they are used as variables."""


def read_weights(weights: Mapping[Any, Any], width: int) -> tuple[dict[Outcome, int], int]:
    """Return `whole_weights` of what a user gave. Plain tuples and numbers are checked in bulk."""
    kinds = set(map(type, weights.values()))
    if kinds <= {int, Fraction} and set(map(type, weights)) == {tuple}:
        counts, scale = (dict(weights), 1) if kinds == {int} else whole_weights(weights)
        if set(map(len, counts)) == {width} and (least := min(counts.values())) >= 0:
            return (counts if least else {key: n for key, n in counts.items() if n}), scale
    return whole_weights(collect_weights(weights.items(), width))


def collect_weights(
    pairs: Iterable[tuple[Any, object]], width: int
) -> dict[Outcome, Fraction | int]:
    """Return the exact positive weight of each outcome. Weights of one outcome add up."""
    weights: dict[Outcome, Fraction | int] = {}
    for outcome, written in pairs:
        if type(outcome) is not tuple or len(outcome) != width:
            outcome = as_outcome(outcome, width)
        weight = written if type(written) is int else _exact(written, outcome)
        if weight < 0:
            shown = fraction_text(weight)
            raise InputError(f"the weight of {label_text(outcome)} is negative: {shown}")
        if weight:
            weights[outcome] = weights[outcome] + weight if outcome in weights else weight
    return weights


def as_outcome(key: Any, width: int) -> Outcome:
    """Return a key as a tuple of `width` labels. For one variable a bare label will do."""
    if isinstance(key, tuple) and len(key) == width:
        return tuple(key)
    if width == 1:
        return (key,)
    raise InputError(f"the outcome {key!r} is not a tuple of {width} labels")


def _exact(weight: object, outcome: Outcome) -> Fraction:
    try:
        return weight if isinstance(weight, Fraction) else to_fraction(weight)
    except InputError as error:
        raise type(error)(f"the weight of {label_text(outcome)}: {error.cause}") from None


def whole_weights(weights: Mapping[Outcome, Fraction | int]) -> tuple[dict[Outcome, int], int]:
    """Return the weights times their least common denominator, and that denominator."""
    scale = math.lcm(*{weight.denominator for weight in weights.values()})
    return {key: w.numerator * (scale // w.denominator) for key, w in weights.items()}, scale
