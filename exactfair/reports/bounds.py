"""What `bounds` prints."""

from collections.abc import Mapping, Sequence
from typing import Any

from exactfair.fairness.bounds import Bounds
from exactfair.fairness.formulas import NAMES, formula
from exactfair.numbers import Value
from exactfair.reports.terminal import format_table
from exactfair.reports.values import decimal_text, is_number, value_json, value_text

_LONGEST_FORM = 40
_SECTIONS = (
    (
        "Problem 1: g(r) is the most I(Y;T) with I(Y;S) = 0 and I(X;Y) <= r",
        "g",
        ("L1", "L2", "L3", "L1prime", "upper", "best_lower", "best_upper"),
    ),
    (
        "Problem 2: g_c(r) is the most I(Y;T|S) with I(Y;S) = 0 and I(X;Y|S,T) <= r",
        "g_c",
        ("Lc", "gc", "best_gc"),
    ),
    (
        "Equalized odds: g_eo(r) is Problem 1 with I(Y;S|T) = 0 in place of I(Y;S) = 0",
        "g_eo",
        ("odds_lower", "odds_upper"),
    ),
)
_VACUOUS = "A negative lower bound is vacuous: even a constant Y reaches 0."
_BEYOND = "The bounds named best_ and odds_ go beyond the paper; `exactfair check` proves them."


def bounds_json(found: Bounds, reached: Mapping[str, Value], digits: int) -> dict[str, Any]:
    return {
        "rate": value_json(found.rate, digits),
        **{n: None if (v := found[n]) is None else value_json(v, digits) for n in NAMES},
        "vacuous": list(found.vacuous),
        "reached": {name: value_json(value, digits) for name, value in reached.items()},
        "conditions": dict(found.conditions),
    }


def bounds_latex(found: Bounds) -> str:
    """Return one LaTeX equation for each bound that applies."""
    symbols = {"alpha": r"\alpha", "L1": "L_1", "L2": "L_2", "L3": "L_3", "L1prime": "L_1'"}
    lines = []
    for name in NAMES:
        if (value := found[name]) is not None:
            symbol = symbols.get(name, r"\mathrm{" + name.replace("_", r"\_") + "}")
            condition = f"  % where {found.conditions[name]}" if name in found.conditions else ""
            lines.append(f"{symbol} = {value.latex()}{condition}")
    return "\n".join(lines)


def bounds_text(found: Bounds, reached: Mapping[str, Value], digits: int) -> str:
    """Return the bounds by problem. `reached` is the utility of the mechanism behind some."""
    rate = value_text(found.rate, digits, _LONGEST_FORM)
    head = ["r is a parameter" if rate == "r" else f"r = {rate}"]
    if found.alpha is not None:
        head.append(f"alpha = {value_text(found.alpha, digits, _LONGEST_FORM)}")
    numeric = all(is_number(value) for name in NAMES if (value := found[name]) is not None)
    parts = [("; " if numeric else "\n").join(head)]
    for title, problem, names in _SECTIONS:
        if numeric:
            body = _table(found, problem, names, reached, digits)
        else:
            body = _closed_forms(found, problem, names, digits)
        if problem == "g" and numeric:
            body += "\n" + _conclusion(found, reached, digits)
        parts.append(f"{title}\n{body}")
    parts.append("\n".join([_VACUOUS, _BEYOND] if found.vacuous else [_BEYOND]))
    return "\n\n".join(parts)


def _claim(problem: str, name: str) -> str:
    return f"{problem} {'<=' if 'upper' in name else '=' if 'gc' in name else '>='} {name}"


def _table(
    found: Bounds, problem: str, names: Sequence[str], reached: Mapping[str, Value], digits: int
) -> str:
    rows = []
    for name in names:
        if (value := found[name]) is None:
            rows.append([_claim(problem, name), "-", f"needs {formula(name).condition}"])
            continue
        notes = ["vacuous"] if name in found.vacuous else []
        if name in found.conditions:
            notes.append(f"where {found.conditions[name]}")
        if name in reached:
            notes.append(f"its mechanism reaches {decimal_text(reached[name], digits)}")
        rows.append([_claim(problem, name), _number(value, digits), "; ".join(notes)])
    return format_table(rows, indent="  ")


def _number(value: Value, digits: int) -> str:
    return value_text(value, digits, _LONGEST_FORM // 2)


def _closed_forms(found: Bounds, problem: str, names: Sequence[str], digits: int) -> str:
    lines = []
    for name in names:
        if (value := found[name]) is None:
            lines.append(f"  {name} applies to no member: it needs {formula(name).condition}")
            continue
        where = f" where {found.conditions[name]}" if name in found.conditions else ""
        vacuous = " (vacuous)" if name in found.vacuous else ""
        lines.append(f"  {_claim(problem, name)}{where}{vacuous}")
        lines.append(f"      {name} = {value_text(value, digits, _LONGEST_FORM)}")
    return "\n".join(lines)


def _conclusion(found: Bounds, reached: Mapping[str, Value], digits: int) -> str:
    built = (value for name, value in reached.items() if name in _SECTIONS[0][2])
    lower, upper = max([found.best_lower, *built]), found.best_upper
    if lower == upper:
        return f"  So g(r) = {_number(upper, digits)}."
    ends = lower.enclosure(digits)[0], upper.enclosure(digits)[1]
    return f"  So {ends[0]} <= g(r) <= {ends[1]}. `exactfair optimum` narrows this."
