"""Decides whether the code of a finding from another line of work has arrived in this checkout.

The matcher cannot tell which of two versions came first. So where it finds edited code, that code is also
compared with the versions from before the finding: code as close to one of those never got the change.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property

from findings.anchors.locator import Locator
from findings.model.anchor import Anchor, Sighting
from findings.model.cause import Cause
from findings.model.events import Observed
from findings.model.provenance import Provenance
from findings.model.record import FindingRecord
from findings.model.visibility import ArrivedFix, Forks
from findings.model.vocabulary import Verdict
from findings.repo.checkout import Checkout
from findings.repo.versions import ProvenanceReader, RecentCommits, set_aside_commits
from findings.workspace.joining_code import CodeComparer
from findings.workspace.joining_memo import FruitlessSearches

_VERSIONS_OF_A_FINDING = 3
"""The first version of a finding's code is looked for, and its latest few."""
_VERSIONS_OF_A_FILE = 30
_MOSTLY_KEPT = 0.8


class Joiner:
    def __init__(
        self,
        checkout: Checkout,
        locator: Locator,
        code: CodeComparer,
        fruitless: FruitlessSearches,
        provenance: Callable[[Observed], Provenance],
        matches: Callable[[FindingRecord, Anchor], bool],
    ) -> None:
        """`matches` says whether a finding's rule matches at a place in this checkout."""
        self._checkout = checkout
        self._objects = checkout.objects.deepened
        self._locator = locator
        self._code = code
        self._fruitless = fruitless
        self._provenance = provenance
        self._matches = matches
        self._blob_at = cache(self._find_blob)
        self._has_tree = cache(lambda commit: bool(self._objects.look_up(f"{commit}^{{tree}}")))
        self._provenance_at = cache(lambda commit: ProvenanceReader(self._objects.repo, commit))
        self._sightings: dict[Anchor, Sighting] = {}

    @cached_property
    def _recent(self) -> RecentCommits:
        return RecentCommits(self._objects.repo, self._checkout.head or "HEAD")

    def arrived(self, record: FindingRecord, forks: Callable[[], Forks]) -> Observed | None:
        blobs = self._checkout.tree.blobs
        claims = _claims(record.observations)
        for observed, anchor in claims:
            if blobs.get(anchor.path) == anchor.blob:
                return observed
        if self._fruitless.has("code", record):
            return None
        claims = _few(claims)
        for find in (self._locator.find_version, self._locator.find_flagged):
            for observed, anchor in claims:
                if find(anchor):
                    return observed
        fork_of = forks()
        for observed, anchor in claims:
            if self._has_reached(record, observed, anchor, fork_of[observed.id]):
                return observed
        # While a finding is pending, its code can be followed further than one step would reach.
        pending = [
            (each, each.anchor)
            for each in record.observations
            if each.verdict is Verdict.UNKNOWN and each.anchor
        ]
        for observed, anchor in pending[-1:]:
            if self._is_new_here(anchor, fork_of[observed.id]):
                return observed
        self._remember("code", record, [anchor for _, anchor in claims + pending[-1:]])
        return None

    def _has_reached(
        self, record: FindingRecord, observed: Observed, anchor: Anchor, fork: str | None
    ) -> bool:
        """Whether the flagged code is here, or was in HEAD's history, or has become the code that is here."""
        here = self._sighting(anchor, observed.commit)
        if self._code.is_same(anchor, here.anchor):
            return True
        paths = _paths(anchor, here.anchor or here.remains)
        at_fork = self._versions_at(fork, paths)
        since = [blob for _, blob in self._recent.since(fork, paths)[:_VERSIONS_OF_A_FILE]]
        if any(self._has_same(blob, anchor) for blob in [*(at_fork or ()), *since]):
            return True
        if at_fork is not None and self._descends(here, anchor, at_fork, self._earlier_versions(record)):
            return True
        return here.anchor is not None and self._matches(record, here.anchor)

    def _is_new_here(self, anchor: Anchor, fork: str | None) -> bool:
        here = self._sighting(anchor, None).anchor
        at_fork = self._versions_at(fork, _paths(anchor, here)) or ()
        return self._code.is_same(anchor, here) and not any(self._has_same(blob, anchor) for blob in at_fork)

    def _descends(self, here: Sighting, flagged: Anchor, at_fork: list[str], earlier: Iterable[str]) -> bool:
        """Whether the code that is here comes from the flagged code, and not from an earlier version."""
        code, now = self._code, here.anchor
        if not self._is_more_than_similar(here, flagged, is_new_file=not at_fork):
            return False
        for blob in dict.fromkeys([*at_fork, *earlier]):
            then = code.find(flagged, blob)
            if code.is_same(flagged, then.anchor):
                continue
            if now is None:
                # Only the symbol is here. If it once lacked the flagged code, it may never have had it.
                if then.anchor or then.remains:
                    return False
            elif before := then.anchor or code.find(now, blob).anchor:
                lead = code.likeness(flagged, now) - code.likeness(before, now)
                # In a tie, an edit of the code at the fork is likelier to be this history's own.
                if lead < 0 or (lead == 0 and blob in at_fork):
                    return False
        return True

    def _is_more_than_similar(self, here: Sighting, flagged: Anchor, *, is_new_file: bool) -> bool:
        """Two lines of work often add similar code on their own, so edited code needs a second sign."""
        found = here.anchor or here.remains
        if found is None:
            return False
        if flagged.symbol is not None and found.symbol == flagged.symbol:
            return True
        if found.path == flagged.path and is_new_file:
            return True
        return here.anchor is not None and self._code.share_kept(flagged, here.anchor) >= _MOSTLY_KEPT

    def _earlier_versions(self, record: FindingRecord) -> Iterator[str]:
        """The versions that the file had before the finding was recorded, as far as this clone has them."""
        first = record.observations[0]
        blobs = self._provenance(first).blobs
        if not blobs and first.commit and first.file and self._has_tree(first.commit):
            blobs = self._provenance_at(first.commit).of(first.file[0]).blobs
        for abbreviated in blobs:
            if found := self._objects.look_up(f"{abbreviated}^{{blob}}"):
                yield found[0]

    def arrived_fix(
        self, record: FindingRecord, forks: Callable[[], Forks], *, held_here: bool
    ) -> ArrivedFix | None:
        search = "fix of a known finding" if held_here else "fix"
        if self._fruitless.has(search, record):
            return None
        # A bound review says that the fix is elsewhere than in the anchored code.
        bound = {each.id for each in record.reviews if each.bound}
        closures = [each for each in record.observations if each.verdict is Verdict.GONE]
        closures = [each for each in closures if each.file and each.review not in bound]
        unfixed = [anchor for _, anchor in _claims(record.observations)]
        fork_of = forks()
        latest = closures[-_VERSIONS_OF_A_FINDING:]
        first = closures[:1] if len(closures) > len(latest) else []
        for closure in [*reversed(latest), *first]:
            if fix := self._find_fix(closure, unfixed, fork_of[closure.id], held_here):
                return fix
        self._remember(
            search, record, [anchor for each in latest for anchor in (each.held, each.seen) if anchor]
        )
        return None

    def _find_fix(
        self, closure: Observed, unfixed: list[Anchor], fork: str | None, held_here: bool
    ) -> ArrivedFix | None:
        assert closure.file
        blobs, path = self._checkout.tree.blobs, closure.file[0]
        paths = {path} | _paths(*unfixed)
        if closure.held:
            here = self._sighting(closure.held, closure.held_commit)
            paths |= _paths(here.anchor, here.remains)
        is_fixed = cache(lambda blob: self._shows_fix(blob, closure, unfixed))
        if fork and any(map(is_fixed, self._versions_at(fork, paths) or ())):
            # The closure owes nothing to this file if a test passed or the symbol is unchanged.
            if closure.cause == Cause.PASSES or self._is_unfixed(closure.seen, unfixed):
                return None
            # The other line of work may only have taken back a bug of its own, which never came here.
            older = self._recent.replaced_before(fork, paths)[:_VERSIONS_OF_A_FILE]
            was_here = held_here or any(self._has_same(blob, each) for blob in older for each in unfixed[-1:])
            return ArrivedFix(closure, fork) if was_here else None
        for commit, blob in reversed(self._recent.since(fork, paths)[:_VERSIONS_OF_A_FILE]):
            if is_fixed(blob):
                return ArrivedFix(closure, commit)
        if not held_here and any(
            is_fixed(blobs[each]) for each in paths - self._checkout.differing if each in blobs
        ):
            return ArrivedFix(closure, None)
        return None

    def _shows_fix(self, blob: str, closure: Observed, unfixed: list[Anchor]) -> bool:
        """Whether a version of a file has the change that closed the finding."""
        code, fixed = self._code, closure.seen
        if closure.file and blob == closure.file[1]:
            return all(blob != each.blob for each in unfixed)
        if fixed is None or self._is_unfixed(fixed, unfixed):
            return False  # The fix is not in the symbol, so only the whole file can show it.
        found = code.find(fixed, blob).anchor
        if code.is_same_symbol(fixed, found):
            return True
        # A review is about the whole symbol. A proof will run again, so the fixed lines are enough for it.
        if closure.by != "proof" or closure.anchor is None:
            return False
        return code.is_same(fixed, found) and not any(code.is_same(each, fixed) for each in unfixed)

    def _is_unfixed(self, anchor: Anchor | None, unfixed: list[Anchor]) -> bool:
        return any(self._code.is_same_symbol(each, anchor) for each in unfixed)

    def is_committed(self, path: str, blob: str) -> bool:
        return self._checkout.committed.blobs.get(path) == blob

    def is_set_aside(self, provisional: Observed) -> bool:
        anchor, head = provisional.held or provisional.anchor, self._checkout.head
        if anchor is None or head is None or self._locator.find_flagged(anchor):
            return False
        commits = set_aside_commits(self._objects.repo, head, anchor.path)
        blobs = (self._blob_at(commit, anchor.path) for commit in commits)
        return any(self._has_same(blob, anchor) for blob in blobs if blob)

    def _sighting(self, anchor: Anchor, commit: str | None) -> Sighting:
        if anchor not in self._sightings:
            [self._sightings[anchor]] = self._locator.locate([(anchor, commit)])
        return self._sightings[anchor]

    def _has_same(self, blob: str, anchor: Anchor) -> bool:
        return self._code.is_same(anchor, self._code.find(anchor, blob).anchor)

    def _versions_at(self, fork: str | None, paths: Iterable[str]) -> list[str] | None:
        """The blobs that the files had at the fork. None if this clone cannot tell."""
        if fork is None or not self._has_tree(fork):
            return None
        blobs = [self._blob_at(fork, path) for path in sorted(paths)]
        return None if None in blobs else [blob for blob in blobs if blob]

    def _find_blob(self, commit: str, path: str) -> str | None:
        """The file's blob, an empty string if the commit lacks the file, or None if the blob is missing."""
        if found := self._objects.look_up(f"{commit}:{path}"):
            return found[0]
        is_missing = (
            self._checkout.repo.shallow and self._objects.repo.ask("ls-tree", commit, "--", path) != ""
        )
        return None if is_missing else ""

    def _remember(self, search: str, record: FindingRecord, anchors: Sequence[Anchor]) -> None:
        paths = {each.file[0] for each in record.observations if each.file} | _paths(*anchors)
        for sighting in filter(None, map(self._sightings.get, anchors)):
            paths |= _paths(sighting.anchor, sighting.remains)
        self._fruitless.add(search, record, paths, {self._code.words(anchor) for anchor in anchors})


def _claims(observations: Sequence[Observed]) -> list[tuple[Observed, Anchor]]:
    """Each version of the code in which the finding was reported or held, with its observation."""
    first = observations[0]
    claims = [(first, anchor)] if (anchor := first.held or first.seen) else []
    for each in observations[1:]:
        if each.verdict is Verdict.HOLDS and (anchor := each.anchor or each.held):
            claims.append((each, anchor))
    return claims


def _few(claims: list[tuple[Observed, Anchor]]) -> list[tuple[Observed, Anchor]]:
    """The first version and the latest few that differ, each with the oldest observation of it."""
    versions: dict[tuple[str, str | None, str], tuple[Observed, Anchor]] = {}
    for observed, anchor in claims:
        versions.setdefault((anchor.path, anchor.symbol, anchor.fingerprint), (observed, anchor))
    distinct = list(versions.values())
    return distinct[:1] + distinct[1:][-_VERSIONS_OF_A_FINDING:]


def _paths(*anchors: Anchor | None) -> set[str]:
    return {anchor.path for anchor in anchors if anchor}
