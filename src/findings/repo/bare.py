"""A bare repository of our own inside the user's git directory, for talking to a remote.

This way the user's repository gets no new ref or object, none of its hooks run, and its depth does not
matter. The bare repository uses the settings of the user's repository to reach the remote.
"""

import os
import re
import shutil
import subprocess
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from findings.model.errors import FindingsError
from findings.repo.git import Repo
from findings.repo.remote import without_credentials
from findings.text.printable import one_line

if TYPE_CHECKING:
    from git.cmd import Git

_TRANSPORT_SETTING = re.compile(
    r"(http|url|credential|ssh|protocol)\.|core\.(sshcommand|askpass|gitproxy)\n"
    r"|remote\.[^\n]+\.(url|pushurl|proxy|proxyauthmethod|uploadpack|receivepack|vcs)\n"
).match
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
    """One of our bare repositories is broken, and can be thrown away."""


def discard(folder: Path) -> None:
    if folder.exists():
        for file in folder.rglob("*"):
            if not file.is_symlink():
                file.chmod(0o700)  # Windows cannot delete git's read-only object files.
        shutil.rmtree(folder)


class BareRepo:
    def __init__(self, repo: Repo, folder: Path) -> None:
        """Creates it if need be. The caller must hold the lock from `mirror.exclusive`."""
        self._repo = repo
        self._folder = folder
        self.is_new = not all((folder / part).exists() for part in ("HEAD", "config", "objects", "refs"))
        if self.is_new:
            discard(folder)
            hashes = repo.settings.get("extensions.objectformat", "sha1")
            repo.run("init", "--quiet", "--bare", "--template=", f"--object-format={hashes}", str(folder))
        for leftover in (*folder.glob("*.lock"), *folder.glob("refs/**/*.lock")):
            leftover.unlink()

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
        """Points git at the folder. GitPython cannot unset a git hook's variables, so these replace them."""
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
