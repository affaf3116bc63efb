"""`split`: takes a wording out of a finding, or says that two findings are different problems."""

from collections.abc import Sequence

from findings.actions.decide.edit import edit
from findings.intake.parse_place import parse_place
from findings.intake.record import record as record_drafts
from findings.model.draft import Draft, Place
from findings.model.errors import FindingsError
from findings.model.events import Compared, Edited, Observed, Recorded, Split, Wording
from findings.model.finding import Finding
from findings.model.proof import Proof
from findings.model.record import FindingRecord, fold_events
from findings.model.status import FindingStatus
from findings.query.duplicates import reports_by_wording, wordings
from findings.query.present import present
from findings.query.select import anywhere, by_ids
from findings.run.locate import locate
from findings.text.printable import one_line
from findings.workspace.workspace import Workspace

_MOST_LISTED = 20


def split(ws: Workspace, finding: str, *, wording: int | None = None, at: str | None = None) -> Finding:
    """Makes a finding of its own of a wording, and returns that. `show` gives the numbers of the wordings.

    The number can be left out if there is only one wording besides the first. The new finding is where the
    wording pointed, unless `at` gives a place.
    """
    [status] = by_ids(ws, [finding])
    record = status.record
    reports = _chosen_reports(ws, record, wording)
    place = parse_place(ws, at) if at else _place_of(ws, status, reports[0])
    # The new finding is written first, so that the wording is not lost if the command is interrupted.
    born, *_ = record_drafts(ws, _drafts(ws, reports, place), new=True)
    if isinstance(born, FindingsError):
        raise born
    changes = ws.changes()
    changes.add([Split(subject=record.id, reports=tuple(each.id for each in reports), into=born.id)])
    changes.commit()
    _take_back_edits(ws, record, reports)
    return present(ws.snapshot, by_ids(ws, [born.id]))[0]


def keep_apart(ws: Workspace, finding: str, other: str, *, note: str | None = None) -> list[Finding]:
    """Says that two findings are different problems, so that neither is "perhaps the same" as the other."""
    statuses = anywhere(ws, [finding, other])
    if len(statuses) == 1:
        same = statuses[0].record.id
        raise FindingsError(
            f"{finding} and {other} are the same finding, {same}.",
            f"`findings split {same} --wording N` takes a wording out of it.",
        )
    ids = [each.record.id for each in statuses]
    events = [
        Compared(subject=each.id, other=each.perhaps.id, different=True, note=ws.keep_text(note))
        for each in present(ws.snapshot, statuses)
        if each.perhaps and each.perhaps.id in ids
    ]
    if not events:
        ws.warn(f"{ids[0]} and {ids[1]} were not linked, so there is nothing to change.")
    changes = ws.changes()
    changes.add(events)
    changes.commit()
    return present(ws.snapshot, anywhere(ws, ids))


def _chosen_reports(ws: Workspace, record: FindingRecord, number: int | None) -> list[Recorded]:
    said = wordings(ws.snapshot.bodies, record)
    if len(said) < 2:
        raise FindingsError(
            f"{record.id} has no second wording to take out.",
            "To say that it is not the same as another finding, name that one with --from.",
        )
    if number is None and len(said) == 2:
        number = 2
    if number is None or not 2 <= number <= len(said):
        choices = [f"{each.number}: {one_line(each.condition, 100)}" for each in said[1:][-_MOST_LISTED:]]
        raise FindingsError(
            f"Choose one of the later wordings of {record.id} with --wording.", "\n".join(choices)
        )
    return reports_by_wording(record)[number - 1]


def _place_of(ws: Workspace, status: FindingStatus, report: Recorded) -> Place | None:
    """Where the code is now that the report pointed at."""
    record = status.record
    pointed = (report.anchor, report.commit) if report.anchor else None
    if pointed is None and report.subject != record.id:
        # It was a finding of its own, which `merge` folded into this one.
        for event in record.events:
            if isinstance(event, Observed) and event.subject == report.subject and event.anchor:
                pointed = event.anchor, event.commit
    sighting = (
        ws.snapshot.locator.locate([pointed])[0] if pointed else locate(ws.snapshot, [status])[0].sighting
    )
    if sighting is None:
        return None
    if sighting.anchor is None:
        raise FindingsError(
            "The code that the wording was about cannot be found.", "Give its place with --at."
        )
    return Place(sighting.anchor.path, sighting.anchor.start_line, sighting.anchor.end_line)


def _drafts(ws: Workspace, reports: Sequence[Recorded], place: Place | None) -> list[Draft]:
    """One for each reporter. They differ in nothing else, and so become one finding."""
    first = reports[0]
    said, proof = ws.snapshot.bodies.get(first.wording, Wording), ws.snapshot.proof(first.proof)
    if said is None:
        raise FindingsError(
            "That wording was redacted, and stores no text any more.", "Record a new finding."
        )
    return [
        Draft(
            condition=said.condition,
            title=said.title or None,
            evidence=said.evidence,
            place=place,
            proof=proof if isinstance(proof, Proof) else None,
            severity=max((each.severity for each in reports), key=lambda severity: severity.rank),
            category=first.category,
            tags=first.tags,
            track=next((tag.removeprefix("track:") for tag in first.tags if tag.startswith("track:")), None),
            watch=first.watch,
            review_every=first.review_every,
            agent=agent,
        )
        for agent in dict.fromkeys(each.agent for each in reports)
    ]


def _take_back_edits(ws: Workspace, record: FindingRecord, reports: Sequence[Recorded]) -> None:
    """The reports may have given the finding their severity or their proof, which go with them."""
    batches = {each.batch for each in reports}
    others = [each for each in record.events if not (isinstance(each, Edited) and each.batch in batches)]
    without = fold_events(record.id, others)
    assert without
    severity = without.severity if without.severity is not record.severity else None
    question = ws.snapshot.proof(without.proof).asks if without.proof != record.proof else None
    if severity or question:
        edit(ws, record.id, severity=severity, manual=question)
