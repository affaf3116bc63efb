"""One matter that is put to a judge. It may take several questions."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import Protocol

from msgspec import Struct

from findings.judge.checks import invented_quote, quoted_changes
from findings.judge.code import Revision, has_known_comments
from findings.judge.questions import Answer, Question, VerdictAnswer
from findings.model.vocabulary import Verdict
from findings.text.printable import one_line

Answers = Mapping[str, Answer]
"""One judge's answers, by the question's id."""


class Case(Protocol):
    def next_question(self, answers: Answers) -> Question | None:
        """None once the answers settle the case."""
        ...

    def open_questions(self, answers: Answers) -> list[Question]:
        """All that it may still need, for a judge that answers everything in one go."""
        ...


class AnswerCheck(StrEnum):
    """The checks that an answer must pass."""

    QUOTES = "quotes"
    """Its quotes exist."""
    CHANGE = "change"
    """One of them lies in what changed."""
    CONTROL = "control"
    """The judge gives the opposite verdict on the version where that is known to be right."""


class Reversal(Struct, frozen=True):
    """What it takes to reverse the verdict of an earlier version."""

    revisions: Sequence[Revision]
    control: Question
    """The same question about the earlier version."""
    earlier_verdict: Verdict


class Conclusion(Struct, frozen=True):
    answer: VerdictAnswer
    failed_check: AnswerCheck | None = None
    objection: str = ""
    may_rest_on_comments: bool = False
    """All the changes that it quotes are in files whose comments cannot be told from code."""

    @property
    def verdict(self) -> Verdict:
        return Verdict.UNKNOWN if self.failed_check else self.answer.verdict


class VerdictCase(Struct, frozen=True):
    """Does a finding hold in one version of the code?"""

    question: Question
    reversals: Mapping[Verdict, Reversal]
    """For the verdicts that would close the finding or bring it back."""
    read_file: Callable[[str], str | None]
    """Reads a file of that version, for quotes from beyond what was shown."""

    def next_question(self, answers: Answers) -> Question | None:
        return next(iter(self.open_questions(answers)), None)

    def open_questions(self, answers: Answers) -> list[Question]:
        answer = answers.get(self.question.id)
        if not isinstance(answer, VerdictAnswer):
            wanted = [self.question, *(each.control for each in self.reversals.values())]
        elif answer.verdict in self.reversals and not self._check_quotes(answer).failed_check:
            wanted = [self.reversals[answer.verdict].control]
        else:
            wanted = []
        return [each for each in wanted if each.id not in answers]

    def conclude(self, answers: Answers) -> Conclusion | None:
        """None while an answer is missing."""
        answer = answers.get(self.question.id)
        if not isinstance(answer, VerdictAnswer):
            return None
        conclusion, reversal = self._check_quotes(answer), self.reversals.get(answer.verdict)
        if conclusion.failed_check or reversal is None:
            return conclusion
        control = answers.get(reversal.control.id)
        if not isinstance(control, VerdictAnswer):
            return None
        earlier = "held" if reversal.earlier_verdict is Verdict.HOLDS else "was fixed"
        if control.verdict is not reversal.earlier_verdict:
            objection = f"the judge says `{control.verdict}` about the version where the finding {earlier}"
            return Conclusion(answer, AnswerCheck.CONTROL, objection)
        undone = [each.after for each in reversal.revisions if each.after]
        if invented_quote(control, reversal.control, undone, lambda path: None):
            objection = f"the judge misquotes the version where the finding {earlier}"
            return Conclusion(answer, AnswerCheck.CONTROL, objection)
        return conclusion

    def _check_quotes(self, answer: VerdictAnswer) -> Conclusion:
        if answer.verdict is Verdict.UNKNOWN:
            return Conclusion(answer)
        reversal = self.reversals.get(answer.verdict)
        revisions = reversal.revisions if reversal else ()
        removed = [each.before for each in revisions if each.before]
        if quote := invented_quote(answer, self.question, removed, self.read_file):
            objection = f"its quote is not in {one_line(quote.path, 80)}: {one_line(quote.code, 80)}"
            return Conclusion(answer, AnswerCheck.QUOTES, objection)
        if self.question.finding.location is None and not (self.question.code or answer.quotes):
            return Conclusion(answer, AnswerCheck.QUOTES, "there was no code to show, and it quotes none")
        if reversal is None:
            return Conclusion(answer)
        paths = quoted_changes(answer, revisions)
        if not paths:
            return Conclusion(answer, AnswerCheck.CHANGE, "none of its quotes lies in code that has changed")
        return Conclusion(answer, may_rest_on_comments=not any(map(has_known_comments, paths)))
