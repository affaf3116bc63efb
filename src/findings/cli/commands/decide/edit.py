from typing import Annotated

import typer

from findings.actions.decide import edit as edit_action
from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import finding_lines
from findings.model.vocabulary import Severity

app = typer.Typer()


@command(app, "edit", example="findings edit F-7k3m --at shop/checkout.py:40 --severity high")
def edit(
    cli: Invocation,
    finding: options.Id,
    at: Annotated[str | None, typer.Option(metavar="PLACE", help="Anchor it to this code instead.")] = None,
    condition: Annotated[str | None, typer.Option(metavar="TEXT", help="The claim.")] = None,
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
    also: options.Also = None,
    watch: options.Watch = None,
    review_every: options.ReviewEvery = None,
    agent: options.Agent = None,
) -> None:
    """Change a finding's words, proof or place. It keeps its id and history.

    `--tag`, `--also` and `--watch` replace the old values. An empty value clears a field.
    """
    edited = edit_action.edit(
        cli.ws,
        finding,
        at=at,
        condition=condition,
        rule=rule,
        pattern=pattern,
        test=test,
        expect=expect,
        manual=manual,
        title=title,
        evidence=evidence,
        quote=quote,
        severity=options.word(Severity, severity),
        category=category,
        tags=tags or None,
        track=track,
        also=also or None,
        watch=watch or None,
        review_every=review_every,
        agent=agent,
    )
    cli.emit_findings([edited], lambda: finding_lines(edited), batch=cli.ws.batch)
