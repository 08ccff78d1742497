"""Counterexamples of the right size, for statements with constants, parameters or budgets.

Entropies add over independent tables. So a program says how much of each piece to take, and a
fraction of a piece is made by erasing some of its units, or by biasing it if it is one bit.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from exactfair.limits import MAX_COUNTEREXAMPLE_ATOMS
from exactfair.progress import Deadline
from exactfair.search.lp import find_combination
from exactfair.search.prover.problem import parameters_of
from exactfair.search.prover.refuting.integers import whole_solution
from exactfair.search.prover.refuting.pieces import Piece, bias_with_entropy, multiplied
from exactfair.search.prover.refuting.screen import Atoms, Candidate, Floats, Screen, to_float

Factors = list[tuple[Atoms, int]]
"""Tables, each with the number of independent draws from it."""

_PRECISIONS = (0, 4, 12, 48, 200, 1000, 4000)
"""Bits in the bias of a bit. At 0 it is replaced by a uniform variable, if it is to be larger."""
_MULTIPLES = (1, 2, 3, 4, 6)
_KEEPS = [Fraction(1, n) for n in (2, 3, 4, 5, 10)] + [Fraction(3, 4), Fraction(15, 16)]
_ROOM = 32
"""A strict condition is to hold by one part in so many of its constant."""
_RAREST = 990
"""The probability 2^-990 is near the end of what floats hold."""


class Part:
    """A piece, with what it adds to each condition of a screen, per digit of its field."""

    def __init__(self, piece: Piece, screen: Screen) -> None:
        self.piece, self.screen = piece, screen
        self.values = screen.exact_values(piece.ranks(screen.sets))
        self.digit = Fraction(math.log2(piece.prime))

    @cached_property
    def erasures(self) -> dict[int, tuple[list[Fraction], list[Fraction]]]:
        """For some sets of units: what a coin that they all see adds, and what the others add."""
        sets, size = self.screen.sets, self.screen.size
        singles = [1 << at for at in range(size)]
        live = [bit for bit, rank in zip(singles, self.piece.ranks(singles), strict=True) if rank]
        return {
            units: (
                self.screen.exact_values([int(bool(mask & units)) for mask in sets]),
                self.screen.exact_values(self.piece.ranks(mask & ~units for mask in sets)),
            )
            for units in dict.fromkeys([*live, sum(live), (1 << size) - 1])
        }

    @cached_property
    def free_erasure(self) -> int | None:
        """Units whose erasure scales every condition exactly, if there are any."""
        free = (units for units, (coin, rest) in self.erasures.items() if not any(coin + rest))
        return next(free, None)

    @property
    def is_divisible(self) -> bool:
        return len(self.piece.words) == 2 or self.free_erasure is not None

    def factors(self, amount: Fraction, precision: int) -> Factors:
        """Return tables that together come as near as they can to `amount` of this piece."""
        whole, fraction = divmod(amount, 1)
        if not fraction or not self.is_divisible:
            return [(self.piece.atoms, max(1, round(amount)))]
        if self.free_erasure is not None:
            last = self.piece.erased(self.free_erasure, fraction)
        elif precision == 0 and 1 < amount < math.log2(MAX_COUNTEREXAMPLE_ATOMS):
            return [(self.piece.widened(round(2 ** float(amount))), 1)]
        else:
            last = self.piece.biased(bias_with_entropy(fraction, precision))
        return [(self.piece.atoms, whole), (last, 1)]


def mixtures(
    screen: Screen, parts: Sequence[Part], deadline: Deadline
) -> Iterator[Candidate | None]:
    """Yield products and dilutions of pieces that seem to fit, and `None` for one too large."""
    # An equation survives rounding if no piece has to make up for another in it.
    ties = [line for line in np.flatnonzero(screen.equal) if not screen.constants[line]]
    untied = tuple(part for part in parts if not any(part.values[line] for line in ties))
    divisible = (tuple(part for part in some if part.is_divisible) for some in (untied, parts))
    for offered in dict.fromkeys([*divisible, untied, tuple(parts)]):
        for cautious in (True, False):
            if solution := _amounts(screen, offered, cautious, deadline):
                yield from _realised(screen, *solution)
    for part in parts:
        if not deadline.passed:
            yield from _diluted(screen, part)
    yield from _in_whole_numbers(screen, parts, deadline)


def _amounts(
    screen: Screen, parts: Sequence[Part], cautious: bool, deadline: Deadline
) -> tuple[dict[Part, Fraction], dict[str, Fraction]] | None:
    """Solve for amounts and parameters, with room to spare where a condition is strict.

    A `cautious` solution has room in every inequality, so that it survives rounding. The constants
    are one more row, whose multiplier shrinks that room until it fits.
    """
    least = min((abs(value) for value in screen.constants if value), default=Fraction(_ROOM))
    target = {line: -value for line, value in enumerate(screen.constants)}
    loose = np.flatnonzero(~screen.equal & ~screen.vanishing).tolist()
    for line in loose:
        if cautious or screen.strict[line]:
            target[line] += (abs(screen.constants[line]) or least) / _ROOM
    rows: list[Mapping[int, Fraction | int]] = [dict(enumerate(screen.constants))]
    rows += [{line: v * part.digit for line, v in enumerate(part.values)} for part in parts]
    rows += [{line: -1} for line in loose]
    free = [
        {line: parameters_of(row).get(name, 0) for line, row in enumerate(screen.rows)}
        for name in screen.parameters
    ]
    found = find_combination(target, rows, free, deadline=deadline)
    if found is None:
        return None
    scale = 1 + found.inequalities.get(0, Fraction(0))
    amounts = {
        part: found.inequalities[at] / scale
        for at, part in enumerate(parts, 1)
        if at in found.inequalities
    }
    return amounts, {screen.parameters[at]: v / scale for at, v in found.equalities.items()}


def _realised(
    screen: Screen, amounts: dict[Part, Fraction], parameters: dict[str, Fraction]
) -> Iterator[Candidate | None]:
    tried = []
    for attempt in _roundings(screen, amounts):
        if attempt not in tried:
            tried.append(attempt)
            factors, scale = attempt
            atoms = multiplied(factors, screen.size)
            values = {name: value * scale for name, value in parameters.items()}
            yield None if atoms is None else Candidate(atoms, values)


def _roundings(screen: Screen, amounts: dict[Part, Fraction]) -> Iterator[tuple[Factors, Fraction]]:
    """Yield ways to make some multiple of the amounts, each with that multiple."""

    def separately(scale: Fraction, precision: int) -> tuple[Factors, Fraction]:
        return [f for p, v in amounts.items() for f in p.factors(v * scale, precision)], scale

    # No condition can tell a bias from one that is much finer than its own numbers.
    finest = max(value.denominator.bit_length() for value in [*amounts.values(), *screen.constants])
    precisions = [precision for precision in _PRECISIONS if precision <= 5 * finest + 48]
    least = min(amounts.values(), default=Fraction(1))
    if not any(screen.constants):
        # Any multiple of this solution is one too, and whole amounts need no rounding.
        yield from (separately(times / least, precisions[-1]) for times in _MULTIPLES)
        largest = max(amounts.values(), default=Fraction(1))
        yield from (separately(1 / largest, precision) for precision in precisions)
    yield from (separately(Fraction(1), precision) for precision in precisions)
    if (screen.equal & ~screen.vanishing).any():
        # Equal biases keep the ratios between amounts exact, as an equation may need.
        for unit in (least / times for times in _MULTIPLES[:3]):
            draws = ((p.factors(unit, precisions[-1]), round(v / unit)) for p, v in amounts.items())
            yield [(atoms, n * count) for each, n in draws for atoms, count in each], Fraction(1)


def _diluted(screen: Screen, part: Part) -> Iterator[Candidate]:
    """Yield one piece with some units rarely shown, at the first rarity that seems to do."""
    keeps = [*_KEEPS, *(Fraction(1, 1 << power) for power in range(3, _RAREST))]
    keep = np.array(keeps, dtype=float)
    coin_entropy = -keep * np.log2(keep) - (1 - keep) * np.log1p(-keep) / math.log(2)
    whole = _column(part.values) * float(part.digit)
    if len(part.piece.words) == 2:
        for at in np.flatnonzero(screen.passes(whole * coin_entropy))[:1]:
            yield Candidate(part.piece.biased(keeps[at]))
    for units, (coin, others) in part.erasures.items():
        rest = _column(others) * float(part.digit)
        values = _column(coin) * coin_entropy + (whole - rest) * keep + rest
        for at in np.flatnonzero(screen.passes(values))[:1]:
            yield Candidate(part.piece.erased(units, keeps[at]))


def _in_whole_numbers(
    screen: Screen, parts: Sequence[Part], deadline: Deadline
) -> Iterator[Candidate]:
    """Yield a product of whole and half-erased pieces, which can meet equations exactly."""
    tables, columns = [], []
    for part in parts:
        whole = _column(part.values) * float(part.digit)
        tables.append(part.piece.atoms)
        columns.append(whole)
        for units, (coin, rest) in list(part.erasures.items())[-2:]:
            tables.append(part.piece.erased(units, Fraction(1, 2)))
            columns.append(_column(coin) + (whole + _column(rest) * float(part.digit)) / 2)
    costs = [math.log2(len(atoms)) for atoms in tables]
    for name in screen.parameters:
        columns.append(_column([parameters_of(row).get(name, 0) for row in screen.rows]))
    if not columns:
        return
    solution = whole_solution(screen, np.hstack(columns), costs, deadline)
    if solution is not None:
        counts = [round(amount) for amount in solution[: len(tables)]]
        values = (Fraction(value).limit_denominator() for value in solution[len(tables) :])
        if atoms := multiplied(list(zip(tables, counts, strict=True)), screen.size):
            yield Candidate(atoms, dict(zip(screen.parameters, values, strict=True)))


def _column(values: Sequence[Fraction | int]) -> Floats:
    return np.array([to_float(value) for value in values])[:, None]
