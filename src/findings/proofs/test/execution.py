"""One run of a test command, and what it showed."""

import re
import tempfile
import threading
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from findings.model.cause import Cause
from findings.model.vocabulary import Verdict
from findings.process.command import peel_variables, split
from findings.process.run import Finished, environment, evidence, run, without_colour
from findings.proofs.claim import Outcome
from findings.proofs.test.launchers import Recognised, recognise
from findings.proofs.test.runners.plain_output import WHOLE_COMMAND
from findings.proofs.test.runners.runner import Launch, RunnerCall, RunnerReport, Status, TestResult
from findings.proofs.test.test_paths import belongs_to_tests
from findings.proofs.test.workdir import Workdir
from findings.text.printable import one_line

_NOT_EXECUTED = (126, 127)
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


class Execution(Struct, frozen=True, kw_only=True):
    command: str = ""
    cases: tuple[TestResult, ...] = ()
    output: str = ""
    script: TestResult | None = None
    """The script that the command ran, if it is no known runner. It counts as part of every test's code."""
    shared: bool = False
    """See `RunnerReport.shared`."""
    obstacle: Outcome | None = None
    """Set when the run shows neither a pass nor a failure."""
    may_be_missing: bool = False
    """The obstacle is one that a test which does not exist would cause."""

    def having(self, status: Status) -> list[TestResult]:
        return [case for case in self.cases if case.status is status]

    def names(self, status: Status) -> set[str]:
        return {case.name for case in self.having(status)}

    def failures(self, expect: str | None) -> list[TestResult]:
        """The tests that failed with the expected text, or for a reason that their runner does not tell."""
        wanted = one_line(expect or "")
        failed = self.having(Status.FAILED)
        if not wanted:
            return failed
        return [case for case in failed if case.reason is None or wanted in one_line(case.reason)]

    def counting(self, expected_failures: Collection[str]) -> "Execution":
        """This run, with each expected failure that is not named here taken as skipped."""
        cases = []
        for case in self.cases:
            ignored = (
                case.marked_to_fail and case.status is Status.FAILED and case.name not in expected_failures
            )
            cases.append(replace(case, status=Status.SKIPPED) if ignored else case)
        all_skipped = {case.status for case in cases} == {Status.SKIPPED}
        return replace(
            self, cases=tuple(cases), obstacle=self.obstacle or (_SKIPPED if all_skipped else None)
        )

    @property
    def passed(self) -> bool:
        return self.obstacle is None and not self.having(Status.FAILED)

    @property
    def has_failure(self) -> bool:
        return self.obstacle is None and not self.passed

    @property
    def unreported(self) -> str:
        """All that the command printed, if it wrote no report. It is not masked."""
        return next((case.trace for case in self.cases if case.name == WHOLE_COMMAND), "")


def unknown(cause: Cause, why: str, *, local: bool = False) -> Outcome:
    return Outcome(verdict=Verdict.UNKNOWN, cause=cause, why=why, local=local)


_SKIPPED = unknown(
    Cause.SKIPPED,
    "The test was skipped, or has a mark that lets it either pass or fail, so it shows nothing.",
)


class Command:
    """A test command that can run in the work tree or in a scratch tree."""

    def __init__(self, text: str, timeout: float, stop: threading.Event) -> None:
        self._variables, self._words = peel_variables(split(text))
        self._timeout = timeout
        self._stop = stop

    def run(self, workdir: Workdir) -> Execution:
        found = recognise(
            [workdir.program(self._words[0]), *map(workdir.moved, self._words[1:])], workdir.folder
        )
        with tempfile.TemporaryDirectory(prefix="findings-run-", ignore_cleanup_errors=True) as private:
            call = RunnerCall(
                head=(workdir.moved(found.head[0]), *found.head[1:]),
                arguments=found.arguments,
                scripted=found.scripted,
                cwd=workdir.folder,
                env=workdir.environment(environment() | self._variables, Path(private)),
                private=Path(private),
            )
            launch: Launch | None = found.runner.launch(call)
            while launch:
                env = {**call.env, **launch.env}
                ended = run(launch.arguments, cwd=call.cwd, env=env, timeout=self._timeout, stop=self._stop)
                if ended.status is None:
                    return self._unfinished(ended)
                status = ended.status
                report = launch.read(status, ended.transcript)
                launch = report.retry
        obstacle = (
            _not_started(ended, report) or _no_script(workdir, found.script) or _obstacle(report, status)
        )
        unselected = obstacle is _SKIPPED and found.runner.skips_unselected
        return Execution(
            command=" ".join(self._words),
            cases=tuple(_portable(case, workdir) for case in report.cases),
            output=_evidence(report.log or ended.transcript, call),
            script=_script(found),
            shared=report.shared,
            obstacle=obstacle,
            may_be_missing=unselected or (obstacle is not None and obstacle.cause == Cause.NOTHING_RAN),
        )

    def _unfinished(self, ended: Finished) -> Execution:
        program = self._words[0]
        if ended.timed_out:
            why = f"The test timed out after {self._timeout:g} s. Find what hangs, or raise `proofs.timeout`."
            return Execution(output=ended.output, obstacle=unknown(Cause.TIMEOUT, why, local=True))
        why = f"The test cannot start, because `{program}` could not be run: {ended.problem}."
        is_own_script = program.startswith("./") or (belongs_to_tests(program) and program[0] != "/")
        return Execution(
            obstacle=unknown(Cause.CANNOT_START, why, local=True),
            may_be_missing=is_own_script and "/bin/" not in program and "no such file" in why,
        )


def _evidence(log: str, call: RunnerCall) -> str:
    """The output to keep. Paths of this machine are removed, because other clones read it too."""
    lines = (line for line in log.split("\n") if call.private.name not in line)
    return evidence(without_colour("\n".join(lines)).replace(f"{call.cwd}/", ""))


def _portable(case: TestResult, workdir: Workdir) -> TestResult:
    """Removes the folder and objects' addresses, which parameters can put into a test's name."""
    folder = str(workdir.folder)
    return replace(
        case,
        name=_ADDRESS.sub("", case.name.replace(folder, "")),
        variant=_ADDRESS.sub("", case.variant.replace(folder, "")),
        trace=case.trace.replace(f"{folder}/", ""),
    )


def _script(found: Recognised) -> TestResult | None:
    if found.script is None:
        return None
    return TestResult(
        name=f"scripts.{found.entry}", status=Status.PASSED, file=found.script, function=found.entry
    )


def _not_started(ended: Finished, report: RunnerReport) -> Outcome | None:
    """The outcome if a launcher such as `python -m` started but did not find the runner."""
    absent = re.fullmatch(r"\S+: No module named \S+\s*", ended.transcript)
    if ended.status and (absent or (ended.status in _NOT_EXECUTED and report.broken)):
        why = "The test cannot start: a program that it needs is not installed here."
        return unknown(Cause.CANNOT_START, why, local=True)
    return None


def _no_script(workdir: Workdir, script: str | None) -> Outcome | None:
    """Interpreters exit with 1 or 2 for a missing script, which would read as a failing test."""
    is_file_name = script and Path(script).suffix in (".py", ".js", ".mjs", ".sh")
    if script and is_file_name and not (workdir.folder / script).exists():
        return unknown(Cause.NOTHING_RAN, f"No test ran: there is no {Path(script).name}.")
    return None


def _obstacle(report: RunnerReport, status: int) -> Outcome | None:
    statuses = {case.status for case in report.cases}
    if report.broken:
        return unknown(Cause.BROKEN, f"The test gave no result: {report.broken}.")
    if not statuses:
        return unknown(Cause.NOTHING_RAN, "No test ran: the command selects none.")
    if statuses == {Status.SKIPPED}:
        return _SKIPPED
    # A runner also ends with an error when a test that is marked to fail passes.
    if status and not any(case.status is Status.FAILED or case.marked_to_fail for case in report.cases):
        return unknown(Cause.BROKEN, f"No test failed, but the command ended with status {status}.")
    return None
