"""Finds the known finding of a file that a reviewer's report may put in other words."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache

from msgspec import Struct

from findings.intake.duplicates.comparison import MOST_LINES, Remark, compare
from findings.intake.duplicates.gist import gist
from findings.intake.duplicates.likeness import Likeness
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


class _FileIndex:
    """The findings of one file by their rare words. They are indexed when a report first needs them."""

    def __init__(self) -> None:
        self.waiting: list[KnownFinding] = []
        self.reporters: set[str | None] = set()
        self._by_word: defaultdict[str, list[KnownFinding]] = defaultdict(list)

    def sharing_most_words(self, condition: str) -> list[KnownFinding]:
        for known in self.waiting:
            for word in gist(known.subject.condition).rare:
                self._by_word[word].append(known)
        self.waiting.clear()
        shared: Counter[KnownFinding] = Counter()
        for word in sorted(gist(condition).rare):
            if len(having := self._by_word.get(word, ())) <= _COMMON_IN_A_FILE:
                shared.update(having)
        return [known for known, _ in shared.most_common(_MOST_COMPARED)]


class Rewordings:
    def __init__(self, source: Callable[[str], str | None]) -> None:
        self._lines = lru_cache(maxsize=4)(lambda path: (source(path) or "").split("\n"))
        self._files: defaultdict[str, _FileIndex] = defaultdict(_FileIndex)

    def add(self, known: KnownFinding) -> None:
        if anchor := known.subject.anchor:
            self._files[anchor.path].waiting.append(known)
            self._files[anchor.path].reporters.add(known.reporter)

    def resembling(
        self, report: Subject, reporter: str, on_code: Sequence[KnownFinding]
    ) -> list[Resemblance]:
        """The closest first. `on_code` has the known findings on the report's own code."""
        anchor = report.anchor
        if anchor is None or anchor.path not in self._files:
            return []
        file, candidates = self._files[anchor.path], list(on_code[:_MOST_COMPARED])
        if file.reporters != {reporter} or len(on_code) > _MOST_COMPARED:
            candidates += file.sharing_most_words(report.condition)
        compared = [
            Resemblance(known, *self._compare(known, report, anchor, reporter))
            for known in dict.fromkeys(candidates)
        ]
        alike = [each for each in compared if each.likeness is not Likeness.DIFFERENT]
        return sorted(alike, key=lambda each: (each.likeness, each.score), reverse=True)

    def _compare(
        self, known: KnownFinding, report: Subject, anchor: Anchor, reporter: str
    ) -> tuple[Likeness, float]:
        subject = known.subject
        assert subject.anchor
        is_same_code = same_code(subject.anchor, anchor)
        # One review states each problem once. What sounds alike elsewhere in it is another instance.
        if known.reporter == reporter and not is_same_code:
            return Likeness.DIFFERENT, 0
        # A rule or a test proves something about its own code, and two of them are two claims.
        if not report.proof.asks and not (subject.proof.asks and is_same_code):
            return Likeness.DIFFERENT, 0
        if is_same_code and says_the_same(subject, report):
            return Likeness.SAME, float("inf")
        return compare(
            self._remark(subject.condition, subject.anchor), self._remark(report.condition, anchor)
        )

    def _remark(self, condition: str, anchor: Anchor) -> Remark:
        last = min(anchor.end_line, anchor.start_line + MOST_LINES - 1)
        lines = self._lines(anchor.path)[anchor.start_line - 1 : last]
        return Remark(gist(condition), anchor, "\n".join(line[:_LONGEST_CODE] for line in lines))
