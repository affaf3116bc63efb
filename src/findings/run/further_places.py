"""Follows the places that a finding has besides its first."""

from collections.abc import Sequence

from findings.model.anchor import Anchor, FurtherPlace
from findings.model.ids import digest
from findings.model.record import FindingRecord
from findings.model.status import FindingStatus
from findings.workspace.snapshot import Snapshot


def also_pin(record: FindingRecord) -> str | None:
    """A digest of the further places as they were given. It changes when they are edited."""
    if not record.also:
        return None
    return digest(*((each.path, each.blob, each.start_line, each.span) for each in record.also))


def follow_further(
    snapshot: Snapshot, statuses: Sequence[FindingStatus]
) -> dict[str, tuple[FurtherPlace, ...]]:
    """The further places in this version, by finding. Findings without any are left out."""
    starts = {each.record.id: _start(each) for each in statuses if each.record.also}
    wanted = [
        (place.anchor, None if place.lost else commit)
        for places, commit in starts.values()
        for place in places
    ]
    sightings = iter(snapshot.locator.locate(wanted))

    def found(old: Anchor) -> FurtherPlace:
        if anchor := next(sightings).anchor:
            return FurtherPlace(anchor)
        return FurtherPlace(old, lost=True, blob=snapshot.tree.blobs.get(old.path))

    return {finding: tuple(found(each.anchor) for each in places) for finding, (places, _) in starts.items()}


def _start(status: FindingStatus) -> tuple[tuple[FurtherPlace, ...], str | None]:
    """The places to follow, and their commit. An observation by an earlier release has none."""
    pin = also_pin(status.record)
    for observed in reversed(status.past):
        if observed.also_pin == pin:
            return observed.also, None if observed is status.provisional else observed.commit
    return tuple(map(FurtherPlace, status.record.also)), None
