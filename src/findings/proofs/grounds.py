"""The grounds of a judgement: the code at each of a finding's places, and its watched files."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from findings.anchors.dependencies.compare import PartChange, compare_files
from findings.anchors.dependencies.reader import DependencyReader
from findings.anchors.dependencies.stored import Dependencies, Digests, Part, Role
from findings.anchors.stored.bodies import Code
from findings.model import globs
from findings.model.anchor import Anchor
from findings.model.bodies import Bodies, Ref
from findings.model.cache import Cache
from findings.model.events import Observed
from findings.model.ids import digest
from findings.model.tree import Tree
from findings.proofs.located import LocatedFinding
from findings.repo.checkout import Checkout
from findings.text.decoding import decode, is_binary
from findings.text.secrets import mask

_MAX_WATCHED_FILES = 200
_MAX_WATCHED_CHARACTERS = 300_000
"""Past these limits a change still counts, but its file is not named, or has no diff."""


class PlaceGrounds(Struct, frozen=True, kw_only=True, omit_defaults=True):
    dependencies: Dependencies | None = None
    lost: bool = False
    """The flagged code was not found. The dependencies then hold only its symbol, if that remained."""


class Grounds(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """It is stored for ever: add fields with defaults, and change none."""

    places: tuple[PlaceGrounds, ...] = ()
    proof: str
    """A digest of the proof."""
    watched: str = ""
    """A digest of the watched files, as in `Observed.watched`."""
    watched_files: Ref | None = None
    """`Dependencies` with a part for each of them."""

    def paths(self, *, callers: bool = True) -> set[str]:
        """The files that the code at its places depends on."""
        parts = (part for place in self.places if place.dependencies for part in place.dependencies.parts)
        return {part.path for part in parts if callers or part.role is not Role.CALLER}

    def conditions(self) -> set[str]:
        """The digest of the condition that they were read for, unless no code was found."""
        return {each.dependencies.condition for each in self.places if each.dependencies and not each.lost}

    def with_guesses_of(self, today: "Grounds") -> "Grounds":
        """These grounds with the methods that are guessed only today, so that those are watched from now."""
        places = []
        for old, new in zip(self.places, today.places, strict=True):
            before, now = old.dependencies, new.dependencies
            if before and now:
                known = {part.name for part in before.parts}
                added = [part for part in now.parts if part.guessed and part.name not in known]
                files = {**{part.path: now.files[part.path] for part in added}, **before.files}
                before = replace(before, parts=(*before.parts, *added), files=files)
            places.append(replace(old, dependencies=before))
        return replace(self, places=tuple(places))

    def with_named_of(self, today: "Grounds") -> "Grounds":
        """These grounds for a reworded condition: what that names is taken as it stands today."""
        places = []
        for old, new in zip(self.places, today.places, strict=True):
            before, now = old.dependencies, new.dependencies
            if before and now:
                parts = [part for part in before.parts if part.role is not Role.NAMED]
                parts += [part for part in now.parts if part.role is Role.NAMED]
                files = {**now.files, **before.files}
                before = Dependencies(parts=tuple(parts), files=files, condition=now.condition)
            places.append(replace(old, dependencies=before))
        return replace(self, places=tuple(places))


class GroundsComparison(Struct, frozen=True):
    changes: list[PartChange]
    """Those that count come first."""
    same_terms: bool
    """The proof, the watched files and the number of places are the same."""

    @property
    def counts(self) -> bool:
        """Whether a judgement on the earlier grounds may be wrong on the later ones."""
        return not self.same_terms or any(change.counts for change in self.changes)


class GroundsReader:
    """Works for a finding with any kind of proof."""

    def __init__(
        self, checkout: Checkout, bodies: Bodies, stored: Cache, progress: Callable[[str, int, int], None]
    ) -> None:
        tree, history = checkout.tree, checkout.history
        self._checkout = checkout
        self._history = history
        self._changed_since = cache(self._find_changed_since)
        self._bodies = bodies
        self._progress = progress
        self._reader = DependencyReader(tree, bodies, history, stored)
        self._known: dict[tuple[Anchor, str, bool], Dependencies] = {}
        self._expected: dict[tuple[Anchor, str, bool], None] = {}
        self._edits = self._reader.edits(lambda blob: checkout.fetched_history.read_blob(blob))
        self._watched_today = cache(lambda patterns: self._watched_files(tree, patterns))

    def stored(self, ref: Ref | None) -> Grounds | None:
        """None for a judgement that has no grounds, or whose grounds were redacted."""
        return self._bodies.get(ref, Grounds)

    def expect(self, findings: Iterable[LocatedFinding], *, callers: bool = True) -> None:
        """Announces calls of `today`. The first of them does the work for all, which is quicker."""
        for finding in findings:
            for anchor in filter(None, _anchors(finding)):
                self._expected[anchor, finding.condition(self._bodies), callers] = None

    def _read_expected(self) -> None:
        if wanted := [each for each in self._expected if each not in self._known]:
            self._progress("Reading dependencies", 0, len(wanted))
            self._known.update(zip(wanted, self._reader.read_all(wanted), strict=True))
        self._expected.clear()

    def today(self, finding: LocatedFinding, *, callers: bool = True) -> Grounds:
        condition, record = finding.condition(self._bodies), finding.status.record
        self.expect([finding], callers=callers)
        self._read_expected()
        places = []
        for anchor in _anchors(finding):
            dependencies = self._known[anchor, condition, callers] if anchor else None
            places.append(PlaceGrounds(dependencies=dependencies, lost=anchor is None))
        if finding.anchor is None and finding.seen:
            remains = self._reader.read(finding.seen, callers=False)
            places[0] = PlaceGrounds(dependencies=replace(remains, parts=remains.parts[:1]), lost=True)
        return Grounds(
            places=tuple(places),
            proof=digest(record.proof),
            watched=finding.watched,
            watched_files=self._watched_today(record.watch),
        )

    def spared(self, finding: LocatedFinding, read: Ref | None, files: Mapping[str, str]) -> Grounds | None:
        """Grounds that stood when their files had these blobs, if no edit since can have reached them."""
        record, last, grounds = finding.status.record, finding.status.past[-1], self.stored(read)
        then, now = last.anchor, finding.anchor
        if not (grounds and then and now) or finding.also or record.watch:
            return None
        if _identity(then) != _identity(now) or (last.proof, last.pin) != (record.proof, finding.pin):
            return None
        condition = finding.condition(self._bodies)
        dependencies = grounds.places[0].dependencies if len(grounds.places) == 1 else None
        if dependencies is None or dependencies.condition != digest(condition):
            return None
        changed = self._changed_since(last.commit) if last.commit else None
        if changed is None or (grounds.proof, grounds.watched) != (digest(record.proof), finding.watched):
            return None
        return grounds if self._edits.spare(dependencies, {**changed, **files}, condition) else None

    def _find_changed_since(self, commit: str) -> dict[str, str] | None:
        """The commit's blob of each file that differs today, or "" for a new one. None if it is not known."""
        tree = self._checkout.fetched_history.tree_at(commit)
        if tree is None:
            return None
        then, now = tree.blobs, self._checkout.tree.blobs
        return {path: then.get(path, "") for path, _ in then.items() ^ now.items()}

    def of_observation(self, finding: LocatedFinding, observed: Observed) -> Grounds:
        """The grounds as they were at an observation, for a judgement that was stored without any."""
        anchors = [observed.anchor] if observed.seen or observed.held else []
        anchors += [None if place.lost else place.anchor for place in observed.also]
        grounds = self.of_anchors(finding, anchors, observed.commit, observed.watched)
        return replace(grounds, proof=digest(observed.proof or finding.status.record.proof))

    def of_anchors(
        self,
        finding: LocatedFinding,
        anchors: Sequence[Anchor | None],
        commit: str | None,
        watched: str,
        *,
        callers: bool = True,
    ) -> Grounds:
        """The grounds of earlier anchors of the finding's places. None stands for a place that was lost."""
        condition, record = finding.condition(self._bodies), finding.status.record
        present = iter(_anchors(finding))
        places = []
        for anchor in anchors:
            now = next(present, None)
            dependencies = (
                self._reader.baseline(anchor, commit, now, condition, callers=callers) if anchor else None
            )
            places.append(PlaceGrounds(dependencies=dependencies, lost=anchor is None))
        if watched == finding.watched:
            files = self._watched_today(record.watch)
        else:
            tree = self._history.tree_at(commit) if commit else None
            files = self._watched_files(tree, record.watch) if tree else None
        return Grounds(places=tuple(places), proof=digest(record.proof), watched=watched, watched_files=files)

    def compare(self, earlier: Grounds, now: Grounds) -> GroundsComparison:
        changes = []
        for old, new in zip(earlier.places, now.places, strict=False):
            changes += self._place_changes(old, new)
        if earlier.watched != now.watched:
            before, after = (self._bodies.get(each.watched_files, Dependencies) for each in (earlier, now))
            changes += compare_files(before, after) if before and after else []
        same_places = [place.lost for place in earlier.places] == [place.lost for place in now.places]
        same_terms = same_places and (earlier.proof, earlier.watched) == (now.proof, now.watched)
        return GroundsComparison(sorted(changes, key=lambda change: not change.counts), same_terms)

    def _place_changes(self, old: PlaceGrounds, new: PlaceGrounds) -> list[PartChange]:
        before, after = (each.dependencies.parts[0] if each.dependencies else None for each in (old, new))
        if old.dependencies and new.dependencies and not (old.lost or new.lost):
            return self._reader.changes(old.dependencies, new.dependencies)
        if old.lost == new.lost and _tokens(before) == _tokens(after):
            return []
        is_known = before is not None or after is not None
        return [PartChange(role=Role.FLAGGED, before=before, after=after, counts=True)] if is_known else []

    def _watched_files(self, tree: Tree, patterns: tuple[str, ...]) -> Ref | None:
        if not patterns:
            return None
        paths = sorted(filter(globs.matcher(patterns), tree.blobs))
        if len(paths) > _MAX_WATCHED_FILES:
            return None
        parts, room = [], _MAX_WATCHED_CHARACTERS
        for path in paths:
            data = tree.read(path) or b""
            text = "" if is_binary(data) else decode(data)
            content = digest(text or tree.blobs[path])
            fits = 0 < len(text) <= room
            room -= len(text) if fits else 0
            part = Part(
                role=Role.WATCHED,
                path=path,
                line=1,
                code=self._bodies.put(Code(text=mask(text))) if fits else "",
                digests=Digests(text=content, tokens=content, relevant=content),
            )
            parts.append(part)
        files = {path: tree.blobs[path] for path in paths}
        return self._bodies.put(Dependencies(parts=tuple(parts), files=files))


def _anchors(finding: LocatedFinding) -> list[Anchor | None]:
    """Today's anchor of each place, or None where it is lost."""
    first = [finding.anchor] if finding.sighting else []
    return first + [None if place.lost else place.anchor for place in finding.also]


def _identity(anchor: Anchor) -> tuple[object, ...]:
    return anchor.path, anchor.symbol, anchor.fingerprint, anchor.span


def _tokens(part: Part | None) -> str | None:
    return part.digests.tokens if part and part.digests else None
