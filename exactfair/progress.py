"""How long work reports on itself and when it stops. The library never prints."""

import math
import time
from collections.abc import Callable

Progress = Callable[[str], None]
"""Called with one line that says what is happening now."""


def silent(message: str) -> None:
    """Ignore a progress message."""


class Deadline:
    """A moment after which a search should give up; `None` seconds means never."""

    def __init__(self, seconds: float | None = None) -> None:
        self._end = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        """Seconds left, which may be infinite and is never negative."""
        return max(0.0, self._end - time.monotonic())

    @property
    def passed(self) -> bool:
        return self.remaining == 0
