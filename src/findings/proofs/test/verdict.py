"""Turns the runs of one command into a verdict for each finding that names it."""

from functools import cached_property

from msgspec.structs import replace

from findings.model.cause import Cause
from findings.model.errors import FindingsError
from findings.model.ids import digest
from findings.model.proof import TestProof
from findings.model.vocabulary import Verdict
from findings.process.command import split
from findings.proofs.claim import Claim, Outcome
from findings.proofs.test.execution import Command, Execution, unknown
from findings.proofs.test.fails_on_old_code import Backwards
from findings.proofs.test.memo import TestMemo
from findings.proofs.test.missing_import import lacks_anything
from findings.proofs.test.old_commit import version_that_held
from findings.proofs.test.runners.junit import WHOLE_COMMAND
from findings.proofs.test.runners.runner import Status, TestResult
from findings.proofs.test.test_source import Suite
from findings.proofs.test.workdir import Workdir
from findings.text.printable import counted, one_line

_RUNS_TO_CONFIRM = 2
_RUNS_ONCE_FLAKY = 6
_NAME_LENGTH = 120


def proof_digest(proof: TestProof) -> str:
    return digest(proof.expect or "", *split(proof.command))


class Runs:
    """One command's runs, each made when the first finding needs it."""

    def __init__(self, command: Command, site: Workdir, suite: Suite) -> None:
        self.suite = suite
        self._command = command
        self._site = site
        self._trials: list[Execution] = []
        self._backwards: dict[tuple[str, frozenset[str]], Backwards] = {}

    def trial(self, number: int) -> Execution:
        while len(self._trials) <= number:
            self._trials.append(self._command.run(self._site))
        return self._trials[number]

    def backwards(self, claim: Claim[TestProof], anchored: frozenset[str]) -> Backwards | None:
        old = version_that_held(self._site.root, claim.held_commit, claim.held)
        if old is None:
            return None
        check = Backwards(
            root=self._site.root,
            command=self._command,
            today=self.trial(0),
            suite=self.suite,
            old=old,
            anchored=anchored,
        )
        return self._backwards.setdefault((old.commit, anchored), check)


class TestCheck:
    """Judges one claim. Afterwards `memo` is what to remember."""

    def __init__(self, claim: Claim[TestProof], memo: TestMemo, runs: Runs) -> None:
        self.memo = memo
        self._claim = claim
        self._expect = claim.proof.expect
        self._runs = runs
        self._trial = runs.trial(0)
        seen = claim.sighting and (claim.sighting.anchor or claim.sighting.remains)
        self._anchored = frozenset(anchor.path for anchor in (claim.held, seen) if anchor)
        self._code_unchanged = bool(seen and claim.held and seen.fingerprint == claim.held.fingerprint)

    def outcome(self) -> Outcome:
        outcome = self._trial.obstacle or (self._passing() if self._trial.passed else self._failing())
        return replace(outcome, output=outcome.output or self._trial.output or None)

    def _failing(self) -> Outcome:
        failures = self._trial.failures(self._expect)
        if not failures:
            return unknown(
                Cause.OTHER_FAILURE,
                f"The test fails, but not with `{self._expect}`, so something else may be wrong.",
            )
        attaching = self._claim.verdict is None
        was_failing = self._claim.verdict is Verdict.HOLDS and (self._claim.failures or self.memo.witnesses)
        if not (attaching or was_failing) and (doubt := self._confirm(_RUNS_TO_CONFIRM)):
            return doubt
        holds = Outcome(verdict=Verdict.HOLDS, cause=Cause.FAILS, why=_failure_sentence(failures))
        # A test that broke over a renamed function hasn't shown that it can see the condition.
        telling = [case for case in failures if attaching or self._expect or not lacks_anything(case.reason)]
        if not telling:
            return holds
        ran = {case.name for case in self._trial.cases}
        self._remember(self.memo.witnesses_after(self._marks(telling), self._passed, ran))
        return replace(holds, failed=self._digest)

    def _passing(self) -> Outcome:
        if self._claim.verdict is None:
            why = (
                "The test passes although the condition should hold; make it fail on this code, or review it."
            )
            return unknown(Cause.NEVER_FAILED, why)
        if doubt := self._absent_witness():
            return doubt
        changes = self._claim.verdict is not Verdict.GONE
        if changes and (doubt := self._confirm(_RUNS_ONCE_FLAKY if self.memo.flaky else _RUNS_TO_CONFIRM)):
            return doubt
        try:
            outcome = self._known_to_fail(changes) if self._is_known() else self._checked_backwards()
        except (FindingsError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error.message
            return unknown(Cause.CANNOT_START, f"The backwards check could not be made: {cause}", local=True)
        if outcome.verdict is Verdict.GONE:
            self.memo = replace(self.memo, flaky=False)
        return outcome

    def _absent_witness(self) -> Outcome | None:
        """The tests that pass cannot speak for one that failed and no longer runs."""
        skipped = {case.name for case in self._trial.having(Status.SKIPPED)}
        for name, mark in sorted(self.memo.witnesses.items()):
            if name in self._passed:
                continue
            shown = one_line(name, _NAME_LENGTH)
            if name in skipped:
                return unknown(
                    Cause.SKIPPED, f"`{shown}` failed before and is now skipped or expected to fail."
                )
            if not self._renamed(mark):
                why = f"`{shown}` failed before and no longer runs; bring it back, or review the finding."
                return unknown(Cause.NOTHING_RAN, why)
        return None

    def _confirm(self, runs: int) -> Outcome | None:
        """None if further runs agree with the first."""
        for number in range(1, runs):
            again = self._runs.trial(number)
            if again.obstacle and again.obstacle.local:
                return again.obstacle
            fails = bool(again.failures(self._expect))
            if again.obstacle or not (again.passed if self._trial.passed else fails):
                self.memo = replace(self.memo, flaky=True)
                why = "The test is flaky: runs on the same code disagree. Make it reliable, or review it."
                return replace(unknown(Cause.FLAKY, why), output=again.output if fails else None)
        return None

    @cached_property
    def _edited(self) -> list[str]:
        """Today's names of the witnesses that were edited or renamed since they failed."""
        names = []
        for name, mark in self.memo.witnesses.items():
            if name not in self._passed:
                names += self._renamed(mark)
            elif self._passed[name] != mark:
                names.append(name)
        return names

    def _renamed(self, mark: str) -> list[str]:
        """An inherited test has the same tokens in each class, but one class cannot stand in for another."""
        return [
            name for name, same in self._passed.items() if same == mark and name not in self.memo.witnesses
        ]

    def _is_known(self) -> bool:
        if self.memo.witnesses and not self._edited:
            return True
        # Of several tests that failed as a set, the edited one may not have been among the failures.
        alone = len(self._passed) == 1 and self.memo.witnesses.keys() <= self._passed.keys()
        return self._digest in self._claim.failures and (alone or not self._edited)

    def _known_to_fail(self, changes: bool) -> Outcome:
        """The test is the same, but a changed conftest.py, snapshot or data file can blind it too."""
        if changes and self.memo.support != self._support:
            check = self._runs.backwards(self._claim, self._anchored)
            objection = check and check.objection(self._expect, self.memo.witnesses)
            if objection and (objection.cause == Cause.BLIND or (objection.local and self._code_unchanged)):
                return objection
            # It may have been pointed at other code, which the old commit lacks.
            if self._code_unchanged and (objection or check is None):
                why = "The test passes, but its support files changed and the finding's code did not. " + (
                    f"With them it gives no evidence on {check.where}; review the finding."
                    if check
                    else "Fetch more history so that it can be tried on the old code, or review the finding."
                )
                return unknown(Cause.NEVER_FAILED, why)
        return self._gone()

    def _checked_backwards(self) -> Outcome:
        check = self._runs.backwards(self._claim, self._anchored)
        if check is None:
            return unknown(
                Cause.NEVER_FAILED,
                "The test passes, but this version of it was never seen failing, and no commit here has the "
                "code where the finding last held. Fetch more history, or review the finding.",
            )
        if objection := check.objection(self._expect, self._edited):
            return replace(objection, output=check.output)
        failures = check.failures(self._expect)
        control = check.control
        if not (control.passed and failures <= {case.name for case in control.having(Status.PASSED)}):
            why = (
                "The test passes here but not in a scratch work tree, so it cannot be checked against the "
                "old code. It may need files that git ignores."
            )
            local = bool(control.obstacle and control.obstacle.local)
            return replace(unknown(Cause.NO_CONTROL, why, local=local), output=control.output)
        kept = failures | (self.memo.witnesses.keys() & self._passed.keys())
        self._remember({name: self._passed[name] for name in kept})
        output = f"On {check.where}:\n{check.output}"
        return replace(self._gone(), failed=self._digest, output=output)

    def _gone(self) -> Outcome:
        why = "The test passes, and it is known to fail on code that had the condition."
        return Outcome(verdict=Verdict.GONE, cause=Cause.PASSES, why=why)

    def _remember(self, witnesses: dict[str, str]) -> None:
        self.memo = replace(self.memo, witnesses=witnesses, support=self._support)

    def _marks(self, cases: list[TestResult]) -> dict[str, str]:
        return {case.name: self._runs.suite.mark(self._trial, case, self._anchored) for case in cases}

    @cached_property
    def _passed(self) -> dict[str, str]:
        return self._marks(self._trial.having(Status.PASSED))

    @cached_property
    def _support(self) -> str:
        return self._runs.suite.support(self._trial, self._anchored)

    @cached_property
    def _digest(self) -> str:
        """Of the command and of the tests that ran, whatever their results."""
        marks = self._passed | self._marks(self._trial.having(Status.FAILED))
        return digest(self.memo.proof, *(f"{name} {mark}" for name, mark in sorted(marks.items())))


def _failure_sentence(failures: list[TestResult]) -> str:
    first, *others = sorted({case.name for case in failures})
    if first == WHOLE_COMMAND:
        return "The test command fails."
    more = f" and {counted(len(others), 'other')}" if others else ""
    return f"The test fails: `{one_line(first, _NAME_LENGTH)}`{more}."
