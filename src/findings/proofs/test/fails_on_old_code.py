"""The backwards check: today's test must fail on the code that had the condition, and pass on today's.

Both runs start from a fresh checkout of the old commit and differ only in the files that are laid over it.
So whatever a scratch tree lacks, both lack, and the control catches a test that fails for that reason.
"""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path, PurePath

from findings.model.cause import Cause
from findings.proofs.claim import Outcome
from findings.proofs.test.execution import Command, Execution, unknown
from findings.proofs.test.missing_import import lacks_what_is_new
from findings.proofs.test.old_commit import OldCommit
from findings.proofs.test.runners.runner import Status, TestResult
from findings.proofs.test.test_paths import belongs_to_tests
from findings.proofs.test.test_source import Definition, Suite, outermost
from findings.proofs.test.workdir import scratch_site
from findings.repo import scratch
from findings.syntax.source import Source
from findings.syntax.symbols import Symbol

_INSTALLED = re.compile(r"(?:^|/)(?:node_modules|\.?venv|__pycache__)/")
_TESTS_BESIDE_CODE = (".rs", "package.json")


class Backwards:
    """The check of one command against one commit. Each side runs once, however many findings ask."""

    def __init__(
        self,
        *,
        root: Path,
        command: Command,
        today: Execution,
        suite: Suite,
        old: OldCommit,
        anchored: frozenset[str],
    ) -> None:
        commit, blobs = old
        self._root = root
        self._command = command
        self._today = today
        self._suite = suite
        self._commit = commit
        self._blobs = blobs
        self._anchored = anchored
        self._changed = sorted(
            path
            for path in {*blobs, *suite.blobs}
            if blobs.get(path) != suite.blobs.get(path) and not _INSTALLED.search(path)
        )
        self.where = f"the code where the finding last held ({commit[:10]})"

    def failures(self, expect: str | None) -> set[str]:
        """The names of today's tests that fail on the old code, every time and for a reason that counts."""
        trials, transplanted = self._old
        new_files = {PurePath(path).name for path in self._changed if path not in self._blobs}

        def counts(case: TestResult) -> bool:
            return bool(expect) or not lacks_what_is_new(case.reason, self._test_words, new_files)

        return transplanted.intersection(
            *({case.name for case in trial.failures(expect) if counts(case)} for trial in trials)
        )

    def objection(self, expect: str | None, required: Collection[str]) -> Outcome | None:
        """Why the old code's run is no evidence. Each of `required` must fail there, or else any one test."""
        trials, transplanted = self._old
        first, failures = trials[0], self.failures(expect)
        if failures and failures.issuperset(required):
            return None
        failed = {case.name for case in first.having(Status.FAILED)}
        quiet = sorted({case.name for case in first.cases}.intersection(required) - failed)
        if first.passed or (quiet and not first.obstacle):
            name = f"`{quiet[0]}`" if quiet and not first.passed else "the test"
            return unknown(
                Cause.BLIND, f"Today's version of {name} also passes on {self.where}, so it shows no fix."
            )
        if first.obstacle and first.obstacle.local:
            return first.obstacle
        if first.obstacle or not failed & transplanted:
            cause = (
                Cause.BLIND
                if first.obstacle and first.obstacle.cause == Cause.SKIPPED
                else Cause.NEVER_FAILED
            )
            why = (
                f"The test passes, but was never seen failing, and it does not build or run on {self.where}."
            )
            return unknown(cause, f"{why} Review the finding.")
        if failed != {case.name for case in trials[-1].having(Status.FAILED)}:
            return unknown(Cause.FLAKY, f"The test is flaky: two runs on {self.where} disagree.")
        if expect:
            return unknown(Cause.OTHER_FAILURE, f"The test fails on {self.where}, but not with `{expect}`.")
        return unknown(
            Cause.OTHER_FAILURE,
            f"The test fails on {self.where} only for lack of a name or a file that it uses. "
            "If that is the condition, say so with `findings edit --expect`.",
        )

    @property
    def output(self) -> str:
        return self._old[0][0].output

    @cached_property
    def control(self) -> Execution:
        with scratch_site(self._root, self._commit) as site:
            self._mirror(site.folder, self._changed)
            return self._command.run(site)

    @cached_property
    def _old(self) -> tuple[list[Execution], set[str]]:
        """The runs on the old code, and the names of the tests that ran there exactly as they are today."""
        if not self._changed:
            return [self._today], set()
        with scratch_site(self._root, self._commit) as site:
            self._transplant(site.folder)
            first = self._command.run(site)
            if first.obstacle or first.passed:
                return [first], set()
            there = Suite(site.folder, {**self._blobs, **self._suite.blobs})
            same = self._codes(there, first) & self._codes(self._suite, self._today)
            return [first, self._command.run(site)], {name for name, _ in same}

    @cached_property
    def _written(self) -> set[Definition]:
        """Where today's tests are written."""
        return {each for case in self._today.cases for each in self._suite.definitions(self._today, case)}

    @cached_property
    def _test_words(self) -> set[str]:
        helpers = map(self._suite.source, filter(belongs_to_tests, self._changed))
        sources = {source for source, _ in self._written}.union(filter(None, helpers))
        return {word for source in sources for word in re.findall(r"\w+", source.text)}

    def _codes(self, suite: Suite, trial: Execution) -> set[tuple[str, str]]:
        return {(case.name, suite.code(trial, case, self._anchored)) for case in trial.cases}

    def _transplant(self, folder: Path) -> None:
        """Brings in today's tests, with their helpers and data, and none of today's code."""
        whole = {*filter(belongs_to_tests, self._changed), *self._suite.scripts(self._today, self._anchored)}
        parts: dict[Source, set[Symbol]] = {}
        for source, symbol in self._written:
            beside_code = source.path.endswith(_TESTS_BESIDE_CODE) and not belongs_to_tests(source.path)
            if not (beside_code or source.path in self._anchored):
                whole.add(source.path)
            elif symbol:
                parts.setdefault(source, set()).add(outermost(source, symbol))
        self._mirror(folder, whole.intersection(self._changed) - self._anchored)
        old = Suite(folder, self._blobs)
        for source, symbols in parts.items():
            if source.path in self._changed and (before := old.source(source.path)):
                scratch.clear(folder, source.path).write_text(_spliced(before, source, symbols), "utf-8")

    def _mirror(self, folder: Path, paths: Iterable[str]) -> None:
        for path in sorted(paths):
            scratch.mirror(self._suite.folder, folder, path)


def _spliced(old: Source, new: Source, symbols: set[Symbol]) -> str:
    """The old file with these top-level symbols as they are in the new one."""
    texts = {
        symbol.name: new.text[symbol.start : symbol.end] for symbol in sorted(symbols, key=lambda s: s.start)
    }
    names = set(texts)
    text = old.text
    for symbol in reversed(old.symbols):
        if symbol.parent is None and symbol.name in names:
            text = text[: symbol.start] + texts.pop(symbol.name, "") + text[symbol.end :]
    return "\n\n".join((text, *texts.values())) + "\n"
