"""pytest, through its JUnit report."""

import os
import re
from xml.etree.ElementTree import Element

from findings.proofs.test.runners import junit
from findings.proofs.test.runners.runner import (
    HOOKS,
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
_PLUGIN = "findings_expected_failures"
_UNEXPECTED_PASS = re.compile(r"\[XPASS\(strict\)\]|(?:Failed: )?Unexpected success")
# In a traceback: the error's own lines, and the `path:line: ErrorType` that closes it.
_NOT_SOURCE = re.compile(r"^(?:E .*|\S+:\d+: \w+|[\w.]+(?:Error|Exception)(?:: .*)?)$", re.MULTILINE)


def _recognise(words: list[str]) -> int:
    return int(program(words[0]) in ("pytest", "py.test", "pytest-3", "-mpytest"))


def _is_module(name: str, file: str) -> bool:
    """Whether a test is the doctest of a whole module, which has the module's name."""
    return not name.startswith("test") and f"/{file}".endswith((f"/{name}.py", f"/{name}/__init__.py"))


def _case(case: Element) -> TestResult:
    name, owner = case.get("name", ""), case.get("classname", "")
    function = name.partition("[")[0]
    file = case.get("file", "")
    failure = case.find("failure")
    message = "" if failure is None else junit.plain(failure.get("message", ""))
    status, trace = junit.status(case), junit.problems(case)
    expected = case.find("properties/property[@name='findings-expected-failure']")
    if expected is not None:
        status, trace = Status.FAILED, junit.plain(expected.get("value", ""))
    passed_unexpectedly = _UNEXPECTED_PASS.match(message) is not None
    is_doctest = not function.isidentifier() or _is_module(function, file)
    return TestResult(
        name=f"{owner}.{name}",
        status=Status.PASSED if passed_unexpectedly else status,
        marked_to_fail=passed_unexpectedly or expected is not None,
        file=file or None,
        function=None if is_doctest else function,
        variant=name.removeprefix(function),
        in_comment=is_doctest,
        reason=trace
        if is_doctest
        else "\n".join((message, *_NOT_SOURCE.findall(trace), junit.printed(case))),
        trace=trace,
    )


def _launch(call: RunnerCall) -> Launch:
    path = call.private / "report.xml"
    options = (
        f"--junitxml={path}",
        "--override-ini=junit_family=xunit1",  # the family that names each test's file
        "--override-ini=junit_logging=all",
        "--override-ini=junit_log_passing_tests=false",
    )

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

    def read_with_plugin(code: int, output: str) -> RunnerReport:
        # `python -I`, or a launcher that sets PYTHONPATH, hides the plugin.
        if f'Error importing plugin "{_PLUGIN}"' in output:
            return RunnerReport(retry=Launch(call.with_options(*options), read))
        return read(code, output)

    search_path = filter(None, (call.env.get("PYTHONPATH"), str(HOOKS / "pytest_plugin")))
    env = {"PYTHONPATH": os.pathsep.join(search_path)}
    return Launch(call.with_options(*options, f"-p{_PLUGIN}"), read_with_plugin, env)


RUNNER = Runner(name="pytest", recognise=_recognise, launch=_launch)
