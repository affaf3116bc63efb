"""Checks whether what a dismissed finding depends on has changed since its dismissal."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from findings.model.bodies import Ref
from findings.model.events import DismissalCheck, Observed
from findings.model.record import FindingRecord
from findings.model.state import in_force
from findings.proofs.located import LocatedFinding
from findings.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from findings.proofs.grounds import Grounds


class DismissalChecker:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def expect(self, findings: Iterable[LocatedFinding]) -> None:
        """Makes `check` quicker for these findings."""
        due = (each for each in findings if _needs_check(self._snapshot, each.status.record))
        if unread := [each for each in due if not self._spared_grounds(each)]:
            self._snapshot.grounds.expect(unread, callers=False)

    def grounds(self, finding: LocatedFinding) -> Ref | None:
        """The body to store with a new dismissal."""
        if finding.status.record.redacted:
            return None
        return self._snapshot.bodies.put(self._snapshot.grounds.today(finding, callers=False))

    def check(self, finding: LocatedFinding) -> DismissalCheck | None:
        record = finding.status.record
        if record.dismissal is None or not _needs_check(self._snapshot, record):
            return None
        from findings.run.difference import dismissal_grounds

        then = dismissal_grounds(self._snapshot.grounds, finding, record.dismissal)
        now = self._spared_grounds(finding) or self._snapshot.grounds.today(finding, callers=False)
        changes = self._snapshot.grounds.compare(then, now).changes
        was_lost, is_lost = ({at for at, each in enumerate(side.places) if each.lost} for side in (then, now))
        # Where the earlier code is not known, only a change of the finding's own symbol can be told.
        stale = is_lost != was_lost or any(
            each.counts and (each.certain or (each.role == "flagged" and _symbol_changed(finding)))
            for each in changes
        )
        stale |= _was_stale_before_upgrade(finding)
        blobs = self._snapshot.tree.blobs
        paths = sorted((then.paths() | now.paths()) - {finding.seen.path if finding.seen else None})
        files = {path: blobs.get(path, "") for path in paths}
        read = self._snapshot.bodies.put(now)
        return DismissalCheck(id=record.dismissal.id, stale=stale, files=files, read=read)

    def _spared_grounds(self, finding: LocatedFinding) -> "Grounds | None":
        past = finding.status.past
        if not past or (check := past[-1].dismissal) is None or (own := past[-1].anchor) is None:
            return None
        return self._snapshot.grounds.spared(finding, check.read, {**check.files, own.path: own.blob})


def is_checked(snapshot: Snapshot, record: FindingRecord, last: Observed) -> bool:
    """Whether the last observation's check still stands, given that the finding's own file is unchanged."""
    if record.dismissal is None or not _needs_check(snapshot, record):
        return True
    check, blobs = last.dismissal, snapshot.tree.blobs
    if check is None or check.id != record.dismissal.id:
        return False
    return all(blobs.get(path, "") == blob for path, blob in check.files.items())


def _needs_check(snapshot: Snapshot, record: FindingRecord) -> bool:
    return in_force(record.dismissal, snapshot.today) and not record.redacted


def _was_stale_before_upgrade(finding: LocatedFinding) -> bool:
    """The first release took any change of the symbol for stale, and an upgrade does not lift its mark."""
    dismissal = finding.status.record.dismissal
    if dismissal is None or dismissal.grounds or dismissal.anchor is None or not _symbol_changed(finding):
        return False
    unchecked = (each for each in finding.status.past if each.clock > dismissal.clock and not each.dismissal)
    return any(each.anchor and each.anchor.fingerprint != dismissal.anchor.fingerprint for each in unchecked)


def _symbol_changed(finding: LocatedFinding) -> bool:
    dismissal = finding.status.record.dismissal
    then = dismissal.anchor if dismissal else None
    return then is not None and (finding.anchor is None or finding.anchor.fingerprint != then.fingerprint)
