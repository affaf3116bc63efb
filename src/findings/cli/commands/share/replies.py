from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import INDENT
from findings.cli.terminal import styled
from findings.text.printable import one_line

if TYPE_CHECKING:
    from findings.actions.pull_request.replies import Answer

app = typer.Typer()


@command(app, "replies", example="findings replies --pr 42 --sync")
def replies_command(
    cli: Invocation,
    pr: options.PullRequest = None,
    sync: Annotated[bool, typer.Option("--sync", help="Share the decisions before answering.")] = False,
) -> None:
    """Apply and answer the `/findings` commands in a pull request's comments, each once.

    The commands are `dismiss ID REASON note`, `fixed ID`, `review ID holds|gone` and `reopen ID`. In a
    finding's thread they need no ID. They count only from those who may write to the repository. The pull
    request's code is read, and never run.
    """
    from findings.actions.pull_request.replies import apply_replies

    answers = apply_replies(cli.ws, pull_request=pr, sync=sync)
    cli.emit(lambda: _lines(answers), replies=answers)


def _lines(answers: "list[Answer]") -> Iterator[str]:
    for each in answers:
        outcome = styled("applied", "green") if each.applied else styled("not applied", "yellow")
        yield f"{outcome}  {styled(one_line(f'{each.author}: {each.command}', 200))}"
        yield INDENT + styled(one_line(each.text), dim=True)
    if not answers:
        yield "No reply waits for an answer."
