"""Finds a repository and runs git's plumbing in it.

Reads call the git program directly, because importing GitPython takes longer than the reads do.
"""

import os
import subprocess
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Self

from findings.model.errors import FindingsError

# git sets these variables when it runs a hook. If we passed them on, our own git calls would use the
# wrong index, and the git calls of a user's test would reach the user's repository.
_HOOK_VARIABLES = frozenset(
    {
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_PREFIX",
        "GIT_COMMON_DIR",
        "GIT_OBJECT_DIRECTORY",
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_QUARANTINE_PATH",
        "GIT_IMPLICIT_WORK_TREE",
    }
)


def clean_environment() -> dict[str, str]:
    """The environment without what a git hook adds to it."""
    return {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}


def git_environment() -> dict[str, str]:
    """The environment of our own git calls: no index refresh, English messages and literal paths."""
    return clean_environment() | {"GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "en", "GIT_LITERAL_PATHSPECS": "1"}


def _run(
    folder: Path, arguments: tuple[str, ...], stdin: bytes, variables: dict[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    environment = git_environment() | (variables or {})
    try:
        return subprocess.run(
            ["git", *arguments], cwd=folder, input=stdin, capture_output=True, env=environment
        )
    except FileNotFoundError:
        raise FindingsError("The git program was not found.", "Install git, and put it on PATH.") from None


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return " ".join(done.stderr.decode(errors="replace").removeprefix("fatal: ").split()).rstrip(".")


class Repo:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise FindingsError(f"There is no folder {folder}.", "Check the path after -C.")
        questions = ("--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--is-shallow-repository")
        done = _run(folder, ("rev-parse", *questions), b"")
        if done.returncode:
            raise FindingsError(
                f"{folder} is not in the work tree of a git repository ({_complaint(done)}).",
                "Change to one, name one with -C, or run `git init`.",
            )
        root, git_dir, common_dir, shallow = os.fsdecode(done.stdout).splitlines()
        self.root = Path(root).resolve()
        self.git_dir = Path(git_dir).resolve()
        self.common_dir = (folder / common_dir).resolve()
        self.shallow = shallow == "true"
        self.variables: dict[str, str] = {}
        """Added to the environment of each git call."""

    def with_variables(self, variables: dict[str, str], *, shallow: bool) -> Self:
        """A copy whose git calls get these variables, and then see a history that is `shallow` or not."""
        other = copy(self)
        other.variables, other.shallow = variables, shallow
        return other

    @classmethod
    def create(cls, folder: Path) -> Self:
        """A new repository without the user's templates, and so without their hooks."""
        folder.mkdir(parents=True, exist_ok=True)
        done = _run(folder, ("init", "--quiet", "--template=", "--initial-branch=main"), b"")
        if done.returncode:
            raise FindingsError(f"`git init` failed: {_complaint(done)}.")
        return cls(folder)

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = _run(self.root, arguments, stdin, self.variables)
        if done.returncode:
            raise FindingsError(f"`git {arguments[0]}` failed: {_complaint(done)}.")
        return done.stdout

    def ask(self, *arguments: str) -> str | None:
        """What git printed, or None if it exited with an error."""
        done = _run(self.root, arguments, b"", self.variables)
        return None if done.returncode else done.stdout.decode(errors="replace").strip()

    def commit(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def present(self, object_ids: Iterable[str], kind: str) -> list[str]:
        """Those of the objects that the repository has, and that are of this kind."""
        wanted = [each for each in object_ids if len(each) in (40, 64) and each.isalnum()]
        if not wanted:
            return []
        answer = self.run("cat-file", "--batch-check", stdin="\n".join(wanted).encode())
        rows = (line.split() for line in answer.decode().splitlines())
        return [row[0] for row in rows if row[1] == kind]

    def branch_names(self) -> set[str]:
        """The names of the local branches, and of the remotes' branches that this clone knows of."""
        local = self.ask("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads") or ""
        remote = self.ask("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes") or ""
        return {*local.split(), *remote.split()}

    @cached_property
    def settings(self) -> dict[str, str]:
        entries = (self.ask("config", "--list", "-z") or "").split("\0")
        return {name: value for name, _, value in (entry.partition("\n") for entry in entries)}

    def user_or(self, login: str | None) -> str:
        """The user's name and email as git would write them in a commit, or else a CI job's login."""
        name = os.environ.get("GIT_AUTHOR_NAME") or self.settings.get("user.name")
        email = os.environ.get("GIT_AUTHOR_EMAIL") or self.settings.get("user.email")
        if name and email:
            return f"{name} <{email}>"
        return name or email or login or os.environ.get("USER") or os.environ.get("USERNAME") or "unknown"

    @property
    def project(self) -> str:
        """The repository's name. It comes from origin's URL, so that clones agree, or from the folder."""
        folder = self.common_dir.parent if self.common_dir.name == ".git" else self.common_dir
        url = self.settings.get("remote.origin.url", "").replace("\\", "/").removesuffix("/.git")
        name = url.rstrip("/").replace(":", "/").rpartition("/")[2]
        return (name if name.strip(".") else folder.name).removesuffix(".git")
