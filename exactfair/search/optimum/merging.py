"""Fewer outputs for the same utility. Merging outputs keeps fairness and never raises the rate."""

import numpy as np

from exactfair.progress import Deadline
from exactfair.search.optimum import master
from exactfair.search.optimum.problem import Floats, Problem

_SETTLING_ROUNDS = 3
_MOST_TRIES = 12


def simplified(
    problem: Problem,
    start: master.Solution,
    goal: float,
    allowance: float,
    deadline: Deadline,
    *,
    thorough: bool,
) -> Floats:
    """Return a mechanism with few outputs that is worth `goal`, or else the best one met.

    `allowance` is about how much more than the goal the start is worth.
    """

    def settled(joint: Floats) -> Floats:
        """Aim each output at its own posterior and solve again, which can only gain."""
        best = joint
        for _ in range(_SETTLING_ROUNDS):
            if deadline.passed:
                break
            gains = problem.gains(problem.posteriors(joint), blur=allowance / 1000)
            joint = master.solve(problem, gains, allowance / 1000, deadline).joint
            best = max(joint, best, key=problem.worth)
            if problem.worth(best) >= goal:
                break
        return best

    tried = []
    # At first a merge is credited with the rate that it frees, but that cannot always be spent.
    for price, budget in ((start.price, allowance / 2), (0.0, allowance / 2), (0.0, 0.0)):
        tried.append(settled(_merged(problem, start.joint, price, budget)))
        if problem.worth(tried[-1]) >= goal:
            break
    best = max(tried, key=problem.worth)
    for _ in range(_MOST_TRIES if thorough else 0):
        if best.shape[1] <= 2 or deadline.passed:
            break
        for price in (start.price, 0.0):
            fewer = settled(_merged(problem, best, price, allowance / 50, at_least=1))
            if problem.worth(fewer) >= goal:
                best = fewer
                break
        else:
            break
    return best


def _merged(
    problem: Problem, joint: Floats, price: float, budget: float, at_least: int = 0
) -> Floats:
    """Merge the cheapest pair of outputs again and again, while the losses fit the budget."""

    def net(outputs: Floats) -> Floats:
        return problem.utilities(outputs) - price * problem.rates(outputs)

    def losses_with(output: int) -> Floats:
        loss = values + values[output] - net(joint + joint[:, output, None])
        loss[output] = np.inf
        return np.where(alive, loss, np.inf)

    joint, values = joint.copy(), net(joint)
    alive = np.ones(len(values), dtype=bool)
    losses = np.array([losses_with(output) for output in range(len(values))])
    for done in range(len(values) - 1):
        kept, gone = map(int, np.unravel_index(losses.argmin(), losses.shape))
        budget -= max(losses[kept, gone], 0.0)
        if not budget >= 0 and done >= at_least:
            break
        joint[:, kept] += joint[:, gone]
        values[kept] = net(joint[:, [kept]])[0]
        alive[gone] = False
        losses[gone] = losses[:, gone] = np.inf
        losses[kept] = losses[:, kept] = losses_with(kept)
    return joint[:, alive]
