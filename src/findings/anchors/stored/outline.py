"""A file's symbols and statements as short hashes, which later show what the file already contained."""

import struct
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeVar
from zlib import crc32

from msgspec import Struct

from findings.model.bodies import Bodies, Ref
from findings.syntax.source import Source
from findings.syntax.symbols import Symbol

Key = TypeVar("Key")

_ENTRY = struct.Struct(">HHHIH")
_LAYOUT = b" \t\n\f\v\\\"'(),;"
_CHUNK = 96
"""The usual number of entries in a body. A longer outline is split, so that versions share most of it."""
_SKETCH_SIZE = 24
_SEPARATORS = bytes(byte if chr(byte).isalnum() or byte == 95 or byte > 127 else 32 for byte in range(256))


def squeeze(text: str) -> bytes:
    """Removes the characters that formatters change. This is much faster than lexing, but keeps comments."""
    return text.encode().translate(None, _LAYOUT)


def words_of(text: str | bytes) -> list[bytes]:
    """The runs of letters, digits and underscores."""
    return (text.encode() if isinstance(text, str) else text).translate(_SEPARATORS).split()


def name_hash(name: str) -> int:
    """Returns 0 only for the empty name."""
    return crc32(name.encode()) % 0xFFFF + 1 if name else 0


def owner_of(name: str, own_name: str) -> str:
    return name.removesuffix(own_name).removesuffix(".")


class OutlineEntry(NamedTuple):
    """One symbol or statement. All fields but the size are hashes."""

    owner: int
    """The name of the enclosing symbol."""
    name: int
    """The symbol's own name, or 0 for a statement."""
    signature: int
    """The parameter list."""
    content: int
    """The text after the name, so renaming a symbol does not change it."""
    size: int

    @property
    def full_name(self) -> tuple[int, int]:
        return self.owner, self.name

    @property
    def identity(self) -> tuple[int, int, int]:
        """What stays the same while a symbol's body is edited. A statement has only its text."""
        return self.owner, self.name, self.signature if self.name else self.content


def symbol_entry(source: Source, symbol: Symbol) -> OutlineEntry:
    text = source.text
    content = squeeze(text[symbol.name_range[1] : symbol.end])
    return OutlineEntry(
        name_hash(owner_of(symbol.name, symbol.own_name)),
        name_hash(symbol.own_name or " "),
        crc32(squeeze(text[slice(*symbol.parameters)])) & 0xFFFF,
        crc32(content) & 0xFFFFFF,
        min(len(content), 0xFFFF),
    )


def statement_entry(owner: str | None, text: str) -> OutlineEntry:
    return OutlineEntry(name_hash(owner or ""), 0, 0, crc32(squeeze(text)) & 0xFFFFFF, 0)


def shared_symbols(old: list[OutlineEntry], new: list[OutlineEntry]) -> float:
    """The share of names and of bodies that two lists of symbols have in common, from 0 to 1."""
    names = Counter(entry.name for entry in old) & Counter(entry.name for entry in new)
    bodies = Counter(entry.content for entry in old) & Counter(entry.content for entry in new)
    shared = 0.7 * max(names.total(), bodies.total()) + 0.3 * min(names.total(), bodies.total())
    return 2 * shared / (len(old) + len(new)) if shared else 0.0


class _StoredOutline(Struct, frozen=True, omit_defaults=True):
    entries: bytes = b""
    parts: list[Ref] = []
    sketch: bytes = b""


class Outline:
    """Lists a file's symbols in order, and then its statements. A *position* is an index into that list."""

    def __init__(self, entries: list[OutlineEntry], sketch: frozenset[int]) -> None:
        self.entries = entries
        self.sketch = sketch
        """A sample of the file's words. It is kept only for a file with too few symbols to compare."""

    @classmethod
    def of(cls, source: Source) -> "Outline":
        entries = [symbol_entry(source, symbol) for symbol in source.symbols]
        for start, end in source.structure.statements:
            owner = source.symbol_around(start, end)
            entries.append(statement_entry(owner.name if owner else None, source.text[start:end]))
        return cls(entries, sketch_of(source.text) if len(source.symbols) < 2 else frozenset())

    @cached_property
    def identities(self) -> Counter[tuple[int, int, int]]:
        return Counter(entry.identity for entry in self.entries)

    @cached_property
    def by_name(self) -> dict[tuple[int, int], list[int]]:
        """Positions, by owner and own name."""
        return self._positions_by(lambda entry: entry.full_name)

    @cached_property
    def by_content(self) -> dict[int, list[int]]:
        return self._positions_by(lambda entry: entry.content)

    @cached_property
    def by_own_name(self) -> dict[int, list[int]]:
        return self._positions_by(lambda entry: entry.name)

    @cached_property
    def by_owner(self) -> dict[int, list[int]]:
        return self._positions_by(lambda entry: entry.owner)

    def _positions_by(self, key: Callable[[OutlineEntry], Key]) -> dict[Key, list[int]]:
        positions: dict[Key, list[int]] = {}
        for position, entry in enumerate(self.entries):
            positions.setdefault(key(entry), []).append(position)
        return positions

    def named(self, entry: OutlineEntry) -> list[OutlineEntry]:
        """The entries that have the same owner and own name as the given one."""
        return [self.entries[position] for position in self.by_name.get(entry.full_name, [])]

    def members(self, owner: int) -> list[OutlineEntry]:
        """The symbols directly inside an owner."""
        entries = (self.entries[position] for position in self.by_owner.get(owner, []))
        return [entry for entry in entries if entry.name]

    def neighbours(self, position: int) -> tuple[int, int]:
        """The names of the siblings before and after a symbol, or 0 where it has none."""
        siblings = self.by_owner[self.entries[position].owner]
        index = bisect_left(siblings, position)
        before = self.entries[siblings[index - 1]].name if index else 0
        after = self.entries[siblings[index + 1]].name if index + 1 < len(siblings) else 0
        return before, after

    def similarity(self, other: "Outline") -> float:
        """How much two files have in common, from 0 to 1."""
        if self.sketch and other.sketch:
            smallest = sorted(self.sketch | other.sketch)[:_SKETCH_SIZE]
            return len((self.sketch & other.sketch).intersection(smallest)) / len(smallest)
        return shared_symbols([e for e in self.entries if e.name], [e for e in other.entries if e.name])

    def store(self, bodies: Bodies) -> Ref:
        sketch = b"".join(value.to_bytes(2) for value in sorted(self.sketch))
        chunks: list[list[bytes]] = [[]]
        for entry in self.entries:
            # A symbol's name decides whether a chunk starts there, so editing its body changes one chunk.
            if len(chunks[-1]) > _CHUNK // 3 and (entry.name or entry.content) % (_CHUNK // 2) == 0:
                chunks.append([])
            chunks[-1].append(_ENTRY.pack(*entry))
        if len(self.entries) <= _CHUNK:
            return bodies.put(
                _StoredOutline(b"".join(entry for chunk in chunks for entry in chunk), sketch=sketch)
            )
        return bodies.put(
            _StoredOutline(parts=[bodies.put(_StoredOutline(b"".join(c))) for c in chunks], sketch=sketch)
        )

    @classmethod
    def load(cls, bodies: Bodies, ref: Ref) -> "Outline | None":
        stored = bodies.get(ref, _StoredOutline)
        if stored is None:
            return None
        parts = [stored, *(bodies.get(part, _StoredOutline) for part in stored.parts)]
        packed = b"".join(part.entries for part in parts if part)
        if None in parts or len(packed) % _ENTRY.size:
            return None
        sketch = frozenset(int.from_bytes(stored.sketch[i : i + 2]) for i in range(0, len(stored.sketch), 2))
        return cls([OutlineEntry(*fields) for fields in _ENTRY.iter_unpack(packed)], sketch)


def sketch_of(text: str) -> frozenset[int]:
    """The smallest hashes of the text's words. Their overlap estimates the overlap of two texts' words."""
    return frozenset(sorted({crc32(word) & 0xFFFF for word in set(words_of(text))})[:_SKETCH_SIZE])
