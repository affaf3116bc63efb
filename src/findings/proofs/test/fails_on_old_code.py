"""The backwards check: the same tests must fail on the code that had the condition, and pass on today's code.

Both runs start from a fresh checkout of the old commit, in today's environment, and differ only in the code
under test. So neither an edit of the tests, nor a change outside the repository, nor something that a scratch
tree lacks can explain the difference between them.
"""

import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path, PurePath

from msgspec import Struct
from msgspec.structs import replace

from findings.model.cause import Cause
from findings.proofs.claim import Outcome
from findings.proofs.test.changes import ChangedFiles
from findings.proofs.test.execution import Command, Execution, unknown
from findings.proofs.test.memo import TestMemo
from findings.proofs.test.missing_import import lacks_anything, lacks_what_is_new
from findings.proofs.test.runners.plain_output import failing_names, skips_more
from findings.proofs.test.runners.runner import Status, TestResult
from findings.proofs.test.test_paths import belongs_to_tests, is_named_like_code
from findings.proofs.test.test_source import Suite
from findings.proofs.test.workdir import scratch_workdir

_WORD = re.compile(r"\w+")
_OWN_ATTRIBUTE = re.compile(r"\bself\.(\w+)")
_CHANGEABLE = re.compile(r"-?\d[\w.]*|/[\w./-]+")
_FRAME = re.compile(r'File "([^"]+)", line (\d+)|([^\s():]+):(\d+)')


class WantedFailure(Struct, frozen=True, kw_only=True):
    """How the tests have to fail on the old code for one finding."""

    expect: str | None
    required: Collection[str]
    """Each of these tests must fail. If there are none, any one test will do."""
    printed: Collection[str]
    """For a command without a report: the tests that its output must name as failing."""
    seen_before: bool
    """These very tests were seen failing, so one more failure is enough, whatever its kind."""


class BackwardsCheck:
    """The check of one command against one commit. Each run is made once, however many findings need it."""

    def __init__(
        self,
        *,
        root: Path,
        command: Command,
        today: Execution,
        suite: Suite,
        changes: ChangedFiles,
        anchored: frozenset[str],
    ) -> None:
        self.changes = changes
        self.where = changes.where
        self._root = root
        self._command = command
        self._today = today
        self._passing = today.names(Status.PASSED)
        self._suite = suite
        self._anchored = anchored
        self._old_runs: list[Execution] = []
        self._transplanted: set[str] = set()
        """The tests that ran on the old code exactly as they are written today."""

    @property
    def output(self) -> str:
        return self._old_runs[0].output

    def failures(self, wanted: WantedFailure) -> set[str]:
        """The names of today's tests that fail on the old code, in every run and for a reason that counts."""
        runs = self._on_old_code(1 if wanted.seen_before else 2)
        failing = (
            {case.name for case in run.failures(wanted.expect) if self._counts(case, wanted)} for run in runs
        )
        return self._transplanted.intersection(self._passing, *failing)

    def objection(self, wanted: WantedFailure) -> Outcome | None:
        """Why today's tests do not show a fix, or None if they do."""
        failures = self.failures(wanted)
        if not (failures and failures.issuperset(wanted.required)):
            return replace(self._why_no_failure(wanted), output=self.output)
        control = self._control
        if not (control.passed and failures <= control.names(Status.PASSED)):
            why = (
                "The test passes here but not in a scratch work tree, so it cannot be checked against the "
                "old code. It may need files that git ignores."
            )
            local = bool(control.obstacle and control.obstacle.local)
            return replace(unknown(Cause.NO_CONTROL, why, local=local), output=control.output)
        if skips_more(control.unreported, self._old_runs[0].unreported):
            why = f"The test command passes, but it skips more tests than it does on {self.where}."
            return unknown(Cause.SKIPPED, why)
        return None

    def old_tests_pass(self, memo: TestMemo) -> bool:
        """Whether the witnesses pass on the untouched old commit. Then the environment has changed."""
        before, _, _ = self._with_old_tests
        return before.names(Status.PASSED).issuperset(memo.witnesses)

    def old_test_that_still_fails(self, memo: TestMemo) -> str | None:
        """A witness that, as the old commit has it, fails on today's code in the way that it did then.

        The edited test passes all the same if it was turned round, or if it switches the fix on for itself.
        """
        before, marks, after = self._with_old_tests
        then, now = (
            {case.name: _way_of_failing(case) for case in run.failures(None)} for run in (before, after)
        )
        unedited = (name for name, mark in memo.witnesses.items() if marks.get(name) == mark)
        return next((name for name in unedited if then.get(name) and then[name] == now.get(name)), None)

    def old_tests_show_a_fix(self, memo: TestMemo, expect: str | None) -> bool:
        """Whether the witnesses, as the old commit has them, fail on its code and pass on today's.

        This decides when today's tests cannot run on the old code, because they use something new.
        """
        before, marks, after = self._with_old_tests
        failed = {case.name for case in before.counting(memo.witnesses).failures(expect)}
        after = after.counting(memo.witnesses)
        return (
            all(name in failed and marks[name] == mark for name, mark in memo.witnesses.items())
            and failing_names(before.unreported).issuperset(memo.printed_failures)
            and after.passed
            and after.names(Status.PASSED).issuperset(memo.witnesses)
            and not skips_more(after.unreported, before.unreported)
        )

    def _why_no_failure(self, wanted: WantedFailure) -> Outcome:
        first, last = self._old_runs[0], self._old_runs[-1]
        failed = first.names(Status.FAILED)
        not_failing = sorted({case.name for case in first.cases}.intersection(wanted.required) - failed)
        if first.passed or (not_failing and not first.obstacle):
            test = "The test" if first.passed else f"`{not_failing[0]}`"
            why = (
                f"{test} passes, but it also passes on {self.where}, so it shows no fix. "
                "Look for a change in the test or its environment, or review the finding."
            )
            return unknown(Cause.BLIND, why)
        if first.obstacle and first.obstacle.local:
            return first.obstacle
        if first.obstacle and first.obstacle.cause == Cause.SKIPPED:
            return unknown(
                Cause.BLIND, f"The test passes, but it is skipped on {self.where}, so it shows no fix."
            )
        if first.obstacle or not failed & self._transplanted:
            why = f"The test passes, but it does not build or run on {self.where}. Review the finding."
            return unknown(Cause.NEVER_FAILED, why)
        if failed != last.names(Status.FAILED):
            return unknown(Cause.FLAKY, f"The test is flaky: two runs on {self.where} disagree.")
        if missing := sorted(set(wanted.printed) - failing_names(first.unreported)):
            why = f"The test command fails on {self.where}, but not in `{missing[0]}`, which failed before."
        elif wanted.expect:
            why = f"The test fails on {self.where}, but not with `{wanted.expect}`."
        elif any(case.reason is None for case in first.having(Status.FAILED)):
            why = "The test passes, but it is marked as an expected failure. Remove that mark."
        else:
            why = (
                f"The test fails on {self.where} only because a name or a file that it uses is missing. "
                "If that is the condition, say so with `findings edit --expect`."
            )
        return unknown(Cause.OTHER_FAILURE, why)

    def _counts(self, case: TestResult, wanted: WantedFailure) -> bool:
        # An old symbol among today's files can miss a name merely because that was renamed.
        if not self.changes.is_whole_commit and not wanted.expect and lacks_anything(case.reason or ""):
            return False
        if wanted.seen_before:
            return True
        if case.reason is None or not failing_names(case.trace).issuperset(wanted.printed):
            return False
        return bool(wanted.expect) or not lacks_what_is_new(
            case.reason,
            test_words=self._test_words,
            old_code_words=self._old_attributes | self._words_in_frames(case.trace),
            new_files={
                PurePath(path).name for path in self.changes.paths if path not in self.changes.old.blobs
            },
        )

    @cached_property
    def _test_words(self) -> set[str]:
        sources = {source for source, _ in self._suite.all_definitions(self._today)}
        sources.update(filter(None, map(self._suite.source, self.changes.test_files)))
        return {word for source in sources for word in _WORD.findall(source.text)}.union(
            _WORD.findall(self._today.command)
        )

    @cached_property
    def _old_attributes(self) -> set[str]:
        """The attributes that the old version of the finding's file uses on `self`."""
        paths = (path for path in self._anchored if not belongs_to_tests(path))
        sources = filter(None, map(self.changes.old_source, paths))
        return {name for source in sources for name in _OWN_ATTRIBUTE.findall(source.text)}

    def _words_in_frames(self, trace: str) -> set[str]:
        """The words on the lines of the old code under test that a stack trace passes through."""
        words: set[str] = set()
        for frame in _FRAME.finditer(trace):
            path, line = (frame[1] or frame[3]).removeprefix("./"), int(frame[2] or frame[4])
            if path in self._anchored or path in self.changes.code or self._is_unchanged_code(path):
                lines = self.changes.old_code_lines(path)
                words.update(_WORD.findall(lines[line - 1]) if 0 < line <= len(lines) else ())
        return words

    def _is_unchanged_code(self, path: str) -> bool:
        if path in self.changes.paths or path not in self._suite.blobs or not is_named_like_code(path):
            return False
        return path not in self._suite.test_files(self._today, self._anchored)

    def _on_old_code(self, count: int) -> list[Execution]:
        """`count` runs of today's tests on the old code, or only one if that one did not fail."""
        runs = self._old_runs
        if len(runs) >= count or (runs and not runs[0].has_failure):
            return runs
        with scratch_workdir(self._root, self.changes.old.commit) as workdir:
            self.changes.lay_todays_tests(workdir.folder)
            while len(runs) < count and (not runs or runs[0].has_failure):
                runs.append(self._command.run(workdir).counting(self._passing))
            there = Suite(workdir.folder, {**self.changes.old.blobs, **self._suite.blobs})
            same = self._digests(there, runs[0]) & self._digests(self._suite, self._today)
            self._transplanted = {name for name, _ in same}
        return runs

    def _digests(self, suite: Suite, execution: Execution) -> set[tuple[str, str]]:
        return {(case.name, suite.code(execution, case, self._anchored)) for case in execution.cases}

    @cached_property
    def _control(self) -> Execution:
        with scratch_workdir(self._root, self.changes.old.commit) as workdir:
            self.changes.lay_everything(workdir.folder)
            return self._command.run(workdir).counting(self._passing)

    @cached_property
    def _with_old_tests(self) -> tuple[Execution, dict[str, str], Execution]:
        """The old tests' run on the old code, the marks of its failures, and their run on today's code."""
        with scratch_workdir(self._root, self.changes.old.commit) as workdir:
            before = self._command.run(workdir)
            there = Suite(workdir.folder, self.changes.old.blobs)
            marks = there.marks(before, before.having(Status.FAILED), self._anchored)
        if not marks:
            return before, marks, before
        with scratch_workdir(self._root, self.changes.old.commit) as workdir:
            self.changes.lay_todays_code(workdir.folder)
            return before, marks, self._command.run(workdir)


def _way_of_failing(case: TestResult) -> str:
    """The failure's message without its numbers and temporary paths. Empty if the runner does not tell it."""
    return _CHANGEABLE.sub("#", case.reason or "")
