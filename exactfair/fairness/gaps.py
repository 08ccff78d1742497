"""How far the groups' rates of each outcome are apart, as exact fractions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from exactfair.distributions import Distribution, label_text
from exactfair.distributions.labels import Label

FOUR_FIFTHS = Fraction(4, 5)

_Counts = Mapping[Label, int]


@dataclass(frozen=True)
class Gap:
    """The groups in which one outcome is most and least common, and its rate in each."""

    outcome: Label
    given: tuple[Label, ...]
    """Empty for demographic parity; for equalized odds, the one value of T."""
    highest: Label
    highest_rate: Fraction
    lowest: Label
    lowest_rate: Fraction

    @cached_property
    def size(self) -> Fraction:
        return self.highest_rate - self.lowest_rate

    @property
    def ratio(self) -> Fraction:
        return self.lowest_rate / self.highest_rate


def gaps(table: Distribution, given: tuple[str, ...] = ()) -> tuple[Gap, ...]:
    """Return the gaps in P(Y | S, given) that are not 0, the largest first.

    A group with no weight under a condition has no rates there, and is not compared.

    >>> table = Distribution(["S", "Y"], {("a", 1): 1, ("a", 0): 1, ("b", 1): 1, ("b", 0): 3})
    >>> [(gap.outcome, gap.highest, gap.lowest, str(gap.size)) for gap in gaps(table)]
    [(0, 'b', 'a', '1/4'), (1, 'a', 'b', '1/4')]
    """
    unequal = (gap for gap in _all_gaps(table, given) if gap.size)
    return tuple(sorted(unequal, key=lambda gap: gap.size, reverse=True))


def largest(found: tuple[Gap, ...]) -> Fraction:
    return found[0].size if found else Fraction(0)


def gap_of(table: Distribution, outcome: Label) -> Gap:
    """Return the gap in P(Y = outcome | S), for an outcome that occurs."""
    counts = {s: weight for (s, y), weight in _in_order(table, ("S", "Y")) if y == outcome}
    return _gap(outcome, (), counts, group_sizes(table))


def group_sizes(table: Distribution) -> dict[Label, int]:
    """Return the weight of each value of S."""
    return {s: weight for (s,), weight in _in_order(table, ("S",))}


def _in_order(table: Distribution, names: tuple[str, ...]) -> list[tuple[tuple[Label, ...], int]]:
    """Return cells sorted by their text, so that no result depends on the order of the rows."""
    cells = table.marginal(names).weights.items()
    return sorted(cells, key=lambda cell: tuple(map(label_text, cell[0])))


def _all_gaps(table: Distribution, given: tuple[str, ...]) -> Iterator[Gap]:
    sizes: dict[tuple[Label, ...], dict[Label, int]] = defaultdict(dict)
    for cell, weight in _in_order(table, (*given, "S")):
        sizes[cell[:-1]][cell[-1]] = weight
    counts: dict[tuple[Label, ...], dict[Label, int]] = defaultdict(dict)
    for cell, weight in _in_order(table, (*given, "Y", "S")):
        counts[cell[:-1]][cell[-1]] = weight
    for key, by_group in counts.items():
        yield _gap(key[-1], key[:-1], by_group, sizes[key[:-1]])


def _gap(outcome: Label, given: tuple[Label, ...], counts: _Counts, sizes: _Counts) -> Gap:
    highest = lowest = next(iter(counts))
    for group, count in counts.items():
        if count * sizes[highest] > counts[highest] * sizes[group]:
            highest = group
        elif count * sizes[lowest] < counts[lowest] * sizes[group]:
            lowest = group
    if len(counts) < len(sizes):
        lowest = next(group for group in sizes if group not in counts)
    high, low = (Fraction(counts.get(group, 0), sizes[group]) for group in (highest, lowest))
    return Gap(outcome, given, highest, high, lowest, low)
