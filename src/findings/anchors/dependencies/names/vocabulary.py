"""Which files have a word. Only hashes of the words are cached, since the words may be secrets."""

import sys
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from zlib import crc32

from findings.anchors.code.files import Files
from findings.model.cache import Cache
from findings.workers import spread

_HASH_BYTES = 4
_SHARD_SIZE = 2**28
"""A search reads only the hashes in one range of this size, which is a sixteenth of them."""
_WORTH_FORKING = 400


class Vocabulary:
    def __init__(self, files: Files, paths: Iterable[str], stored: Cache | None) -> None:
        def sorted_hashes(path: str) -> bytes:
            return array("I", sorted(map(crc32, set(files.words(path))))).tobytes()

        keys = {path: f"words {sys.byteorder} {files.tree.blobs[path]}" for path in paths}
        known = stored.get_many(keys.values()) if stored else {}
        unread = [path for path, key in keys.items() if key not in known]
        hashed = spread(sorted_hashes, unread, worthwhile=len(unread) > _WORTH_FORKING)
        new = {keys[path]: hashes for path, hashes in zip(unread, hashed, strict=True)}
        if stored:
            stored.put_many(new)
        known |= new
        self._paths = list(keys)
        self._hashes = [memoryview(known[key]).cast("I") for key in keys.values()]
        self._shard = cache(self._join_shard)

    def having(self, word: bytes) -> Iterator[str]:
        hashed = crc32(word)
        (joined, ends), needle = self._shard(hashed // _SHARD_SIZE), array("I", [hashed]).tobytes()
        start = 0
        while (found := joined.find(needle, start)) >= 0:
            start = found + 1
            if found % _HASH_BYTES == 0:
                index = bisect_right(ends, found)
                start = ends[index]
                yield self._paths[index]

    def _join_shard(self, number: int) -> tuple[bytes, list[int]]:
        """One search of all files' hashes is far quicker than one for each. The list says where each ends."""
        low, high = number * _SHARD_SIZE, (number + 1) * _SHARD_SIZE
        parts = [each[bisect_left(each, low) : bisect_left(each, high)] for each in self._hashes]
        return b"".join(parts), list(accumulate(part.nbytes for part in parts))
