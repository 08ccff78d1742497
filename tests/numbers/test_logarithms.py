from random import Random

import mpmath
import pytest

from exactfair.numbers import Value
from tests import oracle


@pytest.mark.parametrize(("count", "largest"), [(3, 1), (40, 20), (3000, 1), (3000, 10**6)])
def test_grouped_logarithms_agree_with_mpmath(count, largest):
    generator = Random(count)
    terms = {
        generator.randint(2, 10**9): generator.randint(-largest, largest) for _ in range(count)
    }
    with mpmath.workdps(oracle.DIGITS + 15):
        expected = mpmath.fsum(c * mpmath.log(n, 2) for n, c in terms.items())
    oracle.assert_close(Value.log_sum(terms), expected)
