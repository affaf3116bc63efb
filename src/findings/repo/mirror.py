"""A bare repository of our own that fetches and pushes the log.

This way the user's repository gets no new ref or object, none of its hooks run, and its depth does not
matter. A redaction can delete every local copy of the log by deleting one folder. The mirror uses the
settings of the user's repository to reach the remote.
"""

import os
import re
import shutil
import sqlite3
import subprocess
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from findings.model.errors import FindingsError
from findings.repo.git import Repo
from findings.repo.remote import Remote, without_credentials
from findings.text.printable import one_line

if TYPE_CHECKING:
    from git.cmd import Git

_LOCK_WAIT_SECONDS = 600
_FETCHED = "refs/fetched/log"
_OUTGOING = "refs/outgoing/log"
_TRANSPORT_SETTING = re.compile(
    r"(http|url|credential|ssh|protocol)\.|core\.(sshcommand|askpass|gitproxy)\n"
    r"|remote\.[^\n]+\.(url|pushurl|proxy|proxyauthmethod|uploadpack|receivepack|vcs)\n"
).match
_DAMAGE = re.compile(r"mirror\.git|corrupt|bad object|necessary objects|unresolved delta").search
_OWN_SETTINGS = (
    ("core.hooksPath", os.devnull),
    ("core.bigFileThreshold", "1m"),  # Looking for deltas between the log's files is slow and gains little.
    ("gc.autoDetach", "false"),
    ("maintenance.autoDetach", "false"),
    ("push.gpgSign", "false"),
)


class GitError(FindingsError):
    """A git command failed. The message is what git printed."""


class MirrorError(FindingsError):
    """The mirror itself is broken, and can be thrown away."""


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


def discard(folder: Path) -> None:
    if folder.exists():
        for file in folder.rglob("*"):
            if not file.is_symlink():
                file.chmod(0o700)  # Windows cannot delete git's read-only object files.
        shutil.rmtree(folder)


class Mirror:
    def __init__(self, repo: Repo, folder: Path, remote: Remote) -> None:
        """The caller must hold the lock from `exclusive`."""
        self._repo = repo
        self._folder = folder
        self._remote = remote
        self.is_new = not all((folder / part).exists() for part in ("HEAD", "config", "objects", "refs"))
        if self.is_new:
            discard(folder)
            hashes = repo.settings.get("extensions.objectformat", "sha1")
            repo.run("init", "--quiet", "--bare", "--template=", f"--object-format={hashes}", str(folder))
        for leftover in (*folder.glob("*.lock"), *folder.glob("refs/**/*.lock")):
            leftover.unlink()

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

    def _local(self, *arguments: str, stdin: bytes = b"") -> bytes:
        try:
            return self._git(*arguments, stdin=stdin)
        except GitError as error:
            raise MirrorError(
                f"`git {arguments[0]}` failed in {self._folder}: {error.message}.",
                "Check the disk's free space, and run the command again.",
            ) from None

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return self._execute(arguments, self._location | self._settings, stdin)

    def _start(self, arguments: tuple[str, ...], environment: dict[str, str]) -> "Git.AutoInterrupt":
        """Starts git. GitPython ends the process when the returned object is garbage collected."""
        from git.cmd import Git

        # git runs in the user's work tree, so that a relative URL resolves as it does for the user.
        return Git(self._repo.root).execute(
            ["git", *arguments], istream=subprocess.PIPE, as_process=True, env=environment
        )

    def _execute(self, arguments: tuple[str, ...], environment: dict[str, str], stdin: bytes = b"") -> bytes:
        running = self._start(arguments, environment)
        assert running.proc
        output, complaint = running.proc.communicate(stdin)
        if running.proc.returncode:
            lines = complaint.decode(errors="replace").splitlines()
            said = " ".join(line.removeprefix("fatal: ") for line in lines if not line.startswith("hint:"))
            raise GitError(one_line(without_credentials(said), 600).rstrip(".") or "git gave no reason")
        return bytes(output)

    @property
    def _location(self) -> dict[str, str]:
        """Points git at the mirror. GitPython cannot unset a git hook's variables, so these replace them."""
        folder = str(self._folder)
        return {
            "GIT_DIR": folder,
            "GIT_COMMON_DIR": folder,
            "GIT_OBJECT_DIRECTORY": str(self._folder / "objects"),
            "GIT_INDEX_FILE": str(self._folder / "index"),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": "",
        }

    @cached_property
    def _settings(self) -> dict[str, str]:
        """Environment variables with our git settings, and the transport settings of the user's repository.

        Global settings apply anyway and are left out: a server refuses two `Authorization` headers.
        """
        listing = ("config", "--list", "-z")
        try:
            seen = Counter(os.fsdecode(self._execute(listing, self._location)).split("\0"))
        except GitError as error:
            raise MirrorError(f"The mirror {self._folder} is damaged: {error.message}.") from None
        settings = []
        for entry in os.fsdecode(self._repo.run(*listing)).split("\0"):
            seen[entry] -= 1
            if seen[entry] < 0 and _TRANSPORT_SETTING(entry):
                key, has_value, value = entry.partition("\n")
                settings.append((key, value if has_value else "true"))
        settings += _OWN_SETTINGS
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
        for number, (key, value) in enumerate(settings, first):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return variables


def _data(content: bytes) -> list[bytes]:
    return [b"data %d\n" % len(content), content, b"\n"]
