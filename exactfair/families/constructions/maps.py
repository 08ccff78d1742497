"""A functional representation with symbolic weights, as a list of maps from rows to symbols.

The maps with f(w) = v weigh P(v|w) together, so the index of a map is independent of the row.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from operator import getitem

from exactfair.constructions.layouts import Outcome
from exactfair.families.constructions.joint import check_size
from exactfair.families.signs.algebra import Ratio

Row = Mapping[Outcome, Ratio]
Map = tuple[Outcome, ...]
"""The symbol for each row."""


def peeled(
    rows: Sequence[Row],
    choose: Callable[[Sequence[Row]], Map],
    at_most: Callable[[Ratio, Ratio], bool],
) -> list[tuple[Map, Ratio]]:
    """Take chosen maps out of the rows, each with the largest weight that fits, until none is left.

    Which entry runs out first depends on the parameters, and `at_most` answers for one case.
    """
    left = [dict(row) for row in rows]
    maps = []
    while all(left):
        chosen = choose(left)
        weight, *others = (row[v] for row, v in zip(left, chosen, strict=True))
        for other in others:
            weight = weight if at_most(weight, other) else other
        maps.append((chosen, weight))
        check_size(len(maps) * len(rows))
        for row, v in zip(left, chosen, strict=True):
            row[v] -= weight
            if not row[v]:
                del row[v]
    return maps


def leftmost(rows: Sequence[Row]) -> Map:
    """Return the map that lays every row along [0, 1) in the order of the symbols."""
    return tuple(min(row) for row in rows)


def independent(rows: Sequence[Row]) -> list[tuple[Map, Ratio]]:
    """Return the maps of one independent draw for each row. They are many, but need no order."""
    check_size(math.prod(map(len, rows)) * len(rows))
    return [
        (chosen, math.prod(map(getitem, rows, chosen), start=Ratio.of(1)))
        for chosen in product(*map(sorted, rows))
    ]
