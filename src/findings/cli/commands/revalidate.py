from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from findings.actions.track import revalidate as revalidate_action
from findings.actions.track.revalidate import Revalidation
from findings.cli import options
from findings.cli.commands.list import elsewhere_line
from findings.cli.invocation import BASIC_FORMATS, FINDING_FORMATS, Invocation, command
from findings.cli.lines import INDENT, finding_lines, state_counts
from findings.cli.terminal import complain, styled
from findings.model.finding import Finding
from findings.model.vocabulary import Severity
from findings.query.select import Selection
from findings.text.printable import counted, one_line

app = typer.Typer()

GATE_FAILED = 1


@command(
    app,
    "revalidate",
    example="findings revalidate --base origin/main --fail-on reappeared,new",
    formats=FINDING_FORMATS,
)
def revalidate(
    cli: Invocation,
    ids: options.OptionalIds = None,
    base: options.BaseRef = None,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(metavar="LIST", help="States, `new`, `stale` or `none`. The default is `reappeared`."),
    ] = None,
    min_severity: Annotated[
        str | None, typer.Option(metavar="LEVEL", help="Fail only for this severity or worse.")
    ] = None,
    changed: Annotated[
        bool, typer.Option("--changed", help="With --base: check only what the branch can have affected.")
    ] = False,
    dry_run: options.DryRun = False,
    skip_tests: Annotated[bool, typer.Option("--skip-tests", help="Leave test proofs out.")] = False,
    jobs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Run N tests side by side.")] = None,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Check one of N shares of the findings.")
    ] = None,
) -> int:
    """Follow each finding to its code, run its proof again, and print what changed.

    It exits 1 when a finding fits `--fail-on`.
    """
    result = revalidate_action.revalidate(
        cli.ws,
        Selection(ids=ids or ()),
        base=base,
        fail_on=fail_on,
        min_severity=options.word(Severity, min_severity),
        changed=changed,
        dry_run=dry_run,
        skip_tests=skip_tests,
        jobs=jobs,
        shard=shard,
        list_all=cli.format != "text",
    )
    if result.skipped:
        cli.warn(f"--skip-tests left out {counted(len(result.skipped), 'finding')} with a test proof.")
    findings: Sequence[Finding] = result.findings
    if cli.format not in BASIC_FORMATS:
        from findings.actions.pull_request.annotations import for_format

        by_branch = result.base.differing if result.base else ()
        findings = for_format(cli.ws, cli.format, findings, failing=result.failing, by_branch=by_branch)
    cli.emit_findings(
        findings,
        lambda: _lines(result, dry_run),
        changes=result.changes,
        failing=result.failing,
        skipped=result.skipped,
        elsewhere=result.elsewhere,
        base=result.base,
        batch=result.batch,
    )
    if result.failing and cli.format not in BASIC_FORMATS:
        complain("note", one_line(f"The gate failed on {', '.join(result.failing)}.", 1000))
    return GATE_FAILED if result.failing else 0


def _lines(result: Revalidation, dry_run: bool) -> Iterator[str]:
    yield from _checked_lines(result, dry_run)
    if result.elsewhere:
        yield elsewhere_line(result.elsewhere)


def _checked_lines(result: Revalidation, dry_run: bool) -> Iterator[str]:
    changes = {change.id: change for change in result.changes}
    for finding in result.findings:
        change = changes.get(finding.id)
        yield from finding_lines(finding, change.was if change else None)
        if change and (old := change.moved_from):
            yield INDENT + styled(one_line(f"Moved from {old} {old.symbol or ''}"), dim=True)
    if not result.states:
        yield "No findings to check."
        return
    gap = "\n" if result.findings else ""
    changed = f"{len(changes):,} changed" if changes else "Nothing changed"
    yield f"{gap}{changed}. {counted(sum(result.states.values()), 'finding')}: {state_counts(result.states)}."
    if dry_run:
        yield "This was a dry run; nothing was written."
    if result.failing:
        yield styled(f"The gate failed on {counted(len(result.failing), 'finding')}.", "red", bold=True)
