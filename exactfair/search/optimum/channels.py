"""Rational mechanisms as channels that a person can read."""

import math
from collections import defaultdict
from fractions import Fraction

from flint import fmpq

from exactfair.distributions import Channel
from exactfair.kernel.optimum.model import Model, Observation
from exactfair.numbers.rational import to_fraction
from exactfair.search.optimum.rounding import Rows


def as_channel(model: Model, classes: list[list[Observation]], rows: Rows) -> Channel:
    """Return the channel whose outputs y1, y2, ... are those of `rows`, ordered by P(T|y).

    Outputs with the same P(T|y) become one, which loses no utility.
    """
    joint: dict[int, list[fmpq]] = defaultdict(lambda: [fmpq(0)] * len(model.t))
    for members, row in zip(classes, rows, strict=True):
        count = sum(o.count for o in members)
        for t, share in enumerate(members[0].target):
            for output, p in row.items() if share else ():
                joint[output][t] += count * share * p
    posteriors = {y: tuple(p / sum(law) for p in law) for y, law in joint.items()}
    place = {law: at for at, law in enumerate(sorted(set(posteriors.values()), reverse=True), 1)}
    places = {output: place[law] for output, law in posteriors.items()}
    named = {}
    for members, row in zip(classes, rows, strict=True):
        merged: dict[str, Fraction] = defaultdict(Fraction)
        for output in sorted(row, key=places.__getitem__):
            merged[f"y{places[output]}"] += to_fraction(row[output])
        named.update({o.labels: merged for o in members})
    return Channel(model.inputs, "Y", {o.labels: named[o.labels] for o in model.observations})


def plain_channels(model: Model) -> list[Channel]:
    """Return the mechanism that says nothing, and the one that says all that it knows of T."""
    classes = model.classes(by_x=False)
    return [
        as_channel(model, classes, [{output * telling: fmpq(1)} for output in range(len(classes))])
        for telling in (0, 1)
    ]


def decimal_below(number: Fraction, loss: float) -> Fraction:
    """Return a short decimal below a positive number, by at most about `loss` of its size."""
    size = math.log10(number.numerator) - math.log10(number.denominator)
    unit = Fraction(10) ** math.floor(size + math.log10(loss))
    return (math.ceil(number / unit) - 1) * unit
