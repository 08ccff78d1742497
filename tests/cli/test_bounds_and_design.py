from fractions import Fraction

import pytest

from exactfair import berkeley, evaluate, load_mechanism, read_table


def test_bounds_has_the_promised_fields(run):
    found = run("bounds", "--rate", "H(X|S)/2", "--json").json
    assert found["alpha"] == {"exact": "1/2", "lower": "0.5", "upper": "0.5"}
    assert [found[name] for name in ("L1prime", "Lc", "gc")] == [None] * 3
    assert evaluate(found["upper"]["exact"]) == evaluate("H(T|S)", berkeley())
    assert found["vacuous"] == ["L1", "L2", "L3"]
    assert Fraction(found["reached"]["L1"]["lower"]) > 0 > Fraction(found["L1"]["upper"])


def test_a_vacuous_bound_is_called_so_beside_what_its_mechanism_reaches(run):
    assert "vacuous; its mechanism reaches 0.537" in run("bounds", "--rate", "1/2").out


def test_bounds_on_a_family(run):
    arguments = ("bounds", "--family", "cascade", "--rate", "r")
    assert "L1 = r - h(p)" in run(*arguments).out
    assert run(*arguments, "--json").json["L1"] == {
        "exact": "r - h(p)",
        "lower": None,
        "upper": None,
    }
    assert "L_1 = r - h" in run(*arguments, "--latex").out


@pytest.mark.parametrize(
    ("bound", "rate"),
    [("L1", "1/2"), ("L2", "0"), ("L3", "1/2"), ("L1prime", "3"), ("best_lower", "1/100")],
)
def test_the_written_table_is_the_mechanism_that_was_reported(run, bound, rate):
    done = run(
        "design", "--rate", rate, "--bound", bound, "--table", "j.csv", "-o", "m.json", "--json"
    )
    joint = read_table("j.csv")
    assert (done.status, done.json["bound"], done.json["leakage"]["exact"]) == (0, bound, "0")
    assert joint.marginal(["S", "X", "T"]) == berkeley()
    assert joint.independent("Y", "S")
    assert joint.mutual_information("X", "Y") <= Fraction(rate)
    assert joint.mutual_information("Y", "T") >= Fraction(done.json["utility"]["lower"])
    assert joint.mutual_information("Y", "T") >= evaluate(done.json["promised"]["exact"])
    stored = load_mechanism("m.json").mechanism.joint(berkeley())
    assert stored.mutual_information("Y", "T") == joint.mutual_information("Y", "T")


def test_design_says_that_it_rounded(run):
    printed = run("design", "--rate", "1/2", "--bound", "L1").out
    assert "is irrational, and is rounded down to" in printed
    assert "which is vacuous" in printed


def test_design_prints_the_cases_of_a_family(run):
    arguments = ("design", "--family", "t-of-x", "--rate", "0", "--bound", "gc")
    printed = run(*arguments).out
    assert "Case 2 of 2: 0 <= p < 1/2" in printed
    assert "1 - 2*p" in printed
    found = run(*arguments, "--json").json
    assert (found["utility"]["exact"], len(found["cases"])) == ("h(p)", 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bounds", "--rate", "-1"], "negative"),
        (["bounds"], "--rate"),
        (["bounds", "--family", "bsc", "--rate", "0"], "no variable S"),
        (["design", "--rate", "9", "--bound", "L1", "--table", "j.csv"], "L1 needs"),
        (["design", "--rate", "0", "--table", "j.csv", "-o", "j.csv"], "another output"),
        (["design", "--rate", "0", "--table", "j.csv", "-o", "no/m.json"], "folder"),
        (["design", "--family", "cascade", "--rate", "0", "--table", "j.csv"], "--set"),
    ],
)
def test_bad_input_writes_nothing(run, tmp_path, arguments, message):
    done = run(*arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert list(tmp_path.iterdir()) == []
