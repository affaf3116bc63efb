"""`init`: the config, the set-up for CI, and the agents' instructions."""

import json
import re
from importlib.resources import files

from msgspec import Struct

from findings.actions.setup.agent_instructions import install_instructions
from findings.actions.setup.install_source import named_source, own_source
from findings.config.loading import PATHS
from findings.forges.forge import ForgeType
from findings.forges.registry import FORGES
from findings.model.errors import FindingsError
from findings.text.decoding import decode
from findings.workspace.workspace import Workspace


class Initialized(Struct, frozen=True, kw_only=True):
    written: list[str]
    source: str | None
    """Where the jobs get findings. None without `ci`, or if a variable of the forge has to say."""
    next_steps: list[str]


def initialize(
    ws: Workspace,
    *,
    ci: str | None = None,
    source: str | None = None,
    agents: bool = False,
    force: bool = False,
) -> Initialized:
    """Writes the files that are missing. With `force` it also replaces those of `ci`, and no other."""
    kind = _forge(ci) if ci is not None else None
    if kind is None and (source is not None or force):
        raise FindingsError("--source and --force are about the files of --ci.", "Add --ci github or gitlab.")
    wanted = {}
    if not any(_is_taken(ws, path) for path in PATHS):
        wanted[PATHS[0]] = files("findings.config").joinpath("starter.yaml").read_text(encoding="utf-8")
    if kind:
        source = own_source() if source is None else named_source(ws, source)
        wanted |= _ci_files(ws, kind, source, force)
    _write(ws, wanted)
    if kind and source is None:
        ws.warn(
            "This copy of findings came from no address that a job can reach, so the jobs read it from the "
            "CI variable FINDINGS_SOURCE. Set that, or run this again with `--force --source URL`."
        )
    return Initialized(
        written=[*wanted, *(install_instructions(ws) if agents else ())],
        source=source,
        next_steps=list(kind.set_up.next_steps if kind else ()),
    )


def _forge(name: str) -> ForgeType:
    if kind := FORGES.get(name.strip().lower()):
        return kind
    raise FindingsError(f"There is no set-up for {name!r}.", f"Use one of: {', '.join(FORGES)}.")


def _ci_files(ws: Workspace, kind: ForgeType, source: str | None, force: bool) -> dict[str, str]:
    set_up, wanted = kind.set_up, {}
    # A filter takes the name for a pattern.
    branch = re.sub(r"[+!]", r"\\\g<0>", _default_branch(ws))
    values = {"SOURCE": source or "", "BRANCH": branch}
    for path, template in set_up.templates.items():
        text = files("findings.forges").joinpath("templates", template).read_text(encoding="utf-8")
        text = re.sub(r"%(SOURCE|BRANCH)%", lambda match: json.dumps(values[match[1]]), text)
        if _text(ws, path) == text:
            continue
        if force or not _is_taken(ws, path):
            wanted[path] = text
        else:
            ws.warn(f"{path} exists, and was kept. `--force` replaces it.")
    if entry := set_up.entry_point:
        [included] = set_up.templates
        include = f"include:\n  - local: {included}\n"
        if not _is_taken(ws, entry):
            wanted[entry] = include
        elif included not in _text(ws, entry):
            ws.warn(f"{entry} was left as it is. So that the jobs run, add:\n{include.rstrip()}")
    return wanted


def _default_branch(ws: Workspace) -> str:
    checkout = ws.checkout
    usual = (name for name in ("main", "master") if ws.repo.commit(f"refs/heads/{name}"))
    return ws.config.default_branch or checkout.default_branch or next(usual, checkout.branch or "main")


def _is_taken(ws: Workspace, path: str) -> bool:
    file = ws.repo.root / path
    return file.exists() or file.is_symlink()


def _text(ws: Workspace, path: str) -> str:
    file = ws.repo.root / path
    return decode(file.read_bytes()).replace("\r\n", "\n") if file.is_file() else ""


def _write(ws: Workspace, texts: dict[str, str]) -> None:
    """Every place is checked before the first file is written."""
    targets = {ws.repo.root / ws.path(ws.repo.root / path): text for path, text in texts.items()}
    for file in targets:
        nearest = next(each for each in (file, *file.parents) if each.exists())
        if nearest.is_dir() == (nearest == file):
            name, obstacle = (each.relative_to(ws.repo.root).as_posix() for each in (file, nearest))
            raise FindingsError(f"{name} cannot be written, since {obstacle} is in the way.", "Move that.")
    for file, text in targets.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8", newline="\n")
