from typing import Annotated

import typer
from msgspec.structs import replace

from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import decided_lines
from findings.model.errors import FindingsError
from findings.model.vocabulary import Verdict
from findings.tracker import reviewing, showing
from findings.tracker.selection import Selection

app = typer.Typer()


@command(app, "review", example='findings review F-7k3m --verdict gone --note "Validated in the form now"')
def review(
    cli: Invocation,
    selection: Selection,
    ids: options.OptionalIds = None,
    verdict: Annotated[
        str | None,
        typer.Option("--verdict", metavar="VERDICT", help="`holds` or `gone`, on the code as it stands."),
    ] = None,
    note: options.Note = None,
    dry_run: options.DryRun = False,
) -> None:
    """Give a person's verdict. Without one, walk through what is pending."""
    target = replace(selection, ids=ids or ())
    if verdict is not None:
        findings = reviewing.review(
            cli.ws, target, verdict=Verdict.parse(verdict), note=note, dry_run=dry_run
        )
        batch = cli.ws.batch if findings and not dry_run else None
        cli.emit_findings(findings, lambda: decided_lines(findings, dry_run=dry_run), batch=batch)
    elif ids:
        raise FindingsError("A review needs a verdict.", "Add --verdict holds or --verdict gone.")
    elif cli.format == "json":
        cli.emit_findings(showing.awaiting_review(cli.ws, target), lambda: ())
    else:
        from findings.cli.walk import walk

        walk(cli, showing.awaiting_review(cli.ws, target), dry_run=dry_run)
