"""The locating step of a run: where each finding's code is now."""

from collections.abc import Sequence

from msgspec.structs import replace

from findings.model.anchor import Anchor, FurtherPlace, Sighting
from findings.model.events import Observed
from findings.model.ids import digest
from findings.model.state import last_decided
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict
from findings.proofs.located import LocatedFinding
from findings.run.further_places import follow_further
from findings.workspace.snapshot import Snapshot

_VERSIONS_SOUGHT = 3


def pin_of(anchor: Anchor | None) -> str | None:
    return digest(anchor.path, anchor.blob, anchor.start_line, anchor.span) if anchor else None


def placed_at(
    snapshot: Snapshot, status: FindingStatus, anchor: Anchor | None, how: str = ""
) -> LocatedFinding:
    """Locates a finding that somebody has just placed at the anchor, by recording it or by `edit --at`."""
    record = status.record
    return LocatedFinding(
        status=status,
        proof=snapshot.proof(record.proof),
        sighting=Sighting(anchor=anchor, how=how) if anchor else None,
        held=anchor,
        held_commit=snapshot.checkout.head,
        also=tuple(map(FurtherPlace, record.also)),
        watched=snapshot.watched(record.watch),
        basis=snapshot.basis(record.proof),
        pin=pin_of(record.pin),
    )


def locate(snapshot: Snapshot, statuses: Sequence[FindingStatus]) -> list[LocatedFinding]:
    """Finds the code of each finding. The results are in the same order."""
    if not statuses:
        return []
    from findings.run.renamed_return import renamed_return  # It brings the matcher, which is slow to import.

    snapshot.progress("Locating code", 0, len(statuses))
    pinned = {each.record.id: finding for each in statuses if (finding := _at_pin(snapshot, each))}
    others = [each for each in statuses if each.record.id not in pinned]
    returned = {each.record.id: found for each in others if (found := _returned(snapshot, each))}
    sought = [each for each in others if each.record.id not in returned]
    sightings = _follow(snapshot, {each.record.id: (each, each.past[-1]) for each in sought})
    # Earlier runs may have followed an uncommitted refactor in steps. Go on from the last of them.
    lost = [each for each in sought if each.counted and _is_lost(sightings.get(each.record.id))]
    retried = _follow(snapshot, {each.record.id: (each, each.latest) for each in lost if each.provisional})
    sightings |= {finding: sighting for finding, sighting in retried.items() if sighting.anchor}
    for status in sought:
        closure, here = _closure(status), sightings.get(status.record.id)
        if closure and here and (found := renamed_return(snapshot, closure, here)):
            returned[status.record.id] = found
    sightings |= returned
    further = follow_further(snapshot, statuses)
    located = []
    for status in statuses:
        key = status.record.id
        finding = pinned.get(key) or _located(snapshot, status, sightings.get(key), key in returned)
        located.append(replace(finding, also=further[key]) if key in further else finding)
    return located


def _is_lost(sighting: Sighting | None) -> bool:
    return sighting is not None and sighting.anchor is None


def _located(
    snapshot: Snapshot, status: FindingStatus, sighting: Sighting | None, back: bool
) -> LocatedFinding:
    record, last, proof = status.record, status.past[-1], snapshot.proof(status.record.proof)
    # A proof that was given while its rule was uncommitted has only a provisional memo, of the same code.
    is_newly_given = last.proof != record.proof and status.latest.file == last.file
    remembered = status.latest if is_newly_given or snapshot.prover(proof).remembers_uncommitted else last
    return LocatedFinding(
        status=status,
        proof=proof,
        sighting=sighting,
        held=last.last_held,
        held_commit=last.held_commit if last.held else last.commit,
        watched=snapshot.watched(record.watch),
        basis=snapshot.basis(record.proof),
        pin=last.pin,
        memo=remembered.memo if remembered.proof == record.proof else None,
        back=back,
    )


def _at_pin(snapshot: Snapshot, status: FindingStatus) -> LocatedFinding | None:
    """Locates a finding at the place of a new `edit --at`, if this checkout has that code."""
    pin = status.record.pin
    if pin is None or status.past[-1].pin == pin_of(pin):
        return None
    anchor = snapshot.locator.find_version(pin) or snapshot.locator.find_flagged(pin)
    if anchor is None:
        return None
    return replace(placed_at(snapshot, status, anchor, "`edit --at` placed it there"), held=pin)


def _closure(status: FindingStatus) -> Observed | None:
    decided = last_decided(status.past)
    return decided if decided and decided.verdict is Verdict.GONE else None


def _returned(snapshot: Snapshot, status: FindingStatus) -> Sighting | None:
    """The code of a resolved finding, if it is back as it was when the finding held."""
    closure = _closure(status)
    if closure is None or closure.held is None:
        return None
    fixed = closure.anchor
    versions = {held.fingerprint: held for each in status.past if (held := each.last_held)}
    if fixed:
        versions.pop(fixed.fingerprint, None)
    for held in list(versions.values())[: -_VERSIONS_SOUGHT - 1 : -1]:
        if anchor := snapshot.locator.find_version(held):
            return Sighting(anchor=anchor, how="the code is back at a version where the finding held")
    flagged_left = fixed is None or fixed.flagged != closure.held.flagged
    if flagged_left and (anchor := snapshot.locator.find_flagged(closure.held)):
        return Sighting(anchor=anchor, how="the flagged tokens are back in their symbol")
    return None


def _follow(snapshot: Snapshot, starts: dict[str, tuple[FindingStatus, Observed]]) -> dict[str, Sighting]:
    sightings: dict[str, Sighting] = {}
    wanted: dict[str, tuple[Anchor, str | None]] = {}
    only_remains = set()
    for finding, (status, last) in starts.items():
        commit = None if last is status.provisional else last.commit
        if last.anchor:
            wanted[finding] = last.anchor, commit
        elif last.held and _closure(status) is None:
            wanted[finding] = last.held, last.held_commit
        elif last.remains:
            # A fix removed the flagged code. Following only its symbol spares a search of the tree.
            wanted[finding] = last.remains, commit
            only_remains.add(finding)
        elif last.held:
            sightings[finding] = Sighting(anchor=None, how="the code was removed")
    for finding, sighting in zip(wanted, snapshot.locator.locate(list(wanted.values())), strict=True):
        if finding in only_remains:
            remains = sighting.anchor or sighting.remains
            sighting = Sighting(
                anchor=None, remains=remains, how="the code was removed", readable=sighting.readable
            )
        sightings[finding] = sighting
    return sightings
