"""Finds the runner in a command, behind launchers such as `uv run` and `npm test`."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from findings.model.errors import FindingsError
from findings.process.command import peel_variables, split
from findings.proofs.test.runners.registry import ANY_OTHER, IN_PACKAGE_SCRIPTS, RUNNERS
from findings.proofs.test.runners.runner import Runner, program
from findings.text.decoding import decode

_INTERPRETER = re.compile(r"(?:python|pypy)[\d.]*t?|py|node(?:js)?|tsx|ts-node|(?:ba|da|z)?sh|ruby|perl|php")
_LAUNCHER = re.compile(
    r"uvx?|poetry|pipenv|pipx|pdm|hatch|rye|pixi|conda|(?:micro)?mamba|coverage|p?np[mx]|yarn|bunx?|corepack"
    r"|c8|nyc|cross-env|dotenv|rustup|mise|asdf|direnv|env|nice|time|timeout|xvfb-run"
)
# Options whose values may look like a runner or a script, as in `uv run --with pytest`.
_TAKES_A_VALUE = re.compile(
    r"--(?:with|from|spec|package|extra|group|only-group|name|python|env|environment|directory|project"
    r"|filter|workspace|require|import|loader)|-[pnrwWX]"
)
_INLINE_CODE = re.compile(r"-[a-z]?[ce]|--eval")
_TASK_FILES = {"make": "Makefile", "just": "justfile", "nox": "noxfile.py", "rake": "Rakefile"}
_PACKAGE_SCRIPT = re.compile(
    r"(npm|pnpm|yarn)(?: -s| --silent)?(?: run| run-script)?(?: -s| --silent)? (\S+)"
)


class Recognised(Struct, frozen=True, kw_only=True):
    runner: Runner
    head: tuple[str, ...]
    arguments: tuple[str, ...]
    scripted: tuple[str, ...] = ()
    script: str | None = None
    """Without a known runner: the file that the command runs, as it was typed."""
    entry: str | None = None
    """The name of the script, if that file is package.json."""


class _Package(Struct):
    scripts: dict[str, str] = {}


def recognise(words: list[str], cwd: Path) -> Recognised:
    return _in_package_script(words, cwd) or _behind_launchers(words)


def _behind_launchers(words: list[str]) -> Recognised:
    script = None
    interpreted = False
    for index, word in enumerate(words):
        if index and _TAKES_A_VALUE.fullmatch(words[index - 1]):
            continue
        for runner in RUNNERS:
            if length := runner.recognise(words[index:]):
                end = index + length
                return Recognised(runner=runner, head=tuple(words[:end]), arguments=tuple(words[end:]))
        if _INTERPRETER.fullmatch(program(word)):
            interpreted = True
        elif _LAUNCHER.fullmatch(program(word)):
            interpreted = False
        elif interpreted and _INLINE_CODE.fullmatch(word):
            script = _script_in_shell_line(words[index - 1 :])
            break
        elif not word.startswith("-") and (interpreted or index == 0 or _is_path(word)):
            script = word if _is_path(word) or interpreted else _TASK_FILES.get(word)
            break
    return Recognised(runner=ANY_OTHER, head=tuple(words), arguments=(), script=script)


def _script_in_shell_line(words: list[str]) -> str | None:
    """`check.py` for `sh -c "python check.py && echo done"`."""
    line = words[2].split() if len(words) > 2 and program(words[0]).endswith("sh") else []
    return _behind_launchers(line).script if line else None


def _is_path(word: str) -> bool:
    return "=" not in word and ("/" in word or word.endswith((".py", ".js", ".mjs", ".ts", ".sh")))


def _in_package_script(words: list[str], cwd: Path) -> Recognised | None:
    """`npm test` and the like. A script that is one call of a JavaScript runner counts as that runner."""
    for end in range(min(len(words), 4), 1, -1):
        match = _PACKAGE_SCRIPT.fullmatch(" ".join((program(words[0]), *words[1:end])))
        name = match and ("test" if match[2] == "t" else match[2])
        if not (match and name and (line := _package_scripts(cwd).get(name))):
            continue
        inner = _one_call(line)
        if inner is None or inner.runner not in IN_PACKAGE_SCRIPTS:
            return Recognised(
                runner=ANY_OTHER, head=tuple(words), arguments=(), script="package.json", entry=name
            )
        head, rest = words[:end], words[end:]
        if match[1] == "npm":
            own = rest.index("--") if "--" in rest else len(rest)
            head, rest = [*head, *rest[:own], "--"], rest[own:]
        arguments = tuple(rest[1:] if rest[:1] == ["--"] else rest)
        return Recognised(
            runner=inner.runner, head=tuple(head), arguments=arguments, scripted=inner.arguments
        )
    return None


def _package_scripts(cwd: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode(decode((cwd / "package.json").read_bytes()), type=_Package).scripts
    except (OSError, msgspec.DecodeError):
        return {}


def _one_call(line: str) -> Recognised | None:
    try:
        return _behind_launchers(peel_variables(split(line))[1])
    except FindingsError:
        return None
