from collections.abc import Iterator
from typing import Annotated

import typer
from msgspec.structs import replace

from findings.actions.track.list import Listing, listing
from findings.cli.invocation import FINDING_FORMATS, Invocation, command
from findings.cli.lines import elsewhere_line, finding_lines, tally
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
    elsewhere: Annotated[
        bool,
        typer.Option("--elsewhere", help="List the findings of other branches, and where each was seen."),
    ] = False,
) -> None:
    """List findings, with what needs action first. By default: reappeared, pending and open."""
    selection = replace(selection, paths=[*selection.paths, *(paths or ())])
    result = listing(cli.ws, selection, everything=everything, elsewhere=elsewhere)

    def lines() -> Iterator[str]:
        if elsewhere:
            return _elsewhere_lines(result.findings)
        return _lines(result, fold_baseline=not (everything or baseline))

    cli.emit_findings(result.findings, lines, stale=result.stale, elsewhere=result.elsewhere)


def _elsewhere_lines(findings: list[Finding]) -> Iterator[str]:
    for finding in findings:
        yield from finding_lines(finding)
    if findings:
        yield f"\nNot in this checkout: {counted(len(findings), 'finding')}, last seen as {tally(findings)}."
    else:
        yield "No findings are elsewhere."


def _lines(result: Listing, *, fold_baseline: bool) -> Iterator[str]:
    findings = result.findings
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
    if result.stale > sum(bool(each.dismissal and each.dismissal.stale) for each in findings):
        stale = counted(result.stale, "dismissal is", "dismissals are")
        yield styled(f"{stale} stale: the code has changed since. See `findings list --stale`.", "yellow")
    if result.elsewhere:
        yield elsewhere_line(result.elsewhere)
