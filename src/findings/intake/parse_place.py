"""Places as people type them."""

import re

from findings.model.draft import Place
from findings.model.errors import FindingsError
from findings.workspace.workspace import Workspace

_LINES = re.compile(r"(.+?):L?(\d{1,9})(?:-L?(\d{1,9})|:\d+)?", re.DOTALL)


def parse_place(ws: Workspace, typed: str) -> Place:
    """PATH, PATH:LINE, PATH:FIRST-LAST or PATH::Class.method, from the current folder."""
    path, start, end, symbol = typed, None, None, None
    if not _exists(ws, typed):
        if "::" in typed:
            path, _, symbol = typed.partition("::")
        elif match := _LINES.fullmatch(typed):
            path, start = match[1], int(match[2])
            end = int(match[3] or start)
        elif ":" in typed and _exists(ws, typed.partition(":")[0]):
            raise FindingsError(
                f"{typed!r} is not a valid place.",
                "Write PATH, PATH:LINE, PATH:FIRST-LAST or PATH::Class.method.",
            )
    if start is not None and end is not None and not 1 <= start <= end:
        raise FindingsError(
            f"{typed} is not a valid range of lines.",
            "Lines count from 1, and the first comes before the last.",
        )
    return Place(tracked_file(ws, path), start, end, symbol or None)


def _exists(ws: Workspace, typed: str) -> bool:
    try:
        return (ws.folder / typed).exists()
    except (OSError, ValueError):
        return False


def tracked_file(ws: Workspace, typed: str) -> str:
    """The path from the root of a file that findings can be about."""
    path = ws.path(typed)
    blobs = ws.snapshot.tree.blobs
    if path in blobs:
        return path
    file = ws.repo.root / path
    if not _exists(ws, str(file)):
        namesakes = [each for each in blobs if each.lower().rpartition("/")[2] == file.name.lower()]
        hint = (
            f"Did you mean {namesakes[0]}, from the root?"
            if namesakes
            else "Paths start at the current folder."
        )
        raise FindingsError(f"There is no file {typed}.", hint)
    if file.is_dir():
        raise FindingsError(f"{typed} is a folder.", "Name a file, or leave the place out and use --watch.")
    if any((folder / ".git").exists() for folder in file.parents[: path.count("/")]):
        raise FindingsError(
            f"{typed} belongs to a submodule or a nested repository.", "Run findings inside it."
        )
    raise FindingsError(
        f"git ignores {typed}, so its changes cannot be followed.", "Name a file that git tracks."
    )
