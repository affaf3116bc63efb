from collections.abc import Iterator
from typing import Annotated

import typer

from findings.actions.remember.fact import Fact, get_fact, set_fact
from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.terminal import complain, styled
from findings.text.printable import one_line

app = typer.Typer(
    name="fact",
    help="Record an exact value under a key, or read it.",
    epilog="Example: `findings fact set db.port 5433`",
    no_args_is_help=True,
)

NO_SUCH_FACT = 1

Key = Annotated[str, typer.Argument(metavar="KEY", help="It must match exactly, letter case included.")]


@command(app, "set", example="findings fact set db.port 5433 --agent reviewer")
def set_command(
    cli: Invocation,
    key: Key,
    value: Annotated[str, typer.Argument(metavar="VALUE", help="Put `--` before one that starts with `-`.")],
    tags: options.Tags = None,
    track: options.Track = None,
    agent: options.Agent = None,
) -> None:
    """Give a key its value. Earlier values are kept, and nothing verifies it."""
    fact = set_fact(cli.ws, key, value, tags=tags or (), track=track, agent=agent)
    cli.emit(lambda: styled(one_line(f"Recorded {fact.key} = {fact.value}")), fact=fact, batch=cli.ws.batch)


@command(app, "get", example="findings fact get db.port")
def get_command(
    cli: Invocation,
    key: Key,
    history: Annotated[bool, typer.Option("--history", help="Show each value, with who and when.")] = False,
) -> int:
    """Print the value that was last recorded for a key. It exits 1 if there is none."""
    fact = get_fact(cli.ws, key)
    if fact is None:
        complain("error", f"There is no fact {key!r}.", "`findings recall --kind fact` lists the latest.")
        cli.emit(lambda: "", fact=None)
        return NO_SUCH_FACT
    cli.emit(lambda: _history(fact) if history else styled(fact.value) + "\n", fact=fact)
    return 0


def _history(fact: Fact) -> Iterator[str]:
    for each in (fact, *fact.history):
        yield styled(one_line(f"{each.at} {each.agent} in {each.project} recorded: {each.value}"))
