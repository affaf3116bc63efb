"""Which findings a checkout sees, and which of their observations count there.

`docs/branches.md` states the three rules. This module applies the first two (history and code), and
`run/provisional.py` applies the third. Each observation names the one that it continues, and that chain
counts wherever the observation does.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from findings.model.events import Addressed, Observed, Reviewed
from findings.model.provenance import Provenance
from findings.model.record import FindingRecord
from findings.model.state import was_resolved
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict

Origin = tuple[str | None, int | None]
"""Where an observation or a review was made: the commit and the pull request."""
Relation = tuple[bool, bool, bool]
"""Whether an origin is in the checkout's history, is an ancestor of HEAD, and is a descendant of HEAD."""
Forks = Mapping[str, str | None]
"""By an observation's id: the newest commit that its history shares with HEAD's, if that is known."""

_origin = attrgetter("commit", "pull_request")


class Ancestry(Protocol):
    """How commits relate to HEAD. A commit that this clone lacks is neither ancestor nor descendant."""

    @property
    def is_cut_off(self) -> bool:
        """Whether a part of HEAD's history is hidden, because the clone is shallow."""
        ...

    def is_ancestor(self, commit: str | None) -> bool:
        """HEAD counts as its own ancestor."""
        ...

    def is_descendant(self, commit: str | None) -> bool: ...

    def precedes(self, earlier: str, later: str) -> bool:
        """For two different ancestors of HEAD: whether the first is an ancestor of the second."""
        ...

    def was_rewritten(self, commit: str | None) -> bool:
        """Whether an amend or a rebase in this clone turned the commit into a part of HEAD's history."""
        ...

    def fork(self, commit: str | None, provenance: Provenance) -> str | None:
        """The newest commit that this commit's history shares with HEAD's, if that is known."""
        ...

    def may_be_hidden(self, fork: str | None) -> bool:
        """Whether a commit with this fork can be in the hidden part of HEAD's history."""
        ...

    def is_unrelated(self, fork: str | None) -> bool:
        """Whether a commit with this fork is known to share no history with HEAD."""
        ...


class ArrivedFix(Struct, frozen=True):
    closure: Observed
    commit: str | None
    """The commit of HEAD's history that has the fix. None if only the checkout's files have it."""


class CodeSearch(Protocol):
    """Looks for the code of observations whose commits are not in HEAD's history."""

    def arrived(self, record: FindingRecord, forks: Callable[[], Forks]) -> Observed | None:
        """The observation whose flagged code has come here, if there is one."""
        ...

    def arrived_fix(
        self, record: FindingRecord, forks: Callable[[], Forks], *, held_here: bool
    ) -> ArrivedFix | None:
        """A closure whose fix has come here. `held_here` says that HEAD's history had the finding."""
        ...

    def is_committed(self, path: str, blob: str) -> bool:
        """Whether HEAD has this version of the file."""
        ...

    def is_set_aside(self, provisional: Observed) -> bool:
        """Whether uncommitted code has left the work tree for a stash or another branch."""
        ...


class Viewpoint(Struct, frozen=True, kw_only=True):
    ancestry: Ancestry
    code: CodeSearch
    provenance: Callable[[Observed], Provenance]
    uncommitted: Callable[[str], Sequence[Observed]]
    """Gives a finding's provisional observations in all work trees of this clone."""
    default_branches: Callable[[], frozenset[str]]
    branch: str | None
    clone: str
    work_tree: str
    pull_request: int | None

    def see(self, record: FindingRecord, provisional: Observed | None = None) -> FindingStatus | None:
        """The finding as this checkout sees it, or None if it doesn't belong here."""
        observations = record.observations
        if not observations:
            return self._see_uncommitted(record, provisional)
        own = [each for each in observations if self._is_in_history(_origin(each))]
        known = self._with_chains(own, observations)
        counted, lineage, settled = known, known, False
        is_complete = len(known) == len(observations)
        hidden = self._hidden(observations, known) if self.ancestry.is_cut_off and not is_complete else []
        if not own:
            presumed = self._presumed(hidden)
            seeds = presumed or self._replaced(observations) or self._join(record)
            counted, settled = self._with_chains(seeds, observations), bool(presumed)
        if counted:
            counted, lineage = self._order(counted)
            settled = settled or self.ancestry.is_ancestor(counted[-1].commit)
        fixed_elsewhere = not is_complete and _any_gone(observations) and not _any_gone(counted)
        if fixed_elsewhere:
            fix = self.code.arrived_fix(record, lambda: self._forks(observations), held_here=bool(own))
            if fix:
                counted = lineage = self._with_fix(counted, fix, observations)
                settled = False
        if not counted:
            return None
        if provisional and not self._continues(provisional, counted[-1]):
            provisional = None
        return FindingStatus(
            record=record,
            counted=counted,
            lineage=lineage,
            provisional=provisional,
            settled=settled,
            doubtful=was_resolved(hidden) and not _any_gone(known),
            reviews=self._reviews(record, counted) if record.reviews else (),
            address=self._address(record) if record.addresses else None,
            by_content=fixed_elsewhere or not own,
        )

    def relation(self, origin: Origin) -> Relation:
        """Everything that `see` asks about an origin, unless the status is `by_content` or cut off."""
        commit = origin[0]
        ancestry = self.ancestry
        return self._is_in_history(origin), ancestry.is_ancestor(commit), ancestry.is_descendant(commit)

    def _is_in_history(self, origin: Origin) -> bool:
        commit, pull_request = origin
        if self.ancestry.is_ancestor(commit):
            return True
        if self.ancestry.is_descendant(commit):
            return False
        return self._is_this_pull_request(pull_request) or self.ancestry.was_rewritten(commit)

    def _is_this_pull_request(self, number: int | None) -> bool:
        return number is not None and number == self.pull_request

    def _continues(self, provisional: Observed, latest: Observed) -> bool:
        return provisional.after == latest.id and self._is_in_history(_origin(provisional))

    def _forks(self, observations: Sequence[Observed]) -> Forks:
        """An observation whose own fork is unknown takes the fork of the one that it continues."""
        forks: dict[str, str | None] = {}
        for each in observations:
            fork = self.ancestry.fork(each.commit, self.provenance(each))
            forks[each.id] = fork or forks.get(each.after or "")
        return forks

    def _hidden(self, observations: Sequence[Observed], known: Sequence[Observed]) -> list[Observed]:
        """The observations that may be in the part of the history that a shallow clone lacks."""
        forks, known_ids = self._forks(observations), {each.id for each in known}
        unknown = (each for each in observations if each.id not in known_ids)
        return [each for each in unknown if self.ancestry.may_be_hidden(forks[each.id])]

    def _presumed(self, hidden: Sequence[Observed]) -> list[Observed]:
        """Findings of the default branch are listed, as lost code would otherwise go unnoticed."""
        outside_pull_requests = (each for each in hidden if each.pull_request is None)
        return [each for each in outside_pull_requests if each.branch in self.default_branches()]

    def _replaced(self, observations: Sequence[Observed]) -> list[Observed]:
        """The observations of this branch from before its history was replaced, from the first commit on.

        No commit links the two histories, so only the branch's name can.
        """
        first = observations[0]
        # Without a provenance, the commit of another clone may just not have been pushed yet.
        if not self.branch or not (first.provenance or first.clone == self.clone):
            return []
        named = [each for each in observations if each.branch == self.branch and each.pull_request is None]
        forks = self._forks(observations) if named else {}
        return [each for each in named if self.ancestry.is_unrelated(forks[each.id])]

    def _join(self, record: FindingRecord) -> list[Observed]:
        """The observation from which the finding continues here, if its code has arrived."""
        observations = record.observations
        if not any(each.seen or each.held for each in observations):
            # A finding without a place belongs everywhere, except in commits from before it was recorded.
            return [] if self.ancestry.is_descendant(observations[0].commit) else [observations[0]]
        arrived = self.code.arrived(record, lambda: self._forks(observations))
        return [arrived] if arrived else []

    def _see_uncommitted(self, record: FindingRecord, own: Observed | None) -> FindingStatus | None:
        """A finding that was recorded on uncommitted code has provisional observations only.

        It stays in its own work tree even if the code is fixed there. It also joins where the code arrives.
        """
        latest = None
        if own and self._is_still_at_home(own):
            latest = own
        else:
            for each in [own] if own else self.uncommitted(record.id):
                if self._join(replace(record, observations=[each])):
                    latest = each
        if latest is None:
            return None
        reviews, address = self._reviews(record, [latest]), self._address(record)
        return FindingStatus(record=record, provisional=latest, reviews=reviews, address=address)

    def _is_still_at_home(self, provisional: Observed) -> bool:
        on_this_line = provisional.commit is None or self._is_in_history(_origin(provisional))
        return on_this_line and not self.code.is_set_aside(provisional)

    def _with_chains(self, seeds: list[Observed], observations: Sequence[Observed]) -> Sequence[Observed]:
        """The seeds, and the observations that they continue, except for those on descendants of HEAD."""
        if len(seeds) == len(observations):
            return observations
        seed_ids = {each.id for each in seeds}
        reached = set(seed_ids)
        for each in reversed(observations):
            if each.id in reached and each.after:
                reached.add(each.after)
        return [
            each
            for each in observations
            if each.id in seed_ids or (each.id in reached and not self.ancestry.is_descendant(each.commit))
        ]

    def _with_fix(
        self, counted: Sequence[Observed], fix: ArrivedFix, observations: Sequence[Observed]
    ) -> list[Observed]:
        """Puts the closure and its chain before the first observation that was made after the fix arrived."""
        counted_ids = {each.id for each in counted}
        added = [
            each for each in self._with_chains([fix.closure], observations) if each.id not in counted_ids
        ]
        for position, each in enumerate(counted):
            commit = each.commit if self.ancestry.is_ancestor(each.commit) else None
            if fix.commit and commit and commit != fix.commit and self.ancestry.precedes(fix.commit, commit):
                return [*counted[:position], *added, *counted[position:]]
        return [*counted, *added]

    def _by_ancestry(self, earlier: Observed, later: Observed) -> bool | None:
        """Whether the first comes before the second, or None where the commits don't say."""
        ancestry, first, second = self.ancestry, earlier.commit, later.commit
        if not (first and second and ancestry.is_ancestor(first) and ancestry.is_ancestor(second)):
            return None
        return earlier.order < later.order if first == second else ancestry.precedes(first, second)

    def _leads_to(self, earlier: Observed, later: Observed) -> bool:
        known = self._by_ancestry(earlier, later)
        return later.after == earlier.id if known is None else known

    def _order(self, by_clock: Sequence[Observed]) -> tuple[Sequence[Observed], Sequence[Observed]]:
        """The observations by ancestry and then by the logical clock, and the lineage of the last one."""
        if all(self._leads_to(earlier, later) for earlier, later in pairwise(by_clock)):
            return by_clock, by_clock
        ordered: list[Observed] = []
        for each in by_clock:
            later = (at for at, other in enumerate(ordered) if self._by_ancestry(each, other))
            ordered.insert(next(later, len(ordered)), each)
        # An observation on a rewritten commit has no place by ancestry, but precedes what continues it.
        for each in reversed(by_clock):
            if not self.ancestry.is_ancestor(each.commit):
                position = ordered.index(each)
                successors = (at for at, other in enumerate(ordered[:position]) if other.after == each.id)
                ordered.insert(next(successors, position), ordered.pop(position))
        ordered.append(ordered.pop(self._latest_position(ordered)))
        lineage = [ordered[-1]]
        for each in reversed(ordered[:-1]):
            if any(self._leads_to(each, later) for later in lineage):
                lineage.append(each)
        return ordered, lineage[::-1]

    def _latest_position(self, ordered: Sequence[Observed]) -> int:
        """After a merge, each side has a last observation. The one that saw HEAD's file is preferred."""
        for position in reversed(range(len(ordered))):
            each = ordered[position]
            if each.file and self.code.is_committed(*each.file):
                is_last = not any(self._leads_to(each, later) for later in ordered[position + 1 :])
                return position if is_last else -1
        return -1

    def _reviews(self, record: FindingRecord, counted: Sequence[Observed]) -> list[Reviewed]:
        cited = {each.review for each in counted}
        return [
            each
            for each in record.reviews
            if not each.bound or each.id in cited or self._is_in_history(_origin(each))
        ]

    def _address(self, record: FindingRecord) -> Addressed | None:
        """The last `address` in this work tree or pull request, unless a proof has answered it since."""
        here = self._is_this_pull_request
        addresses = [
            each for each in record.addresses if each.work_tree == self.work_tree or here(each.pull_request)
        ]
        if not addresses:
            return None
        last = addresses[-1]
        answered = any(
            each.proved and each.clock > last.clock and (each.clone == self.clone or here(each.pull_request))
            for each in record.observations
        )
        return None if answered else last


def origins_of(records: Iterable[FindingRecord]) -> Iterator[Origin]:
    for record in records:
        yield from map(_origin, record.observations)
        yield from map(_origin, record.reviews)


def _any_gone(observations: Iterable[Observed]) -> bool:
    return any(each.verdict is Verdict.GONE for each in observations)
