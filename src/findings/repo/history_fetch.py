"""Fetches what a shallow clone needs to place observations: all commits, but only recent trees and files."""

from collections.abc import Callable, Collection

from findings.repo import shallow
from findings.repo.bare import BareRepo
from findings.repo.git import Repo
from findings.repo.versions import RECENT_COMMITS, RecentCommits

_OPTIONS = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")


def fetch_history(repo: Repo, head: str, remote: str, is_wanted: Callable[[str], bool]) -> None:
    """`is_wanted` picks the paths whose recent versions are fetched. The caller holds the mirror's lock."""
    cut = shallow.cut_points(repo, head)
    if not cut:
        return
    history = _FetchedHistory(repo, remote)
    deep = shallow.deepened(repo)
    if deep is repo or (deep.shallow and shallow.cut_points(deep, head)):
        history.fetch_commits(cut)
        deep = shallow.deepened(repo)
    recent = RecentCommits(deep, head).edits
    edits = [edit for path, edits in recent.items() if is_wanted(path) for edit in edits]
    blobs = {blob for edit in edits for blob in (edit.old, edit.new) if blob}
    if missing := blobs.difference(deep.present(blobs, "blob")):
        history.fetch_blobs(missing)


class _FetchedHistory(BareRepo):
    def __init__(self, repo: Repo, remote: str) -> None:
        super().__init__(repo, shallow.history_folder(repo))
        self._remote = remote

    def fetch_commits(self, cut: dict[str, list[str]]) -> None:
        """Fetches the history behind these commits, and then records which cuts are closed."""
        folder = self._folder
        parents = sorted({parent for each in cut.values() for parent in each})
        refspecs = [f"+{parent}:refs/cut/{number}" for number, parent in enumerate(parents)]
        is_first = not (folder / shallow.STILL_CUT).exists()
        depth = [f"--depth={RECENT_COMMITS}"] if is_first else []
        self._git("fetch", *_OPTIONS, *depth, "--filter=blob:none", "--", self._remote, *refspecs)
        if (folder / "shallow").exists():
            self._git("fetch", *_OPTIONS, "--unshallow", "--filter=tree:0", "--", self._remote, *refspecs)
        cuts = shallow.shallow_commits(self._repo)
        fetched = set(self._local("rev-list", "--all").decode().split())
        still_cut = [commit for commit in cuts.split() if commit not in cut and commit not in fetched]
        (folder / shallow.STILL_CUT).write_text("".join(f"{commit}\n" for commit in still_cut))
        (folder / shallow.FETCHED_FOR).write_text(cuts)

    def fetch_blobs(self, blobs: Collection[str]) -> None:
        # Without negotiation, or the server would assume that we have the blobs of the commits that we have.
        fetch = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", *_OPTIONS, "--filter=blob:none", "--stdin")
        self._git(*fetch, "--", self._remote, stdin="\n".join(blobs).encode())
