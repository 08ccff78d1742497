"""Tables of three variables that are fit to print, the simplest first.

The caller's test decides, exactly, whether a table has the property that is sought.
"""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from exactfair.distributions import Distribution
from exactfair.distributions.labels import projection
from exactfair.search.counterexamples import tabulate

_Records = tuple[tuple[int, ...], ...]

_SUBSETS = [subset for size in (1, 2, 3) for subset in combinations(range(3), size)]
_FEW_RECORDS, _MOST_RECORDS = 5, 7
_MOST_LABELS = 4
_PART_SIZES = (2, 17, 32, 64)
"""Seventeen is the least size with more than 4 bits, which the strong lemma costs."""
_MOST_CELLS = 1_100
_CHAINS = 1_500
_COIN_WEIGHTS = (0, 3, 4, 6, 8, 9, 12)
"""Out of 12."""


def example_tables(variables: Sequence[str]) -> Iterator[Distribution]:
    """Yield a fixed list of tables, leaving out any with the entropies of an earlier one.

    >>> [table.total for table, _ in zip(example_tables("SXT"), range(10))]
    [1, 2, 2, 2, 2, 2, 2, 2, 3, 3]
    """
    seen = set()
    for table in _candidates(variables):
        if (shape := _shape(table)) not in seen:
            seen.add(shape)
            yield table


def _candidates(variables: Sequence[str]) -> Iterator[Distribution]:
    level: list[_Records] = [()]
    for size in range(1, _MOST_RECORDS + 1):
        if size == _FEW_RECORDS + 1:
            yield from sorted(_chains(variables), key=lambda table: (table.total, len(table)))
            yield from _products(variables)
        longer: dict[object, _Records] = {}
        for records in (grown for shorter in level for grown in _grown(shorter)):
            table = tabulate(variables, ((record, 1) for record in records))
            if longer.setdefault(_shape(table), records) is records:
                yield table
        level = list(longer.values())


def _shape(table: Distribution) -> tuple[tuple[int, ...], ...]:
    """Return the sorted weights of each marginal, which fix every entropy."""

    def weights(subset: Sequence[int]) -> tuple[int, ...]:
        counts: Counter[object] = Counter()
        for key, weight in zip(
            map(projection(subset), table.weights), table.weights.values(), strict=True
        ):
            counts[key] += weight
        return tuple(sorted(counts.values()))

    return tuple(map(weights, _SUBSETS))


def _grown(records: _Records) -> Iterator[_Records]:
    """Yield the records with one more, in which each label is an old one or the next new one."""
    used = (max((record[at] for record in records), default=-1) for at in range(3))
    for record in product(*(range(min(last + 2, _MOST_LABELS)) for last in used)):
        yield (*records, record)


def _chains(variables: Sequence[str]) -> Iterator[Distribution]:
    """Yield bits that each depend on some of the earlier ones, so that independences are exact."""
    chance = random.Random(0)
    for _ in range(_CHAINS):
        order = chance.sample(range(3), 3)
        weights = dict.fromkeys(product((0, 1), repeat=3), 1)
        for depth, at in enumerate(order):
            parents = [earlier for earlier in order[:depth] if chance.random() < 0.6]
            heads = {
                key: chance.choice(_COIN_WEIGHTS) for key in product((0, 1), repeat=len(parents))
            }
            for outcome in weights:
                coin = heads[tuple(outcome[parent] for parent in parents)]
                weights[outcome] *= coin if outcome[at] else _COIN_WEIGHTS[-1] - coin
        yield tabulate(variables, ((outcome, w) for outcome, w in weights.items() if w))


def _products(variables: Sequence[str]) -> Iterator[Distribution]:
    """Yield tables of up to three independent uniform parts, each seen by some of the variables."""
    plans = (
        (math.prod(sizes), owners, sizes)
        for parts in (1, 2, 3)
        for owners in combinations(_SUBSETS, parts)
        for sizes in product(_PART_SIZES, repeat=parts)
    )
    for cells, owners, sizes in sorted(plans):
        if cells > _MOST_CELLS:
            return
        seen_by = [projection([n for n, o in enumerate(owners) if at in o]) for at in range(3)]
        draws = product(*map(range, sizes))
        yield tabulate(variables, ((tuple(pick(draw) for pick in seen_by), 1) for draw in draws))
