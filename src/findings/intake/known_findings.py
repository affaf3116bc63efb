"""The known findings as a recording needs them: located, and indexed by their code."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache

from findings.intake.duplicates.match import Known, KnownFinding, Subject
from findings.model.anchor import Anchor
from findings.model.bodies import Ref
from findings.model.events import Observed, Wording
from findings.model.proof import REDACTED
from findings.model.record import FindingRecord
from findings.model.state import last_decided
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict
from findings.run.locate import locate
from findings.run.pipeline import evaluate
from findings.workspace.changes import Update
from findings.workspace.snapshot import Snapshot


class KnownFindings:
    def __init__(self, snapshot: Snapshot, paths: Collection[str | None], tools: Collection[str]) -> None:
        """`paths` are the files that are reported on. The findings of `tools` wait for their report."""
        self._snapshot = snapshot
        self._said = cache(self._read_statement)

        def waits(status: FindingStatus) -> bool:
            proof = snapshot.proof(status.record.proof)
            return proof.runs is not None or proof.reported_by in tools

        statuses = snapshot.findings.statuses().values()
        self.located = {each.id: each for each in locate(snapshot, list(filter(waits, statuses)))}
        """These are only located: a recording runs no test, and a scanner's verdict is in its report."""
        others = [each for each in statuses if each.record.id not in self.located]
        self.updates = {update.id: update for update in evaluate(snapshot, others)}
        """What a run would make of the others."""
        self.index = Known(snapshot.locator.source)
        self._index(paths.__contains__)

    def update_of(self, finding: str) -> Update:
        if located := self.located.get(finding):
            return Update(located.status, located.status)
        return self.updates[finding]

    def _index(self, wanted: Callable[[str | None], bool]) -> None:
        placed = [each for each in self._places() if wanted(each[1].path if each[1] else None)]
        self._snapshot.bodies.prefetch(
            wording for status, _, _ in placed for _, wording in _statements(status.record)
        )
        for status, anchor, vague in placed:
            record = status.record
            for proof, wording in _statements(record):
                said = self._said(proof, wording)
                subject = Subject(anchor, said.proof, said.condition, said.identity)
                self.index.add(KnownFinding(record.id, subject, vague))

    def _places(self) -> Iterator[tuple[FindingStatus, Anchor | None, bool]]:
        """Each finding that is not lost, with its code, and whether only its symbol is left of that."""
        for update in self.updates.values():
            latest = update.after.latest
            if latest.anchor or not (latest.held or latest.seen):
                yield update.after, latest.anchor, False
            yield from self._merged(update.after)
        for finding in self.located.values():
            if finding.anchor or finding.sighting is None:
                yield finding.status, finding.anchor, False
            elif finding.seen and finding.proof.reported_by and not _is_closed(finding.status):
                yield finding.status, finding.seen, True
            yield from self._merged(finding.status)

    def _merged(self, status: FindingStatus) -> Iterator[tuple[FindingStatus, Anchor, bool]]:
        """The places of the findings that were merged into this one."""
        record = status.record
        if len(record.reports) > 1:
            last = {
                each.subject: (each.anchor, each.commit)
                for each in record.events
                if isinstance(each, Observed) and each.anchor and each.subject != record.id
            }
            sightings = self._snapshot.locator.locate(list(last.values())) if last else ()
            yield from ((status, each.anchor, False) for each in sightings if each.anchor)

    def _read_statement(self, proof_ref: Ref, wording: Ref) -> Subject:
        snapshot = self._snapshot
        proof = snapshot.proof(proof_ref)
        condition = (snapshot.bodies.get(wording, Wording) or Wording(REDACTED)).condition
        return Subject(None, proof, condition, proof.identity(condition, snapshot.rules.current_id))


def _statements(record: FindingRecord) -> Iterable[tuple[Ref, Ref]]:
    """As it was reported counts too: an edit or a merge must not make the same report a new finding."""
    return {(record.proof, record.wording): None} | {
        (each.proof, each.wording): None for each in record.reports
    }


def _is_closed(status: FindingStatus) -> bool:
    decided = last_decided(status.history)
    return decided is not None and decided.verdict is Verdict.GONE
