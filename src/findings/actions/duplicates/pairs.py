"""A person's answer to whether two linked findings are the same problem."""

from findings.actions.decide.dismiss import reopen
from findings.actions.decide.merge import merge
from findings.actions.duplicates.split import keep_apart
from findings.model.finding import Finding
from findings.model.vocabulary import State
from findings.query.present import present
from findings.query.select import anywhere
from findings.workspace.workspace import Workspace


def settle_pair(ws: Workspace, finding: Finding, other: Finding, *, same: bool) -> Finding:
    """Merges the finding into the other one, or keeps them apart. Returns what the finding is afterwards."""
    if not same:
        keep_apart(ws, finding.id, other.id)
        return present(ws.snapshot, anywhere(ws, [finding.id]))[0]
    if other.state is State.RESOLVED:
        reopen(ws, other.id, note=f"It was reported again as {finding.id}.")
    return merge(ws, finding.id, into=other.id)
