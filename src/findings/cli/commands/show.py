import typer

from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.tracker import showing

app = typer.Typer()


@command(app, "show", example="findings show F-7k3m")
def show(cli: Invocation, finding: options.Id) -> None:
    """Show a finding: its code, why it is in this state, what would change that, and its history."""
    from findings.cli.detail import render_detail

    detailed = showing.show(cli.ws, finding)
    cli.emit_findings([detailed], lambda: render_detail(detailed))
