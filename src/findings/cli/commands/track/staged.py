from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from findings.cli.invocation import Invocation, command
from findings.cli.lines import INDENT, finding_lines
from findings.cli.terminal import styled
from findings.text.printable import counted, one_line

if TYPE_CHECKING:
    from findings.actions.track.staged import StagedCheck

app = typer.Typer()

COMMIT_STOPPED = 1
_MOST_MENTIONED = 20


@command(app, "staged", example="findings staged")
def staged(
    cli: Invocation,
    only_replayed: Annotated[
        bool,
        typer.Option(
            "--only-replayed",
            help="Check only the commits of a rebase, cherry-pick or revert, as a prepare-commit-msg hook.",
        ),
    ] = False,
) -> int:
    """Check what is staged, as a commit hook. It exits 1 if that brings a resolved finding back."""
    from findings.actions.track.staged import check_staged

    check = check_staged(cli.ws, only_replayed=only_replayed)
    cli.emit_findings(
        [*check.reappeared, *check.touched],
        lambda: _lines(check),
        failing=[each.id for each in check.reappeared],
        fixed_by=check.fixed_by,
    )
    return COMMIT_STOPPED if check.reappeared else 0


def _lines(check: "StagedCheck") -> Iterator[str]:
    if check.touched:
        yield f"This commit changes the code of {counted(len(check.touched), 'active finding')}:"
        for finding in check.touched[:_MOST_MENTIONED]:
            yield from finding_lines(finding, why=False)
    if not check.reappeared:
        return
    yield styled(
        f"This commit brings back {counted(len(check.reappeared), 'resolved finding')}:", "red", bold=True
    )
    for finding in check.reappeared:
        yield from finding_lines(finding)
        if fix := check.fixed_by.get(finding.id):
            yield INDENT + styled(one_line(f"It was fixed by {fix.commit[:7]} {fix.subject} ({fix.author})."))
    yield "Keep the fix, or record why not with `findings dismiss ID --reason REASON`."
