from typing import Annotated

import typer

from findings.actions.duplicates import split as split_action
from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import each_with_why
from findings.model.errors import FindingsError

app = typer.Typer()


@command(app, "split", example="findings split F-7k3m --wording 2")
def split(
    cli: Invocation,
    finding: options.Id,
    wording: Annotated[
        int | None, typer.Option(metavar="N", help="Its number in `show`. Needed if there are several.")
    ] = None,
    at: Annotated[
        str | None, typer.Option(metavar="PLACE", help="Its place. By default, where the wording pointed.")
    ] = None,
    other: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="ID",
            help="Instead, say that this finding, which is perhaps the same, is another problem.",
            autocompletion=options.complete_id,
        ),
    ] = None,
) -> None:
    """Take a wrongly merged wording out of a finding, as a finding of its own."""
    if other is None:
        findings = [split_action.split(cli.ws, finding, wording=wording, at=at)]
    elif wording is None and at is None:
        findings = split_action.keep_apart(cli.ws, finding, other)
    else:
        raise FindingsError("--from cannot be combined with --wording or --at.", "Give one or the other.")
    created = [findings[0].id] if other is None else []
    cli.emit_findings(findings, lambda: each_with_why(findings), created=created, batch=cli.ws.batch)
