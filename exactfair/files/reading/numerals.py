"""Numbers as spreadsheets write them: decimal commas, thousands separators, per cent."""

import re
from collections.abc import Iterable
from fractions import Fraction

from exactfair.errors import InputError
from exactfair.files.reading.parts import quoted
from exactfair.numbers.rational import is_rational_text, parse_rational

_SPACERS = " \u00a0\u2009\u202f'\u2019"


def _numeral(decimal: str, thousands: str) -> re.Pattern[str]:
    spacer = f"[{thousands}{_SPACERS}]"
    grouped = rf"[1-9]\d{{0,2}}(?:{spacer}\d{{3}})+|[1-9]\d?(?:{spacer}\d\d)+{spacer}\d{{3}}"
    return re.compile(
        rf"[+-]?(?=[{decimal}]?\d)(?:{grouped}|\d*)(?:[{decimal}]\d*)?(?:[eE][+-]?\d+)?", re.ASCII
    )


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_TO_PLAIN = {
    ".": str.maketrans("", "", "," + _SPACERS),
    ",": str.maketrans(",", ".", "." + _SPACERS),
}


class Numerals:
    """Reads the numbers of one column, which all have the same decimal mark.

    >>> column = Numerals(separator=";", mark=None)
    >>> column.observe(["1.250", "0,5"])
    >>> column.read("1.250"), column.read("0,5"), column.read("12,5 %"), column.read("p/2")
    (1250, Fraction(1, 2), Fraction(1, 8), None)
    """

    def __init__(self, separator: str | None, mark: str | None) -> None:
        self._separator = separator
        self.mark = mark

    @property
    def plain(self) -> str:
        """The pattern of the short numbers that mean just what they say, and need no reading."""
        return "[0-9]{1,12}" + ("" if self.mark is None else f"(?:[{self.mark}][0-9]{{1,18}})?")

    def observe(self, texts: Iterable[str]) -> None:
        """Take the decimal mark from the first of these texts that can be read in only one way."""
        if self.mark is None:
            for text in texts:
                if ("." in text or "," in text) and len(marks := _marks(_bare(text))) == 1:
                    self.mark = marks[0]
                    return

    def read(self, text: str) -> Fraction | int | None:
        """Return the exact number, or None if the text is not one."""
        if len(text) < 19 and text.isascii() and text.isdecimal():
            return int(text)
        bare = _bare(text)
        if marks := _marks(bare):
            bare = bare.translate(_TO_PLAIN[self._mark_for(text, marks)])
        elif not is_rational_text(bare):
            return None
        number = parse_rational(bare) / (100 if text.rstrip().endswith("%") else 1)
        return number.numerator if number.denominator == 1 else number

    def _mark_for(self, text: str, marks: list[str]) -> str:
        if "." not in text and "," not in text:
            return "."
        if self.mark is None:
            # Only a file separated by commas cannot well have decimal commas, and only one
            # separated by semicolons is likely to.
            if self._separator == ";" or ("," in text and self._separator != ","):
                raise InputError(
                    f"{quoted(text)} may have decimals or a thousands separator; "
                    "name the decimal mark with --decimal . or --decimal ,"
                )
            self.mark = "."
        if self.mark not in marks:
            raise InputError(
                f"{quoted(text)} does not have the decimal mark {self.mark!r} of this column; "
                "write all its numbers in one way, or name the mark with --decimal"
            )
        return self.mark


def _bare(text: str) -> str:
    return text.strip().removesuffix("%").rstrip().replace("\u2212", "-")


def _marks(text: str) -> list[str]:
    return [mark for mark, numeral in _NUMERALS.items() if numeral.fullmatch(text)]
