"""The best fair mechanism when each output earns a fixed linear gain: a convex problem.

Maximise the sum of `gains * joint` over fair joint laws with the right totals and a rate within
the limit, by a primal-dual interior-point method. Its multipliers lie in the middle of the optimal
face, which keeps them steady while outputs come and go.
"""

from dataclasses import dataclass

import numpy as np

from exactfair.progress import Deadline
from exactfair.search.optimum.newton import Outputs, reach
from exactfair.search.optimum.problem import Floats, Problem

_MAX_STEPS = 120
_PATIENCE = 8
_PRICE_GROWTH = 3


@dataclass(frozen=True)
class Solution:
    """A mechanism, and the prices at which no output would rather change."""

    joint: Floats
    rents: Floats
    """The multiplier of each total P(o)."""
    price: float
    """The multiplier of the rate."""


@dataclass(frozen=True)
class _Point:
    """An iterate, or a step between two. `spare` is the rate that is left unused."""

    joint: Floats
    slack: Floats
    rents: Floats
    multipliers: Floats
    price: float
    spare: float

    def moved(self, step: "_Point", length: float) -> "_Point":
        return _Point(*(mine + length * vars(step)[name] for name, mine in vars(self).items()))

    def room(self, step: "_Point") -> float:
        """Return the longest step that keeps every bounded variable positive."""
        pairs = [(self.joint, step.joint), (self.slack, step.slack)]
        if self.price:
            pairs.append((np.array([self.price, self.spare]), np.array([step.price, step.spare])))
        return min(float(reach(values, change).min()) for values, change in pairs)

    @property
    def gap(self) -> float:
        return float(np.vdot(self.joint, self.slack)) + self.price * self.spare


def solve(problem: Problem, gains: Floats, accuracy: float, deadline: Deadline) -> Solution:
    """Return a solution within `accuracy`, or the best one met before time or precision ran out."""
    size, count = gains.shape
    # Shares of the duality gap on the central path. A curved constraint needs a wide berth.
    rate_share = 0.2 if problem.rate else 0.0
    shares = ((1 - rate_share) * (problem.mass + 1 / size) / (2 * count))[:, None]
    joint = np.outer(problem.mass, np.full(count, 1 / count))
    rents = gains.max(axis=1) + 2 * shares[:, 0] / joint[:, 0]
    point = _Point(
        joint,
        rents[:, None] - gains,
        rents,
        np.zeros((len(problem.fairness), count)),
        0.5 / np.sqrt(problem.rate) if problem.rate else 0.0,
        problem.rate,
    )
    best, least, idle = point, np.inf, 0
    for _ in range(_MAX_STEPS):
        try:
            newton = _Newton(problem, gains, point)
            error = point.gap + newton.infeasibility
            idle = 0 if error < 0.98 * least or point.gap > 1e-3 else idle + 1
            if error < least:
                best, least = point, error
            if not error > accuracy or idle > _PATIENCE or deadline.passed:
                break
            point = newton.next_point(shares, rate_share, accuracy)
        except np.linalg.LinAlgError:
            break
    return Solution(best.joint, best.rents, best.price)


class _Newton:
    """The optimality conditions, linearised at a point."""

    def __init__(self, problem: Problem, gains: Floats, point: _Point) -> None:
        self._problem, self._point = problem, point
        joint = point.joint
        force = gains - point.rents[:, None] - problem.fairness.T @ point.multipliers + point.slack
        by_x = problem.sum_by_x(joint)
        self._density = np.log(by_x / (problem.x_mass * joint.sum(axis=0)))[problem.x]
        if problem.rate:
            force -= point.price * self._density
            self._excess = float(problem.rates(joint).sum()) + point.spare - problem.rate
        else:
            # Independence from X has free multipliers, which absorb any force of mean zero on X.
            mean = problem.sum_by_x(joint * force) / by_x
            force -= (mean - (problem.x_mass * mean).sum(axis=0))[problem.x]
            self._excess = 0.0
        self._force = force
        self._shortfall = problem.mass - joint.sum(axis=1)
        self.infeasibility = float(
            np.vdot(joint, np.abs(force))
            + np.abs(self._shortfall).sum()
            + point.price * abs(self._excess)
        )

    def next_point(self, shares: Floats, rate_share: float, accuracy: float) -> _Point:
        """Take one step of Mehrotra's predictor-corrector method."""
        problem, point = self._problem, self._point
        outputs = Outputs(
            problem, point.joint, point.slack, np.array(point.price), problem.fairness
        )
        coupling = outputs.coupling()
        unfairness = problem.fairness @ point.joint

        def balance(force: Floats, miss: Floats | float, shortfall: Floats | float) -> list[Floats]:
            joint, multipliers = outputs.solve(force, miss)
            rents = np.zeros(len(joint))
            for _ in range(2):  # The second pass refines away the ridge.
                change = coupling(joint.sum(axis=1) - shortfall)
                back, back_multipliers = outputs.solve(change[:, None])
                joint, multipliers = joint - back, multipliers - back_multipliers
                rents += change
            return [joint, rents, multipliers]

        per_price = balance(-self._density, 0.0, 0.0) if problem.rate else []

        def direction(products: Floats | float, rate_product: float) -> _Point:
            pull = products / point.joint - point.slack
            parts = balance(self._force + pull, unfairness, self._shortfall)
            price = spare = 0.0
            if problem.rate:
                aim = rate_product / point.price - point.spare
                price = float(
                    (self._excess + aim + np.vdot(self._density, parts[0]))
                    / (point.spare / point.price - np.vdot(self._density, per_price[0]))
                )
                spare = aim - price * point.spare / point.price
                parts = [part + price * unit for part, unit in zip(parts, per_price, strict=True)]
            joint, rents, multipliers = parts
            slack = pull - joint * point.slack / point.joint
            return _Point(joint, slack, rents, multipliers, price, spare)

        guess = direction(0.0, 0.0)
        length = min(1.0, point.room(guess))
        shrink = np.clip((point.moved(guess, length).gap / point.gap) ** 2, 0.03, 0.9)
        # The gap may not outrun the errors of linearisation, or the iterates jam at the boundary.
        goal = max(shrink * point.gap, min(point.gap, 0.1 * self.infeasibility), 0.3 * accuracy)
        step = direction(
            goal * shares - length * guess.joint * guess.slack,
            goal * rate_share - length * guess.price * guess.spare,
        )
        length = min(1.0, 0.95 * point.room(step))
        if step.price > 0:  # At a tiny rate the linear model would send the price far too high.
            length = min(length, _PRICE_GROWTH * point.price / step.price)
        return point.moved(step, length)
