from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import asdict

from findings.cli.invocation import Invocation, command
from findings.cli.terminal import styled
from findings.text.printable import counted

if TYPE_CHECKING:
    from findings.actions.share.sync import Synced

app = typer.Typer()


@command(app, "sync", example="findings sync --remote origin")
def sync(
    cli: Invocation,
    remote: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A remote's name or a URL. Default: `sync.remote`, or origin."),
    ] = None,
    pull_only: Annotated[bool, typer.Option("--pull-only", help="Fetch, and push nothing.")] = False,
) -> None:
    """Exchange findings with other clones through a git remote.

    Whoever can read that remote can read the findings and the code that they flag.
    """
    from findings.actions.share import sync as sync_action

    synced = sync_action.sync(cli.ws, remote=remote, pull_only=pull_only)
    cli.emit(lambda: _lines(synced, pull_only), **asdict(synced))


def _lines(synced: "Synced", pull_only: bool) -> Iterator[str]:
    sent = "" if pull_only else f", sent {synced.sent:,}"
    aside = f", set {len(synced.set_aside):,} aside" if synced.set_aside else ""
    received = counted(synced.received, "event")
    yield styled(f"Synced with {synced.remote} ({synced.ref}): received {received}{sent}{aside}.")
    if synced.rewritten:
        yield "The ref's history was rewritten, without what was redacted."
    if synced.uncommitted and not pull_only:
        yield (
            f"Not sent: {counted(len(synced.uncommitted), 'finding')} on uncommitted code. "
            "Commit the code, and sync again."
        )
