"""The mechanism behind each bound, built with rational probabilities and then measured."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, overload

from exactfair.checking.parameters import Given
from exactfair.constructions.mechanism import Mechanism
from exactfair.constructions.staged import StagedTable
from exactfair.display import Displayed
from exactfair.distributions import Distribution
from exactfair.distributions.labels import Names
from exactfair.errors import InputError, LimitError, Place, UndecidedError
from exactfair.fairness.bounds import in_range, value_of, with_roles_and_rate
from exactfair.fairness.formulas import ROLES, formula
from exactfair.fairness.recipes import RECIPES, Recipe, measured, representation, time_sharing
from exactfair.numbers import Value, minimum, quotient
from exactfair.progress import Progress, silent
from exactfair.search.maps import propose_maps

if TYPE_CHECKING:
    from exactfair.fairness.design_on_families import FamilyDesign
    from exactfair.families.family import Family

BOUNDS = (*RECIPES, "best_lower")
_PROBLEM_1 = ("L1", "L1prime", "L2", "L3", "best_lower")
"""In the order in which they win a tie."""
_COIN_DIGITS = (6, 30)


@dataclass(frozen=True)
class Design(Displayed):
    """A mechanism with `leakage` = I(Y;S) = 0, `rate` <= `budget` and `utility` >= `promised`.

    In Problem 1 the utility is I(Y;T) and the rate is I(X;Y). In Problem 2 they are I(Y;T|S) and
    I(X;Y|S,T). All three are measured on what was built.
    """

    bound: str
    problem: int
    budget: Value
    promised: Value
    utility: Value
    rate: Value
    leakage: Value
    steps: Mapping[str, str]
    """Each variable that was built, as a proof file would write it."""
    law: StagedTable = field(repr=False)
    """The table with those variables."""
    keep: Fraction | None = None
    """The bias of the mechanism's coin, if it has one."""
    ideal_keep: Value | None = None
    """The irrational bias that `keep` was rounded from, if it was."""
    shortfall: Value | None = None
    """How far `promised` is below the bound, if only an irrational coin would reach it exactly."""

    @cached_property
    def mechanism(self) -> Mechanism:
        """The channels that draw Y."""
        steps = "; ".join(f"{name} = {step}" for name, step in self.steps.items())
        coin = "" if self.keep is None else f"; the coin has bias {self.keep}"
        return self.law.mechanism("Y", f"The mechanism behind {self.bound}: {steps}{coin}")

    @cached_property
    def joint(self) -> Distribution:
        """The table of S, X, T and Y."""
        return self.law.distribution((*ROLES, "Y"))


def construct(table: Distribution, *, useful: Names = ()) -> StagedTable:
    """Return a table on which to build variables by `frl`, `sfrl`, `erase`, `mix` and `copy`.

    Where a representation has the choice, it is made to say much about the variables `useful`.

    >>> from exactfair.distributions import berkeley
    >>> law = construct(berkeley()).frl("U", "X", "S").erase("V", "U", Fraction(1, 3))
    >>> [(promise.text, promise.met) for promise in law.postconditions("U")]
    [('I(U;S) = 0', True), ('H(X|U,S) = 0', True)]
    >>> law.distribution(["S", "V"]).independent("S", "V")
    True
    """
    return StagedTable(table, useful=useful, search=propose_maps)


@overload
def design(
    table: Distribution, rate: Given | float, bound: str | None = ..., *, progress: Progress = ...
) -> Design: ...
@overload
def design(
    table: Family, rate: Given | float, bound: str | None = ..., *, progress: Progress = ...
) -> FamilyDesign: ...
def design(
    table: Distribution | Family,
    rate: Given | float,
    bound: str | None = None,
    *,
    progress: Progress = silent,
) -> Design | FamilyDesign:
    """Return the mechanism behind a bound; by default, the one that reaches most in Problem 1.

    `bound` is L1, L2, L3, L1prime or best_lower for Problem 1, and gc or Lc for Problem 2.

    >>> from exactfair.distributions import berkeley
    >>> built = design(berkeley(), "1/2", "L1")
    >>> built.promised.enclosure(3), built.utility.enclosure(3), built.leakage == 0
    (('-1.88', '-1.87'), ('0.537', '0.538'), True)
    """
    if bound is not None and bound not in BOUNDS:
        raise InputError(f"there is no bound {bound}; choose from {', '.join(BOUNDS)}")
    law, budget = with_roles_and_rate(table, rate)
    if isinstance(law, Distribution):
        designer = Designer(law, budget, progress)
        return designer.best() if bound is None else designer.build(bound)
    if isinstance(table, Distribution):
        raise InputError("a mechanism for a table needs a number as its rate", Place("--rate"))
    from exactfair.fairness.design_on_families import design_family

    return design_family(law, budget, bound, progress)


class Designer:
    """Builds mechanisms for one table and rate. They share their stages and entropies."""

    def __init__(self, table: Distribution, budget: Value, progress: Progress = silent) -> None:
        self._table, self._budget, self._progress = table, budget, progress
        self._law = construct(table, useful="T")

    def best(self) -> Design:
        """Return the mechanism that reaches most, of those that can be built within the limits."""
        best, refusal = None, None
        for bound in _PROBLEM_1:
            if in_range(formula(bound), self._table, self._budget):
                try:
                    built = self.build(bound)
                except LimitError as error:
                    refusal = error
                    continue
                if best is None or built.utility > best.utility:
                    best = built
        if best is None:
            raise refusal or UndecidedError("no mechanism could be built")
        return best

    def build(self, bound: str) -> Design:
        self._progress(f"Building the mechanism behind {bound}")
        if RECIPES.get(bound, RECIPES["L1"]).problem == 1:
            self._require_range(bound)
        promised = value_of(formula(bound), self._table, self._budget)
        if bound == "best_lower":
            recipe, keep = self._time_sharing()
        else:
            recipe, keep = RECIPES[bound], value_of(formula("alpha"), self._table, self._budget)
        if not recipe.has_coin:
            built = self._measure(bound, recipe, None, promised)
        elif (exact := keep.rational()) is not None:
            built = self._measure(bound, recipe, exact, promised)
        else:
            built = self._rounded(bound, recipe, keep, promised)
        if bound == "Lc" and built.rate > self._budget:
            raise InputError(
                f"the mechanism behind Lc needs a rate of {built.rate.enclosure(6)[1]} here; "
                "that behind gc needs none, and reaches more",
                Place("--rate"),
            )
        if not self._delivers(built):
            raise UndecidedError(f"the mechanism built for {bound} does not keep its promise")
        return built

    def _require_range(self, bound: str) -> None:
        if not in_range(formula(bound), self._table, self._budget):
            limit = self._table.entropy("X", "S").enclosure(6)[0]
            other = "L1" if bound == "L1prime" else "L1prime"
            raise InputError(
                f"{bound} needs {formula(bound).condition}, and H(X|S) is about {limit} here; "
                f"at this rate use {other} or best_lower",
                Place("--rate"),
            )

    def _delivers(self, built: Design) -> bool:
        return built.leakage == 0 and built.rate <= built.budget and built.utility >= built.promised

    def _measure(
        self, bound: str, recipe: Recipe, keep: Fraction | None, promised: Value
    ) -> Design:
        law = recipe.build(self._law, Value(keep or 0))
        measures = measured(law, recipe.problem)
        return Design(
            bound, recipe.problem, self._budget, promised, *measures, recipe.steps, law, keep
        )

    def _rounded(self, bound: str, recipe: Recipe, keep: Value, promised: Value) -> Design:
        """Return the mechanism with a rational coin near `keep` that still keeps its promise.

        Rounding down is always feasible. Where that misses a tight bound, rounding up may not.
        """
        for bias in _roundings(keep):
            built = replace(self._measure(bound, recipe, bias, promised), ideal_keep=keep)
            if self._delivers(built):
                return built
        # Both the rate and the bound are tight, so the promise is that of a rate a hair lower.
        bias = Fraction(Decimal(keep.enclosure(_COIN_DIGITS[-1])[0]))
        lower = value_of(formula(bound), self._table, self._budget * bias / keep)
        built = self._measure(bound, recipe, bias, lower)
        return replace(built, ideal_keep=keep, shortfall=promised - lower)

    def _time_sharing(self) -> tuple[Recipe, Value]:
        """Return the mixture of a mechanism that needs no rate and the best that ignores X.

        The proof gives the latter the share r / I(X;T|S). Its measured rate allows that or more.
        """
        free, costly = self._better(("S", "X")), self._better(("S",))
        if free[1] >= costly[1]:
            return representation(("S", "X"), strong=free[0]), Value(0)
        share = minimum(1, quotient(self._budget, costly[2], 1))
        if share == 1:
            return representation(("S",), strong=costly[0]), share
        if share == 0:
            return representation(("S", "X"), strong=free[0]), share
        first = representation(("S", "X"), strong=free[0], name="Y0")
        return time_sharing(first, representation(("S",), strong=costly[0], name="Y1")), share

    def _better(self, source: tuple[str, ...]) -> tuple[bool, Value, Value]:
        """Return whether the strong representation of T says more, and the better's measures."""
        plain, strong = (
            measured(representation(source, strong=kind).build(self._law, Value(0)), 1)
            for kind in (False, True)
        )
        return (True, *strong[:2]) if strong[0] > plain[0] else (False, *plain[:2])


def _roundings(keep: Value) -> Iterator[Fraction]:
    for digits in _COIN_DIGITS:
        for end in keep.enclosure(digits):
            yield Fraction(Decimal(end))
