from decimal import Decimal
from fractions import Fraction

import numpy
import pytest
import sympy

from exactfair.errors import InputError, LimitError
from exactfair.numbers.rational import parse_rational, to_fraction


@pytest.mark.parametrize(
    "number",
    ["0.1", " 1 / 10 ", "1e-1", ".10", 0.1, numpy.float32(0.1), Decimal("0.1"), sympy.S(1) / 10],
)
def test_every_spelling_of_a_tenth_is_exact(number):
    assert to_fraction(number) == Fraction(1, 10)


def test_numpy_integers_become_python_integers_that_cannot_overflow():
    assert to_fraction(numpy.int64(2**62)) * 4 == 2**64


@pytest.mark.parametrize("number", ["", "1/0", "1_000", "nan", float("inf"), "٣", None, sympy.pi])
def test_what_is_not_a_rational_is_refused(number):
    with pytest.raises(InputError, match=r"not a|divides by zero"):
        to_fraction(number)


@pytest.mark.parametrize("text", ["1e999999999", "1e-1001", "9" * 4001, "1/" + "9" * 4001])
def test_numbers_past_a_limit_are_refused(text):
    with pytest.raises(LimitError, match="limit"):
        parse_rational(text)
