"""Reads git's objects through one long-running process."""

import os
import subprocess
import threading

from findings.repo.git import Repo, git_environment


class Objects:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._lock = threading.Lock()
        # Keyed by process id, because a forked worker must not share its parent's pipes.
        self._readers: dict[int, subprocess.Popen[bytes]] = {}

    def read(self, object_id: str) -> bytes | None:
        if not object_id.isalnum():
            return None
        with self._lock:
            reader = self._reader()
            assert reader.stdin and reader.stdout
            try:
                reader.stdin.write(f"{object_id}\n".encode())
                reader.stdin.flush()
            except BrokenPipeError:
                return None
            header = reader.stdout.readline().split()
            return reader.stdout.read(int(header[2]) + 1)[:-1] if len(header) == 3 else None

    def _reader(self) -> subprocess.Popen[bytes]:
        if os.getpid() not in self._readers:
            self._readers[os.getpid()] = subprocess.Popen(
                ["git", "cat-file", "--batch"],
                cwd=self._repo.root,
                env=git_environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        return self._readers[os.getpid()]

    def close(self) -> None:
        if reader := self._readers.pop(os.getpid(), None):
            reader.kill()
            reader.communicate()
