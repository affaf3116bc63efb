from typing import Annotated

import typer

from findings.actions.decide import propose as propose_action
from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.lines import finding_lines
from findings.intake.validate import checked_agent
from findings.model.vocabulary import Reason, Verdict
from findings.workspace.workspace import Workspace

app = typer.Typer()


@command(
    app, "propose", example='findings propose F-7k3m --reason false-positive --note "Only tests call it"'
)
def propose(
    cli: Invocation,
    finding: options.Id,
    note: Annotated[str, typer.Option(metavar="TEXT", help="Your grounds, for the person who decides.")],
    reason: Annotated[
        str | None, typer.Option("--reason", metavar="REASON", help=f"To dismiss it: {', '.join(Reason)}.")
    ] = None,
    verdict: Annotated[
        str | None, typer.Option("--verdict", metavar="VERDICT", help="holds or gone.")
    ] = None,
    agent: options.Agent = None,
) -> None:
    """As an agent, propose a dismissal or a verdict. A person confirms it in `review`."""
    with Workspace(cli.folder, db=cli.db, actor=checked_agent(agent), by_agent=True, warn=cli.warn) as ws:
        after = propose_action.propose(
            ws,
            finding,
            note=note,
            reason=options.word(Reason, reason),
            verdict=options.word(Verdict, verdict),
        )
    cli.emit_findings([after], lambda: finding_lines(after), batch=ws.batch)
