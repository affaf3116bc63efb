"""The bare repository that fetches and pushes the log. A redaction deletes the whole folder."""

import os
import re
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from findings.model.errors import FindingsError
from findings.repo.bare import BareRepo, GitError, MirrorError
from findings.repo.git import Repo
from findings.repo.remote import Remote

_LOCK_WAIT_SECONDS = 600
_FETCHED = "refs/fetched/log"
_OUTGOING = "refs/outgoing/log"
_DAMAGE = re.compile(r"mirror\.git|corrupt|bad object|necessary objects|unresolved delta").search


@contextmanager
def exclusive(repo: Repo) -> Iterator[Path]:
    """Locks the mirror against other processes, and yields its folder.

    Version 0.1.0 may sync in the same clone. `ReadWriteLock` excludes that version too; `FileLock` does not.
    """
    from filelock import ReadWriteLock

    folder = repo.common_dir / "findings"
    with ExitStack() as held:
        try:
            lock = held.enter_context(closing(ReadWriteLock(folder / "mirror.lock", is_singleton=False)))
            lock.acquire_write(_LOCK_WAIT_SECONDS)
        except (OSError, ValueError, sqlite3.Error) as error:
            raise FindingsError(
                f"{folder / 'mirror.lock'} cannot be locked: {str(error).rstrip('.')}.",
                "Wait for the other `findings sync`, or check the folder's permissions.",
            ) from None
        yield folder / "mirror.git"


class Mirror(BareRepo):
    def __init__(self, repo: Repo, folder: Path, remote: Remote) -> None:
        """The caller must hold the lock from `exclusive`."""
        super().__init__(repo, folder)
        self._remote = remote

    def fetch(self) -> str | None:
        """The commit that the remote's ref points to, or None if it has no such ref."""
        # With a wildcard, git succeeds when the ref is missing. So a failure never means an empty log.
        refspec = f"+{self._remote.ref}*:{_FETCHED}*"
        options = ["--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]
        if self.is_new:
            options.append("--keep")
        try:
            self._git("fetch", *options, "--refmap=", "--", self._remote.target, refspec)
        except GitError as error:
            if not self.is_new and _DAMAGE(error.message):
                raise MirrorError(f"The mirror {self._folder} is damaged: {error.message}.") from None
            raise
        listing = self._local("for-each-ref", "--format=%(refname) %(objectname)").decode(errors="replace")
        return dict(line.rpartition(" ")[::2] for line in listing.splitlines()).get(_FETCHED)

    def files(self, commit: str) -> dict[str, str]:
        """The blob of each file, by path."""
        entries = (
            entry.split(maxsplit=3) for entry in self._local("ls-tree", "-rz", commit).split(b"\0")[:-1]
        )
        return {os.fsdecode(entry[-1]): entry[2].decode() for entry in entries if entry[1] == b"blob"}

    def read(self, blobs: Collection[str]) -> Iterator[tuple[str, bytes]]:
        if not blobs:
            return
        # Blobs are read one at a time. Reading a long log at once would hold several copies in memory.
        running = self._start(("cat-file", "--batch"), self._location | self._settings)
        process = running.proc
        assert process and process.stdin and process.stdout
        with process:
            for blob in blobs:
                with suppress(BrokenPipeError):
                    os.write(process.stdin.fileno(), f"{blob}\n".encode())
                size = process.stdout.readline().rpartition(b" ")[2].strip()
                content = process.stdout.read(int(size)) if size.isdigit() else b""
                if not size.isdigit() or process.stdout.read(1) != b"\n":
                    raise MirrorError(f"The mirror {self._folder} lacks the object {blob}.")
                yield blob, content

    def commit(self, parent: str | None, files: Mapping[str, bytes], message: str) -> str:
        """Commits these files on top of the parent. It needs no index, signing key or git identity."""
        user = self._repo.user_or(None)
        committer = user if re.fullmatch(r"[^<>\n]+ <[^<>\n]*>", user) else "findings <findings@localhost>"
        stream = [f"commit {_OUTGOING}\nmark :1\ncommitter {committer} now\n".encode(errors="replace")]
        stream += _data(message.encode())
        if parent:
            stream.append(f"from {parent}\n".encode())
        for path, content in files.items():
            stream += [f"M 100644 inline {path}\n".encode(), *_data(content)]
        stream.append(b"\nget-mark :1\n")
        options = ("--quiet", "--force", "--date-format=now", "--depth=0")
        return self._local("fast-import", *options, stdin=b"".join(stream)).decode().strip()

    def push(self, commit: str, expected: str | None) -> None:
        """Pushes the commit, provided that the remote's ref still points to `expected`."""
        ref = self._remote.ref
        options = ("--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")
        lease = f"--force-with-lease={ref}:{expected or ''}"
        self._git("push", *options, lease, "--", self._remote.target, f"{commit}:{ref}")


def _data(content: bytes) -> list[bytes]:
    return [b"data %d\n" % len(content), content, b"\n"]
