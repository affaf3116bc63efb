from typing import Annotated

import typer

from findings.actions.track import add as add_action
from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import INDENT, finding_lines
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
    )
    similar = [f"{INDENT}Also on this code: {', '.join(finding.similar)}"] if finding.similar else []
    cli.emit_findings(
        [finding],
        lambda: [*finding_lines(finding), *similar],
        created=[finding.id] if finding.created else [],
        similar=finding.similar,
        batch=cli.ws.batch,
    )
