"""Bodies: free text and code, stored once by hash and apart from the events that name them."""

import re
from typing import Protocol, TypeVar

import msgspec

from findings.model.ids import content_id

T = TypeVar("T")

Ref = str
"""`@` and a body's id. Any JSON string of that form, in an event or in a body, names a body."""

_REF = re.compile(rb'"(@[0-9a-f]{32})"')
_encode = msgspec.json.Encoder(order="deterministic").encode


def ref_of(raw: bytes) -> Ref:
    return "@" + content_id(raw)


def refs_in(raw: bytes) -> list[Ref]:
    """The bodies that an encoded event or body names. This also works for later formats."""
    return [ref.decode() for ref in _REF.findall(raw)]


class Bodies(Protocol):
    def put(self, value: object) -> Ref:
        """Keeps a JSON value or a struct. It is written to the store once an appended event names it."""
        ...

    def get(self, ref: Ref | None, shape: type[T]) -> T | None:
        """The body, or None when it was redacted, never arrived, or has another shape."""
        ...


class MemoryBodies:
    """Bodies that are not stored yet."""

    def __init__(self) -> None:
        self.pending: dict[Ref, bytes] = {}
        self._refs: dict[bytes, Ref] = {}
        """Many events name the same body. They then share one string, and it is hashed once."""

    def put(self, value: object) -> Ref:
        raw = _encode(value)
        if raw not in self._refs:
            self._refs[raw] = ref_of(raw)
        ref = self._refs[raw]
        self.pending.setdefault(ref, raw)
        return ref

    def raw(self, ref: Ref) -> bytes | None:
        return self.pending.get(ref)

    def get(self, ref: Ref | None, shape: type[T]) -> T | None:
        raw = self.raw(ref) if ref else None
        if raw is None:
            return None
        try:
            return msgspec.json.decode(raw, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return None
