from collections.abc import Iterator
from typing import Annotated

import typer
from msgspec.structs import replace

from findings.actions.track.list import list_findings
from findings.cli.invocation import FINDING_FORMATS, Invocation, command
from findings.cli.lines import finding_lines, tally
from findings.cli.terminal import styled
from findings.model.finding import Finding, is_quiet
from findings.model.vocabulary import State
from findings.query.select import Selection
from findings.text.printable import counted

app = typer.Typer()


@command(app, "list", example="findings list shop/ --severity high,critical", formats=FINDING_FORMATS)
def list_command(
    cli: Invocation,
    selection: Selection,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH...", help="Files, folders or globs.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also resolved, dismissed and baseline ones.")
    ] = False,
    baseline: Annotated[
        bool, typer.Option("--baseline", help="List the baseline, not just its count.")
    ] = False,
) -> None:
    """List findings, with what needs action first. By default: reappeared, pending and open."""
    selection = replace(selection, paths=[*selection.paths, *(paths or ())])
    findings = list_findings(cli.ws, selection, everything=everything)
    cli.emit_findings(findings, lambda: _lines(findings, fold_baseline=not (everything or baseline)))


def _lines(findings: list[Finding], *, fold_baseline: bool) -> Iterator[str]:
    listed: list[Finding] = []
    folded: list[Finding] = []
    for finding in findings:
        quiet = fold_baseline and is_quiet(finding)
        (folded if quiet else listed).append(finding)
    for finding in listed:
        yield from finding_lines(finding, why=finding.state is not State.OPEN)
    if listed:
        yield f"\n{counted(len(listed), 'finding')}: {tally(listed)}."
    if folded:
        yield f"Baseline: {tally(folded)}; `--baseline` lists them."
    if not findings:
        yield "No findings to list."
    if outdated := sum(finding.outdated for finding in findings):
        changed = f"The code of {counted(outdated, 'finding')} has changed since the last run"
        yield styled(f"{changed}; run `findings revalidate`.", "yellow")
