"""Reads every finding's status, at a cost that doesn't grow with the length of the log.

A finding's status follows from its events, and from how their commits relate to HEAD. While neither
changes, the cache names the few events that make up the state, and only those are read. Such a status
is `abridged`: it is enough to show the finding, and to tell that it needs no work.
"""

from collections.abc import Collection, Iterable, Mapping

import msgspec
from msgspec import Struct

from findings.model.events import Event, Observed
from findings.model.record import FindingRecord, fold_events
from findings.model.state import turning_points
from findings.model.status import FindingStatus
from findings.model.visibility import Origin, Relation, Viewpoint, origins_of
from findings.store.store import Store
from findings.workspace.viewpoint import Viewpoints

_KEY = "overview 2 {}"
"""A change to what a checkout sees, or to what is kept here, takes the next number."""

SHORT_HISTORY = 5_000
"""A log with fewer events than this, beyond three for each finding, is as quickly read in full."""


class _Shortcut(Struct, frozen=True, array_like=True, gc=False):
    origins: list[int]
    """The origins of the finding's observations and reviews, as indexes into `_Overview.origins`."""
    events: list[int]
    """The log positions of the events to read, in the order of the logical clock."""
    counted: list[int]
    """The observations that count, as indexes into the observations that are read."""
    reviews: list[int]
    settled: bool


class _Overview(Struct):
    end: int = 0
    """The position of the last event that the overview takes into account."""
    origins: list[Origin] = []
    relations: list[Relation] = []
    entries: dict[str, _Shortcut | None] = {}
    """None for a finding that has to be read in full."""


def read_overview(
    store: Store, work_tree: str, viewpoints: Viewpoints, provisional: Mapping[str, Observed]
) -> dict[str, FindingStatus] | None:
    """The findings that belong to the checkout, or None if the caller should read the whole log."""
    if store.log.end() - 3 * store.log.count("recorded") < SHORT_HISTORY:
        return None
    return _OverviewReader(store, work_tree, viewpoints, provisional).read()


class _OverviewReader:
    def __init__(
        self, store: Store, work_tree: str, viewpoints: Viewpoints, provisional: Mapping[str, Observed]
    ) -> None:
        self._cache = store.cache
        self._log = store.log
        self._viewpoints = viewpoints
        self._provisional = provisional
        self._key = _KEY.format(work_tree)
        self._cached = store.cache.get_many([self._key]).get(self._key, b"")
        self._end = self._log.end()  # What is appended from here on is new to the next run.

    def read(self) -> dict[str, FindingStatus] | None:
        known, records = self._outdated()
        origins = dict.fromkeys(known.origins) | dict.fromkeys(origins_of(records.values()))
        with self._viewpoints.asking_about(commit for commit, _ in origins) as viewpoint:
            return self._update(viewpoint, known, records, origins)

    def _update(
        self,
        viewpoint: Viewpoint,
        known: _Overview,
        records: dict[str, FindingRecord],
        origins: dict[Origin, None],
    ) -> dict[str, FindingStatus] | None:
        """Works out the findings whose events or commits have changed, and takes the rest from the cache."""
        relations = list(map(viewpoint.relation, origins))
        moved = {at for at, relation in enumerate(known.relations) if relation != relations[at]}
        entries = {key: entry for key, entry in known.entries.items() if entry and key not in records}
        if stale := {key for key, entry in entries.items() if not moved.isdisjoint(entry.origins)}:
            records |= self._log.records(stale)
            entries = {key: entry for key, entry in entries.items() if key not in stale}
        if not origins.keys() >= set(origins_of(records[key] for key in stale)):
            return None  # Another process has appended to these since we began.

        seen, lasting = self._see(viewpoint, records.values())
        new = dict.fromkeys(records) | self._entries(lasting, {each: at for at, each in enumerate(origins)})
        self._save(_Overview(self._end, list(origins), relations, dict(sorted((new | entries).items()))))
        return self._restored(entries) | seen

    def _outdated(self) -> tuple[_Overview, dict[str, FindingRecord]]:
        """The cached overview, and the records of the findings for which it is out of date."""
        try:
            known = msgspec.msgpack.decode(self._cached, type=_Overview)
        except msgspec.DecodeError:
            return _Overview(), self._log.records()
        arrived = self._log.after(known.end)
        if any(kind in ("merged", "retracted") for kind, _ in arrived):
            return _Overview(), self._log.records()
        merged = self._log.merges().into
        ids = {merged.get(subject, subject) for _, subject in arrived} | self._provisional.keys()
        return known, self._log.records(ids | {key for key, entry in known.entries.items() if not entry})

    def _see(
        self, viewpoint: Viewpoint, records: Iterable[FindingRecord]
    ) -> tuple[dict[str, FindingStatus], list[FindingStatus]]:
        """The statuses of the records, and those statuses that follow from events and origins alone."""
        seen, lasting = {}, []
        for record in records:
            provisional = self._provisional.get(record.id)
            if status := viewpoint.see(record, provisional):
                seen[record.id] = status
                is_plain = not (provisional or status.provisional or record.addresses or status.by_content)
                if is_plain and len(status.lineage) == len(status.counted):
                    lasting.append(status)
        return seen, lasting

    def _entries(
        self, statuses: Collection[FindingStatus], origins: dict[Origin, int]
    ) -> dict[str, _Shortcut]:
        kept = [_abridge(status) for status in statuses]
        positions = self._log.positions(event.id for events, _ in kept for event in events)
        return {
            status.record.id: _Shortcut(
                origins=[origins[each] for each in origins_of([status.record])],
                events=[positions[event.id] for event in events],
                counted=counted,
                reviews=[status.record.reviews.index(each) for each in status.reviews],
                settled=status.settled,
            )
            for status, (events, counted) in zip(statuses, kept, strict=True)
        }

    def _restored(self, entries: dict[str, _Shortcut]) -> dict[str, FindingStatus]:
        events = self._log.at(position for entry in entries.values() for position in entry.events)
        pooled, statuses = self._log.merges().pooled, {}
        for finding, entry in entries.items():
            record = fold_events(finding, [events[position] for position in entry.events], pooled)
            assert record
            counted = [record.observations[at] for at in entry.counted]
            statuses[finding] = FindingStatus(
                record=record,
                counted=counted,
                lineage=counted,
                settled=entry.settled,
                reviews=[record.reviews[at] for at in entry.reviews] if record.reviews else (),
                abridged=True,
            )
        return statuses

    def _save(self, overview: _Overview) -> None:
        if (encoded := msgspec.msgpack.encode(overview)) != self._cached:
            self._cache.put_many({self._key: encoded})


def _abridge(status: FindingStatus) -> tuple[list[Event], list[int]]:
    """The events to read, and the indexes of the observations among them that count."""
    record, latest = status.record, status.latest
    counted = [each.id for each in turning_points(status.counted)]
    # Another verdict on the very same file is evidence that `run.skip` weighs.
    rivals = (each for each in record.observations if each.verdict is not latest.verdict and each.proved)
    kept = {*counted, *(each.id for each in rivals if each.file == latest.file)}
    observations = [each.id for each in record.observations if each.id in kept]
    events = [each for each in record.events if type(each) is not Observed or each.id in kept]
    return events, list(map(observations.index, counted))
