"""The paths and contents of a tree's files, stored as a trie of short hashes.

Comparing two indexes shows which files are new or changed, even when the old commit is not available.
Each node is a body, so two versions share every node except those above the files that differ.
"""

from collections.abc import Container, Mapping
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
        self._nodes: dict[Ref, _IndexNode] = {}
        """Those of the current tree."""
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
            node = _IndexNode("".join(map("".join, files)))
        else:
            shards: list[list[tuple[str, str]]] = [[] for _ in range(_FAN_OUT)]
            for file in files:
                shards[int(file[0], 16) // divisor % _FAN_OUT].append(file)
            node = _IndexNode(children=[self._store(shard, divisor * _FAN_OUT) for shard in shards])
        ref = self._bodies.put(node)
        self._nodes[ref] = node
        return ref

    def since(self, earlier: Ref) -> TreeChange | None:
        """What changed since an earlier index. None if a part of that index is missing."""
        if earlier not in self._differences:
            self._differences[earlier] = self._compare(earlier)
        return self._differences[earlier]

    def _compare(self, earlier: Ref) -> TreeChange | None:
        """Only the nodes that the two indexes do not share are read."""
        root = self.ref
        then, shared = self._read(earlier, self._nodes)
        now, _ = self._read(root, shared)
        if then is None or now is None:
            return None
        differing = [key for key, _ in now.items() - then.items()]
        return TreeChange(
            frozenset(self.paths[key] for key in differing if key not in then),
            frozenset(self.paths[key] for key in differing if key in then),
            {key: then[key] for key in then.keys() - now.keys()},
        )

    def _read(self, root: Ref, left_out: Container[Ref]) -> tuple[dict[str, str] | None, set[Ref]]:
        """The blob keys by path key, or None if a node is missing; and the nodes that it has left out."""
        files: dict[str, str] = {}
        refs, seen, skipped = [root], set(), set()
        step, cut = 2 * (_PATH_BYTES + _BLOB_BYTES), 2 * _PATH_BYTES
        while refs:
            ref = refs.pop()
            if ref in left_out:
                skipped.add(ref)
            elif ref not in seen:
                seen.add(ref)
                node = self._nodes.get(ref) or self._bodies.get(ref, _IndexNode)
                if node is None:
                    return None, skipped
                refs += node.children
                entries = (node.files[at : at + step] for at in range(0, len(node.files), step))
                files.update((entry[:cut], entry[cut:]) for entry in entries)
        return files, skipped
