"""Show that an expression is defined at every point of a region."""

from collections.abc import Iterable

from exactfair.errors import UndecidedError
from exactfair.evaluation import DomainError, Requirement
from exactfair.families.decide import decide
from exactfair.families.region import Region
from exactfair.progress import Deadline
from exactfair.verdict import Verdict

_DEFECTS = {
    "!=": "this divides by 0",
    ">": "the argument of log2 is not positive",
    ">=": "the argument of h is outside [0, 1]",
}


def require_defined(
    requirements: Iterable[Requirement], region: Region, deadline: Deadline | None = None
) -> None:
    """Raise `DomainError` with a point where one fails, or `UndecidedError`."""
    for need in requirements:
        decision = decide(need.value, need.relation, region, deadline)
        defect = _DEFECTS[need.relation]
        if decision.verdict is Verdict.REFUTED:
            raise DomainError(f"{defect} at {decision.where}; --where can leave it out", need.place)
        if decision.verdict is Verdict.UNDECIDED:
            raise UndecidedError(f"it is not known whether {defect}: {decision.reason}")
