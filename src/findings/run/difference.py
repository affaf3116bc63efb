"""What a finding depends on in two versions of the code, and how that differs."""

from collections.abc import Iterator

from msgspec import Struct

from findings.anchors.dependencies.display import PartSource, source_of, source_pairs, unified_diff
from findings.anchors.dependencies.stored import Dependencies
from findings.model.anchor import Location
from findings.model.events import Dismissed, Observed
from findings.model.tree import Tree
from findings.model.vocabulary import Verdict
from findings.proofs.grounds import Grounds, GroundsReader
from findings.proofs.located import LocatedFinding
from findings.proofs.manual.memo import ManualMemo
from findings.text.decoding import decode
from findings.text.secrets import mask
from findings.workspace.snapshot import Snapshot


class Difference(Struct, frozen=True, kw_only=True):
    then: list[PartSource]
    now: list[PartSource]
    pairs: list[tuple[PartSource | None, PartSource | None]]
    """Each part that differs, then and now. Those that could affect the finding come first."""
    place: Location | None = None
    """Where the flagged code was then."""

    @property
    def diff(self) -> str:
        return unified_diff(self.pairs)


class Differences:
    def __init__(self, snapshot: Snapshot) -> None:
        self._bodies = snapshot.bodies
        self._snapshot = snapshot
        self._reader = snapshot.grounds

    def since_verdict(self, finding: LocatedFinding, verdict: Verdict) -> Difference | None:
        """From the last version that was given this verdict to today's. None if there was none."""
        observed = next((each for each in reversed(finding.status.history) if each.verdict is verdict), None)
        if observed is None:
            return None
        trees = self._tree_at(observed.commit), self._snapshot.tree
        memo = self._bodies.get(observed.memo, ManualMemo) if finding.proof.asks else None
        then = self._reader.stored(memo.judged if memo else None) or self._reader.of_observation(
            finding, observed
        )
        return self._between(then, self._reader.today(finding), trees, _place_in(then, finding, observed))

    def since_dismissal(self, finding: LocatedFinding, dismissal: Dismissed) -> Difference:
        then = dismissal_grounds(self._reader, finding, dismissal)
        trees = self._tree_at(dismissal.commit), self._snapshot.tree
        place = dismissal.anchor.location if dismissal.anchor else None
        return self._between(then, self._reader.today(finding, callers=False), trees, place)

    def between(self, finding: LocatedFinding, earlier: Observed, later: Observed) -> Difference:
        """For two versions that need not be in this checkout. `finding` has no sighting."""
        anchors = [each.seen for each in (earlier, later)]
        then, now = (
            self._reader.of_anchors(finding, [anchor], each.commit, finding.watched)
            for anchor, each in zip(anchors, (earlier, later), strict=True)
        )
        trees = self._tree_at(earlier.commit), self._tree_at(later.commit)
        return self._between(then, now, trees, anchors[0].location if anchors[0] else None)

    def _tree_at(self, commit: str | None) -> Tree | None:
        return self._snapshot.checkout.history.tree_at(commit) if commit else None

    def _between(
        self, then: Grounds, now: Grounds, trees: tuple[Tree | None, Tree | None], place: Location | None
    ) -> Difference:
        # Code that the finding has begun or ceased to depend on need not have been added or removed.
        pairs = [
            (before, after)
            for before, after in source_pairs(self._reader.compare(then, now).changes, self._bodies)
            if (before and after) or not (_is_in(after, trees[0]) or _is_in(before, trees[1]))
        ]
        return Difference(then=self._sources(then), now=self._sources(now), pairs=pairs, place=place)

    def _sources(self, grounds: Grounds) -> list[PartSource]:
        """The code at each place first, then what that depends on, and its callers last."""
        groups = list(self._dependencies(grounds))
        parts = [part for group in groups for part in group.parts[:1]]
        parts += sorted(
            (part for group in groups for part in group.parts[1:]), key=lambda each: each.role == "caller"
        )
        sources = filter(None, (source_of(part, self._bodies) for part in parts))
        distinct: dict[tuple[str, int], PartSource] = {}
        for source in sources:
            distinct.setdefault((source.path, source.first_line), source)
        return list(distinct.values())

    def _dependencies(self, grounds: Grounds) -> Iterator[Dependencies]:
        yield from (place.dependencies for place in grounds.places if place.dependencies)
        if watched := self._bodies.get(grounds.watched_files, Dependencies):
            yield watched


def dismissal_grounds(reader: GroundsReader, finding: LocatedFinding, dismissal: Dismissed) -> Grounds:
    """What the finding depended on when it was dismissed. The first release stored only the anchor."""
    if grounds := reader.stored(dismissal.grounds):
        return grounds
    anchors = [dismissal.anchor] if finding.sighting else []
    return reader.of_anchors(finding, anchors, dismissal.commit, dismissal.watched, callers=False)


def _place_in(grounds: Grounds, finding: LocatedFinding, last: Observed) -> Location | None:
    """The lines of the flagged code in the file that the grounds were read from."""
    dependencies = grounds.places[0].dependencies if grounds.places else None
    files = dependencies.files if dependencies else {}
    for observed in reversed(finding.status.history):
        if observed.anchor and files.get(observed.anchor.path) == observed.anchor.blob:
            return observed.anchor.location
    return last.anchor.location if last.anchor else None


def _is_in(part: PartSource | None, tree: Tree | None) -> bool:
    data = tree.read(part.path) if part and tree else None
    return part is not None and data is not None and part.text in mask(decode(data))
