"""The most that one more output could earn at given prices, for many gains at once.

For each column of `gains`, maximise `gains @ q - price * D(q_X || P_X)` over the fair posteriors q.
Any multipliers for fairness give an upper bound in closed form, and any fair q gives a lower one.
"""

from dataclasses import dataclass

import numpy as np

from exactfair.progress import Deadline
from exactfair.search.optimum.newton import Outputs, reach
from exactfair.search.optimum.problem import Floats, Integers, Problem

_MAX_STEPS = 60
_BATCH_ENTRIES = 60_000
"""Entries in one array of a batch: small enough to stay in the processor's cache."""


@dataclass(frozen=True)
class Offers:
    """For each gain: a fair posterior, and multipliers that bound the earnings by `ceiling`."""

    posteriors: Floats
    multipliers: Floats
    ceiling: Floats


def earnings_by_x(problem: Problem, gains: Floats, multipliers: Floats) -> Floats:
    """Return the best net gain among the observations with each value of X."""
    return problem.max_by_x(gains - problem.fairness.T @ multipliers)


def ceiling(problem: Problem, earnings: Floats, price: float) -> Floats:
    """Return the most that a posterior earns, net of its rate, from the best gain at each x."""
    if not problem.rate:
        return np.asarray((problem.x_mass * earnings).sum(axis=0))
    top = earnings.max(axis=0)
    spread = (earnings - top) / price
    # At a high price the terms are close to 1, and only expm1 keeps their digits.
    below = (problem.x_mass * np.expm1(spread)).sum(axis=0)
    plain = np.log((problem.x_mass * np.exp(spread)).sum(axis=0))
    return np.asarray(top + price * np.where(below > -0.5, np.log1p(below.clip(-0.5)), plain))


def best_offers(
    problem: Problem,
    gains: Floats,
    price: float,
    accuracy: float,
    enough: Floats,
    deadline: Deadline,
) -> Offers:
    """Solve each column within `accuracy`, or until it is clear on which side of `enough` it is."""
    width = max(1, _BATCH_ENTRIES // (len(gains) * (1 + len(problem.fairness) // 4)))
    parts = [slice(start, start + width) for start in range(0, gains.shape[1], width)]
    batches = [
        _solve_batch(problem, gains[:, part], price, accuracy, enough[part], deadline)
        for part in parts
    ]
    return Offers(*(np.concatenate(parts, axis=-1) for parts in zip(*batches, strict=True)))


def _solve_batch(
    problem: Problem,
    gains: Floats,
    price: float,
    accuracy: float,
    enough: Floats,
    deadline: Deadline,
) -> tuple[Floats, Floats, Floats]:
    size, count = gains.shape
    constraints = np.vstack([problem.fairness, np.ones(size)])
    wanted = np.eye(len(constraints))[:, -1:]
    shares = ((problem.mass + 1 / size) / 2)[:, None]

    posterior = np.repeat(problem.mass[:, None], count, axis=1)
    multipliers = np.zeros((len(constraints), count))
    multipliers[-1] = gains.max(axis=0) + 0.5
    slack = np.maximum(multipliers[-1] - gains, 0.5 * shares / posterior)

    posteriors, best_multipliers = posterior.copy(), multipliers[:-1].copy()
    ceilings, floors = np.full(count, np.inf), np.full(count, -np.inf)
    live: Integers = np.arange(count)
    for _ in range(_MAX_STEPS):
        by_x = problem.sum_by_x(posterior)
        net = gains - price * np.log(by_x / (problem.x_mass * by_x.sum(axis=0)))[problem.x]
        above = ceiling(problem, earnings_by_x(problem, gains, multipliers[:-1]), price)
        below = (posterior * net).sum(axis=0)
        lowered, raised = above < ceilings[live], below > floors[live]
        ceilings[live[lowered]], floors[live[raised]] = above[lowered], below[raised]
        best_multipliers[:, live[lowered]] = multipliers[:-1, lowered]
        posteriors[:, live[raised]] = posterior[:, raised]

        gap = (posterior * slack).sum(axis=0)
        # A column that is sure to stay over `enough` needs only a rough answer.
        wanted_gap = np.maximum(accuracy, 0.1 * (floors - enough))
        going = ((ceilings - floors > wanted_gap) & (ceilings > enough))[live]
        going &= gap > 1e-3 * accuracy
        if not going.any() or deadline.passed:
            break
        if not going.all():
            live, gap = live[going], gap[going]
            gains, net, by_x, posterior, slack, multipliers = (
                array[:, going] for array in (gains, net, by_x, posterior, slack, multipliers)
            )

        force = net - constraints.T @ multipliers + slack
        if not problem.rate:
            mean = problem.sum_by_x(posterior * force) / by_x
            force -= (mean - (problem.x_mass * mean).sum(axis=0))[problem.x]
        outputs = Outputs(problem, posterior, slack, np.array(price), constraints)
        miss = constraints @ posterior - wanted
        stiffness = slack / posterior

        guess, _ = outputs.solve(force - slack, miss)
        guess_slack = -slack - stiffness * guess
        length = np.minimum(reach(posterior, guess), reach(slack, guess_slack)).clip(max=1)
        hoped = ((posterior + length * guess) * (slack + length * guess_slack)).sum(axis=0)
        error = (posterior * np.abs(force)).sum(axis=0)
        goal = np.maximum(
            gap * np.clip((hoped / gap) ** 2, 0.01, 0.9), np.minimum(gap, 0.1 * error)
        )
        pull = (goal * shares - length * guess * guess_slack) / posterior - slack
        step, change = outputs.solve(force + pull, miss)
        step_slack = pull - stiffness * step
        length = (0.97 * np.minimum(reach(posterior, step), reach(slack, step_slack))).clip(max=1)
        posterior = posterior + length * step
        slack = slack + length * step_slack
        multipliers = multipliers + length * change
    return posteriors, best_multipliers, ceilings
