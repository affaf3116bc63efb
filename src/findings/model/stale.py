"""Whether a dismissal is stale, which means that it should be looked at again. It stays in force."""

from datetime import date

from findings.model.events import Dismissed, Observed
from findings.model.state import in_force
from findings.model.status import FindingStatus


def has_stale_dismissal(status: FindingStatus, today: date) -> bool:
    """As of the last run: what the finding depends on has changed since, or it has become graver."""
    record = status.record
    if record.dismissal is None or not in_force(record.dismissal, today):
        return False
    return has_become_graver(status) or _has_changed(record.dismissal, status.latest)


def has_become_graver(status: FindingStatus) -> bool:
    then, now = status.record.dismissed_severity, status.record.severity
    return then is not None and now.rank > then.rank


def _has_changed(dismissal: Dismissed, latest: Observed) -> bool:
    if dismissal.watched != latest.watched:
        return True
    if latest.dismissal and latest.dismissal.id == dismissal.id:
        return latest.dismissal.stale
    # No run has compared the dependencies, so any change of the enclosing symbol counts.
    then, now = dismissal.anchor, latest.anchor
    return then is not None and (now is None or now.fingerprint != then.fingerprint)
