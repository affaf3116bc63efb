from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import replace

from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import each_with_why, tally
from findings.cli.terminal import complain, styled
from findings.model.errors import FindingsError
from findings.model.vocabulary import Severity

if TYPE_CHECKING:
    from findings.formats.write.summary import Summary

app = typer.Typer()

_LISTS = ("reappeared", "new", "waiting", "open", "resolved", "dismissed", "unchecked")
_POSTED = {
    "created": "Posted the summary.",
    "updated": "Updated the summary.",
    "unchanged": "The posted summary is up to date.",
}


@command(
    app,
    "summary",
    example="findings summary --base origin/main --post",
    formats=("markdown", "text", "json", "sarif", "github", "gitlab"),
)
def summary_command(
    cli: Invocation,
    base: options.BaseRef = None,
    post: Annotated[
        bool, typer.Option("--post", help="Keep the summary as one comment on the pull request.")
    ] = False,
    threads: Annotated[
        bool, typer.Option("--threads", help="With --post: also keep a thread on each finding in the diff.")
    ] = False,
    pr: options.PullRequest = None,
    commit: Annotated[
        str | None, typer.Option(metavar="SHA", help="Read this commit instead of the work tree.")
    ] = None,
    fail_on: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help="The gate to report on, as for `revalidate`.")
    ] = None,
    min_severity: Annotated[
        str | None, typer.Option(metavar="LEVEL", help="The gate's lowest severity.")
    ] = None,
) -> None:
    """Sum up what a branch did to the findings, for a pull request.

    It runs no test: each test counts as `revalidate` last saw it. It exits 0 whatever the gate says.
    """
    from findings.actions.pull_request.annotations import for_format
    from findings.actions.pull_request.checkout import number_of
    from findings.actions.pull_request.post import Posting, code_link, post_summary
    from findings.actions.pull_request.summary import assess
    from findings.formats.write.summary import render

    if threads and not post:
        raise FindingsError("--threads works only together with --post.", "Add --post.")
    severity = options.word(Severity, min_severity)
    assess_branch = partial(
        assess, cli.ws, base=base, pull_request=pr, fail_on=fail_on, min_severity=severity, commit=commit
    )
    posting = (
        post_summary(assess_branch, number_of(cli.ws, pr), threads=threads)
        if post
        else Posting(assess_branch())
    )
    ws, summary, comparison = posting.assessment.ws, posting.assessment.summary, posting.assessment.comparison
    if posting.summary in _POSTED:
        complain("note", _POSTED[posting.summary])
    if counts := posting.threads:
        changed = f"{counts.started} started, {counts.closed} closed, {counts.reopened} reopened"
        complain("note", f"Threads: {changed}. Only in the summary: {counts.only_in_summary}.")
    if cli.format == "markdown":
        cli.say(render(summary, code_link(ws)))
        return
    by_branch = comparison.differing if comparison else ()
    cli.emit_findings(
        for_format(ws, cli.format, summary.findings, failing=summary.failing, by_branch=by_branch),
        lambda: _lines(summary),
        base=summary.base,
        failing=summary.failing,
        sections={name: [each.id for each in getattr(summary, name)] for name in _LISTS},
        counts={name: len(getattr(summary, name)) for name in (*_LISTS, "elsewhere", "baseline")},
        dismissed_here=summary.dismissed_here,
        unapproved=summary.unapproved,
        notices=summary.notices,
        posted=posting.summary,
        threads=posting.threads,
    )


def _lines(summary: "Summary") -> list[str]:
    from findings.formats.write.markdown import statement
    from findings.formats.write.summary import NOTICES_TITLE, sections, verdict

    lines = [styled(f"{verdict(summary)}.", "red" if summary.failing else None, bold=True)]
    for section in sections(summary):
        whole = [replace(each, title=statement(each)) for each in section.findings]
        lines += ["", styled(section.title, bold=True), *each_with_why(whole)]
    if summary.notices:
        lines += ["", styled(NOTICES_TITLE, bold=True), *map(styled, summary.notices)]
    for name, counted_only in (("Elsewhere", summary.elsewhere), ("Baseline", summary.baseline)):
        if counted_only:
            lines += ["", f"{name}: {tally(counted_only)}."]
    return lines
