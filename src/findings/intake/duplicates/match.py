"""Finds the known findings that have the same code as a report, and the same rule, test or condition."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import islice

from findings.intake.duplicates.subject import (
    KnownFinding,
    Subject,
    exact_key,
    exact_place,
    same_code,
    says_the_same,
)
from findings.model.anchor import Anchor

MAX_SIMILAR = 20
_LINES_A_BUCKET = 4
_MAX_NEIGHBOURS = 200
"""The most findings that one report is compared with. A minified file has thousands on one line."""


class _Fit(IntEnum):
    """How closely a known finding fits a report with the same claim, the best first."""

    SAME_PLACE = 0
    SAME_WORDS = 1
    SAME_CODE = 2


class PlaceIndex:
    """The known findings, by where their code is now."""

    def __init__(self) -> None:
        self._exact: dict[Hashable, KnownFinding] = {}
        self._near: defaultdict[Hashable, list[KnownFinding]] = defaultdict(list)

    def add(self, known: KnownFinding) -> None:
        """Of two that fit a report equally well, the one that was added first wins."""
        subject = known.subject
        self._exact.setdefault(exact_key(subject), known)
        for key in _buckets(subject.anchor):
            self._near[key].append(known)

    def recognise(self, reports: Sequence[Subject]) -> list[KnownFinding | None]:
        """The known finding for each of these distinct reports. Each finding takes only its closest one."""
        found = [self._exact.get(exact_key(report)) for report in reports]
        taken = {(each.finding, each.subject.identity) for each in found if each}
        fitting = {at: self._fitting(report) for at, report in enumerate(reports) if not found[at]}
        for wanted in _Fit:
            for at, candidates in fitting.items():
                for fit, each in candidates:
                    claim = each.finding, each.subject.identity
                    if found[at] is None and fit is wanted and claim not in taken:
                        found[at] = each
                        taken.add(claim)
        return found

    def _fitting(self, report: Subject) -> list[tuple[_Fit, KnownFinding]]:
        on_code = self.on_code(report.anchor)
        return [(_fit(each.subject, report), each) for each in on_code if says_the_same(each.subject, report)]

    def similar(self, finding: str, anchor: Anchor | None) -> tuple[str, ...]:
        """The other findings on the same code."""
        if anchor is None:
            return ()
        others = dict.fromkeys(each.finding for each in self.on_code(anchor) if each.finding != finding)
        return tuple(islice(others, MAX_SIMILAR))

    def on_code(self, anchor: Anchor | None) -> list[KnownFinding]:
        buckets = [self._near.get(key, ()) for key in _buckets(anchor)]
        near: Iterable[KnownFinding] = buckets[0]
        if len(buckets) > 1:
            near = dict.fromkeys(each for bucket in buckets for each in bucket)
        limit = _MAX_NEIGHBOURS * len(buckets)
        return [each for each in islice(near, limit) if same_code(each.subject.anchor, anchor)]


def _fit(known: Subject, report: Subject) -> _Fit:
    if exact_place(known.anchor) == exact_place(report.anchor):
        return _Fit.SAME_PLACE
    return _Fit.SAME_WORDS if known.condition == report.condition else _Fit.SAME_CODE


def _buckets(anchor: Anchor | None) -> Iterator[Hashable]:
    if anchor is None:
        yield None
    else:
        for bucket in range(anchor.start_line // _LINES_A_BUCKET, anchor.end_line // _LINES_A_BUCKET + 1):
            yield anchor.path, bucket
