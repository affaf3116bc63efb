"""Makes Python import a scratch tree's code where an editable install points at the user's work tree.

It runs in the project's interpreter, which may be older than ours.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys
from pathlib import Path
from typing import Any

ROOT = Path(os.environ.get("FINDINGS_WORK_TREE", os.devnull))
SCRATCH = Path(os.environ.get("FINDINGS_SCRATCH_TREE", os.devnull))


def moved(path: str) -> str:
    real = Path(path).resolve()
    if not Path(path).is_absolute() or ROOT not in (real, *real.parents):
        return path
    inside = real.relative_to(ROOT)
    # A virtual environment, or a whole interpreter, may live in the work tree.
    prefixes = {Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)} - {ROOT, *ROOT.parents}
    if prefixes & set(real.parents) or "site-packages" in inside.parts:
        return path
    return str(SCRATCH / inside)


class Redirect:
    """For the editable installs that use an import hook or a link, and not `sys.path`."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            if not (spec.origin and spec.has_location) or moved(spec.origin) == spec.origin:
                return spec
            if not Path(moved(spec.origin)).exists():
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            return importlib.util.spec_from_file_location(name, moved(spec.origin))
        return None


def run_shadowed() -> None:
    """Runs the `sitecustomize` that this one hides, if there is one."""
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", sys.path)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


sys.path[:] = [moved(entry) for entry in sys.path if entry != str(Path(__file__).parent)]
sys.meta_path.insert(0, Redirect())
run_shadowed()
