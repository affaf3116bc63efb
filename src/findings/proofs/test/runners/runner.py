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
    """Also a test whose mark lets it either pass or fail, such as `xfail` without `strict`."""


class TestResult(Struct, frozen=True, kw_only=True):
    """One test, as its runner reported it."""

    name: str
    """It must stay the same in another folder, and when lines shift."""
    status: Status
    """How the test's own code ended, even if `marked_to_fail` makes the runner report the opposite."""
    marked_to_fail: bool = False
    """It has a strict mark as an expected failure, such as `xfail(strict=True)` or `test.failing`."""
    file: str | None = None
    """An absolute path, or the end of a path. If `among` is set, it is only a hint, such as a package."""
    among: str | None = None
    """For a runner that names no file: the ending of the files in which to look for `function`."""
    function: str | None = None
    """The name of the test function, or the title of the call that declares the test."""
    line: int | None = None
    variant: str = ""
    """What tells the cases of one function apart: parameters, or a subtest's name."""
    in_comment: bool = False
    """It is a documentation test. That has no tokens, so its text stands for it."""
    reason: str | None = ""
    """Why it failed, without the source lines that runners echo. `expect` is looked for here.

    None for an expected failure whose runner does not tell the reason.
    """
    trace: str = ""
    """The failure as it was printed, with the files and lines of its stack."""


class RunnerReport(Struct, frozen=True, kw_only=True):
    cases: tuple[TestResult, ...] = ()
    broken: str | None = None
    """Why the tests could not be built, loaded or set up, as a phrase."""
    log: str | None = None
    """What to keep as evidence, when the process's own output isn't meant for people."""
    shared: bool = False
    """The report was read from the work tree, where another command running at once could have written it."""
    retry: "Launch | None" = None
    """Set when the runner refused what the adapter added to the command. This launch is then run instead."""


class RunnerCall(Struct, frozen=True, kw_only=True):
    """One run of a command."""

    head: tuple[str, ...]
    """The launchers before the runner's name, and that name."""
    arguments: tuple[str, ...]
    scripted: tuple[str, ...] = ()
    """The runner's arguments in a script of package.json. They cannot be changed."""
    cwd: Path
    env: Mapping[str, str]
    private: Path
    """An empty folder for this run alone."""

    def with_options(self, *options: str) -> list[str]:
        """The command with more options. They follow the user's own options, and so override them."""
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
    """Returns how many words at the start of the list name this runner, or 0 if they do not name it."""
    launch: Callable[[RunnerCall], Launch]
    skips_unselected: bool = False
    """It reports the tests that a filter leaves out as skipped, so a missing test looks skipped too."""


NO_REPORT = RunnerReport(broken="the runner ended without a report")
NOT_LOADED = "the tests could not be built or loaded"


def program(word: str) -> str:
    """`jest` for `node_modules/jest/bin/jest.js` and for `jest@30`."""
    name = PurePath(word).name.partition("@")[0]
    for suffix in (".exe", ".cmd", ".js", ".mjs", ".cjs"):
        name = name.removesuffix(suffix)
    return name
