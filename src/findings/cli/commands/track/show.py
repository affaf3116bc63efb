from typing import Annotated

import typer

from findings.actions.track import show as show_action
from findings.cli import options
from findings.cli.invocation import Invocation, command

app = typer.Typer()


@command(app, "show", example="findings show F-7k3m")
def show(
    cli: Invocation,
    finding: options.Id,
    bisect: Annotated[
        bool, typer.Option("--bisect", help="Run its test on earlier commits, to find the one responsible.")
    ] = False,
) -> None:
    """Show a finding: its code, why it is in this state, what would change that, and its history."""
    from findings.cli.detail import render_detail

    detailed = show_action.show(cli.ws, finding, bisect=bisect)
    cli.emit_findings([detailed], lambda: render_detail(detailed))
