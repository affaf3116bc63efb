"""Takes anchors in a tree, and finds the code of earlier anchors in it."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

import msgspec

from findings.anchors.capture.build import Anchorer, Taken
from findings.anchors.capture.context import Contexts
from findings.anchors.code.enclosing import Unit, fingerprint_of, nameless_words
from findings.anchors.code.files import Files
from findings.anchors.code.lookalikes import TwinFinder
from findings.anchors.code.old_code import OldCode
from findings.anchors.code.resolve_place import lines_of, no_such_file, range_of, symbol_named, symbols_named
from findings.anchors.follow import Followed, Follower
from findings.anchors.search.tree_diff import Changes
from findings.anchors.stored.bodies import Code, Context
from findings.anchors.stored.file_index import Inventory
from findings.anchors.stored.outline import Outline
from findings.model.anchor import Anchor, Excerpt, Sighting
from findings.model.bodies import Bodies, MemoryBodies, Ref
from findings.model.draft import Place
from findings.model.errors import FindingsError
from findings.model.tree import History, Tree
from findings.syntax.symbols import Symbol
from findings.workers import spread

Result = TypeVar("Result")

_MANY_FILES = 48
_MANY_ANCHORS = 600
"""Fewer are done sooner than workers are started."""


class Locator:
    """One for each run. It reads and parses only the files that it is asked about."""

    def __init__(self, tree: Tree, bodies: Bodies, history: History | None = None) -> None:
        self._bodies = bodies
        self._history = history
        self._files = Files(tree)
        self._inventory = Inventory(tree, bodies)
        self._twins = TwinFinder(self._files)
        self._contexts = Contexts(bodies, self._inventory, self._twins)
        self._outlines: dict[Ref, Outline | None] = {}
        self._changes: dict[Hashable, Changes] = {}

    def anchor(self, place: Place) -> Anchor:
        [anchor] = self.anchors([place])
        if isinstance(anchor, FindingsError):
            raise anchor
        return anchor

    def anchors(self, places: Sequence[Place]) -> list[Anchor | FindingsError]:
        """An anchor for each place, or the reason why it has none."""
        if not places:
            return []
        inventory = self._inventory.ref

        def take(indexes: list[int], bodies: Bodies) -> list[Taken | FindingsError]:
            path = places[indexes[0]].path
            file = self._files.get(path)
            if file is None:
                return [no_such_file(path, self._files.tree.blobs)] * len(indexes)
            anchorer = Anchorer(file, bodies, inventory)
            return [_taken_at(anchorer, places[index]) for index in indexes]

        results = self._in_groups((place.path for place in places), take)
        anchors = iter(self._contexts.complete([(r, None) for r in results if isinstance(r, Taken)]))
        return [next(anchors) if isinstance(result, Taken) else result for result in results]

    def locate(self, wanted: Sequence[tuple[Anchor, str | None]]) -> list[Sighting]:
        """Where each anchor's code is now. With each comes the commit at which it was last seen."""
        blobs = self._files.tree.blobs
        trails = [
            self._trail(anchor, commit) for anchor, commit in wanted if blobs.get(anchor.path) != anchor.blob
        ]
        sightings = iter(self._follow(trails) if trails else ())
        return [
            Sighting(anchor=anchor, how="the same file content")
            if blobs.get(anchor.path) == anchor.blob
            else next(sightings)
            for anchor, _ in wanted
        ]

    def _follow(self, trails: list[OldCode]) -> list[Sighting]:
        inventory = self._inventory.ref
        # Workers must not read the store, so all that they need of it is read here.
        for ref in {trail.context.inventory for trail in trails}:
            self._inventory.since(ref)

        def follow(indexes: list[int], bodies: Bodies) -> list[Followed]:
            changes = Changes(trails[indexes[0]], self._files, self._inventory, self._history)
            follower = Follower(changes, self._files, self._twins, bodies, inventory)
            return [follower.follow(trails[index].fresh()) for index in indexes]

        results = self._in_groups(map(_version, trails), follow)
        renewals = [(r.taken, trail) for r, trail in zip(results, trails, strict=True) if r.taken]
        anchors = iter(self._contexts.complete(renewals))
        return [result.completed(next(anchors)) if result.taken else result.sighting for result in results]

    def find_version(self, anchor: Anchor) -> Anchor | None:
        """The same version of the code under the same name, in the same file or in that file moved."""
        return self._find(anchor, Follower.same_version)

    def find_flagged(self, anchor: Anchor) -> Anchor | None:
        """The flagged tokens, unchanged, in the same symbol; never a twin that stood beside them."""
        return self._find(anchor, Follower.same_flagged)

    def _find(self, anchor: Anchor, look: Callable[[Follower, OldCode], Taken | None]) -> Anchor | None:
        if self._files.tree.blobs.get(anchor.path) == anchor.blob:
            return anchor
        trail = self._trail(anchor, None)
        follower = Follower(
            self._changes_for(trail), self._files, self._twins, self._bodies, self._inventory.ref
        )
        taken = look(follower, trail)
        return self._contexts.carried_over(taken, trail) if taken else None

    def changed_since(self, anchor: Anchor, commit: str | None) -> list[str]:
        """The paths that are new or changed since the anchor was taken; all of them if that is unknown."""
        paths = self._changes_for(self._trail(anchor, commit)).difference.paths
        edited = self._files.tree.blobs.get(anchor.path, anchor.blob) != anchor.blob
        return sorted(paths | {anchor.path} if edited else paths)

    def excerpt(self, anchor: Anchor) -> Excerpt | None:
        """The source that the anchor stored. None when it was redacted, or the file was binary."""
        return self._trail(anchor, None).excerpt()

    def source(self, path: str) -> str | None:
        file = self._files.get(path)
        return None if file is None or file.is_binary else file.text

    def symbols(self, path: str) -> list[Symbol]:
        file = self._files.get(path)
        return file.symbols if file else []

    def symbol_digest(self, path: str, name: str) -> str | None:
        """The fingerprint of a symbol with its decorators; of all that have the name, if several do."""
        file = self._files.get(path)
        if file is None or not (symbols := symbols_named(file, name)):
            return None
        return fingerprint_of([word for symbol in symbols for word in nameless_words(file, Unit.of(symbol))])

    def _trail(self, anchor: Anchor, commit: str | None) -> OldCode:
        context, outline = self._bodies.get(anchor.context, Context), None
        if context:
            if context.outline not in self._outlines:
                self._outlines[context.outline] = Outline.load(self._bodies, context.outline)
            outline = self._outlines[context.outline]
        return OldCode(anchor, commit, self._bodies.get(anchor.code, Code), context, outline)

    def _changes_for(self, trail: OldCode) -> Changes:
        if (key := _version(trail)) not in self._changes:
            self._changes[key] = Changes(trail, self._files, self._inventory, self._history)
        return self._changes[key]

    def _in_groups(
        self, keys: Iterable[Hashable], task: Callable[[list[int], Bodies], list[Result]]
    ) -> list[Result]:
        """Runs the task once for the indexes of each key, and returns the results in the keys' order."""
        groups: dict[Hashable, list[int]] = {}
        for index, key in enumerate(keys):
            groups.setdefault(key, []).append(index)

        def run(indexes: list[int]) -> tuple[list[Result], list[bytes]]:
            bodies = MemoryBodies()
            return task(indexes, bodies), list(bodies.pending.values())

        jobs = list(groups.values())
        results: dict[int, Result] = {}
        worthwhile = len(jobs) >= _MANY_FILES or sum(map(len, jobs)) >= _MANY_ANCHORS
        for indexes, (done, raws) in zip(jobs, spread(run, jobs, worthwhile=worthwhile), strict=True):
            results.update(zip(indexes, done, strict=True))
            for raw in raws:
                self._bodies.put(msgspec.Raw(raw))
        return [results[index] for index in range(len(results))]


def _version(trail: OldCode) -> Hashable:
    """Anchors with the same key have the same past."""
    return trail.anchor.path, trail.anchor.blob, trail.context.inventory, trail.outline is None, trail.commit


def _taken_at(anchorer: Anchorer, place: Place) -> Taken | FindingsError:
    file = anchorer.file
    try:
        if place.start_line is None and place.symbol is not None:
            symbol = symbol_named(file, place.symbol)
            return anchorer.asked(symbol.start, symbol.end, (symbol.start_line, symbol.end_line))
        if place.start_line is None or file.is_binary:
            return anchorer.whole_file()
        lines = lines_of(file, place)
        return (
            anchorer.whole_file(lines)
            if file.is_opaque
            else anchorer.asked(*range_of(file, place, lines), lines)
        )
    except FindingsError as error:
        return error
