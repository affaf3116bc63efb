"""`merge`: folds a duplicate into another finding."""

from findings.model.errors import FindingsError
from findings.model.events import Merged
from findings.model.finding import Finding
from findings.model.vocabulary import ACTIVE, State
from findings.query.present import present
from findings.query.select import anywhere, by_ids
from findings.workspace.workspace import Workspace


def merge(ws: Workspace, finding: str, *, into: str) -> Finding:
    """Folds a duplicate into another finding. Its id then stands for that one."""
    [duplicate], [survivor] = anywhere(ws, [finding]), anywhere(ws, [into])
    if duplicate.record.id == survivor.record.id:
        raise FindingsError(f"{finding} and {into} are the same finding, {survivor.record.id}.", "Name two.")
    if not duplicate.elsewhere:
        by_ids(ws, [survivor.record.id])
    states = (duplicate.state(ws.snapshot.today), survivor.state(ws.snapshot.today))
    if states[0] in ACTIVE and states[1] is State.RESOLVED:
        raise FindingsError(
            f"{duplicate.record.id} is {states[0]}, so merging it into a resolved finding would close it "
            "without evidence.",
            f"Merge the other way round, or reopen {survivor.record.id} first.",
        )
    changes = ws.changes()
    changes.add([Merged(subject=duplicate.record.id, into=survivor.record.id)])
    changes.commit()
    return present(ws.snapshot, anywhere(ws, [survivor.record.id]))[0]
