from typing import Annotated

import typer
from msgspec.structs import replace

from findings.actions.decide import dismiss as dismiss_action
from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import decided_lines
from findings.model.errors import FindingsError
from findings.model.vocabulary import Reason
from findings.query.select import Selection

app = typer.Typer()


@command(
    app, "dismiss", example='findings dismiss F-7k3m --reason accepted-risk --note "Admins only" --until 90d'
)
def dismiss(
    cli: Invocation,
    selection: Selection,
    ids: options.OptionalIds = None,
    reason: Annotated[
        str | None, typer.Option("--reason", metavar="REASON", help=f"Required: {', '.join(Reason)}.")
    ] = None,
    note: options.Note = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="Its last day: YYYY-MM-DD, or a period such as 90d.")
    ] = None,
    dry_run: options.DryRun = False,
) -> None:
    """Take findings off the list, with a recorded reason. They are still followed and proved."""
    if reason is None:
        raise FindingsError("A dismissal needs a reason.", f"Add --reason with one of: {', '.join(Reason)}.")
    target = replace(selection, ids=ids or ())
    findings = dismiss_action.dismiss(
        cli.ws, target, reason=Reason.parse(reason), note=note, until=until, dry_run=dry_run
    )
    batch = cli.ws.batch if findings and not dry_run else None
    cli.emit_findings(findings, lambda: decided_lines(findings, dry_run=dry_run), batch=batch)
