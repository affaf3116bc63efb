"""`go test`, through its stream of JSON events."""

import re
from collections import defaultdict

import msgspec
from msgspec import Struct

from findings.process.run import without_colour
from findings.proofs.test.runners.runner import (
    NOT_LOADED,
    Launch,
    Runner,
    RunnerCall,
    RunnerReport,
    Status,
    TestResult,
    program,
)

_STATUSES = {"pass": Status.PASSED, "fail": Status.FAILED, "skip": Status.SKIPPED}
_NO_SUCH_PACKAGE = re.compile(r"^(?:stat .*: directory not found$|no Go files in )", re.MULTILINE)


class _Event(Struct, rename="pascal"):
    action: str
    package: str = ""
    test: str = ""
    output: str = ""


def _recognise(words: list[str]) -> int:
    if program(words[0]) != "go":
        return 0
    # -C must be the first flag, on either side of `test`.
    for length in (4, 3, 2):
        rest = [word for word in words[1:length] if word != "test"]
        chdir = (len(rest) == 2 and rest[0] == "-C") or (len(rest) == 1 and rest[0].startswith("-C="))
        if len(rest) == length - 2 and "test" in words[1:length] and (chdir or not rest):
            return length
    return 0


def _event(line: str) -> _Event:
    try:
        return msgspec.json.decode(line, type=_Event)
    except msgspec.DecodeError:
        return _Event("output", output=line + "\n")


def _case(package: str, test: str, status: Status, printed: list[str]) -> TestResult:
    function, _, subtest = test.partition("/")
    return TestResult(
        name=f"{package}.{test}",
        status=status,
        file=package,
        among="_test.go",
        function=function,
        variant=subtest,
        in_comment=function.startswith("Example"),  # its expected output is a comment
        reason=without_colour(
            "".join(line for line in printed if not line.lstrip().startswith(("=== ", "--- ")))
        ),
    )


def _read(code: int, output: str) -> RunnerReport:
    events = [_event(line) for line in output.split("\n") if line]
    log = "".join(event.output for event in events)
    if _NO_SUCH_PACKAGE.search(log):
        return RunnerReport(log=log)
    printed = defaultdict(list)
    ended: dict[tuple[str, str], Status] = {}
    for event in events:
        key = event.package, event.test
        printed[key].append(event.output)
        if event.test and event.action in _STATUSES and ended.get(key) is not Status.FAILED:
            ended[key] = _STATUSES[event.action]
    failed = [key for key, status in ended.items() if status is Status.FAILED]
    failed_packages = {event.package for event in events if event.action == "fail" and not event.test}
    if failed_packages - {package for package, _ in failed} or (code and not failed):
        return RunnerReport(broken=f"{NOT_LOADED}, or they did not run to the end", log=log)
    # A test fails with its subtests, and a panic in one of them is printed under the outermost.
    parents = {(package, test.rpartition("/")[0]) for package, test in failed}
    cases = [
        _case(package, test, status, printed[package, test] + printed[package, test.partition("/")[0]])
        for (package, test), status in ended.items()
        if (package, test) not in parents
    ]
    return RunnerReport(cases=tuple(cases), log=log)


def _launch(call: RunnerCall) -> Launch:
    # Without -count, Go answers from its cache of passes.
    return Launch([*call.head, "-json", "-count=1", *call.arguments], _read)


RUNNER = Runner(name="go test", recognise=_recognise, launch=_launch)
