"""Batches that Polars counts: large blocks of plain text, and typed frames."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property

import polars as pl

from exactfair.errors import InputError, Place
from exactfair.files.reading.cells import cell_text
from exactfair.files.reading.parts import Batch, Cutting, Row, Tally

EMPTY_LINE = re.compile(r"\n\r?(?=\n)")
_WIDEST_PATTERN = 300
_PLACES = 18


def plain_block(
    text: str, separator: str, width: int, split: Callable[[], list[Row]]
) -> Batch | None:
    """Return a batch if each line is one row of this width with no quote out of place.

    Polars fills short rows and passes over stray quotes, so it is given nothing else. The text
    has carriage returns only before line feeds.
    """
    # In a single column, an empty line has as many separators as a row.
    if not separator.isascii() or (width == 1 and EMPTY_LINE.search("\n" + text)):
        return None
    text = text if text.endswith("\n") else text + "\n"
    if separator == " " and (
        text[0] == " " or any(gap in text for gap in ("  ", "\t", "\n ", " \n", " \r"))
    ):
        return None
    data = text.encode()
    plain = (
        _is_quoted_plainly(text, separator, width)
        if '"' in text
        else (_is_unquoted_grid(data, separator, width))
    )
    return _PlainBlock(data, separator, split) if plain and text[0] != "\ufeff" else None


def multiline_block(
    text: str, separator: str, width: int, split: Callable[[], list[Row]]
) -> Batch | None:
    """Return a batch if the text is plain but for line breaks inside quotes.

    Lines that each look like a row of their own are left to the reader that warns of them.
    """
    text = text if text.endswith("\n") else text + "\n"
    if not separator.isascii() or separator == " " or width == 1 or text[0] == "\ufeff":
        return None
    if not _is_quoted_plainly(text, separator, width, inside='[^"]'):
        return None
    line = pl.col("line").str
    starts_row = (line.count_matches('"', literal=True).cum_sum() % 2 == 0).shift(fill_value=True)
    full = line.count_matches(separator, literal=True) >= width - 1
    lines = pl.DataFrame({"line": text.split("\n")}).select(row=starts_row.cum_sum(), full=full)
    rows = lines.group_by("row").agg(pl.col("full").all() & (pl.len() > 1))
    return None if rows["full"].any() else _MultilineBlock(text.encode(), separator, split)


def _is_unquoted_grid(data: bytes, separator: str, width: int) -> bool:
    row = separator.encode() * (width - 1) + b"\n"
    skeleton = data.translate(None, bytes(set(range(256)) - set(row)))
    return skeleton == row * (len(skeleton) // width)


def _is_quoted_plainly(text: str, separator: str, width: int, inside: str = r'[^"\r\n]') -> bool:
    if width > _WIDEST_PATTERN:
        return False
    mark = rf"\x{ord(separator):02x}"
    cell = rf'(?:[^"{mark}\r\n]*|"(?:{inside}|"")*")'
    pattern = rf"\A(?:{cell}(?:{mark}{cell}){{{width - 1}}}\r?\n)*\z"
    return bool(pl.Series([text]).str.contains(pattern).item())


class _PlainBlock(Batch):
    """Lines that passed `plain_block`. Python splits them only if a row has to be shown."""

    def __init__(self, data: bytes, separator: str, split: Callable[[], list[Row]]) -> None:
        self._data = data
        self._separator = separator
        self._split = split

    @cached_property
    def _rows(self) -> list[Row]:  # type: ignore[override]
        return self._split()

    @cached_property
    def _has_blank_row(self) -> bool:
        pattern = rf'(?m)^(?:[\s\x1c-\x1f"]|\x{ord(self._separator):02x})+$'
        return bool(pl.Series([self._data.decode()]).str.contains(pattern).item())

    def _frame(self, indices: Sequence[int]) -> pl.DataFrame:
        read = sorted(set(indices))
        frame = pl.read_csv(
            self._data, has_header=False, columns=read, separator=self._separator,
            infer_schema=False,
        )  # fmt: skip
        return _renumbered(frame.fill_null(""), [read.index(index) for index in indices])

    def texts(self) -> list[str]:
        if self._has_blank_row:
            return super().texts()
        return self._data.decode().replace("\r", "").split("\n")[:-1]

    def columns(self, indices: Sequence[int]) -> list[list[str]]:
        if self._has_blank_row:
            return super().columns(indices)
        return [column.to_list() for column in self._frame(indices)]

    def tally(
        self, indices: Sequence[int], summable: str | None, cuttings: Mapping[int, Cutting]
    ) -> Tally:
        tally = _tally(self._frame(indices), summable, cuttings)
        if not all(map(str.strip, tally.columns[-1])) and self._has_blank_row:
            return super().tally(indices, summable, cuttings)
        return tally

    def find(self, index: int, text: str) -> Row:
        return next(row for row in self.rows() if row[1][index].strip() == text.strip())


class _MultilineBlock(_PlainBlock):
    def texts(self) -> list[str]:
        return Batch.texts(self)


class FrameBatch(Batch):
    """Rows of a typed frame, numbered from `first`. Only the columns asked for are fetched."""

    def __init__(self, frame: pl.LazyFrame, name: str, first: int) -> None:
        self.frame = frame
        self._name = name
        self._first = first

    @cached_property
    def _rows(self) -> list[Row]:  # type: ignore[override]
        columns = self.columns(range(len(self.frame.collect_schema())))
        rows = zip(*columns, strict=True)
        return [(line, list(cells), "") for line, cells in enumerate(rows, self._first)]

    def _frame(self, indices: Sequence[int]) -> pl.DataFrame:
        chosen = [pl.nth(index).alias(str(at)) for at, index in enumerate(indices)]
        with collecting(self._name):
            return pl.DataFrame(list(map(_as_text, self.frame.select(chosen).collect())))

    def columns(self, indices: Sequence[int]) -> list[list[str]]:
        return [column.to_list() for column in self._frame(indices)]

    def tally(
        self, indices: Sequence[int], summable: str | None, cuttings: Mapping[int, Cutting]
    ) -> Tally:
        return _tally(self._frame(indices), summable, cuttings)


@contextmanager
def collecting(name: str) -> Iterator[None]:
    """Report what Polars cannot read, such as a damaged Parquet file, as bad input."""
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"cannot be read: {reason}", Place(name)) from None


def _as_text(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if kind.is_float():
        # Polars writes the shortest decimal of the column's own precision: 0.1, also in 32 bits.
        text = (column.fill_nan(None)).cast(pl.String).str.strip_suffix(".0").replace("-0", "0")
    elif kind == pl.Boolean:
        text = column.cast(pl.String).str.to_titlecase()
    elif kind.is_numeric() or kind in (pl.String, pl.Categorical, pl.Enum, pl.Date):
        text = column.cast(pl.String)
    else:
        text = pl.Series(column.name, list(map(cell_text, column.to_list())), pl.String)
    return text.fill_null("")


def _renumbered(frame: pl.DataFrame, indices: Sequence[int]) -> pl.DataFrame:
    return frame.select(pl.nth(index).alias(str(at)) for at, index in enumerate(indices))


def _one_for_each_bin(cells: pl.Series, cutting: Cutting) -> pl.Series:
    """Replace each plain decimal by the first that lies in its bin, comparing as integers."""
    text = cells.str.strip_chars(" ")
    plain = text.str.contains(f"^-?(?:{cutting.pattern})$") & ~text.is_in(list(cutting.na))
    numbers = text.set(~plain, "0").str.replace(",", ".", literal=True)
    scaled = numbers.cast(pl.Decimal(38, _PLACES)).to_physical()
    most = 10 ** (2 * _PLACES)
    cuts = [max(-most, min(most, math.ceil(cut * 10**_PLACES))) for cut in cutting.cuts]
    bins = pl.Series(cuts, dtype=pl.Int128).search_sorted(scaled, side="right")
    first = pl.col("cell").first().over("plain", "bin")
    frame = pl.DataFrame({"cell": cells, "plain": plain, "bin": bins})
    return frame.select(pl.when("plain").then(first).otherwise("cell")).to_series()


def _tally(frame: pl.DataFrame, summable: str | None, cuttings: Mapping[int, Cutting]) -> Tally:
    frame = frame.with_columns(
        _one_for_each_bin(frame[str(at)], cutting).alias(str(at))
        for at, cutting in cuttings.items()
    )
    *keys, last = frame.columns
    weights = frame[last].str.strip_chars(" ") if summable and keys else None
    summed = weights is not None and bool(weights.str.contains(f"^(?:{summable})$").all())
    if weights is not None and summed:
        weights = weights.str.replace(",", ".", literal=True)
        exact = pl.Decimal(38, _PLACES if weights.str.contains(".", literal=True).any() else 0)
        groups = (
            frame.with_columns(weights.cast(exact))
            .group_by(keys, maintain_order=True)
            .agg(pl.col(last).sum().cast(pl.String), pl.len())
        )
    else:
        groups = frame.group_by(frame.columns, maintain_order=True).len()
    *columns, rows = (column.to_list() for column in groups)
    return Tally(columns, rows, summed)
