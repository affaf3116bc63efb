"""Finds the known finding of a file that a reviewer's report may put in other words."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from msgspec import Struct

from findings.intake.duplicates.comparison import MOST_LINES, Remark, compare
from findings.intake.duplicates.gist import gist
from findings.intake.duplicates.likeness import Likeness, likeness
from findings.intake.duplicates.subject import KnownFinding, Subject, same_code, says_the_same
from findings.model.anchor import Anchor

_MOST_COMPARED = 8
"""A report is compared with so many findings on its code, and with so many that share its rarest words."""
_COMMON_IN_A_FILE = 30
"""A word that more findings of one file have is of no use in choosing among them."""
_LONGEST_CODE = 2000


class Resemblance(Struct, frozen=True):
    known: KnownFinding
    likeness: Likeness
    score: float

    @property
    def is_same(self) -> bool:
        return self.likeness is Likeness.SAME


class FileRewordings:
    """The findings of one file, by their rare words."""

    def __init__(self, lines: Callable[[], Sequence[str]]) -> None:
        self._lines = lines
        self._by_word: defaultdict[str, list[KnownFinding]] = defaultdict(list)

    def add(self, known: KnownFinding) -> None:
        for word in gist(known.subject.condition).rare:
            self._by_word[word].append(known)

    def resembling(
        self, report: Subject, reporter: str, on_code: Sequence[KnownFinding]
    ) -> list[Resemblance]:
        """The closest first. `on_code` has the known findings on the report's own code."""
        candidates = dict.fromkeys([*on_code[:_MOST_COMPARED], *self._sharing_most_words(report.condition)])
        compared = [Resemblance(known, *self._compare(known, report, reporter)) for known in candidates]
        alike = [each for each in compared if each.likeness is not Likeness.DIFFERENT]
        return sorted(alike, key=lambda each: (each.likeness, each.score), reverse=True)

    def _sharing_most_words(self, condition: str) -> list[KnownFinding]:
        shared: Counter[KnownFinding] = Counter()
        for word in sorted(gist(condition).rare):
            if len(having := self._by_word.get(word, ())) <= _COMMON_IN_A_FILE:
                shared.update(having)
        return [known for known, _ in shared.most_common(_MOST_COMPARED)]

    def _compare(self, known: KnownFinding, report: Subject, reporter: str) -> tuple[Likeness, float]:
        subject, anchor = known.subject, report.anchor
        is_same_code = anchor is not None and same_code(subject.anchor, anchor)
        # One review states each problem once. What sounds alike elsewhere in it is another instance.
        if known.reporter == reporter and not is_same_code:
            return Likeness.DIFFERENT, 0
        # A rule or a test proves something about its own code, and two of them are two claims.
        if not report.proof.asks and not (subject.proof.asks and is_same_code):
            return Likeness.DIFFERENT, 0
        if is_same_code and says_the_same(subject, report):
            return Likeness.SAME, float("inf")
        if subject.anchor is None or anchor is None:
            # No code confirms that the two are about one thing.
            outcome, points = likeness(gist(subject.condition), gist(report.condition))
            return min(outcome, Likeness.PERHAPS), points
        return compare(
            self._remark(subject.condition, subject.anchor), self._remark(report.condition, anchor)
        )

    def _remark(self, condition: str, anchor: Anchor) -> Remark:
        last = min(anchor.end_line, anchor.start_line + MOST_LINES - 1)
        lines = self._lines()[anchor.start_line - 1 : last]
        return Remark(gist(condition), anchor, "\n".join(line[:_LONGEST_CODE] for line in lines))
