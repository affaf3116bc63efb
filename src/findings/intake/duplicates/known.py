"""Decides what each report is: a known finding, perhaps a known one, or new."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from findings.intake.duplicates.likeness import Likeness
from findings.intake.duplicates.match import PlaceIndex
from findings.intake.duplicates.rewording import Rewordings
from findings.intake.duplicates.subject import KnownFinding, Subject
from findings.model.anchor import Anchor
from findings.model.vocabulary import Severity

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
        self._rewordings = Rewordings(source)
        self._would_hide = would_hide

    def add(self, known: KnownFinding) -> None:
        self._places.add(known)
        self._rewordings.add(known)

    def add_further_place(self, known: KnownFinding) -> None:
        """Only a reviewer's words can match there. A rule that matches there has found another instance."""
        self._rewordings.add(known)

    def recognise(self, reports: Sequence[Subject]) -> list[KnownFinding | None]:
        """For each report, the finding on its code with the same rule, test or condition."""
        return self._places.recognise(reports)

    def decide(
        self, report: Subject, exact: KnownFinding | None, reporter: str, severity: Severity
    ) -> Recognition:
        """`exact` is what `recognise` gave for the report."""
        # A report that `same_as` would hide has become a finding of its own if it was made before.
        if report.same_as and not (exact and self._would_hide(report.same_as, severity)):
            match = KnownFinding(report.same_as, report)
        elif exact and not (exact.is_alias and report.proof.asks):
            return Recognition(exact)
        elif exact:
            match = exact
        elif not report.is_remark:
            return Recognition()
        else:
            closest = self._rewordings.closest(report, reporter, self._places.on_code(report.anchor))
            if closest is None:
                return Recognition()
            if closest.likeness is Likeness.PERHAPS:
                return Recognition(perhaps=closest.known.finding)
            match = closest.known
        if self._would_hide(match.finding, severity):
            return Recognition(perhaps=match.finding)
        return Recognition(match, is_reworded=True)

    def similar(self, finding: str, anchor: Anchor | None) -> tuple[str, ...]:
        return self._places.similar(finding, anchor)
