"""Any other command: the JUnit XML that it writes, or else its exit status, as `git bisect run` reads it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element

from findings.process.run import without_colour
from findings.proofs.test.runners.plain_output import by_exit_status
from findings.proofs.test.runners.runner import (
    NO_REPORT,
    NOT_LOADED,
    Launch,
    Runner,
    RunnerCall,
    RunnerReport,
    Status,
    TestResult,
)
from findings.text.decoding import decode

PLACEHOLDER = "{junit}"

_LARGEST_REPORT = 64 * 2**20
_START = 4096
_NAMED_FILE = re.compile(r"[^=:,\s]+\.xml\b")
_USUAL_PLACES = (
    "*.xml",
    "*/*.xml",
    "target/*-reports/*.xml",
    "*/target/*-reports/*.xml",
    "target/nextest/*/*.xml",
    "build/test-results/*/*.xml",
    "*/build/test-results/*/*.xml",
)
_NOT_SET_UP = re.compile(r"collection failure|failed on (?:setup|teardown)")


def read_cases(path: Path) -> list[Element] | None:
    """The `testcase` elements, or None if the file is no JUnit report."""
    from junitparser import JUnitXml, JUnitXmlError

    try:
        if path.stat().st_size > _LARGEST_REPORT:
            return None
        # Use the raw elements: junitparser's classes leave out `file`, and the cases outside any suite.
        root = JUnitXml.fromfile(str(path))._elem
    except (OSError, SyntaxError, ValueError, LookupError, JUnitXmlError):
        return None
    return list(root.iter("testcase"))


def problems(case: Element) -> str:
    """The messages and texts of a case's failures and errors."""
    found = [element for element in case if element.tag in ("failure", "error")]
    texts = (text for item in found for text in (item.get("type"), item.get("message"), item.text))
    return plain("\n".join(filter(None, texts)))


def plain(text: str) -> str:
    """The text without colours. XML cannot hold the escape character, so pytest writes `#x1B` for it."""
    return without_colour(text.replace("#x1B", "\x1b"))


def printed(case: Element) -> str:
    return plain("\n".join(case.findtext(stream, "") for stream in ("system-out", "system-err")))


def status(case: Element) -> Status:
    tags = {element.tag for element in case}
    if "skipped" in tags or case.get("status", "").lower() in ("skipped", "notrun", "disabled"):
        return Status.SKIPPED
    return Status.FAILED if tags & {"failure", "error"} else Status.PASSED


def is_broken(case: Element) -> bool:
    """An `error` is mostly an exception in the test, but pytest uses it for a test that never began."""
    return any(_NOT_SET_UP.match(error.get("message") or "") for error in case.iter("error"))


def _case(call: RunnerCall, case: Element) -> TestResult:
    name, owner = call.relative(case.get("name", "")), call.relative(case.get("classname", ""))
    function = re.sub(r"(?<=\w)[\[(].*", "", name)
    return TestResult(
        name=f"{owner}.{name}" if owner else name,
        status=status(case),
        file=case.get("file", "") or owner or None,
        function=function,
        variant=name.removeprefix(function),
        reason=f"{problems(case)}\n{printed(case)}",
        trace=problems(case),
    )


def _candidates(call: RunnerCall) -> Iterator[Path]:
    for word in (*call.head, *call.arguments):
        yield from (call.cwd / name for name in _NAMED_FILE.findall(word))
    for pattern in _USUAL_PLACES:
        yield from call.cwd.glob(pattern)


def _stamps(call: RunnerCall) -> dict[Path, tuple[int, int, int]]:
    stamps = {}
    for path in _candidates(call):
        with suppress(OSError):
            stat = path.stat()
            stamps[path] = stat.st_ino, stat.st_ctime_ns, stat.st_size
    return stamps


def _is_report(path: Path) -> bool:
    """Looks only at the file's start, so that a report that was cut short is still recognised as one."""
    try:
        with path.open("rb") as file:
            return "<testsuite" in decode(file.read(_START))
    except OSError:
        return False


def _launch(call: RunnerCall) -> Launch:
    own = call.private / "junit.xml"
    words = [*call.head, *call.arguments]
    asked = any(PLACEHOLDER in word for word in words)
    promised = asked or any("junit" in word.lower() and _NAMED_FILE.search(word) for word in words)
    before = {} if asked else _stamps(call)

    def read(code: int, output: str) -> RunnerReport:
        # A report from an earlier run says nothing about this one.
        fresh = [own] if asked else [path for path, now in _stamps(call).items() if before.get(path) != now]
        reports = [read_cases(path) for path in sorted(fresh) if _is_report(path)]
        if not reports:
            return NO_REPORT if promised else by_exit_status(code, output)
        if None in reports:
            return RunnerReport(broken="its JUnit report cannot be read", shared=not asked)
        cases = [case for report in reports for case in report or ()]
        return RunnerReport(
            cases=tuple(_case(call, case) for case in cases),
            broken=NOT_LOADED if any(map(is_broken, cases)) else None,
            shared=not asked,
        )

    return Launch([word.replace(PLACEHOLDER, str(own)) for word in words], read)


RUNNER = Runner(name="command", recognise=lambda _words: 1, launch=_launch)
