"""The linear algebra of one interior-point step.

Outputs interact only through the totals P(o) and the rate. Within an output, the Hessian of the
barrier and of the rate is block diagonal over the values of X, up to a term of rank one. So each
output's part of the Newton system has an inverse in closed form, and all are applied at once.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from exactfair.search.optimum.problem import Floats, Problem

# Relative to the diagonal. The systems are singular: the totals already imply that the outputs'
# fairness constraints sum to zero.
_RIDGE = 1e-13


class Outputs:
    """The inverse Hessians of all outputs, each restricted to the null space of `constraints`."""

    def __init__(
        self, problem: Problem, joint: Floats, slack: Floats, price: Floats, constraints: Floats
    ) -> None:
        self._problem = problem
        self._constraints = constraints
        self._give = joint / slack
        total = problem.sum_by_x(self._give)
        self._share = self._give / total[problem.x]
        by_x = problem.sum_by_x(joint)
        # How readily P(x, y) moves against the price of the rate: not at all, at rate 0.
        stretch = by_x / price if problem.rate else np.zeros_like(by_x)
        profile = by_x / by_x.sum(axis=0) if problem.rate else problem.x_mass
        self._total = total
        self._series = total * stretch / (total + stretch)
        # The rate is homogeneous in an output, so it does not resist a change of its weight.
        length = np.sqrt((profile**2 / (total + stretch)).sum(axis=0))
        self._scaling = self._share * (profile * total / (total + stretch))[problem.x] / length

        moved = np.zeros((len(constraints), *joint.shape))
        for index, row in enumerate(constraints):
            moved[index] = self._free(row[:, None])
        gram = (constraints @ moved).transpose(2, 0, 1)
        self._whiten = _inverse_root((gram + gram.transpose(0, 2, 1)) / 2)
        self._moved = moved

    def _free(self, force: Floats) -> Floats:
        """Apply the inverse Hessians without the constraints."""
        x = self._problem.x
        mean = self._problem.sum_by_x(self._share * force)
        step: Floats = self._give * (force - mean[x]) + self._share * (self._series * mean)[x]
        step += self._scaling * np.einsum("ok,ok->k", *np.broadcast_arrays(self._scaling, force))
        return step

    def solve(self, force: Floats, miss: Floats | float = 0.0) -> tuple[Floats, Floats]:
        """Return the step under `force` that undoes `miss`, and the change of the multipliers."""
        step = self._free(force)
        white = np.einsum("kij,jk->ik", self._whiten, self._constraints @ step + miss)
        change = np.einsum("kij,ik->jk", self._whiten, white)
        return step - np.einsum("jok,jk->ok", self._moved, change), change

    def coupling(self) -> Callable[[Floats], Floats]:
        """Return the map from a change of the totals to the force on all outputs that makes it."""
        problem = self._problem
        size = len(problem.x)
        removed = np.einsum("kij,jok->oik", self._whiten, self._moved).reshape(size, -1)
        if size > 2 * (removed.shape[1] + self._scaling.shape[1]) + 500:
            return self._low_rank_coupling(removed)
        matrix = self._scaling @ self._scaling.T - removed @ removed.T
        diagonal = (self._scaling**2).sum(axis=1)
        for rows, blocks in self._blocks():
            matrix[rows[:, :, None], rows[:, None, :]] += blocks
            diagonal[rows] += np.einsum("bii->bi", blocks)
        return _positive_solver(matrix, diagonal)

    def _blocks(self) -> list[tuple[np.ndarray, Floats]]:
        """Sum the blocks over the outputs. Blocks of one size come stacked, with their rows."""
        starts = self._problem.x_starts
        sizes = np.diff(starts, append=len(self._problem.x))
        stacks = []
        for size in np.unique(sizes):
            chosen = np.flatnonzero(sizes == size)
            rows = starts[chosen, None] + np.arange(size)
            share = self._share[rows]
            across = share.transpose(0, 2, 1)
            # The diagonal is rebuilt from the rest of its row, as subtracting would cancel.
            links = self._give[rows] @ across * (1 - np.eye(size))
            blocks = (share * self._series[chosen, None, :]) @ across - links
            stacks.append((rows, blocks + links.sum(axis=2)[:, :, None] * np.eye(size)))
        return stacks

    def _low_rank_coupling(self, removed: Floats) -> Callable[[Floats], Floats]:
        """Solve by Woodbury's identity, whose cost grows only linearly with the observations."""
        floor = _RIDGE * 100 * (self._scaling**2).sum(axis=1)
        inverses = []
        for rows, blocks in self._blocks():
            ridge = floor[rows] + _RIDGE * np.einsum("bii->bi", blocks)
            inverses.append(
                (rows, np.linalg.inv(blocks + ridge[:, :, None] * np.eye(rows.shape[1])))
            )

        def unblock(columns: Floats) -> Floats:
            result = np.empty_like(columns)
            for rows, inverse in inverses:
                result[rows] = inverse @ columns[rows]
            return result

        factors = np.hstack([self._scaling, removed])
        signs = np.repeat([1.0, _RIDGE * -100 - 1], [self._scaling.shape[1], removed.shape[1]])
        spread = unblock(factors)
        inner = linalg.lu_factor(np.diag(signs) + factors.T @ spread, check_finite=False)

        def solve(change: Floats) -> Floats:
            weights = linalg.lu_solve(inner, spread.T @ change, check_finite=False)
            return np.asarray(unblock(change[:, None])[:, 0] - spread @ weights)

        return solve


def _inverse_root(matrices: Floats) -> Floats:
    """Return W with W.T @ W the inverse of each nearly positive definite matrix in a stack."""
    size = matrices.shape[1]
    scale = 1 / np.sqrt(np.abs(np.einsum("kii->ki", matrices)) + 1e-300)
    work = matrices * scale[:, :, None] * scale[:, None, :]
    root = np.eye(size) * scale[:, None, :]
    # Cholesky's method across the stack, so that one lost pivot does not stop the other outputs.
    for index in range(size):
        pivot = work[:, index, index]
        factor = np.where(pivot > _RIDGE / 100, 1 / np.sqrt(np.abs(pivot) + 1e-300), 0.0)[:, None]
        root[:, index] *= factor
        column = (work[:, index + 1 :, index] * factor)[:, :, None]
        root[:, index + 1 :] -= column * root[:, None, index]
        work[:, index + 1 :, index + 1 :] -= column * column.transpose(0, 2, 1)
    return np.asarray(root)


def _positive_solver(matrix: Floats, diagonal: Floats) -> Callable[[Floats], Floats]:
    """Factor a semidefinite matrix, with the least ridge that lets Cholesky's method through."""
    scale = 1 / np.sqrt(diagonal + 1e-300)
    scaled = matrix * scale * scale[:, None]
    for ridge in _RIDGE * 100.0 ** np.arange(6):
        try:
            factor = linalg.cho_factor(scaled + ridge * np.eye(len(scale)), check_finite=False)
        except linalg.LinAlgError:
            continue
        break
    else:
        raise linalg.LinAlgError("the Newton system is not positive")
    return lambda change: scale * linalg.cho_solve(factor, scale * change, check_finite=False)


def reach(values: Floats, change: Floats) -> Floats:
    """Return, for each column, how far along `change` the positive `values` stay positive."""
    return np.asarray(1 / np.maximum((-change / values).max(axis=0), 1e-9))
