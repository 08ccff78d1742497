"""Proof files, gathered into the units that are checked."""

from dataclasses import dataclass

from exactfair.language.syntax import Item


@dataclass(frozen=True)
class Development:
    """A proof file with all that it uses: one sequence of items, and one space of names."""

    items: tuple[Item, ...]
    """The items of each file, those of used files first, without the `use` lines."""
    sources: tuple[tuple[str, str], ...]
    """The name and the text of each file, in the same order."""
