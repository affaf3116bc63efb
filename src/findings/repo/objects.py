"""Reads git's objects through one long-running process."""

import os
import subprocess
import threading
from functools import cached_property

from findings.repo.git import Repo, git_environment
from findings.repo.shallow import deepened


class Objects:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._lock = threading.Lock()
        # Keyed by process id, because a forked worker must not share its parent's pipes.
        self._readers: dict[int, subprocess.Popen[bytes]] = {}

    @cached_property
    def deepened(self) -> "Objects":
        """In a shallow clone: these objects together with the history that `sync` has fetched."""
        repo = deepened(self.repo)
        return self if repo is self.repo else Objects(repo)

    def read(self, object_id: str) -> bytes | None:
        found = self.look_up(object_id) if object_id.isalnum() else None
        return found[1] if found else None

    def look_up(self, name: str) -> tuple[str, bytes] | None:
        """The id and the content of an object, by a name such as `COMMIT:PATH` or an abbreviated id."""
        if "\n" in name:
            return None
        with self._lock:
            reader = self._reader()
            assert reader.stdin and reader.stdout
            try:
                reader.stdin.write(os.fsencode(name) + b"\n")
                reader.stdin.flush()
            except BrokenPipeError:
                return None
            header = reader.stdout.readline().split()
            if len(header) != 3 or not header[2].isdigit():
                return None
            return header[0].decode(), reader.stdout.read(int(header[2]) + 1)[:-1]

    def _reader(self) -> subprocess.Popen[bytes]:
        if os.getpid() not in self._readers:
            self._readers[os.getpid()] = subprocess.Popen(
                ["git", "cat-file", "--batch"],
                cwd=self.repo.root,
                env=git_environment() | self.repo.variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        return self._readers[os.getpid()]

    def close(self) -> None:
        if (deeper := vars(self).get("deepened", self)) is not self:
            deeper.close()
        if reader := self._readers.pop(os.getpid(), None):
            reader.kill()
            reader.communicate()
