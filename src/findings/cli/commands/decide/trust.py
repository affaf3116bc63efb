import sys
from typing import Annotated

import typer

from findings.actions.decide import trust as trust_action
from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.terminal import styled, write
from findings.model.errors import FindingsError
from findings.text.printable import counted

app = typer.Typer()


@command(app, "trust", example="findings trust F-7k3m")
def trust(
    cli: Invocation,
    ids: options.Ids,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Don't ask, even on a terminal.")] = False,
) -> None:
    """Allow test commands that came by import, sync or MCP to run in this clone.

    It prints each command, and on a terminal asks before it trusts them.
    """
    findings = trust_action.with_commands(cli.ws, ids)
    for finding in findings:
        shown = (finding.proof.runs or "").replace("\n", "\\n")
        write(f"{finding.id}  {styled(shown)}", sys.stdout if cli.format == "text" else sys.stderr)
    if sys.stdin.isatty() and not yes and not typer.confirm("Let them run with your rights?", err=True):
        raise FindingsError("Nothing was trusted.")
    trust_action.trust(cli.ws, findings)
    cli.emit_findings(
        findings, lambda: f"Trusted {counted(len(findings), 'command')}; `findings revalidate` runs them."
    )
