"""The files of a commit and of the work tree, by blob id."""

import os
import re
import stat
from functools import cache, cached_property

from findings.repo.git import Repo
from findings.repo.objects import Objects
from findings.text.decoding import file_name

_KEPT_TREES = 16
_MARKED = re.compile(rb"\0([a-zS]) ([^\0]+)")


class CommitTree:
    def __init__(self, repo: Repo, objects: Objects, commit: str | None) -> None:
        self._repo = repo
        self._objects = objects
        self.commit = commit

    @cached_property
    def blobs(self) -> dict[str, str]:
        if self.commit is None:
            return {}
        entries = file_name(self._repo.run("ls-tree", "-r", "-z", "--full-tree", self.commit)).split("\0")
        rows = (entry.partition("\t") for entry in entries if entry.startswith("100"))
        return {path: head[12:] for head, _, path in rows}

    def read(self, path: str) -> bytes | None:
        blob = self.blobs.get(path)
        return self._objects.read(blob) if blob else None


class WorkTree:
    """HEAD's files with the uncommitted changes on top. Links and submodules are not followed."""

    def __init__(self, repo: Repo, committed: CommitTree) -> None:
        self._repo = repo
        self._committed = committed

    @cached_property
    def _status(self) -> dict[str, bytes]:
        """The line of `git status` for each path that may differ from HEAD."""
        options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
        entries = self._repo.run("status", *options).split(b"\0")
        return {file_name(entry[3:]): entry for entry in [*self.unwatched, *entries] if entry}

    @cached_property
    def unwatched(self) -> list[bytes]:
        """A line as of `git status` for each file at which git was told not to look.

        Those are marked `assume-unchanged` or `skip-worktree`. A sparse checkout leaves the latter off the
        disk, which is no deletion.
        """
        root = os.fsencode(self._repo.root)
        marked = _MARKED.findall(b"\0" + self._repo.run("ls-files", "-v", "-z"))
        return [
            b" M " + name for tag, name in marked if tag not in b"Ss" or os.path.lexists(root + b"/" + name)
        ]

    @cached_property
    def blobs(self) -> dict[str, str]:
        present = [path for path in self._status if self._is_regular(path)]
        blobs = {path: blob for path, blob in self._committed.blobs.items() if path not in self._status}
        if present:
            # `hash-object` converts line ends as a commit does, so a file keeps its id when it is committed.
            names = b"\n".join(_quoted(self._status[path][3:]) for path in present)
            hashed = self._repo.run("hash-object", "--stdin-paths", stdin=names)
            blobs.update(zip(present, hashed.decode().split(), strict=True))
        return blobs

    def _name(self, path: str) -> str:
        """The path as the file system spells it."""
        return os.fsdecode(self._status[path][3:]) if path in self._status else path

    def _is_regular(self, path: str) -> bool:
        file = self._repo.root / self._name(path)
        try:
            regular = stat.S_ISREG(file.lstat().st_mode) and os.access(file, os.R_OK)
        except OSError:
            return False
        return regular and file.parent.resolve() == file.parent

    @cached_property
    def differing(self) -> frozenset[str]:
        """The paths that were edited, added or deleted since HEAD."""
        return frozenset(
            path for path in self._status if self.blobs.get(path) != self._committed.blobs.get(path)
        )

    @cached_property
    def untracked(self) -> frozenset[str]:
        return frozenset(path for path in self.differing if self._status[path].startswith(b"??"))

    def read(self, path: str) -> bytes | None:
        if path not in self.blobs:
            return None
        try:
            # Without pathlib and a buffer, which take longer than reading a small file does.
            with open(f"{self._repo.root}/{self._name(path)}", "rb", buffering=0) as file:  # noqa: PTH123
                return file.readall()
        except OSError:
            # A sparse checkout leaves committed files off the disk.
            return self._committed.read(path)


def _quoted(name: bytes) -> bytes:
    return b'"' + re.sub(rb'[\\"\n\r]', lambda match: b"\\%03o" % match[0][0], name) + b'"'


class GitHistory:
    def __init__(self, repo: Repo, objects: Objects, head: str | None) -> None:
        self._repo = repo
        self._objects = objects
        self._head = head
        self.at_head = CommitTree(repo, objects, head)
        self._trees: dict[str, CommitTree | None] = {}
        self._last_commit_with = cache(self._find_last_commit)

    def tree_at(self, commit: str) -> CommitTree | None:
        if commit == self._head:
            return self.at_head
        if commit not in self._trees:
            if len(self._trees) >= _KEPT_TREES:
                del self._trees[next(iter(self._trees))]
            # Of the history that was fetched for a shallow clone, only recent commits have their trees.
            is_here = commit.isalnum() and self._objects.look_up(f"{commit}^{{tree}}")
            self._trees[commit] = CommitTree(self._repo, self._objects, commit) if is_here else None
        return self._trees[commit]

    def read_blob(self, blob: str) -> bytes | None:
        return self._objects.read(blob)

    def last_with(self, path: str, blob: str) -> CommitTree | None:
        commit = self._last_commit_with(path, blob)
        return self.tree_at(commit) if commit else None

    def _find_last_commit(self, path: str, blob: str) -> str | None:
        if self._head is None or self.at_head.blobs.get(path) == blob:
            return self._head
        if self.read_blob(blob) is None:
            return None
        search = ("-1", "--first-parent", "--no-patch", "--format=%P", f"--find-object={blob}")
        return (self._repo.ask("log", *search, self._head, "--", path) or "").partition(" ")[0] or None
