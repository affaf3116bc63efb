"""A command without a report: its exit status, and what a runner hidden behind it has printed."""

import re

from findings.proofs.test.runners.runner import RunnerReport, Status, TestResult

WHOLE_COMMAND = "the command"
"""The name of the one test that stands for a command without a report."""

_LAST_FAILING_STATUS = 124
_NO_SUCH_TEST = re.compile(
    r"^(?:=+ )?(?:no tests ran|\d+ deselected) in |^ERROR: (?:file or directory )?not found: |^Ran 0 tests in"
    r"|^No test(?:s| files) found|^Could not find '.*[jt]s'$|^error: no test target named"
    r"|No rule to make target [`'][^']*'\.  Stop|Missing script: |can't open file '[^']*': \[Errno 2\]"
    r"|^ERROR: (\w+) \(unittest\.loader\._FailedTest.*(?:\n.*){1,12}?"
    r"(?:No module named|has no attribute) '(?:\w+\.)*\1'",
    re.MULTILINE,
)
_MAKE_DID_NOTHING = re.compile(r"make\S* \S+ is up to date\.\s*")
"""All that `make` prints if a file has the name of its target."""
_FAILING_NAME = re.compile(
    r"^FAILED (\S+::[^\s\[]+)|^(?:FAIL|ERROR): (\w+) \((?!unittest\.loader\.)|^--- FAIL: (\S+)"
    r"|^test (\S+) \.\.\. FAILED|^\s*not ok \d+ - (.+)|^\s*● (.+ › .+)",
    re.MULTILINE,
)
# The line in which pytest, unittest, cargo, Jest, Vitest or Node sums up a run.
_TOTALS = re.compile(
    r"^(?:=+ )?\d+ [a-z]+(?:, \d+ [a-z]+)* in [\d.]+s.*|^(?:OK|FAILED)(?: \(.*\))?$|^test result: .*"
    r"|^\s*Tests:? +\d.*|^[#ℹ] skipped \d+",
    re.MULTILINE,
)
_SKIPS = re.compile(r"(\d+) (?:skipped|xfailed|ignored)|(?:skipped[= ]|expected failures=)(\d+)")
_ALL_SKIPPED = re.compile(
    r"^Ran (\d+) tests? in .*\n\nOK \((?:skipped|expected failures)=\1\)"
    r"|^(?:=+ )?\d+ (?:skipped|xfailed)(?:, \d+ (?:deselected|xfailed|warnings?))* in [\d.]+s",
    re.MULTILINE,
)


def by_exit_status(code: int, output: str) -> RunnerReport:
    """Reads the status as `git bisect run` does, unless the output shows that no test ran."""
    if not 0 <= code <= _LAST_FAILING_STATUS:
        return RunnerReport(broken=f"it ended with status {code}, which means neither pass nor fail")
    if _MAKE_DID_NOTHING.fullmatch(output) or (_NO_SUCH_TEST.search(output) and not failing_names(output)):
        return RunnerReport()
    if not code and _ALL_SKIPPED.search(output):
        return RunnerReport(cases=(TestResult(name=WHOLE_COMMAND, status=Status.SKIPPED),))
    status = Status.FAILED if code else Status.PASSED
    return RunnerReport(cases=(TestResult(name=WHOLE_COMMAND, status=status, reason=output, trace=output),))


def failing_names(output: str) -> set[str]:
    """The tests that a known runner has listed as failing."""
    return {"".join(groups) for groups in _FAILING_NAME.findall(output)}


def skips_more(passing: str, failing: str) -> bool:
    """Whether the output of a passing run counts more skipped tests than that of a failing run."""
    if "stopping after" in failing:
        return False
    # A failing run may end early, so only the totals that both runs have printed are compared.
    pairs = zip(_TOTALS.findall(passing), _TOTALS.findall(failing), strict=False)
    return any(_skips(now) > _skips(before) for now, before in pairs)


def _skips(totals: str) -> int:
    return sum(int("".join(groups)) for groups in _SKIPS.findall(totals))
