"""The version of the code that a command looks at: the work tree, or one commit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from threading import Thread

from findings.model.errors import FindingsError
from findings.model.tree import Tree
from findings.repo.ci import CiJob
from findings.repo.git import Repo
from findings.repo.objects import Objects
from findings.repo.shallow import cut_points
from findings.repo.trees import GitHistory, WorkTree
from findings.repo.versions import ProvenanceReader


class Checkout:
    def __init__(
        self, repo: Repo, objects: Objects, commit: str | None, branch: str | None, job: CiJob
    ) -> None:
        """Without `commit`, the work tree. With it, that commit as if `branch` were checked out there."""
        self.repo = repo
        self.objects = objects
        self.job = job
        self.is_work_tree = commit is None
        answer = repo.ask("rev-list", "-1", "--timestamp", commit or "HEAD", "--")
        time, _, head = (answer or "0").partition(" ")
        self.head = head or None
        self.head_time = int(time)
        self.history = GitHistory(repo, objects, self.head)
        self.committed = self.history.at_head
        self._work = WorkTree(repo, self.committed) if commit is None else None
        self.tree: Tree = self._work or self.committed
        self.branch = branch if commit else self._current_branch()
        self.pull_request = self.job.pull_request
        self._listing: list[Thread] = []

    def without_edits(self) -> "Checkout":
        """The same checkout with the files as they are in HEAD."""
        return Checkout(self.repo, self.objects, self.head, self.branch, self.job)

    def _current_branch(self) -> str | None:
        ref = self.repo.ask("symbolic-ref", "--quiet", "HEAD")
        return ref.removeprefix("refs/heads/") if ref else self.job.branch_at(self.head)

    @contextmanager
    def listing_files(self) -> Iterator[None]:
        """Lists the files in threads while the block runs. An error is raised when they are next needed."""

        def quietly(work: Callable[[], object]) -> None:
            with suppress(FindingsError, OSError):
                work()

        # The first needs the results of the second only after `git status`, which takes longest.
        steps = (lambda: self.tree.blobs, lambda: (self.committed.blobs, self._work and self._work.unwatched))
        self._listing = [Thread(target=quietly, args=(step,)) for step in steps]
        for thread in self._listing:
            thread.start()
        try:
            yield
        finally:
            self._join_listing()

    def finish_listing(self) -> None:
        """Has the files listed and no thread at work, as before a fork."""
        self._join_listing()
        _ = self.tree.blobs

    def _join_listing(self) -> None:
        for thread in self._listing:
            thread.join()

    @property
    def differing(self) -> frozenset[str]:
        """The paths that were edited, added or deleted since HEAD."""
        return self._work.differing if self._work else frozenset()

    @property
    def untracked(self) -> frozenset[str]:
        return self._work.untracked if self._work else frozenset()

    @cached_property
    def fetched_history(self) -> GitHistory:
        """With what `sync` has fetched for a shallow clone. A tree of it may lack some of its files."""
        objects = self.objects.deepened
        return self.history if objects is self.objects else GitHistory(objects.repo, objects, self.head)

    @cached_property
    def provenance(self) -> ProvenanceReader | None:
        """None in a repository without commits."""
        if self.head is None:
            return None
        repo = self.objects.deepened.repo
        cut = cut_points(repo, self.head) if repo.shallow else {}
        return ProvenanceReader(repo, self.head, (each for parents in cut.values() for each in parents))

    @cached_property
    def default_branch(self) -> str | None:
        """Its name, if the CI job or git knows it. After `git clone --depth 1 -b X`, git does not."""
        if self.job.default_branch:
            return self.job.default_branch
        ref = self.repo.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
        return ref.removeprefix("refs/remotes/origin/") if ref else None
