"""Limits the work of a search. Work is counted in tokens compared, so any machine gives the same answer."""

from findings.syntax.clauses import Passage

TOKENS_PER_FILE = 2_000_000
TOKENS_PER_FINDING = 10_000
_MAX_CLAUSE_PAIRS = 40_000
"""About the most pairs of clauses that one alignment compares. Four of them count as one token."""


class OutOfBudgetError(Exception):
    """The search stopped before it could tell where the code is."""


class WorkBudget:
    """The allowance of the findings in one file. Each adds its share, and may use what others left."""

    def __init__(self) -> None:
        self._left = TOKENS_PER_FILE

    def add_finding(self) -> None:
        self._left += TOKENS_PER_FINDING

    def spend_on_alignment(self, old: Passage, new: Passage) -> None:
        clause_pairs = min(len(old.clauses) * len(new.clauses), _MAX_CLAUSE_PAIRS)
        self.spend(len(old.words) + len(new.words) + clause_pairs // 4)

    def spend(self, tokens: int) -> None:
        """Call this before the work is done."""
        if tokens > self._left:
            raise OutOfBudgetError
        self._left -= tokens
