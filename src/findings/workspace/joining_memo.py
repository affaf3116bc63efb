"""Remembers the searches for other branches' code that found nothing, so that a run need not repeat them.

A search is repeated once the finding has a new observation, one of its files changes, or another file
gains lines that could be its code.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property

import msgspec
from msgspec import Struct

from findings.anchors.stored.outline import words_of
from findings.model.cache import Cache
from findings.model.ids import digest
from findings.model.record import FindingRecord
from findings.repo.checkout import Checkout
from findings.repo.versions import RECENT_COMMITS, RecentCommits
from findings.text.decoding import decode
from findings.workspace.joining_code import may_contain

_KEY = "fruitless searches 1 {}"
"""A change to what a search finds takes the next number."""
_MOST_CHANGED_FILES = 500


class _FruitlessSearch(Struct, frozen=True, array_like=True):
    observations: str
    """A digest of the finding's observations at the time."""
    paths: frozenset[str]
    words: tuple[frozenset[bytes], ...]
    """The words in each version of the code that was looked for."""


class _SavedSearches(Struct, frozen=True):
    head: str | None = None
    uncommitted: dict[str, str | None] = {}
    """The blobs of the files that differed from `head`."""
    searches: dict[str, _FruitlessSearch] = {}


class FruitlessSearches:
    def __init__(self, checkout: Checkout, cache: Cache) -> None:
        self._checkout = checkout
        self._cache = cache
        self._key = _KEY.format(digest(str(checkout.repo.git_dir)))

    def has(self, search: str, record: FindingRecord) -> bool:
        known = self._searches.get(f"{search} {record.id}")
        return known is not None and known.observations == _digest(record)

    def add(
        self, search: str, record: FindingRecord, paths: Iterable[str], words: Iterable[frozenset[bytes]]
    ) -> None:
        self._searches[f"{search} {record.id}"] = _FruitlessSearch(
            _digest(record), frozenset(paths), tuple(words)
        )

    def save(self) -> None:
        """What a shallow clone finds changes as it fetches history, so it remembers nothing."""
        was_used = "_searches" in vars(self)
        if was_used and self._checkout.is_work_tree and not self._checkout.repo.shallow:
            memo = _SavedSearches(self._checkout.head, self._uncommitted, dict(self._searches))
            if memo != self._stored and (memo.searches or self._stored.searches):
                self._cache.put_many({self._key: msgspec.msgpack.encode(memo)})
                self._stored = memo

    @cached_property
    def _stored(self) -> _SavedSearches:
        try:
            return msgspec.msgpack.decode(
                self._cache.get_many([self._key]).get(self._key, b""), type=_SavedSearches
            )
        except msgspec.DecodeError:
            return _SavedSearches()

    @cached_property
    def _uncommitted(self) -> dict[str, str | None]:
        return {path: self._checkout.tree.blobs.get(path) for path in self._checkout.differing}

    @cached_property
    def _searches(self) -> dict[str, _FruitlessSearch]:
        """The stored searches on which the changes since then have no bearing."""
        changed = self._changed_paths() if self._stored.searches else None
        if changed is None or len(changed) > _MOST_CHANGED_FILES:
            return {}
        additions = [self._added_words(path) for path in changed]
        return {
            key: search
            for key, search in self._stored.searches.items()
            if search.paths.isdisjoint(changed)
            and not any(may_contain(added, words) for added in additions for words in search.words)
        }

    def _added_words(self, path: str) -> frozenset[bytes]:
        """The words in the lines that a file has gained since the commit at which the memo was saved."""
        checkout = self._checkout
        found = self._stored.head and checkout.objects.look_up(f"{self._stored.head}:{path}")
        before = Counter(decode(found[1] if found else b"").split("\n"))
        after = Counter(decode(checkout.tree.read(path) or b"").split("\n"))
        return frozenset(words_of("\n".join(after - before)))

    def _changed_paths(self) -> Collection[str] | None:
        """The paths that any commit or edit has changed since the memo was saved. None if that is unknown."""
        then, head = self._stored, self._checkout.head
        paths = {path for path, _ in then.uncommitted.items() ^ self._uncommitted.items()}
        if then.head == head:
            return paths
        between = RecentCommits(self._checkout.repo, f"{then.head}...{head}")
        is_whole = 0 < len(between.parents) < RECENT_COMMITS and all(between.parents.values())
        return paths | between.edits.keys() if is_whole else None


def _digest(record: FindingRecord) -> str:
    return digest(record.proof, *(each.id or repr(each.file) for each in record.observations))
