"""The known findings as a recording needs them: located, and indexed by their code."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache

from findings.intake.duplicates.match import Known, KnownFinding, Subject, identity
from findings.model.anchor import Anchor
from findings.model.bodies import Ref
from findings.model.events import Observed, Wording
from findings.model.proof import ScannerProof, TestProof
from findings.model.record import FindingRecord
from findings.model.state import last_decided
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict
from findings.proofs.scanner import tool_key
from findings.run.locate import LocatedFinding, locate
from findings.run.observe import Update
from findings.run.pipeline import evaluate
from findings.workspace.snapshot import REDACTED
from findings.workspace.workspace import Workspace


class KnownFindings:
    def __init__(self, ws: Workspace, paths: Collection[str | None], tools: Collection[str]) -> None:
        """`paths` are the files that are reported on. The findings of `tools` wait for their report."""
        self._snapshot = snapshot = ws.snapshot
        self._said = cache(self._read_statement)
        self.known = Known(snapshot.locator.source)
        self.steps: dict[str, Update] = {}
        """What a run would make of each finding, but for those in `cases`."""
        self.cases: dict[str, LocatedFinding] = {}
        """Located only: no test is run for a recording, and a scanner's verdict is in its report."""

        def waits(status: FindingStatus) -> bool:
            proof = snapshot.proof(status.record.proof)
            return isinstance(proof, TestProof) or (
                isinstance(proof, ScannerProof) and tool_key(proof.tool) in tools
            )

        statuses = snapshot.statuses().values()
        self.cases = {case.id: case for case in locate(snapshot, list(filter(waits, statuses)))}
        others = [each for each in statuses if each.record.id not in self.cases]
        self.steps = {step.after.record.id: step for step in evaluate(ws, snapshot, others)}
        self._index(paths.__contains__)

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
                self.known.add(KnownFinding(record.id, subject, vague))

    def _places(self) -> Iterator[tuple[FindingStatus, Anchor | None, bool]]:
        """Each finding that is not lost, with its code, and whether only its symbol is left of that."""
        for step in self.steps.values():
            latest = step.after.latest
            if latest.anchor or not (latest.held or latest.seen):
                yield step.after, latest.anchor, False
            yield from self._merged(step.after)
        for case in self.cases.values():
            if case.anchor or case.sighting is None:
                yield case.status, case.anchor, False
            elif case.seen and isinstance(case.proof, ScannerProof) and not _is_closed(case.status):
                yield case.status, case.seen, True
            yield from self._merged(case.status)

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
        proof, condition = (
            snapshot.proof(proof_ref),
            (snapshot.bodies.get(wording, Wording) or Wording(REDACTED)).condition,
        )
        return Subject(None, proof, condition, identity(proof, condition, snapshot.rules.current_id))


def _statements(record: FindingRecord) -> Iterable[tuple[Ref, Ref]]:
    """As it was reported counts too: an edit or a merge must not make the same report a new finding."""
    return {(record.proof, record.wording): None} | {
        (each.proof, each.wording): None for each in record.reports
    }


def _is_closed(status: FindingStatus) -> bool:
    decided = last_decided(status.history)
    return decided is not None and decided.verdict is Verdict.GONE
