"""A finding whose match is not where its code is."""

from dataclasses import dataclass
from functools import cached_property

from findings.proofs.rule.diff import CodeDiff
from findings.proofs.rule.known_matches import Census, Group, Mark, Pairing, RuleMemo
from findings.proofs.rule.present_matches import MatchIndex, Rivals
from findings.proofs.rule.reach import Reach
from findings.rules.definition import Rule
from findings.rules.engine import Match, RuleMatches, position


@dataclass(frozen=True, eq=False, kw_only=True)
class MissingMatch:
    rule: Rule
    search: RuleMatches
    index: MatchIndex
    rivals: Rivals
    memo: RuleMemo
    census: Census
    pairing: Pairing
    diff: CodeDiff
    condition: str
    """The finding's."""

    @cached_property
    def reach(self) -> Reach:
        return Reach(self.diff)

    def reached(self) -> list[Match]:
        """The rule's matches outside the finding's symbol to which the new code leads."""
        near = (
            match
            for piece in self.reach.pieces
            if piece.name
            for match in self.index.on_lines(piece.file.path, *map(piece.file.line_of, piece.extent))
        )
        return [match for match in dict.fromkeys(near) if self.reach.piece_with(match)]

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
        """Today's matches that may be this one: no other match of the census accounts for them."""
        alike = (group.now for group in self.groups if not (group.firm and group.lost))
        return sorted(self.pairing.new.union(*alike), key=position)

    @property
    def twin_keys(self) -> list[tuple[str, ...]]:
        return [] if self.memo.gone else [(self.memo.census, *mark.twin_key) for mark in self.own]

    def has_its_scope(self, match: Match) -> bool:
        """Whether the match lies in definitions with the same names as the missing one did."""
        scope = Mark.of(match).scope
        return any(mark.scope == scope for mark in self.own)
