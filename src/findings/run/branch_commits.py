"""Which events of the log were made on the branch that is checked."""

from collections.abc import Iterable
from functools import cached_property

from findings.model.events import Dismissed, Edited, Event, Merged, Observed
from findings.model.record import FindingRecord
from findings.model.vocabulary import State
from findings.repo.checkout import Checkout

Alteration = Edited | Merged
"""A new proof, a new place or a merge. Each can take a finding out of sight without a dismissal."""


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
        is_reply = is_reply_in(self._checkout.pull_request, dismissal)
        return is_reply or self._has(dismissal.commit) or self._names_branch(dismissal)

    def _may_have_made(self, observed: Observed) -> bool:
        return self.made_observation(observed) or self._names_branch(observed)

    def _names_branch(self, event: Dismissed | Observed) -> bool:
        """For an event from before the branch's first commit, or on a commit that a rebase has replaced."""
        name = self._checkout.job.head_branch or self._checkout.branch
        is_base = name is None or f"/{self._base_name}".endswith(f"/{name}")
        return not is_base and event.branch == name and not self._is_before_fork(event.commit)

    def alterations(self, record: FindingRecord) -> list[Alteration]:
        """Those that were made for this branch. They name no commit, so the observations have to tell."""
        found: list[Alteration] = []
        for event in record.events:
            if isinstance(event, Merged) and not event.same:
                if self.brought_in(each for each in record.events if each.subject == event.subject):
                    found.append(event)
            elif isinstance(event, Edited) and (event.proof or event.anchor) and not event.scanner:
                after = next((each for each in record.observations if each.clock >= event.clock), None)
                if after is None or self._may_have_made(after):
                    found.append(event)
        return found

    def brought_in(self, events: Iterable[Event]) -> bool:
        """Whether the finding with these ordered events was first seen on this branch, or came back on it."""
        observations = [each for each in events if isinstance(each, Observed)]
        relapses = (each for each in observations if each.state is State.REAPPEARED is not each.was)
        return any(map(self._may_have_made, [*observations[:1], *relapses]))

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
