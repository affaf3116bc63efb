"""`trust`: allows test commands that were not typed in this clone to run in it."""

from collections.abc import Sequence

from findings.model.errors import FindingsError
from findings.model.finding import Finding
from findings.query.present import present
from findings.query.select import anywhere, as_selection
from findings.workspace.workspace import Workspace


def with_commands(ws: Workspace, ids: str | Sequence[str]) -> list[Finding]:
    """The findings whose commands `trust` would approve, to show them first."""
    findings = present(ws.snapshot, anywhere(ws, as_selection(ids).ids))
    for finding in findings:
        if finding.proof.runs is None:
            raise FindingsError(
                f"{finding.id} has a {finding.proof.kind} proof, and so no command to trust.", "Leave it out."
            )
    return findings


def trust(ws: Workspace, findings: Sequence[Finding]) -> None:
    """Trusts exactly the commands in these findings. A command that is edited later is not trusted."""
    ws.store.trust(each.proof.runs for each in findings if each.proof.runs)
