import sys
from typing import Annotated

import typer
from typer import Argument, Option

from findings.actions.remember import note as note_action
from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import INDENT
from findings.cli.result_lines import result_lines
from findings.cli.terminal import styled
from findings.model.memory import Kind, Tier
from findings.text.decoding import decode

app = typer.Typer()


@command(app, "note", example='findings note "Prices are whole cents everywhere" --agent reviewer')
def note(
    cli: Invocation,
    text: Annotated[
        str | None, Argument(metavar="TEXT", help="Without it, or with `-`, standard input is read.")
    ] = None,
    kind: Annotated[
        str | None,
        Option(
            "--kind",
            metavar="KIND",
            help="durable, fact, dispatch-summary, prompt or hook-event; by default inferred.",
        ),
    ] = None,
    tier: Annotated[
        str | None, Option("--tier", metavar="TIER", help="durable, warm or cold; by default the kind's.")
    ] = None,
    source: Annotated[
        str | None, Option(metavar="NAME", help="Where it came from, such as UserPromptSubmit.")
    ] = None,
    paths: Annotated[
        list[str] | None, Option("--path", metavar="FILE", help="A file that it is about.")
    ] = None,
    tags: options.Tags = None,
    track: options.Track = None,
    agent: options.Agent = None,
    quiet: Annotated[
        bool, Option("--quiet", help="Print nothing: a hook's output may end up in the agent's context.")
    ] = False,
) -> None:
    """Keep a note for later reviewers. Prompts and hook events stay in this clone."""
    if text == "-" or (text is None and not sys.stdin.isatty()):
        text = decode(sys.stdin.buffer.read())
    kept = note_action.note(
        cli.ws,
        text or "",
        kind=options.word(Kind, kind),
        tier=options.word(Tier, tier),
        source=source,
        tags=tags or (),
        track=track,
        paths=paths or (),
        agent=agent,
    )
    if not quiet:
        reason = [] if kind else [INDENT + styled(f"Its kind is {kept.kind}. {kept.kind_reason}", dim=True)]
        batch = cli.ws.batch if kept.shared and kept.created else None
        cli.emit(lambda: [*result_lines(kept), *reason], results=[kept], batch=batch)
