import typer

from findings.actions.decide import review
from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import each_with_why

app = typer.Typer()


@command(app, "address", example="findings address F-7k3m")
def address(cli: Invocation, ids: options.Ids, note: options.Note = None) -> None:
    """Say "I believe this is fixed". It stays pending until its proof agrees."""
    findings = review.address(cli.ws, ids, note=note)
    cli.emit_findings(findings, lambda: each_with_why(findings), batch=cli.ws.batch)
