"""Which events of the log were made on the branch that is checked."""

from functools import cached_property

from findings.model.events import Dismissed, Event, Observed
from findings.repo.checkout import Checkout


def reply_prefix(number: int | None) -> str:
    """How the `source` starts of each event that a reply in that pull request caused."""
    return f"reply:{number}/"


def is_reply_in(number: int | None, event: Event) -> bool:
    return event.source is not None and event.source.startswith(reply_prefix(number))


class BranchCommits:
    """The commits of a checkout that its base lacks."""

    def __init__(self, checkout: Checkout, fork_commit: str, base_name: str) -> None:
        self._checkout = checkout
        self._fork_commit = fork_commit
        self._base_name = base_name

    def made_observation(self, observed: Observed) -> bool:
        number = self._checkout.pull_request
        return (number is not None and observed.pull_request == number) or self._has(observed.commit)

    def made_dismissal(self, dismissal: Dismissed) -> bool:
        if is_reply_in(self._checkout.pull_request, dismissal) or self._has(dismissal.commit):
            return True
        # It was made before the branch's first commit, or on a commit that a rebase has replaced.
        name = self._checkout.job.head_branch or self._checkout.branch
        is_base = name is None or f"/{self._base_name}".endswith(f"/{name}")
        return not is_base and dismissal.branch == name and not self._is_before_fork(dismissal.commit)

    def _is_before_fork(self, commit: str | None) -> bool:
        """True for the commit of an earlier branch with the same name, which was merged since."""
        if commit is None or commit == self._fork_commit:
            return False
        repo = self._checkout.repo
        return (
            repo.ask("merge-base", "--is-ancestor", "--end-of-options", commit, self._fork_commit) is not None
        )

    def _has(self, commit: str | None) -> bool:
        return commit in self._commits or commit in self._rewritten

    @cached_property
    def _commits(self) -> frozenset[str]:
        return self._beyond_base([str(self._checkout.head)])

    @cached_property
    def _rewritten(self) -> frozenset[str]:
        """The commits that the branch had before an amend or a rebase."""
        branch = self._checkout.branch
        tips = branch and self._checkout.repo.ask("rev-list", "--walk-reflogs", f"refs/heads/{branch}", "--")
        return self._beyond_base(tips.split()) if tips else frozenset()

    def _beyond_base(self, tips: list[str]) -> frozenset[str]:
        revisions = "\n".join([*tips, f"^{self._fork_commit}"]).encode()
        return frozenset(self._checkout.repo.run("rev-list", "--stdin", stdin=revisions).decode().split())
