"""Judges that are programs: the user's own command, or a model's command-line tool.

Each runs in an empty temporary folder, without the forge's token.
"""

import json
import os
import shutil
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import msgspec

from findings.config.judge import JudgeConfig
from findings.judge.backend import JudgeName
from findings.judge.questions import MAX_ANSWER_BYTES, JudgeError, JudgeUnavailableError, Question
from findings.model.ids import content_id, digest
from findings.model.tree import Tree
from findings.process.command import peel_variables, split
from findings.process.run import environment, run
from findings.text.printable import one_line

_LONGEST_SCRIPT = 1_000_000


class CommandBackend:
    """Gives a command the request on standard input, and reads the answer from standard output."""

    def __init__(self, config: JudgeConfig, root: Path, base: Tree | None) -> None:
        """With `base`, the repository's files that the command names are taken from that version."""
        self._config = config
        self._variables, self._words = peel_variables(split(config.command or ""))
        self._base = base
        self._root = root
        named = {word: self._content(word, is_program=word is self._words[0]) for word in self._words}
        self._files = {word: content for word, content in named.items() if content is not None}
        """The scripts and other files that the command names. Editing one makes it another judge."""
        outside = {word: content for word in self._words if (content := _outside_script(word))}
        scripts = outside | self._files
        script = next((word for word in reversed(scripts) if not word.startswith("-")), self._words[0])
        key = digest(config.command, config.model, *map(content_id, scripts.values()))
        self.judge = JudgeName(config.model or PurePosixPath(script).name, key)

    def _content(self, word: str, *, is_program: bool) -> bytes | None:
        if word.startswith("/") or (is_program and "/" not in word):
            return None
        if self._base is not None:
            return self._base.read(str(PurePosixPath(word)))
        try:
            return (self._root / word).read_bytes()
        except OSError:
            return None

    def check(self) -> None:
        program = self._words[0]
        if program not in self._files:
            if "/" in program and not program.startswith("/"):
                where = "the repository's root" if self._base is None else "the base"
                raise JudgeUnavailableError(f"The judge's command {program} is not a file in {where}.")
            _require_installed(program)

    def ask(self, question: Question, stop: threading.Event) -> object:
        with TemporaryDirectory(prefix="findings-judge-") as folder:
            words = [self._placed(word, Path(folder)) for word in self._words]
            request = msgspec.json.encode(question) + b"\n"
            return _output_of(words, request, Path(folder), self._config, stop, self._variables)

    def _placed(self, word: str, folder: Path) -> str:
        if word not in self._files:
            return word
        if self._base is None:
            return str(self._root / word)
        copy = folder / "base" / word
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(self._files[word])
        copy.chmod(0o700)
        return str(copy)


def _outside_script(word: str) -> bytes | None:
    """A text file that is named by an absolute path. A binary, such as an interpreter, differs by machine."""
    try:
        if not (word.startswith("/") and Path(word).is_file()):
            return None
        with Path(word).open("rb") as file:
            content = file.read(_LONGEST_SCRIPT)
    except OSError:
        return None
    return None if b"\0" in content else content


def _claude(schema: Path) -> list[str]:
    # `--bare` also skips the user's hooks and memory, but it cannot use a subscription's login.
    bare = ["--bare"] if os.environ.get("ANTHROPIC_API_KEY") else []
    answer = ["--output-format", "json", "--json-schema", schema.read_text()]
    limits = [
        "--tools",
        "",
        "--permission-mode",
        "dontAsk",
        "--no-session-persistence",
        "--strict-mcp-config",
    ]
    return ["claude", "-p", *answer, *limits, *bare]


def _codex(schema: Path) -> list[str]:
    limits = ["--sandbox", "read-only", "--ephemeral", "--ignore-rules", "--skip-git-repo-check"]
    return ["codex", "exec", *limits, "--output-schema", str(schema)]


def _llm(schema: Path) -> list[str]:
    return ["llm", "--schema", str(schema), "--no-stream", "--no-log"]


def _claude_answer(output: str) -> object:
    """Claude Code wraps the answer in a report on the run."""
    try:
        report = msgspec.json.decode(output, type=dict)
    except msgspec.DecodeError:
        return output
    if report.get("is_error"):
        raise JudgeError(
            f"claude failed: {one_line(str(report.get('result') or report.get('subtype')), 200)}"
        )
    return report.get("structured_output") or report.get("result") or ""


class _Tool(msgspec.Struct, frozen=True):
    command: Callable[[Path], list[str]]
    """Given the file with the answer's schema. It reads the prompt from standard input, and cannot write."""
    last_words: tuple[str, ...] = ()
    answer: Callable[[str], object] = str


_TOOLS = {"claude": _Tool(_claude, answer=_claude_answer), "codex": _Tool(_codex, ("-",)), "llm": _Tool(_llm)}


class ToolBackend:
    def __init__(self, config: JudgeConfig) -> None:
        self._config = config
        self._name = str(config.tool)
        name = f"{config.tool}:{config.model}" if config.model else self._name
        self.judge = JudgeName(name, digest("tool", config.tool, config.model))

    def check(self) -> None:
        _require_installed(self._name)

    def ask(self, question: Question, stop: threading.Event) -> object:
        tool, model = _TOOLS[self._name], self._config.model
        with TemporaryDirectory(prefix="findings-judge-") as folder:
            schema = Path(folder, "schema.json")
            schema.write_text(json.dumps(question.schema))
            words = [*tool.command(schema), *(["--model", model] if model else []), *tool.last_words]
            return tool.answer(
                _output_of(words, question.prompt.encode(), Path(folder), self._config, stop, {})
            )


def _require_installed(program: str) -> None:
    if shutil.which(program) is None:
        raise JudgeUnavailableError(
            f"The judge's program {program} is not installed, or is not executable.",
            "Install it, or change `judge` in .findings/config.yaml.",
        )


def _output_of(
    words: Sequence[str],
    given: bytes,
    folder: Path,
    config: JudgeConfig,
    stop: threading.Event,
    variables: Mapping[str, str],
) -> str:
    request, output, empty = folder / "request", folder / "output", folder / "empty"
    request.write_bytes(given)
    empty.mkdir()
    env = {**environment(), **variables}
    finished = run(words, cwd=empty, timeout=config.timeout, env=env, stdin=request, stdout=output, stop=stop)
    if finished.problem:
        raise JudgeUnavailableError(f"The judge cannot be started: {finished.problem}.")
    if finished.timed_out:
        raise JudgeError(
            f"The judge timed out after {config.timeout:g} s.", "`judge.timeout` sets the limit."
        )
    if output.stat().st_size > MAX_ANSWER_BYTES:
        raise JudgeError(f"The judge printed more than {MAX_ANSWER_BYTES:,} bytes.")
    printed = output.read_text(encoding="utf-8-sig", errors="replace")
    if finished.status:
        said = one_line((finished.output or printed)[-300:])
        raise JudgeError(f"The judge exited with status {finished.status}{f': {said}' if said else '.'}")
    return printed
