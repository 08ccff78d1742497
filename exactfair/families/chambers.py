"""Split a region into the cases on which some values keep their signs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from exactfair.families.region import Condition, Piece, Region, Relation
from exactfair.families.signs.line import check_effort
from exactfair.limits import FAMILY_SECONDS
from exactfair.numbers import Value
from exactfair.progress import Deadline

_RELATIONS: Mapping[int, Relation] = {-1: "<", 0: "=", 1: ">"}


@dataclass(frozen=True)
class Chamber:
    """The points of a region at which each value has the sign that is listed for it."""

    region: Region
    signs: tuple[int, ...]


def split(
    region: Region, values: Sequence[Value], deadline: Deadline | None = None
) -> list[Chamber]:
    """Return disjoint chambers that cover the region wherever the values are defined.

    Borders are chambers too. Where a cell cannot be cut along a value's zeros, each of its three
    signs gets a chamber, which may then be empty. Running out of time raises `UndecidedError`.

    >>> p = Value.parameter("p")
    >>> for chamber in split(Region().given(p * (1 - p), ">="), [p, 1 - 3 * p]):
    ...     print(chamber.signs, chamber.region)
    (0, 1) p = 0
    (1, 1) 0 < p < 1/3
    (1, 0) p = 1/3
    (1, -1) 1/3 < p <= 1
    """
    deadline = deadline or Deadline(FAMILY_SECONDS)
    signed: list[tuple[Piece, tuple[int, ...]]] = [(piece, ()) for piece in region.pieces]
    for value in values:
        signed = [
            (part, (*signs, sign))
            for piece, signs in signed
            for part, sign in _by_sign(piece, value, deadline)
        ]
    groups: dict[tuple[int, ...], list[Piece]] = defaultdict(list)
    for piece, signs in signed:
        groups[signs].append(piece)
    chambers = []
    for signs, pieces in groups.items():
        needed = _telling_apart(signs, list(groups), values)
        conditions = [Condition(values[index], _RELATIONS[signs[index]]) for index in needed]
        chambers.append(Chamber(region.known_part(conditions, pieces), signs))
    return chambers


def _by_sign(piece: Piece, value: Value, deadline: Deadline) -> list[tuple[Piece, int]]:
    parts = []
    for cell, sign in piece.cell.partition(value, deadline):
        if sign is not None:
            parts.append((Piece(cell, piece.pending), sign))
            continue
        check_effort(deadline)
        for sign, relation in _RELATIONS.items():
            parts.append((Piece(cell, (*piece.pending, Condition(value, relation))), sign))
    return parts


def _telling_apart(
    signs: tuple[int, ...], patterns: list[tuple[int, ...]], values: Sequence[Value]
) -> list[int]:
    """Return the positions of a few signs that no other pattern shares all of."""
    others = [{i for i, s in enumerate(other) if s != signs[i]} for other in patterns]
    kept = set(range(len(signs)))
    for index in sorted(kept, key=lambda index: -len(values[index].terms)):
        if all((kept - {index}) & differing for differing in others if differing):
            kept.remove(index)
    return sorted(kept)
