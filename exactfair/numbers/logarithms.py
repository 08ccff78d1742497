"""Enclose a long sum of logarithms with few calls to Arb."""

import math
from collections import defaultdict
from collections.abc import Sequence

from flint import arb

_GROUP = 64
_MOST_DIGITS = 5
_MOST_GROUPED_BITS = 128


def weighted_logarithms(numbers: Sequence[int], coefficients: Sequence[int]) -> arb:
    """Return a ball around the sum of c*ln(n), at the current precision.

    This is Pippenger's method: the coefficients are cut into digits, and the numbers that share a
    digit are multiplied exactly, so that one logarithm serves them all.
    """
    width = max(1, len(numbers).bit_length() - 5)
    length = max(max(coefficients), -min(coefficients)).bit_length()
    digits = -(-length // width)
    if digits > _MOST_DIGITS or max(numbers).bit_length() > _MOST_GROUPED_BITS:
        return sum((c * arb(n).log() for n, c in zip(numbers, coefficients, strict=True)), arb(0))
    width = -(-length // digits)
    total = arb(0)
    for shift in range(0, digits * width, width):
        # The leading digit is left unmasked, and so carries the sign.
        mask = -1 if shift == (digits - 1) * width else (1 << width) - 1
        sharing: dict[int, list[int]] = defaultdict(list)
        for number, coefficient in zip(numbers, coefficients, strict=True):
            sharing[coefficient >> shift & mask].append(number)
        sharing.pop(0, None)
        for digit, group in sharing.items():
            for start in range(0, len(group), _GROUP):
                total += (digit << shift) * arb(math.prod(group[start : start + _GROUP])).log()
    return total
