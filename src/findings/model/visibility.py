"""What a checkout sees.

1. An observation counts if its commit is an ancestor of HEAD; they are ordered by ancestry, then by
   clock. So a fix on a branch resolves nothing on main, and checking out old code is no regression.
2. After an amend or rebase, those of the same line of work count: this clone's on this branch, or the
   same pull request's. Never those on descendants of HEAD. A reused branch name inherits nothing.
3. In a shallow clone the default branch's count too: fully on that branch or on a pull request's merge
   commit; elsewhere a would-be `reappeared` is pending, with the advice to fetch history.
4. Any other finding joins, with its history, when a version of its code (the fixed one too) is found
   here, or its symbol still contains the flagged tokens. So one that was fixed inside a squashed pull
   request is resolved on main, and can reappear there. Until it joins it is not listed. One without
   an anchor joins everywhere but on ancestors of its birth.
5. An observation is provisional when a file it depends on differs from HEAD, or when its `unknown` is
   this machine's doing (not trusted, cannot start, time-out). It stays in that work tree, the next run
   replaces it, and it counts in no metric. That a test failed is always kept. A finding born on
   uncommitted code continues from its provisional observation, and syncs once that code is committed.

Each observation names the one that it continues. That chain is the history which comes along under
rules 2 to 4, so a clone that has only the rebased or squashed commits reaches the same state.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Protocol

from msgspec import Struct

from findings.model.anchor import Anchor
from findings.model.events import Addressed, Observed, Reviewed
from findings.model.record import FindingRecord
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict

Origin = tuple[str | None, str, str | None, int | None]
"""Where an observation or a review was made: the commit, the clone, the branch and the pull request."""
Relation = tuple[bool, bool, bool]
"""Whether an origin counts here, is an ancestor of HEAD, and is a descendant."""

_origin = attrgetter("commit", "clone", "branch", "pull_request")


class Ancestry(Protocol):
    """How commits relate to HEAD. A commit that this clone lacks is neither ancestor nor descendant."""

    def is_ancestor(self, commit: str | None) -> bool:
        """HEAD itself is one."""
        ...

    def is_descendant(self, commit: str | None) -> bool: ...

    def precedes(self, earlier: str, later: str) -> bool:
        """For two different ancestors of HEAD."""
        ...

    def was_on_branch(self, commit: str | None) -> bool:
        """Whether the current branch pointed there since its name was last taken, and was not reset."""
        ...

    def may_be_cut_off(self, commit_time: int) -> bool:
        """Whether a commit of that age can lie behind the point where a shallow clone's history ends."""
        ...

    def took_over(self, path: str, blob: str, commit_time: int, after: tuple[str, ...]) -> bool:
        """Whether exactly that file came into HEAD's history since that time, and after those commits."""
        ...

    def has_left_behind(self, branch: str) -> bool:
        """Whether that branch exists and has commits that HEAD lacks."""
        ...


class CodeHere(Protocol):
    def has_version(self, anchor: Anchor) -> bool: ...

    def has_flagged(self, anchor: Anchor) -> bool: ...

    def has_file(self, path: str, blob: str) -> bool: ...


class Viewpoint(Struct, frozen=True, kw_only=True):
    ancestry: Ancestry
    code: CodeHere
    head_time: int
    clone: str
    work_tree: str
    branch: str | None
    pull_request: int | None
    shallow_defaults: frozenset[str]
    """In a shallow clone: the default branch's name or, where nothing tells it, the usual ones."""
    on_merge_commit: bool

    def see(self, record: FindingRecord, provisional: Observed | None = None) -> FindingStatus | None:
        """The finding as this checkout sees it, or None if it doesn't belong here."""
        observations = record.observations
        if not observations:
            if provisional and self._keeps_newborn(provisional):
                reviews, address = self._reviews(record, [provisional]), self._address(record)
                return FindingStatus(record=record, provisional=provisional, reviews=reviews, address=address)
            return None
        if provisional and not self._is_own(_origin(provisional)):
            provisional = None
        own = [each for each in observations if self._is_own(_origin(each))]
        borrowed = self._borrowed(observations) if self.shallow_defaults else []
        seeds = own + borrowed
        if not seeds:
            joined_at = provisional.after if provisional else None
            seeds = [each for each in observations if each.id == joined_at] or self._join(observations)
        if not seeds:
            return None
        counted, lineage = self._order(self._with_history(seeds, observations))
        fixed_elsewhere = (
            len(counted) < len(observations) and _any_gone(observations) and not _any_gone(counted)
        )
        if fixed_elsewhere and (fix := self._squashed_fix(counted, observations)):
            counted = lineage = [
                *counted,
                *(e for e in self._with_history([fix], observations) if e not in counted),
            ]
        latest = counted[-1]
        return FindingStatus(
            record=record,
            counted=counted,
            lineage=lineage,
            provisional=provisional if provisional and provisional.after == latest.id else None,
            settled=self.ancestry.is_ancestor(latest.commit) or latest in borrowed,
            doubtful=bool(borrowed) and self._is_doubtful(counted, self._with_history(own, observations)),
            reviews=self._reviews(record, counted) if record.reviews else (),
            address=self._address(record) if record.addresses else None,
            by_content=fixed_elsewhere or not (own or borrowed),
        )

    def _reviews(self, record: FindingRecord, counted: Sequence[Observed]) -> list[Reviewed]:
        cited = {each.review for each in counted}
        return [
            each
            for each in record.reviews
            if not each.bound or each.id in cited or self._is_own(_origin(each))
        ]

    def relation(self, origin: Origin) -> Relation:
        """All that `see` asks about an origin in a clone that is not shallow, but for what never changes."""
        commit = origin[0]
        return self._is_own(origin), self.ancestry.is_ancestor(commit), self.ancestry.is_descendant(commit)

    def _is_own(self, origin: Origin) -> bool:
        """Rules 1 and 2."""
        commit, clone, branch, pull_request = origin
        if self.ancestry.is_ancestor(commit):
            return True
        if self.ancestry.is_descendant(commit):
            return False
        if self.pull_request is not None and pull_request == self.pull_request:
            return True
        same_branch = self.branch is not None and (clone, branch) == (self.clone, self.branch)
        return same_branch and self.ancestry.was_on_branch(commit)

    def _borrowed(self, observations: Sequence[Observed]) -> list[Observed]:
        """Rule 3. What is younger than the cut in the history, or continues from above it, is no ancestor."""
        ancestry, ahead, borrowed = self.ancestry, set(), []
        for each in observations:
            if each.branch not in self.shallow_defaults or each.pull_request is not None:
                continue
            if ancestry.is_ancestor(each.commit):
                ahead.add(each.id)
                borrowed.append(each)
            elif each.after in ahead or ancestry.is_descendant(each.commit):
                ahead.add(each.id)
            elif each.commit_time <= self.head_time and ancestry.may_be_cut_off(each.commit_time):
                borrowed.append(each)
        return borrowed

    @property
    def _trusts_default(self) -> bool:
        return self.on_merge_commit or (self.branch in self.shallow_defaults and self.pull_request is None)

    def _is_doubtful(self, counted: Sequence[Observed], own: Sequence[Observed]) -> bool:
        return not self._trusts_default and _any_gone(counted) and not _any_gone(own)

    def _join(self, observations: Sequence[Observed]) -> list[Observed]:
        """Rule 4: the observation from which the finding goes on here, if any."""
        first = observations[0]
        if not any(each.seen or each.held for each in observations):
            return [] if self.ancestry.is_descendant(first.commit) else [first]
        fixes = [
            each
            for each in reversed(observations)
            if each.verdict is Verdict.GONE and not self.ancestry.is_descendant(each.commit)
        ]
        # A fix counts by its whole file first: its symbol may be unchanged, with the fix beside it.
        others = [each for each in observations if each.verdict is not Verdict.GONE and each.seen]
        unfixed_files = {each.file for each in others}
        for each in fixes:
            if each.file and each.file not in unfixed_files and self.code.has_file(*each.file):
                return [each]
        found = next((each for each in others if each.anchor and self.code.has_version(each.anchor)), None)
        if found is None:
            for each in fixes:
                if each.seen and self.code.has_version(each.seen):
                    return [each]
            found = next(
                (each for each in others if each.anchor and self.code.has_flagged(each.anchor)), None
            )
        if found is None:
            held = [each for each in observations if each.held and self.code.has_version(each.held)]
            return [each for each in held if not self.ancestry.is_descendant(each.commit)][:1]
        return [found]

    def _squashed_fix(self, counted: Sequence[Observed], observations: Sequence[Observed]) -> Observed | None:
        """Rule 4 for a finding that is here already: a fix whose file arrived since the last run.

        It counts even if it was undone again before any run saw it.
        """
        last = counted[-1].commit
        for each in reversed(observations):
            if each.verdict is Verdict.GONE and each.commit and each.file:
                unfixed = any(
                    other.file == each.file for other in observations if other.verdict is not Verdict.GONE
                )
                after = (each.commit, last) if last else (each.commit,)
                if not unfixed and self.ancestry.took_over(*each.file, each.commit_time, after):
                    return each
        return None

    def _keeps_newborn(self, provisional: Observed) -> bool:
        """Rule 5: it stays with its work tree, unless its code went off on another branch."""
        moved_on = provisional.branch != self.branch and self.ancestry.has_left_behind(
            provisional.branch or ""
        )
        if not moved_on:
            return True
        anchor = provisional.seen
        return anchor is None or self.code.has_version(anchor) or self.code.has_flagged(anchor)

    def _with_history(self, seeds: list[Observed], observations: Sequence[Observed]) -> Sequence[Observed]:
        ids = {each.id for each in seeds}
        if len(ids) == len(observations):
            return observations
        for each in reversed(observations):
            if each.id in ids and each.after:
                ids.add(each.after)
        wanted = {each.id for each in seeds}
        return [
            each
            for each in observations
            if each.id in wanted or (each.id in ids and not self.ancestry.is_descendant(each.commit))
        ]

    def _by_ancestry(self, earlier: Observed, later: Observed) -> bool | None:
        """Whether the first comes before the second, or None where the commits don't say."""
        ancestry, first, second = self.ancestry, earlier.commit, later.commit
        if first and second and ancestry.is_ancestor(first) and ancestry.is_ancestor(second):
            return earlier.order < later.order if first == second else ancestry.precedes(first, second)
        return None

    def _leads_to(self, earlier: Observed, later: Observed) -> bool:
        known = self._by_ancestry(earlier, later)
        return later.after == earlier.id if known is None else known

    def _order(self, by_clock: Sequence[Observed]) -> tuple[Sequence[Observed], Sequence[Observed]]:
        """All of them by ancestry and then by clock, and the lineage of the last."""
        if all(self._leads_to(earlier, later) for earlier, later in pairwise(by_clock)):
            return by_clock, by_clock
        ordered: list[Observed] = []
        for each in by_clock:
            later = (at for at, other in enumerate(ordered) if self._by_ancestry(each, other))
            ordered.insert(next(later, len(ordered)), each)
        lineage = [ordered[-1]]
        for each in reversed(ordered[:-1]):
            if any(self._leads_to(each, later) for later in lineage):
                lineage.append(each)
        return ordered, lineage[::-1]

    def _address(self, record: FindingRecord) -> Addressed | None:
        def here(pull_request: int | None) -> bool:
            return pull_request is not None and pull_request == self.pull_request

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


def is_provisional(depends_on: Iterable[str], differing: frozenset[str], *, local: bool) -> bool:
    """Rule 5."""
    return local or not differing.isdisjoint(depends_on)


def _any_gone(observations: Iterable[Observed]) -> bool:
    return any(each.verdict is Verdict.GONE for each in observations)
