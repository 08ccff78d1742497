"""What each construction promises, as relations that can be measured on any joint law."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from exactfair.distributions.labels import Names, as_names
from exactfair.distributions.source import EntropySource
from exactfair.numbers import Value, binary_entropy, log2

_Tuple = tuple[str, ...]


@dataclass(frozen=True)
class Postcondition:
    """One relation that a lemma promises, with both sides measured."""

    text: str
    left: Value
    relation: Literal["=", "<="]
    right: Value

    @property
    def met(self) -> bool:
        return self.left == self.right if self.relation == "=" else self.left <= self.right


def unmet(postconditions: Iterable[Postcondition]) -> list[str]:
    """Return the text of each postcondition that is false."""
    return [condition.text for condition in postconditions if not condition.met]


def _listed(*groups: _Tuple) -> str:
    return ",".join(dict.fromkeys(name for group in groups for name in group)) or "()"


def of_frl(law: EntropySource, new: str, target: Names, source: Names) -> list[Postcondition]:
    """Return the postconditions of `new = frl(target from source)`."""
    target, source = as_names(target), as_names(source)
    leak = law.mutual_information(new, source)
    doubt = law.entropy(target, (new, *source))
    return [
        Postcondition(f"I({new};{_listed(source)}) = 0", leak, "=", Value(0)),
        Postcondition(f"H({_listed(target)}|{_listed((new,), source)}) = 0", doubt, "=", Value(0)),
    ]


def of_sfrl(
    law: EntropySource, new: str, target: Names, source: Names, given: Names = ()
) -> list[Postcondition]:
    """Return the postconditions of `new = sfrl(target from source given given)`."""
    target, source, given = as_names(target), as_names(source), as_names(given)
    excess = law.mutual_information(source, new, target + given)
    bound = log2(law.mutual_information(source, target, given) + 1) + 4
    shared = f"{_listed(source)};{_listed(target)}" + (f"|{_listed(given)}" if given else "")
    text = f"I({_listed(source)};{new}|{_listed(target, given)}) <= log2(I({shared}) + 1) + 4"
    return [*of_frl(law, new, target, source + given), Postcondition(text, excess, "<=", bound)]


def of_mix(
    law: EntropySource, new: str, source: Names, otherwise: Names, keep: Value, others: Names
) -> list[Postcondition]:
    """Return the postconditions of a mixture or an erasure, for the earlier variables `others`."""
    source, otherwise, others = as_names(source), as_names(otherwise), as_names(others)
    conditions = []
    for beside in ((), others):
        mixed = keep * law.entropy(beside + source) + (1 - keep) * law.entropy(beside + otherwise)
        text = (
            f"H({_listed(beside, (new,))}) = h(keep) + keep*H({_listed(beside, source)})"
            f" + (1 - keep)*H({_listed(beside, otherwise)})"
        )
        measured = law.entropy((*beside, new))
        conditions.append(Postcondition(text, measured, "=", binary_entropy(keep) + mixed))
    return conditions


def of_copy(
    law: EntropySource, new: str, target: Names, given: Names, others: Names
) -> list[Postcondition]:
    """Return the postconditions of `new = copy(target given given)`, for the earlier `others`."""
    target, given, others = as_names(target), as_names(given), as_names(others)
    conditions = [
        Postcondition(
            f"H({_listed((new,), beside)}) = H({_listed(target, beside)})",
            law.entropy((new, *beside)),
            "=",
            law.entropy(target + beside),
        )
        for beside in ((), given)
    ]
    leak = law.mutual_information(new, others, given)
    text = f"I({new};{_listed(others)}|{_listed(given)}) = 0"
    return [*conditions, Postcondition(text, leak, "=", Value(0))]
