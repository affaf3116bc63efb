"""Where a command runs: the user's work tree, or a scratch tree that is furnished to stand in for it."""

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
_DEPENDENCIES = ("vendor", "third_party", ".tools", ".yarn", ".pixi", "__pypackages__")
_USUALLY_INSTALLED = ("node_modules", ".venv", "venv")
"""Brought in even where nobody has told git to ignore them."""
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
        """An argument or a variable, with its paths into the work tree pointing here where they can."""
        if not self.is_scratch:
            return text

        def move(match: re.Match[str]) -> str:
            here = f"{self.folder}{match[1] or ''}"
            return here if os.path.lexists(here) else match[0]

        return re.sub(rf"(?<![\w./-]){re.escape(str(self.root))}(/[^:]*)?(?![^:])", move, text)

    def program(self, word: str) -> str:
        """A program in a folder that git ignores exists only in the work tree."""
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


def work_tree_site(root: Path, blobs: Mapping[str, str]) -> Workdir:
    return Workdir(root=root, folder=root, stale_bytecode=_has_stale_bytecode(root, blobs))


def _has_stale_bytecode(root: Path, blobs: Mapping[str, str]) -> bool:
    """Python checks bytecode by size and whole seconds, so it misses an edit in the second it compiled."""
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
def scratch_site(root: Path, commit: str) -> Iterator[Workdir]:
    with scratch.scratch_tree(root, commit) as folder:
        site = Workdir(root=root, folder=folder)
        for path in (*_USUALLY_INSTALLED, *scratch.ignored(root)):
            _furnish(site, path.rstrip("/"))
        yield site


def _furnish(site: Workdir, path: str) -> None:
    """Brings in installed packages and ignored files. Other ignored folders hold what a build wrote."""
    source, target = site.root / path, site.folder / path
    if os.path.lexists(target) or target.parent.resolve() != target.parent or not target.parent.is_dir():
        return
    if source.is_file():
        if source.suffix != ".pyc" and source.stat().st_size <= _LARGEST_COPY and os.access(source, os.R_OK):
            shutil.copy(source, target)
    elif source.name == "node_modules" and source.is_dir():
        _link_packages(site, source, target)
    elif source.name in _DEPENDENCIES or (source / "pyvenv.cfg").is_file():
        target.symlink_to(source)


def _link_packages(site: Workdir, source: Path, target: Path) -> None:
    """One link a package, so that those of the project's own workspace lead to the scratch tree's code."""
    target.mkdir()
    for entry in source.iterdir():
        real = entry.resolve()
        if entry.name.startswith("@") and entry.is_dir():
            _link_packages(site, entry, target / entry.name)
        elif real.is_relative_to(site.root) and "node_modules" not in real.relative_to(site.root).parts:
            (target / entry.name).symlink_to(site.folder / real.relative_to(site.root))
        elif entry.name not in _CACHES:
            (target / entry.name).symlink_to(entry)
