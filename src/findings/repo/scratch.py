"""A scratch work tree: one commit, checked out in a temporary folder.

It is a repository of its own that borrows the user's objects. `git worktree add` would write to the
user's git directory, and leave an entry there if we were killed.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from findings.model.errors import FindingsError
from findings.repo.git import clean_environment

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "index.sparse=false",
    "submodule.recurse=false",
)
_SUBMODULE = "160000"
_SEARCHED_COMMITS = 200


def _git(folder: Path, *arguments: str, index: Path | None = None) -> str:
    from git import Git, GitError

    # GitPython cannot unset environment variables, so `env` does it.
    command = ["env", *(f"-u{name}" for name in os.environ.keys() - clean_environment())]
    if index:
        command.append(f"GIT_INDEX_FILE={index}")
    command += ["git", "--literal-pathspecs", *(word for setting in _SETTINGS for word in ("-c", setting))]
    try:
        return str(Git(folder).execute([*command, *arguments]))
    except GitError as error:
        raise FindingsError(f"git could not prepare a scratch work tree: {error}") from None


def commit_with(root: Path, path: str, blob: str) -> str | None:
    """The commit in HEAD's history that last gave the file this content."""
    shape = ("--format=%H", "--raw", "--no-abbrev", "--no-renames", "--root", "--no-show-signature")
    try:
        log = _git(root, "log", f"-{_SEARCHED_COMMITS}", *shape, "--full-history", "HEAD", "--", path)
    except FindingsError:
        return None
    commit = None
    for line in filter(None, log.split("\n")):
        if not line.startswith(":"):
            commit = line
        elif line.split()[3] == blob:
            return commit
    return None


def ignored(root: Path) -> list[str]:
    """The paths that git ignores in the user's work tree. An ignored folder is listed once, ending in `/`."""
    listed = _git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return [path for path in listed.split("\0") if path]


@contextmanager
def scratch_tree(root: Path, commit: str) -> Iterator[Path]:
    """Yields the folder of the checkout. The caller may also use its parent. Both are deleted afterwards."""
    with tempfile.TemporaryDirectory(prefix="findings-scratch-", ignore_cleanup_errors=True) as parent:
        folder = Path(parent).resolve() / "tree" / root.name
        folder.mkdir(parents=True)
        _borrow(root, folder, commit)
        # The user's repository does the checkout, because its filters and promisor remote may be needed.
        check_out = ("read-tree", "--reset", "-u", "--end-of-options", commit)
        _git(root, f"--work-tree={folder}", *check_out, index=folder / ".git" / "index")
        for entry in _git(folder, "ls-files", "-z", "--stage").split("\0"):
            path = entry.partition("\t")[2]
            if entry.startswith(_SUBMODULE) and (root / path).is_dir():
                (folder / path).rmdir()
                (folder / path).symlink_to(root / path)
        yield folder


def _borrow(root: Path, folder: Path, commit: str) -> None:
    """Makes the folder a repository at that commit, for tests and builds that call git."""
    asked = ("--show-object-format", "--git-path", "objects", "--git-path", "shallow", f"{commit}^{{commit}}")
    object_format, objects, shallow, head = _git(root, "rev-parse", *asked).split("\n")
    _git(folder, "init", "--quiet", "--template=", f"--object-format={object_format}")
    own = folder / ".git"
    (own / "objects" / "info" / "alternates").write_bytes(os.fsencode(root / objects) + b"\n")
    (own / "HEAD").write_text(f"{head}\n")
    if (root / shallow).is_file():
        shutil.copyfile(root / shallow, own / "shallow")


def clear(folder: Path, path: str) -> Path:
    """Removes whatever is at a path in a scratch tree, so that a write cannot follow a link out of it."""
    target = folder / path
    for parent in reversed(target.parents[: len(Path(path).parts) - 1]):
        if parent.is_symlink() or parent.is_file():
            parent.unlink()
    if target.is_dir() and not target.is_symlink():
        shutil.rmtree(target)
    target.unlink(missing_ok=True)
    return target


def mirror(source: Path, folder: Path, path: str) -> None:
    """Copies one file from `source` into a scratch tree, or deletes it there if `source` lacks it."""
    target = clear(folder, path)
    if (source / path).is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / path, target)
        return
    # Python would import a folder that was left empty as a package.
    for parent in target.parents[: len(Path(path).parts) - 1]:
        if parent.is_dir() and not any(parent.iterdir()):
            parent.rmdir()
