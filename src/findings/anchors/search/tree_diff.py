"""What differs between today's tree and the one in which an anchor was last seen."""

from collections.abc import Mapping
from functools import cached_property

from findings.anchors.code.files import File, Files, family_of
from findings.anchors.code.old_code import OldCode
from findings.anchors.stored.file_index import Difference, Inventory, blob_key, path_key
from findings.anchors.stored.outline import Outline
from findings.model.tree import History, Tree

_SAME_FILE = 0.5
_CLEAR_LEAD = 0.1
_MAX_COMPARED = 60
"""New files that are parsed in search of one that moved."""


def difference_from(earlier: Mapping[str, str], now: Mapping[str, str]) -> Difference:
    differing = [path for path, _ in now.items() - earlier.items()]
    return Difference(
        frozenset(path for path in differing if path not in earlier),
        frozenset(path for path in differing if path in earlier),
        {path_key(path): blob_key(earlier[path]) for path in earlier.keys() - now.keys()},
    )


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def path_likeness(one: str, other: str) -> float:
    from findings.anchors.compare.similarity import ratio, terms

    names = ratio(terms([_name(one).rsplit(".", 1)[0]]), terms([_name(other).rsplit(".", 1)[0]]))
    return 0.7 * names + 0.3 * ratio(terms([one.rpartition("/")[0]]), terms([other.rpartition("/")[0]]))


class Changes:
    """Shared by the anchors that were last seen in one version of one file."""

    def __init__(self, trail: OldCode, files: Files, inventory: Inventory, history: History | None) -> None:
        self.path = trail.anchor.path
        self.outline = trail.outline
        self._trail = trail
        self._files = files
        self._inventory = inventory
        self._history = history
        self._earlier: dict[str, File | None] = {}

    @cached_property
    def old_tree(self) -> Tree | None:
        commit = self._trail.commit
        return self._history.tree_at(commit) if self._history and commit else None

    @cached_property
    def difference(self) -> Difference:
        blobs, ref = self._files.tree.blobs, self._trail.context.inventory
        noted = self._inventory.since(ref) if ref else None
        # The anchor may be of uncommitted code; then its commit is older than its inventory.
        if self.old_tree and (noted is None or self.old_tree.blobs.get(self.path) == self._trail.anchor.blob):
            known = difference_from(self.old_tree.blobs, blobs)
            if noted is None:
                return known
            added = known.added & noted.added
            return Difference(added, (known.paths & noted.paths) - added, known.removed)
        return noted or Difference(frozenset(), frozenset(blobs), {})

    @cached_property
    def related(self) -> list[str]:
        """The other new and edited files to which this one's code can have moved."""
        family, blobs = family_of(self.path), self._files.tree.blobs
        others = {blob for key, blob in self.difference.removed.items() if key != path_key(self.path)}
        others.discard(blob_key(self._trail.anchor.blob))
        return sorted(
            path
            for path in self.difference.paths
            if path != self.path and family_of(path) == family and blob_key(blobs[path]) not in others
        )

    @cached_property
    def original(self) -> File | None:
        """The anchor's own file as it was, if git still has it."""
        blob = self._trail.anchor.blob
        data = self._history.read_blob(blob) if self._history else None
        return None if data is None else File(self.path, blob, data)

    def earlier(self, path: str) -> File | None:
        """Another file as it was, if git still has it; for a new file, the removed one of its name."""
        if path not in self._earlier:
            tree, source = self.old_tree, path
            if tree and path not in tree.blobs:
                namesakes = [other for other in self.removed_paths if _name(other) == _name(path)]
                source = max(namesakes, key=lambda other: path_likeness(other, path), default=path)
            data = tree.read(source) if tree else None
            self._earlier[path] = (
                File(source, tree.blobs[source], data) if tree and data is not None else None
            )
        return self._earlier[path]

    @cached_property
    def removed_paths(self) -> list[str]:
        """Known only with history."""
        return sorted(self.old_tree.blobs.keys() - self._files.tree.blobs.keys()) if self.old_tree else []

    @cached_property
    def successor(self) -> File | None:
        """The anchor's file as it is now, wherever that is."""
        if self.path in self._files.tree.blobs:
            file = self._files.get(self.path)
            return (file and self._displaced(file)) or file
        ranked = self.candidates
        if (
            not ranked
            or ranked[0][0] < _SAME_FILE
            or (ranked[1:] and ranked[0][0] - ranked[1][0] < _CLEAR_LEAD)
        ):
            return None
        return self._files.get(ranked[0][1])

    def _displaced(self, file: File) -> File | None:
        """Where the anchor's file went, if another file was renamed onto its path."""
        outline, ref = self.outline, self._trail.context.inventory
        noted = self._inventory.since(ref) if ref else None
        if not (outline and noted and noted.removed and noted.added) or outline.likeness(file.outline) >= 0.4:
            return None
        names = {entry[:2] for entry in outline.entries if entry.name}
        # What is left after a split is still all ours; a stranger is not.
        if 2 * sum(entry[:2] in names for entry in file.outline.entries) >= len(file.symbols):
            return None
        return (
            self._files.get(self.candidates[0][1])
            if self.candidates and self.candidates[0][0] >= 0.8
            else None
        )

    @cached_property
    def candidates(self) -> list[tuple[float, str]]:
        """The files that the anchor's file may have become, best first, with their scores."""
        blobs, blob = self._files.tree.blobs, self._trail.anchor.blob
        pool = self.difference.added or (self.difference.edited if not self.difference.removed else ())
        if equal := [path for path in pool if blobs[path] == blob]:
            return self._equal_files(equal)
        if self.outline is None:
            return []
        related = set(self.related)
        # A file may change its language as it moves, as from `.js` to `.ts` or `.txt` to `.md`.
        stem = self.path.rsplit(".", 1)[0]
        paths = [path for path in self.difference.added if path in related or path.rsplit(".", 1)[0] == stem]
        nearest = sorted(((path_likeness(self.path, path), path) for path in paths), reverse=True)
        scored = [
            (self._score(self.outline, path, nearness), path) for nearness, path in nearest[:_MAX_COMPARED]
        ]
        return sorted((pair for pair in scored if pair[0] > _SAME_FILE / 2), reverse=True)

    def _equal_files(self, paths: list[str]) -> list[tuple[float, str]]:
        """Of several files with the same bytes, the path tells; a twin that moved is none of ours."""
        alike = sum(blob == blob_key(self._trail.anchor.blob) for blob in self.difference.removed.values())
        if alike > len(paths):
            paths = [path for path in paths if _name(path) == _name(self.path) and self._is_nearest(path)]
        return sorted(((1 + 4 * path_likeness(self.path, path), path) for path in paths), reverse=True)

    def _is_nearest(self, path: str) -> bool:
        blob, tree = self._trail.anchor.blob, self.old_tree
        twins = [other for other in self.removed_paths if tree and tree.blobs[other] == blob]
        return max(twins, key=lambda other: path_likeness(other, path), default=None) == self.path

    def _score(self, outline: Outline, path: str, nearness: float) -> float:
        file = self._files.get(path)
        if file is None:
            return 0.0
        earlier = self.earlier(path)
        if earlier and earlier.path != self.path:
            return 0.0
        content = outline.likeness(file.outline)
        return content + 0.3 * nearness + 0.1 * (_name(path) == _name(self.path)) - 0.1 if content else 0.0
