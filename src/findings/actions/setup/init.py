"""`init`: the config, the set-up for CI, and the agents' instructions."""

import json
import re
from functools import partial
from importlib.resources import files

from msgspec import Struct

from findings.actions.setup.agent_instructions import install_instructions
from findings.actions.setup.install_source import named_source, own_source, own_wheel
from findings.config.loading import PATHS
from findings.forges.forge import CiProject, ForgeType, SetUp
from findings.forges.registry import FORGES
from findings.model.errors import FindingsError
from findings.text.decoding import decode
from findings.workspace.workspace import Workspace

_TOOL_KEYS = {"claude": "ANTHROPIC_API_KEY", "codex": "OPENAI_API_KEY", "llm": "OPENAI_API_KEY"}
_NAMES = ", ".join(sorted(FORGES))
_DEFAULT_GATE = "# gate:\n#   fail_on: [reappeared]\n"
_CI_GATE = "gate:\n  fail_on: [reappeared, new]\n"


class Initialized(Struct, frozen=True, kw_only=True):
    written: list[str]
    source: str | None
    """Where the jobs get findings. None without `ci`."""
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
        raise FindingsError(
            "--source and --force work only together with --ci.", f"Add --ci with one of: {_NAMES}."
        )
    wanted: dict[str, str | bytes] = {}
    next_steps = []
    if not any(_is_taken(ws, path) for path in PATHS):
        starter = files("findings.config").joinpath("starter.yaml").read_text(encoding="utf-8")
        wanted[PATHS[0]] = starter.replace(_DEFAULT_GATE, _CI_GATE) if kind else starter
    elif kind and "new" not in ws.config.gate.fail_on:
        next_steps.append(
            "To stop a pull request that adds a finding, add `new` to `gate.fail_on` in the config."
        )
    if kind:
        source = own_source() if source is None else named_source(ws, source)
        if source is None:
            source = _add_wheel(ws, wanted, force)
        set_up = kind.set_up(
            CiProject(remote_url=ws.repo.settings.get("remote.origin.url", ""), read=partial(_text, ws))
        )
        wanted |= _ci_files(ws, set_up, source, force)
        next_steps += set_up.next_steps
        if ws.config.judge.is_set:
            key = _judge_key(ws)
            secret = f" Store its key as the secret {key}." if key else ""
            next_steps.append(f"Make sure that the report job can run or reach the config's judge.{secret}")
    _write(ws, wanted)
    return Initialized(
        written=[*wanted, *(install_instructions(ws) if agents else ())], source=source, next_steps=next_steps
    )


def _forge(name: str) -> ForgeType:
    if row := FORGES.get(name.strip().lower()):
        return row.load()
    raise FindingsError(f"There is no set-up for {name!r}.", f"Use one of: {_NAMES}.")


def _add_wheel(ws: Workspace, wanted: dict[str, str | bytes], force: bool) -> str:
    """Puts this copy of findings into the repository, where every job can install it, even a fork's."""
    name, content = own_wheel()
    path = f".findings/{name}"
    if force or not _is_taken(ws, path):
        wanted[path] = content
        ws.warn(
            f"This copy of findings came from no address that a job can reach, so the jobs install {path}. "
            f"Commit it with `git add --force {path}`, or run this again with `--force --source URL`."
        )
    return f"./{path}"


def _ci_files(ws: Workspace, set_up: SetUp, source: str, force: bool) -> dict[str, str]:
    # A workflow's branch filter reads the name as a pattern.
    branch = re.sub(r"[+!]", r"\\\g<0>", _default_branch(ws))
    values = {
        **set_up.values,
        "SOURCE": json.dumps(source),
        "BRANCH": json.dumps(branch),
        # Without a judge, its lines stay as a comment.
        "JUDGE": "" if ws.config.judge.is_set else "# ",
        "JUDGE_KEY": _judge_key(ws) or "JUDGE_API_KEY",
    }

    def filled(template: str) -> str:
        text = files("findings.forges").joinpath("templates", template).read_text(encoding="utf-8")
        return re.sub(f"%({'|'.join(values)})%", lambda match: values[match[1]], text)

    wanted = {}
    for path, template in set_up.templates.items():
        text = filled(template)
        if _text(ws, path) == text:
            continue
        if force or not _is_taken(ws, path):
            wanted[path] = text
        else:
            ws.warn(f"{path} exists, and was kept. `--force` replaces it.")
    if set_up.entry_point:
        entry, template = set_up.entry_point
        if not _is_taken(ws, entry):
            wanted[entry] = filled(template)
        elif not all(path in _text(ws, entry) for path in set_up.templates):
            include = filled(template).partition("\n\n")[0]
            ws.warn(f"{entry} was left as it is. So that the jobs run, add:\n{include}")
    return wanted


def _judge_key(ws: Workspace) -> str | None:
    """The name of the variable in which the config's judge looks for its key."""
    judge = ws.config.judge
    name = judge.key_variable or _TOOL_KEYS.get(judge.tool or "")
    if name and not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise FindingsError(f"`judge.key_variable` must be the name of a variable, got {name!r}.")
    return name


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


def _write(ws: Workspace, texts: dict[str, str | bytes]) -> None:
    """Every place is checked before the first file is written."""
    targets = {ws.repo.root / ws.path(ws.repo.root / path): text for path, text in texts.items()}
    for file in targets:
        nearest = next(each for each in (file, *file.parents) if each.exists())
        if nearest.is_dir() == (nearest == file):
            name, obstacle = (each.relative_to(ws.repo.root).as_posix() for each in (file, nearest))
            raise FindingsError(
                f"{name} cannot be written, since {obstacle} is in the way.", f"Move {obstacle} away."
            )
    for file, text in targets.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode() if isinstance(text, str) else text)
