"""`cargo test`, through its text: on stable Rust there is no other report."""

import re
from collections.abc import Iterator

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

_STATUSES = {"ok": Status.PASSED, "FAILED": Status.FAILED, "ignored": Status.SKIPPED}
# These hide the tests' names, or mix what tests print into the results.
_GARBLING = {"-q", "--quiet", "--nocapture", "--no-capture", "--format=terse", "--format=json"}
_GARBLING_PAIRS = {("--format", "terse"), ("--format", "json")}
_TARGET = re.compile(r"^ +(?:Running (?:unittests )?(\S+).*|Doc-tests .*)$", re.MULTILINE)
# A process that the test starts can print between the name and the result.
_RESULT = re.compile(
    r"^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (?s:.*?)(ok|FAILED|ignored)(?:, .*)?$",
    re.MULTILINE,
)
_TOTALS = re.compile(r"^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored", re.MULTILINE)
_DETAILS = re.compile(r"^---- (.+?) stdout ----\n(.*?)(?=^---- |^failures:$)", re.MULTILINE | re.DOTALL)
_DOC_TEST = re.compile(r"(\S+) - (.*?) ?\(line (\d+)\)")


def _recognise(words: list[str]) -> int:
    if program(words[0]) == "cargo":
        for index, word in enumerate(words[1:], 1):
            if not word.startswith(("+", "-")):
                return index + 1 if word in ("test", "t") else 0
    return 0


def _cases(target: str | None, text: str) -> Iterator[TestResult]:
    reasons = dict(_DETAILS.findall(text))
    for name, result in _RESULT.findall(text):
        status, reason = _STATUSES[result], reasons.get(name, "")
        if doc := _DOC_TEST.fullmatch(name):
            yield TestResult(
                name=f"{doc[1]} - {doc[2]}", status=status, file=doc[1], in_comment=True, reason=reason
            )
        else:
            function = name.rpartition("::")[2]
            # Two targets can each have a test of this name.
            whole = f"{target} - {name}" if target and target.endswith(".rs") else name
            yield TestResult(
                name=whole, status=status, file=target, among=".rs", function=function, reason=reason
            )


def _read(code: int, output: str) -> RunnerReport:
    if "error: no test target named" in output:
        return RunnerReport()
    _, *parts = _TARGET.split(output)
    if (code and not parts) or "Couldn't compile the test." in output:
        return RunnerReport(broken=NOT_LOADED)
    cases: list[TestResult] = []
    for target, text in zip(parts[::2], parts[1::2], strict=True):
        found = list(_cases(target, text))
        counts = [sum(case.status is status for case in found) for status in _STATUSES.values()]
        totals = [sum(map(int, column)) for column in zip(*_TOTALS.findall(text), strict=True)]
        if counts != totals and (found or totals):
            return RunnerReport(broken="cargo's results do not add up to its totals")
        cases += found
    return RunnerReport(cases=tuple(cases))


def _launch(call: RunnerCall) -> Launch:
    arguments: list[str] = []
    for word in call.with_options():
        if arguments and (arguments[-1], word) in _GARBLING_PAIRS:
            arguments.pop()
        elif word not in _GARBLING:
            arguments.append(word)
    return Launch(arguments, _read, {"RUST_TEST_NOCAPTURE": "0", "CARGO_TERM_QUIET": "false"})


RUNNER = Runner(name="cargo test", recognise=_recognise, launch=_launch)
