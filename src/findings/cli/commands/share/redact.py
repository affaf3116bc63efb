import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import asdict

from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.terminal import styled
from findings.model.errors import FindingsError

if TYPE_CHECKING:
    from findings.actions.share.redact import Redaction

app = typer.Typer()


@command(app, "redact", example="findings redact F-7k3m")
def redact(
    cli: Invocation,
    ids: options.Ids,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Don't ask, even on a terminal.")] = False,
    no_sync: Annotated[bool, typer.Option("--no-sync", help="Leave the remote to the next sync.")] = False,
) -> None:
    """Erase the text and the code of a finding, a note or a fact, permanently.

    It is erased from this clone and the remote's history at once, and from other clones at their next sync.
    """
    from findings.actions.share import redact as redact_action

    subjects = redact_action.resolve(cli.ws, ids)
    question = f"Erase {', '.join(subjects)}? That cannot be undone."
    if sys.stdin.isatty() and not yes and not typer.confirm(question, err=True):
        raise FindingsError("Nothing was redacted.")
    redaction = redact_action.redact(cli.ws, subjects, sync=not no_sync)
    cli.emit(lambda: map(styled, _lines(redaction)), **asdict(redaction))


def _lines(redaction: "Redaction") -> Iterator[str]:
    yield f"Redacted {', '.join(redaction.redacted)} in this clone."
    for remote in redaction.erased_from:
        yield f"It was erased from the history on {remote}. Other clones erase it at their next sync."
    for remote in redaction.still_on:
        yield f"It is STILL on {remote}; `findings sync --remote {remote}` erases it there."
    yield "If it was a secret, replace that too: redacting changes no file and no commit of yours."
