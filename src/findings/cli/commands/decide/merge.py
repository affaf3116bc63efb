from typing import Annotated

import typer

from findings.actions.decide import merge as merge_action
from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import finding_lines

app = typer.Typer()


@command(app, "merge", example="findings merge F-7k3m --into F-2xw4")
def merge(
    cli: Invocation,
    finding: options.Id,
    into: Annotated[
        str, typer.Option(metavar="ID", help="The finding that stays.", autocompletion=options.complete_id)
    ],
) -> None:
    """Fold a duplicate into another finding. Its id goes on working."""
    survivor = merge_action.merge(cli.ws, finding, into=into)
    cli.emit_findings([survivor], lambda: finding_lines(survivor), batch=cli.ws.batch)
