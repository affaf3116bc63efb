"""A rule's matches today: where they are, and which findings have them."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable

from msgspec import Struct

from findings.proofs.rule.known_matches import Census, RuleMemo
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
