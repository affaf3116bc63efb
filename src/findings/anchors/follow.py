"""Turns the result of a search into a sighting with a renewed anchor."""

from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from findings.anchors.capture.build import AnchorDraft, Anchorer
from findings.anchors.code.enclosing import unit_at
from findings.anchors.code.files import File
from findings.anchors.code.lookalikes import LookalikeFinder
from findings.anchors.code.old_code import OldCode
from findings.anchors.search.budget import OutOfBudgetError
from findings.anchors.search.file_change import FileChange
from findings.anchors.search.result import Found, Lost
from findings.anchors.search.unchanged import same_version
from findings.model.anchor import Anchor, Location, Sighting
from findings.model.bodies import Bodies, Ref
from findings.model.ids import digest

if TYPE_CHECKING:
    from findings.anchors.search.search import AnchorSearch

_GAVE_UP = "the search reached its work limit, since too much similar code changed at once"


class SightingDraft(Struct, frozen=True):
    """A sighting whose anchor still lacks its context."""

    sighting: Sighting
    draft: AnchorDraft | None = None
    is_lost: bool = False
    """The flagged range is lost, and `draft` is the symbol that held it."""

    def completed(self, anchor: Anchor) -> Sighting:
        if self.is_lost:
            return replace(self.sighting, remains=anchor)
        return replace(self.sighting, anchor=anchor)


class Follower:
    """Follows the anchors of one version of one file."""

    def __init__(
        self, change: FileChange, lookalikes: LookalikeFinder, bodies: Bodies, file_index: Ref
    ) -> None:
        self._change = change
        self._lookalikes = lookalikes
        self._bodies = bodies
        self._file_index = file_index
        self._anchorers: dict[str, Anchorer] = {}
        self._remains: dict[tuple[str, int, int], AnchorDraft] = {}
        """The anchor of each symbol that lost flagged code. All the findings in it share one."""

    @cached_property
    def _search(self) -> "AnchorSearch":
        # Imported late: most runs find every symbol unchanged, and need no fuzzy matching.
        from findings.anchors.search.search import AnchorSearch

        return AnchorSearch(self._change, self._lookalikes)

    def follow(self, old: OldCode) -> SightingDraft:
        file = self._change.current
        if _is_whole_file(old):
            return self._follow_file(old, file)
        unchanged = same_version(old, file) if file else None
        if unchanged and unchanged.file.path != old.anchor.path:
            unchanged = replace(unchanged, how=f"{unchanged.how} in the moved file")
        try:
            found = unchanged or self._search.anywhere(old)
        except OutOfBudgetError:
            return SightingDraft(Sighting(anchor=None, how=_GAVE_UP, confidence=0, gave_up=True))
        if isinstance(found, Lost):
            return self._lost(found, file)
        unit = unit_at(found.file, found.start, found.end)
        sighting = Sighting(
            anchor=None,
            how=found.how,
            confidence=round(found.confidence, 2),
            readable=found.file.is_readable(unit.start, unit.end),
        )
        return SightingDraft(sighting, self._renewed(old, found))

    def _follow_file(self, old: OldCode, file: File | None) -> SightingDraft:
        if file is None:
            candidates = tuple(Location(path, 1, 1) for _, path in self._change.candidates[:5])
            lost = Sighting(anchor=None, how="the file is gone", confidence=0, candidates=candidates)
            return SightingDraft(lost)
        if file.path == old.anchor.path:
            how, confidence = "the same file", 1.0
        elif file.blob == old.anchor.blob:
            how, confidence = "a moved file with the same content", 1.0
        else:
            how, confidence = "a moved and edited file", 0.9
        readable = file.is_readable(0, len(file.text))
        sighting = Sighting(anchor=None, how=how, confidence=confidence, readable=readable)
        return SightingDraft(sighting, self._whole_file(old, file))

    def _whole_file(self, old: OldCode, file: File) -> AnchorDraft:
        """In a file that is too large to search, the finding keeps its line numbers."""
        anchor = old.anchor
        keeps_lines = file.is_opaque and anchor.end_line <= file.line_count
        return self._anchorer(file).whole_file((anchor.start_line, anchor.end_line) if keeps_lines else None)

    def _lost(self, lost: Lost, file: File | None) -> SightingDraft:
        why, remains, draft = lost.why, lost.remains, None
        if remains:
            readable = remains.file.is_readable(remains.start, remains.end)
            key = remains.file.path, remains.start, remains.end
            if key not in self._remains:
                self._remains[key] = self._anchorer(remains.file).found(*key[1:], comments=False)
            draft = self._remains[key]
        else:
            readable = file is None or not (file.is_opaque or file.limit or file.structure.errors)
        if file and not readable:
            trouble = "is binary" if file.is_binary else file.limit or "has syntax errors or conflicts"
            why += f"; {file.path} {trouble}"
        sighting = Sighting(anchor=None, how=why, confidence=0, candidates=lost.candidates, readable=readable)
        return SightingDraft(sighting, draft, is_lost=True)

    def in_place(self, old: OldCode) -> AnchorDraft | None:
        """Finds the range in its own symbol, in the same file or in the file that it became."""
        file = self._change.current
        if file is None:
            return None
        if _is_whole_file(old):
            return self._whole_file(old, file)
        if old.anchor.symbol and old.code.kind and old.anchor.symbol not in file.named:
            return None
        try:
            found = same_version(old, file) or self._search.in_place(old, file)
        except OutOfBudgetError:
            return None
        return self._renewed(old, found) if found else None

    def _renewed(self, old: OldCode, found: Found) -> AnchorDraft:
        return self._anchorer(found.file).found(found.start, found.end, old.code.comments, old.context.margin)

    def _anchorer(self, file: File) -> Anchorer:
        if file.path not in self._anchorers or self._anchorers[file.path].file is not file:
            self._anchorers[file.path] = Anchorer(file, self._bodies, self._file_index)
        return self._anchorers[file.path]


def _is_whole_file(old: OldCode) -> bool:
    return old.anchor.flagged == digest(old.anchor.fingerprint, "file")
