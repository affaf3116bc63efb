"""Limits the work of a search. Work is counted in tokens compared, so any machine gives the same answer."""

TOKENS_PER_FILE = 2_000_000
TOKENS_PER_FINDING = 10_000


class OutOfBudgetError(Exception):
    """The search stopped before it could tell where the code is."""


class WorkBudget:
    """The allowance of the findings in one file. Each adds its share, and may use what others left."""

    def __init__(self) -> None:
        self._left = TOKENS_PER_FILE

    def add_finding(self) -> None:
        self._left += TOKENS_PER_FINDING

    def spend(self, tokens: int) -> None:
        """Call this before the work is done."""
        if tokens > self._left:
            raise OutOfBudgetError
        self._left -= tokens
