"""Tables to and from `dit`, which is imported only if a table is handed to it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from exactfair.distributions.labels import Label, Outcome, label_text
from exactfair.errors import InputError
from exactfair.numbers.rational import to_fraction

_LARGEST_DENOMINATOR = 10**7
_ROUNDING = Fraction(1, 2**48)
"""The relative error that a few operations on floats leave."""


def dit_cells(
    distribution: Any, variables: Sequence[str] | None
) -> tuple[Sequence[str], dict[Outcome, Any]]:
    """Return the variables and the weights of a `dit` distribution."""
    if not all(hasattr(distribution, name) for name in ("outcomes", "pmf", "get_base")):
        raise InputError(f"a dit distribution is needed, not {type(distribution).__name__}")
    is_joint = distribution.is_joint()
    if distribution.get_base() != "linear":
        distribution = distribution.copy(base="linear")
    outcomes = [
        tuple(o) if is_joint or isinstance(o, tuple) else (o,) for o in distribution.outcomes
    ]
    if variables is None:
        named = distribution.get_rv_names() if hasattr(distribution, "get_rv_names") else None
        variables = named or [f"X{number}" for number in range(len(outcomes[0]))]
    if len(variables) != len(outcomes[0]):
        raise InputError(f"there are {len(outcomes[0])} variables, and {len(variables)} names")
    return list(map(str, variables)), dict(zip(outcomes, _exact(distribution.pmf), strict=True))


def _exact(pmf: Iterable[Any]) -> list[Fraction]:
    """Return the simple fractions that floats stand for, if those sum to 1, or else their digits.

    >>> [str(p) for p in _exact([1 / 3, 2 / 3])], [str(p) for p in _exact([0.123456789012, 0.5])]
    (['1/3', '2/3'], ['30864197253/250000000000', '1/2'])
    """
    written = [to_fraction(probability) for probability in pmf]
    simple = [probability.limit_denominator(_LARGEST_DENOMINATOR) for probability in written]
    close = all(abs(s - w) <= w * _ROUNDING for s, w in zip(simple, written, strict=True))
    return simple if close and sum(simple) == 1 else written


def dit_distribution(variables: Sequence[str], probabilities: dict[Outcome, Fraction]) -> Any:
    """Return a `dit` distribution with these names, and the nearest floats as probabilities."""
    try:
        import dit
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("to_dit needs dit; install it with: pip install dit") from error

    columns = map(_sortable, zip(*probabilities, strict=True))
    result = dit.Distribution(
        list(zip(*columns, strict=True)), list(map(float, probabilities.values()))
    )
    result.set_rv_names(list(variables))
    return result


def _sortable(labels: Sequence[Label]) -> Sequence[Label]:
    """Return the labels, or their text if they cannot be sorted, as `dit` will sort them."""
    try:
        sorted(labels)  # type: ignore[type-var]
    except TypeError:
        texts = list(map(label_text, labels))
        return texts if len(set(texts)) == len(set(labels)) else list(map(repr, labels))
    return labels
