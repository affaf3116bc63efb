"""Parses the YAML of rule files once: the pack alone would take a twentieth of every run."""

from contextlib import suppress
from typing import Any

import msgspec

from findings.model.cache import Cache
from findings.model.ids import content_id

_KEY = "yaml 1 {}"
"""A change to how YAML is read takes the next number."""


class Parser:
    def __init__(self, cache: Cache | None) -> None:
        self._cache = cache
        self._new: dict[str, bytes] = {}

    def documents(self, text: str, name: str) -> list[Any]:
        key = _KEY.format(content_id(text.encode(errors="surrogatepass")))
        if self._cache is not None and (known := self._cache.get_many([key]).get(key)):
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                return msgspec.msgpack.decode(known, type=list[Any])
        from findings.text.safe_yaml import load_documents

        documents = load_documents(text, name)
        # YAML has values that would come back as others, such as sets and huge numbers.
        with suppress(TypeError, ValueError, OverflowError, msgspec.DecodeError):
            if msgspec.msgpack.decode(raw := msgspec.msgpack.encode(documents)) == documents:
                self._new[key] = raw
        return documents

    def keep(self) -> None:
        if self._cache is not None:
            self._cache.put_many(self._new)
