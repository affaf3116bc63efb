"""Applies a judge's checked verdicts: `holds` at once, and `gone` as a proposal until it may close."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from findings.actions.decide.review import give_verdict
from findings.actions.judge.session import JudgeSession
from findings.judge.cases import AnswerCheck, Conclusion, VerdictCase
from findings.metrics.grouping import Names
from findings.metrics.judges import JudgeRecord, judge_record, judge_records
from findings.model.events import Proposed
from findings.model.vocabulary import State, Verdict
from findings.proofs.deletion import Deletions
from findings.proofs.located import LocatedFinding
from findings.text.printable import one_line
from findings.workspace.changes import Changes

_QUOTES_IN_NOTE = 3


class Effect(StrEnum):
    UPHELD = "upheld"
    """The finding holds, and needs no review."""
    PROPOSED = "proposed"
    CLOSED = "closed"
    SEPARATED = "separated"
    """Two findings that were perhaps the same are different."""
    MERGED = "merged"
    REFUSED = "refused"
    """The answer failed a check."""
    UNCHANGED = "unchanged"
    UNANSWERED = "unanswered"


class JudgeResult(Struct, frozen=True, kw_only=True):
    id: str
    """The finding's."""
    effect: Effect
    verdict: str | None = None
    """What the judge said, whether or not it counted."""
    failed_check: AnswerCheck | None = None
    why: str


def record_of(session: JudgeSession) -> JudgeRecord:
    """The session's judge's record, from the log of all branches."""
    ws, judge = session.ws, session.judge
    subjects = ws.store.log.subjects_of_kind("answered")
    merged = ws.store.log.merges().into
    records = ws.snapshot.findings.records({merged.get(each, each) for each in subjects})
    known = judge_records(records.values(), ws.config).get(judge.key)
    return known or judge_record(judge.key, judge.name, 0, [], ws.config)


class VerdictApplier:
    def __init__(self, session: JudgeSession) -> None:
        self._session = session
        self._ws = session.ws

    def apply(
        self, cases: Sequence[tuple[LocatedFinding, VerdictCase]], failures: Mapping[str, str]
    ) -> list[JudgeResult]:
        changes = self._ws.changes(dry_run=self._session.writes_nothing)
        # Somebody may have decided on a finding while the judge was being asked.
        latest = self._ws.snapshot.findings.records([finding.id for finding, _ in cases])
        results = []
        for finding, case in cases:
            conclusion = case.conclude(self._session.answers)
            record = latest.get(finding.id)
            if conclusion is None:
                why = failures.get(finding.id, "It has not been answered yet.")
                results.append(JudgeResult(id=finding.id, effect=Effect.UNANSWERED, why=why))
            elif record is None or record.reviews != finding.status.record.reviews:
                why = "Somebody else has decided on it meanwhile."
                results.append(JudgeResult(id=finding.id, effect=Effect.UNCHANGED, why=why))
            else:
                results.append(self._apply(changes, finding, conclusion, f"judge:{case.question.id}"))
        changes.commit()
        return results

    def _apply(
        self, changes: Changes, finding: LocatedFinding, conclusion: Conclusion, source: str
    ) -> JudgeResult:
        answer, record = conclusion.answer, finding.status.record
        reason = one_line(answer.reason, 300)
        if reason[-1:].isalnum():
            reason += "."
        result = JudgeResult(id=finding.id, effect=Effect.UNCHANGED, verdict=answer.verdict, why=reason)
        if conclusion.failed_check:
            why = f"The answer does not count, because {conclusion.objection}."
            return replace(result, effect=Effect.REFUSED, failed_check=conclusion.failed_check, why=why)
        is_resolved = finding.status.state(self._ws.snapshot.today) is State.RESOLVED
        if answer.verdict is Verdict.UNKNOWN or (answer.verdict is Verdict.GONE and is_resolved):
            return result

        quotes = (f"{each.path}: {one_line(each.code, 200)}" for each in answer.quotes[:_QUOTES_IN_NOTE])
        note = "\n".join([answer.reason, *quotes])
        is_gone = answer.verdict is Verdict.GONE
        objection = self._objection_to_closing(finding, conclusion) if is_gone else None
        is_proposed = record.proposal is not None and record.proposal.source == source
        if is_gone and not is_proposed:
            if any(event.source == source for event in record.events):
                return replace(result, why=f"A person has turned this answer down before. {reason}")
            if objection and record.proposal and not record.proposal.judge:
                return replace(result, why=f"Another proposal waits for a person. {reason}")
        judge = self._session.judge.key
        if objection is None:
            give_verdict(
                self._ws, changes, [finding.status], answer.verdict, note=note, source=source, judge=judge
            )
            return replace(result, effect=Effect.CLOSED if is_gone else Effect.UPHELD)
        if not is_proposed:
            proposal = Proposed(
                subject=finding.id,
                source=source,
                verdict=Verdict.GONE,
                version=finding.version,
                judge=judge,
                note=self._ws.keep_text(note),
            )
            changes.add([proposal])
        return replace(
            result, effect=Effect.PROPOSED, why=f"{reason} A person must confirm it: {objection}".strip()
        )

    def _objection_to_closing(self, finding: LocatedFinding, conclusion: Conclusion) -> str | None:
        config, snapshot, record = self._ws.config, self._ws.snapshot, finding.status.record
        if record.severity in config.autonomy.review_severities or config.dismissals.needs_approval(record):
            return f"the config reserves findings of {record.severity} severity for people."
        name = Names(snapshot.proof, config.rules.aliases).class_of(record.proof, record.category)
        if name in config.autonomy.review_classes:
            return f"the config requires a review of each closure in the class {name}."
        if not self._record.may_close:
            return f"this judge may not close findings. {self._record.why}"
        if conclusion.may_rest_on_comments:
            return "the change is in a file whose comments cannot be told from its code."
        # The judge is not shown where lost code may have gone.
        lost = [finding.held] if finding.held and finding.anchor is None else []
        for anchor in (*lost, *(place.anchor for place in finding.also if place.lost)):
            if objection := self._deletions.objection(anchor, finding.held_commit):
                return f"its code may live on. {objection.why}"
        return None

    @cached_property
    def _record(self) -> JudgeRecord:
        return record_of(self._session)

    @cached_property
    def _deletions(self) -> Deletions:
        snapshot = self._ws.snapshot
        return Deletions(snapshot.checkout, snapshot.locator, snapshot.cache)
