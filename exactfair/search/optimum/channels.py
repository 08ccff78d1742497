"""Rational mechanisms as channels that a person can read."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from flint import fmpq

from exactfair.constructions.staged import StagedTable
from exactfair.distributions import Channel
from exactfair.errors import LimitError
from exactfair.kernel.optimum.model import Model, Observation
from exactfair.numbers.rational import to_fmpq, to_fraction
from exactfair.search.optimum.rounding import Rows

_MOST_FUNCTIONAL_CELLS = 60_000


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


def functional_channels(model: Model) -> Iterator[Channel]:
    """Yield the functional representations of T from S and from (S, X), which the paper uses.

    With many values of T the best mechanism has many outputs, and these start far nearer to it.
    """
    if model.sees != "SXT" or model.fair == "odds" or len(model.t) < 5:
        return
    for source in (("S",), ("S", "X")):
        if len(model.table.marginal(source)) * len(model.table) <= _MOST_FUNCTIONAL_CELLS:
            with suppress(LimitError):
                law = StagedTable(model.table, useful="T").frl("Y", "T", source)
                joint = law.distribution((*model.inputs, "Y"))
                yield mixture(model, [(Fraction(1), joint.channel("Y", given=model.inputs))])


def mixture(model: Model, parts: list[tuple[Fraction, Channel]]) -> Channel:
    """Return the channel that chooses one of these at random, and lets its output show which."""
    numbers: dict[object, int] = {}
    rows = [
        {
            numbers.setdefault((part, y), len(numbers)): to_fmpq(share * p)
            for part, (share, channel) in enumerate(parts)
            for y, p in channel.row(o.labels).items()
        }
        for o in model.observations
    ]
    return as_channel(model, [[o] for o in model.observations], rows)


def decimal_below(number: Fraction, loss: float) -> Fraction:
    """Return a short decimal below a positive number, by at most about `loss` of its size."""
    size = math.log10(number.numerator) - math.log10(number.denominator)
    unit = Fraction(10) ** math.floor(size + math.log10(loss))
    return (math.ceil(number / unit) - 1) * unit
