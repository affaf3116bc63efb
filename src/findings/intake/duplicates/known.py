"""Decides what each report is: a known finding, perhaps a known one, or new."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from msgspec import Struct

from findings.intake.duplicates.match import PlaceIndex
from findings.intake.duplicates.subject import KnownFinding, Subject
from findings.model.anchor import Anchor
from findings.model.vocabulary import Severity

if TYPE_CHECKING:
    from findings.intake.duplicates.rewording import FileRewordings, Resemblance

WouldHide = Callable[[str, Severity], bool]
"""Whether a report of that severity would be out of sight as a part of that finding."""


class Recognition(Struct, frozen=True, gc=False):
    match: KnownFinding | None = None
    is_reworded: bool = False
    """The match rests on likeness or on the reporter's word, not on the same rule, test or condition."""
    perhaps: str | None = None
    """Without a match: the finding that may be the same."""


class Known:
    def __init__(self, source: Callable[[str], str | None], would_hide: WouldHide) -> None:
        self._places = PlaceIndex()
        self._lines = lru_cache(maxsize=4)(lambda path: (source(path) or "").split("\n"))
        self._by_words: dict[str, FileRewordings] = {}
        self._unindexed: defaultdict[str, list[KnownFinding]] = defaultdict(list)
        """By path. Their words are indexed only once a remark is compared with them."""
        self._reporters: defaultdict[str, set[str | None]] = defaultdict(set)
        self._would_hide = would_hide

    def add(self, known: KnownFinding) -> None:
        self._places.add(known)
        self.add_further_place(known)

    def add_further_place(self, known: KnownFinding) -> None:
        """Only a reviewer's words can match there. A rule that matches there has found another instance."""
        self._unindexed[_path(known.subject)].append(known)
        self._reporters[_path(known.subject)].add(known.reporter)

    def recognise(self, reports: Sequence[Subject]) -> list[KnownFinding | None]:
        """For each report, the finding on its code with the same rule, test or condition."""
        return self._places.recognise(reports)

    def decide(
        self, report: Subject, exact: KnownFinding | None, reporter: str, severity: Severity
    ) -> Recognition:
        """`exact` is what `recognise` gave for the report."""
        claimed = KnownFinding(report.same_as, report) if report.same_as else None
        if claimed and not self._would_hide(claimed.finding, severity):
            return Recognition(claimed, is_reworded=True)
        if exact and not (exact.is_alias and report.proof.asks):
            return Recognition(exact)
        if not report.is_remark:
            return Recognition()
        alike = self._resembling(report, reporter)
        same = [*filter(None, [exact]), *(each.known for each in alike if each.is_same)]
        for match in same:
            if not self._would_hide(match.finding, severity):
                return Recognition(match, is_reworded=True)
        closest = claimed or exact or (alike[0].known if alike else None)
        return Recognition(perhaps=closest.finding if closest else None)

    def _resembling(self, report: Subject, reporter: str) -> "list[Resemblance]":
        path, on_code = _path(report), self._places.on_code(report.anchor) if report.anchor else []
        # A reporter's own remarks in this batch are compared only if they are on the same code.
        if not on_code and self._reporters[path] <= {reporter}:
            return []
        from findings.intake.duplicates.rewording import FileRewordings  # It is slow to import.

        if path not in self._by_words:
            self._by_words[path] = FileRewordings(partial(self._lines, path))
        for known in self._unindexed.pop(path, ()):
            self._by_words[path].add(known)
        return self._by_words[path].resembling(report, reporter, on_code)

    def similar(self, finding: str, anchor: Anchor | None) -> tuple[str, ...]:
        return self._places.similar(finding, anchor)


def _path(subject: Subject) -> str:
    """The findings without a place are compared with each other, like those of one file."""
    return subject.anchor.path if subject.anchor else ""
