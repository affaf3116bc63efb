"""What differs between the current tree and an earlier one. The anchors of all files share this."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

from findings.anchors.code.files import File, Files, family_of
from findings.anchors.code.old_code import OldCode
from findings.anchors.compare.word_index import WordIndex
from findings.anchors.stored.file_index import FileIndex, TreeChange, blob_key, path_key
from findings.anchors.stored.outline import Outline, words_of
from findings.model.tree import History, Tree

_PATHS_COMPARED = 120
_KEPT_DIFFS = 8


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def without_suffix(path: str) -> str:
    return path.rsplit(".", 1)[0]


def path_similarity(one: str, other: str) -> float:
    """From 0 to 1. The files' names count for more than their folders."""
    from findings.anchors.compare.similarity import ratio, terms

    names = ratio(terms([without_suffix(file_name(one))]), terms([without_suffix(file_name(other))]))
    folders = ratio(terms([one.rpartition("/")[0]]), terms([other.rpartition("/")[0]]))
    return 0.7 * names + 0.3 * folders


def _path_words(path: str) -> list[bytes]:
    """Whole names, and the parts of names, so that `OrderList.java` shares a word with `order_table.py`."""
    from findings.anchors.compare.similarity import terms

    return [*words_of(path), *(b"%d" % ord(term) for term in terms([path]))]


class PathIndex:
    """Finds the paths that are most similar to a given one."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = sorted(paths)
        self._index = WordIndex(self.paths, _path_words)

    def like(self, path: str) -> list[str]:
        if len(self.paths) <= _PATHS_COMPARED:
            return self.paths
        return self._index.shortlist(set(_path_words(path)), _PATHS_COMPARED)

    def nearest(self, path: str) -> str | None:
        return max(self.like(path), key=lambda other: path_similarity(other, path), default=None)


_NO_PATHS = PathIndex(())


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, PathIndex]:
    groups: dict[str, list[str]] = {}
    for key, path in pairs:
        groups.setdefault(key, []).append(path)
    return {key: PathIndex(paths) for key, paths in groups.items()}


def _compare(earlier: Mapping[str, str], now: Mapping[str, str]) -> TreeChange:
    differing = [path for path, _ in now.items() - earlier.items()]
    return TreeChange(
        frozenset(path for path in differing if path not in earlier),
        frozenset(path for path in differing if path in earlier),
        {path_key(path): blob_key(earlier[path]) for path in earlier.keys() - now.keys()},
    )


class TreeDiff:
    """Combines two sources, either of which may be missing: the stored file index, and the old commit.

    `committed` says whether the old commit has the anchored version of the file. If it does not, the
    anchor was made on uncommitted code, and its file index is more recent than the commit.
    """

    def __init__(
        self, files: Files, indexed: TreeChange | None, old_tree: Tree | None, committed: bool
    ) -> None:
        self._files = files
        self._indexed = indexed
        self.old_tree = old_tree
        self._committed = committed
        self._blobs = files.tree.blobs
        self._old_files = Files(old_tree) if old_tree else None
        self._sources: dict[str, str] = {}
        self._outlines: dict[str, Outline | None] = {}
        self._rewritten: dict[object, WordIndex[str]] = {}
        self._added: dict[object, PathIndex] = {}

    @cached_property
    def changed(self) -> TreeChange:
        """With neither source, every file counts as edited."""
        indexed = self._indexed
        if self.old_tree is None or (indexed and not self._committed):
            return indexed or TreeChange(frozenset(), frozenset(self._blobs), {})
        by_git = _compare(self.old_tree.blobs, self._blobs)
        if indexed is None:
            return by_git
        added = by_git.added & indexed.added
        return TreeChange(added, (by_git.paths & indexed.paths) - added, by_git.removed)

    @cached_property
    def removed_blobs(self) -> Counter[str]:
        """How many removed files had each content, by its blob key."""
        return Counter(self.changed.removed.values())

    @cached_property
    def _changed_by_blob(self) -> dict[str, PathIndex]:
        return _grouped((blob_key(self._blobs[path]), path) for path in self.changed.paths)

    def changed_with_blob(self, blob: str) -> PathIndex:
        """The new and edited files that have this content."""
        return self._changed_by_blob.get(blob_key(blob), _NO_PATHS)

    def _with_new_content(self, paths: Iterable[str], family: object) -> list[str]:
        """Leaves out files of other families, and files that were only moved."""
        return sorted(
            path
            for path in paths
            if family_of(path) == family and blob_key(self._blobs[path]) not in self.removed_blobs
        )

    def rewritten(self, family: object) -> WordIndex[str]:
        """The files of a family that have new content, indexed by the words in them."""
        if family not in self._rewritten:
            paths = self._with_new_content(self.changed.paths, family)
            self._rewritten[family] = WordIndex(paths, self._files.vocabulary)
        return self._rewritten[family]

    def added(self, family: object) -> PathIndex:
        """The new files of a family, except those that were only moved."""
        if family not in self._added:
            self._added[family] = PathIndex(self._with_new_content(self.changed.added, family))
        return self._added[family]

    @cached_property
    def _added_by_stem(self) -> dict[str, PathIndex]:
        return _grouped((without_suffix(path), path) for path in self.changed.added)

    def added_with_other_suffix(self, path: str) -> list[str]:
        return self._added_by_stem.get(without_suffix(path), _NO_PATHS).paths

    @cached_property
    def _removed_paths(self) -> list[str]:
        """The file index has only hashes, so the paths are known only from the old commit."""
        return sorted(self.old_tree.blobs.keys() - self._blobs.keys()) if self.old_tree else []

    @cached_property
    def _removed_by_name(self) -> dict[str, PathIndex]:
        return _grouped((file_name(path), path) for path in self._removed_paths)

    @cached_property
    def _removed_by_blob(self) -> dict[str, PathIndex]:
        blobs = self.old_tree.blobs if self.old_tree else {}
        return _grouped((blobs[path], path) for path in self._removed_paths)

    def removed_with_blob(self, blob: str) -> PathIndex:
        return self._removed_by_blob.get(blob, _NO_PATHS)

    def earlier_path(self, path: str) -> str | None:
        """A current file's path in the old commit. A new file is matched to a removed one of its name."""
        if self.old_tree is None:
            return None
        if path in self.old_tree.blobs:
            return path
        if path not in self._sources:
            self._sources[path] = self._removed_by_name.get(file_name(path), _NO_PATHS).nearest(path) or ""
        return self._sources[path] or None

    def earlier(self, path: str) -> File | None:
        """A current file as it was in the old commit, if git still has that."""
        source = self.earlier_path(path)
        return self._old_files.get(source) if self._old_files and source else None

    def outline(self, path: str) -> Outline | None:
        """The outline of a current file. It is small, and is kept after the file leaves the cache."""
        if path not in self._outlines:
            file = self._files.get(path)
            self._outlines[path] = file.outline if file else None
        return self._outlines[path]


class TreeDiffs:
    """Provides the `TreeDiff` for each anchor, and keeps the most recent ones."""

    def __init__(self, files: Files, file_index: FileIndex, history: History | None) -> None:
        self.files = files
        self.history = history
        self._file_index = file_index
        self._diffs: dict[tuple[str, str | None, bool], TreeDiff] = {}

    def by_file_index(self, old: OldCode) -> TreeChange | None:
        """The changes according to the anchor's stored file index alone."""
        ref = old.context.file_index
        return self._file_index.since(ref) if ref else None

    def since(self, old: OldCode) -> TreeDiff:
        old_tree = self.history.tree_at(old.commit) if self.history and old.commit else None
        committed = old_tree is not None and old_tree.blobs.get(old.anchor.path) == old.anchor.blob
        key = old.context.file_index, old.commit, committed
        if key not in self._diffs:
            if len(self._diffs) == _KEPT_DIFFS:
                del self._diffs[next(iter(self._diffs))]
            self._diffs[key] = TreeDiff(self.files, self.by_file_index(old), old_tree, committed)
        return self._diffs[key]
