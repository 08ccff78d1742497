"""What a replay is given, and what each of its lines is read in."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from exactfair.checking.replay.protocols import Decision, World
from exactfair.checking.replay.script import Proof
from exactfair.checking.results import Subject
from exactfair.constructions.peeling import MapSearch
from exactfair.errors import InputError, UndecidedError
from exactfair.numbers import Value
from exactfair.progress import Deadline, Progress
from exactfair.verdict import Verdict

Scalars = Mapping[str, Value]

OUT_OF_TIME = Decision(Verdict.UNDECIDED, reason="the time limit was reached")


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
    proof: Proof | None = None
    proved: bool = False
    """Whether the line is proved in general, with all that it rests on."""
    samples: tuple[str, ...] = ()
    """What each `for any` variable is."""
    silent: bool = False
    """Whether the theorem is read only for its witnesses."""


def no_value(error: InputError | UndecidedError) -> Decision:
    """Return the decision on something that could not be evaluated or built."""
    return Decision(Verdict.UNDECIDED, reason=getattr(error, "cause", str(error)))
