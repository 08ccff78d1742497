"""A linear code with given ranks, such as those of a ray of Shannon's cone.

The units get their vectors one at a time. Each vector is drawn at random from within as many as
possible of the spans that it still has to meet. The result may miss, so the caller measures it.
"""

from collections.abc import Sequence

import numpy as np
from flint import nmod_mat
from numpy.typing import NDArray

from exactfair.search.prover.information import unions
from exactfair.search.prover.refuting.pieces import Piece

Matrix = NDArray[np.int64]

_DRAWS = 64


def represent(ranks: Sequence[int], prime: int, chance: np.random.Generator) -> Piece | None:
    """Return a code in which each set of units, as a bit mask, should have this rank.

    >>> two_of_four = [min(mask.bit_count(), 2) for mask in range(16)]
    >>> represent(two_of_four, 2, np.random.default_rng(0)) is None
    True
    >>> represent(two_of_four, 3, np.random.default_rng(0)).ranks(range(16)) == two_of_four
    True
    """
    size, dimension = (len(ranks) - 1).bit_length(), ranks[-1]
    empty = np.zeros((0, dimension), dtype=np.int64)
    placed: dict[int, Matrix] = {}
    for at in chance.permutation(size).tolist():
        unit, vectors = 1 << at, empty
        flats = [
            mask
            for mask in unions(list(placed))
            if all(mask & bit or ranks[mask | bit] > ranks[mask] for bit in placed)
        ]
        spans = [np.vstack([empty, *(placed[b] for b in placed if b & flat)]) for flat in flats]
        for remaining in range(ranks[unit], 0, -1):
            normals = [_orthogonal(np.vstack([span, vectors]), prime) for span in spans]
            lacking = [
                ranks[flat | unit] - dimension + len(normal)
                for flat, normal in zip(flats, normals, strict=True)
            ]
            vector = _next_vector(normals, lacking, remaining, prime, chance)
            if vector is None:
                return None
            vectors = np.vstack([vectors, vector])
        placed[unit] = vectors
    inputs = np.indices((prime,) * dimension).reshape(dimension, -1)
    labels = [
        (prime ** np.arange(len(vectors)) @ (vectors @ inputs % prime)).tolist()
        for _, vectors in sorted(placed.items())
    ]
    return Piece(prime, tuple(dict.fromkeys(zip(*labels, strict=True))))


def _next_vector(
    normals: list[Matrix],
    lacking: list[int],
    remaining: int,
    prime: int,
    chance: np.random.Generator,
) -> Matrix | None:
    """Return a vector outside each span that needs all the remaining ones to grow enough."""
    avoided = [normal for normal, lack in zip(normals, lacking, strict=True) if lack >= remaining]
    if not avoided or not all(map(len, avoided)):
        return None
    stacked, starts = np.vstack(avoided), np.cumsum([0, *map(len, avoided[:-1])])

    def escapes(vectors: Matrix) -> Matrix:
        return np.add.reduceat(stacked @ vectors.T % prime, starts)

    room = np.eye(stacked.shape[1], dtype=np.int64)
    for at in sorted(chance.permutation(len(normals)), key=lambda at: lacking[at]):
        if lacking[at] >= remaining:
            break
        narrower = _orthogonal(normals[at] @ room.T % prime, prime) @ room % prime
        if escapes(narrower).any(axis=1).all():
            room = narrower
        elif lacking[at] <= 0:
            return None
    drawn = chance.integers(prime, size=(_DRAWS, len(room))) @ room % prime
    fitting = drawn[escapes(drawn).all(axis=0)]
    return fitting[0] if len(fitting) else None


def _orthogonal(vectors: Matrix, prime: int) -> Matrix:
    """Return a basis of the vectors that are orthogonal to all of these."""
    count, width = vectors.shape
    basis, nullity = nmod_mat(count, width, vectors.ravel().tolist(), prime).nullspace()
    entries = np.array(list(map(int, basis.entries())), dtype=np.int64)
    return entries.reshape(width, width).T[:nullity]
