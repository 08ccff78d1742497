"""Names of variables, and the labels that their values carry."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import itemgetter

Label = Hashable
Outcome = tuple[Label, ...]
Names = str | Iterable[str]
"""One variable's name, or several."""


def as_names(names: Names) -> tuple[str, ...]:
    """Return the names in order, each once.

    >>> as_names("age"), as_names(["S", "X", "S"])
    (('age',), ('S', 'X'))
    """
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(names))


def projection(positions: Sequence[int]) -> Callable[[Outcome], Outcome]:
    """Return the function that picks these coordinates of an outcome, always as a tuple."""
    if len(positions) > 1:
        return itemgetter(*positions)
    return itemgetter(slice(positions[0], positions[0] + 1) if positions else slice(0))


def label_text(label: Label) -> str:
    """Return a label as text. Different tuples of strings never read the same.

    >>> print(label_text(("a", 1)), label_text(("a, b", "c")))
    (a, 1) ("a, b", c)
    """
    if not isinstance(label, tuple):
        return str(label)
    return "(" + ", ".join(map(_part_text, label)) + ")"


def _part_text(part: Label) -> str:
    text = label_text(part)
    if isinstance(part, tuple) or not any(mark in text for mark in ',()"'):
        return text
    return '"' + text.replace('"', '""') + '"'
