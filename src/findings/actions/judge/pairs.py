"""Has the judge settle the findings that are perhaps the same as another."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from findings.actions.decide.merge import merge_or_propose
from findings.actions.duplicates.split import keep_apart
from findings.actions.judge.material import Material
from findings.actions.judge.session import JudgeSession
from findings.actions.judge.verdicts import Effect, JudgeResult
from findings.judge.cases import Answers
from findings.judge.prompts import same_question
from findings.judge.questions import Question, SameAnswer
from findings.model.errors import FindingsError
from findings.model.status import FindingStatus
from findings.query.duplicates import undecided_pairs
from findings.text.printable import one_line
from findings.workspace.workspace import Workspace


class PairCase(Struct, frozen=True):
    question: Question
    status: FindingStatus
    other: str

    def next_question(self, answers: Answers) -> Question | None:
        return None if self.question.id in answers else self.question

    def open_questions(self, answers: Answers) -> list[Question]:
        return [] if self.question.id in answers else [self.question]


def pair_cases(ws: Workspace, statuses: Sequence[FindingStatus]) -> list[PairCase]:
    """Leaves out the pairs whose merge somebody has proposed already."""
    pairs = {key: pair for key, pair in undecided_pairs(ws.snapshot, statuses).items() if pair.by is None}
    both = ws.snapshot.findings.anywhere({*pairs, *(pair.id for pair in pairs.values())}) if pairs else {}
    material, cases = Material(ws), []
    for finding, pair in pairs.items():
        if pair.id not in both:
            continue
        sides = (both[finding], both[pair.id])
        anchors = [each.latest.seen or each.latest.held for each in sides]
        shown, other = (
            material.finding(each.record, anchor.location if anchor else None)
            for each, anchor in zip(sides, anchors, strict=True)
        )
        if shown and other:
            parts = dict.fromkeys(material.source(each) for each in anchors if each)
            question = same_question(shown, other, list(filter(None, parts)), limit=material.limit)
            cases.append(PairCase(question, sides[0], pair.id))
    return cases


def settle_pairs(
    session: JudgeSession, cases: Sequence[PairCase], failures: Mapping[str, str]
) -> list[JudgeResult]:
    results = []
    for case in cases:
        finding, answer = case.status.record.id, session.answers.get(case.question.id)
        if isinstance(answer, SameAnswer):
            effect, remark = _settle(session, finding, case.other, answer)
            why = f"Compared with {case.other}: {one_line(answer.reason, 300)} {remark}".strip()
            results.append(JudgeResult(id=finding, effect=effect, verdict=answer.verdict, why=why))
        else:
            why = failures.get(finding, "It has not been answered yet.")
            results.append(JudgeResult(id=finding, effect=Effect.UNANSWERED, why=why))
    return results


def _settle(session: JudgeSession, finding: str, other: str, answer: SameAnswer) -> tuple[Effect, str]:
    """A merge that could hide a finding is only proposed, as for any agent."""
    if answer.verdict == "unknown" or session.writes_nothing:
        return Effect.UNCHANGED, ""
    try:
        if answer.verdict == "different":
            keep_apart(session.ws, finding, other, note=answer.reason)
            return Effect.SEPARATED, ""
        _, merged = merge_or_propose(
            session.ws, finding, into=other, note=answer.reason or "The judge says so."
        )
    except FindingsError as error:
        return Effect.UNCHANGED, error.message
    return (Effect.MERGED, "") if merged else (Effect.PROPOSED, "A person must confirm the merge.")
