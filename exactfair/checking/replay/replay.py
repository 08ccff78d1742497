"""The replay of theorems on one table: build, then sample, then decide what involves a sup."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from exactfair.checking.replay.findings import Findings
from exactfair.checking.replay.problems import Candidate, Problems, form_of
from exactfair.checking.replay.protocols import GENERAL_PROOF, Decision, Judge, World, together
from exactfair.checking.replay.samples import Sampler
from exactfair.checking.replay.script import Block, Build, Claim, Line, Offer, Proof, Script
from exactfair.checking.replay.suprema import Finding, Suprema, inequalities
from exactfair.checking.results import Comparison, Measurement, Subject
from exactfair.constructions.peeling import MapSearch
from exactfair.errors import InputError, LimitError, UndecidedError
from exactfair.language import syntax
from exactfair.language.printer import to_text
from exactfair.language.walk import scalars_of, walk
from exactfair.numbers import Value
from exactfair.progress import Deadline, Progress
from exactfair.verdict import Verdict

Scalars = Mapping[str, Value]

_BUILT_SAMPLES = 3
_BUILT_SAMPLE_SIZE = 100
"""How many mechanisms a block that builds on them is replayed on, and their most values."""
_OUT_OF_TIME = Decision(Verdict.UNDECIDED, reason="the time limit was reached")


@dataclass(frozen=True)
class Terms:
    """What the caller of a replay knows and allows."""

    proved: Collection[Subject]
    seed: int
    deadline: Deadline
    progress: Progress
    search: MapSearch | None


@dataclass(frozen=True)
class Setting:
    """All that a line is read in."""

    world: World
    scalars: Scalars
    judge: Judge
    proof: Proof | None = None
    proved: bool = False
    """Whether the line is proved in general, with all that it rests on."""
    samples: tuple[str, ...] = ()
    """What each `for any` variable is."""
    silent: bool = False
    """Whether the theorem is read only for its witnesses."""


class Replay:
    """One table, with every witness that has been built on it."""

    def __init__(self, script: Script, table: World, judge: Judge, terms: Terms) -> None:
        self.script, self.table, self.judge, self.proved = script, table, judge, terms.proved
        self.problems = Problems()
        self._deadline, self._progress = terms.deadline, terms.progress
        self._sampler = Sampler(table, terms.seed)
        self._witnesses: list[Candidate] = []
        self._suprema: dict[Judge, Suprema] = {}
        self._findings = Findings()
        self._done: set[object] = set()
        self._blocks: list[Callable[[], None]] = []
        self._last: list[Callable[[], None]] = []

    def run(
        self, proofs: Sequence[tuple[Proof, Scalars]], blocks: Sequence[Block], scalars: Scalars
    ) -> tuple[Measurement, ...]:
        """Return a measurement for everything in these theorems and top-level blocks."""
        for proof, values in proofs:
            self._theorem(proof, values)
        self._sample_blocks()
        while self._last:
            self._last.pop(0)()
        for block in blocks:
            self._progress(f"Replaying for any {block.variable}")
            setting = Setting(self.table, scalars, self.judge)
            self._sample(block, setting, [*self._witnesses, *self._sampler.unconstrained()])
        while self._last:
            self._last.pop(0)()
        parts = [*(block.subjects for block in blocks), *(proof.subjects for proof, _ in proofs)]
        return self._findings.measurements(subject for part in parts for subject in part)

    def suprema(self, judge: Judge) -> Suprema:
        if judge not in self._suprema:
            self._suprema[judge] = Suprema(self.problems, self._witnesses, self._sampler, judge)
        return self._suprema[judge]

    def _theorem(self, proof: Proof, scalars: Scalars) -> None:
        self._progress(f"Replaying {proof.id}")
        setting = Setting(self.table, scalars, self.judge, proof)
        written = [fact.claim for fact in proof.theorem.assumptions]
        try:
            decision, judge = self.applies(setting, proof.hypotheses, written, proof.conclusion)
        except InputError as error:
            decision = no_value(error)
        if decision.verdict is Verdict.HOLDS:
            self._first_time("witnesses", proof, scalars, judge)
            self._lines(proof.lines, replace(setting, judge=judge))
        else:
            self._findings.add_all(proof.subjects, decision)

    def applies(
        self,
        setting: Setting,
        hypotheses: Sequence[syntax.Relation],
        written: Sequence[syntax.Relation],
        conclusion: syntax.Relation,
    ) -> tuple[Decision, Judge]:
        """Return whether a claim has its parameters and hypotheses, and the judge under them."""
        judge = setting.judge
        if self._deadline.passed:
            return _OUT_OF_TIME, judge
        for name in (name for claim in (*hypotheses, conclusion) for name in scalars_of(claim)):
            if name in self.script.development.parameters and name not in setting.scalars:
                reason = f"the parameter {name} has no value"
                return Decision(Verdict.NOT_APPLICABLE, reason=reason), judge
        for hypothesis, text in zip(hypotheses, written, strict=True):
            try:
                comparisons = self.problems.comparisons(hypothesis, self.table, setting.scalars)
                if any(self.problems.within(c.slack) for c in comparisons):
                    decision, _ = self.decide(comparisons, replace(setting, judge=judge))
                else:
                    decision, judge = judge.assuming(comparisons)
            except (InputError, UndecidedError) as error:
                decision = no_value(error)
            if decision.verdict is Verdict.REFUTED:
                reason = f"the hypothesis {to_text(text)} is false"
                return Decision(Verdict.NOT_APPLICABLE, reason=reason), judge
            if decision.verdict is not Verdict.HOLDS:
                why = f": {decision.reason}" if decision.reason else ""
                reason = f"the hypothesis {to_text(text)} is undecided{why}"
                return Decision(Verdict.UNDECIDED, reason=reason), judge
        return Decision(Verdict.HOLDS), judge

    def _lines(self, lines: Iterable[Line], setting: Setting) -> None:
        unbuilt: Decision | None = None
        for line in lines:
            setting = replace(setting, proved=line.subject in self.proved)
            try:
                if self._deadline.passed:
                    self._record(line.subject, setting, _OUT_OF_TIME)
                elif isinstance(line, Build):
                    setting = self._build(line, setting)
                elif isinstance(line, Offer):
                    self._offer(line, setting)
                elif isinstance(line, Claim):
                    self._claim(line, setting)
                else:
                    raise InputError(line.reason)
            except (InputError, UndecidedError) as error:
                if setting.samples and isinstance(error, LimitError | UndecidedError):
                    return  # This mechanism is too much for the constructions; others stand in.
                if isinstance(error, LimitError):
                    raise LimitError(error.cause, line.subject.place) from None
                self._record(line.subject, setting, unbuilt or no_value(error))
            if isinstance(line, Build) and line.variable not in setting.world.variables:
                unbuilt = Decision(Verdict.UNDECIDED, reason=f"{line.variable} was not built")

    def _record(
        self,
        subject: Subject,
        setting: Setting,
        decision: Decision,
        comparisons: Sequence[Comparison] = (),
    ) -> None:
        if not setting.silent:
            self._findings.add(subject, decision, comparisons, setting.samples, setting.judge)

    def _build(self, line: Build, setting: Setting) -> Setting:
        world, name = setting.world, line.variable
        match line.lemma:
            case syntax.Frl(target, source):
                world = world.frl(name, target, source)
            case syntax.Sfrl(target, source, given):
                world = world.sfrl(name, target, source, given)
            case syntax.Copy(target, given):
                world = world.copy(name, target, given)
            case syntax.Erase() | syntax.Mix() as mixture:
                keep = self.problems.value(mixture.keep, world, setting.scalars)
                if self.problems.within(keep):
                    raise UndecidedError("a coin cannot be built whose bias is a sup")
                limits = [Comparison(Value(0), "<=", keep), Comparison(keep, "<=", Value(1))]
                decision, _ = self.decide(limits, setting)
                if decision.verdict is not Verdict.HOLDS:
                    reason = decision.reason or "`keep` is not between 0 and 1"
                    self._record(line.subject, setting, replace(decision, reason=reason), limits)
                    return setting
                otherwise = mixture.otherwise if isinstance(mixture, syntax.Mix) else ()
                world = world.mix(name, mixture.source, otherwise, keep)
        self._record(line.subject, setting, Decision(Verdict.HOLDS, "construction"))
        return replace(setting, world=world)

    def _offer(self, line: Offer, setting: Setting) -> None:
        problem = self.problems.posed(line.supremum, setting.world, setting.scalars)
        origin = f"the witness of {line.subject.theorem}"
        candidate = Candidate(setting.world, line.variables, origin)
        decision, constraints = self.suprema(setting.judge).offer(
            problem, candidate, proved=setting.proved
        )
        if not setting.samples and all(candidate.key != known.key for known in self._witnesses):
            self._witnesses.append(candidate)
        if decision.verdict is Verdict.REFUTED:
            decision = replace(decision, reason="it breaks a constraint")
        self._record(line.subject, setting, decision, constraints)

    def _claim(self, line: Claim, setting: Setting) -> None:
        if line.block:
            # Wait for the witnesses of later theorems: they are the mechanisms most worth trying.
            self._blocks.append(partial(self._feasible_block, line, setting))
        if setting.silent:
            return
        comparisons = self.problems.comparisons(line.relation, setting.world, setting.scalars)

        def settle() -> None:
            try:
                decision, shown = self.decide(comparisons, setting, argued=bool(line.block))
            except (InputError, UndecidedError) as error:
                decision, shown = no_value(error), []
            self._record(line.subject, setting, decision, shown)

        if any(self.problems.within(comparison.slack) for comparison in comparisons):
            self._last.append(settle)
        else:
            settle()

    def _sample_blocks(self) -> None:
        while self._blocks:
            self._blocks.pop(0)()

    def _feasible_block(self, line: Claim, setting: Setting) -> None:
        """Replay a block on mechanisms that are feasible for the first sup on the smaller side."""
        assert line.block
        smaller = line.relation.sides[-1 if line.relation.operators[0] in (">", ">=") else 0]
        try:
            written = next((n for n in walk(smaller) if isinstance(n, syntax.Supremum)), None)
            if written is None:
                raise InputError("there is no sup on the smaller side")
            problem = self.problems.posed(written, setting.world, setting.scalars)
            candidates = [c for c, _ in self.suprema(setting.judge).feasible(problem)]
        except (InputError, UndecidedError) as error:
            for subject in line.block.subjects:
                self._record(subject, setting, no_value(error))
            return
        if line.block.builds:
            small = [c for c in candidates if c.world.size(c.names) <= _BUILT_SAMPLE_SIZE]
            drawn = [c for c in small[_BUILT_SAMPLES - 1 :] if c.origin.startswith("random")]
            most = 1 if setting.silent else _BUILT_SAMPLES
            candidates = [*small[: _BUILT_SAMPLES - 1], *drawn, *small[_BUILT_SAMPLES - 1 :]][:most]
        self._sample(line.block, setting, candidates)

    def _sample(self, block: Block, setting: Setting, candidates: Iterable[Candidate]) -> None:
        name = block.variable
        if name in setting.world.variables:
            taken = Decision(Verdict.UNDECIDED, reason=f"the name {name} is already taken")
            for subject in block.subjects:
                self._record(subject, setting, taken)
            return
        for candidate in candidates:
            world = setting.world.adopt(name, candidate.world, candidate.names)
            samples = (*setting.samples, f"{name} is {candidate.origin}")
            self._lines(block.lines, replace(setting, world=world, samples=samples))

    def decide(
        self, comparisons: Sequence[Comparison], setting: Setting, *, argued: bool = False
    ) -> tuple[Decision, list[Comparison]]:
        """Decide some relations together, and return them with a number in place of each sup."""
        decisions, shown = [], []
        for comparison in comparisons:
            if not self.problems.within(comparison.slack):
                decisions.append(setting.judge.decide(comparison, proved=setting.proved))
                if not self.problems.within(comparison.left):
                    shown.append(comparison)
                continue
            found = [self._inequality(i, setting, argued) for i in inequalities(comparison)]
            decision = together([decision for decision, _ in found])
            decisions.append(decision)
            sides = next(sides for d, sides in found if d.verdict is decision.verdict)
            if sides:
                shown.append(replace(sides, relation=comparison.relation))
        return together(decisions), shown if len(shown) == len(comparisons) else []

    def _inequality(self, inequality: Comparison, setting: Setting, argued: bool) -> Finding:
        """Decide by mechanisms if they can, and else by what is proved."""
        if self._deadline.passed:
            return _OUT_OF_TIME, None
        suprema = self.suprema(setting.judge)
        decision, shown = suprema.by_mechanisms(inequality)
        if decision.verdict is Verdict.UNDECIDED and setting.proof:
            self.gather_witnesses(setting.proof.citations, setting)
            decision, shown = suprema.by_mechanisms(inequality)
        if decision.verdict is not Verdict.UNDECIDED:
            return decision, shown
        if setting.proved:
            return Decision(Verdict.HOLDS, GENERAL_PROOF), None
        if setting.proof:
            self.learn([syntax.Cite(name) for name in self.script.proofs], setting)
        if found := suprema.by_bounds(inequality):
            return found
        return (Decision(Verdict.SAMPLED, "its block"), None) if argued else (decision, shown)

    def gather_witnesses(self, citations: Iterable[syntax.Cite], setting: Setting) -> None:
        """Build the witnesses of the cited theorems that apply, and of those that they cite."""
        for proof, cited in self._instances("citations", citations, setting):
            self.gather_witnesses(proof.citations, cited)
            if self._first_time("witnesses", proof, cited.scalars, cited.judge):
                with suppress(LimitError):
                    self._lines(proof.lines, cited)
                self._sample_blocks()

    def learn(self, citations: Iterable[syntax.Cite], setting: Setting) -> None:
        """Take bounds on sups from the cited theorems that are proved and apply."""
        proved = [
            cite
            for cite in citations
            if cite.id in self.script.proofs and self.script.proofs[cite.id].subject in self.proved
        ]
        for proof, cited in self._instances("bounds", proved, setting):
            for comparison in self.problems.comparisons(
                proof.conclusion, self.table, cited.scalars
            ):
                self.suprema(setting.judge).learn(comparison, proof.id)

    def _instances(
        self, purpose: str, citations: Iterable[syntax.Cite], setting: Setting
    ) -> Iterable[tuple[Proof, Setting]]:
        """Yield each cited theorem that is about a sup and whose hypotheses all hold, once."""
        for cite in citations:
            proof = self.script.proofs.get(cite.id)
            try:
                if not proof or not proof.is_about_a_sup:
                    continue
                scalars = self.bound(cite, setting)
                if not self._first_time(purpose, proof, scalars, setting.judge):
                    continue
                if not set(scalars_of(proof.conclusion)) <= set(scalars):
                    continue
                hypotheses = [
                    comparison
                    for hypothesis in proof.hypotheses
                    for comparison in self.problems.comparisons(hypothesis, self.table, scalars)
                ]
                decision, _ = self.decide(hypotheses, Setting(self.table, scalars, setting.judge))
            except (InputError, UndecidedError):
                continue
            if decision.verdict is Verdict.HOLDS:
                yield proof, Setting(self.table, scalars, setting.judge, proof, silent=True)

    def bound(self, cite: syntax.Cite, setting: Setting) -> Scalars:
        """Return the parameters as a citation sets them."""
        world, scalars = setting.world, setting.scalars
        values = {b.name: self.problems.value(b.value, world, scalars) for b in cite.bindings}
        return {**scalars, **values}

    def _first_time(self, purpose: str, proof: Proof, scalars: Scalars, judge: Judge) -> bool:
        values = frozenset((name, form_of(value)) for name, value in scalars.items())
        key = (purpose, proof, judge, values)
        new = key not in self._done
        self._done.add(key)
        return new


def no_value(error: InputError | UndecidedError) -> Decision:
    return Decision(Verdict.UNDECIDED, reason=getattr(error, "cause", str(error)))
