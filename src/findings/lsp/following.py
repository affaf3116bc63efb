"""Keeps ranges of lines on their code while a text is edited."""

from collections.abc import Sequence
from functools import cached_property

from findings.anchors.locator import Locator
from findings.lsp.marks import Lines
from findings.model.anchor import Anchor
from findings.model.bodies import MemoryBodies
from findings.model.draft import Place
from findings.repo.overlay import OverlayTree

_SHORTEST_PASTE = 4
"""An edit that adds fewer characters is typing, and brings no lost code back."""


class RangeFollower:
    """Most edits only shift a range or change text inside it. The locator is asked about the others."""

    def __init__(self, path: str, text: str, ranges: Sequence[Lines]) -> None:
        self._path = path
        self._first_text = text
        self._first_ranges = list(dict.fromkeys(ranges))
        self._length = len(text)
        self.lines = text.split("\n")
        self._now: dict[Lines, Lines | None] = {each: each for each in ranges}

    def now(self, first: Lines) -> Lines | None:
        """Where the code is that had that range in the first text. None if it is lost."""
        return self._now[first]

    def edit(self, text: str) -> None:
        old, new = self.lines, text.split("\n")
        is_paste = len(text) - self._length >= _SHORTEST_PASTE or len(old) == len(new) == 1
        self.lines, self._length = new, len(text)
        if text == self._first_text:
            self._now = {each: each for each in self._now}
            return
        start, old_end, new_end = _changed_lines(old, new)
        sought = []
        for first, last_seen in self._now.items():
            self._now[first] = last_seen and _shifted(last_seen, start, old_end, new_end)
            if self._now[first] is None and (last_seen or is_paste or old_end - start > 1):
                sought.append(first)
        if sought:
            self._now |= self._located(sought, text)

    def _located(self, ranges: list[Lines], text: str) -> dict[Lines, Lines | None]:
        anchors, stored = self._anchors
        bodies = MemoryBodies()
        bodies.pending.update(stored.pending)
        wanted = {each: anchors[each] for each in ranges if each in anchors}
        locator = Locator(OverlayTree(None, {self._path: text}), bodies)
        sightings = locator.locate([(anchor, None) for anchor in wanted.values()])
        return {
            key: (found.start_line, found.end_line) if (found := sighting.anchor) else None
            for key, sighting in zip(wanted, sightings, strict=True)
        }

    @cached_property
    def _anchors(self) -> tuple[dict[Lines, Anchor], MemoryBodies]:
        bodies = MemoryBodies()
        locator = Locator(OverlayTree(None, {self._path: self._first_text}), bodies)
        taken = locator.anchors([Place(self._path, *each) for each in self._first_ranges])
        pairs = zip(self._first_ranges, taken, strict=True)
        return {lines: anchor for lines, anchor in pairs if isinstance(anchor, Anchor)}, bodies


def _changed_lines(old: list[str], new: list[str]) -> tuple[int, int, int]:
    """How many lines precede the edit, and the last line that it covers before and after."""
    shortest = min(len(old), len(new))
    start = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    same_end = next((at for at in range(shortest - start) if old[-1 - at] != new[-1 - at]), shortest - start)
    return start, len(old) - same_end, len(new) - same_end


def _shifted(lines: Lines, start: int, old_end: int, new_end: int) -> Lines | None:
    """The range after the edit, or None if the edit was too large to tell."""
    (first, last), growth = lines, new_end - old_end
    if last <= start:
        return lines
    if first > old_end:
        return first + growth, last + growth
    is_inside = first <= start and old_end <= last
    is_typing = old_end - start == 1 and new_end - start in (1, 2)
    return (first, last + growth) if is_inside or is_typing else None
