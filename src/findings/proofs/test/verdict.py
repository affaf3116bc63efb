"""Turns the runs of one command into a verdict for each finding that names it.

A pass gives `gone` only with one of two accounts, and `why` states which:

1. The backwards check shows that a change of the code under test made the test pass.
2. That check cannot be made, but the very same test was seen failing, and the code has changed since.
"""

from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from findings.model.cause import Cause
from findings.model.errors import FindingsError
from findings.model.ids import digest
from findings.model.proof import TestProof
from findings.model.vocabulary import Verdict
from findings.process.command import split
from findings.proofs.claim import Claim, Outcome
from findings.proofs.test.execution import Execution, unknown
from findings.proofs.test.fails_on_old_code import BackwardsCheck, WantedFailure
from findings.proofs.test.inline_tests import code_digest
from findings.proofs.test.memo import TestMemo
from findings.proofs.test.missing_import import lacks_anything
from findings.proofs.test.runners.plain_output import WHOLE_COMMAND, failing_names
from findings.proofs.test.runners.runner import Status, TestResult
from findings.proofs.test.runs import Runs
from findings.proofs.test.test_paths import (
    is_lock_file,
    is_manifest,
    is_named_like_code,
    is_program,
    is_prose,
)
from findings.text.printable import counted, one_line

_RUNS_TO_CONFIRM = 2
_RUNS_ONCE_FLAKY = 6
_NAME_LENGTH = 120
_MOST_UNCOMMITTED_FILES = 50
_NO_FIX = (Cause.UNCHANGED, Cause.BLIND, Cause.SKIPPED, Cause.FLAKY)
"""The objections of a backwards check that say that there was no fix, and not merely that it cannot tell."""
_CANNOT_RUN_THERE = (Cause.NEVER_FAILED, Cause.OTHER_FAILURE)
"""The objections that today's tests get if they use something that the old code lacks."""


def proof_digest(proof: TestProof) -> str:
    return digest(proof.expect or "", *split(proof.command))


class TestCheck:
    """Decides one claim. Afterwards `memo` is what to remember for the next run."""

    def __init__(self, claim: Claim[TestProof], memo: TestMemo, runs: Runs) -> None:
        self.memo = memo
        self._claim = claim
        self._expect = claim.proof.expect
        self._runs = runs
        self._suite = runs.suite
        self._expected_failures = self._own_expected_failures(runs.execution(0))
        self._today = self._execution(0)
        seen = claim.sighting and (claim.sighting.anchor or claim.sighting.remains)
        self._anchored = frozenset(anchor.path for anchor in (claim.held, seen) if anchor)
        self._own_code_changed = bool(seen and claim.held and seen.fingerprint != claim.held.fingerprint)

    def outcome(self) -> Outcome:
        if self._today.obstacle:
            outcome = self._explained(self._today.obstacle)
        elif self._today.passed:
            outcome = self._passing()
        else:
            outcome = self._failing()
        return replace(outcome, output=outcome.output or self._today.output or None)

    def _execution(self, number: int) -> Execution:
        return self._runs.execution(number).counting(self._expected_failures)

    def _own_expected_failures(self, execution: Execution) -> set[str]:
        """The tests marked as expected failures that stand for this finding.

        A command that selects many tests may also run the expected failures of other problems.
        """
        expected = [case for case in execution.having(Status.FAILED) if case.marked_to_fail]
        names = {case.name for case in expected}
        rest = execution.counting(())
        if rest.obstacle:
            return names
        if self.memo.witnesses or self._claim.verdict is Verdict.GONE or rest.has_failure:
            return names & self.memo.witnesses.keys()
        return names & {case.name for case in execution.failures(self._expect)}

    def _explained(self, obstacle: Outcome) -> Outcome:
        """Tells a test that was never written from one that has disappeared."""
        if not self._today.may_be_missing:
            return obstacle
        if self.memo.witnesses or self._claim.verdict is Verdict.GONE:
            hint = "If the test was renamed, give the new command with `findings edit --test`."
            return replace(obstacle, why=f"{obstacle.why} {hint}")
        if obstacle.cause == Cause.SKIPPED:
            why = "The test is not written yet, or it is skipped: the command runs no test."
        else:
            why = f"The test is not written yet. {obstacle.why}"
        return replace(obstacle, why=why)

    def _failing(self) -> Outcome:
        failures = self._today.failures(self._expect)
        if not failures:
            why = f"The test fails, but not with `{self._expect}`, so something else may be wrong."
            return unknown(Cause.OTHER_FAILURE, why)
        attaching = self._claim.verdict is None
        was_failing = self._claim.verdict is Verdict.HOLDS and (self._claim.failures or self.memo.witnesses)
        if not (attaching or was_failing) and (doubt := self._confirm(_RUNS_TO_CONFIRM)):
            return doubt
        holds = Outcome(verdict=Verdict.HOLDS, cause=Cause.FAILS, why=_failure_sentence(failures))
        witnesses = [case for case in failures if self._shows_condition(case)]
        if not witnesses:
            return holds
        ran = {case.name for case in self._today.cases}
        self.memo = TestMemo(
            proof=self.memo.proof,
            witnesses=self.memo.witnesses_after(self._marks(witnesses), self._passed, ran),
            support=self._support,
            printed_failures=sorted(failing_names(self._today.unreported)),
            uncommitted=self._uncommitted_code(),
            untracked=self._untracked_data(),
            flaky=self.memo.flaky,
        )
        return replace(holds, failed=self._digest)

    def _shows_condition(self, failure: TestResult) -> bool:
        """A test that broke over a renamed function has not shown that it can see the condition."""
        if self._expect:
            return failure.reason is not None
        return self._claim.verdict is None or not lacks_anything(failure.reason or "")

    def _uncommitted_code(self) -> dict[str, str]:
        paths = [path for path in self._runs.uncommitted if is_named_like_code(path)]
        paths.sort(key=lambda path: (path not in self._anchored, path))
        return {path: code_digest(self._suite.source(path)) for path in paths[:_MOST_UNCOMMITTED_FILES]}

    def _untracked_data(self) -> dict[str, str]:
        if not self._runs.uncommitted:
            return {}
        blobs = self._suite.blobs
        new = blobs.keys() - (self._runs.blobs_at("HEAD") or {}).keys() - set(self._runs.uncommitted)
        paths = sorted(path for path in new if is_named_like_code(path) and not is_prose(path))
        return {path: blobs[path] for path in paths[:_MOST_UNCOMMITTED_FILES]}

    def _passing(self) -> Outcome:
        if self._claim.verdict is None:
            why = "The test passes, but the condition should hold. Make it fail, or review the finding."
            return unknown(Cause.NEVER_FAILED, why)
        if doubt := self._absent_witness():
            return doubt
        if self._claim.verdict is Verdict.GONE:
            fix_was_undone = self.memo.fixed_in_place and not self._own_code_changed
            if self._witnesses_are_unedited and not fix_was_undone:
                why = self.memo.account or "The test failed on code with the condition, and it still passes."
                return Outcome(verdict=Verdict.GONE, cause=Cause.PASSES, why=why)
        elif doubt := self._confirm(_RUNS_ONCE_FLAKY if self.memo.flaky else _RUNS_TO_CONFIRM):
            return doubt
        try:
            return self._account_for_pass()
        except (FindingsError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error.message
            return unknown(Cause.CANNOT_START, f"The backwards check could not be made: {cause}", local=True)

    def _absent_witness(self) -> Outcome | None:
        """The tests that pass cannot speak for one that failed before and did not run today."""
        for name, mark in sorted(self.memo.witnesses.items()):
            if name in self._passed:
                continue
            shown = one_line(name, _NAME_LENGTH)
            if name in self._today.names(Status.SKIPPED):
                return unknown(Cause.SKIPPED, f"`{shown}` failed before and is skipped now.")
            if not self._new_names(mark):
                why = f"`{shown}` failed before and no longer runs. Bring it back, or review the finding."
                return unknown(Cause.NOTHING_RAN, why)
        return None

    def _confirm(self, runs: int) -> Outcome | None:
        """Runs the command until there are `runs` runs in all. None if they all agree with the first."""
        for number in range(1, runs):
            again = self._execution(number)
            if again.obstacle and again.obstacle.local:
                return again.obstacle
            fails = bool(again.failures(self._expect))
            agrees = again.passed if self._today.passed else fails
            if again.obstacle or not agrees:
                self.memo = replace(self.memo, flaky=True)
                why = "The test is flaky: runs on the same code disagree. Make it reliable, or review it."
                return replace(unknown(Cause.FLAKY, why), output=again.output if fails else None)
        return None

    def _account_for_pass(self) -> Outcome:
        check = self._runs.backwards_check(self._claim, self._anchored)
        if check and WHOLE_COMMAND in self._passed and (path := check.changes.file_that_cuts_checks_short()):
            why = (
                f"The test command passes, but {path} has gained a way to end with status 0 or to switch "
                "assertions off. Use a runner that writes a report, or review the finding."
            )
            return unknown(Cause.BLIND, why)
        outcome = self._checked_backwards(check) if check else self._without_old_commit()
        if outcome.verdict is Verdict.GONE or not self._is_same_test:
            return outcome
        changed = self._changed_since_failure(check, outcome)
        if not changed:
            return outcome
        if helpers := self._changed_helpers():
            why = (
                f"The test passes, but its helpers ({_first_and_others(helpers)}) changed since it failed, "
                "and it cannot be tried on the old code. Review the finding."
            )
            return unknown(Cause.BLIND, why)
        return self._gone(
            f"The same test failed before and passes now, after a change in {_first_and_others(changed)}."
        )

    def _without_old_commit(self) -> Outcome:
        if self._is_same_test:
            doubt = "nothing shows that the finding's code changed"
        elif self.memo.witnesses:
            doubt = "its code or its support files changed since it failed"
        else:
            doubt = "it was never seen failing"
        why = (
            f"The test passes, but {doubt}, and no commit here has the code where the finding last held. "
            "Fetch more history, or review the finding."
        )
        return unknown(Cause.NEVER_FAILED, why)

    def _checked_backwards(self, check: BackwardsCheck) -> Outcome:
        changes = check.changes
        if not changes.code:
            commit = self._claim.held_commit
            if commit and not changes.paths and self._runs.blobs_at(commit) is None:
                return self._without_old_commit()
            what = "nothing in the repository has"
            if changes.paths:
                what = f"only test code or settings ({_first_and_others(changes.paths)}) have"
            why = f"The test passes, but {what} changed since the finding last held."
            return unknown(Cause.BLIND if changes.paths else Cause.UNCHANGED, why)
        wanted = WantedFailure(
            expect=self._expect,
            required=self._witnesses_today,
            printed=self.memo.printed_failures,
            seen_before=self._is_same_test,
        )
        objection = check.objection(wanted)
        change = f"a change in {_first_and_others(changes.code)}"
        if objection is None:
            if doubt := self._doubt_about_edited_test(check):
                return doubt
            witnesses = {name: self._passed[name] for name in check.failures(wanted)}
            self.memo = replace(self.memo, witnesses=witnesses, support=self._support)
            outcome = self._gone(f"The test fails on {check.where}, and passes after {change}.")
            return replace(outcome, failed=self._digest, output=f"On {check.where}:\n{check.output}")
        if not (self.memo.witnesses and changes.is_whole_commit and objection.cause in _CANNOT_RUN_THERE):
            return objection
        if check.old_tests_pass(self.memo):
            return unknown(
                Cause.BLIND, f"The test as it was passes on {check.where} too, so it shows no fix."
            )
        if not check.old_tests_show_a_fix(self.memo, self._expect):
            return objection
        witnesses = {name: self._passed[name] for name in self._witnesses_today}
        self.memo = replace(self.memo, witnesses=witnesses, support=self._support)
        return self._gone(f"The test as it was fails on {check.where}, and passes after {change}.")

    def _doubt_about_edited_test(self, check: BackwardsCheck) -> Outcome | None:
        if self._is_same_test or not (self.memo.witnesses and check.changes.is_whole_commit):
            return None
        name = check.old_test_that_still_fails(self.memo)
        if name is None:
            return None
        why = (
            f"The test passes after an edit, but as it was, `{one_line(name, _NAME_LENGTH)}` still fails "
            "in the same way. If the old test was wrong, review the finding."
        )
        return unknown(Cause.BLIND, why)

    def _changed_since_failure(self, check: BackwardsCheck | None, objection: Outcome) -> list[str]:
        """The changed files of code that account for a pass which the backwards check could not confirm."""
        if objection.cause in (Cause.SKIPPED, Cause.FLAKY):
            return []
        # No commit has the uncommitted code on which the test failed, so the check did not see that code.
        changed = [path for path in self.memo.uncommitted if not self._is_as_it_failed(path)]
        if changed:
            changed = sorted(set(changed) - self._suite.test_files(self._today, self._anchored))
        undecided = objection.cause not in _NO_FIX
        if check and not (check.changes.is_whole_commit or undecided):
            # The test passes with the finding's symbol put back, so a change of that symbol is not the fix.
            restored = check.changes.old_source
            changed = [path for path in changed if code_digest(restored(path)) != self.memo.uncommitted[path]]
        # A scratch tree borrows today's installed packages, so it cannot bring back an old version of one.
        about_packages = any(is_manifest(path) or is_lock_file(path) for path in self._anchored)
        if self._own_code_changed and (undecided or about_packages):
            changed += sorted(self._anchored)
        if check and undecided:
            changed += [
                path
                for path in filter(is_program, check.changes.code)
                if code_digest(check.changes.old_source(path)) != code_digest(self._suite.source(path))
            ]
        return [path for path in dict.fromkeys(changed) if not self._is_as_it_failed(path)]

    def _changed_helpers(self) -> list[str]:
        """Test code that is named like other code. `Suite.support` has only what the tests name directly."""
        then, now = self._runs.blobs_at(self._claim.held_commit), self._suite.blobs

        def has_changed(path: str) -> bool:
            if path in self.memo.uncommitted:
                return not self._is_as_it_failed(path)
            if path in self.memo.untracked:
                return self.memo.untracked[path] != now.get(path)
            return then is not None and then.get(path) != now.get(path)

        helpers = filter(is_named_like_code, self._suite.test_files(self._today, self._anchored))
        return sorted(filter(has_changed, helpers))

    def _is_as_it_failed(self, path: str) -> bool:
        return self.memo.uncommitted.get(path) == code_digest(self._suite.source(path))

    def _gone(self, account: str) -> Outcome:
        self.memo = replace(self.memo, flaky=False, account=account, fixed_in_place=self._own_code_changed)
        if any(case.marked_to_fail for case in self._today.having(Status.PASSED)):
            account += " Remove the test's mark as an expected failure."
        return Outcome(verdict=Verdict.GONE, cause=Cause.PASSES, why=account)

    @cached_property
    def _witnesses_today(self) -> list[str]:
        """The names under which the witnesses passed today."""
        names = []
        for name, mark in self.memo.witnesses.items():
            names += [name] if name in self._passed else self._new_names(mark)
        return names

    def _new_names(self, mark: str) -> list[str]:
        """The passing tests that are a witness under another name.

        Other witnesses are left out: an inherited test has the same mark in each class, but one class
        cannot stand in for another.
        """
        return [
            name for name, same in self._passed.items() if same == mark and name not in self.memo.witnesses
        ]

    @cached_property
    def _witnesses_are_unedited(self) -> bool:
        return bool(self.memo.witnesses) and self.memo.witnesses.items() <= self._passed.items()

    @cached_property
    def _is_same_test(self) -> bool:
        """Whether these very tests were seen failing, with the same support files as today."""
        if self._witnesses_are_unedited and self.memo.support == self._support:
            return True
        # The log knows which sets of tests failed on any branch, but not which member of a set it was.
        alone = len(self._passed) == 1 and self.memo.witnesses.keys() <= self._passed.keys()
        return self._digest in self._claim.failures and (alone or not self.memo.witnesses)

    def _marks(self, cases: list[TestResult]) -> dict[str, str]:
        return self._suite.marks(self._today, cases, self._anchored)

    @cached_property
    def _passed(self) -> dict[str, str]:
        return self._marks(self._today.having(Status.PASSED))

    @cached_property
    def _support(self) -> str:
        return self._suite.support(self._today, self._anchored)

    @cached_property
    def _digest(self) -> str:
        """A digest of the command, the support files and the tests that ran, whatever their results."""
        marks = self._passed | self._marks(self._today.having(Status.FAILED))
        return digest(
            self.memo.proof, self._support, *(f"{name} {mark}" for name, mark in sorted(marks.items()))
        )


def _failure_sentence(failures: list[TestResult]) -> str:
    names = sorted({case.name for case in failures})
    if names[0] == WHOLE_COMMAND:
        return "The test command fails."
    how = ", as its mark expects" if all(case.marked_to_fail for case in failures) else ""
    return f"The test fails{how}: {_first_and_others(names)}."


def _first_and_others(names: Sequence[str]) -> str:
    others = f" and {counted(len(names) - 1, 'other')}" if len(names) > 1 else ""
    return f"`{one_line(names[0], _NAME_LENGTH)}`{others}"
