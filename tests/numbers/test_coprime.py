import itertools
import math
from fractions import Fraction

import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactfair.numbers.coprime import over_coprime_base

PRIMES = [2, 3, 1021, 1031, 65537, *(sympy.nextprime(2**bits) for bits in (40, 63, 64, 90, 200))]
numbers = st.lists(st.sampled_from(PRIMES), min_size=1, max_size=6).map(math.prod)
sums = st.dictionaries(numbers, st.integers(-3, 3), max_size=25)


@given(st.lists(sums, min_size=1, max_size=3))
def test_the_base_is_coprime_and_keeps_every_sum(originals):
    base = over_coprime_base(originals)
    assert all(math.gcd(a, b) == 1 for a, b in itertools.combinations(base, 2))
    assert all(number > 1 and any(row) for number, row in base.items())
    for position, original in enumerate(originals):
        before = math.prod(Fraction(n) ** c for n, c in original.items())
        assert before == math.prod(Fraction(n) ** row[position] for n, row in base.items())


def test_products_of_primes_too_large_to_factor_still_cancel():
    p, q, r = (sympy.nextprime(10**digits) for digits in (150, 151, 152))
    assert over_coprime_base([{p * q: 1, q * r: 1, p * r: -1, q**2: -1}]) == {}


def test_the_sieve_agrees_with_factoring_one_number_at_a_time():
    terms = {n: n % 7 - 3 for n in [*range(1, 1500), 10**12 + 39, 2**70 * 9]}
    expected = {}
    for number, coefficient in terms.items():
        for prime, (power,) in over_coprime_base([{number: 1}]).items():
            expected[prime] = expected.get(prime, 0) + power * coefficient
    assert over_coprime_base([terms]) == {p: (c,) for p, c in expected.items() if c}
