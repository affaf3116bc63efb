"""Rejects candidates that existed before the change, or that match another old symbol better.

This is what makes matching one to one: deleted code is not "found" in a look-alike.
"""

from math import log

from findings.anchors.code.files import File
from findings.anchors.code.old_code import OldCode
from findings.anchors.search.shared import SharedWork
from findings.anchors.search.vanished import SAME_BODY, claim, symbol_similarity
from findings.anchors.stored.file_index import path_key
from findings.anchors.stored.outline import Outline

_EMPTY = Outline([], frozenset())


class Preexisting:
    """Answers these questions for one anchor. A candidate is given by its file and its position."""

    def __init__(self, old: OldCode, shared: SharedWork) -> None:
        self._old = old
        self._shared = shared
        self._change = shared.change

    def earlier_outline(self, file: File) -> Outline | None:
        """What a file held when the anchor was made. None if that is unknown."""
        change = self._change
        if change.is_current(file) or file.path == change.path:
            if self._old.outline is None and change.original:
                return change.original.outline
            return self._old.outline
        earlier = change.tree.earlier(file.path)
        if earlier and earlier.path != change.path:
            return earlier.outline
        if file.path in change.tree.changed.added and not self._lookalike_may_have_moved():
            return _EMPTY
        return None

    def _lookalike_may_have_moved(self) -> bool:
        """Whether a file with a close look-alike was removed. Any new file may then be that one, moved."""
        tree = self._change.tree
        if tree.old_tree:
            return False
        return any(
            lacked == 0 and key in tree.changed.removed and key != path_key(self._change.path)
            for key, lacked in self._old.context.lookalikes.files.items()
        )

    def has_gained(self, file: File, start: int, end: int) -> bool:
        """For a file whose earlier content is unknown: whether a range is more like the anchor's code
        than the whole file was."""
        old = self._old
        if not (old.has_code and old.context.file_index) or file.path in self._change.tree.changed.added:
            return False
        return self._shared.lookalikes.has_gained(
            file.path, file.text[start:end], old.stored.phrases, old.context.lookalikes, old.anchor.path
        )

    def is_new_symbol(self, file: File, position: int) -> bool:
        earlier, entry = self.earlier_outline(file), file.outline.entries[position]
        if earlier is None:
            return self.has_gained(file, file.symbols[position].start, file.symbols[position].end)
        own = self._old.position if self._change.is_current(file) else None
        same_name = earlier.by_name.get(entry.full_name, [])
        self._shared.budget.spend(len(same_name))
        others = [earlier.entries[other] for other in same_name if other != own]
        if any(other.signature == entry.signature or other.content == entry.content for other in others):
            return False
        return len(file.outline.by_name[entry.full_name]) > len(others)

    def was_overwritten(self, file: File, position: int, similarity: float) -> bool:
        """Whether an existing symbol has had its own code replaced by the anchor's."""
        change, own = self._change, self._old.entry
        earlier, entry = self.earlier_outline(file), file.outline.entries[position]
        same_name = earlier.by_name.get(entry.full_name, []) if earlier else []
        if earlier is None or own is None or len(same_name) != 1:
            return False
        # A symbol that enclosed the anchor's code contained it all along.
        if change.is_current(file) and f"{self._old.owner}.".startswith(f"{file.symbols[position].name}."):
            return False
        before = earlier.entries[same_name[0]]
        if before.content in (entry.content, own.content):
            return False
        source = change.original if change.is_current(file) else change.tree.earlier(file.path)
        if source and same_name[0] < len(source.symbols):
            to_itself = symbol_similarity(source, same_name[0], file, position, self._shared.budget)
            return to_itself < similarity - 0.03
        # Only sizes are known. A look-alike already had about the anchor's size, and cannot come much closer.
        return _size_gap(before.size, own.size) - _size_gap(entry.size, own.size) > 0.25

    def identical_vanished(self) -> list[int]:
        """The positions of the vanished symbols with the same body as the anchor's, including its own."""
        own, position = self._old.entry, self._old.position
        if own is None or position is None:
            return []
        positions = self._shared.vanished.by_content.get(own.content, [])
        return positions if position in positions else sorted([*positions, position])

    def was_renamed(self, file: File, position: int) -> bool:
        """Whether a new symbol has the body or the own name of another symbol that vanished."""
        entry, earlier = file.outline.entries[position], self.earlier_outline(file)
        if earlier and len(file.outline.by_name[entry.full_name]) > len(earlier.named(entry)) > 0:
            # A new overload shares its name with old symbols anyway, so only its body can tell.
            return entry.content in earlier.by_content
        if self._shared.vanished.strongest_claim(entry, self._old.position):
            return True
        elsewhere = self._shared.vanished_from(file)
        return elsewhere is not None and elsewhere.strongest_claim(entry, None) > 0

    def matches_another_better(self, file: File, position: int, similarity: float) -> bool:
        """Whether a candidate is more likely to be another vanished symbol than the anchor's."""
        old, entry = self._old, file.outline.entries[position]
        own = claim(old.entry, entry) if old.entry else 0
        if similarity == 1:
            own = max(own, SAME_BODY)
        groups = [(self._shared.vanished, old.position)]
        if elsewhere := self._shared.vanished_from(file):
            # A symbol that vanished from the candidate's own file wins a tie between equal bodies.
            if elsewhere.strongest_claim(entry, None) == own >= SAME_BODY:
                return True
            groups.append((elsewhere, None))
        if any(vanished.strongest_claim(entry, ignored) > own for vanished, ignored in groups):
            return True
        return own < SAME_BODY and any(
            vanished.best_similarity(file, position, own, ignored) > similarity + 0.02
            for vanished, ignored in groups
        )


def _size_gap(size: int, other: int) -> float:
    return abs(log((size + 1) / (other + 1)))
