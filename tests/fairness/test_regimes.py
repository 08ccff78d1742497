"""Regimes agree with the bounds' formulas, written out again here in mpmath."""

import inspect
from fractions import Fraction
from itertools import pairwise, product

import mpmath
import pytest
import sympy

from exactfair.distributions import Distribution
from exactfair.errors import UndecidedError
from exactfair.fairness.regimes import regimes
from exactfair.families.family import Family
from exactfair.families.named import named_family
from tests import oracle

# X and T are large enough for L2 and L3 to matter.
WIDE = Distribution(
    ["S", "X", "T"],
    {
        (s, x, t): 1 + (x % 2 == t % 2) + (s == t % 2)
        for s, x, t in product(range(2), range(32), range(32))
    },
)


def lower_bounds(table, r):
    s, t, sx, sxt = (oracle.entropy(table, names) for names in ("S", "T", "SX", "SXT"))
    shared, alpha = sx + t - sxt, r / (sx - s)
    bounds = {"L2": sxt - sx - mpmath.log(shared + 1, 2) - 4}
    if alpha > 1:
        return {**bounds, "L1prime": t - s}
    mixed = (1 - alpha) * shared + alpha * min(t, sx)
    third = sxt - sx + r - alpha * (sxt - t) - 4 - mpmath.log(mixed + 1, 2)
    return {**bounds, "L1": sxt - sx + r - (sxt - t), "L3": third}


def number(end):
    return mpmath.inf if end is None else mpmath.mpf(end.enclosure(30)[0])


def test_regimes_of_the_rate_on_a_table():
    result = regimes(WIDE)
    assert result.is_decided
    assert [r.best for r in result.regimes] == [
        ("L2", "L3"),
        ("L2",),
        ("L1", "L2"),
        ("L1",),
        ("L1", "L1prime"),
        ("L1prime",),
    ]
    assert all(a.stretch.joined(b.stretch) for a, b in pairwise(result.regimes))
    for r in (mpmath.mpf(n) / 7 + 0.01 for n in range(42)):
        values = lower_bounds(WIDE, r)

        def covers(stretch, r=r):
            return number(stretch.low) < r < number(stretch.high)

        assert [g.best for g in result.regimes if covers(g.stretch)] == [
            (max(values, key=values.get),)
        ]
        for name in "L1", "L2", "L3", "L1prime":
            assert any(map(covers, result.bounds[name].applies)) == (name in values)
            assert any(map(covers, result.bounds[name].positive)) == (values.get(name, 0) > 0)


def test_a_crossing_with_no_closed_form_is_enclosed():
    end = regimes(WIDE).bounds["L3"].positive[0].high
    assert end.exact is None
    with mpmath.workdps(60):
        root = mpmath.findroot(lambda r: lower_bounds(WIDE, r)["L3"], 1)
        lower, upper = map(mpmath.mpf, end.enclosure(40))
        assert lower <= root <= upper < lower + mpmath.mpf(10) ** -38


def test_a_rate_that_follows_the_parameter():
    result = regimes(named_family("t-of-x"), "H(X|S)")
    assert str(result) == "0 <= p <= 1: L1 = L1prime"


def test_json_encloses_each_end(run):
    answer = run("regimes", "--family", "t-of-x", "--rate", "3/2", "--digits", 6, "--json").json
    assert (answer["verdict"], answer["parameter"]) == ("holds", "p")
    assert answer["regimes"][0] == {
        "from": {"exact": "0", "lower": "0", "upper": "0"},
        "to": {"exact": None, "lower": "0.110027", "upper": "0.110028"},  # h(p) = 1/2
        "includes_from": True,
        "includes_to": False,
        "best": ["L1prime"],
    }


def test_where_limits_the_rate_on_a_plain_table(run):
    assert "0 <= r <= 1  L1" in run("regimes", "--where", "r <= 1").out


def test_running_out_of_time_is_undecided(run):
    finished = run("regimes", "--family", "t-of-x", "--rate", "3/2", "--time-limit", 0)
    assert finished.status == 3
    assert "undecided" in finished.out
    assert "nowhere" not in finished.out.replace("nowhere that is decided", "")


def test_an_undecided_ranking_alone_makes_the_verdict_undecided(run, monkeypatch):
    def undecided(bounds, sign):
        raise UndecidedError("two bounds could not be compared")

    monkeypatch.setattr(inspect.getmodule(regimes), "_best", undecided)
    finished = run("regimes", "--family", "t-of-x", "--rate", "3/2", "--json")
    assert not any(bound["undecided"] for bound in finished.json["bounds"].values())
    assert (finished.status, finished.json["verdict"]) == (3, "undecided")


def test_a_fixed_rate_where_cells_vanish_at_both_ends():
    def weights(p):
        first = {(0, 0, 1): 1, (1, 0, 0): 1, (1, 1, 0): 1, (1, 1, 1): 2}
        return {(0, 0, 0): p / 2, (0, 1, 1): p / 2} | {k: n * (1 - p) / 5 for k, n in first.items()}

    result = regimes(Family(["S", "X", "T"], weights(sympy.Symbol("p"))), "1/4")
    assert result.is_decided
    assert str(result) == "0 <= p <= 1: L1"
    for tenths in range(11):
        member = Distribution(["S", "X", "T"], weights(Fraction(tenths, 10)))
        bounds = lower_bounds(member, mpmath.mpf(1) / 4)
        assert max(bounds, key=bounds.get) == "L1"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--rate", "1/2"], "nothing is free to vary"),
        (["--family", "cascade", "--rate", "1"], "p, q are free"),
        (["--family", "t-of-x", "--rate", "p - 1"], "is negative at"),
        (["--family", "bsc"], "no variable S"),
    ],
)
def test_bad_input(run, options, message):
    finished = run("regimes", *options)
    assert finished.status == 2
    assert message in finished.err
