from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import replace

from findings.actions.track import revalidate as revalidate_action
from findings.actions.track.revalidate import Change, Revalidation
from findings.cli import options
from findings.cli.invocation import BASIC_FORMATS, FINDING_FORMATS, Invocation, command
from findings.cli.lines import INDENT, elsewhere_line, finding_lines, state_counts
from findings.cli.terminal import complain, styled
from findings.model.errors import FindingsError
from findings.model.finding import Finding
from findings.model.vocabulary import Severity
from findings.query.select import Selection
from findings.text.printable import counted, one_line

if TYPE_CHECKING:
    from findings.actions.judge.judge import Judging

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
    judge: Annotated[
        bool, typer.Option("--judge", help="First put prose findings whose code changed to your model.")
    ] = False,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Check one of N shares of the findings.")
    ] = None,
) -> int:
    """Follow each finding to its code, run its proof again, and print what changed.

    It exits 1 when a finding fits `--fail-on`.
    """
    if judge and shard:
        raise FindingsError("Every shard would ask the judge the same.", "Run `findings judge` once instead.")
    judged = _judge(cli, ids, base, dry_run=dry_run) if judge else None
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
        list_all=judge or cli.format != "text",
    )
    if judged:
        result = _with_judged(result, judged, list_all=cli.format != "text")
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


def _judge(cli: Invocation, ids: list[str] | None, base: str | None, *, dry_run: bool) -> "Judging":
    """A judge that fails leaves its findings pending, and does not stop the run."""
    from findings.actions.judge.judge import judge
    from findings.actions.judge.session import JudgeOptions
    from findings.cli import judging

    judged = judge(cli.ws, ids, base=base, dry_run=dry_run)
    judging.warn_of_failures(cli, judged.usage)
    if cli.format == "text" and judged.results:
        usage = judging.usage_line(judged.usage, JudgeOptions(dry_run=dry_run), None)
        cli.say([*judging.result_lines(judged), usage, "\n"])
    return judged


def _with_judged(result: Revalidation, judged: "Judging", *, list_all: bool) -> Revalidation:
    """Counts the changes of state from before the judge was asked."""
    changes = {change.id: change for change in result.changes}
    for finding in result.findings:
        if judged.was.get(finding.id, finding.state) is not finding.state:
            changes[finding.id] = Change(id=finding.id, was=judged.was[finding.id], state=finding.state)
    listed = [each for each in result.findings if list_all or each.id in changes or each.id in result.failing]
    return replace(result, changes=list(changes.values()), findings=listed)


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
