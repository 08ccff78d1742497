"""Constructed variables as channels to deploy, and as intervals to draw."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import gcd, lcm

from exactfair.constructions.joint import Joint, picker
from exactfair.constructions.mechanism import Mechanism
from exactfair.constructions.staged import StagedTable, ancestors
from exactfair.constructions.stages import (
    Coin,
    Column,
    Draw,
    Mixture,
    Representation,
    Run,
    Stage,
    check_size,
    in_order,
    joined_label,
    labels_of,
)
from exactfair.distributions import Channel
from exactfair.distributions.labels import Names, Outcome, as_names
from exactfair.errors import InputError
from exactfair.numbers.rational import to_fraction


@dataclass(frozen=True)
class Intervals:
    """A functional representation as a picture: each row of P(target | source) along [0, 1).

    Value `n` of the variable is the piece from `edges[n - 1]` to `edges[n]`.
    """

    source: tuple[str, ...]
    target: tuple[str, ...]
    edges: tuple[Fraction, ...]
    rows: Mapping[Outcome, tuple[tuple[Hashable, Fraction, Fraction], ...]]
    """For each outcome of `source`, the parts from left to right: a label, a start and an end."""


def intervals(law: StagedTable, name: str) -> Intervals | None:
    """Return the picture of a variable made by `frl` or `sfrl`, or `None` for any other."""
    *others, stage = law.stages(name)
    if others or not isinstance(stage, Representation):
        return None
    rows = {}
    for w, parts in sorted(stage.layout.items()):
        ends = pairwise([Fraction(0), *(to_fraction(end) for _, end in parts)])
        rows[labels_of(stage.source, w)] = tuple(
            (joined_label(stage.target, v), *span) for (v, _), span in zip(parts, ends, strict=True)
        )
    names = _names(law)
    source, target = (tuple(names[s] for s in part) for part in (stage.source, stage.target))
    return Intervals(source, target, tuple(map(to_fraction, stage.edges)), rows)


def channel(law: StagedTable, name: str) -> Channel:
    """Return the channel that draws a constructed variable from the variables that it reads.

    >>> from exactfair.distributions import Distribution
    >>> table = Distribution(["S", "T"], {("a", 0): 1, ("a", 1): 1, ("b", 0): 2})
    >>> channel(StagedTable(table).frl("U", "T", "S"), "U").row(("b", 0))
    {(1,): Fraction(1, 2), (2,): Fraction(1, 2)}
    """
    return _channel(law.joint, law.stages(name)[-1], _names(law))


def mechanism(law: StagedTable, output: Names, description: str = "") -> Mechanism:
    """Return the mechanism that releases the tuple `output`, with only the stages that it needs."""
    names = _names(law)
    needed = in_order(ancestors(law.stages(output)))
    stages = (stage for stage in needed if not isinstance(stage, Column | Coin))
    channels = tuple(_channel(law.joint, stage, names) for stage in stages)
    return Mechanism(channels, as_names(output), description)


def _names(law: StagedTable) -> dict[Stage, str]:
    """Return the first name of each stage that has one to itself."""
    named = ((law.stages(name), name) for name in reversed(law.variables))
    return {stages[0]: name for stages, name in named if len(stages) == 1}


def _channel(joint: Joint, stage: Stage, names: Mapping[Stage, str]) -> Channel:
    if stage.coins:
        raise InputError("a channel needs rational probabilities, and this one has an irrational")
    inputs = in_order(s for s in stage.inputs if not isinstance(s, Coin))
    if isinstance(stage, Mixture):
        sides = [picker(side, inputs) for side in stage.sides]
        rows = {
            labels_of(inputs, w): {
                (stage.label((side, sides[side](w))),): to_fraction(chance)
                for side, _, chance in stage.coin.rows[()]
            }
            for w in sorted(joint.marginal(inputs))
        }
        return Channel([names[s] for s in inputs], names[stage], rows)
    if not isinstance(stage, Draw):
        raise InputError(f"{names[stage]} is a variable of the table, not a constructed one")
    cells = sum(stop - start for runs in stage.rows.values() for start, stop, _ in runs)
    check_size(cells, f"the channel of {names[stage]}")
    lengths = [to_fraction(right - left) for left, right in pairwise(stage.edges)]
    scale = lcm(*(length.denominator for length in lengths))
    whole_lengths = [int(length * scale) for length in lengths]
    distinct = picker(inputs, stage.inputs)
    return Channel(
        [names[s] for s in inputs],
        names[stage],
        {
            labels_of(inputs, distinct(w)): _weights(stage, runs, whole_lengths)
            for w, runs in sorted(stage.rows.items())
        },
    )


def _weights(draw: Draw, runs: tuple[Run, ...], lengths: list[int]) -> dict[Outcome, int]:
    """Return a row as integer weights, given integers in proportion to the pieces' lengths."""
    scale = lcm(*(int(density.q) for _, _, density in runs))
    heights = [int(density * scale) for _, _, density in runs]
    common = gcd(*heights)
    return {
        (draw.label(piece),): height // common * lengths[piece]
        for (start, stop, _), height in zip(runs, heights, strict=True)
        for piece in range(start, stop)
    }
