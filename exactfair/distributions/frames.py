"""The cells of NumPy arrays and of pandas or Polars frames."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import repeat
from typing import Any

from exactfair.distributions.labels import Label, Names, Outcome, as_names
from exactfair.distributions.weights import PROBABILITY_COLUMNS, WEIGHT_COLUMNS, collect_weights
from exactfair.errors import InputError
from exactfair.numbers.rational import fraction_text


def array_cells(array: Any, axes: int) -> dict[Outcome, Any]:
    """Return the non-zero entries of an array by their indices."""
    import numpy

    entries = numpy.asarray(array, dtype=None if isinstance(array, numpy.ndarray) else object)
    if entries.ndim != axes:
        raise InputError(f"the array has {entries.ndim} axes for {axes} variables")
    indices = numpy.nonzero(entries != 0)
    # `tolist` would widen a float32, and so change its shortest decimal.
    weights = entries[indices] if entries.dtype.kind == "f" else entries[indices].tolist()
    return dict(zip(zip(*(axis.tolist() for axis in indices), strict=True), weights, strict=True))


def frame_cells(
    frame: Any, variables: Names | Mapping[str, Any] | None, weight: str | None, normalise: bool
) -> tuple[list[str], dict[Outcome, Fraction | int]]:
    """Return the variables' names and the weight of each outcome."""
    columns = list(frame.columns)
    if variables is None:
        parts = {}
    elif isinstance(variables, Mapping):
        parts = {k: list(v) if isinstance(v, list | tuple) else [v] for k, v in variables.items()}
    else:
        parts = {str(column): [column] for column in as_names(variables)}
    if weight is None:
        used = {column for part in parts.values() for column in part}
        named = [c for c in columns if str(c).lower() in WEIGHT_COLUMNS and c not in used]
        if len(named) > 1:
            raise InputError(f"either {named[0]} or {named[1]} could be the weight; name one")
        weight = named[0] if named else None
    parts = parts or {str(column): [column] for column in columns if column != weight}
    labels = [_joined(frame, part) for part in parts.values()]
    written = repeat(1) if weight is None else column_labels(frame, weight)
    weights = collect_weights(zip(zip(*labels, strict=True), written, strict=False), len(parts))
    if str(weight).lower() in PROBABILITY_COLUMNS and not normalise:
        total = sum(weights.values())
        if total != 1:
            raise InputError(
                f"column {weight} sums to {fraction_text(total)}, not 1; normalise=True rescales"
            )
    return list(parts), weights


def _joined(frame: Any, columns: list[Any]) -> list[Label]:
    if len(columns) == 1:
        return column_labels(frame, columns[0])
    return list(zip(*(column_labels(frame, column) for column in columns), strict=True))


def column_labels(frame: Any, column: Any) -> list[Label]:
    """Return one column of a frame as Python objects. A missing value is an error."""
    uses = list(frame.columns).count(column)
    if uses != 1:
        known = ", ".join(map(str, frame.columns))
        amount = "more than one" if uses else "no"
        raise InputError(f"the frame has {amount} column {column}; it has {known}")
    series = frame[column]
    labels: list[Label] = series.to_list()
    missing = (series.isna() if hasattr(series, "isna") else series.is_null()).to_list()
    for row, (label, absent) in enumerate(zip(labels, missing, strict=True), start=1):
        if absent or label != label:  # Polars does not count NaN as null.
            raise InputError(f"column {column} has no value in row {row}")
    return labels
