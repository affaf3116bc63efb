"""Where a command runs: the user's work tree, or a scratch tree that is set up to stand in for it."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from findings.proofs.test.runners.runner import HOOKS
from findings.repo import scratch

_LARGEST_COPY = 64 * 2**20
_LONG_AGO = 946_684_800  # The year 2000, which archive formats can still store.
_DEPENDENCIES = ("vendor", "third_party", ".tools", ".yarn", ".pixi", "__pypackages__")
_USUALLY_INSTALLED = ("node_modules", ".venv", "venv")
"""These are brought into a scratch tree even if git does not ignore them."""
_CACHES = (".cache", ".vite", ".vite-temp", ".tmp")


class Workdir(Struct, frozen=True, kw_only=True):
    root: Path
    """The user's work tree."""
    folder: Path
    stale_bytecode: bool = False

    @property
    def is_scratch(self) -> bool:
        return self.folder != self.root

    def moved(self, text: str) -> str:
        """Points the work tree's paths in an argument or a variable at this folder, if they exist here."""
        if not self.is_scratch:
            return text

        def move(match: re.Match[str]) -> str:
            here = f"{self.folder}{match[1] or ''}"
            return here if os.path.lexists(here) else match[0]

        return re.sub(rf"(?<![\w./-]){re.escape(str(self.root))}(/[^:]*)?(?![^:])", move, text)

    def program(self, word: str) -> str:
        """The program to start. One in a folder that git ignores exists only in the work tree."""
        borrowed = "/" in word and not (self.folder / word).exists() and self.is_scratch
        return str(self.root / word) if borrowed and self._is_ignored(word) else word

    def _is_ignored(self, word: str) -> bool:
        path = os.path.relpath(self.root / word, self.root)
        return path.startswith(("..", *scratch.ignored(self.root)))

    def environment(self, inherited: Mapping[str, str], private: Path) -> dict[str, str]:
        env = {name: self.moved(value) for name, value in inherited.items()}
        env["PYTHONDONTWRITEBYTECODE"] = "1"
        # Set when we run inside `node --test`. It would make the command report to that parent.
        env.pop("NODE_TEST_CONTEXT", None)
        if self.stale_bytecode:
            env["PYTHONPYCACHEPREFIX"] = str(private / "bytecode")
        if self.is_scratch:
            env |= {
                "PYTHONPATH": os.pathsep.join(
                    filter(None, (str(HOOKS / "scratch_site"), env.get("PYTHONPATH")))
                ),
                "FINDINGS_WORK_TREE": str(self.root),
                "FINDINGS_SCRATCH_TREE": str(self.folder),
                # uv would point the user's environment at this tree, and cargo would leave old code in
                # a shared target folder, where it looks newer than the user's sources.
                "UV_NO_SYNC": "1",
                "CARGO_TARGET_DIR": str(self.folder.parent.parent / "cargo"),
            }
        return env


def work_tree_workdir(root: Path, blobs: Mapping[str, str]) -> Workdir:
    return Workdir(root=root, folder=root, stale_bytecode=_has_stale_bytecode(root, blobs))


def _has_stale_bytecode(root: Path, blobs: Mapping[str, str]) -> bool:
    """Python checks bytecode by size and whole seconds, so it misses an edit in the same second."""
    for folder in {path.rpartition("/")[0] for path in blobs if path.endswith(".py")}:
        for compiled in (root / folder).glob("__pycache__/*.pyc"):
            try:
                edited = (root / folder / f"{compiled.name.partition('.')[0]}.py").stat().st_ctime
                if int(edited) <= compiled.stat().st_mtime <= edited:
                    return True
            except OSError:
                continue
    return False


@contextmanager
def scratch_workdir(root: Path, commit: str) -> Iterator[Workdir]:
    with scratch.scratch_tree(root, commit) as folder:
        workdir = Workdir(root=root, folder=folder)
        for path in (*_USUALLY_INSTALLED, *scratch.ignored(root)):
            _bring_in(workdir, path.rstrip("/"))
        yield workdir


def _bring_in(workdir: Workdir, path: str) -> None:
    """Links installed packages and copies ignored files. Other ignored folders are left out."""
    source, target = workdir.root / path, workdir.folder / path
    if os.path.lexists(target) or target.parent.resolve() != target.parent or not target.parent.is_dir():
        return
    if source.is_file():
        if source.suffix != ".pyc" and source.stat().st_size <= _LARGEST_COPY and os.access(source, os.R_OK):
            shutil.copy(source, target)
            backdate(target)
    elif source.name == "node_modules" and source.is_dir():
        _link_packages(workdir, source, target)
    elif source.name in _DEPENDENCIES or (source / "pyvenv.cfg").is_file():
        target.symlink_to(source)


def backdate(file: Path) -> None:
    """Makes a copied file older than the checkout, so that `make` rebuilds it if it is build output."""
    os.utime(file, (_LONG_AGO, _LONG_AGO))


def _link_packages(workdir: Workdir, source: Path, target: Path) -> None:
    """Links each package by itself, so that the project's own packages lead to the scratch tree's code."""
    target.mkdir()
    for entry in source.iterdir():
        real = entry.resolve()
        if entry.name.startswith("@") and entry.is_dir():
            _link_packages(workdir, entry, target / entry.name)
        elif real.is_relative_to(workdir.root) and "node_modules" not in real.relative_to(workdir.root).parts:
            (target / entry.name).symlink_to(workdir.folder / real.relative_to(workdir.root))
        elif entry.name not in _CACHES:
            (target / entry.name).symlink_to(entry)
