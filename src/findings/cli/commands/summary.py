from typing import TYPE_CHECKING, Annotated

import typer

from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import each_with_why, tally
from findings.cli.terminal import complain, styled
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
    post: Annotated[bool, typer.Option("--post", help="Keep it as one comment on the pull request.")] = False,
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

    It runs no test: those count as `revalidate` last saw them. It exits 0 whatever the gate says.
    """
    from findings.actions.pull_request.post import code_link, post_summary
    from findings.actions.pull_request.summary import summarize
    from findings.formats.write.summary import render

    severity = options.word(Severity, min_severity)
    summary = summarize(
        cli.ws, base=base, pull_request=pr, fail_on=fail_on, min_severity=severity, commit=commit
    )
    posted = post_summary(cli.ws, summary, pull_request=pr) if post else None
    if posted in _POSTED:
        complain("note", _POSTED[posted])
    if cli.format == "markdown":
        cli.say(render(summary, code_link(cli.ws)))
        return
    cli.emit_findings(
        summary.findings,
        lambda: _lines(summary),
        base=summary.base,
        failing=summary.failing,
        sections={name: [each.id for each in getattr(summary, name)] for name in _LISTS},
        counts={name: len(getattr(summary, name)) for name in (*_LISTS, "elsewhere", "baseline")},
        posted=posted,
    )


def _lines(summary: "Summary") -> list[str]:
    from findings.formats.write.summary import sections, verdict

    lines = [styled(f"{verdict(summary)}.", "red" if summary.failing else None, bold=True)]
    for section in sections(summary):
        lines += ["", styled(section.title, bold=True), *each_with_why(section.findings)]
    for name, counted_only in (("Elsewhere", summary.elsewhere), ("Baseline", summary.baseline)):
        if counted_only:
            lines += ["", f"{name}: {tally(counted_only)}."]
    return lines
