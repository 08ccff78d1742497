"""Independent rows and columns of a rational matrix, found modulo a prime.

A chance coincidence modulo the prime would lose a row. That can spoil a search, never a verdict.
"""

from collections.abc import Sequence

from flint import fmpq, nmod_mat

_PRIME = 2**61 - 31


def independent_rows(rows: Sequence[Sequence[fmpq | int]]) -> list[int]:
    """Return the positions of the rows that are not combinations of earlier ones.

    >>> independent_rows([[1, 2], [fmpq(1, 2), 1], [0, 0], [0, 3]])
    [0, 3]
    """
    if not rows or not rows[0]:
        return []
    residues = [
        [int(v.numerator) * pow(int(v.denominator), -1, _PRIME) if v else 0 for v in row]
        for row in rows
    ]
    reduced, rank = nmod_mat(residues, _PRIME).transpose().rref()
    found, column = [], 0
    for line in range(rank):
        while not reduced[line, column]:
            column += 1
        found.append(column)
    return found
