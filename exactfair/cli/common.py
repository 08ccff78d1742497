"""Options, output and exit statuses that the commands share."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from exactfair.limits import MAX_SHOWN_DIGITS
from exactfair.progress import Progress
from exactfair.reports.terminal import plain
from exactfair.verdict import Verdict

DONE, NEGATIVE, BAD_INPUT, UNDECIDED = range(4)
_SECONDS_BETWEEN_LOG_LINES = 2

Callback = TypeVar("Callback", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def output_options(callback: Callback) -> Callback:
    """Add `--json` and `--digits`, passed as `as_json` and `digits`."""
    digits = click.option(
        "--digits",
        type=click.IntRange(1, MAX_SHOWN_DIGITS),
        default=15,
        metavar="N",
        help="Significant digits of each enclosure (default 15).",
    )
    return json_option(digits(callback))


def exit_status(verdict: Verdict) -> int:
    """Return the exit status of a command whose answer is this verdict."""
    if verdict in (Verdict.PROVED, Verdict.HOLDS):
        return DONE
    return NEGATIVE if verdict in (Verdict.REFUTED, Verdict.FAILED) else UNDECIDED


def emit_json(data: Mapping[str, Any]) -> None:
    click.echo(json.dumps(data, indent=2))


def warn(message: str) -> None:
    click.echo(f"Warning: {plain(message)}", err=True)


@contextmanager
def show_progress() -> Iterator[Progress]:
    """Yield a callback that shows progress on standard error: a status line, or a sparse log."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("") as status:
            yield lambda message: status.update(Text(plain(message)))
        return
    last = time.monotonic()

    def log(message: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LOG_LINES:
            last = time.monotonic()
            click.echo(plain(message), err=True)

    yield log
