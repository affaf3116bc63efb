"""What a report or a known finding says about which code, in the form in which they are compared."""

from collections.abc import Hashable

from msgspec import Struct

from findings.model.anchor import Anchor
from findings.model.proof import AnyProof, Identity, plain_condition


class Subject(Struct, frozen=True, gc=False):
    anchor: Anchor | None
    proof: AnyProof
    condition: str
    identity: Identity
    same_as: str | None = None
    """In a report: the finding that its reporter says it is."""
    is_scanned: bool = False
    """In a report: a scan made it, so its condition is only its rule's message."""

    @property
    def is_remark(self) -> bool:
        """Whether a reviewer chose its words."""
        return not (self.is_scanned or self.proof.reported_by)


class KnownFinding(Struct, frozen=True, eq=False, gc=False):
    """One wording of a finding at one of its places. Edits, merges and rewordings give it several."""

    finding: str
    subject: Subject
    is_alias: bool = False
    """The wording comes from a later report, and is not the finding's own."""
    reporter: str | None = None
    """Who reported it, if that was in the batch that is being recorded."""


def same_code(one: Anchor | None, other: Anchor | None) -> bool:
    """Whether most of the smaller range lies in the larger. Two matches on one line are different code."""
    if one is None or other is None:
        return one is other
    if not share_lines(one, other):
        return False
    if one.code == other.code and one.span[0] < one.span[1] and other.span[0] < other.span[1]:
        (start, end), (other_start, other_end) = one.span, other.span
    else:
        start, end = one.start_line, one.end_line + 1
        other_start, other_end = other.start_line, other.end_line + 1
    overlap = min(end, other_end) - max(start, other_start)
    return 2 * overlap > min(end - start, other_end - other_start)


def share_lines(one: Anchor, other: Anchor) -> bool:
    return one.path == other.path and one.start_line <= other.end_line and other.start_line <= one.end_line


def exact_place(anchor: Anchor | None) -> Hashable:
    return (anchor.path, anchor.start_line, anchor.end_line, anchor.span) if anchor else None


def exact_key(subject: Subject) -> Hashable:
    """Equal for subjects that are alike in every way."""
    return subject.identity, exact_place(subject.anchor), subject.condition


def says_the_same(known: Subject, report: Subject) -> bool:
    """Whether they have the same rule, test or condition."""
    # Scanners and packs give several rules one message, so only the rule tells their results apart.
    by_rule = report.proof.reported_by or (known.proof.rule_id and report.proof.rule_id)
    if known.identity == report.identity and (report.anchor or not by_rule):
        return True
    same_words = plain_condition(known.condition) == plain_condition(report.condition)
    return same_words and (known.identity == report.identity or not by_rule)
