"""One case of a family, with constructed variables beside its own."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from random import Random

from flint import fmpq

from exactfair.constructions import postconditions
from exactfair.constructions.joint import Stages, picker
from exactfair.constructions.layouts import Outcome
from exactfair.constructions.peeling import greedy_map
from exactfair.constructions.postconditions import Postcondition
from exactfair.constructions.stages import Column, ancestors, in_order, joined_label, mixed_label
from exactfair.distributions import EntropySource
from exactfair.distributions.labels import Names, as_names
from exactfair.errors import InputError, UndecidedError
from exactfair.families.constructions import maps
from exactfair.families.constructions.cases import Case
from exactfair.families.constructions.joint import Rows, row_key
from exactfair.families.decide import decide
from exactfair.families.signs.algebra import Ratio
from exactfair.numbers import Value
from exactfair.verdict import Verdict

_Conditional = dict[Outcome, dict[Outcome, Ratio]]

_SMALL_ALPHABET = 16
"""I(W;U|V) is at most H(W|V) and H(V|W), so with this few values of either it is at most 4."""
_RANDOM_GRID = 4


@dataclass(frozen=True, eq=False)
class StagedFamily(EntropySource):
    """What `StagedTable` is to a table. Its entropies hold unknowns until they are `written_out`.

    Each construction is valid at every point of the case, and its postconditions are checked as
    identities. Build inside `in_cases`, which starts again wherever the case has to be split.

    >>> from exactfair.families.constructions.cases import in_cases
    >>> from exactfair.families.named import named_family
    >>> whole = Case.whole(named_family("bsc"))
    >>> for case, law in in_cases(whole, lambda case: StagedFamily.on(case).frl("U", "Y", "X")):
    ...     print(case.region, *law.law_of("U").values(), sep="; ")
    1/2 <= p <= 1; 1 - p; 2*p - 1; 1 - p
    0 <= p < 1/2; p; 1 - 2*p; p
    """

    case: Case
    names: Mapping[str, Stages]

    @staticmethod
    def on(case: Case) -> StagedFamily:
        return StagedFamily(case, {column.name: (column,) for column in case.joint.columns})

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self.names)

    def stages(self, names: Names) -> Stages:
        for name in (names := as_names(names)):
            if name not in self.names:
                raise InputError(f"there is no variable {name}; there are {', '.join(self.names)}")
        return in_order(stage for name in names for stage in self.names[name])

    def size(self, names: Names) -> int:
        return prod(stage.size for stage in self.stages(names))

    def joint_entropy(self, names: frozenset[str]) -> Value:
        return self.case.joint.entropy(self.stages(names))

    def written_out(self, value: Value) -> Value:
        """Return a value that was made from entropies as a function of the parameters."""
        return self.case.joint.logarithms.written_out(value, self.case.signs)

    def law_of(self, names: Names) -> dict[Hashable, Value]:
        """Return the probability of each value of a variable, or of a tuple of them."""
        stages, joint = self.stages(names), self.case.joint
        cells = sorted(joint.marginal(stages).items())
        return {joined_label(stages, o): joint.logarithms.ratio_value(p) for o, p in cells}

    def frl(self, name: str, target: Names, source: Names) -> StagedFamily:
        built = self._represent(name, self.stages(target), self.stages(source), strong=False)
        return built._checked(name, postconditions.of_frl(built, name, target, source))

    def sfrl(self, name: str, target: Names, source: Names, given: Names = ()) -> StagedFamily:
        inputs = self.stages(as_names(source) + as_names(given))
        built = self._represent(name, self.stages(target), inputs, strong=True)
        if min(self.size(target), self.size(source)) <= _SMALL_ALPHABET:
            promises = postconditions.of_frl(
                built, name, target, as_names(source) + as_names(given)
            )
        else:
            promises = postconditions.of_sfrl(built, name, target, source, given)
        return built._checked(name, promises)

    def mix(self, name: str, source: Names, otherwise: Names, keep: Value) -> StagedFamily:
        """Add the mixture. It is a law wherever `keep` is in [0, 1], which the caller sees to."""
        joint, keep = self.case.joint, self.written_out(keep)
        sides = self.stages(otherwise), self.stages(source)
        inputs, coin = in_order((*sides[0], *sides[1])), joint.logarithms.coin(keep)
        chances = [(side, chance) for side, chance in enumerate((-coin + 1, coin)) if chance]
        picks = [picker(side, inputs) for side in sides]
        rows = {
            w: {(side, picks[side](w)): chance for side, chance in chances}
            for w in joint.marginal(inputs)
        }
        values = sorted({value for row in rows.values() for value in row})
        labels = [mixed_label(sides, value) for value in values]
        built = self._with_draw(name, inputs, _numbered(rows, values), labels)
        others = joint.family.variables
        promises = postconditions.of_mix(built, name, source, otherwise, keep, others)
        return built._checked(name, promises)

    def copy(self, name: str, target: Names, given: Names) -> StagedFamily:
        stages = self.stages(target)
        inputs, rows = self._conditional(stages, self.stages(given))
        values = sorted({v for row in rows.values() for v in row})
        labels = [joined_label(stages, v) for v in values]
        built = self._with_draw(name, inputs, _numbered(rows, values), labels)
        others = self.case.joint.family.variables
        return built._checked(name, postconditions.of_copy(built, name, target, given, others))

    def random(self, name: str, hidden: Names, given: Names, generator: Random) -> StagedFamily:
        if hidden:
            raise UndecidedError("no random channel hides a variable on a whole family")
        columns = self.case.joint.columns
        rows = {}
        for cell in sorted(self.case.joint.marginal(columns)):
            share = fmpq(generator.randint(0, _RANDOM_GRID), _RANDOM_GRID)
            rows[cell] = {v: Ratio.of(p) for v, p in enumerate((1 - share, share)) if p}
        return self._with_draw(name, columns, rows, (0, 1))

    def adopt(self, name: str, other: StagedFamily, names: Names) -> StagedFamily:
        return self._with(name, other.stages(names))

    def _with(self, name: str, stages: Stages) -> StagedFamily:
        if name in self.names:
            raise InputError(f"the name {name} is already taken")
        return replace(self, names={**self.names, name: stages})

    def _with_draw(
        self, name: str, inputs: Stages, rows: Rows, labels: Sequence[Hashable]
    ) -> StagedFamily:
        present = ancestors(self.stages(self.names))
        return self._with(name, (self.case.joint.draw(inputs, rows, labels, present),))

    def _checked(self, name: str, promises: Iterable[Postcondition]) -> StagedFamily:
        for promise in promises:
            gap = self.written_out(promise.left - promise.right)
            if decide(gap, promise.relation, self.case.region).verdict is not Verdict.HOLDS:
                raise UndecidedError(f"the variable built for {name} may miss {promise.text}")
        return self

    def _represent(
        self, name: str, target: Stages, source: Stages, *, strong: bool
    ) -> StagedFamily:
        source, rows = self._conditional(target, source)
        if any(self.case.joint.logarithms.has_coin(p) for r in rows.values() for p in r.values()):
            raise UndecidedError("the order of these probabilities depends on a coin's bias")
        # Equal rows get the same symbol from every map.
        alike: dict[Hashable, list[Outcome]] = {}
        for w, row in rows.items():
            alike.setdefault(row_key(row), []).append(w)
        groups = list(alike.values())
        distinct = [rows[group[0]] for group in groups]
        if not self.case.ordered:
            pieces = maps.independent(distinct)
        elif strong and len({v for row in distinct for v in row}) > 2:
            # The greedy choice only has to be a good one, so each row counts for the same.
            counts = [len(group) for group in groups]
            pieces = maps.peeled(distinct, lambda left: greedy_map(left, counts), self.case.at_most)
        else:
            pieces = maps.peeled(distinct, maps.leftmost, self.case.at_most)
        channel: dict[Outcome, dict[int, Ratio]] = {}
        for position, group in enumerate(groups):
            for v, probability in distinct[position].items():
                owned = [n for n, (chosen, _) in enumerate(pieces) if chosen[position] == v]
                # Where `probability` is 0 this row is never used, and the joint law cancels it.
                row_of_v = {n: pieces[n][1] / probability for n in owned}
                channel.update({w + v: row_of_v for w in group})
        return self._with_draw(name, (*source, *target), channel, range(1, len(pieces) + 1))

    def _conditional(self, target: Stages, source: Stages) -> tuple[Stages, _Conditional]:
        """Return the inputs that matter, and rows that are laws at every point of the case."""
        joint = self.case.joint
        rows, weights = joint.conditional(target, source)
        for idle in reversed([stage for stage in source if not isinstance(stage, Column)]):
            fewer = tuple(stage for stage in source if stage is not idle)
            pick = picker(fewer, source)
            shared: dict[Outcome, Hashable] = {}
            if all(shared.setdefault(pick(w), row_key(r)) == row_key(r) for w, r in rows.items()):
                source = fewer
                rows, weights = joint.conditional(target, source)
        for w, row in rows.items():
            if not self._is_law(row.values(), weights[w]):
                if not all(isinstance(stage, Column) for stage in source):
                    raise UndecidedError("a row of this construction vanishes within the region")
                pick = picker(source, joint.columns)
                cells = {cell for cell in joint.family.weights if pick(joint.code(cell)) == w}
                self.case.set_apart_zeros(weights[w], cells)
        return source, rows

    def _is_law(self, row: Collection[Ratio], weight: Ratio) -> bool:
        """Return whether a row is a law also at the points where its weight is 0, if it has any."""
        has_coin, signs = self.case.joint.logarithms.has_coin, self.case.signs
        if all(probability.rational is not None for probability in row):
            return True
        if not has_coin(weight) and 0 not in signs(weight):
            return True
        return all(
            not has_coin(p) and 0 not in signs(Ratio(p.bottom)) and -1 not in signs(p) for p in row
        )


def _numbered(rows: Mapping[Outcome, Mapping[Outcome, Ratio]], values: Sequence[Outcome]) -> Rows:
    number = {value: index for index, value in enumerate(values)}
    return {w: {number[value]: p for value, p in row.items()} for w, row in rows.items()}
