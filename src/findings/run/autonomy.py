"""Whether a proof may close a finding without a person."""

from collections.abc import Iterable
from functools import cache, cached_property

from findings.metrics.frontier import Closure, class_record, closures_by_class
from findings.metrics.grouping import Names
from findings.metrics.life import life_of
from findings.model.cause import Cause
from findings.model.events import Reviewed
from findings.model.record import FindingRecord
from findings.model.status import FindingStatus
from findings.model.vocabulary import State, Verdict
from findings.workspace.snapshot import Snapshot


class Autonomy:
    """Reads nothing until it is asked. It searches the whole log only if a closure was ever overturned."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._config = snapshot.config.autonomy
        self._names = Names(snapshot.proof, snapshot.config.rules.aliases)
        self._objection_to = cache(self._objection)

    def objection(self, status: FindingStatus) -> str | None:
        """Why this finding's closure has to wait for a review, as a sentence; None if it needn't."""
        record = status.record
        if record.severity in self._config.review_severities:
            return f"The config requires a review before a finding of {record.severity} severity closes."
        return self._objection_to(self._names.class_of(record.proof, record.category))

    def _objection(self, name: str) -> str | None:
        closures = self._all_closures.get(name, []) if name in self._ever_overturned else []
        record = class_record(name, closures, self._names, self._config)
        return None if record.may_close else record.why

    @cached_property
    def _ever_overturned(self) -> set[str]:
        """The classes with an overturned closure. Only they can have lost the right to close findings."""
        log = self._snapshot.store.log
        disputed = {
            each.subject
            for each in log.of_kinds("reviewed")
            if isinstance(each, Reviewed)
            and each.verdict is Verdict.HOLDS
            and each.was in (State.RESOLVED, State.PENDING)
        }
        if not disputed:
            return set()
        closures = self._closures_among(disputed)
        return {name for name, own in closures.items() if not all(each.stood for each in own)}

    @cached_property
    def _all_closures(self) -> dict[str, list[Closure]]:
        return self._closures_among(self._snapshot.store.recorded_ids())

    def _closures_among(self, ids: set[str]) -> dict[str, list[Closure]]:
        log = self._snapshot.store.log
        merged = log.merges().into
        ids = {merged.get(each, each) for each in ids}
        # Most findings were never closed. Searching the raw events for a closure is quicker than decoding.
        closed = log.mentioning(ids, Verdict.GONE, Cause.WITHHELD) | ids.intersection(merged.values())
        return self._closures(self._snapshot.findings.records(closed).values())

    def _closures(self, records: Iterable[FindingRecord]) -> dict[str, list[Closure]]:
        return closures_by_class((life_of(each, self._snapshot.today) for each in records), self._names)
