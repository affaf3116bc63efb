"""Turns what a search finds into a sighting with a renewed anchor."""

from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from findings.anchors.capture.build import Anchorer, Taken
from findings.anchors.code.enclosing import unit_at
from findings.anchors.code.files import File, Files
from findings.anchors.code.lookalikes import TwinFinder
from findings.anchors.code.old_code import OldCode
from findings.anchors.search.result import Lost, Spot
from findings.anchors.search.tree_diff import Changes
from findings.anchors.search.unchanged import same_version
from findings.model.anchor import Anchor, Location, Sighting
from findings.model.bodies import Bodies, Ref
from findings.model.ids import digest

if TYPE_CHECKING:
    from findings.anchors.search.search import AnchorSearch


class Followed(Struct, frozen=True):
    """A sighting whose anchor, or whose remains, still wait for their context."""

    sighting: Sighting
    taken: Taken | None = None
    is_lost: bool = False

    def completed(self, anchor: Anchor) -> Sighting:
        return (
            replace(self.sighting, remains=anchor) if self.is_lost else replace(self.sighting, anchor=anchor)
        )


class Follower:
    """For the anchors of one version of one file."""

    def __init__(
        self, changes: Changes, files: Files, twins: TwinFinder, bodies: Bodies, inventory: Ref
    ) -> None:
        self._changes = changes
        self._files = files
        self._twins = twins
        self._bodies = bodies
        self._inventory = inventory
        self._anchorers: dict[str, Anchorer] = {}

    @cached_property
    def _search(self) -> "AnchorSearch":
        # Imported late: most runs find every symbol unchanged, and need no fuzzy matching.
        from findings.anchors.search.search import AnchorSearch

        return AnchorSearch(self._changes, self._files, self._twins)

    def follow(self, trail: OldCode) -> Followed:
        file = self._changes.successor
        if _is_whole_file(trail):
            return self._follow_file(trail, file)
        spot = same_version(trail, file) if file else None
        if spot and spot.file.path != trail.anchor.path:
            spot = replace(spot, how=f"{spot.how} in the moved file")
        found = spot or self._search.run(trail)
        if isinstance(found, Lost):
            return self._lost(found, file)
        unit = unit_at(found.file, found.start, found.end)
        taken = self._renewed(trail, found)
        sighting = Sighting(
            anchor=None,
            how=found.how,
            confidence=round(found.confidence, 2),
            readable=found.file.is_readable(unit.start, unit.end),
        )
        return Followed(sighting, taken)

    def _follow_file(self, trail: OldCode, file: File | None) -> Followed:
        if file is None:
            candidates = tuple(Location(path, 1, 1) for _, path in self._changes.candidates[:5])
            return Followed(
                Sighting(anchor=None, how="the file is gone", confidence=0, candidates=candidates)
            )
        anchor = trail.anchor
        moved = (
            "a moved file with the same content" if file.blob == anchor.blob else "a moved and edited file"
        )
        sighting = Sighting(
            anchor=None,
            how="the same file" if file.path == anchor.path else moved,
            confidence=1.0 if file.path == anchor.path or file.blob == anchor.blob else 0.9,
            readable=file.is_readable(0, len(file.text)),
        )
        return Followed(sighting, self._whole_file(trail, file))

    def _whole_file(self, trail: OldCode, file: File) -> Taken:
        """In a file that is too large to search, the lines stay as they were given."""
        anchor = trail.anchor
        keeps_lines = file.is_opaque and anchor.end_line <= file.line_count
        return self._anchorer(file).whole_file((anchor.start_line, anchor.end_line) if keeps_lines else None)

    def _lost(self, lost: Lost, file: File | None) -> Followed:
        why, remains = lost.why, lost.remains
        if remains:
            readable = remains.file.is_readable(remains.start, remains.end)
        else:
            readable = file is None or not (file.is_opaque or file.limit or file.structure.errors)
        if not readable and file:
            why += f"; {file.path} " + (
                "is binary" if file.is_binary else file.limit or "has syntax errors or conflicts"
            )
        sighting = Sighting(anchor=None, how=why, confidence=0, candidates=lost.candidates, readable=readable)
        taken = self._anchorer(remains.file).found(remains.start, remains.end, False) if remains else None
        return Followed(sighting, taken, is_lost=True)

    def same_version(self, trail: OldCode) -> Taken | None:
        taken = self._unmoved(trail)
        return taken if taken and taken.anchor.fingerprint == trail.anchor.fingerprint else None

    def same_flagged(self, trail: OldCode) -> Taken | None:
        taken = self._unmoved(trail)
        return taken if taken and taken.anchor.flagged == trail.anchor.flagged else None

    def _unmoved(self, trail: OldCode) -> Taken | None:
        """The range in its own symbol, in the same file or that file moved."""
        file = self._changes.successor
        if file is None or _is_whole_file(trail):
            return self._whole_file(trail, file) if file else None
        if trail.anchor.symbol and trail.code.kind and trail.anchor.symbol not in file.named:
            return None
        spot = same_version(trail, file) or self._search.in_place(trail, file)
        return self._renewed(trail, spot) if spot else None

    def _renewed(self, trail: OldCode, spot: Spot) -> Taken:
        return self._anchorer(spot.file).found(
            spot.start, spot.end, trail.code.comments, trail.context.margin
        )

    def _anchorer(self, file: File) -> Anchorer:
        if file.path not in self._anchorers or self._anchorers[file.path].file is not file:
            self._anchorers[file.path] = Anchorer(file, self._bodies, self._inventory)
        return self._anchorers[file.path]


def _is_whole_file(trail: OldCode) -> bool:
    anchor = trail.anchor
    return anchor.flagged == digest(anchor.fingerprint, "file")
