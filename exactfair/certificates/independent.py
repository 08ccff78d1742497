"""Recheck an exactfair certificate of kind prove, optimum or audit:  python3 THIS_FILE cert.json

This file stands alone. It uses the standard library only, and follows the pages in docs/formats,
whose notation it keeps. Exit status: 0 valid, 1 invalid, 2 unreadable or of another kind,
3 undecided.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache
from itertools import combinations
from math import comb, gcd
from typing import Any

Form = dict[Any, Fraction]
"""Coefficients. An integer n stands for log2(n), so 2 is the constant 1; a frozenset of names
stands for their joint entropy; a string stands for a parameter."""
Vector = Sequence[Fraction]
Table = list[tuple[dict[str, str], Any]]
"""Atoms: a label for each variable, and a weight that is an integer or a fraction."""
SIGNS = {"=": (0,), ">=": (0, 1), ">": (1,)}
MAX_DIGITS = 2_000


def require(condition: object, defect: str) -> None:
    if not condition:
        raise ValueError(defect)


# Reading


def typed(value: Any, kind: type) -> Any:
    require(type(value) is kind, f"expected a {kind.__name__}, not {value!a:.40}")
    return value


def fields(value: Any, names: str) -> list[Any]:
    require(set(typed(value, dict)) == set(names.split()), f"expected just the fields: {names}")
    return [value[name] for name in names.split()]


def number(text: Any) -> Fraction:
    require(re.fullmatch(r"-?[0-9]{1,99999}(/[0-9]{1,99999})?", typed(text, str)), "not a number")
    return Fraction(text)


def positive_integer(text: Any) -> int:
    require(number(text) > 0 and number(text).denominator == 1, "expected a positive integer")
    return int(number(text))


def vector(stored: Any, length: int) -> Vector:
    require(len(typed(stored, list)) == length, f"expected {length} numbers")
    return [number(text) for text in stored]


def texts(stored: Any) -> tuple[str, ...]:
    return tuple(typed(text, str) for text in typed(stored, list))


def names(stored: Any) -> frozenset[str]:
    return frozenset(texts(stored))


def item(items: Sequence[Any], position: Any) -> Any:
    require(0 <= typed(position, int) < len(items), "a position is out of range")
    return items[position]


def read_table(stored: Any) -> Table:
    variables, atoms = fields(stored, "variables atoms")
    require(len(names(variables)) == len(variables), "a variable is listed twice")
    weights = {texts(labels): positive_integer(n) for labels, n in typed(atoms, list)}
    require(0 < len(weights) == len(atoms), "the table is empty, or lists an atom twice")
    return [(dict(zip(variables, labels, strict=True)), n) for labels, n in weights.items()]


# Sums of logarithms


def combine(*parts: tuple[Fraction | int, Form]) -> Form:
    total: Form = defaultdict(Fraction)
    for weight, form in parts:
        for key, coefficient in form.items():
            total[key] += weight * coefficient
    return {key: c for key, c in total.items() if c and key not in (1, frozenset())}


def unit(key: Any) -> Form:
    return {key: Fraction(1)}


def log2(value: Fraction) -> Form:
    require(value > 0, "a logarithm of a number that is not positive")
    return combine((1, unit(value.numerator)), (-1, unit(value.denominator)))


@cache
def log2_bound(n: int, digits: int, upward: bool) -> Fraction:
    """Return a bound on log2(n). Decimal rounds each of the three operations correctly."""
    context = Context(prec=digits)
    near = Fraction(context.divide(context.ln(Decimal(n)), context.ln(Decimal(2))))
    return near * (1 + Fraction(100 if upward else -100, 10**digits))


def above(logs: Form, digits: int) -> Fraction:
    """Return a number that is at least a sum of logarithms."""
    return sum((c * log2_bound(n, digits, c > 0) for n, c in logs.items()), Fraction(0))


def negated_above(logs: Form, digits: int) -> Fraction:
    return above(combine((-1, logs)), digits)


def is_zero(logs: Form) -> bool:
    """Rewrite over pairwise coprime integers, whose logarithms are linearly independent."""
    pending, coprime = list(logs.items()), dict[int, Fraction]()
    while pending:
        n, c = pending.pop()
        other = next((m for m in coprime if gcd(m, n) > 1), None)
        if other is not None:
            common, d = gcd(other, n), coprime.pop(other)
            pending += [(common, c + d), (n // common, c), (other // common, d)]
        elif n > 1 and c:
            coprime[n] = c
    return not coprime


def sign(logs: Form) -> int:
    for digits in (40, 200, MAX_DIGITS):
        if above(logs, digits) < 0:
            return -1
        if negated_above(logs, digits) < 0:
            return 1
        if is_zero(logs):
            return 0
    raise OverflowError(f"a sign is still open at {MAX_DIGITS} digits")


def entropy(law: Iterable[Fraction]) -> Form:
    return combine(*((-p, log2(p)) for p in law if p))


def information(parts: Sequence[Iterable[str]], given: Iterable[str] = ()) -> Form:
    """Return I(parts | given) in joint entropies. With one part it is a conditional entropy."""
    subsets = (some for size in range(len(parts) + 1) for some in combinations(parts, size))
    return combine(*((-((-1) ** len(s)), unit(frozenset(given).union(*s))) for s in subsets))


def counts(table: Table, variables: Iterable[str]) -> Counter[tuple[str, ...]]:
    totals = Counter[tuple[str, ...]]()
    for labels, n in table:
        totals[tuple(labels[name] for name in variables)] += n
    return totals


def on_table(form: Form, table: Table, parameters: dict[str, Fraction] | None = None) -> Form:
    """Return the value of a form on a table, as a sum of logarithms."""
    total = sum(n for _, n in table)

    def value(key: Any) -> Form:
        if isinstance(key, frozenset):
            return entropy(Fraction(n, total) for n in counts(table, key).values())
        return {2: (parameters or {})[key]} if isinstance(key, str) else unit(key)

    return combine(*((c, value(key)) for key, c in form.items()))


def excess(form: Form, table: Table, bound: Fraction) -> int:
    """Return the sign of a form on a table, less a number."""
    return sign(combine((1, on_table(form, table)), (-bound, unit(2))))


# Statements


def shown(name: str) -> str:
    return name if re.fullmatch(r"\w+'*", name) else json.dumps(name)


def read_term(stored: Any, variables: set[str], parameters: set[str]) -> tuple[Form, str]:
    """Return a term and its text, and note the names in it."""
    match typed(stored, list):
        case [c, "1"]:
            return {2: number(c)}, c
        case [c, "log2", n]:
            form, text = unit(positive_integer(n)), f"log2({n})"
        case [c, "parameter", str(name)] if name.rstrip("'").isidentifier():
            parameters.add(name)
            form, text = unit(name), name
        case [c, "H" | "I" as kind, list(listed), given]:
            parts = [names(listed)] if kind == "H" else [names(part) for part in listed]
            require(all(parts) and (kind == "H" or 2 <= len(parts) <= 16), "a term is malformed")
            variables.update(*parts, names(given))
            *sides, condition = (",".join(map(shown, sorted(p))) for p in (*parts, names(given)))
            form = information(parts, given)
            text = f"{kind}({';'.join(sides)}{condition and '|'}{condition})"
        case _:
            raise ValueError("a term is malformed")
    return combine((number(c), form)), text if c == "1" else f"{c}*{text}"


def read_relation(stored: Any, *seen: set[str]) -> tuple[list[tuple[Form, str]], str]:
    """Return each comparison as a form with a sign, and the text of the relation."""
    sides, operators = fields(stored, "sides operators")
    require(len(typed(sides, list)) == len(typed(operators, list)) + 1 >= 2, "too few sides")
    terms = [[read_term(term, *seen) for term in typed(side, list)] for side in sides]
    forms = [combine(*((1, form) for form, _ in side)) for side in terms]
    texts = [" + ".join(text for _, text in side) or "0" for side in terms]
    comparisons = []
    for left, operator, right in zip(forms, operators, forms[1:], strict=False):
        way = {"=": 1, ">=": 1, ">": 1, "<=": -1, "<": -1}[operator]
        comparisons.append((combine((way, left), (-way, right)), operator.replace("<", ">")))
    later = (f" {operator} {text}" for operator, text in zip(operators, texts[1:], strict=True))
    return comparisons, texts[0] + "".join(later)


def check_prove(claim: Any, evidence: Any) -> str:
    holds = claim["verdict"] == "holds"
    verdict, statement, given, *own = fields(claim, "verdict statement given" + " table" * holds)
    variables, parameters = set[str](), set[str]()
    comparisons, text = read_relation(statement, variables, parameters)
    relations = [read_relation(relation, variables, parameters) for relation in typed(given, list)]
    givens = [comparison for (comparison,), _ in relations]
    text += "".join(f", given {written}" for _, written in relations)
    if verdict == "proved":
        require(not variables & parameters, "a parameter has the name of a variable")
        check_proof(comparisons, givens, variables, evidence)
        return f"Proved for all finite distributions: {text}"
    require(holds or verdict == "refuted", "the verdict is unknown")
    found = fields(evidence, "" if holds else "table parameters")
    stored, point = (own[0], {}) if holds else found
    table, values = read_table(stored), {name: number(v) for name, v in typed(point, dict).items()}
    require(set(values) == parameters and variables <= set(table[0][0]), "the names do not match")
    true = [sign(on_table(form, table, values)) in SIGNS[s] for form, s in givens + comparisons]
    require(all(true[: len(givens)]), "a given is false on the table")
    require(all(true) == holds, f"the statement is {'false' if holds else 'true'} on the table")
    return f"{'Holds on' if holds else 'Refuted by'} a table of size {len(table)}: {text}"


def check_proof(
    comparisons: list[tuple[Form, str]], givens: list[Any], variables: set[str], evidence: Any
) -> None:
    stored_copies, stored_zeros, sums = fields(evidence, "copies zeros sums")
    copies: dict[str, tuple[frozenset[str], frozenset[str]]] = {}
    for copy in typed(stored_copies, list):
        name, target, given = fields(copy, "name target given")
        require(typed(name, str) not in variables | {"*"}, "a copy reuses a name")
        require(names(target) | names(given) <= variables, "a copy reads an unknown variable")
        copies[name] = names(target), names(given)
        variables.add(name)
    zeros: list[Form] = []

    def shannon(left: Any, right: Any, given: Any) -> Form:
        form = information([names(left), names(right)], names(given))
        require(all(key <= variables for key in form), "a line names an unknown variable")
        return form

    def fact(line: list[Any]) -> Any:
        match line:
            case ["shannon", left, right, given]:
                return shannon(left, right, given), ">="
            case ["given", position]:
                return item(givens, position)
            case ["zero", position]:
                return item(zeros, position), ">="
            case ["same", name, part] if names(part) <= copies[name][1]:
                old, new = copies[name][0] | names(part), names([name, *part])
                return combine((1, unit(new)), (-1, unit(old))), "="
            case ["fresh", name, others] if not names(others) & descendants(name):
                return shannon([name], others, list(copies[name][1])), "="
            case ["log", m, n] if positive_integer(m) < positive_integer(n):
                return log2(number(n) / number(m)), ">"
            case ["one"]:
                return unit(2), ">"
        raise ValueError("a line of a sum is not allowed")

    def descendants(name: str) -> set[str]:
        found = {name}
        for later, (target, given) in copies.items():
            found |= {later} if (target | given) & found else set()
        return found

    def show(goal: Form, wanted: str, lines: Any) -> None:
        facts: list[Any] = [(number(w), *fact(line)) for w, *line in typed(lines, list)]
        require(all(w > 0 or s == "=" for w, _, s in facts), "an inequality has weight 0 or less")
        require(wanted != ">" or any(s == ">" for *_, s in facts), "no line is strict")
        rest = combine((-1, goal), *((w, form) for w, form, _ in facts))
        require(all(type(key) is int for key in rest) and is_zero(rest), "a sum misses its goal")

    for zero in typed(stored_zeros, list):
        term, lines = fields(zero, "term sum")
        show(negated := combine((-1, shannon(*term))), ">=", lines)
        zeros.append(negated)
    ways = {"=": (1, -1), ">=": (1,), ">": (1,)}
    goals = [(combine((way, form)), s) for form, s in comparisons for way in ways[s]]
    for (goal, wanted), lines in zip(goals, typed(sums, list), strict=True):
        show(goal, wanted, lines)


# Audits


def check_audit(claim: Any, evidence: Any) -> str:
    parts = "table groups parity odds impact tolerance leakage rate utility"
    stored, groups, *_ = fields(claim, parts)
    table = read_table(stored)
    roles, sizes = set(table[0][0]), counts(table, "S")
    require({"S", "Y"} <= roles <= set("SXTY"), "the variables must be among S, X, T and Y")
    listed: list[Any] = sorted(((s,), number(n)) for s, n in typed(groups, list))
    require(listed == sorted(sizes.items()), "the sizes of the groups are wrong")
    said, gaps, rates = [f"On a table of total weight {sizes.total()}:"], {}, {}
    fields(evidence, "parity odds")
    for fair, given, where in (("parity", "", evidence["parity"]), ("odds", "T", evidence["odds"])):
        if not set(given) <= roles:
            require(claim[fair] is None and where is None, "equalized odds needs T")
            continue
        joint, totals = counts(table, "SY" + given), counts(table, "S" + given)
        rates[fair] = {
            (y, *t): {s: Fraction(joint[s, y, *t], n) for (s, *u), n in totals.items() if u == t}
            for y, *t in counts(table, "Y" + given)
        }
        gap = gaps[fair] = max(max(r.values()) - min(r.values()) for r in rates[fair].values())
        holds, claimed = fields(claim[fair], "holds gap")
        require(number(claimed) == gap and holds is (gap == 0), f"the {fair} gap is {gap}")
        require((where is None) == (gap == 0), "a gap needs evidence just when it is not 0")
        if gap:
            y, t, highest, lowest = fields(where, "outcome given highest lowest")
            rate = rates[fair][y, *typed(t, list)]
            require(rate[highest] - rate[lowest] == gap, f"the {fair} gap is not reached there")
        said.append(f"{fair} {'holds' if holds else 'does not hold'}, with a gap of {gap}")
    if claim["impact"] is not None:
        positive, claimed, met = fields(claim["impact"], "positive ratio four_fifths")
        rate = rates["parity"][positive,]
        ratio = min(rate.values()) / max(rate.values())
        require(number(claimed) == ratio and met is (5 * ratio >= 4), f"the ratio is {ratio}")
        said.append(f"the impact ratio of {shown(positive)} is {ratio}; at least 4/5: {met}")
    if claim["tolerance"] is not None:
        fair, limit, met = fields(claim["tolerance"], "fair limit met")
        require(met is (gaps[fair] <= number(limit)), "the tolerance is misjudged")
        said.append(f"the {fair} gap is at most {limit}: {met}")
    for name, role in (("leakage", "S"), ("rate", "X"), ("utility", "T")):
        require((claim[name] is None) == (role not in roles), f"the {name} goes with {role}")
        if role in roles:
            lower, upper = map(number, fields(claim[name], "lower upper"))
            form = information([role, "Y"])
            require(lower <= 0 or excess(form, table, lower) >= 0, f"the {name} is lower")
            require(excess(form, table, upper) <= 0, f"the {name} is higher")
            said.append(f"{lower} <= I({role};Y) <= {upper}")
    return "\n  ".join(said)


# The optimum


def dot(left: Iterable[Fraction], right: Iterable[Fraction]) -> Fraction:
    return sum((a * b for a, b in zip(left, right, strict=True) if a and b), Fraction(0))


def echelon(rows: Iterable[Vector]) -> dict[int, Vector]:
    """Return the reduced row echelon form: each row that is not 0, by the column of its pivot."""
    reduced: dict[int, Vector] = {}
    for row in rows:
        for column, other in reduced.items():
            row = [a - row[column] * b for a, b in zip(row, other, strict=True)]
        pivot = next((column for column, a in enumerate(row) if a), None)
        if pivot is not None:
            row = [a / row[pivot] for a in row]
            for column, other in reduced.items():
                reduced[column] = [a - other[pivot] * b for a, b in zip(other, row, strict=True)]
            reduced[pivot] = row
    return reduced


class Model:
    """The observations in order, each with P(o), x(o), tau(o) and a(o)."""

    def __init__(self, table: Table, sees: str, fair: str) -> None:
        self.seen = {"SXT": "XST", "SX": "XS", "X": "X"}[sees]
        sizes, joint = counts(table, self.seen), counts(table, self.seen + "ST")
        total, pairs, secrets = sizes.total(), counts(table, "ST"), counts(table, "S")
        tasks, with_task = counts(table, "T"), counts(table, self.seen + "T")
        with_secret = counts(table, self.seen + "S")
        self.observations = sorted(sizes)
        require(len(sizes) * (len(tasks) + len(pairs)) <= 10**7, "the table is past the limit")
        self.p = [Fraction(sizes[o], total) for o in self.observations]
        self.x = [o[0] for o in self.observations]
        self.p_x = {x: Fraction(n, total) for (x,), n in sorted(counts(table, "X").items())}
        self.tau = [
            tuple(Fraction(with_task[o + t], sizes[o]) for t in sorted(tasks))
            for o in self.observations
        ]

        def parity(o: Any, s: Any) -> Fraction:
            return Fraction(with_secret[o + s], sizes[o]) - Fraction(secrets[s], total)

        def odds(o: Any, st: Any) -> Fraction:
            fair_share = Fraction(pairs[st], tasks[st[1:]]) * with_task[o + st[1:]]
            return (joint[o + st] - fair_share) / sizes[o]

        groups = sorted({"parity": secrets, "odds": pairs, "none": ()}[fair])
        entry = parity if fair == "parity" else odds
        self.a = [tuple(entry(o, group) for group in groups) for o in self.observations]

    def mean(self, values: Iterable[Fraction]) -> Fraction:
        return dot(self.p, values)


def check_optimum(claim: Any, evidence: Any) -> str:
    stored, sees, fair, rate, *ends = fields(claim, "table sees fair rate lower upper")
    mechanism, bound = fields(evidence, "mechanism bound")
    table, (lower, upper) = read_table(stored), map(number, ends)
    require(list(table[0][0]) == ["S", "X", "T"], "the variables must be S, X and T")
    least, most = (None, None) if rate == "inf" else vector(rate, 2)
    require(least is None or most is None or 0 <= least <= most, "the rates are out of order")
    model = Model(table, sees, fair)

    rows = [vector(row, len(mechanism[0])) for row in typed(mechanism, list)]
    require(all(min(row) >= 0 and sum(row) == 1 for row in rows), "a row is not a distribution")
    row_of = dict(zip(model.observations, rows, strict=True))
    for column in zip(*rows, strict=True):
        weights = [p * chance for p, chance in zip(model.p, column, strict=True)]
        require(not any(dot(weights, a) for a in zip(*model.a, strict=True)), "Y is not fair")
    joint = [
        ({**labels, "Y": str(y)}, n * chance)
        for labels, n in table
        for y, chance in enumerate(row_of[tuple(labels[name] for name in model.seen)])
    ]
    require(least is None or excess(information("XY"), joint, least) <= 0, "the rate is exceeded")
    require(excess(information("YT"), joint, lower) >= 0, "the mechanism misses the lower end")

    digits = min(MAX_DIGITS, 50 + upper.denominator.bit_length() // 3)
    entropy_of_task = above(on_table(information("T"), table), digits)
    if bound["method"] == "formula":
        formulas = {"I(O;T)": information([sees, "T"])}
        if fair == "parity":
            formulas["I(O;T|S)"] = information([sees, "T"], "S")
        if most is not None:
            formulas["r + I(O;T|X)"] = information([sees, "T"], "X") | {2: most}
        shows = excess(formulas[fields(bound, "method formula")[1]], table, upper) <= 0
    elif bound["method"] == "cover":
        shows = entropy_of_task + cover_bound(model, bound, most, digits) <= upper
    else:
        require(not typed(bound["at_zero"], bool) or most == 0, "at_zero needs the rate 0")
        blocks = model.x if bound["at_zero"] else [""] * len(model.x)
        if bound["method"] == "independence":
            fields(bound, "method at_zero")
            shows = independent(model, blocks) and upper >= 0
        else:
            method, _, rents = fields(bound, "method at_zero rents")
            require(method == "vertices", "the method is unknown")
            shows = entropy_of_task + vertex_bound(model, blocks, rents, digits) <= upper
    require(shows, "the bound does not show the upper end")
    rates = "with no limit on r" if most is None else f"for {least} <= r <= {most}"
    model_text = f"Y is drawn from {sees}, fairness is {fair}, the table has size {len(table)}"
    return f"{lower} <= g(r) <= {upper} {rates}\n  {model_text}"


def independent(model: Model, blocks: list[str]) -> bool:
    first: dict[str, Vector] = {}
    rows = [
        [u - v for u, v in zip(a + tau, first.setdefault(block, a + tau), strict=True)]
        for a, tau, block in zip(model.a, model.tau, blocks, strict=True)
    ]
    return all(pivot < len(model.a[0]) for pivot in echelon(rows))


def vertex_bound(model: Model, blocks: list[str], stored_rents: Any, digits: int) -> Fraction:
    class_of = list(zip(model.tau, model.a, blocks, strict=True))
    classes = list(dict.fromkeys(class_of))
    rent = dict(zip(classes, vector(stored_rents, len(classes)), strict=True))
    equations = [[*a, Fraction(0)] for a in zip(*(a for _, a, _ in classes), strict=True)]
    for block in set(blocks):  # One block says that q sums to 1, and so do several together.
        share = model.mean(Fraction(other == block) for other in blocks)
        equations.append([*(Fraction(other == block) for *_, other in classes), share])
    equations = [list(row) for row in echelon(equations).values()]
    size = len(equations)
    require(comb(len(classes), size) * size**2 <= 1_500_000, "the polytope is past the limit")
    values = []
    for chosen in combinations(range(len(classes)), size):
        solved = echelon([*(row[c] for c in chosen), row[-1]] for row in equations)
        if set(solved) == set(range(size)) and all(row[-1] >= 0 for row in solved.values()):
            q, used = [solved[i][-1] for i in range(size)], [classes[c] for c in chosen]
            law = [dot(q, taus) for taus in zip(*(tau for tau, *_ in used), strict=True)]
            values.append(negated_above(entropy(law), digits) - dot(q, (rent[c] for c in used)))
    return model.mean(rent[c] for c in class_of) + max(values)


def cover_bound(model: Model, bound: Any, most: Fraction | None, digits: int) -> Fraction:
    _, stored_price, corners, tree = fields(bound, "method price corners tree")
    price, tasks = number(stored_price), range(len(model.tau[0]))
    require(price >= 0 and (most is not None or price == 0), "the price is not allowed")
    units = [tuple(Fraction(i == j) for j in tasks) for i in tasks]
    cells = [{"T": units, "observations": list(dict.fromkeys(model.tau))}[corners]]
    best: list[Fraction] = []
    for node in typed(tree, list):
        cell = cells.pop()
        if isinstance(node, list):
            i, j = node
            middle = tuple((u + v) / 2 for u, v in zip(item(cell, i), item(cell, j), strict=True))
            require(i < j and len(cells) <= 200, "a cell is halved wrongly, or too often")
            cells += [[*cell[:k], middle, *cell[k + 1 :]] for k in (j, i)]
            continue
        plane, multipliers, ratios = fields(node, "plane multipliers ratios")
        plane, beta = vector(plane, len(tasks)), vector(multipliers, len(model.a[0]))
        w = dict(zip(model.p_x, vector(ratios, len(model.p_x) if price else 0), strict=False))
        require(sum(model.p_x[x] * w[x] for x in w) <= 1, "the ratios of a leaf sum past 1")
        toll = {x: price * negated_above(log2(w[x]), digits) for x in w}
        e = max(negated_above(entropy(v), digits) - dot(plane, v) for v in cell)
        gains = [
            e + dot(plane, tau) - dot(beta, a) + toll.get(x, 0)
            for tau, a, x in zip(model.tau, model.a, model.x, strict=True)
        ]
        best = list(map(max, best or gains, gains))
    require(not cells, "a cell has no leaf")
    return price * (most or 0) + model.mean(best)


# The command


CHECKS = {"prove": check_prove, "optimum": check_optimum, "audit": check_audit}


def verify(certificate: Any) -> tuple[int, str]:
    """Return the exit status, and the claim that was verified or the reason why it was not."""
    header = certificate if isinstance(certificate, dict) else {}
    found = [repr(header.get(name)) for name in ("format", "version", "kind")]
    if found not in [[repr("exactfair-certificate"), "1", repr(kind)] for kind in CHECKS]:
        return 2, f"This is not a version 1 certificate of kind {' or '.join(CHECKS)}."
    try:
        *_, kind, claim, evidence = fields(certificate, "format version kind claim evidence")
        return 0, f"Valid {kind} certificate.\n{CHECKS[kind](claim, evidence)}"
    except OverflowError as limit:
        return 3, f"Undecided: {limit}"
    except ValueError as defect:
        return 1, f"Invalid certificate: {defect}"
    except (ArithmeticError, LookupError, TypeError) as defect:
        return 1, f"Invalid certificate: a part is missing or malformed ({defect!a:.80})"


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    require(len(dict(pairs)) == len(pairs), "a key appears twice")
    return dict(pairs)


def main(arguments: list[str]) -> int:
    sys.set_int_max_str_digits(0)
    try:
        require(len(arguments) == 1, "give the path of one certificate")
        with open(arguments[0], "rb") as file:
            status, message = verify(json.load(file, object_pairs_hook=unique_keys))
    except (OSError, ValueError, RecursionError) as error:
        status, message = 2, f"Error: {error}"
    print(message.encode("ascii", "backslashreplace").decode())
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
