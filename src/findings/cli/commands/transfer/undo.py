from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import asdict

from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import tally
from findings.cli.terminal import styled
from findings.text.printable import counted, one_line

if TYPE_CHECKING:
    from findings.actions.decide.undo import Undone
    from findings.store.batches import Batch

app = typer.Typer()


@command(app, "undo", example="findings undo B-4kq2")
def undo(
    cli: Invocation,
    batch: Annotated[
        str | None, typer.Argument(metavar="BATCH", help="Its id, or the start. Without it, list the latest.")
    ] = None,
    dry_run: options.DryRun = False,
) -> None:
    """Retract all that one command recorded, from lists and metrics alike."""
    from findings.actions.decide import undo as undo_action

    if batch is None:
        batches = undo_action.recent_batches(cli.ws)
        cli.emit(lambda: list(map(_batch_line, batches)) or "There is nothing to undo.", batches=batches)
    else:
        undone = undo_action.undo(cli.ws, batch, dry_run=dry_run)
        cli.emit(lambda: _lines(undone, dry_run), **asdict(undone))


def _counts(events: dict[str, int]) -> str:
    return styled(one_line(", ".join(f"{count:,} {kind}" for kind, count in events.items())))


def _batch_line(batch: "Batch") -> str:
    who = styled(one_line(f"{batch.at}  {batch.actor}"), dim=True)
    return f"{styled(batch.id, bold=True)}  {who}  {_counts(batch.events)}"


def _lines(undone: "Undone", dry_run: bool) -> Iterator[str]:
    yield f"Undid {styled(undone.undone)}: {_counts(undone.events) or 'observations of uncommitted code'}."
    if undone.retracted:
        yield f"Retracted {counted(len(undone.retracted), 'finding')}."
    if undone.findings:
        yield f"Kept {counted(len(undone.findings), 'finding')} that it touched: {tally(undone.findings)}."
    if dry_run:
        yield "This was a dry run; nothing was written."
