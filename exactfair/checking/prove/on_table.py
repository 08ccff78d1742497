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
from exactfair.progress import Deadline
from exactfair.verdict import Verdict

if TYPE_CHECKING:
    from exactfair.families.family import Family


def decide_on_table(statement: Statement, table: Distribution) -> Answer:
    """Return `holds`, `refuted`, or `not-applicable` if a given is false on the table."""
    answer = Answer(statement, Verdict.UNDECIDED, on=table)
    try:
        for given in statement.givens:
            if not holds(given, table, {}):
                reason = f"the given {to_text(given)} is false on this table"
                return replace(answer, verdict=Verdict.NOT_APPLICABLE, reason=reason)
        answer = replace(answer, comparisons=measure(statement.claim, table, {}))
        if all(map(is_true, answer.comparisons)):
            return replace(answer, verdict=Verdict.HOLDS)
    except UndecidedError as error:
        return replace(answer, reason=str(error))
    return replace(answer, verdict=Verdict.REFUTED, counterexample=Counterexample(table))


def decide_on_family(statement: Statement, family: Family, deadline: Deadline) -> Answer:
    """Return the verdict over the members of a family that meet the givens."""
    from exactfair.families.statements import decide_relation

    decision = decide_relation(statement.claim, family, statement.givens, deadline=deadline)
    answer = Answer(statement, decision.verdict, reason=decision.reason, on=family)
    if decision.verdict is Verdict.REFUTED:
        return replace(answer, counterexample=Counterexample(None, decision.point or {}))
    return answer
