"""The `exactfair` command. Each subcommand is a module of its name, loaded only when it is run."""

import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from exactfair.cli.common import BAD_INPUT, UNDECIDED
from exactfair.errors import InputError, UndecidedError
from exactfair.reports.terminal import plain_lines

COMMANDS = {
    "check": "Check proof files; with none, the bundled paper.",
    "prove": "Prove or refute one relation.",
    "eval": "Give the exact value of an expression.",
    "bounds": "Evaluate Theorems 1 and 2 on a table.",
    "design": "Build the mechanism behind a bound.",
    "regimes": "Find where each bound is best, along one parameter.",
    "optimum": "Enclose the true optimum g(r).",
    "audit": "Decide the fairness of decisions or a representation.",
    "apply": "Add a column Y to records, sampled from a mechanism.",
    "example": "Write a worked example in LaTeX, Markdown or HTML.",
    "verify": "Recheck a certificate.",
}
_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
"""A table is millions of tuples with no cycles, which the default would scan over and over."""


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"exactfair.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""\b
Examples:
  exactfair check
  exactfair eval "I(S;T|X)"
  exactfair prove "I(X;Z) <= I(X;Y)" --given "X -> Y -> Z"
  exactfair optimum data.csv -S sex -X education -T income --rate 1/2

\b
Exit status:
  0 done, proved or holds    1 refuted, failed or invalid
  2 bad input                3 undecided""",
)
@click.version_option(package_name="exactfair")
def exactfair() -> None:
    """Exact verification of information-theoretic fairness.

    Where FILE is left out, the 1973 Berkeley admissions table is used.
    """


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A label may not fit the terminal.
    try:
        return int(exactfair.main(arguments, "exactfair", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except InputError as error:
        click.echo(f"Error: {plain_lines(str(error))}", err=True)
        return BAD_INPUT
    except UndecidedError as error:
        click.echo(f"Undecided: {plain_lines(str(error))}", err=True)
        return UNDECIDED
    except MemoryError:
        click.echo("Error: this input needs more memory than is available", err=True)
        return BAD_INPUT
    except click.Abort:
        click.echo("Interrupted.", err=True)
        return _INTERRUPTED
