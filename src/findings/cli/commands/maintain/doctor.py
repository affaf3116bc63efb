from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from findings.cli.invocation import Invocation, command
from findings.cli.terminal import styled
from findings.text.printable import one_line

if TYPE_CHECKING:
    from findings.actions.setup.doctor import Check

app = typer.Typer()

_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}
_MARGIN = " " * 17


@command(app, "doctor", example="findings doctor")
def doctor(
    cli: Invocation,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Rebuild the indexes, caches and other derived tables.")
    ] = False,
) -> int:
    """Check the store, the config, rules, trust, the clone's depth, the last sync and deleted branches.

    It exits 2 if it finds a problem, and 0 if it finds only warnings.
    """
    from findings.actions.setup.doctor import doctor

    checks = doctor(cli.ws, rebuild=rebuild)
    healthy = all(check.status != "problem" for check in checks)
    cli.emit(lambda: _lines(checks), ok=healthy, checks=checks)
    return 0 if healthy else 2


def _lines(checks: Sequence["Check"]) -> Iterator[str]:
    for check in checks:
        status = styled(f"{check.status:8}", _COLOURS.get(check.status))
        yield f"{status} {check.name:7} {styled(one_line(check.message))}"
        for line in filter(None, (check.hint, *check.details)):
            yield _MARGIN + styled(one_line(line))
