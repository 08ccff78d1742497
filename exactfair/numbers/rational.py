"""Rationals in and out, exactly and within the limits on digits and exponents."""

import re
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real

from flint import fmpq, fmpz

from exactfair.errors import InputError, LimitError, Place
from exactfair.limits import MAX_DIGITS, MAX_EXPONENT

_FRACTION = re.compile(r"([+-]?[0-9]+)\s*/\s*([0-9]+)")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE]([+-]?[0-9]+))?")


def is_rational_text(text: str) -> bool:
    """Return whether the text is written as an integer, a fraction or a decimal."""
    text = text.strip()
    return bool(_DECIMAL.fullmatch(text) or _FRACTION.fullmatch(text))


def parse_rational(text: str, place: Place | None = None) -> Fraction:
    """Return the integer, fraction or decimal that the text spells, exactly.

    >>> parse_rational("0.05"), parse_rational("-3/6"), parse_rational("2e3")
    (Fraction(1, 20), Fraction(-1, 2), Fraction(2000, 1))
    """
    text = text.strip()
    if len(text) > MAX_DIGITS and any(len(part) > MAX_DIGITS for part in text.split("/", 1)):
        raise LimitError(f"a number is longer than the limit of {MAX_DIGITS:,} digits", place)
    if fraction := _FRACTION.fullmatch(text):
        numerator, denominator = map(int, fraction.groups())
        if denominator == 0:
            raise InputError(f"{text} divides by zero", place)
        return Fraction(numerator, denominator)
    decimal = _DECIMAL.fullmatch(text)
    if decimal is None:
        raise InputError(f"{text!r} is not an integer, a fraction or a decimal", place)
    if abs(int(decimal.group(1) or 0)) > MAX_EXPONENT:
        raise LimitError(f"the exponent of {text} is past the limit of {MAX_EXPONENT:,}", place)
    return Fraction(text)


def to_fraction(number: object, place: Place | None = None) -> Fraction:
    """Return a Python, NumPy or SymPy rational, or its text, as a `Fraction`.

    A float is read as the shortest decimal that prints it.

    >>> to_fraction(0.1), to_fraction("1/3")
    (Fraction(1, 10), Fraction(1, 3))
    """
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    if isinstance(number, fmpq):
        return Fraction(int(number.p), int(number.q))
    if isinstance(number, str | Decimal | Real):
        return parse_rational(str(number), place)
    raise InputError(f"{number!r} is not a rational number", place)


def to_fmpq(number: Fraction | int) -> fmpq:
    """Return the same rational as FLINT holds it."""
    return fmpq(number.numerator, number.denominator)


def fraction_text(number: Fraction | int) -> str:
    """Return `a/b`, or `a` for an integer, however many digits it has.

    >>> fraction_text(Fraction(-6, 4)), len(fraction_text(10**5000))
    ('-3/2', 5001)
    """
    numerator = str(fmpz(number.numerator))  # Python's own `str` stops at 4,300 digits.
    return numerator if number.denominator == 1 else f"{numerator}/{fmpz(number.denominator)}"
