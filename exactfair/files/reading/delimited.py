"""CSV and its relatives, read block by block in bounded memory.

The `csv` module defines what a file means. A large block goes to Polars instead only after a
check that it holds only plain rows of the right width, where the two cannot differ.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import IO

from exactfair import limits
from exactfair.errors import InputError, LimitError, Place
from exactfair.files.options import TableOptions
from exactfair.files.reading.header import Spec
from exactfair.files.reading.layout import Layout, find_layout, split_lines
from exactfair.files.reading.parts import Batch, Log, Part, Row, counted, in_batches

BLOCK_LENGTH = 1 << 22
"""Characters read at a time. A file shorter than this is not worth loading Polars for."""
_LAYOUT_LINES = 300
_LONGEST_REST = 10_000


class _Text:
    """The decoded text of a file, which knows the number of the next line."""

    def __init__(self, stream: IO[bytes], encoding: str | None, name: str) -> None:
        self.name = name
        self.line = 1
        self.bom = False
        self._encoding = encoding or "utf-8"
        # Bytes that do not decode are let through as marks, so that the message has their line.
        self._stream = io.TextIOWrapper(stream, self._encoding, "surrogateescape", newline="")

    def read(self, length: int = 0) -> str:
        """Return whole lines: at least one, and at least `length` characters if there are."""
        try:
            block = self._stream.read(length)
            end = self._stream.readline(limits.MAX_ROW_LENGTH)
        except UnicodeError:
            raise self._undecodable(self.line) from None
        text = block + end
        if "\0" in text:
            raise InputError(
                "there is a NUL character; remove it, or if the file is UTF-16, "
                "give --encoding utf-16",
                Place(self.name, self.line + text.count("\n", 0, text.index("\0"))),
            )
        if not text.isascii() and (mark := re.search("[\udc80-\udcff]", text)):
            raise self._undecodable(self.line + text.count("\n", 0, mark.start()))
        if len(end) == limits.MAX_ROW_LENGTH:
            raise LimitError(
                f"a row is longer than the limit of {limits.MAX_ROW_LENGTH:,} characters",
                Place(self.name, self.line + block.count("\n")),
            )
        if self.line == 1 and text.startswith("\ufeff"):
            self.bom, text = True, text[1:]
        self.line += text.count("\n")
        if self.has_lone_returns:
            self.line += text.count("\r") - text.count("\r\n")
        return text

    @property
    def has_lone_returns(self) -> bool:
        """Whether some line so far ends in a carriage return with no line feed."""
        seen = self._stream.newlines
        return "\r" in (seen if isinstance(seen, tuple) else (seen,))

    def _undecodable(self, line: int) -> InputError:
        return InputError(
            f"this is not {self._encoding} text; name the file's encoding, "
            "as in --encoding cp1252 or --encoding utf-16",
            Place(self.name, line),
        )


def read_delimited(
    stream: IO[bytes], name: str, wanted: Sequence[Spec], options: TableOptions, log: Log
) -> Part | None:
    """Return the part that a stream of delimited text holds, or None if it is blank."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_LENGTH))
    text = _Text(stream, options.encoding, name)
    for _ in range(options.skip):
        if not text.read():
            break
    if options.skip:
        log.note(f"{counted(options.skip, 'line')} skipped by --skip")
    lines: list[str] = []
    length = 0
    while len(lines) < _LAYOUT_LINES and length < BLOCK_LENGTH and (line := text.read()):
        lines.append(line)
        length += len(line)
    if not any(line.strip() for line in lines):
        return None
    layout = find_layout(lines, wanted, options, name, log)
    first = options.skip + 1
    rows = _Rows(text, layout, log)
    batches = rows.batches("".join(lines[layout.data_at :]), first + layout.data_at)
    header_line = None if layout.header_at is None else first + layout.header_at
    heading = "".join(lines[layout.header_at : layout.data_at]).rstrip("\r\n")
    newline = "\r\n" if lines[0].endswith("\r\n") else "\n"
    return Part(
        name, layout.header, batches, header_line, layout.separator, heading, newline, text.bom
    )


class _Rows:
    """Splits the lines under the header into rows, and refuses those that do not fit it."""

    def __init__(self, text: _Text, layout: Layout, log: Log) -> None:
        self._text = text
        self._layout = layout
        self._log = log
        self._padding = re.compile(rf'"[ \t]+(?={re.escape(layout.separator)}|\r|$)')
        self._warned = False

    def batches(self, start: str, line: int) -> Iterator[Batch]:
        block = start + self._text.read(BLOCK_LENGTH)
        large = len(block) >= BLOCK_LENGTH
        while block:
            plain = self._plain(block, line) if large else None
            if large and plain is None and block.count('"') % 2:
                block += self._rest_of_quote()
                plain = self._plain(block, line)
            yield from [plain] if plain else in_batches(self._split(block, line))
            line = self._text.line
            block = self._text.read(BLOCK_LENGTH)

    def _rest_of_quote(self) -> str:
        """Return the lines that close a quoted cell in which a block ended, if they are few."""
        lines = [self._text.read()]
        while lines[-1].count('"') % 2 == 0 and sum(map(len, lines)) < _LONGEST_REST and lines[-1]:
            lines.append(self._text.read())
        return "".join(lines)

    def _plain(self, block: str, line: int) -> Batch | None:
        from exactfair.files.reading.columnar import EMPTY_LINE, multiline_block, plain_block

        separator, width = self._layout.separator, self._layout.width
        if width != len(self._layout.header) or self._text.has_lone_returns:
            return None
        blank = 0

        def split() -> list[Row]:
            self._log.blank_rows -= blank  # Splitting counts them anew.
            return list(self._split(block, line))

        if plain := plain_block(block, separator, width, split):
            return plain
        filled, blank = EMPTY_LINE.subn("", "\n" + block)
        if blank and filled[1:] and (plain := plain_block(filled[1:], separator, width, split)):
            self._log.blank_rows += blank
            return plain
        blank = 0
        return multiline_block(block, separator, width, split)

    def _split(self, block: str, first: int) -> Iterator[Row]:
        """Yield the rows that start in a block. A quoted cell may run on past its end."""
        lines = list(io.StringIO(block, newline=""))
        count = len(lines)

        def overflow() -> Iterator[str]:
            for line in iter(self._text.read, ""):
                lines.append(line)
                yield line

        def lines_from(at: int) -> Iterator[str]:
            return chain(map(lines.__getitem__, range(at, len(lines))), overflow())

        separator, width = self._layout.separator, len(self._layout.header)
        source, at = lines_from(0), 0
        reader, base = split_lines(source, separator, strict=True), 0
        while at < count:
            try:
                cells = next(reader)
                end = base + reader.line_num
            except csv.Error:
                cells, end = self._padded_row(lines_from(at), first + at)
                end += at
                reader, base = split_lines(lines_from(end), separator, strict=True), end
            if not "".join(cells).strip() and not (width == 1 and '"' in lines[at]):
                self._log.blank_rows += 1
            else:
                written = lines[at]
                if end > at + 1:
                    self._notice_swallowed_rows(lines[at:end], first + at)
                    written = "".join(lines[at:end])
                if len(cells) != width:
                    cells, written = self._fit(cells, first + at), ""
                yield first + at, cells, written
            at = end

    def _padded_row(self, lines: Iterator[str], line: int) -> tuple[list[str], int]:
        """Split a row that strict CSV refuses, if only spaces after a closing quote are amiss."""
        unpadded = (self._padding.sub('"', text) for text in lines)
        reader = split_lines(unpadded, self._layout.separator, strict=True)
        try:
            return next(reader), reader.line_num
        except csv.Error:
            raise InputError(
                "a quote in this row does not close at the end of its cell; remove it, "
                'or put the cell in quotes and write its own quotes twice ("")',
                Place(self._text.name, line),
            ) from None

    def _fit(self, cells: list[str], line: int) -> list[str]:
        """Return a row whose width differs from the header's only by empty, unnamed cells."""
        header = self._layout.header
        if len(cells) < len(header) and not any(header[len(cells) :]):
            return cells + [""] * (len(header) - len(cells))
        if len(header) <= len(cells) <= self._layout.width and not any(
            cell.strip() for cell in cells[len(header) :]
        ):
            return cells[: len(header)]
        others = "the other rows have" if self._layout.header_at is None else "the header has"
        hint = (
            f"a cell that holds {self._layout.separator!r} needs quotes"
            if len(cells) > len(header)
            else "complete it, or remove it if it is not data"
        )
        raise InputError(
            f"the row has {counted(len(cells), 'cell')}, but {others} {len(header)}; {hint}",
            Place(self._text.name, line),
        )

    def _notice_swallowed_rows(self, lines: Sequence[str], line: int) -> None:
        """Two stray quotes make valid CSV of the rows between them: one cell with line breaks."""
        least = self._layout.width - 1
        if not self._warned and all(text.count(self._layout.separator) >= least for text in lines):
            self._warned = True
            self._log.warn(
                f"{Place(self._text.name, line)}: quotes join {len(lines)} lines into one row, "
                "though each looks like a row of its own; check for a stray quote"
            )
