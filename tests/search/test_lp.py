from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactfair.progress import Deadline
from exactfair.search.lp import find_combination
from exactfair.search.simplex import exact_combination

HAIRS = [Fraction(1, 10**digits) for digits in (6, 9, 12, 18, 30, 400)]

coefficients = st.sampled_from([1, -1, 2, -3, Fraction(1, 7), 1 + HAIRS[3], -HAIRS[4], 10**30])
rows = st.dictionaries(st.integers(0, 5), coefficients, min_size=1, max_size=4)
multipliers = st.sampled_from([0, 1, Fraction(2, 3), HAIRS[4], 10**18])


def total(pairs):
    sums = {}
    for multiplier, row in pairs:
        for column, value in row.items():
            sums[column] = sums.get(column, 0) + multiplier * value
    return {column: value for column, value in sums.items() if value}


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.tuples(multipliers, rows), max_size=8),
    st.lists(st.tuples(multipliers, rows), max_size=2),
)
def test_a_planted_combination_is_found_exactly(positive, free):
    target = total([*positive, *((-multiplier, row) for multiplier, row in free)])
    found = find_combination(target, [row for _, row in positive], [row for _, row in free])
    assert all(value > 0 for value in found.inequalities.values())
    used = [(value, positive[at][1]) for at, value in found.inequalities.items()]
    used += [(value, free[at][1]) for at, value in found.equalities.items()]
    assert total(used) == target


@pytest.mark.parametrize("hair", HAIRS, ids=range(len(HAIRS)))
def test_a_hair_decides(hair):
    cone = [{"x": 1, "y": -1}, {"y": 1}]
    assert find_combination({"x": 1, "y": hair - 1}, cone).inequalities == {0: 1, 1: hair}
    assert find_combination({"x": 1, "y": -hair - 1}, cone) is None


@pytest.mark.parametrize("hair", HAIRS, ids=range(len(HAIRS)))
def test_rows_that_differ_by_a_hair_are_told_apart(hair):
    found = find_combination({"y": -1}, [{"x": 1, "y": -1}, {"x": -1, "y": 1 - hair}])
    assert found.inequalities == {0: 1 / hair, 1: 1 / hair}


def test_a_column_that_no_row_has_cannot_be_reached():
    assert find_combination({"z": HAIRS[4], "x": 1}, [{"x": 1}]) is None


def test_a_passed_deadline_stops_both_solvers():
    assert find_combination({"x": 1}, [{"x": 1}], deadline=Deadline(0)) is None
    assert exact_combination({0: 1}, [{0: 1}], 1, Deadline(0)) is None
