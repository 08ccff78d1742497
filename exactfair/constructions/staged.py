"""A table with constructed variables beside its own."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from math import prod
from random import Random

from exactfair.constructions import builders, export, postconditions
from exactfair.constructions.joint import Joint, Stages
from exactfair.constructions.mechanism import Mechanism
from exactfair.constructions.peeling import MapSearch
from exactfair.constructions.postconditions import Postcondition, unmet
from exactfair.constructions.stages import Coin, Mixture, Stage, ancestors, in_order
from exactfair.distributions import Channel, Distribution
from exactfair.distributions.labels import Names, as_names
from exactfair.distributions.source import EntropySource
from exactfair.errors import InputError, UndecidedError
from exactfair.numbers import Value
from exactfair.numbers.value import Operand

_Candidate = Callable[[], Stages]
_Promises = Callable[["StagedTable"], Iterable[Postcondition]]


class StagedTable(EntropySource):
    """A table, and the variables constructed on it so far. Each construction returns a new one.

    A construction is a real finite random variable, and its postconditions are checked exactly.
    `useful` names the variables that representations should keep informative where they have the
    choice. `search` is asked for better maps if the greedy SFRL misses its bound.

    >>> from exactfair.distributions import berkeley
    >>> law = StagedTable(berkeley()).frl("U", "X", "S")
    >>> print(law.mutual_information("U", "S").is_zero(), law.entropy("X", ["U", "S"]).is_zero())
    True True
    >>> keep = 1 / law.entropy("X", "S")  # irrational, and not rounded
    >>> law.mix("V", "U", (), keep).mutual_information("V", "X", "S") == 1
    True
    """

    def __init__(
        self, table: Distribution, *, useful: Names = (), search: MapSearch | None = None
    ) -> None:
        self.joint = Joint(table)
        self._names: dict[str, Stages] = {column.name: (column,) for column in self.joint.columns}
        self._useful = self.stages(useful)
        self._search = search
        # Every extension of this table shares what has been built, and the entropies found.
        self._built: dict[Hashable, list[Stages]] = {}
        self._promises: dict[str, _Promises] = {}
        self._biases: list[Value] = []

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self._names)

    def stages(self, names: Names) -> Stages:
        """Return the stages behind some variables, earliest first."""
        for name in (names := as_names(names)):
            if name not in self._names:
                raise InputError(f"there is no variable {name}; there are {', '.join(self._names)}")
        return in_order(stage for name in names for stage in self._names[name])

    def joint_entropy(self, names: frozenset[str]) -> Value:
        return self.joint.entropy(frozenset(self.stages(names)))

    def size(self, names: Names) -> int:
        """Return a bound on the number of values that a tuple of variables takes."""
        return prod(stage.size for stage in self.stages(names))

    def frl(self, name: str, target: Names, source: Names) -> StagedTable:
        """Add `name`: independent of `source`, and together with `source` determining `target`."""
        target, source = as_names(target), as_names(source)
        arguments = self.stages(target), self.stages(source)
        return self._take(
            name,
            ("frl", arguments),
            [partial(builders.frl, self.joint, *arguments, self._useful)],
            lambda law: postconditions.of_frl(law, name, target, source),
        )

    def sfrl(self, name: str, target: Names, source: Names, given: Names = ()) -> StagedTable:
        """Add `name` as `frl` does, and within the strong lemma's bound on what else it reveals."""
        target, source, given = as_names(target), as_names(source), as_names(given)
        arguments = self.stages(target), self.stages(source), self.stages(given)
        searches = [None, self._search] if self._search else [None]
        return self._take(
            name,
            ("sfrl", arguments),
            [partial(builders.sfrl, self.joint, *arguments, search) for search in searches],
            lambda law: postconditions.of_sfrl(law, name, target, source, given),
        )

    def mix(self, name: str, source: Names, otherwise: Names, keep: Operand) -> StagedTable:
        """Add `name`: a fresh coin, with `source` at probability `keep` and else `otherwise`."""
        source, otherwise, bias = as_names(source), as_names(otherwise), Value(keep)
        if not 0 <= bias <= 1:
            raise InputError(f"the probability of keeping must be between 0 and 1, not {bias}")
        arguments = self.stages(source), self.stages(otherwise)
        others = self.joint.table.variables
        return self._take(
            name,
            ("mix", arguments, self._number_of(bias)),
            [lambda: (Mixture(*arguments, Coin(bias)),)],
            lambda law: postconditions.of_mix(law, name, source, otherwise, bias, others),
        )

    def erase(self, name: str, source: Names, keep: Operand) -> StagedTable:
        """Add `name`: `source` with probability `keep`, and otherwise a new symbol."""
        return self.mix(name, source, (), keep)

    def copy(self, name: str, target: Names, given: Names) -> StagedTable:
        """Add `name`: drawn from `given` alone, by the law of `target` given `given`."""
        target, given = as_names(target), as_names(given)
        arguments = self.stages(target), self.stages(given)
        others = self.joint.table.variables
        return self._take(
            name,
            ("copy", arguments),
            [partial(builders.copy, self.joint, *arguments)],
            lambda law: postconditions.of_copy(law, name, target, given, others),
        )

    def random(self, name: str, hidden: Names, given: Names, generator: Random) -> StagedTable:
        """Add `name`: drawn at random from the table, independent of `hidden` given `given`."""
        arguments = self.stages(hidden), self.stages(given)
        return self._with(name, builders.random_draw(self.joint, *arguments, generator))

    def adopt(self, name: str, other: StagedTable, names: Names) -> StagedTable:
        """Add `name`: the tuple of some variables of another extension of the same table."""
        if other.joint is not self.joint:
            raise ValueError("a variable can be adopted only from an extension of the same table")
        return self._with(name, other.stages(names))

    def join(self, name: str, parts: Names) -> StagedTable:
        """Add `name`: the tuple of some variables."""
        return self._with(name, self.stages(parts))

    def postconditions(self, name: str) -> list[Postcondition]:
        """Return what the lemma behind a variable promises, as measured on what was built."""
        self.stages(name)
        return list(self._promises[name](self)) if name in self._promises else []

    def distribution(self, names: Names | None = None) -> Distribution:
        """Return the joint table of some variables, or of all. Each `keep` must be rational."""
        names = self.variables if names is None else as_names(names)
        return export.distribution(self.joint, {name: self.stages(name) for name in names})

    def channel(self, name: str) -> Channel:
        """Return the channel that draws a constructed variable from the variables that it reads.

        >>> table = Distribution(["S", "T"], {("a", 0): 1, ("a", 1): 1, ("b", 0): 2})
        >>> StagedTable(table).frl("U", "T", "S").channel("U").row(("b", 0))
        {(1,): Fraction(1, 2), (2,): Fraction(1, 2)}
        """
        stages = self.stages(name)
        if len(stages) != 1:
            raise InputError(f"{name} is a tuple of variables, each with a channel of its own")
        return export.channel(self.joint, stages[0], self._stage_names())

    def mechanism(self, output: Names, description: str = "") -> Mechanism:
        """Return the mechanism that releases the tuple `output`, with only the stages it needs."""
        return export.mechanism(self.joint, self.stages(output), self._stage_names(), description)

    def intervals(self, name: str) -> export.Intervals | None:
        """Return the picture of a variable made by `frl` or `sfrl`, or `None` for any other."""
        return export.intervals(self.stages(name), self._stage_names())

    def _stage_names(self) -> dict[Stage, str]:
        """Return the first name of each stage that has one to itself."""
        named = reversed(self._names.items())
        return {stages[0]: name for name, stages in named if len(stages) == 1}

    def _with(self, name: str, stages: Stages, promises: _Promises | None = None) -> StagedTable:
        if name in self._names:
            raise InputError(f"the name {name} is already taken")
        extended = copy.copy(self)
        extended._names = {**self._names, name: stages}
        if promises:
            extended._promises = {**self._promises, name: promises}
        return extended

    def _take(
        self,
        name: str,
        key: Hashable,
        candidates: Sequence[_Candidate],
        promises: _Promises,
    ) -> StagedTable:
        """Add the first candidate that meets its postconditions, or one built earlier."""
        earlier = self._built.setdefault(key, [])
        # A new variable needs fresh randomness, so a stage that is already here will not do.
        present = ancestors(self.stages(self._names))
        for stages in earlier:
            if stages[-1] not in present:
                return self._with(name, stages, promises)
        for candidate in candidates:
            stages = candidate()
            extended = self._with(name, stages, promises)
            if not (missed := unmet(promises(extended))):
                earlier.append(stages)
                return extended
        raise UndecidedError(f"the variable built for {name} misses {missed[0]}")

    def _number_of(self, bias: Value) -> int:
        """Return a number that equal biases share, since a value cannot be hashed."""
        for number, known in enumerate(self._biases):
            if (known - bias).is_zero():
                return number
        self._biases.append(bias)
        return len(self._biases) - 1
