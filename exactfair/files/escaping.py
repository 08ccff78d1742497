"""Labels in the CSV files that we write, kept as text for a spreadsheet and for our reader."""

from exactfair.numbers.rational import is_rational_text

JOINT_HEADER = ("S", "X", "T", "Y", "p")
"""The header of a joint table. Only under it does the reader undo the escape."""
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def escape_cell(label: str) -> str:
    """Return a label with an apostrophe in front, if it would not otherwise come back as it is.

    >>> [escape_cell(label) for label in ("=SUM(A1)", "-1", "plain", "")]
    ["'=SUM(A1)", '-1', 'plain', "'"]
    """
    if label != label.rstrip() or label.endswith("'"):
        # The reader trims cells, so the end needs a guard as well.
        return f"'{label}'"
    formula = label.startswith(_FORMULA_STARTS) and ("/" in label or not is_rational_text(label))
    return f"'{label}" if formula or not label or label[0] == "'" or label[0].isspace() else label


def unescape_cell(cell: str) -> str:
    """Return the label that `escape_cell` wrote as this cell. Any other cell is left as it is.

    >>> unescape_cell("'=SUM(A1)"), unescape_cell("'90s")
    ('=SUM(A1)', "'90s")
    """
    if cell.startswith("'"):
        for label in (cell[1:], cell[1:-1]):
            if escape_cell(label) == cell:
                return label
    return cell
