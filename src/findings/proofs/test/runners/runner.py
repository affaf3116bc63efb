"""What an adapter is given, and what it answers."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from pathlib import Path, PurePath

from msgspec import Struct

HOOKS = Path(__file__).with_name("hooks")
"""Small programs that run inside a runner's process. They use nothing of this package."""


class Status(Enum):
    PASSED = auto()
    FAILED = auto()
    SKIPPED = auto()
    """Also an expected failure, however it ended."""


class TestResult(Struct, frozen=True, kw_only=True):
    """One test, as its runner reported it."""

    name: str
    """The same in any folder and after any shift of lines."""
    status: Status
    file: str | None = None
    """Absolute, or the end of a path. With `among`, only a hint such as a package."""
    among: str | None = None
    """For a runner that names no file: how the names end of the files to search."""
    function: str | None = None
    """The name of the test function, or the title of the call that declares the test."""
    line: int | None = None
    variant: str = ""
    """What tells the cases of one function apart: parameters, or a subtest's name."""
    in_comment: bool = False
    """A documentation test. It has no tokens, so its text stands for it."""
    reason: str = ""
    """Why it failed, without the source that runners echo. `expect` is looked for here."""


class RunnerReport(Struct, frozen=True, kw_only=True):
    cases: tuple[TestResult, ...] = ()
    broken: str | None = None
    """Why the tests could not be built, loaded or set up, as a phrase."""
    log: str | None = None
    """What to keep as evidence, when the process's own output isn't meant for people."""
    shared: bool = False
    """It was read from the work tree, where a command that ran beside this one could have written it."""


class RunnerCall(Struct, frozen=True, kw_only=True):
    """One run of a command."""

    head: tuple[str, ...]
    """The words up to the runner's name, and that name."""
    arguments: tuple[str, ...]
    scripted: tuple[str, ...] = ()
    """The runner's arguments in a script of package.json. They cannot be changed."""
    cwd: Path
    env: Mapping[str, str]
    private: Path
    """An empty folder for this run alone."""

    def with_options(self, *options: str) -> list[str]:
        """The command with options after the user's own, so that they win."""
        end = self.arguments.index("--") if "--" in self.arguments else len(self.arguments)
        return [*self.head, *self.arguments[:end], *options, *self.arguments[end:]]

    def relative(self, path: str) -> str:
        """A path that a runner printed, as it would be in any checkout."""
        return path.removeprefix("file://").removeprefix(f"{self.cwd}/")


class Launch(Struct, frozen=True):
    arguments: list[str]
    read: Callable[[int, str], RunnerReport]
    """Makes the report from the exit status and the output."""
    env: Mapping[str, str] = {}


class Runner(Struct, frozen=True, kw_only=True):
    name: str
    recognise: Callable[[list[str]], int]
    """How many of these words, from the first, name this runner. 0 if they don't."""
    launch: Callable[[RunnerCall], Launch]


NO_REPORT = RunnerReport(broken="the runner ended without a report")
NOT_LOADED = "the tests could not be built or loaded"


def program(word: str) -> str:
    """`jest` for `node_modules/jest/bin/jest.js` and for `jest@30`."""
    name = PurePath(word).name.partition("@")[0]
    for suffix in (".exe", ".cmd", ".js", ".mjs", ".cjs"):
        name = name.removesuffix(suffix)
    return name
