from fractions import Fraction

import pytest

from exactfair.constructions.mechanism import Mechanism
from exactfair.distributions import Channel, Distribution
from exactfair.errors import InputError

TABLE = Distribution(["S", "X"], {(0, 0): 1, (1, 1): 1})


def flip(source, target):
    return Channel(source, target, {0: {0: 3, 1: 1}, 1: {0: 1, 1: 3}})


def test_hidden_stages_are_summed_out():
    twice = Mechanism((flip("X", "U"), flip("U", "V")), ("V",))
    assert twice.inputs == ("X",)
    assert twice.channel(TABLE).row(0) == {(0,): Fraction(5, 8), (1,): Fraction(3, 8)}


def test_several_outputs_make_one_tuple():
    joint = Mechanism((flip("X", "U"),), ("S", "U")).joint(TABLE)
    assert joint.probabilities()[1, 1, (1, 0)] == Fraction(1, 8)


def test_no_output_is_a_constant():
    assert Mechanism((), ()).joint(TABLE).entropy("Y") == 0


def test_a_stage_cannot_overwrite_what_an_earlier_one_read():
    with pytest.raises(InputError, match="makes X, which is in use"):
        Mechanism((flip("X", "U"), flip("U", "X")), ("X",))
