"""`review --audit`: a random sample of the closures that nobody has checked."""

import random

from findings.actions.track.show import details
from findings.metrics.changes import changes_of
from findings.model.errors import FindingsError
from findings.model.finding import Detailed
from findings.model.state import last_decided
from findings.model.status import FindingStatus
from findings.model.vocabulary import State
from findings.query.select import Target, select
from findings.workspace.workspace import Workspace


def audit_sample(ws: Workspace, size: int, target: Target | None = None) -> list[Detailed]:
    """Up to `size` findings of this checkout that a proof closed and no person has looked at since.

    They come in random order, so an audit that stops early is still a fair sample. Give each verdict
    with `review(..., audit=True)`.
    """
    if size < 1:
        raise FindingsError(f"--audit must be 1 or more, got {size}.")
    resolved = [each for each in select(ws, target) if each.state(ws.snapshot.today) is State.RESOLVED]
    unchecked = list(filter(_is_unchecked, resolved))
    return details(ws, random.sample(unchecked, min(size, len(unchecked))))


def _is_unchecked(status: FindingStatus) -> bool:
    """A closure that is only provisional counts in no figure, so a verdict on it would measure nothing."""
    decided = last_decided(status.counted)
    if decided is None or decided.state is not State.RESOLVED or decided.by != "proof":
        return False
    closures = [each for each in changes_of(status.record) if each.is_closure]
    return closures[-1].is_automatic and closures[-1].review is None
