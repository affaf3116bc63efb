"""Hashes, and the ids that are made from them."""

import base64
import hashlib
from collections.abc import Iterable

from findings.model.errors import FindingsError

_SHOWN_CANDIDATES = 8


def content_id(content: bytes) -> str:
    """The id of an event or a body: 128 bits of its SHA-256."""
    return hashlib.sha256(content).hexdigest()[:32]


def _joined(parts: Iterable[object]) -> bytes:
    return hashlib.sha256("\0".join(map(str, parts)).encode("utf-8", "surrogatepass")).digest()


def digest(*parts: object) -> str:
    """A short hash for comparing versions. Stored in events, so it must never change."""
    return _joined(parts)[:8].hex()


def short_id(prefix: str, *parts: object) -> str:
    """An id that people read and type, such as `F-7k3m5q2xw4td`."""
    return f"{prefix}-{base64.b32encode(_joined(parts)[:10]).decode().lower()[:12]}"


def canonical_prefix(typed: str, letter: str = "F") -> str:
    """Turns a typed id or prefix into its stored form. Letter case and the leading letter are optional."""
    text = typed.strip().lower().removeprefix(f"{letter.lower()}-")
    if not text:
        raise FindingsError(f"{typed!r} is not an id.", "Give the id, or its first few characters.")
    return f"{letter}-{text}"


def only_match(typed: str, matches: Iterable[str], noun: str = "finding") -> str:
    """Returns the only id that starts with what was typed, and raises if there is none or several."""
    found = sorted(set(matches))
    if not found:
        raise FindingsError(
            f"There is no {noun} {typed!r}.",
            "`findings list --all` shows the ids, and `findings sync` fetches those of other clones.",
        )
    if len(found) > 1:
        more = ", …" if len(found) > _SHOWN_CANDIDATES else ""
        raise FindingsError(
            f"{typed!r} is ambiguous: it is the start of {', '.join(found[:_SHOWN_CANDIDATES])}{more}.",
            "Type more of the id.",
        )
    return found[0]
