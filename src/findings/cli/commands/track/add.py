from collections.abc import Iterator
from typing import Annotated

import typer

from findings.actions.track import add as add_action
from findings.cli import options
from findings.cli.duplicate_lines import precedent_lines
from findings.cli.invocation import Invocation, command
from findings.cli.lines import INDENT, finding_lines
from findings.model.finding import Reported
from findings.model.vocabulary import Severity

app = typer.Typer()


@command(
    app, "add", example='findings add shop/cart.py:12 --condition "Input reaches eval" --rule python-eval'
)
def add(
    cli: Invocation,
    condition: Annotated[
        str, typer.Option(metavar="TEXT", help="The claim, in words that can be true or false.")
    ],
    place: Annotated[
        str | None,
        typer.Argument(metavar="PLACE", help="PATH, PATH:LINE, PATH:FIRST-LAST or PATH::Class.method."),
    ] = None,
    rule: options.Rule = None,
    pattern: options.Pattern = None,
    test: options.Test = None,
    expect: options.Expect = None,
    manual: options.Manual = None,
    title: options.Title = None,
    evidence: options.Evidence = None,
    quote: options.Quote = None,
    severity: options.SeverityOption = None,
    category: options.Category = None,
    tags: options.Tags = None,
    track: options.Track = None,
    watch: options.Watch = None,
    also: options.Also = None,
    review_every: options.ReviewEvery = None,
    agent: options.Agent = None,
    new: Annotated[bool, typer.Option("--new", help="Record it even if the same is known already.")] = False,
    same_as: Annotated[
        str | None,
        typer.Option(
            metavar="ID",
            help="Keep it as another wording of this finding.",
            autocompletion=options.complete_id,
        ),
    ] = None,
    dry_run: options.DryRun = False,
) -> None:
    """Record a finding: a condition, its place, and the proof that would settle it."""
    finding = add_action.add(
        cli.ws,
        place,
        condition=condition,
        rule=rule,
        pattern=pattern,
        test=test,
        expect=expect,
        manual=manual,
        title=title,
        evidence=evidence or "",
        quote=quote,
        severity=options.word(Severity, severity),
        category=category,
        tags=tags or (),
        track=track,
        watch=watch or (),
        also=also or (),
        review_every=review_every,
        agent=agent,
        new=new,
        same_as=same_as,
        dry_run=dry_run,
    )
    cli.emit_findings(
        [finding],
        lambda: _lines(finding, dry_run),
        created=[finding.id] if finding.created else [],
        similar=finding.similar,
        batch=None if dry_run else cli.ws.batch,
    )


def _lines(finding: Reported, dry_run: bool) -> Iterator[str]:
    yield from finding_lines(finding)
    if finding.similar:
        yield f"{INDENT}Also on this code: {', '.join(finding.similar)}"
    yield from precedent_lines(finding.precedents)
    if dry_run:
        outcome = "It would be a new finding." if finding.created else "It is known already."
        yield f"{outcome} This was a dry run; nothing was written."
