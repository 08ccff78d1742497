from collections import Counter
from fractions import Fraction
from itertools import count, product

import pytest

from exactfair.constructions.mechanism import Mechanism
from exactfair.distributions import Channel
from exactfair.errors import InputError
from exactfair.fairness.sampling import Sampler, random_bits


def one_stage(row):
    return Mechanism((Channel("X", "U", {"x": row}),), ("U",))


def test_each_equally_likely_word_is_used_or_rejected_so_the_law_is_exact():
    words = count()
    sampler = Sampler(one_stage({"a": 1, "b": 3, "c": 1}), lambda bits: next(words) % 2**bits)
    assert Counter(sampler.draw(("x",)) for _ in range(50)) == {"a": 10, "b": 30, "c": 10}


def test_a_chance_too_small_for_a_float_is_kept():
    mechanism = one_stage({"rare": 1, "usual": 10**40})
    draws = [Sampler(mechanism, lambda _, word=word: word).draw(("x",)) for word in (0, 1, 10**40)]
    assert draws == ["rare", "usual", "usual"]


def test_stages_are_drawn_in_turn():
    first = Channel("X", "U", {"x": {0: 1, 1: 3}})
    second = Channel(["U", "X"], "V", {(0, "x"): {"a": 1, "b": 3}, (1, "x"): {"a": 3, "b": 1}})
    law = Counter()
    for pair in product(range(4), repeat=2):
        words = iter(pair)
        sampler = Sampler(Mechanism((first, second), ("V",)), lambda _, words=words: next(words))
        law[sampler.draw(("x",))] += Fraction(1, 16)
    assert law == {"a": Fraction(10, 16), "b": Fraction(6, 16)}


def test_an_unseen_record_is_refused_before_anything_is_drawn():
    first = Channel("S", "U", {"f": {0: 1, 1: 1}, "m": {0: 1}})
    rows = {(0, "f", "a"): {0: 1}, (1, "f", "a"): {1: 1}, (0, "m", "b"): {0: 1}}
    sampler = Sampler(Mechanism((first, Channel(["U", "S", "X"], "V", rows)), ("V",)), None)
    with pytest.raises(InputError, match=r"never saw X = 'c'$"):
        sampler.draw(("f", "c"))
    with pytest.raises(InputError, match="never saw S = 'f' together with X = 'b'"):
        sampler.draw(("f", "b"))


def test_only_a_seed_repeats():
    assert random_bits(0)(256) == random_bits(0)(256) != random_bits(1)(256)
    assert random_bits(None)(256) != random_bits(None)(256)
    with pytest.raises(InputError, match="a seed is a whole number"):
        random_bits(-1)
