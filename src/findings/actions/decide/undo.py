"""`undo`: retracts all that one command recorded."""

from msgspec import Struct

from findings.model.errors import FindingsError
from findings.model.events import Observed, Retracted
from findings.model.finding import Finding
from findings.model.ids import canonical_prefix, only_match
from findings.model.record import FindingRecord, retracted_batches
from findings.query.present import present
from findings.run.dismissal_policy import check_undo
from findings.store import batches
from findings.store.batches import Batch
from findings.text.decoding import well_formed
from findings.workspace.workspace import Workspace

_LISTED = 20


class Undone(Struct, frozen=True, kw_only=True):
    undone: str
    """The batch's whole id."""
    events: dict[str, int]
    """The number of its events of each kind."""
    retracted: list[str]
    """The ids of the findings that no longer exist."""
    findings: list[Finding]
    """The other findings that the batch touched, in their state without it."""


def recent_batches(ws: Workspace) -> list[Batch]:
    """The latest batches, the newest first."""
    database = ws.store.database
    return [batches.describe(database, each) for each in batches.latest_ids(database, _LISTED)]


def undo(ws: Workspace, batch: str, *, dry_run: bool = False) -> Undone:
    """The events stay in the log but are ignored. A finding that somebody else reported too is kept."""
    log, snapshot = ws.store.log, ws.snapshot
    provisional = snapshot.findings.provisional()
    batch = _resolve(ws, batch, list(provisional.values()))
    kinds = batches.describe(ws.store.database, batch).events
    if kinds.keys() & {"retracted", "redacted"}:
        what = "an `undo`" if "retracted" in kinds else "a redaction"
        raise FindingsError(
            f"{batch} is {what}, which cannot be undone.", "Record the missing findings again."
        )
    is_due = bool(kinds) and batch not in retracted_batches(log.of_kinds("retracted"))
    if kinds and not is_due:
        ws.warn(f"{batch} was undone before.")
    changes = ws.changes(dry_run=dry_run)
    changes.add([Retracted(subject=batch)] if is_due else [])
    before, after = snapshot.findings.records(), changes.preview().records()
    check_undo(ws, batch, before.values())
    own = [each.subject for each in provisional.values() if each.batch == batch]
    for finding in own:
        if not _needs_provisional(after.get(finding)):
            changes.set_provisional(finding, None)
    changes.commit()
    merged = log.merges().into
    touched = {merged.get(each, each) for each in (*batches.subjects(ws.store.database, batch), *own)}
    statuses = changes.preview().see([after[each] for each in touched & after.keys()])
    return Undone(
        undone=batch,
        events=kinds,
        retracted=sorted(before.keys() - after.keys()),
        findings=present(snapshot, statuses.values()),
    )


def _needs_provisional(record: FindingRecord | None) -> bool:
    """Whether the provisional observation is the only one, and so the finding's only place."""
    return record is not None and not record.observations


def _resolve(ws: Workspace, typed: str, provisional: list[Observed]) -> str:
    prefix = canonical_prefix(well_formed(typed), "B")
    matches = batches.ids_starting(ws.store.database, prefix)
    matches += [each.batch for each in provisional if each.batch.startswith(prefix)]
    if not matches:
        raise FindingsError(f"There is no batch {typed!r}.", "`findings undo` alone lists the latest ones.")
    return only_match(typed, matches, "batch")
