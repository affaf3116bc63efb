"""unittest. It has no report, so a hook runs it and writes one."""

import re

import msgspec
from msgspec import Struct

from findings.process.run import without_colour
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
)

_ECHOED_SOURCE = re.compile(r'^  File ".*\n(?:    .*\n)*', re.MULTILINE)


class _Entry(Struct):
    name: str
    status: str
    marked: bool
    file: str | None
    function: str
    variant: str
    reason: str
    doctest: bool


def _recognise(words: list[str]) -> int:
    return 2 if words[:2] == ["-m", "unittest"] else int(words[0] == "-munittest")


def _case(entry: _Entry) -> TestResult:
    trace = without_colour(entry.reason)
    return TestResult(
        name=entry.name,
        status=Status[entry.status],
        marked_to_fail=entry.marked,
        file=entry.file,
        function=None if entry.doctest else entry.function,
        variant=entry.variant,
        in_comment=entry.doctest,
        reason=_ECHOED_SOURCE.sub("", trace),
        trace=trace,
    )


def _launch(call: RunnerCall) -> Launch:
    path = call.private / "report.json"

    def read(_code: int, _output: str) -> RunnerReport:
        try:
            entries = msgspec.json.decode(path.read_bytes(), type=list[_Entry])
        except (OSError, msgspec.DecodeError):
            return NO_REPORT
        if any(entry.status == "BROKEN" for entry in entries):
            return RunnerReport(broken=NOT_LOADED)
        if any(entry.status == "MISSING" for entry in entries):
            return RunnerReport()
        return RunnerReport(cases=tuple(map(_case, entries)))

    python = call.head[: -2 if call.head[-1] == "unittest" else -1]
    return Launch([*python, str(HOOKS / "run_unittest.py"), str(path), *call.arguments], read)


RUNNER = Runner(name="unittest", recognise=_recognise, launch=_launch)
