from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import asdict

from findings.cli.invocation import Invocation, command
from findings.cli.terminal import styled
from findings.forges.registry import FORGES

if TYPE_CHECKING:
    from findings.actions.setup.init import Initialized

app = typer.Typer()


@command(app, "init", example="findings init --ci github --agents")
def init_command(
    cli: Invocation,
    ci: Annotated[
        str | None,
        typer.Option(
            "--ci", metavar="FORGE", help=f"Also set up CI for one of: {', '.join(sorted(FORGES))}."
        ),
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(
            metavar="URL|PATH", help="Where CI installs findings from; by default where this copy came from."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the CI files that `init` wrote.")] = False,
    agents: Annotated[bool, typer.Option("--agents", help="Also write the agents' instructions.")] = False,
) -> None:
    """Write a commented config, and if asked a set-up for CI and instructions for agents.

    No other command needs it. Files that exist are kept.
    """
    from findings.actions.setup.init import initialize

    done = initialize(cli.ws, ci=ci, source=source, agents=agents, force=force)
    cli.emit(lambda: _lines(done), **asdict(done))


def _lines(done: "Initialized") -> Iterator[str]:
    yield from (f"Wrote {path}" for path in done.written)
    if not done.written:
        yield "Nothing was written: the files are there."
        return
    if done.source:
        yield styled(f"The jobs install findings from {done.source}")
    if done.next_steps:
        yield "\nNext:"
        yield from (f"{number}. {step}" for number, step in enumerate(done.next_steps, 1))
