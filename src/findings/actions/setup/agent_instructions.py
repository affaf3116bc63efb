"""The instruction file for review agents."""

from importlib.resources import files

from findings.model.errors import FindingsError
from findings.text.decoding import decode
from findings.workspace.workspace import Workspace

PATH = ".findings/AGENTS.md"
_ENTRY_POINTS = ("AGENTS.md", "CLAUDE.md")
"""The files that agents read by themselves. The first is created if there is none."""
_POINTER = f"Before you review code here, read @{PATH} and follow it.\n"


def instructions() -> str:
    return files("findings.memory").joinpath("instructions.md").read_text(encoding="utf-8")


def install_instructions(ws: Workspace) -> list[str]:
    """Writes the instruction file, and returns the paths written. No existing file is changed."""
    written = [PATH] if _create(ws, PATH, instructions()) else []
    if not written and _text(ws, PATH) != instructions():
        ws.warn(f"{PATH} exists, and was kept. Delete it first to get this release's text.")
    existing = [name for name in _ENTRY_POINTS if (ws.repo.root / name).exists()]
    if not existing and _create(ws, _ENTRY_POINTS[0], _POINTER):
        written.append(_ENTRY_POINTS[0])
    for name in existing:
        if PATH not in _text(ws, name):
            ws.warn(
                f"{name} was left as it is. So that agents find the instructions, add: {_POINTER.strip()}"
            )
    return written


def _text(ws: Workspace, path: str) -> str:
    file = ws.repo.root / path
    return decode(file.read_bytes()) if file.is_file() else ""


def _create(ws: Workspace, path: str, text: str) -> bool:
    file = ws.repo.root / path
    if file.exists() or file.is_symlink():
        return False
    ws.path(file)  # Refuses a folder that links out of the repository.
    try:
        file.parent.mkdir(exist_ok=True)
        with file.open("x", encoding="utf-8", newline="\n") as stream:
            stream.write(text)
    except OSError as error:
        raise FindingsError(f"{path} cannot be written: {error.strerror}.", "Check its folder.") from None
    return True
