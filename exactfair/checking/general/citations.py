"""From a `by` list to the facts that a goal may use, and from those to a fact for the goal.

Nothing here can make a fact. Whatever an oracle proposes goes through the kernel's rules.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from exactfair.checking.general.frames import Exported, Frame, Refusal, resting_on, suggestion
from exactfair.errors import LimitError, UndecidedError
from exactfair.kernel import rules
from exactfair.kernel.context import Context, RuleError
from exactfair.kernel.inference import Answer, Oracle, Question, follow
from exactfair.kernel.lemmas import Copy, Mixture, variables_of
from exactfair.kernel.reading import Condition, domain_of
from exactfair.kernel.rules import Fact
from exactfair.kernel.terms import BOUND, Claim, Names, Term
from exactfair.language import syntax
from exactfair.language.printer import to_text
from exactfair.progress import Deadline

_MOST_INSTANCE_VARIABLES = 7
"""A lemma's identity is offered for every subset of this many variables, and no more."""


@dataclass
class Support:
    """What a line cites. Lemmas and `for any` steps become facts only once the goal is known."""

    frame: Frame
    facts: list[Fact] = field(default_factory=list)
    lemmas: list[str] = field(default_factory=list)
    for_any: list[tuple[Exported, dict[str, Term]]] = field(default_factory=list)
    cases: list[Term] = field(default_factory=list)

    def offers(self, goal: Claim) -> Iterator[list[Fact]]:
        """Yield the facts with the likely instances, then with all that are worth a try."""
        likely = self._instances(goal, every=False)
        yield likely
        if self.lemmas or self.for_any:
            every = self._instances(goal, every=True)
            if {fact.claim for fact in every} != {fact.claim for fact in likely}:
                yield every

    def _instances(self, goal: Claim, *, every: bool) -> list[Fact]:
        context, facts = self.frame.context, list(self.facts)
        mentioned = goal.term.variables.union(*(fact.claim.term.variables for fact in facts))
        for exported, values in self.for_any:
            name = str(exported.arbitrary)
            for members in self._tuples(name, mentioned, every=every):
                found = rules.instantiate(context, exported.theorem, values, {name: members}, [])
                facts += found[: exported.stated]
        mentioned = mentioned.union(*(fact.claim.term.variables for fact in facts))
        mentioned = mentioned.union(*(variables_of(context.lemma_of(n)) for n in self.lemmas))
        mentioned = mentioned.union(self.lemmas)
        # What a later lemma says shows which instances of an earlier one matter.
        for name in sorted(self.lemmas, key=context.variables.index, reverse=True):
            conditions = self.frame.takes[name] or ()
            others = tuple(other for other in context.admissible(name) if other in mentioned)
            terms = [goal.term, *(fact.claim.term for fact in facts)]
            for subset in _subsets(context, name, others, None if every else terms):
                facts += rules.by_lemma(context, name, subset, conditions)
            if every or not isinstance(context.lemma_of(name), Mixture):
                facts.append(rules.independence(context, name, others, conditions))
        return facts

    def _tuples(self, name: str, mentioned: frozenset[str], *, every: bool) -> list[Names]:
        """Return what to put for the variable of a `for any`: first the one of the same name."""
        frame = self.frame
        if name in frame.variables and not every:
            return [frame.scope.variables([name])]
        tuples = (frame.scope.variables([other]) for other in frame.variables)
        return [members for members in tuples if mentioned.issuperset(members)]


def _subsets(context: Context, name: str, others: Names, terms: list[Term] | None) -> list[Names]:
    """Return the tuples at which to state a lemma: those beside `name` in some terms, or all."""
    lemma = context.lemma_of(name)
    if isinstance(lemma, Copy):
        others, terms = lemma.given, None
    elif not isinstance(lemma, Mixture):
        return [()]
    if terms is None and len(others) <= _MOST_INSTANCE_VARIABLES:
        return [subset for size in range(len(others) + 1) for subset in combinations(others, size)]
    atoms = (atom for term in terms or () for atom in term.nested_atoms() if atom.kind == "H")
    beside = (tuple(n for n in others if n in atom.names) for atom in atoms if name in atom.names)
    return list(dict.fromkeys([(), *beside, *([] if terms else [others])]))


@dataclass(frozen=True)
class Stuck:
    """A goal that did not follow, and a way to try it again with more citations."""

    goal: Claim
    support: Support
    may_use_earlier: bool = False


@dataclass
class Asker:
    """Puts goals to an oracle, has the kernel follow its answers, and keeps those that it used."""

    oracle: Oracle
    deadline: Deadline
    explain: Callable[[str, Stuck], Refusal] = lambda reason, stuck: Refusal(reason)
    answers: dict[Answer, None] = field(default_factory=dict)

    def prove(self, goal: Claim, support: Support, reason: str, *, earlier: bool = False) -> Fact:
        """Return the goal as a fact, or refuse for this `reason`. `earlier` admits every fact."""
        if fact := self.attempt(goal, support, earlier=earlier):
            return fact
        raise self.explain(reason, Stuck(goal, support, earlier))

    def attempt(self, goal: Claim, support: Support, *, earlier: bool = False) -> Fact | None:
        """Return the goal as a fact, if it follows."""
        frame = support.frame
        background = frame.earlier_facts() if earlier else []
        sound = [fact for fact in background if not fact.gaps]
        for extra in (sound, background) if len(sound) < len(background) else (sound,):
            for cited in support.offers(goal):
                offered = ([], [*cited, *extra]) if earlier else (cited, [])
                if fact := self._ask(goal, support, *offered):
                    return fact
        return None

    def _ask(
        self, goal: Claim, support: Support, cited: list[Fact], background: list[Fact]
    ) -> Fact | None:
        if self.deadline.passed:
            raise UndecidedError("the time limit was reached")
        frame = support.frame
        terms = [goal.term, *(fact.claim.term for fact in (*cited, *background))]
        wanted = dict.fromkeys(claim for term in terms for claim in domain_of(term))
        domains = [frame.domains[claim] for claim in wanted if claim in frame.domains]
        tuples = (frame.scope.variables([name]) for name in reversed(frame.variables))
        question = Question(
            goal,
            _claims(cited),
            tuple(support.cases),
            _claims(background),
            _claims(domains),
            tuple(tuples) if goal.sign == "defined" else (),
        )
        # Of two facts with one claim, the one that rests on less comes last and is kept.
        ranked = sorted((*domains, *background, *cited), key=lambda f: -len(f.gaps))
        facts = {fact.claim: fact for fact in ranked}
        try:
            inference = self.oracle.answer(question, self.deadline)
            if inference is None:
                return None
            fact = follow(frame.context, inference, facts)
            if fact.claim != goal:
                raise RuleError("the inference concludes something other than the goal")
        except LimitError as error:
            raise UndecidedError(error.cause) from None
        except RuleError as error:
            raise UndecidedError(f"the kernel refused an inference: {error}") from None
        uses = tuple(sorted(inference.givens & question.claims))
        self.answers[Answer(goal, uses, tuple(sorted(question.variables)), inference)] = None
        return fact

    def in_domain(self, needs: Iterable[Condition], support: Support) -> list[Fact]:
        """Return a fact for each domain condition. These may use any earlier fact."""
        frame, facts = support.frame, []
        for claim, node in needs:
            if BOUND in claim.term.variables:
                facts.append(self._at_any_variable(claim, node, support))
                continue
            if claim not in frame.domains or frame.domains[claim].gaps:
                reason = _outside_domain(claim, node)
                frame.domains[claim] = self.prove(claim, support, reason, earlier=True)
            facts.append(frame.domains[claim])
        return facts

    def _at_any_variable(self, claim: Claim, node: syntax.Expression, support: Support) -> Fact:
        """Prove a condition from the body of a sup, whatever variable the sup is taken at."""
        frame = support.frame
        name = "'" * (1 + max(map(len, frame.context.variables), default=0))
        anywhere = replace(support, frame=frame.inside(Context(frame.context, (name,))))
        goal = claim.substitute({}, {BOUND: (name,)})
        if fact := self.attempt(goal, anywhere, earlier=True):
            return fact
        raise Refusal(f"{_outside_domain(claim, node)}, for every variable of the sup")

    def gather(
        self, frame: Frame, by: Sequence[syntax.Citation], needs: list[Condition]
    ) -> Support:
        """Return what some citations provide. The hypotheses of cited theorems are proved here."""
        support = Support(frame)
        theorems = []
        for citation in by:
            if isinstance(citation, syntax.Cases):
                support.cases.append(frame.term(citation.expression, needs))
            elif isinstance(citation, syntax.CiteLemma):
                support.lemmas.append(_taken_by(frame, citation))
            elif citation.id in frame.labels:
                support.facts += _labelled(frame, citation)
            else:
                theorems.append(citation)
        for citation in theorems:
            self._instantiate(citation, support, needs)
        return support

    def _instantiate(self, cite: syntax.Cite, support: Support, needs: list[Condition]) -> None:
        frame = support.frame
        exported = _exported(frame, cite)
        values, variables = _bindings(frame, cite, exported, needs)
        if exported.arbitrary is not None and exported.arbitrary not in variables:
            if variables:
                raise Refusal(f"{to_text(cite)} must also say what {exported.arbitrary} stands for")
            support.for_any.append((exported, values))
            return
        hypotheses = []
        for written, claims in exported.assumptions:
            reason = f"the hypothesis {to_text(written)} of {to_text(cite)} is unproved"
            for claim in claims:
                goal = claim.substitute(values, variables)
                hypotheses.append(self.prove(goal, support, reason, earlier=True))
        facts = rules.instantiate(frame.context, exported.theorem, values, variables, hypotheses)
        support.facts += facts[: exported.stated]
        for fact in facts[exported.stated :]:
            frame.domains.setdefault(fact.claim, fact)


def _claims(facts: Iterable[Fact]) -> tuple[Claim, ...]:
    return tuple(dict.fromkeys(fact.claim for fact in facts))


def _outside_domain(claim: Claim, node: syntax.Expression) -> str:
    if claim.sign == "defined":
        return f"{to_text(node)} is not shown to have a feasible variable and a bound"
    if claim.sign == "!=":
        return f"the divisor in {to_text(node)} is not shown to be non-zero"
    wanted = "positive" if claim.sign == ">" else "between 0 and 1"
    return f"the argument of {to_text(node)} is not shown to be {wanted}"


def _taken_by(frame: Frame, citation: syntax.CiteLemma) -> str:
    name = citation.variable
    frame.members([name])
    if name not in frame.takes:
        raise Refusal(f"{to_text(citation)} is cited, but no lemma made {name}")
    lemma = frame.context.lemma_of(name).name
    if lemma != citation.lemma:
        raise Refusal(f"{name} was not made by {citation.lemma}", f"cite {lemma}({name})")
    return name


def _labelled(frame: Frame, cite: syntax.Cite) -> tuple[Fact, ...]:
    facts = frame.labels[cite.id]
    if cite.bindings:
        raise Refusal(f"{cite.id} is not a theorem, so it takes no {{...}}")
    if facts is None:
        raise UndecidedError(resting_on([cite.id]))
    return facts


def _exported(frame: Frame, cite: syntax.Cite) -> Exported:
    if cite.id not in frame.exported:
        raise Refusal(
            f"{cite.id} is cited, but no finished step or theorem in scope has that name",
            suggestion(cite.id, [*frame.labels, *frame.exported]),
        )
    exported = frame.exported[cite.id]
    if exported is None:
        raise UndecidedError(resting_on([cite.id]))
    return exported


def _bindings(
    frame: Frame, cite: syntax.Cite, exported: Exported, needs: list[Condition]
) -> tuple[dict[str, Term], dict[str, Names]]:
    """Return the values that a citation gives to parameters, and those that it gives to variables."""
    values, variables = {}, {}
    for binding in cite.bindings:
        if binding.name in exported.theorem.context.variables:
            if not isinstance(binding.value, syntax.Name):
                raise Refusal(
                    f"{binding.name} is a variable of {cite.id}, so its value must be one",
                    "name a tuple first, as in: take W = (X, Y)",
                )
            variables[binding.name] = frame.members([binding.value.name])
        elif binding.name in frame.parameters:
            values[binding.name] = frame.term(binding.value, needs)
        else:
            raise Refusal(f"{cite.id} has no parameter or variable {binding.name}")
    return values, variables
