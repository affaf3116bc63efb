"""How the commits that the log names relate to HEAD, in a fixed number of git calls."""

import os
from collections.abc import Iterable
from functools import cache, cached_property

from findings.repo.git import Repo
from findings.repo.reflog import LineOfWork

_RECENT_COMMITS = 200
"""How far back a squashed fix is looked for that no run has seen on this branch."""


class GitAncestry:
    def __init__(self, repo: Repo, head: str | None, branch: str | None, commits: Iterable[str]) -> None:
        """`commits` come oldest first, as far as the caller knows."""
        self._repo = repo
        self._head = head
        self._branch = branch
        self._ancestors: dict[str, int] = {}
        self._descendants: set[str] = set()
        self.has_left_behind = cache(self._has_left_behind)
        self._is_beyond = cache(self._find_beyond)
        if head:
            present = self._present([commit for commit in commits if commit != head])
            elsewhere = self._walk([*present, f"^{head}"]) if present else {}
            for commit, parents in elsewhere.items():
                if any(parent == head or parent in self._descendants for parent in parents):
                    self._descendants.add(commit)
            ancestors = [commit for commit in present if commit not in elsewhere]
            self._ancestors = {commit: 1 << bit for bit, commit in enumerate([*ancestors, head])}

    def is_ancestor(self, commit: str | None) -> bool:
        return commit in self._ancestors

    def is_descendant(self, commit: str | None) -> bool:
        return commit in self._descendants

    def precedes(self, earlier: str, later: str) -> bool:
        if self._head in (earlier, later):
            return later == self._head
        return bool(self._reach[later] & self._ancestors[earlier])

    def was_on_branch(self, commit: str | None) -> bool:
        return commit in self._line_of_work

    def may_be_cut_off(self, commit_time: int) -> bool:
        return commit_time <= self._horizon

    def took_over(self, path: str, blob: str, commit_time: int, after: tuple[str, ...]) -> bool:
        arrival, time = self._arrivals.get((path, blob), ("", 0))
        return bool(arrival) and time >= commit_time and self._is_beyond(arrival, after)

    def _find_beyond(self, commit: str, others: tuple[str, ...]) -> bool:
        unreached = ("rev-list", "-1", "--ignore-missing", commit, *(f"^{each}" for each in others), "--")
        return bool(self._repo.ask(*unreached))

    def _has_left_behind(self, branch: str) -> bool:
        unmerged = ("rev-list", "-1", f"refs/heads/{branch}", f"^{self._head}", "--")
        return bool(branch and self._head and self._repo.ask(*unmerged))

    def _present(self, commits: list[str]) -> list[str]:
        wanted = [commit for commit in commits if len(commit) in (40, 64) and commit.isalnum()]
        if not wanted:
            return []
        answer = self._repo.run("cat-file", "--batch-check", stdin="\n".join(wanted).encode())
        rows = (line.split() for line in answer.decode().splitlines())
        return [row[0] for row in rows if row[1] == "commit"]

    def _walk(self, revisions: list[str]) -> dict[str, list[str]]:
        """Each commit with its parents, parents first."""
        options = ("--parents", "--topo-order", "--reverse", "--stdin")
        answer = self._repo.run("rev-list", *options, stdin="\n".join(revisions).encode())
        return {commit: parents for commit, *parents in map(str.split, answer.decode().splitlines())}

    @cached_property
    def _reach(self) -> dict[str, int]:
        """For each of our ancestors, a bit for each of the others that it descends from."""
        assert self._head
        # The history before the oldest of them has no bearing, and can be most of the repository's.
        graph = self._walk([self._head, f"^{next(iter(self._ancestors))}^@"])
        if not self._ancestors.keys() <= graph.keys():
            graph = self._walk([self._head])
        reach: dict[str, int] = {}
        for commit, parents in graph.items():
            bits = self._ancestors.get(commit, 0)
            for parent in parents:
                inherited = reach.get(parent, 0)
                bits = bits | inherited if bits else inherited
            reach[commit] = bits
        return {commit: reach.get(commit, 0) for commit in self._ancestors}

    @cached_property
    def _line_of_work(self) -> LineOfWork:
        return LineOfWork(self._repo, self._branch or "")

    @cached_property
    def _horizon(self) -> int:
        """When the youngest commit was made whose parents a shallow clone hides."""
        roots = self._repo.ask("rev-list", "--max-parents=0", "--timestamp", str(self._head), "--") or ""
        return max((int(line.split()[0]) for line in roots.splitlines()), default=0)

    @cached_property
    def _arrivals(self) -> dict[tuple[str, str], tuple[str, int]]:
        """For each path and blob, the last of the recent commits that brought it, and that commit's time."""
        options = ("--first-parent", "--parents", "--timestamp", f"--max-count={_RECENT_COMMITS}")
        lines = (self._repo.ask("rev-list", *options, str(self._head), "--") or "").splitlines()
        rows = [row for row in map(str.split, lines) if len(row) > 2]
        times = {row[1]: int(row[0]) for row in rows}
        pairs = "".join(f"{row[1]} {row[2]}\n" for row in rows).encode()
        fields = iter(
            os.fsdecode(self._repo.run("diff-tree", "--stdin", "-r", "-z", stdin=pairs)).split("\0")
        )
        arrivals: dict[tuple[str, str], tuple[str, int]] = {}
        commit = ""
        for field in fields:
            if field.startswith(":"):
                arrivals.setdefault((next(fields), field.split()[3]), (commit, times[commit]))
            else:
                commit = field
        return arrivals
