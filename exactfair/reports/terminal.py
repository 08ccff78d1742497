"""Plain text for the terminal, in which users' text stays text."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence

_INVISIBLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}


def plain(text: str) -> str:
    r"""Return one line in which control characters are spelled out instead of obeyed.

    >>> print(plain("a\x1b[2J\nb"))
    a\x1b[2J\nb
    """
    if text.isprintable():
        return text
    return "".join(
        ascii(character)[1:-1] if unicodedata.category(character) in _INVISIBLE else character
        for character in text
    )


def plain_lines(text: str) -> str:
    """Return `plain` text that keeps its line breaks."""
    return "\n".join(map(plain, text.split("\n")))


def format_table(
    rows: Iterable[Sequence[str]],
    header: Sequence[str] | None = None,
    *,
    right: Collection[int] = (),
    indent: str = "",
) -> str:
    """Return aligned columns; those numbered in `right` are set flush right.

    >>> print(format_table([["a", "10"], ["bcd", "2"]], ["group", "n"], right=[1]))
    group   n
    -----  --
    a      10
    bcd     2
    """
    from rich.cells import cell_len

    lines = [[plain(cell) for cell in row] for row in ([header, *rows] if header else rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if header:
        lines.insert(1, ["-" * width for width in widths])

    def padded(column: int, cell: str) -> str:
        padding = " " * (widths[column] - cell_len(cell))
        return padding + cell if column in right else cell + padding

    return "\n".join(
        (indent + "  ".join(padded(*entry) for entry in enumerate(line))).rstrip() for line in lines
    )
