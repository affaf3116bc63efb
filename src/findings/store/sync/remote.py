"""Fetch, take the union, push.

A sync works out what the remote holds from the remote's current files, never from earlier pushes.
So any clone restores a remote that was wiped or rewound.
"""

import random
import re
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from findings.model.bodies import Ref
from findings.model.errors import FindingsError
from findings.repo.bare import GitError
from findings.repo.mirror import Mirror
from findings.repo.remote import Remote
from findings.store import erasure
from findings.store.redactions import Redactions
from findings.store.store import Store
from findings.store.sync.exchange import Bundle, Flaw, ingest_parts, shareable
from findings.store.sync.log_files import MARKER, MARKER_TEXT, is_log_file, read_file, write_files
from findings.text.printable import counted

PART_BYTES = 24_000_000
_ATTEMPTS = 60
_LONGEST_PAUSE = 5.0
_LOCKED = re.compile(r"cannot lock ref|failed to (lock|update ref)|unable to (lock|update)", re.I).search
_ATTEMPTS_AT_A_LOCK = 5


def set_aside(store: Store) -> list[Flaw]:
    """The flawed events and bodies that the last sync found on the remote."""
    return [Flaw(*row) for row in store.database.query("SELECT id, reason FROM set_aside ORDER BY id")]


def remotes_holding(store: Store, ids: set[str]) -> list[str]:
    """The names of the remotes that had any of these events or bodies when they were last seen."""
    rows = store.database.query("SELECT remote, ids FROM remote_files")
    return sorted({remote for remote, held in rows if not ids.isdisjoint(held.split())})


def unsent(store: Store) -> Bundle:
    """The events and bodies that no remote had at its last sync."""
    rows = store.database.query("SELECT ids FROM remote_files")
    return shareable(store, known={key for (ids,) in rows for key in ids.split()})


class _FileReader:
    """Reads the log's files a few at a time, so that a long log is never in memory as a whole."""

    def __init__(self, files: Iterable[tuple[str, bytes]], progress: Callable[[int], None]) -> None:
        self._files = files
        self._progress = progress
        self.bodies: dict[Ref, bytes] = {}
        self.flaws: list[Flaw] = []
        self.ids: dict[str, list[str]] = {}
        """The ids in each file, by its blob."""
        self.flawed: set[str] = set()
        """The blobs of the files with flaws."""
        self.copies: Counter[str] = Counter()
        """In how many parts each event is. One part can hold an altered copy, and another an intact one."""

    def parts(self) -> Iterator[dict[str, bytes]]:
        part, size = Bundle({}, self.bodies), 0
        for blob, content in self._files:
            if size >= PART_BYTES:
                self._progress(len(self.ids))
                self.copies.update(part.events.keys())
                yield part.events
                part.events.clear()
                size = 0
            before = len(self.flaws)
            self.ids[blob] = read_file(content, part, self.flaws)
            size += len(content)
            if len(self.flaws) > before:
                self.flawed.add(blob)
        self.copies.update(part.events.keys())
        yield part.events


class Sync:
    def __init__(
        self, store: Store, mirror: Mirror, remote: Remote, progress: Callable[[str, int, int], None]
    ) -> None:
        self._store = store
        self._mirror = mirror
        self._remote = remote
        self._progress = progress
        self._tip: str | None = None
        self._files: dict[str, str] = {}
        self._known: set[str] = set()
        """The ids that the remote holds intact."""
        self.received = self.newer = self.sent = 0
        self.rewritten = False
        self.flaws: list[Flaw] = []

    def pull(self) -> None:
        try:
            self._tip = self._mirror.fetch()
        except GitError as error:
            raise FindingsError(
                f"The findings on {self._remote.name} could not be fetched: {error.message}.",
                "Check the network, the remote's URL and your access to it, as for `git fetch`.",
            ) from None
        self._files = self._mirror.files(self._tip) if self._tip else {}
        self._refuse_code()
        self._take(self._remembered())
        if self._lacks_a_redaction():
            erasure.note_leftovers(self._store)

    def push(self) -> None:
        """Call it after `pull`. If another clone pushes first, this takes its events and tries again."""
        locked = 0
        for attempt in range(_ATTEMPTS):
            started, expected = time.monotonic(), self._tip
            try:
                return self._push_once()
            except GitError as error:
                # The pause grows with the length of an attempt, because longer attempts collide more often.
                spread = (time.monotonic() - started + 0.1) * 2 ** min(attempt + 1, 5)
                time.sleep(random.uniform(0, min(spread, _LONGEST_PAUSE)))
                self.pull()
                if self._tip == expected:
                    locked += 1
                    if not _LOCKED(error.message) or locked >= _ATTEMPTS_AT_A_LOCK:
                        raise self._refusal(error) from None
        raise FindingsError(
            f"Other clones pushed to {self._remote.name} first, {_ATTEMPTS} times in a row.",
            "Nothing is lost; run `findings sync` again.",
        )

    def _refuse_code(self) -> None:
        """A misspelt `sync.ref` must never add to a branch of code, let alone rewrite it."""
        foreign = MARKER not in self._files and not all(map(is_log_file, self._files))
        if foreign and not self._remote.ref.startswith("refs/findings/"):
            raise FindingsError(
                f"{self._remote.ref} on {self._remote.name} holds something other than a log of findings.",
                "Set `sync.ref` to a ref of its own.",
            )

    def _refusal(self, error: GitError) -> FindingsError:
        hint = "The remote's findings were fetched. If you may not push, use `findings sync --pull-only`."
        if self.rewritten:
            hint = (
                "The remote still holds redacted text. Erasing it rewrites the ref's history, "
                f"so allow one forced push to {self._remote.ref}, and run `findings sync` again."
            )
        return FindingsError(
            f"The findings could not be pushed to {self._remote.name}: {error.message}.", hint
        )

    def _remembered(self) -> dict[str, str]:
        sql = "SELECT blob, ids FROM remote_files WHERE remote = ?"
        return dict(self._store.database.query(sql, (self._remote.name,)))

    def _take(self, remembered: Mapping[str, str]) -> dict[Ref, bytes]:
        """Ingests the remote's files that were not read before, and returns their bodies.

        A flawed file is read again each time.
        """
        blobs = [blob for path, blob in self._files.items() if is_log_file(path)]
        self._known = {key for blob in blobs for key in remembered.get(blob, "").split()}
        unread = [blob for blob in dict.fromkeys(blobs) if blob not in remembered]
        files = _FileReader(
            self._mirror.read(unread),
            lambda done: self._progress(f"Receiving, {done} of {len(unread)} files", 0, 1),
        )
        with self._store.database.writing() as connection:
            taken = ingest_parts(self._store, files.parts(), files.bodies)
            files.copies.update(files.bodies.keys())
            files.copies.subtract(each.id for each in taken.set_aside)
            self._known.update(key for key, intact in files.copies.items() if intact > 0)
            flaws, read, flawed = files.flaws, files.ids, files.flawed
            flaws += taken.set_aside
            doubted = {each.id for each in flaws}
            flawed |= {blob for blob, ids in read.items() if not doubted.isdisjoint(ids)}
            self._remember({blob: read[blob] for blob in read.keys() - flawed}, remembered.keys() - blobs)
            self.flaws = list({each.id: each for each in flaws if each.id not in self._known}.values())
            connection.execute("DELETE FROM set_aside")
            connection.executemany(
                "INSERT INTO set_aside VALUES (?, ?)", ((each.id, each.reason) for each in self.flaws)
            )
            if taken.redactions and not self._mirror.is_new:
                erasure.note_leftovers(self._store)
        self.received += taken.events
        self.newer += taken.newer
        return files.bodies

    def _remember(self, files: Mapping[str, list[str]], gone: Collection[str] = ()) -> None:
        name = self._remote.name
        with self._store.database.writing() as connection:
            connection.executemany(
                "DELETE FROM remote_files WHERE remote = ? AND blob = ?", ((name, blob) for blob in gone)
            )
            connection.executemany(
                "INSERT OR REPLACE INTO remote_files VALUES (?, ?, ?)",
                ((name, blob, " ".join(ids)) for blob, ids in files.items()),
            )

    def _lacks_a_redaction(self) -> bool:
        return bool(self._files) and not Redactions.read(self._store.database).events.keys() <= self._known

    def _without_the_redacted(self) -> Bundle | None:
        """The whole log to replace the remote's with, if the remote holds a redacted body.

        The remote's log is read in full first, because a new finding may need a body that we erased.
        """
        if not self._lacks_a_redaction():
            return None
        theirs, ours = self._take({}), shareable(self._store)
        holds_erased_bodies = not theirs.items() <= ours.bodies.items()
        return ours if self.flaws or holds_erased_bodies else None

    def _push_once(self) -> None:
        whole = self._without_the_redacted()
        self.rewritten = whole is not None
        bundle = whole or shareable(self._store, known=self._known, thorough=bool(self.flaws))
        written = {path: (content, ids) for path, content, ids in write_files(bundle)}
        if not written:
            return
        files = {path: content for path, (content, _) in written.items()}
        sent = len(bundle.events.keys() - self._known)
        parent = None if whole else self._tip
        commit = self._mirror.commit(
            parent, {MARKER: MARKER_TEXT, **files}, f"Add {counted(sent, 'event')}\n"
        )
        self._mirror.push(commit, self._tip)
        self.sent = sent
        blobs = self._mirror.files(commit)
        self._remember({blobs[path]: ids for path, (_, ids) in written.items()})
