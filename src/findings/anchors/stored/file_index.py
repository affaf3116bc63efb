"""The paths and contents of a tree's files, stored as a trie of short hashes.

Comparing two indexes shows which files are new or changed, even when the old commit is not available.
Each node is a body, so two versions share every node except those above the files that differ.
"""

from collections.abc import Mapping
from functools import cached_property
from hashlib import blake2s

from msgspec import Struct

from findings.model.bodies import Bodies, Ref
from findings.model.tree import Tree

_PATH_BYTES, _BLOB_BYTES = 4, 3
"""How much is kept of the hash of a path, and of a blob id."""
_FILES_IN_LEAF = 40
_FAN_OUT = 8


def path_key(path: str) -> str:
    return blake2s(path.encode("utf-8", "surrogatepass"), digest_size=_PATH_BYTES).hexdigest()


def blob_key(blob: str) -> str:
    return blob[: 2 * _BLOB_BYTES]


class _IndexNode(Struct, frozen=True, omit_defaults=True):
    files: str = ""
    """In a leaf: the path key and blob key of each file, joined without separators."""
    children: list[Ref] = []


class TreeChange(Struct, frozen=True, dict=True):
    """How the current tree differs from an earlier one."""

    added: frozenset[str]
    edited: frozenset[str]
    removed: Mapping[str, str]
    """The blob key of each removed file, by its path key."""

    @cached_property
    def paths(self) -> frozenset[str]:
        return self.added | self.edited


class FileIndex:
    def __init__(self, tree: Tree, bodies: Bodies) -> None:
        self._tree = tree
        self._bodies = bodies
        self._files_under: dict[Ref, list[tuple[str, str]]] = {}
        self._differences: dict[Ref, TreeChange | None] = {}

    @cached_property
    def paths(self) -> dict[str, str]:
        """The current paths, by their keys."""
        return {path_key(path): path for path in self._tree.blobs}

    @cached_property
    def ref(self) -> Ref:
        """Stores the index of the current tree."""
        files = sorted((key, blob_key(self._tree.blobs[path])) for key, path in self.paths.items())
        return self._store(files, 1)

    def _store(self, files: list[tuple[str, str]], divisor: int) -> Ref:
        """`divisor` selects the digit of a path key that chooses the child at this depth."""
        if len(files) <= _FILES_IN_LEAF:
            ref = self._bodies.put(_IndexNode("".join(key + blob for key, blob in files)))
        else:
            shards: list[list[tuple[str, str]]] = [[] for _ in range(_FAN_OUT)]
            for file in files:
                shards[int(file[0], 16) // divisor % _FAN_OUT].append(file)
            ref = self._bodies.put(_IndexNode(children=[self._store(s, divisor * _FAN_OUT) for s in shards]))
        self._files_under[ref] = files
        return ref

    def since(self, earlier: Ref) -> TreeChange | None:
        """What changed since an earlier index. None if a part of that index is missing."""
        if earlier not in self._differences:
            self._differences[earlier] = self._compare(earlier)
        return self._differences[earlier]

    def _compare(self, earlier: Ref) -> TreeChange | None:
        now = dict(self._files_under[self.ref])
        files = self._read(earlier)
        if files is None:
            return None
        then = dict(files)
        differing = [key for key, _ in now.items() - then.items()]
        return TreeChange(
            frozenset(self.paths[key] for key in differing if key not in then),
            frozenset(self.paths[key] for key in differing if key in then),
            {key: then[key] for key in then.keys() - now.keys()},
        )

    def _read(self, root: Ref) -> list[tuple[str, str]] | None:
        files: list[tuple[str, str]] = []
        refs, seen = [root], set()
        while refs:
            ref = refs.pop()
            if ref in seen:
                continue
            seen.add(ref)
            if ref in self._files_under:
                files += self._files_under[ref]
            elif node := self._bodies.get(ref, _IndexNode):
                refs += node.children
                step, cut = 2 * (_PATH_BYTES + _BLOB_BYTES), 2 * _PATH_BYTES
                entries = (node.files[at : at + step] for at in range(0, len(node.files), step))
                files += [(entry[:cut], entry[cut:]) for entry in entries]
            else:
                return None
        return files
