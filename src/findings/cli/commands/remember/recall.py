from collections.abc import Iterator
from typing import Annotated

import typer
from msgspec.structs import asdict
from typer import Argument, Option

from findings.actions.remember import recall as recall_action
from findings.actions.remember.recall import Recall
from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.result_lines import result_lines
from findings.model.memory import Kind, Tier

app = typer.Typer()


def _filter(name: str, metavar: str, text: str) -> object:
    return Option(name, metavar=metavar, help=text, rich_help_panel=options.SELECT)


@command(app, "recall", example='findings recall "retries of the payment gateway" --agent reviewer')
def recall(
    cli: Invocation,
    query: Annotated[
        list[str] | None, Argument(metavar="QUERY", help="Any text. Without it, the most recent records.")
    ] = None,
    include_noise: Annotated[
        bool, Option("--include-noise", help="Also the cold tier: prompts and hook events.")
    ] = False,
    limit: Annotated[int, Option(metavar="N", help="Results on a page.")] = recall_action.DEFAULT_LIMIT,
    page: Annotated[int, Option(metavar="N", help="The page to show.")] = 1,
    agent: Annotated[str | None, Option("--agent", metavar="NAME", help="Who asks; see also --by.")] = None,
    threshold: Annotated[
        float | None, Option(metavar="SCORE", help="From 0 to 1; by default the config's.")
    ] = None,
    semantic: Annotated[
        bool | None, Option("--semantic/--no-semantic", help="Also search by meaning; needs that extra.")
    ] = None,
    kinds: Annotated[list[str] | None, _filter("--kind", "KIND", "finding, dismissal, or a note's.")] = None,
    tiers: Annotated[list[str] | None, _filter("--tier", "TIER", "durable, warm or cold.")] = None,
    by: Annotated[list[str] | None, _filter("--by", "NAME", "Recorded by this agent.")] = None,
    tags: Annotated[
        list[str] | None, _filter("--tag", "TAG", "With this tag, such as track:billing.")
    ] = None,
    paths: Annotated[list[str] | None, _filter("--path", "PATH", "About this file, folder or glob.")] = None,
    since: Annotated[str | None, _filter("--since", "AGE", "Recorded since: 2w, or a date.")] = None,
) -> None:
    """Search findings, dismissals, notes and facts."""
    answer = recall_action.recall(
        cli.ws,
        " ".join(query or ()),
        kinds=options.words(Kind, kinds),
        tiers=options.words(Tier, tiers),
        by=by or (),
        tags=tags or (),
        paths=paths or (),
        since=since,
        include_noise=include_noise,
        limit=limit,
        page=page,
        threshold=threshold,
        semantic=semantic,
        agent=agent,
    )
    cli.emit(lambda: _lines(answer), **asdict(answer))


def _lines(answer: Recall) -> Iterator[str]:
    for result in answer.results:
        yield from result_lines(result, scored=answer.mode != "recent")
    if not answer.results:
        yield "Nothing was found."
    if answer.next_page:
        yield f"\nThere is more: --page {answer.next_page}."
    if answer.hint:
        yield f"\n{answer.hint}"
