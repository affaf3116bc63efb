import typer

from findings.actions.decide import dismiss
from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import each_with_why

app = typer.Typer()


@command(app, "reopen", example='findings reopen F-7k3m --note "The export path still has it"')
def reopen(cli: Invocation, ids: options.Ids, note: options.Note = None) -> None:
    """End a dismissal, or say that a resolved finding was closed too early."""
    findings = dismiss.reopen(cli.ws, ids, note=note)
    cli.emit_findings(findings, lambda: each_with_why(findings), batch=cli.ws.batch)
