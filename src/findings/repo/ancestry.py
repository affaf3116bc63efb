"""Works out how the commits in the log relate to HEAD. The number of git calls does not grow with the log."""

from collections import deque
from collections.abc import Iterable
from functools import cache, cached_property

from findings.model.provenance import ABBREVIATION, FORK_DEPTH, Provenance
from findings.repo.git import Repo
from findings.repo.reflog import rewritten_commits
from findings.repo.shallow import cut_points


class GitAncestry:
    def __init__(self, repo: Repo, head: str | None, branch: str | None, commits: Iterable[str]) -> None:
        """It can answer for the given commits, which should come oldest first."""
        self._repo = repo
        self._head = head
        self._branch = branch
        self._ancestors: dict[str, int] = {}
        """Each has a bit of its own, for `_reach`."""
        self._elsewhere: dict[str, list[str]] = {}
        """The parents of each commit that the given ones reach and HEAD does not."""
        self._descendants: set[str] = set()
        self._cut = cut_points(repo, head) if head and repo.shallow else {}
        self._hidden_parents = [parent for parents in self._cut.values() for parent in parents]
        self.is_cut_off = bool(self._cut)
        self._git_fork = cache(self._find_fork)
        self._asked_precedes = cache(self._ask_precedes)
        if head:
            self._classify(head, [commit for commit in commits if commit != head])

    def _classify(self, head: str, commits: list[str]) -> None:
        present = self._repo.present(commits, "commit")
        if present:
            self._elsewhere = self._walk([*present, f"^{head}"])
        for commit, parents in self._elsewhere.items():
            if any(parent == head or parent in self._descendants for parent in parents):
                self._descendants.add(commit)
        ancestors = [commit for commit in present if commit not in self._elsewhere]
        for bit, commit in enumerate([*ancestors, *self._hidden_parents, head]):
            self._ancestors[commit] = 1 << bit

    def is_ancestor(self, commit: str | None) -> bool:
        return commit in self._ancestors

    def is_descendant(self, commit: str | None) -> bool:
        return commit in self._descendants

    def precedes(self, earlier: str, later: str) -> bool:
        if self._head in (earlier, later):
            return later == self._head
        if earlier not in self._ancestors:
            return self._asked_precedes(earlier, later)
        return bool(self._reach[later] & self._ancestors[earlier])

    def _ask_precedes(self, earlier: str, later: str) -> bool:
        return self._repo.ask("merge-base", "--is-ancestor", earlier, later) is not None

    def was_rewritten(self, commit: str | None) -> bool:
        return commit in self._elsewhere and commit in self._rewritten

    def fork(self, commit: str | None, provenance: Provenance) -> str | None:
        if commit in self._ancestors:
            return commit
        if commit in self._elsewhere and (fork := self._git_fork(commit)):
            return fork
        known = (self._by_abbreviation.get(earlier) for earlier in provenance.commits)
        return next(filter(None, known), None)

    def may_be_hidden(self, fork: str | None) -> bool:
        if fork is None:
            return self.is_cut_off
        # The commit comes after its fork. Only a second hidden line of history can still contain it.
        return fork != self._head and len(self._hidden_parents) > 1

    def is_unrelated(self, fork: str | None) -> bool:
        return fork is None and not self.is_cut_off and 0 < len(self._by_abbreviation) < FORK_DEPTH

    def _find_fork(self, commit: str) -> str | None:
        queue, seen = deque([commit]), {commit}
        while queue:
            current = queue.popleft()
            if current in self._ancestors or current not in self._elsewhere:
                return current
            # A merged parent comes first: it is usually the newer state of the branch that HEAD is on.
            parents = [parent for parent in reversed(self._elsewhere[current]) if parent not in seen]
            seen.update(parents)
            queue += parents
        return None

    def _walk(self, revisions: list[str]) -> dict[str, list[str]]:
        """Each commit with its parents. Parents come before their children."""
        options = ("--parents", "--topo-order", "--reverse", "--stdin")
        answer = self._repo.run("rev-list", *options, stdin="\n".join(revisions).encode())
        return {commit: parents for commit, *parents in map(str.split, answer.decode().splitlines())}

    @cached_property
    def _reach(self) -> dict[str, int]:
        """For each commit in `_ancestors`: the bits of itself and of the others that it descends from."""
        assert self._head
        graph: dict[str, list[str]] = {}
        if not self.is_cut_off:
            # The history before the oldest commit has no bearing, and can be most of the repository's.
            graph = self._walk([self._head, f"^{next(iter(self._ancestors))}^@"])
        if not self._ancestors.keys() <= graph.keys():
            graph = {parent: [] for parent in self._hidden_parents} | self._walk([self._head]) | self._cut
        reach: dict[str, int] = {}
        for commit, parents in graph.items():
            bits = self._ancestors.get(commit, 0)
            for parent in parents:
                inherited = reach.get(parent, 0)
                # Most commits can share their parent's number, which saves memory.
                bits = bits | inherited if bits else inherited
            reach[commit] = bits
        return {commit: reach.get(commit, 0) for commit in self._ancestors}

    @cached_property
    def _rewritten(self) -> set[str]:
        return rewritten_commits(self._repo, self._branch, self._head)

    @cached_property
    def _by_abbreviation(self) -> dict[str, str]:
        listing = self._head and self._repo.ask("rev-list", f"--max-count={FORK_DEPTH}", self._head, "--")
        return {commit[:ABBREVIATION]: commit for commit in [*(listing or "").split(), *self._hidden_parents]}
