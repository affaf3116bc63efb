"""pytest, through its JUnit report."""

import re
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from findings.proofs.test.runners import junit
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

_USAGE_ERROR = 4
# In a traceback: the error's own lines, and the `path:line: ErrorType` that closes it.
_NOT_SOURCE = re.compile(r"^(?:E .*|\S+:\d+: \w+|[\w.]+(?:Error|Exception)(?:: .*)?)$", re.MULTILINE)


def _recognise(words: list[str]) -> int:
    return int(program(words[0]) in ("pytest", "py.test", "pytest-3", "-mpytest"))


def _is_module(name: str, file: str) -> bool:
    """A module's own doctest goes by the module's name."""
    return not name.startswith("test") and f"/{file}".endswith((f"/{name}.py", f"/{name}/__init__.py"))


def _case(case: Element) -> TestResult:
    name, owner = case.get("name", ""), case.get("classname", "")
    function = name.partition("[")[0]
    file = case.get("file", "")
    failure = case.find("failure")
    message = "" if failure is None else failure.get("message", "")
    problems = junit.problems(case)
    found = TestResult(
        name=f"{owner}.{name}",
        status=junit.status(case),
        file=file or None,
        function=function,
        variant=name.removeprefix(function),
        in_comment=not function.isidentifier() or _is_module(function, file),
        reason="\n".join((message, *_NOT_SOURCE.findall(problems), junit.printed(case))),
    )
    if found.in_comment:
        return replace(found, function=None, reason=problems)
    return replace(found, status=Status.SKIPPED) if message.startswith("[XPASS(strict)]") else found


def _launch(call: RunnerCall) -> Launch:
    path = call.private / "report.xml"

    def read(code: int, output: str) -> RunnerReport:
        cases = junit.read_cases(path)
        if cases and any(map(junit.is_broken, cases)):
            return RunnerReport(broken=f"{NOT_LOADED}, or a fixture failed")
        if code == _USAGE_ERROR:
            return RunnerReport() if "not found" in output else RunnerReport(broken=NOT_LOADED)
        if cases is None:
            return NO_REPORT
        # A test that was interrupted leaves an entry without a name.
        return RunnerReport(cases=tuple(_case(case) for case in cases if case.get("name", "")))

    arguments = call.with_options(
        f"--junitxml={path}",
        "--override-ini=junit_family=xunit1",  # the family that names each test's file
        "--override-ini=junit_logging=all",
        "--override-ini=junit_log_passing_tests=false",
    )
    return Launch(arguments, read)


RUNNER = Runner(name="pytest", recognise=_recognise, launch=_launch)
