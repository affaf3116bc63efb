"""The two sides that are matched: the results of a report, and the known findings of its tools."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from findings.intake.drafts import CheckedDraft
from findings.model.anchor import Anchor
from findings.model.draft import ReportEntry
from findings.model.events import Edited, Wording
from findings.model.proof import AnyProof
from findings.model.state import last_decided
from findings.model.vocabulary import Verdict
from findings.proofs.located import LocatedFinding
from findings.proofs.scanner.memo import ReportMemo, read_memo
from findings.proofs.scanner.messages import gist, package_of
from findings.workspace.snapshot import Snapshot


@dataclass(eq=False, slots=True)
class NewResult:
    """One distinct result of a report."""

    report: CheckedDraft
    entry: ReportEntry
    rule: Hashable
    """The tool and the rule's current id."""
    anchor: Anchor | None
    path: str
    """Its file, or else what it is about."""
    message: str
    categories: tuple[str, ...]
    """Those of the runs that have it."""
    shares_tokens: bool = False
    """Only its columns tell it from another result."""
    known: "OldResult | None" = None
    origin: str | None = None
    """For a new finding: the one whose code it was split or copied from."""


@dataclass(eq=False, slots=True)
class OldResult:
    """A known finding, as its scanner last reported it."""

    finding: LocatedFinding
    rule: Hashable
    anchor: Anchor | None
    """Where its code is today."""
    path: str
    message: str | None
    """None if it was redacted."""
    memo: ReportMemo
    is_about_file: bool
    is_closed: bool
    is_hidden: bool
    """Lists and gates pass over it, so it must not take in another problem."""
    result: NewResult | None = field(default=None, repr=False)


def rule_key(snapshot: Snapshot, proof: AnyProof, message: str) -> Hashable:
    """A tool without rule ids is known by its words."""
    return proof.reported_by, snapshot.rules.current_id(proof.rule_id or "") or gist(message)


def new_result(snapshot: Snapshot, report: CheckedDraft) -> NewResult:
    subject, entry = report.subject, report.entry or ReportEntry()
    return NewResult(
        report=report,
        entry=entry,
        rule=rule_key(snapshot, subject.proof, subject.condition),
        anchor=subject.anchor,
        path=subject.anchor.path if subject.anchor else subject.proof.outside_target or "",
        message=subject.condition,
        categories=(entry.category,),
    )


def scanners_wording(finding: LocatedFinding) -> str:
    """The reference to the scanner's latest words, which a person may have replaced in the finding."""
    record = finding.status.record
    if "wording" not in record.edited_by_people:
        return record.wording
    edits = (each for each in reversed(record.events) if isinstance(each, Edited) and each.scanner)
    return next((each.wording for each in edits if each.wording), record.birth.wording)


def old_result(snapshot: Snapshot, finding: LocatedFinding) -> OldResult:
    status, record = finding.status, finding.status.record
    wording = snapshot.bodies.get(scanners_wording(finding) or record.birth.wording, Wording)
    message = wording.condition if wording else None
    memo, place = read_memo(snapshot.bodies, status.latest.memo), finding.seen or finding.held
    # A memo of format 1 does not say, but such results stand on the first line.
    may_be_about_file = not memo.settings and finding.held is not None and finding.held.start_line == 1
    decided = last_decided(status.history)
    return OldResult(
        finding=finding,
        rule=rule_key(snapshot, finding.proof, message or ""),
        anchor=finding.anchor,
        path=place.path if place else finding.proof.outside_target or "",
        message=message,
        memo=memo,
        is_about_file=place is None
        or memo.is_about_file
        or may_be_about_file
        or bool(package_of(message or "")),
        is_closed=decided is not None and decided.verdict is Verdict.GONE,
        is_hidden=bool(record.dismissal or record.birth.baseline or status.latest.silenced),
    )
