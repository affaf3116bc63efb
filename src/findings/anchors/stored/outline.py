"""A file's symbols and statements as short hashes: enough to tell later what was already there."""

import struct
from collections import Counter
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct

from findings.model.bodies import Bodies, Ref
from findings.syntax.source import Source
from findings.syntax.symbols import Symbol

_ENTRY = struct.Struct(">HHHIH")
_LAYOUT = b" \t\n\f\v\\\"'(),;"
_CHUNK = 96
"""The usual number of entries in a body. A longer outline is split, so that versions share most of it."""
_SKETCH = 24
_SEPARATORS = bytes(byte if chr(byte).isalnum() or byte == 95 or byte > 127 else 32 for byte in range(256))


def squeeze(text: str) -> bytes:
    """Text without what formatters change. Far cheaper than tokens, and comments count."""
    return text.encode().translate(None, _LAYOUT)


def words_of(text: str | bytes) -> list[bytes]:
    return (text.encode() if isinstance(text, str) else text).translate(_SEPARATORS).split()


def name_hash(name: str) -> int:
    """Never 0, which stands for no name."""
    return crc32(name.encode()) % 0xFFFF + 1 if name else 0


def owner_of(name: str, own_name: str) -> str:
    return name.removesuffix(own_name).removesuffix(".")


class OutlineEntry(NamedTuple):
    owner: int
    name: int
    """0 for a statement."""
    signature: int
    content: int
    """Of what follows the name."""
    size: int

    @property
    def identity(self) -> tuple[int, int, int]:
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


def kinship(old: list[OutlineEntry], new: list[OutlineEntry]) -> float:
    """From 0 to 1: how many names, and how many bodies, two lists of symbols share."""
    names = Counter(entry.name for entry in old) & Counter(entry.name for entry in new)
    bodies = Counter(entry.content for entry in old) & Counter(entry.content for entry in new)
    shared = 0.7 * max(names.total(), bodies.total()) + 0.3 * min(names.total(), bodies.total())
    return 2 * shared / (len(old) + len(new)) if shared else 0.0


class _Stored(Struct, frozen=True, omit_defaults=True):
    entries: bytes = b""
    parts: list[Ref] = []
    sketch: bytes = b""


class Outline:
    """The symbols in their order, then the statements."""

    def __init__(self, entries: list[OutlineEntry], sketch: frozenset[int]) -> None:
        self.entries = entries
        self.sketch = sketch
        """A sample of the file's words, for a file with few symbols."""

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
        """Positions, by owner and name."""
        positions: dict[tuple[int, int], list[int]] = {}
        for position, entry in enumerate(self.entries):
            positions.setdefault(entry[:2], []).append(position)
        return positions

    def likeness(self, other: "Outline") -> float:
        """From 0 to 1: how much two files have in common."""
        if self.sketch and other.sketch:
            smallest = sorted(self.sketch | other.sketch)[:_SKETCH]
            return len((self.sketch & other.sketch).intersection(smallest)) / len(smallest)
        return kinship([e for e in self.entries if e.name], [e for e in other.entries if e.name])

    def store(self, bodies: Bodies) -> Ref:
        sketch = b"".join(value.to_bytes(2) for value in sorted(self.sketch))
        chunks: list[list[bytes]] = [[]]
        for entry in self.entries:
            # Cuts depend on names alone, so an edit changes one chunk.
            if len(chunks[-1]) > _CHUNK // 3 and (entry.name or entry.content) % (_CHUNK // 2) == 0:
                chunks.append([])
            chunks[-1].append(_ENTRY.pack(*entry))
        if len(self.entries) <= _CHUNK:
            return bodies.put(_Stored(b"".join(entry for chunk in chunks for entry in chunk), sketch=sketch))
        return bodies.put(_Stored(parts=[bodies.put(_Stored(b"".join(c))) for c in chunks], sketch=sketch))

    @classmethod
    def load(cls, bodies: Bodies, ref: Ref) -> "Outline | None":
        stored = bodies.get(ref, _Stored)
        if stored is None:
            return None
        parts = [stored, *(bodies.get(part, _Stored) for part in stored.parts)]
        packed = b"".join(part.entries for part in parts if part)
        if None in parts or len(packed) % _ENTRY.size:
            return None
        sketch = frozenset(int.from_bytes(stored.sketch[i : i + 2]) for i in range(0, len(stored.sketch), 2))
        return cls([OutlineEntry(*fields) for fields in _ENTRY.iter_unpack(packed)], sketch)


def sketch_of(text: str) -> frozenset[int]:
    """The smallest hashes of the text's words: two texts share about as many of these as of their words."""
    return frozenset(sorted({crc32(word) & 0xFFFF for word in set(words_of(text))})[:_SKETCH])
