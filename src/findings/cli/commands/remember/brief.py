from typing import Annotated

import typer
from msgspec.structs import asdict

from findings.actions.remember import brief as brief_action
from findings.cli.invocation import Invocation, command

app = typer.Typer()


@command(app, "brief", example="findings brief shop/cart.py")
def brief(
    cli: Invocation,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH...", help="Files, folders or globs.")
    ] = None,
    budget: Annotated[
        int | None, typer.Option(metavar="N", help="The most characters to print; by default the config's.")
    ] = None,
) -> None:
    """Print what a reviewer should know at the start: findings, dismissals, notes and facts."""
    made = brief_action.brief(cli.ws, paths or (), budget=budget, as_json=cli.format == "json")
    cli.emit(lambda: brief_action.brief_text(made), **asdict(made))
