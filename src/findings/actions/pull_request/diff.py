"""Which lines differ between two commits, and where the other lines have gone."""

import os
import re
from collections.abc import Sequence

from msgspec import Struct

from findings.repo.git import Repo

_CONTEXT_LINES = 3
"""How many unchanged lines a forge shows around a change."""
_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
# The user's git settings must not change the result.
_DIFF = ("diff", "--no-color", "--no-ext-diff", "--no-textconv", "--diff-algorithm=myers")


class Hunk(Struct, frozen=True):
    old: range
    new: range


class FileDiff(Struct, frozen=True):
    old_path: str
    hunks: Sequence[Hunk] = ()

    def is_added(self, line: int) -> bool:
        return any(line in hunk.new for hunk in self.hunks)

    def is_shown(self, line: int) -> bool:
        """Whether a forge shows this line of the new version in its diff."""
        return any(
            hunk.new.start - _CONTEXT_LINES <= line < hunk.new.stop + _CONTEXT_LINES for hunk in self.hunks
        )

    def old_line(self, line: int) -> int:
        """The line's number in the old version. For an added line, that is where its hunk starts."""
        shift = 0
        for hunk in self.hunks:
            if line in hunk.new:
                return hunk.old.start
            if line >= hunk.new.stop:
                shift = hunk.old.stop - hunk.new.stop
        return line + shift


class CommitDiff:
    """It follows renamed files, and compares a file only when it is asked for."""

    def __init__(self, repo: Repo, old: str, new: str) -> None:
        self._repo = repo
        self._files: dict[str, FileDiff] = {}
        self._changed: dict[str, tuple[str, str, str]] = {}
        """The old path, the old blob and the new blob, by the new path."""
        raw = repo.run("diff-tree", "-r", "-z", "--find-renames", "--ignore-submodules", old, new)
        fields = iter(os.fsdecode(raw).split("\0")[:-1])
        for entry in fields:
            _, _, old_blob, new_blob, status = entry.split()
            old_path = next(fields)
            path = next(fields) if status.startswith("R") else old_path
            if status != "D":
                self._changed[path] = old_path, old_blob, new_blob

    def is_new_file(self, path: str) -> bool:
        return path in self._changed and not self._changed[path][1].strip("0")

    def file(self, path: str) -> FileDiff:
        if path not in self._files:
            self._files[path] = self._compare(path) if path in self._changed else FileDiff(path)
        return self._files[path]

    def _compare(self, path: str) -> FileDiff:
        old_path, old_blob, new_blob = self._changed[path]
        if self.is_new_file(path):
            count = len(self._repo.run("cat-file", "blob", new_blob).splitlines())
            return FileDiff(path, [Hunk(range(1, 1), range(1, count + 1))])
        patch = self._repo.run(*_DIFF, "--unified=0", "--inter-hunk-context=0", old_blob, new_blob)
        hunks = [Hunk(_lines(*numbers[:2]), _lines(*numbers[2:])) for numbers in _HUNK.findall(patch)]
        return FileDiff(old_path, hunks)


def _lines(start: bytes, count: bytes) -> range:
    """git leaves out a count of 1, and names an empty range by the line before it."""
    length = int(count or 1)
    first = int(start) if length else int(start) + 1
    return range(first, first + length)
