"""An agent's `add` with `same_as`, which may have to wait for a person like a merge."""

from collections.abc import Callable

from msgspec.structs import asdict

from findings.actions.decide.merge import merge_or_propose
from findings.intake.parse_place import parse_place
from findings.model.finding import Reported, is_quiet
from findings.model.status import FindingStatus
from findings.model.vocabulary import ACTIVE, State
from findings.query.present import present
from findings.query.select import by_ids, last_path
from findings.workspace.workspace import Workspace


def add_as_same(
    ws: Workspace, add: Callable[..., Reported], *, place: str | None, same_as: str, dry_run: bool
) -> Reported:
    """`add` records the report, and takes `same_as`.

    Where the agent's word alone would hide the report, and every later one like it, the report is recorded
    as usual and then merged.
    """
    [claimed] = by_ids(ws, [same_as])
    if not _could_hide(ws, claimed, place):
        return add(same_as=same_as)
    finding = add()
    if not finding.created or finding.state not in ACTIVE:
        return finding
    if dry_run:
        ws.warn(
            f"It would be recorded, and its merge into {claimed.record.id} may have to wait for a person."
        )
        return finding
    result, is_merged = merge_or_propose(ws, finding.id, into=claimed.record.id)
    return Reported(**asdict(result), created=not is_merged, similar=finding.similar)


def _could_hide(ws: Workspace, claimed: FindingStatus, place: str | None) -> bool:
    [finding] = present(ws.snapshot, [claimed])
    if finding.state is State.RESOLVED:
        return False  # No report joins a resolved finding, whoever says so.
    if place and parse_place(ws, place).path != last_path(claimed):
        return True
    return finding.state is State.DISMISSED or is_quiet(finding)
