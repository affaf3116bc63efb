"""Whether a reported finding is known already: the same code, and the same rule, test or condition."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice

from msgspec import Struct

from findings.model.anchor import Anchor
from findings.model.proof import AnyProof, Identity, plain_condition

MAX_SIMILAR = 20
_LINES_A_BUCKET = 4
_MAX_NEIGHBOURS = 200
"""Looked at for one report. A minified file has thousands of findings on one line."""


class Subject(Struct, frozen=True, gc=False):
    """What a known or a reported finding says, about which code."""

    anchor: Anchor | None
    proof: AnyProof
    condition: str
    identity: Identity


class KnownFinding(Struct, frozen=True, eq=False, gc=False):
    """One way in which a finding is known. An edit or a merge gives it another."""

    finding: str
    subject: Subject
    vague: bool = False
    """Its flagged code was rewritten, and the anchor is the whole symbol that held it."""


def same_code(one: Anchor | None, other: Anchor | None) -> bool:
    """Whether most of the smaller range lies in the larger. Two matches on one line are different code."""
    if one is None or other is None:
        return one is other
    if one.path != other.path or one.start_line > other.end_line or other.start_line > one.end_line:
        return False
    if one.code == other.code and one.span[0] < one.span[1] and other.span[0] < other.span[1]:
        (start, end), (other_start, other_end) = one.span, other.span
    else:
        start, end, other_start, other_end = (
            one.start_line,
            one.end_line + 1,
            other.start_line,
            other.end_line + 1,
        )
    return 2 * (min(end, other_end) - max(start, other_start)) > min(end - start, other_end - other_start)


def exact_place(anchor: Anchor | None) -> Hashable:
    return (anchor.path, anchor.start_line, anchor.end_line, anchor.span) if anchor else None


def exact_key(subject: Subject) -> Hashable:
    """Equal for subjects that are alike in every way."""
    return subject.identity, exact_place(subject.anchor), subject.condition


def _says_the_same(known: Subject, report: Subject) -> bool:
    # Scanners and packs give several rules one message, so only the rule tells their results apart.
    by_rule = report.proof.reported_by or (known.proof.rule_id and report.proof.rule_id)
    if known.identity == report.identity and (report.anchor or not by_rule):
        return True
    same_words = plain_condition(known.condition) == plain_condition(report.condition)
    return same_words and (known.identity == report.identity or not by_rule)


class Known:
    """The known findings, by where their code is now."""

    def __init__(self, source: Callable[[str], str | None]) -> None:
        self._source = source
        self._exact: dict[Hashable, KnownFinding] = {}
        self._near: defaultdict[Hashable, list[KnownFinding]] = defaultdict(list)
        self._vague: defaultdict[Hashable, list[KnownFinding]] = defaultdict(list)

    def add(self, known: KnownFinding) -> None:
        subject = known.subject
        if known.vague:
            self._vague[_symbol_key(subject)].append(known)
            return
        self._exact.setdefault(exact_key(subject), known)
        for key in _buckets(subject.anchor):
            self._near[key].append(known)

    def recognise(self, reports: Sequence[Subject]) -> list[KnownFinding | None]:
        """What each of these distinct reports is known as. It is one to one, the closest fits first."""
        found = [self._exact.get(exact_key(report)) for report in reports]
        taken = {(each.finding, each.subject.identity) for each in found if each}
        fitting = {at: self._fitting(report) for at, report in enumerate(reports) if not found[at]}
        for worst in range(3):
            for at, candidates in fitting.items():
                for fit, each in candidates:
                    claim = each.finding, each.subject.identity
                    if found[at] is None and fit <= worst and claim not in taken:
                        found[at] = each
                        taken.add(claim)
        if self._vague:
            self._relink(reports, found)
        return found

    def _fitting(self, report: Subject) -> list[tuple[int, KnownFinding]]:
        place = exact_place(report.anchor)
        fitting = []
        for each in self._on_code(report.anchor):
            if _says_the_same(known := each.subject, report):
                same_place, same_words = (
                    exact_place(known.anchor) == place,
                    known.condition == report.condition,
                )
                fitting.append((0 if same_place else 1 if same_words else 2, each))
        return sorted(fitting, key=lambda each: each[0])

    def _relink(self, reports: Sequence[Subject], found: list[KnownFinding | None]) -> None:
        """One lost result and one new one, with the same rule and words in one symbol, are the same."""
        new = defaultdict(list)
        for at, report in enumerate(reports):
            if found[at] is None and report.anchor:
                new[_symbol_key(report)].append(at)
        for key, lost in self._vague.items():
            indexes = new.get(key, [])
            if len(lost) == len(indexes) == 1 and same_code(
                lost[0].subject.anchor, reports[indexes[0]].anchor
            ):
                found[indexes[0]] = lost[0]

    def reworded(self, report: Subject) -> KnownFinding | None:
        """The finding on the same code that a reviewer's report puts in other words."""
        anchor = report.anchor
        if anchor is None or report.proof.asks is None:
            return None
        near = [each for each in self._on_code(anchor) if _is_as_narrow(each.subject.anchor, anchor)]
        if not near:
            return None
        from findings.intake.duplicates.rewording import likeness

        def code() -> str:
            lines = (self._source(anchor.path) or "").split("\n", anchor.end_line)
            return "\n".join(lines[anchor.start_line - 1 : anchor.end_line])

        def score(known: KnownFinding) -> float:
            if _says_the_same(known.subject, report):
                return 3
            return likeness(known.subject.condition, report.condition, code)

        best = max(near, key=score)
        return best if score(best) else None

    def similar(self, finding: str, anchor: Anchor | None) -> tuple[str, ...]:
        """The other findings on the same code."""
        if anchor is None:
            return ()
        others = dict.fromkeys(each.finding for each in self._on_code(anchor) if each.finding != finding)
        return tuple(islice(others, MAX_SIMILAR))

    def _on_code(self, anchor: Anchor | None) -> list[KnownFinding]:
        buckets = [self._near.get(key, ()) for key in _buckets(anchor)]
        near: Iterable[KnownFinding] = (
            buckets[0] if len(buckets) == 1 else dict.fromkeys(each for some in buckets for each in some)
        )
        limit = _MAX_NEIGHBOURS * len(buckets)
        return [each for each in islice(near, limit) if same_code(each.subject.anchor, anchor)]


def _is_as_narrow(one: Anchor | None, other: Anchor) -> bool:
    """A remark on a whole class is not the remark on one of its lines, however alike they sound."""
    sizes = sorted(each.end_line - each.start_line + 1 for each in (one or other, other))
    return sizes[1] <= 2 * sizes[0] + 15


def _symbol_key(subject: Subject) -> Hashable:
    anchor = subject.anchor
    return anchor and (anchor.path, anchor.symbol, subject.identity, subject.condition)


def _buckets(anchor: Anchor | None) -> Iterator[Hashable]:
    if anchor is None:
        yield None
    else:
        for bucket in range(anchor.start_line // _LINES_A_BUCKET, anchor.end_line // _LINES_A_BUCKET + 1):
            yield anchor.path, bucket
