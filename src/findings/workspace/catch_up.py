"""Brings the saved projection up to date, so that a command reads only the findings that have changed.

A saved finding stays true until an event about it arrives, or one of its commits relates differently to
HEAD. If it needed no work, it needs none until one of the inputs changes that this answer was read from.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, cast

from msgspec import Struct
from msgspec.structs import replace

from findings.model.events import Event, Merged, Observed
from findings.model.ids import digest
from findings.model.record import FindingRecord, fold_events
from findings.model.state import turning_points
from findings.model.status import FindingStatus
from findings.model.visibility import Viewpoint, origins_of
from findings.proofs.prover import Progress
from findings.store.log import Log
from findings.workers import spread
from findings.workspace.saved_projection import (
    ProjectionSlot,
    RestRule,
    SavedFinding,
    SavedProjection,
    number_of,
)
from findings.workspace.viewpoint import Viewpoints

PORTION = 1_250
"""More findings than this are read a portion at a time and on all cores, and are not kept in memory."""
_SAVED_PER_EVENT = 15
"""Saving so many findings takes about as long as reading one event and working out what follows from it."""


class CaughtUp(Struct, frozen=True):
    """Each finding of the checkout is either in `read` or in `saved`."""

    read: dict[str, FindingStatus]
    """The findings that had to be read in full."""
    saved: dict[str, list[SavedFinding]]
    """The others, by path. If a `RestRule` was given, each has its `rest`."""
    absent: list[FindingRecord]
    """The findings that don't belong to the checkout."""
    log: Log

    def overview(self, in_path: Callable[[str], bool] | None = None) -> list[FindingStatus]:
        """All findings by id, or those whose `FindingStatus.path` the filter accepts."""
        statuses, paths = list(self.read.values()), list(self.saved)
        if in_path:
            statuses = [each for each in statuses if each.path and in_path(each.path)]
            paths = [path for path in paths if path and in_path(path)]
        statuses += self.abridged([each for path in paths for each in self.saved[path]])
        return sorted(statuses, key=lambda each: each.record.id)

    def abridged(self, findings: Collection[SavedFinding]) -> list[FindingStatus]:
        """Their statuses, with only the observations that make up the state."""
        if not findings:
            return []
        events: dict[int, Any] = self.log.at(position for each in findings for position in each.events)
        pooled, statuses = self.log.merges().pooled, []
        for finding in findings:
            record = fold_events(finding.id, [events[position] for position in finding.events], pooled)
            assert record
            counted = [events[position] for position in finding.counted]
            status = FindingStatus(
                record=record,
                counted=counted,
                lineage=counted,
                settled=finding.settled,
                reviews=[events[position] for position in finding.reviews] if record.reviews else (),
                abridged=True,
            )
            statuses.append(status)
        return statuses


class CatchUp:
    def __init__(
        self,
        log: Log,
        slot: ProjectionSlot,
        viewpoints: Viewpoints,
        provisional: Mapping[str, Observed],
        rule: RestRule | None,
        progress: Progress,
    ) -> None:
        """With a `rule`, the findings that may need work are read in full too."""
        self._end = log.end()
        self._log = log.until(self._end)  # What is appended from here on is new to the next command.
        self._slot = slot
        self._viewpoints = viewpoints
        self._provisional = provisional
        self._rule = rule
        self._progress = progress
        self._read_in_portions = False

    def run(self) -> CaughtUp:
        saved = self._slot.load()
        loaded = replace(saved, relations=dict(saved.relations), inputs=dict(saved.inputs))
        saved, outdated = self._without_news(saved)
        outdated = self._save_in_portions(saved, outdated)
        records = self._log.records(outdated | {*saved.unsaved, *self._provisional})
        origins = [*saved.relations, *dict.fromkeys(origins_of(records.values()))]
        with self._viewpoints.asking_about(commit for commit, _ in origins) as viewpoint:
            records |= self._log.records(self._unsure(saved, viewpoint) - records.keys())
            lasting = _lasting(
                viewpoint, (each for each in records.values() if each.id not in self._provisional)
            )
            read = {status.record.id: status for status in lasting}
            unsaved = sorted(records.keys() - read.keys())
            seen = (viewpoint.see(records[finding], self._provisional.get(finding)) for finding in unsaved)
            read |= {status.record.id: status for status in seen if status}
            part = self._project(viewpoint, lasting)
        saved.drop(set(records))
        unread = {path: list(findings) for path, findings in saved.by_path.items()}
        saved.add(part)
        saved.unsaved = unsaved
        for findings in saved.by_path.values():
            findings.sort(key=_id_of)
        if self._is_worth_saving(saved, loaded, records):
            self._slot.save(saved)
        absent = [records[finding] for finding in unsaved if finding not in read]
        return CaughtUp(read, unread, absent, self._log)

    def _is_worth_saving(
        self, saved: SavedProjection, loaded: SavedProjection, read: Mapping[str, FindingRecord]
    ) -> bool:
        """Writing it all takes longer than reading a few findings again. Those add up, until it is saved."""
        events = sum(len(each.events) for each in read.values())
        total = sum(map(len, saved.by_path.values()))
        return (self._read_in_portions or events * _SAVED_PER_EVENT >= total) and saved != loaded

    def _without_news(self, saved: SavedProjection) -> tuple[SavedProjection, set[str]]:
        """The projection as of the log's end, and the ids of the findings for which it is out of date."""
        log = self._log
        if log.id_at(saved.end) != saved.last_event or log.has_after(saved.end, "retracted"):
            saved = SavedProjection()
        merges = log.merges()
        outdated = {merges.into.get(subject, subject) for subject in log.subjects_after(saved.end)}
        merged = digest(sorted(merges.into.items()), sorted(merges.pooled))
        if merged != saved.merges:
            for event in log.of_kinds("merged"):
                outdated |= {event.subject, cast(Merged, event).into}
        by_path = {path: list(findings) for path, findings in saved.by_path.items()}
        saved = replace(saved, end=self._end, last_event=log.id_at(self._end), merges=merged, by_path=by_path)
        saved.drop(outdated)
        return saved, outdated

    def _save_in_portions(self, saved: SavedProjection, outdated: set[str]) -> set[str]:
        """If many findings are to be worked out, adds them to the projection. Returns the ids that remain."""
        unassessed = {each.id for each in saved.findings() if not each.assessed} if self._rule else None
        wanted = outdated | unassessed if unassessed else outdated
        if len(wanted) <= PORTION:
            return outdated
        self._read_in_portions = True
        saved.drop(wanted)
        ids = self._log.in_order_of_birth(wanted)
        portions = [ids[start : start + PORTION] for start in range(0, len(ids), PORTION)]
        if self._rule:
            self._rule.prepare()
        self._progress("Reading the log", 0, len(portions))
        for part in spread(self._read_portion, portions, worthwhile=True):
            saved.add(part)
        return wanted.difference(each.id for each in saved.findings())

    def _read_portion(self, ids: list[str]) -> SavedProjection:
        records = self._log.records(ids).values()
        with self._viewpoints.asking_about(commit for commit, _ in origins_of(records)) as viewpoint:
            return self._project(viewpoint, _lasting(viewpoint, records))

    def _unsure(self, saved: SavedProjection, viewpoint: Viewpoint) -> set[str]:
        """Forgets the relations and inputs that have changed, and returns the saved findings to read anew."""
        changed, rule = set(), self._rule
        for origin, relation in list(saved.relations.items()):
            if viewpoint.relation(origin) != relation:
                changed.add(number_of(origin))
                del saved.relations[origin]
        for name, value in list(saved.inputs.items()) if rule else ():
            if rule and rule.value(name) != value:
                changed.add(number_of(name))
                del saved.inputs[name]
        return {
            each.id
            for each in saved.findings()
            if (rule and each.rest is None) or not changed.isdisjoint(each.depends_on)
        }

    def _project(self, viewpoint: Viewpoint, statuses: list[FindingStatus]) -> SavedProjection:
        """A projection of just these findings."""
        part, rule = SavedProjection(), self._rule
        kept = [_abridge(status) for status in statuses]
        position = self._log.positions(event.id for events, _ in kept for event in events)
        for status, (events, counted) in zip(statuses, kept, strict=True):
            origins = dict.fromkeys(origins_of([status.record]))
            rest, inputs = (rule and rule.rest(status)) or (None, ())
            for origin in origins:
                if origin not in part.relations:
                    part.relations[origin] = viewpoint.relation(origin)
            for name in inputs:
                if rule and name not in part.inputs:
                    part.inputs[name] = rule.value(name)
            finding = SavedFinding(
                id=status.record.id,
                depends_on=(*map(number_of, origins), *map(number_of, inputs)),
                events=tuple([position[each.id] for each in events]),
                counted=tuple([position[each.id] for each in counted]),
                reviews=tuple([position[each.id] for each in status.reviews]),
                settled=status.settled,
                assessed=rule is not None,
                rest=rest,
            )
            part.by_path.setdefault(status.path or "", []).append(finding)
        return part


def _id_of(finding: SavedFinding) -> str:
    return finding.id


def _abridge(status: FindingStatus) -> tuple[list[Event], list[Observed]]:
    """The events that make up the status, and the observations among them that count."""
    counted = turning_points(status.counted)
    kept = {each.id for each in counted}
    return [each for each in status.record.events if type(each) is not Observed or each.id in kept], counted


class _RefusedError(Exception):
    pass


class _Restricted:
    """Stands in for an object, and refuses all its attributes but the named ones."""

    def __init__(self, original: object, *allowed: str) -> None:
        self._original = original
        self._allowed = allowed

    def __getattr__(self, name: str) -> object:
        if name not in self._allowed:
            raise _RefusedError
        setattr(self, name, getattr(self._original, name))
        return getattr(self, name)


def _lasting(viewpoint: Viewpoint, records: Iterable[FindingRecord]) -> list[FindingStatus]:
    """The statuses that follow from a finding's events and the relations of its origins alone."""
    ancestry = _Restricted(
        viewpoint.ancestry, "is_cut_off", "is_ancestor", "is_descendant", "precedes", "was_rewritten"
    )
    # `is_committed` only chooses between the two sides of a merge, and such a status is not saved.
    blind = replace(viewpoint, ancestry=ancestry, code=_Restricted(viewpoint.code, "is_committed"))
    statuses = []
    for record in records:
        try:
            status = blind.see(record) if record.observations and not record.addresses else None
        except _RefusedError:
            continue
        if status and not status.by_content and len(status.lineage) == len(status.counted):
            statuses.append(status)
    return statuses
