"""Finds the dismissals from which the reviewer of a new finding can learn."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from findings.intake.duplicates.gist import gist
from findings.intake.duplicates.likeness import score_elsewhere
from findings.model.finding import Finding, Precedent
from findings.model.vocabulary import ACTIVE, Reason
from findings.query.present import present
from findings.workspace.snapshot import Snapshot

MISTAKES = (Reason.FALSE_POSITIVE, Reason.MISSING_CONTEXT, Reason.MISREAD_RULE)
"""These say that the reviewer was wrong, which can happen again elsewhere. Other reasons are local."""
_RESEMBLES_FROM = 5.0
"""Stricter than for "perhaps", because every dismissal of the repository is a candidate."""
_MOST_CITED = 3
_MOST_COMPARED = 20
_MOST_PER_WORD = 200


def precedents(snapshot: Snapshot, findings: Iterable[Finding]) -> dict[str, tuple[Precedent, ...]]:
    """For each active finding, those like it that were dismissed as mistakes, the closest first."""
    active = [each for each in findings if each.state in ACTIVE]
    dismissed = _mistaken(snapshot) if active else []
    if not dismissed:
        return {}
    index = _Dismissals(dismissed)
    return {each.id: like for each in active if (like := tuple(map(_precedent, index.like(each))))}


def dismissed_counterparts(snapshot: Snapshot, findings: Iterable[Finding]) -> dict[str, Precedent]:
    """For each finding that is perhaps the same as a dismissed one, that one."""
    wanted = {each.id: each.perhaps.id for each in findings if each.perhaps}
    if not wanted:
        return {}
    others = present(snapshot, snapshot.findings.anywhere(set(wanted.values())).values())
    dismissed = {each.id: _precedent(each) for each in others if each.dismissal}
    return {finding: dismissed[other] for finding, other in wanted.items() if other in dismissed}


def _mistaken(snapshot: Snapshot) -> list[Finding]:
    """The latest dismissal first. A dismissal holds on every branch, so those of other branches count."""
    ids = snapshot.store.log.mentioning(
        {each.subject for each in snapshot.store.log.of_kinds("dismissed")}, *MISTAKES
    )
    findings = present(snapshot, snapshot.findings.anywhere(ids).values()) if ids else []
    dated = [
        (each.dismissal.at, each) for each in findings if each.dismissal and each.dismissal.reason in MISTAKES
    ]
    return [finding for _, finding in sorted(dated, key=lambda each: each[0], reverse=True)]


def _precedent(finding: Finding) -> Precedent:
    assert finding.dismissal
    return Precedent(
        id=finding.id, condition=finding.condition, location=finding.location, dismissal=finding.dismissal
    )


class _Dismissals:
    def __init__(self, dismissed: Sequence[Finding]) -> None:
        self._dismissed = dismissed
        self._by_rule: defaultdict[str, list[int]] = defaultdict(list)
        self._by_word: defaultdict[str, list[int]] = defaultdict(list)
        for at, finding in enumerate(dismissed):
            if rule := finding.proof.qualified_rule_id:
                self._by_rule[rule].append(at)
            for word in gist(finding.condition).rare:
                self._by_word[word].append(at)

    def like(self, finding: Finding) -> list[Finding]:
        """The results of one rule are alike by that rule, and anything else by its words."""
        rule = finding.proof.qualified_rule_id
        found = (
            self._by_rule.get(rule, [])[: _MOST_CITED + 1] if rule else self._worded_like(finding.condition)
        )
        counterpart = finding.perhaps.id if finding.perhaps else None
        like = [self._dismissed[at] for at in found]
        return [each for each in like if each.id != counterpart][:_MOST_CITED]

    def _worded_like(self, condition: str) -> list[int]:
        said = gist(condition)
        shared: Counter[int] = Counter()
        for word in sorted(said.rare):
            shared.update(self._by_word.get(word, [])[:_MOST_PER_WORD])
        points = {
            at: score_elsewhere(gist(self._dismissed[at].condition), said)
            for at, _ in shared.most_common(_MOST_COMPARED)
        }
        return sorted((at for at in points if points[at] >= _RESEMBLES_FROM), key=lambda at: -points[at])
