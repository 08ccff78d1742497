"""Mechanisms on disk: as versioned JSON, and as the joint table that they make."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from exactfair import limits
from exactfair.constructions.mechanism import Mechanism
from exactfair.display import Displayed
from exactfair.distributions import Channel, Distribution, label_text
from exactfair.distributions.labels import Label, Outcome
from exactfair.errors import InputError, LimitError
from exactfair.files.coding import Bins, Coding
from exactfair.files.escaping import JOINT_HEADER, escape_cell
from exactfair.files.output import PathLike, replacing
from exactfair.files.stored import Field, check_format, dump_json, load_json
from exactfair.numbers.rational import fraction_text

FORMAT = "exactfair-mechanism"
VERSION = 1


@dataclass(frozen=True)
class StoredMechanism(Displayed):
    """A mechanism whose labels are text, and how records are to be read for it."""

    mechanism: Mechanism
    coding: Coding = field(default_factory=Coding)


def save_mechanism(mechanism: Mechanism, path: PathLike, *, coding: Coding | None = None) -> None:
    """Write a mechanism as JSON. `coding` says which columns its variables were read from."""
    dump_json(mechanism_json(mechanism, coding or Coding()), path)


def load_mechanism(path: PathLike) -> StoredMechanism:
    """Read a mechanism that `save_mechanism` wrote. A defect is reported with its place."""
    return read_mechanism_json(load_json(path))


def as_stored(mechanism: PathLike | Mechanism | StoredMechanism) -> StoredMechanism:
    """Return a mechanism, or the one in a file, as it would come back from being stored."""
    if isinstance(mechanism, StoredMechanism):
        return mechanism
    if isinstance(mechanism, Mechanism):
        return read_mechanism_json(Field(mechanism_json(mechanism, Coding()), "the mechanism"))
    return load_mechanism(mechanism)


def with_text_labels(table: Distribution) -> Distribution:
    """Return a table with its labels as a stored mechanism has them: text, or tuples of such.

    >>> with_text_labels(Distribution(["S", "X"], {(1, ("a", 2)): 5})).weights
    {('1', ('a', '2')): 5}
    """
    check_distinct_texts(table.variables, table.weights)
    counts = {tuple(map(_text_label, cell)): weight for cell, weight in table.weights.items()}
    return Distribution.from_counts(table.variables, counts)


def _text_label(label: Label) -> Label:
    return tuple(map(_text_label, label)) if isinstance(label, tuple) else str(label)


def mechanism_json(mechanism: Mechanism, coding: Coding) -> dict[str, Any]:
    cells = sum(len(row) for stage in mechanism.stages for row in stage.rows.values())
    # No cell is written in fewer bytes, so a file that is too large is refused unmade.
    if cells * len('[["0"], "1"],') > limits.MAX_STORED_BYTES:
        raise LimitError(
            f"a mechanism of {cells:,} cells is past the limit of "
            f"{limits.MAX_STORED_BYTES:,} bytes for a stored file"
        )
    return {
        "format": FORMAT,
        "version": VERSION,
        "description": mechanism.description,
        "records": {
            "header": coding.header,
            "columns": {name: list(columns) for name, columns in coding.columns.items()},
            "bins": {column: list(edges) for column, edges in coding.bins.items()},
            "keep_missing": coding.keep_missing,
            "na": list(coding.na),
        },
        "stages": [_stage_json(stage) for stage in mechanism.stages],
        "output": list(mechanism.output),
    }


def _stage_json(stage: Channel) -> dict[str, Any]:
    check_distinct_texts(stage.inputs, stage.rows)
    check_distinct_texts(stage.outputs, {out for row in stage.rows.values() for out in row})
    return {
        "inputs": list(stage.inputs),
        "outputs": list(stage.outputs),
        "rows": [
            [_label_json(given), [[_label_json(out), fraction_text(w)] for out, w in row.items()]]
            for given, row in stage.rows.items()
        ],
    }


def _label_json(label: Label) -> Any:
    return list(map(_label_json, label)) if isinstance(label, tuple) else str(label)


def check_distinct_texts(names: Sequence[str], outcomes: Iterable[Outcome]) -> None:
    """Refuse labels, such as 1 and "1", that would become one label once they are written."""
    for name, column in zip(names, zip(*outcomes, strict=True), strict=False):
        labels = set(column)
        if len(set(map(label_text, labels))) < len(labels):
            raise InputError(f"two labels of {name} read the same, so they cannot be written")


def read_mechanism_json(document: Field) -> StoredMechanism:
    check_format(document, FORMAT, VERSION)
    document.only("format", "version", "description", "records", "stages", "output")
    stages = tuple(_read_stage(stage) for stage in document["stages"].items())
    output, description = _read_names(document["output"]), document["description"].text()
    try:
        mechanism = Mechanism(stages, output, description)
    except InputError as error:
        raise document["stages"].error(error.cause) from None
    return StoredMechanism(mechanism, _read_coding(document["records"]))


def _read_coding(stored: Field) -> Coding:
    stored.only("header", "columns", "bins", "keep_missing", "na")
    return Coding(
        {name: columns.texts() for name, columns in stored["columns"].entries().items()},
        {name: Bins(e.texts(), e.place).edges for name, e in stored["bins"].entries().items()},
        stored["header"].boolean(),
        stored["keep_missing"].boolean(),
        stored["na"].texts(),
    )


def _read_stage(stored: Field) -> Channel:
    stored.only("inputs", "outputs", "rows")
    inputs, outputs = _read_names(stored["inputs"]), _read_names(stored["outputs"])
    rows: dict[Outcome, dict[Outcome, Fraction]] = {}
    for entry in stored["rows"].items():
        labels, cells = entry.items(2)
        given = _read_outcome(labels, len(inputs))
        if given in rows:
            raise labels.error("these inputs have two rows")
        row = rows[given] = {}
        for cell in cells.items():
            labels, written = cell.items(2)
            output, weight = _read_outcome(labels, len(outputs)), written.fraction()
            if output in row:
                raise labels.error("this output appears twice in its row")
            if weight <= 0 or weight.denominator != 1:
                raise written.error("a weight must be a positive integer")
            row[output] = weight
    try:
        return Channel(inputs, outputs, rows)
    except InputError as error:
        raise stored.error(error.cause) from None


def _read_names(stored: Field) -> tuple[str, ...]:
    names = stored.texts()
    if len(set(names)) < len(names):
        raise stored.error("a variable is named twice")
    return names


def _read_outcome(stored: Field, length: int | None, depth: int = 0) -> Outcome:
    if depth > limits.MAX_NESTING:
        raise LimitError(f"a label is nested past the limit of {limits.MAX_NESTING}", stored.place)
    return tuple(
        _read_outcome(item, None, depth + 1) if isinstance(item.data, list) else item.text()
        for item in stored.items(length)
    )


def write_joint_table(joint: Distribution, path: PathLike) -> None:
    """Write the law of S, X, T and Y as CSV, one row for each atom, with `p` as a fraction."""
    table = joint.marginal(JOINT_HEADER[:-1])
    check_distinct_texts(table.variables, table.weights)
    cells = [
        {label: escape_cell(label_text(label)) for label in table.alphabet(name)}
        for name in table.variables
    ]
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(JOINT_HEADER)
        for outcome, weight in table.weights.items():
            labels = (texts[label] for texts, label in zip(cells, outcome, strict=True))
            writer.writerow([*labels, fraction_text(Fraction(weight, table.total))])
