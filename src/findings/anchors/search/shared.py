"""The work that the searches for one file's anchors share, and the budget that limits it."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

from findings.anchors.code.files import File
from findings.anchors.code.lookalikes import LookalikeFinder
from findings.anchors.compare.map_range import VersionPair
from findings.anchors.search.budget import WorkBudget
from findings.anchors.search.file_change import FileChange
from findings.anchors.search.vanished import VanishedSymbols
from findings.anchors.stored.outline import Outline, shared_symbols
from findings.syntax.clauses import Passage

_KEPT_PAIRS = 256


def _new_names(old: Passage, new: Passage) -> frozenset[str]:
    """The names that the new version of a symbol uses, and the old one did not."""
    return frozenset(word for word in set(new.words).difference(old.words) if word.isidentifier())


class SharedWork:
    def __init__(self, change: FileChange, lookalikes: LookalikeFinder) -> None:
        self.change = change
        self.lookalikes = lookalikes
        self.budget = WorkBudget()
        self._pairs: dict[tuple[Passage, Passage], VersionPair] = {}
        self.new_names = lru_cache(_KEPT_PAIRS)(_new_names)
        self._vanished_elsewhere: dict[str, VanishedSymbols] = {}
        self._shared_members: dict[tuple[int, str, int], float] = {}

    def pair(self, old: Passage, new: Passage, renamed: Mapping[str, str] | None = None) -> VersionPair:
        """Aligns two passages, once for all the findings in the old one."""
        pair = self._pairs.pop((old, new), None)
        if pair is None:
            self.budget.spend_on_alignment(old, new)
            pair = VersionPair(old, new, renamed)
        self._pairs[old, new] = pair
        if len(self._pairs) > _KEPT_PAIRS:
            del self._pairs[next(iter(self._pairs))]
        return pair

    @cached_property
    def vanished(self) -> VanishedSymbols:
        """The symbols that vanished from the anchors' own file."""
        change = self.change
        then = change.outline or Outline([], frozenset())
        now = change.current.outline if change.current else None
        return VanishedSymbols(then, now, change.original, self.budget)

    def vanished_from(self, file: File) -> VanishedSymbols | None:
        """The symbols that vanished from another file, if the old commit is there to tell."""
        change = self.change
        if change.is_current(file) or change.tree.earlier_path(file.path) == change.path:
            return None
        if file.path not in self._vanished_elsewhere and (earlier := change.tree.earlier(file.path)):
            vanished = VanishedSymbols(earlier.outline, file.outline, earlier, self.budget)
            self._vanished_elsewhere[file.path] = vanished
        return self._vanished_elsewhere.get(file.path)

    def shared_members(self, outline: Outline, old_owner: int, file: File, new_owner: int) -> float:
        """How many members an old class or top level has in common with a new one, from 0 to 1."""
        key = old_owner, file.path, new_owner
        if key not in self._shared_members:
            self._shared_members[key] = shared_symbols(
                outline.members(old_owner), file.outline.members(new_owner)
            )
        return self._shared_members[key]
