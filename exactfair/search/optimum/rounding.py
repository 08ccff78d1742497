"""From a mechanism in floats to one in rationals that is exactly fair.

Most entries become short decimals. The few that are left are solved for exactly.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
from flint import fmpq

from exactfair.progress import Deadline
from exactfair.search.optimum.problem import Floats, Problem

Rows = list[dict[int, fmpq]]
"""For each class of observations, the outputs of positive probability."""
_Entry = tuple[int, int]
"""A class and an output. The class -1 stands for the probability of the output itself."""
_Equation = dict[_Entry, fmpq]
"""Coefficients under which the entries must add up to 0."""

_ONE: _Entry = (-1, -1)
_MOST_DIGITS = 15
_QUICK_WORK, _AFFORDABLE_WORK = 100_000, 5_000_000


def rounded(
    problem: Problem, joint: Floats, goal: float, allowance: float, deadline: Deadline
) -> Rows:
    """Return the shortest rounding that is worth `goal` and within the rate, or else the best."""
    best: Rows = [{0: fmpq(1)} for _ in problem.classes]
    most = 0.0
    for rows in _roundings(problem, joint, allowance):
        law = np.zeros_like(joint)
        for at, row in enumerate(rows):
            law[at, list(row)] = [problem.mass[at] * float(p) for p in row.values()]
        law = law[:, law.sum(axis=0) > 0]
        worth = problem.worth(law)
        if worth >= goal and (not problem.rate or problem.rates(law).sum() <= problem.rate):
            return rows
        if worth > most:
            best, most = rows, worth
        if deadline.passed and most > 0.99 * goal:
            break
    return best


def _roundings(problem: Problem, joint: Floats, allowance: float) -> Iterator[Rows]:
    channel = joint / joint.sum(axis=1, keepdims=True)
    channel = channel[:, np.argsort(problem.mass @ channel)]
    weights = problem.mass @ channel
    likely = min(_MOST_DIGITS - 4, max(1, math.ceil(-math.log10(allowance))))
    work = (len(problem.fairness) * len(weights) + 3) ** 2 * int((channel > allowance).sum())
    if work <= _AFFORDABLE_WORK:
        for digits in range(1 if work <= _QUICK_WORK else likely, likely + 4):
            if rows := _all_at_once(problem, channel, digits):
                yield rows
    for digits in (likely + 1, likely + 3):
        yield _one_by_one(problem, channel, digits)
    # With some of every output in every row, each equation has room to be met.
    for blur in (allowance / 30, 30 * allowance, math.sqrt(allowance)):
        blur = min(blur, 0.1)
        yield _one_by_one(problem, (1 - blur) * channel + blur * weights, _MOST_DIGITS)


def _all_at_once(problem: Problem, channel: Floats, digits: int) -> Rows | None:
    """Repair the rounding within its own support, so that a certain output stays certain."""
    values = _decimals(problem, channel, digits)
    sums: dict[int, _Equation] = {at: {_ONE: fmpq(-1)} for at in range(len(channel))}
    for entry in values:
        if entry[0] >= 0:
            sums[entry[0]][entry] = fmpq(1)
    # The last output is what the others leave, so it is fair if they are.
    equations = [*sums.values(), *_fairness(problem, values, channel.shape[1] - 1)]
    if not _repair(values, equations) or min(values.values()) < 0:
        return None
    return _rows(values, len(channel))


def _one_by_one(problem: Problem, channel: Floats, digits: int) -> Rows:
    """Make each output fair by itself, scale them to fit, and give the rest to the last one."""
    last = channel.shape[1] - 1
    values = _decimals(problem, channel, digits)
    _repair(values, _fairness(problem, values, last))
    dropped = {last, *(output for (_, output), value in values.items() if value < 0)}
    rows = _rows({e: v for e, v in values.items() if e[1] not in dropped}, len(channel))
    fullest = max(fmpq(1), *(sum(row.values(), fmpq(0)) for row in rows))
    scale = fmpq((10**digits / fullest).floor(), 10**digits)
    rows = [{output: scale * p for output, p in row.items() if scale} for row in rows]
    for row in rows:
        if rest := 1 - sum(row.values(), fmpq(0)):
            row[last] = rest
    return rows


def _decimals(problem: Problem, channel: Floats, digits: int) -> dict[_Entry, fmpq]:
    """Round each output's entries to so many digits of its largest, and leave out the zeros."""
    values = {}
    for output, column in enumerate(channel.T):
        unit = 10 ** (digits - math.ceil(math.log10(max(column.max(), 1e-30))))
        for at, p in enumerate([problem.mass @ column, *column], start=-1):
            if whole := round(float(p) * unit):
                values[at, output] = fmpq(whole, unit)
    return values


def _fairness(problem: Problem, values: Mapping[_Entry, fmpq], outputs: int) -> list[_Equation]:
    """Return the equations that make the first outputs fair, and at rate 0 independent of X."""
    counts = [sum(o.count for o in members) for members in problem.classes]
    support = defaultdict(list)
    for at, output in values:
        if at >= 0:
            support[output].append(at)
    by_x: dict[tuple[int, int], _Equation] = {}
    if not problem.rate and problem.x[-1]:
        model = problem.model
        for output in range(outputs):
            for x, mass in enumerate(model.x_mass):
                known = (-1, output) in values
                by_x[x, output] = {(-1, output): -mass * model.table.total} if known else {}
            for at in support[output]:
                by_x[int(problem.x[at]), output][at, output] = fmpq(counts[at])
    imbalances = [members[0].imbalance for members in problem.classes]
    return [
        *by_x.values(),
        *(
            {(at, y): counts[at] * imbalances[at][g] for at in support[y] if imbalances[at][g]}
            for y in range(outputs)
            for g in problem.scales
        ),
    ]


def _repair(values: dict[_Entry, fmpq], equations: list[_Equation]) -> bool:
    """Meet the equations by changing one value for each. Return whether that could be done.

    This is Gaussian elimination. The pivot is the entry that has to move least for its size.
    """
    pivots: dict[_Entry, _Equation] = {}
    for equation in equations:
        for pivot, earlier in pivots.items():
            if factor := equation.get(pivot):
                del equation[pivot]
                for entry, coefficient in earlier.items():
                    if changed := equation.pop(entry, 0) + factor * coefficient:
                        equation[entry] = changed
        if not equation:
            continue
        if equation.keys() == {_ONE}:
            return False
        # An output's own probability is in many equations, and as a pivot would fill them all.
        pivot = max(
            (entry for entry in equation if entry != _ONE),
            key=lambda entry: (entry[0] >= 0, abs(equation[entry]) * values[entry]),
        )
        lead = -equation.pop(pivot)
        pivots[pivot] = {entry: coefficient / lead for entry, coefficient in equation.items()}
    for pivot, terms in reversed(pivots.items()):
        parts = (c if entry == _ONE else c * values[entry] for entry, c in terms.items())
        values[pivot] = sum(parts, fmpq(0))
    return True


def _rows(values: Mapping[_Entry, fmpq], size: int) -> Rows:
    rows: Rows = [{} for _ in range(size)]
    for (at, output), value in values.items():
        if at >= 0 and value:
            rows[at][output] = value
    return rows
