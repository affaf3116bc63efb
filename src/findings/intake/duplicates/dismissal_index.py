"""Looks up which of many dismissed findings resemble another finding."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from findings.intake.duplicates.gist import gist
from findings.intake.duplicates.likeness import score_elsewhere
from findings.model.finding import Finding

_RESEMBLES_FROM = 5.0
"""Stricter than for "perhaps", because every dismissal of the repository is a candidate."""
_MOST_CITED = 3
_MOST_COMPARED = 20
_MOST_PER_WORD = 200


class DismissalIndex:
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
