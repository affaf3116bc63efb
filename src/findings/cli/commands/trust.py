import sys
from typing import Annotated

import typer

from findings.cli import options
from findings.cli.invocation import Invocation, command
from findings.cli.terminal import styled, write
from findings.model.errors import FindingsError
from findings.model.proof import TestProof
from findings.text.printable import counted
from findings.tracker import trusting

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
    findings = trusting.with_commands(cli.ws, ids)
    for finding in findings:
        assert isinstance(finding.proof, TestProof)
        shown = finding.proof.command.replace("\n", "\\n")
        write(f"{finding.id}  {styled(shown)}", sys.stdout if cli.format == "text" else sys.stderr)
    if sys.stdin.isatty() and not yes and not typer.confirm("Let them run with your rights?", err=True):
        raise FindingsError("Nothing was trusted.")
    trusting.trust(cli.ws, findings)
    cli.emit_findings(
        findings, lambda: f"Trusted {counted(len(findings), 'command')}; `findings revalidate` runs them."
    )
