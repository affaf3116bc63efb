"""Limits the work on matches that are lost from a very long symbol, since each has all of it read.

Work is counted in characters, so any machine gives the same answer.
"""

from findings.proofs.rule.diff import CodeDiff

CHARACTERS_PER_FILE = 5_000_000
CHARACTERS_PER_FINDING = 5_000
_COST_OF_NEW_CODE = 10
"""Following the names in new code takes about so many times as long as reading it."""


class AccountBudget:
    """The allowance of one rule's findings. Each adds its share, and may use what others in its file left."""

    def __init__(self) -> None:
        self._left: dict[str, int] = {}

    def allows(self, diff: CodeDiff) -> bool:
        """If it does, the work is taken as done."""
        if not (diff.is_long and diff.written):
            return True
        cost = len(diff.after) + _COST_OF_NEW_CODE * sum(end - start for start, end in diff.written)
        is_first = diff.path not in self._left
        left = self._left.get(diff.path, CHARACTERS_PER_FILE) + CHARACTERS_PER_FINDING
        is_allowed = is_first or cost <= left
        self._left[diff.path] = left - cost if is_allowed else left
        return is_allowed
