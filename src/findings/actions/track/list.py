"""`list`: the findings as the last run left them."""

from findings.model.finding import Finding
from findings.model.vocabulary import ACTIVE
from findings.query.present import present
from findings.query.select import Target, select
from findings.workspace.workspace import Workspace


def list_findings(ws: Workspace, target: Target | None = None, *, everything: bool = False) -> list[Finding]:
    """With what needs action first. Resolved and dismissed ones come only if asked for."""
    return present(ws.snapshot, select(ws, target, () if everything else ACTIVE, abridged=True))
