"""What a branch did, besides dismissing, that can keep a problem from the gate. The summary shows it all."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from findings.model.events import Event, Proposed, Recorded, Wording
from findings.model.record import by_clock, retracted_batches
from findings.model.status import FindingStatus
from findings.rules.definition import Rule
from findings.run.base_branch import Base, BaseComparison
from findings.run.dismissal_policy import describe_alteration
from findings.store import batches
from findings.syntax.suppressions import silencing_comments
from findings.text.printable import counted, one_line
from findings.workspace.snapshot import Snapshot

_MAX_NAMED = 10


def notices(base: Base, comparison: BaseComparison, statuses: Mapping[str, FindingStatus]) -> list[str]:
    """Sentences of plain text, at most one of each kind. Each names at most ten cases and counts the rest."""
    adopted = [
        finding
        for finding, status in statuses.items()
        if status.record.birth.baseline and base.saw_birth_of(status) and finding not in comparison.new
    ]
    altered = [
        f"`{finding}`: {describe_alteration(event).rstrip('.')}"
        for finding, status in statuses.items()
        if finding not in comparison.unapproved
        for event in base.commits.alterations(status.record)
    ]
    kinds = {
        "New comments that silence a scanner": list(_new_silencing_comments(base, statuses.values())),
        "Rules that were changed or removed": _changed_rules(base),
        "Retracted with `undo`": list(_retracted(base)),
        "Edited or merged": altered,
        "Dismissed under two names": list(_approvals(statuses[each] for each in comparison.dismissed)),
    }
    sentences = [f"{title}: {_listed(cases)}." for title, cases in kinds.items() if cases]
    if adopted:
        sentences.append(f"Adopted as a baseline: {counted(len(adopted), 'finding')}.")
    return sentences


def _listed(cases: Sequence[str]) -> str:
    more = [f"and {len(cases) - _MAX_NAMED:,} more"] if len(cases) > _MAX_NAMED else []
    return "; ".join([*(one_line(case, 110) for case in cases[:_MAX_NAMED]), *more])


def _approvals(statuses: Iterable[FindingStatus]) -> Iterator[str]:
    """Only a reader can tell whether a login and a name from git belong to one person."""
    for status in statuses:
        record = status.record
        proposers = [each.actor for each in record.events if isinstance(each, Proposed) and each.approval]
        if record.dismissal and proposers:
            yield f"`{record.id}`: {proposers[-1]} and {record.dismissal.actor}"


def _new_silencing_comments(base: Base, statuses: Iterable[FindingStatus]) -> Iterator[str]:
    """A scanner reports nothing on a silenced line, so there may be no finding to show."""
    snapshot = base.branch.snapshot
    tools = {scanner.name for scanner in snapshot.config.scan.scanners}
    shown = set()
    for status in statuses:
        if tool := snapshot.proof(status.record.proof).reported_by:
            tools.add(tool)
        if status.latest.silenced and (anchor := status.latest.anchor):
            shown.add(f"{anchor.path}:{anchor.start_line}")
    old = Counter(comment for _, comment in _silencing_comments(base.snapshot, base.touched, tools))
    for place, comment in _silencing_comments(snapshot, base.touched, tools):
        old[comment] -= 1
        if old[comment] < 0 and place not in shown:
            yield f"`{place}`"


def _silencing_comments(
    snapshot: Snapshot, paths: Iterable[str], tools: set[str]
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each comment's place, and what identifies it wherever it moves: the silenced line and rules."""
    for path in sorted(paths) if tools else ():
        source = snapshot.locator.source(path) or ""
        lines = dict(enumerate(source.split("\n"), 1))
        for line, rules in sorted({each for tool in tools for each in silencing_comments(source, tool)}):
            yield f"{path}:{line}", ("".join(lines.get(line, "").split()), *rules)


def _changed_rules(base: Base) -> list[str]:
    """The config is the base's, but the rules' own files are the branch's."""
    if not any(path.lower().endswith((".yml", ".yaml")) for path in base.touched):
        return []

    def effect(rule: Rule) -> object:
        return rule.query, rule.severity

    here = {rule.id: effect(rule) for rule in base.branch.snapshot.rules.rules()}
    return [f"`{rule.id}`" for rule in base.snapshot.rules.rules() if here.get(rule.id) != effect(rule)]


def _retracted(base: Base) -> Iterator[str]:
    """The findings that the branch brought in, and that no longer exist."""
    store = base.branch.store
    undone = retracted_batches(store.log.of_kinds("retracted"))
    subjects = {subject for batch in undone for subject in batches.subjects(store.database, batch)}
    subjects -= store.log.merges().into.keys()
    subjects -= base.branch.snapshot.findings.records(subjects).keys()
    by_finding: defaultdict[str, list[Event]] = defaultdict(list)
    for event in sorted(store.log.about(subjects), key=by_clock):
        by_finding[event.subject].append(event)
    for finding, events in by_finding.items():
        birth = next((each for each in events if isinstance(each, Recorded)), None)
        if birth and base.commits.brought_in(events):
            wording = store.bodies.get(birth.wording, Wording)
            yield f"`{finding}`, {birth.severity}: {wording.condition.rstrip('.') if wording else 'redacted'}"
