"""The entry point: makes anchors in a tree, and finds the code of earlier anchors in it."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

import msgspec

from findings.anchors.capture.build import AnchorDraft, Anchorer
from findings.anchors.capture.context import ContextWriter
from findings.anchors.code.enclosing import Unit, fingerprint_of, nameless_words
from findings.anchors.code.files import Files
from findings.anchors.code.lookalikes import LookalikeFinder
from findings.anchors.code.old_code import OldCode, StoredText
from findings.anchors.code.resolve_place import lines_of, no_such_file, range_of, symbol_named, symbols_named
from findings.anchors.follow import Follower, SightingDraft
from findings.anchors.search.file_change import FileChange
from findings.anchors.search.tree_diff import TreeDiffs
from findings.anchors.stored.bodies import Code, Context
from findings.anchors.stored.file_index import FileIndex
from findings.anchors.stored.outline import Outline
from findings.model.anchor import Anchor, Excerpt, Sighting
from findings.model.bodies import Bodies, MemoryBodies, Ref
from findings.model.draft import Place
from findings.model.errors import FindingsError
from findings.model.tree import History, Tree
from findings.syntax.symbols import Symbol
from findings.workers import spread

Result = TypeVar("Result")
_Key = tuple[str, ...]

_MANY_FILES = 48
_MANY_ANCHORS = 600
"""With fewer files and anchors, the work takes less time than starting workers does."""
_KEPT = 64
"""How many recently used followers and stored texts stay in memory."""


class Locator:
    """Use one for each run. It reads and parses only the files that it needs."""

    def __init__(self, tree: Tree, bodies: Bodies, history: History | None = None) -> None:
        self._bodies = bodies
        self._files = Files(tree)
        self._file_index = FileIndex(tree, bodies)
        self._lookalikes = LookalikeFinder(self._files)
        self._contexts = ContextWriter(bodies, self._file_index, self._lookalikes)
        self._outlines: dict[Ref, Outline | None] = {}
        self._diffs = TreeDiffs(self._files, self._file_index, history)
        self._followers: dict[_Key, Follower] = {}
        self._in_order = lru_cache(_KEPT)(lambda paths: tuple(sorted(paths)))
        self._stored_text = lru_cache(_KEPT)(lambda ref, path: StoredText(bodies.get(ref, Code), path))

    def anchor(self, place: Place) -> Anchor:
        [anchor] = self.anchors([place])
        if isinstance(anchor, FindingsError):
            raise anchor
        return anchor

    def anchors(self, places: Sequence[Place]) -> list[Anchor | FindingsError]:
        """For each place: its anchor, or the reason why it cannot have one."""
        if not places:
            return []
        file_index = self._file_index.ref

        def draft_file(indexes: list[int], bodies: Bodies) -> list[AnchorDraft | FindingsError]:
            path = places[indexes[0]].path
            file = self._files.get(path)
            if file is None:
                return [no_such_file(path, self._files.tree.blobs)] * len(indexes)
            anchorer = Anchorer(file, bodies, file_index)
            drafts = [_draft_at(anchorer, places[index]) for index in indexes]
            if len(places) >= _MANY_ANCHORS:
                self._files.close(path)
            return drafts

        results = self._in_groups(((place.path,) for place in places), draft_file)
        drafts = [(result, None) for result in results if isinstance(result, AnchorDraft)]
        anchors = iter(self._contexts.complete(drafts))
        return [next(anchors) if isinstance(result, AnchorDraft) else result for result in results]

    def locate(self, wanted: Sequence[tuple[Anchor, str | None]]) -> list[Sighting]:
        """Where each anchor's code is now. Each anchor comes with the commit at which it was last seen."""
        changed = [self._old_code(anchor, commit) for anchor, commit in wanted if not self._is_intact(anchor)]
        sightings = iter(self._follow(changed) if changed else ())
        return [
            Sighting(anchor=anchor, how="the same file content")
            if self._is_intact(anchor)
            else next(sightings)
            for anchor, _ in wanted
        ]

    def _is_intact(self, anchor: Anchor) -> bool:
        return self._files.tree.blobs.get(anchor.path) == anchor.blob

    def _follow(self, olds: list[OldCode]) -> list[Sighting]:
        file_index = self._file_index.ref
        # Workers must not read the store, so everything that they need from it is read here.
        for ref in {old.context.file_index for old in olds}:
            self._file_index.since(ref)

        def follow_file(indexes: list[int], bodies: Bodies) -> list[SightingDraft]:
            group = [olds[index] for index in indexes]
            follower = Follower(FileChange(group[0], self._diffs), self._lookalikes, bodies, file_index)
            # These copies are freed with their tokens, so that a large run does not keep them all.
            stored = lru_cache(_KEPT)(lambda code: StoredText(code, group[0].anchor.path))
            return [follower.follow(old.sharing(stored(old.code if old.has_code else None))) for old in group]

        results = self._in_groups(map(_file_version, olds), follow_file)
        renewals = [(each.draft, old.context) for each, old in zip(results, olds, strict=True) if each.draft]
        anchors = iter(self._contexts.complete(renewals))
        return [each.completed(next(anchors)) if each.draft else each.sighting for each in results]

    def find_version(self, anchor: Anchor) -> Anchor | None:
        """The same version of the code under the same name, in the same file or in that file moved."""
        return self._find_in_place(anchor, lambda found: found.fingerprint == anchor.fingerprint)

    def find_flagged(self, anchor: Anchor) -> Anchor | None:
        """The flagged tokens, unchanged, in the same symbol. A copy that stood beside them does not count."""
        return self._find_in_place(anchor, lambda found: found.flagged == anchor.flagged)

    def find_edited(self, anchor: Anchor) -> Anchor | None:
        """Whatever the flagged code has become in the same symbol."""
        return self._find_in_place(anchor, lambda _: True)

    def _find_in_place(self, anchor: Anchor, accept: Callable[[Anchor], bool]) -> Anchor | None:
        if self._is_intact(anchor):
            return anchor
        old = self._old_code(anchor, None)
        key = _file_version(old)
        if key not in self._followers:
            if len(self._followers) == _KEPT:
                del self._followers[next(iter(self._followers))]
            change = FileChange(old, self._diffs)
            self._followers[key] = Follower(change, self._lookalikes, self._bodies, self._file_index.ref)
        draft = self._followers[key].in_place(old)
        if draft is None or not accept(draft.anchor):
            return None
        return self._contexts.complete_without_search(draft, old.context)

    def changed_since(self, anchor: Anchor, commit: str | None) -> tuple[str, ...]:
        """The paths that are new or changed since the anchor was made. All paths, if that is unknown."""
        paths = self._diffs.since(self._old_code(anchor, commit)).changed.paths
        edited = self._files.tree.blobs.get(anchor.path, anchor.blob) != anchor.blob
        return self._in_order(paths | {anchor.path} if edited and anchor.path not in paths else paths)

    def excerpt(self, anchor: Anchor) -> Excerpt | None:
        """The source that the anchor stored. None if it was redacted, or if the file was binary."""
        return self._old_code(anchor, None).excerpt()

    def source(self, path: str) -> str | None:
        file = self._files.get(path)
        return None if file is None or file.is_binary else file.text

    def symbols(self, path: str) -> list[Symbol]:
        file = self._files.get(path)
        return file.symbols if file else []

    def symbol_digest(self, path: str, name: str) -> str | None:
        """The fingerprint of a symbol with its decorators. If several have the name, it covers them all."""
        file = self._files.get(path)
        if file is None or not (symbols := symbols_named(file, name)):
            return None
        return fingerprint_of([word for symbol in symbols for word in nameless_words(file, Unit.of(symbol))])

    def _old_code(self, anchor: Anchor, commit: str | None) -> OldCode:
        context, outline = self._bodies.get(anchor.context, Context), None
        if context:
            if context.outline not in self._outlines:
                self._outlines[context.outline] = Outline.load(self._bodies, context.outline)
            outline = self._outlines[context.outline]
        return OldCode(anchor, commit, self._stored_text(anchor.code, anchor.path), context, outline)

    def _in_groups(
        self, keys: Iterable[_Key], task: Callable[[list[int], Bodies], list[Result]]
    ) -> list[Result]:
        """Groups the indexes of equal keys, and runs the task on each group, perhaps in a worker process.

        The results come back in the order of the keys, and the bodies that the tasks wrote are stored.
        """
        groups: dict[_Key, list[int]] = {}
        for index, key in enumerate(keys):
            groups.setdefault(key, []).append(index)

        def run(indexes: list[int]) -> tuple[list[Result], list[bytes]]:
            bodies = MemoryBodies()
            return task(indexes, bodies), list(bodies.pending.values())

        jobs = [groups[key] for key in sorted(groups)]
        results: dict[int, Result] = {}
        worthwhile = len(jobs) >= _MANY_FILES or sum(map(len, jobs)) >= _MANY_ANCHORS
        for indexes, (done, raws) in zip(jobs, spread(run, jobs, worthwhile=worthwhile), strict=True):
            results.update(zip(indexes, done, strict=True))
            for raw in raws:
                self._bodies.put(msgspec.Raw(raw))
        return [results[index] for index in range(len(results))]


def _file_version(old: OldCode) -> _Key:
    """Anchors with the same key were last seen in the same version of one file, in the same tree.

    The tree comes first, so that sorting puts the files that share a `TreeDiff` together.
    """
    outline = old.context.outline if old.outline else ""
    return old.commit or "", old.context.file_index, old.anchor.path, old.anchor.blob, outline


def _draft_at(anchorer: Anchorer, place: Place) -> AnchorDraft | FindingsError:
    file = anchorer.file
    try:
        if place.start_line is None and place.symbol is not None:
            symbol = symbol_named(file, place.symbol)
            return anchorer.asked(symbol.start, symbol.end, (symbol.start_line, symbol.end_line))
        if place.start_line is None or file.is_binary:
            return anchorer.whole_file()
        lines = lines_of(file, place)
        if file.is_opaque:
            return anchorer.whole_file(lines)
        return anchorer.asked(*range_of(file, place, lines), lines)
    except FindingsError as error:
        return error
