"""Locates the known findings and indexes them, so that reports can be recognised."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache

from findings.intake.duplicates.known import Known
from findings.intake.duplicates.subject import KnownFinding, Subject
from findings.model.anchor import Anchor, FurtherPlace
from findings.model.bodies import Ref
from findings.model.events import Observed, Wording
from findings.model.proof import REDACTED
from findings.model.record import FindingRecord
from findings.model.status import FindingStatus
from findings.model.vocabulary import Severity, State, Verdict
from findings.query.duplicates import gravest
from findings.run.locate import locate
from findings.run.pipeline import evaluate
from findings.workspace.changes import Update
from findings.workspace.snapshot import Snapshot

_Statement = tuple[Ref, Ref]
"""A proof and a wording."""


class KnownFindings:
    def __init__(self, snapshot: Snapshot, paths: Collection[str | None], tools: Collection[str]) -> None:
        """`paths` are the files that are reported on. The findings of `tools` wait for their report."""
        self._snapshot = snapshot
        self._said = cache(self._read_statement)

        def waits(status: FindingStatus) -> bool:
            proof = snapshot.proof(status.record.proof)
            return proof.runs is not None or proof.reported_by in tools

        def may_match_again(status: FindingStatus) -> bool:
            """Runs skip the findings of a built-in rule that was only widened, the resolved ones too."""
            anchor, proof = status.latest.anchor, snapshot.proof(status.record.proof)
            if status.latest.verdict is not Verdict.GONE or anchor is None or anchor.path not in paths:
                return False
            rule = snapshot.prover(proof).rule(proof, anchor.path)
            return bool(rule and rule.widens)

        statuses = snapshot.findings.statuses().values()
        self.located = {each.id: each for each in locate(snapshot, list(filter(waits, statuses)))}
        """These are only located: a recording runs no test, and a scanner's verdict is in its report."""
        others = [each for each in statuses if each.record.id not in self.located]
        due = {each.record.id for each in others if may_match_again(each)}
        self.updates = {update.id: update for update in evaluate(snapshot, others, never_skipped=due)}
        """What a run would make of the others."""
        self.index = Known(snapshot.locator.source, self._would_hide)
        self._index(paths)

    def update_of(self, finding: str) -> Update:
        if located := self.located.get(finding):
            return Update(located.status, located.status)
        return self.updates[finding]

    def _would_hide(self, finding: str, severity: Severity) -> bool:
        """A resolved finding would hide any report. A dismissed or adopted one would hide a graver report."""
        if finding not in self.located and finding not in self.updates:
            return False  # It is new in this batch.
        status = self.update_of(finding).after
        state = status.state(self._snapshot.today)
        if state is State.DISMISSED or (state is State.OPEN and status.record.birth.baseline):
            return severity.rank > gravest(status.record).rank
        return state is State.RESOLVED

    def _index(self, paths: Collection[str | None]) -> None:
        placed = [(status, anchor) for status, anchor in self._places() if (anchor and anchor.path) in paths]
        self._snapshot.bodies.prefetch(
            wording for status, _ in placed for _, wording in _statements(status.record)
        )
        known = [
            self._known(status.record, statement, anchor)
            for status, anchor in placed
            for statement in _statements(status.record)
        ]
        # A finding's own words must win over the same words as a rewording of another finding.
        for each in sorted([*known, *self._rewordings_elsewhere(paths)], key=lambda each: each.is_alias):
            self.index.add(each)
        for record, place in self._further_places():
            if place.anchor.path in paths and not place.lost:
                self.index.add_further_place(
                    self._known(record, (record.proof, record.wording), place.anchor)
                )

    def _known(self, record: FindingRecord, statement: _Statement, anchor: Anchor | None) -> KnownFinding:
        said = self._said(*statement)
        is_alias = statement[1] not in (record.wording, record.birth.wording)
        subject = Subject(anchor, said.proof, said.condition, said.identity)
        return KnownFinding(record.id, subject, is_alias)

    def _further_places(self) -> Iterator[tuple[FindingRecord, FurtherPlace]]:
        for update in self.updates.values():
            yield from ((update.after.record, place) for place in update.after.latest.also)
        for finding in self.located.values():
            yield from ((finding.status.record, place) for place in finding.also)

    def _rewordings_elsewhere(self, paths: Collection[str | None]) -> Iterator[KnownFinding]:
        """The later reports that pointed at other code than their finding, where that code is now."""
        records = (self.update_of(finding).after.record for finding in (*self.updates, *self.located))
        blobs = self._snapshot.tree.blobs
        reports = [
            (record, report, report.anchor)
            for record in records
            for report in record.reports
            if report.anchor and (report.anchor.path in paths or report.anchor.path not in blobs)
        ]
        wanted = [(anchor, report.commit) for _, report, anchor in reports]
        for (record, report, _), seen in zip(reports, self._snapshot.locator.locate(wanted), strict=True):
            if seen.anchor and not record.redacted:
                yield self._known(record, (report.proof, report.wording), seen.anchor)

    def _places(self) -> Iterator[tuple[FindingStatus, Anchor | None]]:
        """Each finding that is not lost, with its code."""
        for update in self.updates.values():
            latest = update.after.latest
            if latest.anchor or not (latest.held or latest.seen):
                yield update.after, latest.anchor
            yield from self._merged(update.after)
        for finding in self.located.values():
            if finding.anchor or finding.sighting is None:
                yield finding.status, finding.anchor
            yield from self._merged(finding.status)

    def _merged(self, status: FindingStatus) -> Iterator[tuple[FindingStatus, Anchor]]:
        """The places of the findings that were merged into this one."""
        record = status.record
        if len(record.reports) > 1:
            merged = {each.subject for each in record.reports} - {record.id}
            last = {
                each.subject: (each.anchor, each.commit)
                for each in record.events
                if isinstance(each, Observed) and each.anchor and each.subject in merged
            }
            sightings = self._snapshot.locator.locate(list(last.values())) if last else ()
            yield from ((status, each.anchor) for each in sightings if each.anchor)

    def _read_statement(self, proof_ref: Ref, wording: Ref) -> Subject:
        snapshot = self._snapshot
        proof = snapshot.proof(proof_ref)
        condition = (snapshot.bodies.get(wording, Wording) or Wording(REDACTED)).condition
        return Subject(None, proof, condition, proof.identity(condition, snapshot.rules.current_id))


def _statements(record: FindingRecord) -> Iterable[_Statement]:
    """Every report counts too, so that an edit or a merge does not make the same report a new finding."""
    reported = ((each.proof, each.wording) for each in record.reports)
    return dict.fromkeys([(record.proof, record.wording), *reported])
