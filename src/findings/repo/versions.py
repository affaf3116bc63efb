"""Lists the versions that files had in recent commits."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from msgspec import Struct

from findings.model.errors import FindingsError
from findings.model.provenance import ABBREVIATION, FORK_DEPTH, Provenance
from findings.repo.git import Repo
from findings.text.decoding import file_name

RECENT_COMMITS = 200
"""How far back code is looked for that arrived by a squash or a rebase, and has changed again since."""
_PROVENANCE_COMMITS = 32
_SAMPLE_SPACING = 1.25
"""Each older commit in a provenance is this many times as far back as the one before."""
_SET_ASIDE_COMMITS = 50


class FileEdit(Struct, frozen=True):
    """What one commit did to one file, compared with its first parent. A missing file has no blob."""

    commit: str
    old: str | None
    new: str | None


class RecentCommits:
    def __init__(self, repo: Repo, *revisions: str, limit: int = RECENT_COMMITS) -> None:
        """The newest of the commits that `git rev-list` gives for these revisions."""
        self._repo = repo
        self._arguments = ("--parents", f"--max-count={limit}", *revisions, "--")
        self._up_to = cache(self._find_up_to)

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        """The parents of each commit, newest commit first."""
        lines = (self._repo.ask("rev-list", *self._arguments) or "").splitlines()
        return {commit: parents for commit, *parents in map(str.split, lines)}

    @cached_property
    def edits(self) -> dict[str, list[FileEdit]]:
        """By path, newest first."""
        pairs = "".join(f"{commit} {parents[0]}\n" for commit, parents in self.parents.items() if parents)
        try:
            listing = (
                self._repo.run("diff-tree", "--stdin", "-r", "-z", stdin=pairs.encode()) if pairs else b""
            )
        except FindingsError:
            return {}  # A shallow or partial clone can have commits without their trees.
        edits: dict[str, list[FileEdit]] = {}
        fields, commit = iter(file_name(listing).split("\0")), ""
        for field in fields:
            if field.startswith(":"):
                old_mode, new_mode, old, new, _ = field[1:].split()
                edit = FileEdit(commit, _regular(old_mode, old), _regular(new_mode, new))
                edits.setdefault(next(fields), []).append(edit)
            else:
                commit = field
        return edits

    def since(self, fork: str | None, paths: Iterable[str]) -> list[tuple[str, str]]:
        """The commit and the blob of each version that the files got after the fork, newest first."""
        earlier = self._up_to(fork)
        edits = (edit for path in paths for edit in self.edits.get(path, ()))
        return [(edit.commit, edit.new) for edit in edits if edit.new and edit.commit not in earlier]

    def replaced_before(self, fork: str, paths: Iterable[str]) -> list[str]:
        """The blobs of the versions that the files had before the fork, newest first."""
        earlier = self._up_to(fork)
        edits = (edit for path in paths for edit in self.edits.get(path, ()))
        return [edit.old for edit in edits if edit.old and edit.commit in earlier]

    def _find_up_to(self, commit: str | None) -> set[str]:
        """The commit and its ancestors, as far as they are recent."""
        reached: set[str] = set()
        queue = [commit] if commit else []
        while queue:
            if (current := queue.pop()) not in reached:
                reached.add(current)
                queue += self.parents.get(current, ())
        return reached


def _regular(mode: str, blob: str) -> str | None:
    return blob if mode.startswith("100") else None


class ProvenanceReader:
    """Reads the provenance of the files in one commit."""

    def __init__(self, repo: Repo, commit: str, hidden_parents: Iterable[str] = ()) -> None:
        self._recent = RecentCommits(repo, "--first-parent", commit, limit=_PROVENANCE_COMMITS)
        # As in a search for a fork, a merged parent comes before the first parent.
        commits = [parent for parents in self._recent.parents.values() for parent in reversed(parents)]
        if len(self._recent.parents) == _PROVENANCE_COMMITS:
            commits += _older_sample(repo, commit)
        self._commits = tuple(each[:ABBREVIATION] for each in [*commits, *hidden_parents])

    def of(self, path: str | None) -> Provenance:
        """Without a path, it has the commits only."""
        edits = self._recent.edits.get(path, ()) if path else ()
        blobs = dict.fromkeys(edit.old[:ABBREVIATION] for edit in edits if edit.old)
        return Provenance(self._commits, tuple(blobs))


def _older_sample(repo: Repo, commit: str) -> list[str]:
    """Ever sparser first-parent ancestors. The fork of a long branch is known from the next one before it."""
    line = (repo.ask("rev-list", "--first-parent", f"--max-count={FORK_DEPTH}", commit, "--") or "").split()
    sample, distance = [], _PROVENANCE_COMMITS
    while (distance := int(distance * _SAMPLE_SPACING)) < len(line) - 1:
        sample.append(line[distance])
    return sample + line[-1:]


def set_aside_commits(repo: Repo, head: str, path: str) -> Iterator[str]:
    """The stashes, and the commits of other local branches that change the file."""
    limit = f"--max-count={_SET_ASIDE_COMMITS}"
    for stash in (repo.ask("rev-list", "--walk-reflogs", limit, "refs/stash", "--") or "").split():
        yield stash
        yield f"{stash}^3"  # This parent has the untracked files.
    yield from (repo.ask("rev-list", limit, "--branches", f"^{head}", "--", path) or "").split()
