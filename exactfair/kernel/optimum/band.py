"""Bounds on g at every rate, from mechanisms and lines that were found at a few."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations

from exactfair.kernel.optimum.lower import Reached
from exactfair.kernel.optimum.upper import Line
from exactfair.numbers import Value

_DIGITS = 20


class Band:
    """Rationals below and above g(r).

    Tossing a public coin between two mechanisms mixes their rates and their utilities, so g lies
    above each chord between them. It lies below each line.
    """

    def __init__(self, reached: Iterable[Reached], lines: Iterable[Line]) -> None:
        # A constant Y is always fair.
        self._points = {(Fraction(0), Fraction(0))}
        self._points.update((_above(found.rate), -_above(-found.utility)) for found in reached)
        self._lines = [(_above(line.intercept), line.slope, line.at_zero) for line in lines]

    def lower(self, rate: Fraction) -> Fraction:
        within = [(r, utility) for r, utility in self._points if r <= rate]
        beyond = self._points.difference(within)
        chords = (u + (v - u) * (rate - r) / (s - r) for r, u in within for s, v in beyond)
        return max([*(utility for _, utility in within), *chords])

    def upper(self, rate: Fraction) -> Fraction:
        return min(c + slope * rate for c, slope, at_zero in self._lines if not (at_zero and rate))

    def corners(self) -> list[Fraction]:
        """Return rates between which the width is convex, so that it is greatest at one of them.

        At rate 0 that needs the limit from above, for which a tiny rate stands.
        """
        lines = [(c, slope) for c, slope, at_zero in self._lines if not at_zero]
        meetings = (
            ((d - c) / (s - t), c, s) for (c, s), (d, t) in combinations(lines, 2) if s != t
        )
        bends = (r for r, c, slope in meetings if r > 0 and c + slope * r == self.upper(r))
        return sorted({Fraction(0), Fraction(1, 10**40), *bends, *(r for r, _ in self._points)})


def _above(value: Value) -> Fraction:
    return Fraction(value.enclosure(_DIGITS)[1])
