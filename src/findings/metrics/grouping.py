"""The names under which findings are counted together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from msgspec import Struct

from findings.metrics.life import Life
from findings.model.bodies import Ref
from findings.model.proof import AnyProof
from findings.model.vocabulary import Choice, Severity

NONE = "(none)"
"""The group of the findings that have no rule, or no category."""


class Grouping(Choice):
    AGENT = "agent"
    RULE = "rule"
    CATEGORY = "category"
    PROOF = "proof"
    SEVERITY = "severity"


class Names(Struct, frozen=True):
    """Looks up a record's proof, which it holds only by reference, and the current id of a renamed rule."""

    proof: Callable[[Ref], AnyProof]
    aliases: Mapping[str, str]

    def current(self, name: str) -> str:
        return self.aliases.get(name, name)

    def rule(self, proof: Ref) -> str | None:
        name = self.proof(proof).rule_id
        return self.current(name) if name else None

    def class_of(self, proof: Ref, category: str | None) -> str:
        """The finding's autonomy class: its rule, or else its proof and category, as in `test:validation`."""
        kind = self.proof(proof).kind
        return self.rule(proof) or (f"{kind}:{category}" if category else kind)


def grouped(lives: Iterable[Life], by: Grouping, names: Names) -> dict[str, list[Life]]:
    """The groups, with the largest or the most severe first. A finding counts for each of its reporters."""
    groups: defaultdict[str, list[Life]] = defaultdict(list)
    for life in lives:
        for name in _groups_of(life, by, names):
            groups[name].append(life)
    if by is Grouping.SEVERITY:
        return {name: groups[name] for name in map(str, reversed(Severity)) if name in groups}
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


def _groups_of(life: Life, by: Grouping, names: Names) -> Iterable[str]:
    record = life.record
    match by:
        case Grouping.AGENT:
            return life.reporters
        case Grouping.RULE:
            return [names.rule(record.proof) or NONE]
        case Grouping.CATEGORY:
            return [record.category or NONE]
        case Grouping.PROOF:
            return [names.proof(record.proof).kind]
        case Grouping.SEVERITY:
            return [str(record.severity)]
