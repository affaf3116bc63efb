import sys
from typing import Annotated

import typer

from findings.cli import options
from findings.cli.intake_lines import emit_imported
from findings.cli.invocation import Invocation, command
from findings.model.errors import FindingsError

app = typer.Typer()


@command(app, "import", example="findings import ruff.sarif --scope .")
def import_command(
    cli: Invocation,
    file: Annotated[
        str | None, typer.Argument(metavar="FILE|-", help="The report; `-` is standard input.")
    ] = None,
    scope: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="What the scanner has read, clean files too; may be repeated."),
    ] = None,
    source_root: Annotated[
        str | None, typer.Option(metavar="DIR", help="Where the report's paths start, here or elsewhere.")
    ] = None,
    baseline: options.Baseline = False,
    tool: Annotated[
        str | None, typer.Option(metavar="NAME", help="The scanner, for a report that names none.")
    ] = None,
    agent: options.Agent = None,
    input_format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="sarif, rdjson, codeclimate, checkstyle, lines, csv or native; by default it is detected.",
        ),
    ] = None,
    partial: Annotated[
        bool,
        typer.Option("--partial", help="The report has only some results, as of a diff; it closes nothing."),
    ] = False,
    category: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Keeps apart one tool's runs with different rules or targets."),
    ] = None,
    pull_request: Annotated[
        int | None, typer.Option("--pr", min=1, metavar="N", help="Take a pull request's review comments.")
    ] = None,
    authors: Annotated[
        list[str] | None, typer.Option("--author", metavar="NAME", help="With --pr: only theirs.")
    ] = None,
    dry_run: options.DryRun = False,
) -> None:
    """Record the findings in a scanner's report, a table, JSON or YAML, an export, or in review comments."""
    from findings.actions.transfer.import_ import import_pull_request, import_report

    if pull_request is not None:
        if (
            file
            or scope
            or source_root
            or baseline
            or tool
            or agent
            or input_format
            or partial
            or category
            or dry_run
        ):
            raise FindingsError("--pr takes no file, and no option but --author.", "Import them one by one.")
        imported = import_pull_request(cli.ws, pull_request, authors=authors or ())
    elif authors:
        raise FindingsError("--author chooses among review comments.", "Add --pr, or did you mean --agent?")
    elif file is None:
        raise FindingsError("There is nothing to import.", "Name a file, `-` for standard input, or --pr.")
    else:
        imported = import_report(
            cli.ws,
            sys.stdin.buffer if file == "-" else file,
            scope=scope or (),
            source_root=source_root,
            baseline=baseline,
            tool=tool,
            agent=agent,
            input_format=input_format,
            partial=partial,
            category=category,
            dry_run=dry_run,
        )
    emit_imported(cli, imported, dry_run=dry_run)
