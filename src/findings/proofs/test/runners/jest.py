"""Jest, through its JSON report. Vitest writes the same one."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from findings.proofs.test.runners.runner import (
    NO_REPORT,
    NOT_LOADED,
    Launch,
    Runner,
    RunnerCall,
    RunnerReport,
    Status,
    TestResult,
    program,
)

_STATUSES = {"passed": Status.PASSED, "failed": Status.FAILED}
# `test.failing` and `test.fails` turn the result round: they fail once the code is right.
_UNEXPECTED_PASS = re.compile(r"Failing test passed even though|Expect test to fail")
_STACK_FRAME = re.compile(r"^\s+at .*\n?", re.MULTILINE)


class _Place(Struct):
    line: int


class _Test(Struct, rename="camel"):
    title: str
    status: str
    ancestor_titles: list[str] = []
    failure_messages: list[str] | None = None
    location: _Place | None = None
    failing: bool = False


class _File(Struct, rename="camel"):
    name: str
    status: str
    assertion_results: list[_Test] = []

    @property
    def broken(self) -> bool:
        return self.status == "failed" and all(test.status != "failed" for test in self.assertion_results)


class _Results(Struct, rename="camel"):
    test_results: list[_File]


def _recognise(words: list[str]) -> int:
    if program(words[0]) in ("react-scripts", "craco") and words[1:2] == ["test"]:
        return 2
    return int(program(words[0]) == "jest")


def _case(file: str, test: _Test) -> TestResult:
    reason = _STACK_FRAME.sub("", "\n".join(test.failure_messages or ()))
    inverted = test.failing or _UNEXPECTED_PASS.search(reason)
    return TestResult(
        name=" > ".join((file, *test.ancestor_titles, test.title)),
        status=Status.SKIPPED if inverted else _STATUSES.get(test.status, Status.SKIPPED),
        file=file,
        function=test.title,
        line=test.location.line if test.location else None,
        variant=test.title,
        reason=reason,
    )


def read_results(call: RunnerCall, path: Path, output: str) -> RunnerReport:
    try:
        files = msgspec.json.decode(path.read_bytes(), type=_Results).test_results
    except (OSError, msgspec.DecodeError):
        return RunnerReport() if "No tests found" in output else NO_REPORT
    if any(file.broken for file in files):
        return RunnerReport(broken=NOT_LOADED)
    return RunnerReport(
        cases=tuple(
            _case(call.relative(file.name), test) for file in files for test in file.assertion_results
        )
    )


def _launch(call: RunnerCall) -> Launch:
    path = call.private / "report.json"
    # Without --ci, a snapshot that was deleted is written anew, and its test passes.
    wanted = ("--ci", "--json", "--testLocationInResults")
    options = [option for option in wanted if option not in (*call.scripted, *call.arguments)]
    return Launch(
        call.with_options(*options, f"--outputFile={path}"),
        lambda _code, output: read_results(call, path, output),
    )


RUNNER = Runner(name="Jest", recognise=_recognise, launch=_launch)
