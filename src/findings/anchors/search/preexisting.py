"""Matching is one to one: code that was already there, or that another symbol became, is not ours."""

from functools import cached_property
from math import log

from findings.anchors.code.files import File
from findings.anchors.code.lookalikes import TwinFinder
from findings.anchors.code.old_code import OldCode
from findings.anchors.compare.similarity import ratio, terms
from findings.anchors.search.tree_diff import Changes
from findings.anchors.stored.file_index import path_key
from findings.anchors.stored.outline import Outline, OutlineEntry


class Novelty:
    def __init__(self, trail: OldCode, changes: Changes, twins: TwinFinder) -> None:
        self._trail = trail
        self._changes = changes
        self._twins = twins

    def is_successor(self, file: File) -> bool:
        successor = self._changes.successor
        return successor is not None and successor.path == file.path

    def past(self, file: File) -> Outline | None:
        """What the file held before, where that is known."""
        if self.is_successor(file) or file.path == self._changes.path:
            original = None if self._trail.outline else self._changes.original
            return original.outline if original else self._trail.outline
        earlier = self._changes.earlier(file.path)
        if earlier and earlier.path != self._changes.path:
            return earlier.outline
        is_new = file.path in self._changes.difference.added
        return Outline([], frozenset()) if is_new and not self._may_be_moved_twin(file) else None

    def _may_be_moved_twin(self, file: File) -> bool:
        """A new file may be an old twin's under another path."""
        changes = self._changes
        removed = changes.difference.removed.keys() - {path_key(changes.path)}
        twins = self._trail.context.twins
        if changes.old_tree:
            return False
        return any(lacked == 0 and key in removed for key, lacked in twins.files.items())

    def has_gained(self, file: File, start: int, end: int) -> bool:
        """For a file whose past is unknown: whether a part holds more of the code than it can have then."""
        trail = self._trail
        if not (trail.has_code and trail.context.inventory) or file.path in self._changes.difference.added:
            return False
        code = file.text[start:end]
        return self._twins.has_gained(file.path, code, trail.phrases, trail.context.twins, trail.anchor.path)

    def is_new_symbol(self, file: File, position: int) -> bool:
        past, entry, symbol = self.past(file), file.outline.entries[position], file.symbols[position]
        if past is None:
            return self.has_gained(file, symbol.start, symbol.end)
        namesakes = [past.entries[p] for p in past.by_name.get(entry[:2], []) if self._is_other(file, p)]
        if any(old.signature == entry.signature or old.content == entry.content for old in namesakes):
            return False
        return len(file.outline.by_name[entry[:2]]) > len(namesakes)

    def was_taken_over(self, file: File, position: int, likeness: float) -> bool:
        """Whether an old name now stands for our code, and no longer for its own."""
        past, entry, own = self.past(file), file.outline.entries[position], self._trail.entry
        namesakes = past.by_name.get(entry[:2], []) if past else []
        if past is None or own is None or len(namesakes) != 1:
            return False
        # What enclosed our code had it all along, and looks more like it for losing one of two twins.
        if self.is_successor(file) and f"{self._trail.owner}.".startswith(f"{file.symbols[position].name}."):
            return False
        before = past.entries[namesakes[0]]
        if before.content in (entry.content, own.content):
            return False
        earlier = self._changes.original if self.is_successor(file) else self._changes.earlier(file.path)
        if earlier and namesakes[0] < len(earlier.symbols):
            return _likeness(earlier, namesakes[0], file, position) < likeness - 0.03
        # A twin was about our size already, so it cannot have come much closer to it.
        return _apart(before.size, own.size) - _apart(entry.size, own.size) > 0.25

    def _is_other(self, file: File, position: int) -> bool:
        return not (self.is_successor(file) and position == self._trail.position)

    @cached_property
    def _vanished(self) -> list[int]:
        """The symbols of the anchor's file that are no longer there under their names."""
        outline, successor = self._trail.outline, self._changes.successor
        return _missing(outline, successor.outline if successor else None) if outline else []

    def equal_rivals(self) -> list[int | None]:
        """The vanished symbols with the same content as the anchor's, that one among them."""
        outline, own = self._trail.outline, self._trail.entry
        if outline is None or own is None:
            return []
        successor = self._changes.successor
        names = {entry.name for entry in successor.outline.entries} if successor else set()
        return [
            position
            for position in sorted({*self._vanished, self._trail.position or 0})
            if outline.entries[position].content == own.content
            and (position == self._trail.position or outline.entries[position].name not in names)
        ]

    def was_renamed(self, file: File, position: int) -> bool:
        """Whether a symbol with a new name has the body, or the own name, of one that vanished."""
        entry, past = file.outline.entries[position], self.past(file)
        if past and len(file.outline.by_name[entry[:2]]) > len(past.by_name.get(entry[:2], ())) > 0:
            return any(old.content == entry.content for old in past.entries)
        sources = [
            (self._trail.outline, self._vanished),
            (past, _missing(past, file.outline) if past else []),
        ]
        return any(
            _claim(outline.entries[rival], entry) > 0
            for outline, rivals in sources
            for rival in rivals
            if outline and not (outline is self._trail.outline and rival == self._trail.position)
        )

    def has_better_claim(self, file: File, position: int, likeness: float) -> bool:
        """Whether the symbol is more likely what became of another one that vanished."""
        trail, entry = self._trail, file.outline.entries[position]
        rivals = [(self._changes.original, trail.outline, p) for p in self._vanished if p != trail.position]
        earlier = None if self.is_successor(file) else self._changes.earlier(file.path)
        if earlier and earlier.path != self._changes.path:
            rivals += [(earlier, earlier.outline, p) for p in _missing(earlier.outline, file.outline)]
        own = _claim(trail.entry, entry) if trail.entry else 0
        own = max(own, 4) if likeness == 1 else own
        for source, outline, rival in rivals:
            claim = _claim(outline.entries[rival], entry) if outline else 0
            if claim > own or (claim == own >= 4 and outline is not trail.outline):
                return True
            if not (claim == own < 4 and source and rival < len(source.symbols)):
                continue
            if _likeness(source, rival, file, position) > likeness + 0.02:
                return True
        return False


def _apart(size: int, other: int) -> float:
    return abs(log((size + 1) / (other + 1)))


def _missing(then: Outline, now: Outline | None) -> list[int]:
    return [
        position
        for position, entry in enumerate(then.entries)
        if entry.name and not (now and _survives(entry, then, now))
    ]


def _survives(entry: OutlineEntry, then: Outline, now: Outline) -> bool:
    namesakes = now.by_name.get(entry[:2], [])
    return entry.identity in now.identities or len(namesakes) == len(then.by_name[entry[:2]]) == 1


def _claim(old: OutlineEntry, new: OutlineEntry) -> int:
    """The same body counts most, then the same name, then the same parameters too."""
    named = old.name == new.name
    return 4 * (old.content == new.content) + 2 * named + (named and old.signature == new.signature)


def _likeness(old: File, before: int, new: File, after: int) -> float:
    then, now = old.symbols[before], new.symbols[after]
    if then.kind is not now.kind or not 1 / 3 < (then.end - then.start) / (now.end - now.start) < 3:
        return 0.0
    return 0.99 * ratio(
        terms(old.tokens(then.start, then.end).words), terms(new.tokens(now.start, now.end).words)
    )
