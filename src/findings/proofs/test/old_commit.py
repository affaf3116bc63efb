"""Finds and reads the commit that can stand for the code on which a finding last held."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from findings.anchors.locator import Locator
from findings.model.anchor import Anchor
from findings.model.bodies import MemoryBodies
from findings.model.tree import Tree
from findings.repo.git import Repo
from findings.repo.objects import Objects
from findings.repo.scratch import commit_with
from findings.repo.trees import GitHistory


class OldCommit(NamedTuple):
    commit: str
    blobs: Mapping[str, str]


def version_that_held(root: Path, commit: str | None, held: Anchor | None = None) -> OldCommit | None:
    """`commit` if it has the code that held, or else a commit in HEAD's history that has that code.

    The two can differ, because the code may have been committed later, or a rebase replaced the commit.
    """
    repo = Repo(root)
    with closing(Objects(repo)) as objects:
        history = GitHistory(repo, objects, None)
        tree = history.tree_at(commit) if commit else None
        if held and not (tree and tree.blobs.get(held.path) == held.blob):
            if exact := commit_with(root, held.path, held.blob):
                commit, tree = exact, history.tree_at(exact)
            elif not (tree and _has_symbol(tree, held)):
                return None
        return OldCommit(commit, tree.blobs) if commit and tree else None


def _has_symbol(tree: Tree, held: Anchor) -> bool:
    """Whether the finding's symbol is as it held, although the rest of its file had uncommitted changes."""
    found = held.symbol and Locator(tree, MemoryBodies()).symbol_digest(held.path, held.symbol)
    return found == held.fingerprint


def read_files(root: Path, old: OldCommit, paths: Iterable[str]) -> dict[str, bytes | None]:
    with closing(Objects(Repo(root))) as objects:
        return {path: objects.read(old.blobs[path]) if path in old.blobs else None for path in paths}
