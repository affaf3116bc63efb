"""Whether a reported finding is known already: the same code, and the same rule, test or condition."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

from msgspec import Struct

from findings.model.anchor import Anchor
from findings.model.proof import Proof, RuleProof, ScannerProof, TestProof

_INDEXED_LINES = 40


class Subject(Struct, frozen=True, gc=False):
    """What a known or a reported finding says, about which code."""

    anchor: Anchor | None
    proof: Proof
    condition: str


def identity(subject: Subject, aliases: Mapping[str, str]) -> tuple[str | None, ...]:
    """Its rule or test, or else its condition."""
    match subject.proof:
        case RuleProof(rule=rule, pattern=pattern):
            return "rule", aliases.get(rule or "", rule), pattern
        case ScannerProof(tool=tool, rule=rule):
            return "scanner", tool.lower(), aliases.get(rule, rule)
        case TestProof(command=command):
            return "test", command
    return _by_condition(subject)


def _by_condition(subject: Subject) -> tuple[str | None, ...]:
    return "condition", " ".join(subject.condition.casefold().split()).rstrip(".")


def same_code(one: Anchor | None, other: Anchor | None) -> bool:
    """Whether most of the smaller range lies in the larger. Two matches on one line are different code."""
    if one is None or other is None:
        return one is other
    if one.path != other.path or one.start_line > other.end_line or other.start_line > one.end_line:
        return False
    ranges = [(each.start_line, each.end_line + 1) for each in (one, other)]
    if one.code == other.code and all(each.span[0] < each.span[1] for each in (one, other)):
        ranges = [one.span, other.span]
    shared = min(end for _, end in ranges) - max(start for start, _ in ranges)
    return 2 * shared > min(end - start for start, end in ranges)


def exact_place(anchor: Anchor | None) -> Hashable:
    return (anchor.path, anchor.start_line, anchor.end_line, anchor.span) if anchor else None


class Known:
    def __init__(self, aliases: Mapping[str, str]) -> None:
        self._aliases = aliases
        self._subjects: dict[str, Subject] = {}
        self._by_claim: defaultdict[Hashable, list[str]] = defaultdict(list)
        self._by_line: defaultdict[Hashable, list[str]] = defaultdict(list)

    def add(self, finding: str, subject: Subject) -> None:
        self._subjects[finding] = subject
        for key in self._claims(subject):
            self._by_claim[key].append(finding)
        for key in _lines(subject.anchor):
            self._by_line[key].append(finding)

    def _claims(self, subject: Subject) -> list[Hashable]:
        claims = {identity(subject, self._aliases): None}
        # Scanners give many rules one message, so only the rule tells their results apart.
        if not isinstance(subject.proof, ScannerProof):
            claims[_by_condition(subject)] = None
        return [(subject.anchor and subject.anchor.path, claim) for claim in claims]

    def recognise(self, reports: Sequence[Subject]) -> list[str | None]:
        """The known finding for each report. It is one to one, and the closest fits are taken first."""
        found: list[str | None] = [None] * len(reports)
        taken: set[str] = set()
        candidates = [self._candidates(report) for report in reports]
        for worst in range(3):
            for at, fitting in enumerate(candidates):
                free = (finding for fit, finding in fitting if fit <= worst and finding not in taken)
                if found[at] is None and (finding := next(free, None)):
                    found[at] = finding
                    taken.add(finding)
        return found

    def _candidates(self, report: Subject) -> list[tuple[int, str]]:
        fitting = []
        for finding in {each: None for key in self._claims(report) for each in self._by_claim.get(key, ())}:
            known = self._subjects[finding]
            if same_code(known.anchor, report.anchor):
                exact = exact_place(known.anchor) == exact_place(report.anchor)
                fitting.append((2 if not exact else int(known.condition != report.condition), finding))
        return sorted(fitting, key=lambda each: each[0])

    def similar(self, finding: str, anchor: Anchor | None) -> tuple[str, ...]:
        """The other findings on the same code."""
        near = {
            each: None for key in _lines(anchor) for each in self._by_line.get(key, ()) if each != finding
        }
        return tuple(each for each in near if same_code(self._subjects[each].anchor, anchor))


def _lines(anchor: Anchor | None) -> Iterator[Hashable]:
    if anchor:
        last = min(anchor.end_line, anchor.start_line + _INDEXED_LINES)
        yield from ((anchor.path, line) for line in range(anchor.start_line, last + 1))
