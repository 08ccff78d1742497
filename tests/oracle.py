"""Random tables, and their entropies by mpmath, which shares nothing with the deciding path."""

from collections import Counter

import mpmath
from hypothesis import strategies as st

from exactfair.distributions import Distribution

DIGITS = 80


def tables(variables=("S", "X", "T"), letters=3, weights=st.integers(0, 6)):  # noqa: B008
    """Small weights, so that zeros and ties are common."""
    outcomes = st.tuples(*(st.integers(0, letters - 1) for _ in variables))
    cells = st.dictionaries(outcomes, weights, min_size=1).filter(lambda c: any(c.values()))
    return cells.map(lambda counts: Distribution(variables, counts))


def entropy(table, names):
    counts = Counter()
    for outcome, weight in table.weights.items():
        counts[tuple(outcome[table.variables.index(name)] for name in names)] += weight
    with mpmath.workdps(DIGITS):
        shares = [mpmath.mpf(count) / table.total for count in counts.values()]
        return -mpmath.fsum(share * mpmath.log(share, 2) for share in shares)


def assert_close(value, expected):
    """The enclosure of `value` is narrow, and holds `expected` up to mpmath's own error."""
    with mpmath.workdps(DIGITS):
        lower, upper = map(mpmath.mpf, value.enclosure(50))
        noise = mpmath.mpf(10) ** (10 - DIGITS)
        assert lower - noise <= expected <= upper + noise
        assert upper - lower <= abs(upper) * mpmath.mpf(10) ** -48
