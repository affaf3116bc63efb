from typing import Annotated

import typer

from findings.cli import options
from findings.cli.intake_lines import emit_imported
from findings.cli.invocation import Invocation, command

app = typer.Typer()


@command(app, "scan", example="findings scan shop/ --rule python-eval")
def scan(
    cli: Invocation,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH...", help="Files, folders or globs; by default all.")
    ] = None,
    rules: Annotated[
        list[str] | None,
        typer.Option("--rule", metavar="ID", help="Run only this rule, and no scanner; may be repeated."),
    ] = None,
    no_scanners: Annotated[
        bool, typer.Option("--no-scanners", help="Leave out the scanners that the config names.")
    ] = False,
    baseline: options.Baseline = False,
    base: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Use this branch's config, as a pull request's gate does."),
    ] = None,
    dry_run: options.DryRun = False,
) -> None:
    """Run the rules and the config's scanners, record what is new, and recognise what is known."""
    from findings.actions.transfer import scan as scan_action

    imported = scan_action.scan(
        cli.ws,
        paths or (),
        rules=rules or (),
        scanners=not no_scanners,
        baseline=baseline,
        base=base,
        dry_run=dry_run,
    )
    emit_imported(cli, imported, dry_run=dry_run)
