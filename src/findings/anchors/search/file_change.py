"""Finds what became of an anchor's file: the same path, another path, or nothing."""

from functools import cached_property

from findings.anchors.code.files import File, family_of
from findings.anchors.code.old_code import OldCode
from findings.anchors.search.tree_diff import TreeDiff, TreeDiffs, file_name, path_similarity
from findings.anchors.stored.file_index import blob_key
from findings.anchors.stored.outline import Outline

_SAME_FILE = 0.5
"""The least score at which a new file is taken to be the old one, moved."""
_CLEAR_LEAD = 0.1
_MAX_COMPARED = 60
"""How many new files are parsed in search of one that moved."""


class FileChange:
    """Shared by the anchors that were last seen in one version of one file."""

    def __init__(self, old: OldCode, diffs: TreeDiffs) -> None:
        self.path = old.anchor.path
        self.blob = old.anchor.blob
        self.outline = old.outline
        self.files = diffs.files
        self._old = old
        self._diffs = diffs

    @cached_property
    def tree(self) -> TreeDiff:
        """This reads the old commit, which most runs never need."""
        return self._diffs.since(self._old)

    @cached_property
    def original(self) -> File | None:
        """The file as it was, if git still has it."""
        history = self._diffs.history
        data = history.read_blob(self.blob) if history else None
        return None if data is None else File(self.path, self.blob, data)

    @cached_property
    def current(self) -> File | None:
        """The file as it is now, at whatever path."""
        if self.path in self.files.tree.blobs:
            file = self.files.get(self.path)
            if file and self._was_replaced(file) and self.candidates and self.candidates[0][0] >= 0.8:
                return self.files.get(self.candidates[0][1])
            return file
        ranked = self.candidates
        if not ranked or ranked[0][0] < _SAME_FILE:
            return None
        if len(ranked) > 1 and ranked[0][0] - ranked[1][0] < _CLEAR_LEAD:
            return None
        return self.files.get(ranked[0][1])

    def is_current(self, file: File) -> bool:
        return self.current is not None and self.current.path == file.path

    def _was_replaced(self, file: File) -> bool:
        """Whether another file seems to have been renamed onto this path."""
        outline, indexed = self.outline, self._diffs.by_file_index(self._old)
        if not (outline and indexed and indexed.removed and indexed.added):
            return False
        if outline.similarity(file.outline) >= 0.4:
            return False
        # After a split, the part that stayed is small too, but its symbols are all old ones.
        kept = sum(bool(entry.name and outline.named(entry)) for entry in file.outline.entries)
        return 2 * kept < len(file.symbols)

    @cached_property
    def candidates(self) -> list[tuple[float, str]]:
        """The scores and paths of the files that this one may have become, best first."""
        if identical := self._identical_files():
            return self._rank_identical(identical)
        if self.outline is None:
            return []
        # A file may change its language as it moves, as from `.js` to `.ts` or from `.txt` to `.md`.
        paths = {
            *self.tree.added(family_of(self.path)).like(self.path),
            *self.tree.added_with_other_suffix(self.path),
        }
        nearest = sorted(((path_similarity(self.path, path), path) for path in paths), reverse=True)
        scored = [(self._score(self.outline, path, near), path) for near, path in nearest[:_MAX_COMPARED]]
        return sorted((pair for pair in scored if pair[0] > _SAME_FILE / 2), reverse=True)

    def _identical_files(self) -> list[str]:
        changed, blobs = self.tree.changed, self.files.tree.blobs
        # With nothing added or removed, the past is unknown, and any file may be the moved one.
        pool = changed.added if changed.added or changed.removed else changed.edited
        paths = self.tree.changed_with_blob(self.blob).like(self.path)
        return [path for path in paths if path in pool and blobs[path] == self.blob]

    def _rank_identical(self, paths: list[str]) -> list[tuple[float, str]]:
        """Among files with the same bytes, only the path can decide."""
        remaining = max(len(paths), len(self.tree.changed_with_blob(self.blob).paths))
        if self.tree.removed_blobs[blob_key(self.blob)] > remaining:
            # Some of the identical files were deleted, and this one may be among them.
            removed = self.tree.removed_with_blob(self.blob)
            paths = [
                path
                for path in paths
                if file_name(path) == file_name(self.path) and removed.nearest(path) == self.path
            ]
        return sorted(((1 + 4 * path_similarity(self.path, path), path) for path in paths), reverse=True)

    def _score(self, outline: Outline, path: str, nearness: float) -> float:
        if self.tree.earlier_path(path) not in (None, self.path):
            return 0.0
        other = self.tree.outline(path)
        content = outline.similarity(other) if other else 0.0
        if not content:
            return 0.0
        same_name = file_name(path) == file_name(self.path)
        return content + 0.3 * nearness + 0.1 * same_name - 0.1
