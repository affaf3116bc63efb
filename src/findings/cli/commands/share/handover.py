from pathlib import Path
from typing import Annotated

import typer

from findings.cli.invocation import Invocation, command
from findings.text.printable import counted

app = typer.Typer(
    name="handover",
    help="Carry a CI job's evidence to a job that may write.",
    epilog="Example: `findings handover write handover.json`",
    no_args_is_help=True,
)

File = Annotated[Path, typer.Argument(metavar="FILE", help="The hand-over.")]


@command(app, "write", example="findings handover write handover.json")
def write_command(cli: Invocation, file: File) -> None:
    """Write the findings and observations that this clone has made. Decisions are left out."""
    from findings.actions.pull_request.handover import write_handover

    events = write_handover(cli.ws, file)
    cli.emit(lambda: f"Wrote {counted(events, 'event')}.", events=events)


@command(app, "take", example="findings handover take handover.json")
def take_command(
    cli: Invocation,
    file: File,
    commit: Annotated[
        str | None, typer.Option(metavar="SHA", help="The commit that it must be about; by default HEAD.")
    ] = None,
) -> None:
    """Check a hand-over, and file its evidence. One with a decision is refused whole.

    It takes new findings and what tests and scanners said. Rules are run anew. No test is run.
    """
    from findings.actions.pull_request.handover import take_handover

    events = take_handover(cli.ws, file, commit=commit)
    cli.emit(
        lambda: f"Took {counted(events, 'new event')}.", events=events, batch=cli.ws.batch if events else None
    )
