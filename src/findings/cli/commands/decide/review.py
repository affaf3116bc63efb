from typing import Annotated

import typer
from msgspec.structs import replace

from findings.actions.decide import review as review_action
from findings.actions.decide.audit import audit_sample
from findings.actions.track.show import awaiting_review
from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import decided_lines
from findings.model.errors import FindingsError
from findings.model.vocabulary import Verdict
from findings.query.select import Selection
from findings.text.printable import counted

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
    audit: Annotated[
        int | None,
        typer.Option("--audit", metavar="N", help="Check N closures that proofs made, drawn at random."),
    ] = None,
    dry_run: options.DryRun = False,
) -> None:
    """Give a person's verdict. Without one, walk through what is pending."""
    target = replace(selection, ids=ids or ())
    if audit is not None:
        if verdict is not None or note is not None:
            raise FindingsError(
                "An audit asks about each closure by itself.", "Leave out --verdict and --note."
            )
        _audit(cli, audit, target, dry_run=dry_run)
    elif verdict is not None:
        findings = review_action.review(
            cli.ws, target, verdict=Verdict.parse(verdict), note=note, dry_run=dry_run
        )
        batch = cli.ws.batch if findings and not dry_run else None
        cli.emit_findings(findings, lambda: decided_lines(findings, dry_run=dry_run), batch=batch)
    elif ids:
        raise FindingsError("A review needs a verdict.", "Add --verdict holds or --verdict gone.")
    elif cli.format == "json":
        cli.emit_findings(awaiting_review(cli.ws, target), lambda: ())
    else:
        from findings.cli.walk import walk

        walk(cli, awaiting_review(cli.ws, target), dry_run=dry_run)


def _audit(cli: Invocation, size: int, target: Selection, *, dry_run: bool) -> None:
    sample = audit_sample(cli.ws, size, target)
    if cli.format == "json":
        cli.emit_findings(sample, lambda: ())
    elif not sample:
        cli.say("No closure by a proof is left to check.")
    else:
        from findings.cli.walk import walk

        closures = counted(len(sample), "closure")
        cli.say(f"{closures} drawn at random. `gone` confirms a closure, and `holds` reopens its finding.")
        walk(cli, sample, dry_run=dry_run, audit=True)
