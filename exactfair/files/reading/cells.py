"""The text of a typed cell, so that every format names a value as a CSV export of it would."""

from datetime import datetime, time


def cell_text(value: object) -> str:
    """Return the text of a value from a workbook or a frame. A null or NaN is empty.

    >>> [cell_text(value) for value in (2.0, 0.1, float("nan"), None, datetime(2020, 1, 31))]
    ['2', '0.1', '', '', '2020-01-31']
    """
    if value is None:
        return ""
    if isinstance(value, float):
        return "" if value != value else repr(float(value) + 0).removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value)
