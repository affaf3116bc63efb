"""The known findings as a recording needs them: located, and indexed by their code."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache

from findings.intake.duplicates.match import Acquaintance, Known, Subject, identity
from findings.model.anchor import Anchor
from findings.model.bodies import Ref
from findings.model.events import Observed, Wording
from findings.model.proof import ScannerProof, TestProof
from findings.model.record import Record
from findings.model.standing import Standing
from findings.model.state import last_decided
from findings.model.vocabulary import Verdict
from findings.proofs.scanner import tool_key
from findings.run.locate import Case, locate
from findings.run.observe import Step
from findings.run.pipeline import evaluate
from findings.workspace.snapshot import REDACTED
from findings.workspace.workspace import Workspace


class Survey:
    def __init__(self, ws: Workspace, paths: Collection[str | None], tools: Collection[str]) -> None:
        """`paths` are the files that are reported on. The findings of `tools` wait for their report."""
        self._view = view = ws.view
        self._said = cache(self._read_statement)
        self.known = Known(view.locator.source)
        self.steps: dict[str, Step] = {}
        """What a run would make of each finding, but for those in `cases`."""
        self.cases: dict[str, Case] = {}
        """Located only: no test is run for a recording, and a scanner's verdict is in its report."""

        def waits(standing: Standing) -> bool:
            proof = view.proof(standing.record.proof)
            return isinstance(proof, TestProof) or (
                isinstance(proof, ScannerProof) and tool_key(proof.tool) in tools
            )

        standings = view.standings().values()
        self.cases = {case.id: case for case in locate(view, list(filter(waits, standings)))}
        others = [each for each in standings if each.record.id not in self.cases]
        self.steps = {step.after.record.id: step for step in evaluate(ws, view, others)}
        self._index(paths.__contains__)

    def _index(self, wanted: Callable[[str | None], bool]) -> None:
        placed = [each for each in self._places() if wanted(each[1].path if each[1] else None)]
        self._view.bodies.prefetch(
            wording for standing, _, _ in placed for _, wording in _statements(standing.record)
        )
        for standing, anchor, vague in placed:
            record = standing.record
            for proof, wording in _statements(record):
                said = self._said(proof, wording)
                subject = Subject(anchor, said.proof, said.condition, said.identity)
                self.known.add(Acquaintance(record.id, subject, vague))

    def _places(self) -> Iterator[tuple[Standing, Anchor | None, bool]]:
        """Each finding that is not lost, with its code, and whether only its symbol is left of that."""
        for step in self.steps.values():
            latest = step.after.latest
            if latest.anchor or not (latest.held or latest.seen):
                yield step.after, latest.anchor, False
            yield from self._merged(step.after)
        for case in self.cases.values():
            if case.anchor or case.sighting is None:
                yield case.standing, case.anchor, False
            elif case.seen and isinstance(case.proof, ScannerProof) and not _is_closed(case.standing):
                yield case.standing, case.seen, True
            yield from self._merged(case.standing)

    def _merged(self, standing: Standing) -> Iterator[tuple[Standing, Anchor, bool]]:
        """The places of the findings that were merged into this one."""
        record = standing.record
        if len(record.reports) > 1:
            last = {
                each.subject: (each.anchor, each.commit)
                for each in record.events
                if isinstance(each, Observed) and each.anchor and each.subject != record.id
            }
            sightings = self._view.locator.locate(list(last.values())) if last else ()
            yield from ((standing, each.anchor, False) for each in sightings if each.anchor)

    def _read_statement(self, proof_ref: Ref, wording: Ref) -> Subject:
        view = self._view
        proof, condition = (
            view.proof(proof_ref),
            (view.bodies.get(wording, Wording) or Wording(REDACTED)).condition,
        )
        return Subject(None, proof, condition, identity(proof, condition, view.rules.current_id))


def _statements(record: Record) -> Iterable[tuple[Ref, Ref]]:
    """As it was reported counts too: an edit or a merge must not make the same report a new finding."""
    return {(record.proof, record.wording): None} | {
        (each.proof, each.wording): None for each in record.reports
    }


def _is_closed(standing: Standing) -> bool:
    decided = last_decided(standing.history)
    return decided is not None and decided.verdict is Verdict.GONE
