"""One run of a test command, and what it showed."""

import re
import tempfile
import threading
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from findings.model.cause import Cause
from findings.model.vocabulary import Verdict
from findings.process.command import peel_variables, split
from findings.process.run import Finished, environment, evidence, run, without_colour
from findings.proofs.claim import Outcome
from findings.proofs.test.launchers import Recognised, recognise
from findings.proofs.test.runners.runner import RunnerCall, RunnerReport, Status, TestResult
from findings.proofs.test.workdir import Workdir
from findings.text.printable import one_line

_NOT_EXECUTED = (126, 127)
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


class Execution(Struct, frozen=True, kw_only=True):
    cases: tuple[TestResult, ...] = ()
    output: str = ""
    script: TestResult | None = None
    """What the command ran, when it is no known runner. It is a part of every case's code."""
    shared: bool = False
    obstacle: Outcome | None = None
    """Set when the run shows neither a pass nor a failure."""

    def having(self, status: Status) -> list[TestResult]:
        return [case for case in self.cases if case.status is status]

    def failures(self, expect: str | None) -> list[TestResult]:
        """The cases that failed for the reason that the proof asks for."""
        wanted = one_line(expect or "")
        return [case for case in self.having(Status.FAILED) if not wanted or wanted in one_line(case.reason)]

    @property
    def passed(self) -> bool:
        return self.obstacle is None and not self.having(Status.FAILED)


def unknown(cause: Cause, why: str, *, local: bool = False) -> Outcome:
    return Outcome(verdict=Verdict.UNKNOWN, cause=cause, why=why, local=local)


class Command:
    """A test command that can be run at any site."""

    def __init__(self, text: str, timeout: float, stop: threading.Event) -> None:
        self._variables, self._words = peel_variables(split(text))
        self._timeout = timeout
        self._stop = stop

    def run(self, site: Workdir) -> Execution:
        found = recognise([site.program(self._words[0]), *map(site.moved, self._words[1:])], site.folder)
        with tempfile.TemporaryDirectory(prefix="findings-run-", ignore_cleanup_errors=True) as private:
            call = RunnerCall(
                head=(site.moved(found.head[0]), *found.head[1:]),
                arguments=found.arguments,
                scripted=found.scripted,
                cwd=site.folder,
                env=site.environment(environment() | self._variables, Path(private)),
                private=Path(private),
            )
            launch = found.runner.launch(call)
            env = {**call.env, **launch.env}
            ended = run(launch.arguments, cwd=call.cwd, env=env, timeout=self._timeout, stop=self._stop)
            if ended.status is None:
                return Execution(output=ended.output, obstacle=self._unfinished(ended))
            report = launch.read(ended.status, ended.transcript)
        obstacle = (
            _not_started(ended, report) or _no_script(site, found.script) or _obstacle(report, ended.status)
        )
        return Execution(
            cases=tuple(_portable(case, site) for case in report.cases),
            output=_evidence(report.log or ended.transcript, call),
            script=_script(found),
            shared=report.shared,
            obstacle=obstacle,
        )

    def _unfinished(self, ended: Finished) -> Outcome:
        if ended.timed_out:
            why = f"The test timed out after {self._timeout:g} s; find what hangs, or raise `proofs.timeout`."
            return unknown(Cause.TIMEOUT, why, local=True)
        why = f"The test cannot start, because of `{self._words[0]}`: {ended.problem}."
        return unknown(Cause.CANNOT_START, why, local=True)


def _evidence(log: str, call: RunnerCall) -> str:
    """It is shared with other clones, where our report's name and this folder mean nothing."""
    lines = (line for line in log.split("\n") if call.private.name not in line)
    return evidence(without_colour("\n".join(lines)).replace(f"{call.cwd}/", ""))


def _portable(case: TestResult, site: Workdir) -> TestResult:
    """Parameters can put a folder or an object's address into a name, which must be the same anywhere."""
    name, variant = (
        _ADDRESS.sub("", text.replace(str(site.folder), "")) for text in (case.name, case.variant)
    )
    return replace(case, name=name, variant=variant)


def _script(found: Recognised) -> TestResult | None:
    if found.script is None:
        return None
    return TestResult(
        name=f"scripts.{found.entry}", status=Status.PASSED, file=found.script, function=found.entry
    )


def _not_started(ended: Finished, report: RunnerReport) -> Outcome | None:
    """A launcher started, but did not find the runner."""
    absent = re.fullmatch(r"\S+: No module named \S+\s*", ended.transcript)
    if ended.status and (absent or (ended.status in _NOT_EXECUTED and report.broken)):
        why = "The test cannot start: a program that it needs is not installed here."
        return unknown(Cause.CANNOT_START, why, local=True)
    return None


def _no_script(site: Workdir, script: str | None) -> Outcome | None:
    """Interpreters exit with 1 or 2 for a missing script, which would read as a failing test."""
    if (
        script
        and Path(script).suffix in (".py", ".js", ".mjs", ".sh")
        and not (site.folder / script).exists()
    ):
        return unknown(Cause.NOTHING_RAN, f"No test ran: there is no {Path(script).name}.")
    return None


def _obstacle(report: RunnerReport, status: int) -> Outcome | None:
    statuses = {case.status for case in report.cases}
    if report.broken:
        return unknown(Cause.BROKEN, f"The test gave no result: {report.broken}.")
    if not statuses:
        why = (
            "No test ran: the command selects none. If it was renamed, `findings edit --test` names it anew."
        )
        return unknown(Cause.NOTHING_RAN, why)
    if statuses == {Status.SKIPPED}:
        return unknown(
            Cause.SKIPPED, "The test was skipped or is marked as expected to fail, which shows nothing."
        )
    if status and Status.FAILED not in statuses:
        return unknown(Cause.BROKEN, f"No test failed, but the command ended with status {status}.")
    return None
