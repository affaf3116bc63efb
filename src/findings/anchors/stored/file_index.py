"""Which files a tree had, as a trie of short hashes. It tells what is new or changed without old commits.

Each node is a body, so two versions share every node but those above the files that differ.
"""

from collections.abc import Mapping
from functools import cached_property
from hashlib import blake2s

from msgspec import Struct

from findings.model.bodies import Bodies, Ref
from findings.model.tree import Tree

_PATH, _BLOB = 4, 3
"""Bytes kept of each hash."""
_LEAF = 40
_FAN_OUT = 8


def path_key(path: str) -> str:
    return blake2s(path.encode("utf-8", "surrogatepass"), digest_size=_PATH).hexdigest()


def blob_key(blob: str) -> str:
    return blob[: 2 * _BLOB]


class _Node(Struct, frozen=True, omit_defaults=True):
    files: str = ""
    children: list[Ref] = []


class Difference(Struct, frozen=True):
    """How today's tree differs from an earlier one."""

    added: frozenset[str]
    edited: frozenset[str]
    removed: Mapping[str, str]
    """Blob keys, by path key."""

    @property
    def paths(self) -> frozenset[str]:
        return self.added | self.edited


class Inventory:
    def __init__(self, tree: Tree, bodies: Bodies) -> None:
        self._tree = tree
        self._bodies = bodies
        self._files_under: dict[Ref, list[tuple[str, str]]] = {}
        self._differences: dict[Ref, Difference | None] = {}

    @cached_property
    def paths(self) -> dict[str, str]:
        """By their keys."""
        return {path_key(path): path for path in self._tree.blobs}

    @cached_property
    def ref(self) -> Ref:
        return self._store(
            sorted((key, blob_key(self._tree.blobs[path])) for key, path in self.paths.items()), 1
        )

    def _store(self, files: list[tuple[str, str]], divisor: int) -> Ref:
        if len(files) <= _LEAF:
            ref = self._bodies.put(_Node("".join(key + blob for key, blob in files)))
        else:
            shards: list[list[tuple[str, str]]] = [[] for _ in range(_FAN_OUT)]
            for file in files:
                shards[int(file[0], 16) // divisor % _FAN_OUT].append(file)
            ref = self._bodies.put(_Node(children=[self._store(s, divisor * _FAN_OUT) for s in shards]))
        self._files_under[ref] = files
        return ref

    def since(self, earlier: Ref) -> Difference | None:
        """None when a part of the earlier inventory is missing."""
        if earlier not in self._differences:
            self._differences[earlier] = self._compare(earlier)
        return self._differences[earlier]

    def _compare(self, earlier: Ref) -> Difference | None:
        now = dict(self._files_under[self.ref])
        files = self._read(earlier)
        if files is None:
            return None
        then = dict(files)
        differing = [key for key, _ in now.items() - then.items()]
        return Difference(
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
            elif node := self._bodies.get(ref, _Node):
                refs += node.children
                step, cut = 2 * (_PATH + _BLOB), 2 * _PATH
                entries = (node.files[at : at + step] for at in range(0, len(node.files), step))
                files += [(entry[:cut], entry[cut:]) for entry in entries]
            else:
                return None
        return files
