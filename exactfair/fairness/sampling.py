"""Drawing Y from a mechanism with integers alone, so that each probability is met exactly."""

import random
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from numbers import Integral

from exactfair.constructions.mechanism import Mechanism
from exactfair.distributions import Channel, label_text
from exactfair.distributions.labels import Outcome, projection
from exactfair.errors import InputError, Place
from exactfair.files.reading.parts import quoted

RandomBits = Callable[[int], int]
"""Returns a uniform integer of so many bits."""


def random_bits(seed: int | None) -> RandomBits:
    """Return the system's randomness, or with a seed a stream that repeats and is no secret."""
    if seed is None:
        return random.SystemRandom().getrandbits
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError("a seed is a whole number, 0 or more", Place("--seed"))
    return random.Random(int(seed)).getrandbits


class Sampler:
    """Draws the stages of a mechanism in turn, for one record after another.

    >>> copy = Mechanism((Channel("X", "U", {"a": {"u": 1}}),), ("U", "X"))
    >>> Sampler(copy, random_bits(None)).draw(("a",))
    '(u, a)'
    """

    def __init__(self, mechanism: Mechanism, bits: RandomBits) -> None:
        self._inputs = mechanism.inputs
        self._bits = bits
        names = [*self._inputs, *(name for stage in mechanism.stages for name in stage.outputs)]
        self._stages = [_Stage(stage, names) for stage in mechanism.stages]
        self._output = projection([names.index(name) for name in mechanism.output])
        self._seen: set[Outcome] = set()
        self._text = lru_cache(1 << 16)(lambda y: label_text(y[0] if len(y) == 1 else y))

    def require(self, record: Outcome) -> None:
        """Refuse a record that some stage never saw. No draw, and so no chance, decides this."""
        for stage in self._stages:
            stage.require(dict(zip(self._inputs, record, strict=True)))
        self._seen.add(record)

    def draw(self, record: Outcome) -> str:
        """Return the text of Y, given the labels of the mechanism's inputs."""
        if record not in self._seen:
            self.require(record)
        for stage in self._stages:
            record += stage.draw(record, self._bits)
        return self._text(self._output(record))


class _Stage:
    def __init__(self, channel: Channel, names: Sequence[str]) -> None:
        self._channel = channel
        self._given = projection([names.index(name) for name in channel.inputs])
        self._rows: dict[Outcome, tuple[list[Outcome], list[int], int]] = {}
        self._projections: dict[tuple[str, ...], set[Outcome]] = {}

    def draw(self, known: Outcome, bits: RandomBits) -> Outcome:
        given = self._given(known)
        if given not in self._rows:
            self.require(dict(zip(self._channel.inputs, given, strict=True)))
            row = self._channel.rows[given]
            ends = list(accumulate(row.values()))
            self._rows[given] = list(row), ends, (ends[-1] - 1).bit_length()
        outputs, ends, length = self._rows[given]
        # Rejection keeps the draw uniform below the total, which a remainder would not.
        while (point := bits(length)) >= ends[-1]:
            pass
        return outputs[bisect_right(ends, point)]

    def require(self, labels: dict[str, object]) -> None:
        """Refuse labels that no row of the channel has together."""
        names = tuple(name for name in self._channel.inputs if name in labels)
        if self._has(names, labels):
            return
        alone = [name for name in names if not self._has((name,), labels)]
        shown = [f"{name} = {quoted(label_text(labels[name]))}" for name in alone[:1] or names]
        others = f" together with {' and '.join(shown[1:])}" if shown[1:] else ""
        raise InputError(f"the mechanism never saw {shown[0]}{others}")

    def _has(self, names: tuple[str, ...], labels: dict[str, object]) -> bool:
        if names not in self._projections:
            pick = projection([self._channel.inputs.index(name) for name in names])
            self._projections[names] = set(map(pick, self._channel.rows))
        return tuple(labels[name] for name in names) in self._projections[names]
