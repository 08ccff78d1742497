from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactfair import Distribution, InputError, berkeley, bounds, design, named_family
from tests.oracle import tables

ROLES = ["S", "X", "T"]
RATES = st.sampled_from(["0", "1/7", "H(X|S)/3", "H(X|S)", "H(X|S) + 1/2", "5"])


def assert_delivers(table, built):
    """Measure the mechanism again, on the plain table that its channels draw."""
    joint = built.mechanism.joint(table)
    assert joint == built.joint
    assert joint.marginal(ROLES) == table
    assert joint.independent("Y", "S")
    first = built.problem == 1
    assert joint.mutual_information("Y", "T", () if first else "S") == built.utility
    assert joint.mutual_information("X", "Y", () if first else ["S", "T"]) == built.rate
    assert built.rate <= built.budget
    assert built.utility >= built.promised


@settings(max_examples=30)
@given(tables(), RATES)
def test_every_bound_in_range_is_reached(table, rate):
    found = bounds(table, rate)
    reached = []
    for name in ("L1", "L2", "L3", "L1prime", "best_lower"):
        if found[name] is not None:
            built = design(table, rate, name)
            assert_delivers(table, built)
            assert built.promised + (built.shortfall or 0) == found[name]
            assert (built.shortfall or 0) < Fraction(1, 10**28)
            reached.append(built.utility)
    assert design(table, rate).utility == max(reached) <= found.best_upper


@settings(max_examples=20)
@given(tables())
def test_problem_2_is_solved_at_rate_zero(table):
    built = design(table, 0, "gc")
    assert_delivers(table, built)
    assert built.utility == table.entropy("T", "S")
    assert_delivers(table, design(table, 6, "Lc"))


def test_an_irrational_alpha_is_rounded_down():
    built = design(berkeley(), "1/2", "L1")
    assert built.keep < built.ideal_keep < built.keep + Fraction(1, 10**6)
    assert built.shortfall is None


def test_a_tight_bound_is_reached_by_rounding_up_where_the_rate_has_room():
    # S is a function of T, and U tells less about X than about (S, X).
    table = Distribution(ROLES, {(0, 0, 0): 1, (0, 1, 1): 2, (1, 0, 2): 2, (1, 1, 3): 1})
    built = design(table, "1/2", "L1")
    assert built.keep > built.ideal_keep
    assert built.promised == bounds(table, "1/2").L1
    assert_delivers(table, built)


def test_where_rate_and_bound_are_both_tight_the_shortfall_is_stated():
    table = Distribution(ROLES, {(0, 0, 0): 1, (0, 1, 1): 2})
    built = design(table, "1/2", "L1")
    assert 0 < built.shortfall < Fraction(1, 10**29)
    assert design(table, "H(X|S)/2", "L1").shortfall is None


@pytest.mark.parametrize(
    ("rate", "bound", "message"),
    [
        ("3", "L1", r"L1 needs 0 <= r <= H\(X\|S\).*use L1prime"),
        ("1/2", "L1prime", r"L1prime needs H\(X\|S\) <= r"),
        ("0", "Lc", "needs a rate of"),
        ("1/2", "L4", "no bound L4"),
        ("r", "L1", "needs a number"),
    ],
)
def test_what_cannot_be_built_is_refused(rate, bound, message):
    with pytest.raises(InputError, match=message):
        design(berkeley(), rate, bound)


@pytest.mark.parametrize("bound", ["L1", "L2", "L3", "L1prime", "gc"])
def test_a_design_on_a_family_keeps_its_promise_at_members(bound):
    family = named_family("t-of-x")
    built = design(family, "H(X|S)" if bound == "L1prime" else "1/2", bound)
    for p in (0, Fraction(1, 3), Fraction(1, 2), 1):
        (case,) = (case for case in built.cases if case.region.contains({"p": p}))
        point = {"p": p, "alpha": 0 if built.keep is None else built.keep.substitute({"p": p})}
        assert case.leakage == 0
        assert case.rate.substitute(point) <= built.budget.substitute(point)
        assert case.utility.substitute(point) >= built.promised.substitute(point)


def test_a_family_refuses_a_bound_that_no_member_has():
    with pytest.raises(InputError, match="no member meets"):
        design(named_family("cascade"), 2, "L1")
    assert design(named_family("cascade", where="p <= 1/2, q <= 1/2"), 2).bound == "L1prime"
