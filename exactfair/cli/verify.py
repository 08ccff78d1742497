"""`exactfair verify`."""

import click

from exactfair.cli.common import DONE, NEGATIVE, emit_json, json_option
from exactfair.reports.terminal import plain_lines


@click.command(
    epilog="""\b
Example:
  exactfair optimum --rate 1/2 --certificate optimum.json
  exactfair verify optimum.json"""
)
@click.argument("certificate")
@json_option
def command(certificate: str, as_json: bool) -> int:
    """Recheck a CERTIFICATE with no solver, and print the claim that it establishes."""
    from exactfair.certificates.verify import verify

    result = verify(certificate)
    if as_json:
        emit_json(vars(result))
    elif result.valid:
        click.echo(plain_lines(f"Valid {result.kind} certificate.\n{result.claim}"))
    else:
        click.echo(plain_lines(f"Invalid {result.kind} certificate: {result.reason}"))
    return DONE if result.valid else NEGATIVE
