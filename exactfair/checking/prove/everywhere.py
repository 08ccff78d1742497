"""Decide a statement for all finite distributions. The search proposes, and the kernel proves."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from itertools import islice, product

from exactfair.checking.loading import Development
from exactfair.checking.prove.answer import Answer
from exactfair.checking.prove.proof import Proof
from exactfair.checking.prove.statement import Statement, holds, measure
from exactfair.checking.results import Counterexample
from exactfair.distributions import Distribution
from exactfair.errors import InputError, UndecidedError
from exactfair.kernel import linear
from exactfair.kernel.context import Context
from exactfair.kernel.terms import ABSURD, Claim, Term
from exactfair.language import syntax
from exactfair.language.printer import to_text
from exactfair.numbers import Value
from exactfair.progress import Deadline, Progress
from exactfair.search.counterexamples import find_table
from exactfair.search.prover.settling import Unsettled, Witness, contradiction, settle
from exactfair.verdict import Verdict

_PARAMETER_VALUES = [Fraction(n) for n in (0, 1, "1/2", 2, -1, "1/10", 10)]
_PARAMETER_SETTINGS = 20


def decide_everywhere(statement: Statement, deadline: Deadline, progress: Progress) -> Answer:
    """Return `proved`, `refuted` or `undecided`. Givens that contradict each other are refused."""
    statement.require_general()
    _refuse_contradiction(statement, deadline)
    if not statement.is_linear:
        return _decide_nonlinear(statement, deadline)

    def fails(table: Distribution, parameters: Mapping[str, Fraction]) -> bool:
        return statement.fails_on(table, _scalars(statement, parameters))

    givens = list(statement.hypotheses.values())
    found = settle(statement.variables, givens, statement.goals, fails, deadline, progress)
    if isinstance(found, Unsettled):
        return Answer(statement, Verdict.UNDECIDED, reason=found.reason)
    if isinstance(found, Witness):
        return _refuted(statement, found.table, _scalars(statement, found.parameters))
    axioms = tuple(sorted(statement.check(found).lemmas))
    return Answer(statement, Verdict.PROVED, Proof(statement, found), axioms)


def _scalars(statement: Statement, values: Mapping[str, Fraction]) -> dict[str, Value]:
    return {name: Value(values.get(name, 0)) for name in statement.parameters}


def _refuted(statement: Statement, table: Distribution, scalars: dict[str, Value]) -> Answer:
    if not statement.fails_on(table, scalars):
        raise UndecidedError("the search returned a table that is no counterexample")
    return Answer(
        statement,
        Verdict.REFUTED,
        counterexample=Counterexample(table, scalars),
        comparisons=measure(statement.claim, table, scalars),
    )


def _refuse_contradiction(statement: Statement, deadline: Deadline) -> None:
    givens = [statement.givens[at] for at in statement.hypotheses]
    claims = tuple(statement.hypotheses.values())
    if all(map(_is_met_by_constants, claims)):
        return

    def meets(table: Distribution, parameters: Mapping[str, Fraction]) -> bool:
        return all(holds(given, table, _scalars(statement, parameters)) for given in givens)

    proof = contradiction(statement.variables, claims, meets, deadline)
    if proof is None:
        return
    linear.check(Context(None, statement.variables, claims), [ABSURD], proof)
    sums = (*proof.sums, *(weighted for _, weighted in proof.zeros))
    used = {r.position for weighted in sums for _, r in weighted if isinstance(r, linear.Given)}
    listed = " and ".join(to_text(givens[at]) for at in sorted(used))
    raise InputError(f"the givens are contradictory: no distribution has {listed}")


def _is_met_by_constants(claim: Claim) -> bool:
    """Return whether a claim is plainly true when all entropies and parameters are 0."""
    rest = Term(item for item in claim.term.summands if all(a.kind == "log2" for a in item[0]))
    if rest.rational is None:
        return False
    return claim.sign != ">" if rest.rational == 0 else rest.rational > 0 and claim.sign != "="


def _decide_nonlinear(statement: Statement, deadline: Deadline) -> Answer:
    """Treat the statement as a theorem of one step, and else try small tables."""
    from exactfair.checking.general import prove_development

    givens = tuple(syntax.Fact(f"given{n}", given) for n, given in enumerate(statement.givens, 1))
    cited = syntax.Qed(tuple(syntax.Cite(given.label) for given in givens))
    declared: list[syntax.Item] = [syntax.Variables(statement.variables)]
    declared += map(syntax.Parameter, statement.parameters)

    def derive(claim: syntax.Relation) -> tuple[bool, str]:
        theorem = syntax.Theorem("statement", givens, claim, (), cited)
        development = Development((*declared, theorem), ())
        found = prove_development(development, explain=False, deadline=deadline).derivations[-1]
        return found.verdict is Verdict.PROVED, found.reason

    zero = syntax.Number(Fraction(0))
    if givens and derive(syntax.Relation((zero, zero), (">",)))[0]:
        raise InputError("the givens are contradictory: no distribution meets them all")
    proved, obstacle = derive(statement.claim)
    if proved:
        how = "It follows from Shannon's inequalities and the kernel's rules for the other terms."
        return Answer(statement, Verdict.PROVED, reason=how)
    if refuted := _try_small_tables(statement, deadline):
        return _refuted(statement, *refuted)
    reason = f"the statement is not linear, no small table breaks it, and {obstacle}"
    return Answer(
        statement,
        Verdict.UNDECIDED,
        reason="the time limit was reached" if deadline.passed else reason,
    )


def _try_small_tables(
    statement: Statement, deadline: Deadline
) -> tuple[Distribution, dict[str, Value]] | None:
    settings = product(map(Value, _PARAMETER_VALUES), repeat=len(statement.parameters))
    for values in islice(settings, _PARAMETER_SETTINGS):
        scalars = dict(zip(statement.parameters, values, strict=True))
        fails = partial(statement.fails_on, scalars=scalars)
        table = find_table(statement.variables, fails, deadline=deadline)
        if table is not None:
            return table, scalars
    return None
