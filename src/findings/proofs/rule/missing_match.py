"""A finding whose match is not where its code is."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from findings.proofs.rule.call_links import Links
from findings.proofs.rule.diff import CodeDiff
from findings.proofs.rule.known_matches import Census, Group, Mark, Pairing, RuleMemo
from findings.rules.definition import Rule
from findings.rules.engine import Match, RuleMatches, position


class Rivals(Struct, frozen=True):
    """The rule's findings in this run. Matching is one to one."""

    taken: dict[Match, RuleMemo]
    """The matches that are theirs, each with its finding's memo."""
    missing: Counter[tuple[str, ...]]
    """Those whose match is missing, counted together with their twins."""
    census_of: Callable[[RuleMemo], Census | None]

    def free(self, matches: list[Match]) -> list[Match]:
        return [match for match in matches if match not in self.taken]

    def owns_apart(self, match: Match, memo: RuleMemo) -> bool:
        """Whether the match is that of a finding which was once seen beside this one, and so is another."""
        owner = self.taken.get(match)
        if owner is None:
            return False
        both = [*owner.marks, *memo.marks]
        return any(census and census.has_all(both) for census in map(self.census_of, (memo, owner)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Missing:
    rule: Rule
    search: RuleMatches
    rivals: Rivals
    memo: RuleMemo
    census: Census
    pairing: Pairing
    change: CodeDiff

    @cached_property
    def links(self) -> Links:
        return Links(self.change)

    @cached_property
    def own(self) -> list[Mark]:
        return self.memo.marks

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(mark.text for mark in self.own)

    @cached_property
    def groups(self) -> list[Group]:
        return [group for mark in self.own for group in self.pairing.groups_of(mark)]

    @cached_property
    def candidates(self) -> list[Match]:
        """The matches for which no other match of the census answers."""
        alike = (group.now for group in self.groups if not (group.firm and group.lost))
        return sorted(self.pairing.new.union(*alike), key=position)

    @property
    def twin_keys(self) -> list[tuple[str, ...]]:
        return [] if self.memo.gone else [(self.memo.census, *mark.twin_key) for mark in self.own]

    def has_its_scope(self, match: Match) -> bool:
        """Whether the definitions around the match have the names that those around its own had."""
        scope = Mark.of(match).scope
        return any(mark.scope == scope for mark in self.own)
