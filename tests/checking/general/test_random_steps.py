"""Random steps with products, quotients, logarithms, min and max. What is proved must be true.

The oracle is the exact evaluation of the text, which shares no rule with the kernel.
"""

from fractions import Fraction
from itertools import islice, product
from random import Random

from exactfair.checking.general import prove_development
from exactfair.checking.loading import Development
from exactfair.errors import InputError
from exactfair.evaluation import evaluate_expression
from exactfair.language.parser import parse_statement
from exactfair.numbers import Value
from exactfair.search.counterexamples import small_tables
from exactfair.search.steps import StepSearch
from exactfair.verdict import Verdict

LEAVES = ["H(A)", "H(A|B)", "I(A;B)", "H(A,B)", "r", "r", "0", "1", "2", "(1/2)"]
FORMS = [
    "({} + {})",
    "({} - {})",
    "({}*{})",
    "({}/{} else 1)",
    "({}/{})",
    "min({}, {})",
    "max({}, {})",
    "log2({} + 1)",
    "h({})",
]
SIGNS = {"=": [0], "<=": [-1, 0], "<": [-1], ">=": [0, 1], ">": [1]}
POINTS = [
    (table, {"r": Value(r)})
    for table, r in product(islice(small_tables("AB"), 8), [-1, 0, Fraction(1, 3), 1, 3])
]


def formula(chance, depth):
    if not depth or chance.random() < 0.2:
        return chance.choice(LEAVES)
    return chance.choice(FORMS).format(formula(chance, depth - 1), formula(chance, depth - 1))


def random_step(chance):
    """Return a hypothesis and a goal. The two sides of the goal often share their outer form."""
    assumed = f"{formula(chance, 0)} {chance.choice(list(SIGNS))} {formula(chance, 1)}"
    form, shared = chance.choice([*FORMS, "{}"]), formula(chance, 1)
    left, right = (form.format(formula(chance, chance.randrange(2)), shared) for _ in range(2))
    return assumed, f"{left} {chance.choice(['<=', '<=', '<=', '<', '='])} {right}"


def truth(relation, point):
    """Return whether a relation is true at a point, or None if it has no value there."""
    ((left, operator, right),) = parse_statement(relation).comparisons()
    try:
        difference = evaluate_expression(left, *point) - evaluate_expression(right, *point)
    except InputError:
        return None
    return difference.sign() in SIGNS[operator]


def proved_steps(seed, count):
    chance, search = Random(seed), StepSearch()
    for assumed, goal in (random_step(chance) for _ in range(count)):
        text = (
            f"variables A, B\nparam r\ntheorem t:\n assume [p] {assumed}\n show {goal}\n qed by p"
        )
        development = Development.from_sources([("random", text)])
        (found,) = prove_development(development, search=search, explain=False).derivations
        assert "kernel refused" not in found.reason, text
        if found.verdict is Verdict.PROVED:
            yield assumed, goal


def test_what_is_proved_has_a_value_and_is_true_wherever_its_hypothesis_is():
    proved = list(proved_steps(0, 120))
    assert len(proved) > 20
    for (assumed, goal), point in product(proved, POINTS):
        assert not truth(assumed, point) or truth(goal, point), (assumed, goal, point)
