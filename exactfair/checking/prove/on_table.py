"""Decide a statement on one table, or on the whole of one family."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from exactfair.checking.prove.answer import Answer
from exactfair.checking.prove.statement import Statement, holds, is_true, measure
from exactfair.checking.results import Counterexample
from exactfair.distributions import Distribution
from exactfair.errors import UndecidedError
from exactfair.language.printer import to_text
from exactfair.limits import MAX_VARIABLES
from exactfair.progress import Deadline, silent
from exactfair.verdict import Verdict

if TYPE_CHECKING:
    from exactfair.families.family import Family

_BRIEF_SECONDS = 2


def decide_on_table(statement: Statement, table: Distribution) -> Answer:
    """Return `holds`, `refuted`, or `not-applicable` if a given is false on the table."""
    answer = Answer(statement, Verdict.UNDECIDED, on=table)
    scalars = getattr(table, "scalars", {})  # A member of a family knows its parameters.
    try:
        for given in statement.givens:
            if not holds(given, table, scalars):
                reason = f"the given {to_text(given)} is false on this table"
                return replace(answer, verdict=Verdict.NOT_APPLICABLE, reason=reason)
        answer = replace(answer, comparisons=measure(statement.claim, table, scalars))
        if all(map(is_true, answer.comparisons)):
            return replace(answer, verdict=Verdict.HOLDS)
    except UndecidedError as error:
        return replace(answer, reason=str(error))
    return replace(answer, verdict=Verdict.REFUTED, counterexample=Counterexample(table))


def decide_on_family(statement: Statement, family: Family, deadline: Deadline) -> Answer:
    """Return the verdict over the members of a family that meet the givens.

    A proof for all distributions is tried first, since it does not mind how many parameters
    there are. The family is then asked only briefly, in case no member meets the givens.
    """
    from exactfair.checking.prove.everywhere import decide_everywhere
    from exactfair.families.statements import decide_relation

    def briefly() -> Deadline:
        return Deadline(min(_BRIEF_SECONDS, deadline.remaining / 2))

    general = None
    if statement.is_linear and len(statement.variables) <= MAX_VARIABLES:
        general = decide_everywhere(statement, briefly(), silent)
    allowed = briefly() if general else deadline
    decision = decide_relation(statement.claim, family, statement.givens, deadline=allowed)
    if general and decision.verdict is Verdict.UNDECIDED:
        reason = "it is true of all finite distributions"
        return replace(general, verdict=Verdict.HOLDS, reason=reason, on=family)
    answer = Answer(statement, decision.verdict, on=family)
    if decision.verdict is Verdict.HOLDS:
        return replace(answer, reason=f"decided by {decision.decided_by}")
    if decision.verdict is not Verdict.REFUTED:
        return replace(answer, reason=decision.reason)
    if decision.point is None:
        return replace(answer, reason=f"it fails at {decision.where}")
    return replace(answer, counterexample=Counterexample(None, decision.point))
