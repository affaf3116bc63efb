"""A finding whose match is not where its code is."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from findings.proofs.rule.diff import CodeDiff
from findings.proofs.rule.known_matches import Census, Group, Mark, Pairing, RuleMemo
from findings.proofs.rule.reach import Reach
from findings.rules.definition import Rule
from findings.rules.engine import Match, RuleMatches, position


class MatchIndex:
    """A rule's matches, by file."""

    def __init__(self, search: RuleMatches) -> None:
        self._by_path: dict[str, list[Match]] = defaultdict(list)
        for match in sorted(search.matches, key=position):
            self._by_path[match.path].append(match)
        self._most_lines = max((one.hit.end_line - one.hit.start_line for one in search.matches), default=0)

    def in_file(self, path: str) -> list[Match]:
        return self._by_path.get(path, [])

    def on_lines(self, path: str, first: int, last: int) -> list[Match]:
        """The matches that overlap those lines."""
        matches = self.in_file(path)
        start = bisect_left(matches, first - self._most_lines, key=_first_line)
        near = matches[start : bisect_right(matches, last, key=_first_line)]
        return [match for match in near if first <= match.hit.end_line]


def _first_line(match: Match) -> int:
    return match.hit.start_line


class Rivals(Struct, frozen=True):
    """The rule's other findings in this run. No two findings may have the same match."""

    taken: dict[Match, RuleMemo]
    """The matches that belong to a finding, each with that finding's memo."""
    missing: Counter[tuple[str, ...]]
    """How many findings miss their match, for each set of identical matches."""
    census_of: Callable[[RuleMemo], Census | None]

    def free(self, matches: list[Match]) -> list[Match]:
        return [match for match in matches if match not in self.taken]

    def owns_apart(self, match: Match, memo: RuleMemo) -> bool:
        """Whether another finding has the match, and a census has counted the two findings separately."""
        owner = self.taken.get(match)
        if owner is None:
            return False
        both = [*owner.marks, *memo.marks]
        return any(census and census.has_all(both) for census in map(self.census_of, (memo, owner)))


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
