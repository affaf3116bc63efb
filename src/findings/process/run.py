"""Runs a user's program without a shell or forge tokens, with a time-out and a limit on its output."""

import os
import re
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from msgspec import Struct

from findings.forges.registry import is_token_variable
from findings.repo.git import clean_environment
from findings.text.secrets import MASK, mask

MAX_OUTPUT = 8_000
"""How many characters of output are kept as evidence."""
MAX_TRANSCRIPT = 32 * 2**20
"""How many bytes of output are held in memory, for the runners' adapters to read."""

_POLL = 0.05
_GRACE = 1.0
_CHUNK = 2**16
_MASKED_EDGE = 64_000
_SHORTEST_SECRET = 8
_SECRET_NAME = re.compile(r"TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|_KEY$", re.IGNORECASE)
# Colours and cursor moves, links and titles, and the codes with which terminals reset their character set.
_COLOUR = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~](?:\$<\d+>)?|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]+[0-~])"
    r"|[\x0e\x0f](?:\$<\d+>)?"
)


class Stopped(Exception):
    """The run was called off from another thread."""


class Finished(Struct, frozen=True, kw_only=True):
    status: int | None = None
    """The exit status, negative for a signal. None if it timed out or could not start."""
    timed_out: bool = False
    problem: str | None = None
    """Why it could not start."""
    transcript: str = ""
    """What it printed, up to `MAX_TRANSCRIPT`. Secrets are not masked, so never store or show it."""

    @property
    def output(self) -> str:
        """What it printed, bounded and masked."""
        return evidence(self.transcript)


def environment() -> dict[str, str]:
    """This process's environment, without forge tokens and without the variables that git sets for a hook."""
    inherited = clean_environment()
    names = set(filter(is_token_variable, inherited))
    # A forge may repeat its token in other variables, such as the clone URL.
    tokens = [inherited[name] for name in names if len(inherited[name]) >= _SHORTEST_SECRET]
    return {
        name: value
        for name, value in inherited.items()
        if name not in names and not any(token in value for token in tokens)
    }


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)


def evidence(text: str) -> str:
    """The start and the end of the text. Secrets are masked first, because a cut could leave half of one."""
    text = _shortened(text, _MASKED_EDGE, _MASKED_EDGE)
    secrets = [value for name, value in os.environ.items() if _SECRET_NAME.search(name)]
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, MASK)
    return _shortened(mask(text), MAX_OUTPUT // 4, MAX_OUTPUT * 3 // 4).strip()


def _shortened(text: str, head: int, tail: int) -> str:
    gap = "\n[… left out …]\n"
    return text if len(text) <= head + tail else text[: head - len(gap)] + gap + text[-tail:]


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Lets SIGTERM and SIGHUP run `finally` blocks, as Ctrl-C does. Otherwise child processes live on."""

    def leave(number: int, _frame: object) -> NoReturn:
        raise SystemExit(128 + number)

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) is signal.SIG_DFL:
                    stack.callback(signal.signal, number, signal.signal(number, leave))
        yield


def run(
    arguments: Sequence[str],
    *,
    cwd: Path,
    timeout: float,
    env: Mapping[str, str] | None = None,
    stdin: Path | None = None,
    stdout: Path | None = None,
    stop: threading.Event | None = None,
) -> Finished:
    """Runs the program in a process group of its own, which has ended by the time this returns.

    `env` defaults to `environment()`. Standard input is the file `stdin`, or else empty. With `stdout`,
    standard output goes to that file, and the transcript has standard error alone.
    Raises `Stopped` once `stop` is set.
    """
    with unwinding_on_signals(), ExitStack() as stack:
        try:
            process = subprocess.Popen(
                arguments,
                cwd=cwd,
                env={**(environment() if env is None else env), "PWD": str(cwd)},
                stdin=stack.enter_context(stdin.open("rb")) if stdin else subprocess.DEVNULL,
                stdout=stack.enter_context(stdout.open("wb")) if stdout else subprocess.PIPE,
                stderr=subprocess.PIPE if stdout else subprocess.STDOUT,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            return Finished(problem=(getattr(error, "strerror", None) or str(error)).lower())
        stack.enter_context(process)
        stack.callback(_end_group, process)
        transcript = _Transcript()
        ended = _watch(process, transcript, time.monotonic() + timeout, stop)
        return Finished(
            status=process.returncode if ended else None, timed_out=not ended, transcript=transcript.text()
        )


class _Transcript:
    """The start and the end of a stream of any length."""

    def __init__(self) -> None:
        self._head = bytearray()
        self._tail = bytearray()

    def add(self, chunk: bytes) -> None:
        if len(self._head) < MAX_TRANSCRIPT // 2:
            self._head += chunk
        else:
            self._tail += chunk
            del self._tail[: -MAX_TRANSCRIPT // 2]

    def text(self) -> str:
        return without_colour((self._head + self._tail).decode(errors="replace")).replace("\r\n", "\n")


def _watch(
    process: subprocess.Popen[bytes], transcript: _Transcript, deadline: float, stop: threading.Event | None
) -> bool:
    """Reads the program's output. Returns True when the program ends, or False at the deadline."""
    pipe = process.stdout or process.stderr
    assert pipe is not None
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)

        def read(wait: float) -> bool:
            chunk = os.read(pipe.fileno(), _CHUNK) if selector.select(wait) else b""
            transcript.add(chunk)
            return bool(chunk)

        while process.poll() is None:
            if stop and stop.is_set():
                raise Stopped
            if time.monotonic() > deadline:
                return False
            if not read(_POLL):
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL / 5)
        # A child that was left behind may hold the pipe open, so do not wait for the pipe to close.
        deadline = time.monotonic() + _GRACE
        while read(0) and time.monotonic() < deadline:
            pass
    return True


def _end_group(process: subprocess.Popen[bytes]) -> None:
    """Sends SIGTERM before SIGKILL, so that a runner can stop what it started outside the process group."""
    try:
        if process.poll() is None:
            with suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGTERM)
                process.wait(_GRACE)
    finally:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
