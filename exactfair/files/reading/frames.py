"""Parquet files, and pandas and Polars frames."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from exactfair.files.reading.cells import cell_text
from exactfair.files.reading.columnar import FrameBatch, collecting
from exactfair.files.reading.parts import Batch, Part, numbered_header

_BATCH_ROWS = 500_000


def read_polars(frame: pl.LazyFrame, name: str, *, header: bool) -> Part:
    """Return a lazy frame as a part whose lines are its rows, counted from 1."""
    with collecting(name):
        columns = tuple(column.strip() for column in frame.collect_schema().names())
        height = frame.select(pl.len()).collect().item()
    batches = (
        FrameBatch(frame.slice(start, _BATCH_ROWS), name, start + 1)
        for start in range(0, height, _BATCH_ROWS)
    )
    return Part(name, columns if header else numbered_header(len(columns)), batches)


def read_pandas(frame: Any, name: str, *, header: bool) -> Part:
    """Return a pandas frame as a part. Its index is not a column."""
    columns = tuple(str(column).strip() for column in frame.columns)
    batches = (
        _PandasBatch(frame.iloc[start : start + _BATCH_ROWS], start + 1)
        for start in range(0, len(frame), _BATCH_ROWS)
    )
    return Part(name, columns if header else numbered_header(len(columns)), batches)


class _PandasBatch(Batch):
    def __init__(self, frame: Any, first: int) -> None:
        self._frame = frame
        self._first = first

    def rows(self) -> list[tuple[int, list[str], str]]:
        rows = zip(*self.columns(range(self._frame.shape[1])), strict=True)
        return [(line, list(cells), "") for line, cells in enumerate(rows, self._first)]

    def columns(self, indices: Sequence[int]) -> list[list[str]]:
        return [_texts(self._frame.iloc[:, index]) for index in indices]


def _texts(column: Any) -> list[str]:
    if str(column.dtype).lower() == "float32":
        # Widening first would turn 0.1 into 0.10000000149011612.
        values = [float(str(value)) for value in column.to_numpy("float32", na_value="nan")]
    else:
        values = column.tolist()
    return [
        "" if missing else cell_text(value)
        for value, missing in zip(values, column.isna().tolist(), strict=True)
    ]
