"""Chambers cover a region exactly, and regions describe themselves truly."""

from fractions import Fraction
from itertools import product

import pytest

from exactfair.families.chambers import split
from exactfair.families.named import named_family
from exactfair.families.region import Region
from exactfair.numbers import Value, binary_entropy

P, Q = Value.parameter("p"), Value.parameter("q")
UNIT = Region().given(P * (1 - P), ">=")
SQUARE = UNIT.given(Q * (1 - Q), ">=")


@pytest.mark.parametrize(
    ("region", "values"),
    [
        (UNIT, [P, 1 - P, 2 * P - 1, P - (1 - P) ** 2]),
        (UNIT, [binary_entropy(P) - Fraction(1, 2), 4 * P - 1]),
        (Region(["p"]), [P * P - 2, P]),
        (SQUARE, [P - Q, P + Q - 1, 2 * P * Q - 1, Q]),
        (SQUARE, [P * P + Q * Q - 1]),
    ],
)
def test_each_point_lies_in_just_the_chamber_of_its_signs(region, values):
    chambers = split(region, values)
    steps = [Fraction(n, 10) for n in range(-2, 16)]
    for numbers in product(steps, repeat=len(region.parameters)):
        point = dict(zip(region.parameters, numbers, strict=True))
        found = [chamber.signs for chamber in chambers if chamber.region.contains(point)]
        if region.contains(point):
            assert found == [tuple(value.substitute(point).sign() for value in values)]
        else:
            assert found == []
    for chamber in chambers:
        if (point := chamber.region.sample()) is not None:
            assert tuple(value.substitute(point).sign() for value in values) == chamber.signs


def test_an_irrational_border_is_a_chamber():
    texts = [str(chamber.region) for chamber in split(UNIT, [P - (1 - P) ** 2])]
    root = "0.3819660112..."  # (3 - sqrt(5))/2
    assert texts == [f"0 <= p < {root}", f"p = {root}", f"{root} < p <= 1"]


@pytest.mark.parametrize(
    ("region", "text"),
    [
        (SQUARE, "0 <= p <= 1, 0 <= q <= 1"),
        (SQUARE.given(2 * P - 1, "<"), "0 <= p < 1/2, 0 <= q <= 1"),
        (SQUARE.given(P - Q, "<"), "0 <= p < q <= 1"),
        (Region().given(P * P - 1, ">"), "p < -1 or p > 1"),
        (UNIT.given(P - 2, "="), "nowhere"),
    ],
)
def test_regions_in_words(region, text):
    assert str(region) == text


def test_a_condition_may_hold_an_entropy():
    family = named_family("bsc", where="0 <= r <= H(Y|X)")
    assert str(family.region) == "0 <= p <= 1, 0 <= r <= h(p)"
