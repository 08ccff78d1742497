"""The three ways into a replay: a given table, an `example`, and a `refuted` block."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from exactfair.checking.loading import Development
from exactfair.checking.replay.findings import measurement
from exactfair.checking.replay.instances import parameters_of, settings, table_of
from exactfair.checking.replay.protocols import ExactJudge
from exactfair.checking.replay.replay import Replay, Setting, Terms, no_value
from exactfair.checking.replay.script import Script, expand_citation
from exactfair.checking.results import Counterexample, Measurement, Run, Subject
from exactfair.checking.subjects import subject_of
from exactfair.constructions.peeling import Map, MapSearch
from exactfair.constructions.staged import StagedTable
from exactfair.distributions import Distribution
from exactfair.errors import InputError, UndecidedError
from exactfair.language import syntax
from exactfair.numbers import Value
from exactfair.progress import Deadline, Progress, silent
from exactfair.verdict import Verdict

if TYPE_CHECKING:
    from exactfair.families.family import Family

_TASK = "T"


def _search_when_needed(
    rows: Sequence[Mapping[int, Fraction]], law: Sequence[Fraction], known: Sequence[Map]
) -> Iterable[tuple[Map, Fraction]]:
    # Rechecking a certificate replays too, and must not load any search.
    from exactfair.search.maps import propose_maps

    return propose_maps(rows, law, known)


def replay_table(
    development: Development,
    table: Distribution | Family,
    values: Mapping[str, Value],
    *,
    name: str = "the table",
    only: Collection[str] | None = None,
    proved: Collection[Subject] = (),
    seed: int = 0,
    deadline: Deadline | None = None,
    progress: Progress = silent,
    search: MapSearch | None = _search_when_needed,
) -> Run:
    """Replay every theorem, or `only` those with these ids, at these values of the parameters.

    What is `proved` in general settles the claims that no witness on this table does.
    """
    script = Script.of(development)
    cited = None if only is None else [syntax.Cite(id) for id in script.proofs if id in only]
    terms = Terms(proved, seed, deadline or Deadline(), progress, search)
    return _run(script, table, values, name, cited, terms)


def replay_example(
    development: Development,
    example: syntax.Example,
    *,
    proved: Collection[Subject] = (),
    seed: int = 0,
    deadline: Deadline | None = None,
    progress: Progress = silent,
    search: MapSearch | None = _search_when_needed,
) -> list[Run]:
    """Return a run for each table of an example."""
    script = Script.of(development)
    scope = script.scope(example)
    cited = [expand_citation(cite, scope) for cite in example.replay]
    for cite in cited:
        script.require_known(cite)
    terms = Terms(proved, seed, deadline or Deadline(), progress, search)
    runs = []
    for name, values in settings(example, scope):
        table = table_of(example.instance, scope, values)
        scalars = parameters_of(example.instance, scope, table, values)
        runs.append(_run(script, table, scalars, name, cited, terms))
    return runs


def refute(
    development: Development,
    claim: syntax.Refuted,
    *,
    proved: Collection[Subject] = (),
    deadline: Deadline | None = None,
    search: MapSearch | None = _search_when_needed,
) -> Measurement:
    """Return the verdict on a claim on its own table: `refuted` if that is a counterexample."""
    script = Script.of(development)
    scope, subject = script.scope(claim), subject_of(claim)
    using = [expand_citation(cite, scope) for cite in claim.using]
    for cite in using:
        script.require_known(cite)
    table = table_of(claim.instance, scope, {})
    scalars = parameters_of(claim.instance, scope, table, {})
    terms = Terms(proved, 0, deadline or Deadline(), silent, search)
    replay = Replay(script, _world(script, table, terms), ExactJudge(), terms)
    setting = Setting(replay.table, scalars, replay.judge)
    written = [fact.claim for fact in claim.assumptions]
    relation = scope.expand(claim.claim)
    decision, _ = replay.applies(setting, list(map(scope.expand, written)), written, relation)
    if decision.verdict is not Verdict.HOLDS:
        return measurement(subject, decision)
    try:
        replay.learn(using, setting)
        comparisons = replay.problems.comparisons(relation, replay.table, scalars)
        decision, shown = replay.decide(comparisons, setting)
        if decision.verdict is not Verdict.REFUTED:
            replay.gather_witnesses(using, setting)
            decision, shown = replay.decide(comparisons, setting)
    except (InputError, UndecidedError) as error:
        return measurement(subject, no_value(error))
    if decision.verdict is Verdict.SAMPLED:
        decision = replace(decision, reason="no mechanism or theorem in `using` breaks the claim")
    return _with_counterexample(measurement(subject, decision, shown), table, scalars)


def _run(
    script: Script,
    table: Distribution | Family,
    values: Mapping[str, Value],
    name: str,
    cited: Sequence[syntax.Cite] | None,
    terms: Terms,
) -> Run:
    if not isinstance(table, Distribution):
        raise InputError("a replay needs numbers; choose one member of the family with --set")
    named = replace(terms, progress=lambda message: terms.progress(f"{message} on {name}"))
    replay = Replay(script, _world(script, table, terms), ExactJudge(), named)
    if cited is None:
        proofs, blocks = [(proof, values) for proof in script.proofs.values()], script.blocks
    else:
        setting = Setting(replay.table, values, replay.judge)
        theorems = [cite for cite in cited if cite.id in script.proofs]
        proofs = [(script.proofs[cite.id], replay.bound(cite, setting)) for cite in theorems]
        labels = {cite.id for cite in cited}.union(*(proof.labels_cited for proof, _ in proofs))
        blocks = script.blocks_with(labels)
    found = replay.run(proofs, blocks, values)
    return Run(name, values, tuple(_with_counterexample(m, table, values) for m in found))


def _world(script: Script, table: Distribution, terms: Terms) -> StagedTable:
    declared = [name for name in script.development.variables if name in table.variables]
    useful = [name for name in declared if name == _TASK]
    return StagedTable(table.marginal(declared), useful=useful, search=terms.search)


def _with_counterexample(
    found: Measurement, table: Distribution, values: Mapping[str, Value]
) -> Measurement:
    if found.verdict is not Verdict.REFUTED:
        return found
    return replace(found, counterexample=Counterexample(table, values))
