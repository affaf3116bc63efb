"""Gives each report the id of the finding that it is about: a known one, or a new one."""

from collections.abc import Hashable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from findings.intake.drafts import CheckedDraft
from findings.intake.duplicates.known import Known, Recognition
from findings.intake.duplicates.subject import KnownFinding, exact_key
from findings.model.ids import short_id


class Identified(Struct, frozen=True, gc=False):
    finding: str
    report: CheckedDraft
    match: KnownFinding | None = None
    """What the report was recognised as. A copy of an earlier report in the batch has none."""
    is_birth: bool = False
    is_reworded: bool = False
    """See `Recognition.is_reworded`."""


def identify(
    reports: Sequence[CheckedDraft], known: Known, taken_ids: Iterable[str], *, new: bool
) -> list[Identified]:
    """One result for each report, in order. With `new`, none is recognised.

    New findings join `known`, so that later reports of the batch can be recognised as them.
    """
    first: dict[Hashable, CheckedDraft] = {}
    originals = [first.setdefault(exact_key(each.subject), each) for each in reports]
    ordered = sorted(first.values(), key=_position)
    matches = [None] * len(ordered) if new else known.recognise([each.subject for each in ordered])
    ids = NewIds(taken_ids)
    identified: dict[int, Identified] = {}
    for report, exact in zip(ordered, matches, strict=True):
        event = report.statement.event
        found = Recognition() if new else known.decide(report.subject, exact, event.agent, event.severity)
        if match := found.match:
            identified[id(report)] = Identified(match.finding, report, match, is_reworded=found.is_reworded)
        else:
            finding = ids.next_for(report)
            known.add(KnownFinding(finding, report.subject, reporter=event.agent))
            identified[id(report)] = Identified(finding, _linked(report, found.perhaps), is_birth=True)
    return [
        identified[id(report)] if report is original else Identified(identified[id(original)].finding, report)
        for report, original in zip(reports, originals, strict=True)
    ]


def _linked(report: CheckedDraft, perhaps: str | None) -> CheckedDraft:
    if perhaps is None:
        return report
    event = replace(report.statement.event, perhaps=perhaps)
    return replace(report, statement=replace(report.statement, event=event))


def _position(report: CheckedDraft) -> tuple[str, int, int]:
    """Identical findings take their ids in the order of the file, so that every clone gives the same ids."""
    anchor = report.subject.anchor
    return (anchor.path, anchor.start_line, anchor.span[0]) if anchor else ("", 0, 0)


class NewIds:
    """Derives ids from what a finding says and where, with a number that tells identical ones apart."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._last_numbers: dict[Hashable, int] = {}

    def next_for(self, report: CheckedDraft) -> str:
        anchor = report.subject.anchor
        code = (anchor.path, anchor.symbol, anchor.flagged, anchor.span[0]) if anchor else ()
        parts = *report.subject.identity, *code
        # Counting on from the last number keeps a thousand identical findings from taking a million tries.
        number = self._last_numbers.get(parts, 0)
        while (finding := short_id("F", *parts, number)) in self._taken:
            number = self._last_numbers[parts] = number + 1
        self._taken.add(finding)
        return finding
