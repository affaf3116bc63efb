"""Jest, through its JSON report. Vitest writes the same one."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from findings.process.run import without_colour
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
from findings.text.decoding import decode

_STATUSES = {"passed": Status.PASSED, "failed": Status.FAILED}
# `test.failing` and `test.fails` reverse the result: the runner reports a failure once the code is right.
_UNEXPECTED_PASS = re.compile(r"Failing test passed even though|Expect test to fail")
_DECLARED_TO_FAIL = re.compile(r"\b(?:it|test)(?:\.\w+)*\.(?:failing|fails)\b|[\"'`],\s*\{[^}]*\bfails: true")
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


def _is_declared_to_fail(lines: list[str], test: _Test) -> bool:
    """Vitest and older versions of Jest leave the mark out of the report, so it is read from the source."""
    line = test.location.line if test.location else 0
    return 0 < line <= len(lines) and _DECLARED_TO_FAIL.search(lines[line - 1]) is not None


def _cases(call: RunnerCall, file: _File) -> Iterator[TestResult]:
    path = call.relative(file.name)
    lines: list[str] = []
    with suppress(OSError):
        lines = decode(Path(file.name).read_bytes()).split("\n")
    for test in file.assertion_results:
        trace = without_colour("\n".join(test.failure_messages or ()))
        status = _STATUSES.get(test.status, Status.SKIPPED)
        passed_unexpectedly = _UNEXPECTED_PASS.search(trace) is not None
        failed_as_expected = status is Status.PASSED and (test.failing or _is_declared_to_fail(lines, test))
        if passed_unexpectedly:
            status = Status.PASSED
        elif failed_as_expected:
            status = Status.FAILED
        yield TestResult(
            name=" > ".join((path, *test.ancestor_titles, test.title)),
            status=status,
            marked_to_fail=passed_unexpectedly or failed_as_expected,
            file=path,
            function=test.title,
            line=test.location.line if test.location else None,
            variant=test.title,
            reason=None if failed_as_expected else _STACK_FRAME.sub("", trace),
            trace=trace,
        )


def read_results(call: RunnerCall, path: Path, output: str) -> RunnerReport:
    try:
        files = msgspec.json.decode(path.read_bytes(), type=_Results).test_results
    except (OSError, msgspec.DecodeError):
        return RunnerReport() if "No tests found" in output else NO_REPORT
    if any(file.broken for file in files):
        return RunnerReport(broken=NOT_LOADED)
    return RunnerReport(cases=tuple(case for file in files for case in _cases(call, file)))


def _launch(call: RunnerCall) -> Launch:
    path = call.private / "report.json"
    # Without --ci, a snapshot that was deleted is written anew, and its test passes.
    wanted = ("--ci", "--json", "--testLocationInResults")
    options = [option for option in wanted if option not in (*call.scripted, *call.arguments)]
    return Launch(
        call.with_options(*options, f"--outputFile={path}"),
        lambda _code, output: read_results(call, path, output),
    )


RUNNER = Runner(name="Jest", recognise=_recognise, launch=_launch, skips_unselected=True)
