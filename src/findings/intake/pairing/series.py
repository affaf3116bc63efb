"""Keeps apart the reports that neither a tool's name nor a category tells apart.

Two unnamed tools may write the same format, and one scanner may be pointed at two images. Such reports form
a series as long as each shares a mark (a rule, or a target) with the findings of the earlier ones.
"""

from collections.abc import Hashable, Sequence

from findings.intake.pairing.sides import NewResult, OldResult
from findings.model.ids import digest
from findings.proofs.scanner.coverage import Coverage
from findings.proofs.scanner.messages import package_of


class Series:
    def __init__(self, coverage: Coverage, old: Sequence[OldResult], new: Sequence[NewResult]) -> None:
        """Takes the findings and the results of the coverage's tool."""
        self._is_named = coverage.is_named
        marks = {self._mark(each) for each in new} - {None}
        labelled = [each for each in old if each.memo.series and coverage.category in each.memo.categories]
        self._labels = {each.memo.series for each in labelled if self._mark(each) in marks}
        if not marks:
            # A clean report shows nothing of what it is about, so there must be no other that it could be.
            known = {each.memo.series for each in labelled if not each.is_closed}
            self._labels = known if len(known) == 1 else set()
        self._label = min(self._labels, default=None) or digest(*sorted(map(repr, marks)))

    def _mark(self, side: OldResult | NewResult) -> Hashable:
        if not self._is_named:
            return side.rule
        return side.path if side.path and (_is_outside(side) or package_of(side.message or "")) else None

    def label_for(self, result: NewResult) -> str:
        if self._mark(result) is None:
            return ""
        return (result.known and result.known.memo.series) or self._label

    def includes(self, old: OldResult) -> bool:
        """A named tool's finding in a file of the repository belongs to any report that covers the file."""
        needs_series = not self._is_named or _is_outside(old)
        return not (needs_series and old.memo.series) or old.memo.series in self._labels


def _is_outside(side: OldResult | NewResult) -> bool:
    return (side.anchor if isinstance(side, NewResult) else side.finding.held) is None
