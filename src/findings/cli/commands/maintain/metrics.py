from typing import Annotated

import typer
from msgspec.structs import asdict

from findings.actions.measure.metrics import metrics
from findings.cli.invocation import Invocation, command
from findings.cli.metric_lines import metric_lines

app = typer.Typer()


@command(app, "metrics", example="findings metrics --by agent --since 90d")
def metrics_command(
    cli: Invocation,
    by: Annotated[
        str | None,
        typer.Option("--by", metavar="GROUP", help="Also for each agent, rule, category, proof or severity."),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option("--since", metavar="WHEN", help="Only findings recorded since: 30d, or a date."),
    ] = None,
) -> None:
    """Measure which reporters are right, and which proofs may close findings alone."""
    measured = metrics(cli.ws, by=by, since=since)
    cli.emit(lambda: metric_lines(measured), **asdict(measured))
