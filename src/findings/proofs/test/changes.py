"""What changed since a finding last held, sorted into test code and the code under test."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from findings.proofs.test.execution import Execution
from findings.proofs.test.inline_tests import inline_tests, with_tests_from, without_tests
from findings.proofs.test.old_commit import OldCommit, read_files
from findings.proofs.test.test_paths import is_named_like_code, is_program
from findings.proofs.test.test_source import Suite, as_source, outermost
from findings.proofs.test.workdir import backdate
from findings.repo import scratch
from findings.syntax.source import Source

_INSTALLED = re.compile(r"(?:^|/)(?:node_modules|\.?venv|__pycache__)/")
_CUTS_SHORT = re.compile(r"(?:\b|_)[eE]xit\(0?\)|#\s*define\s+NDEBUG\b")


class ChangedFiles:
    """The differences between an old commit and today's files, as one test command sees them."""

    is_whole_commit = True

    def __init__(self, root: Path, old: OldCommit, suite: Suite, today: Execution, anchored: frozenset[str]):
        self._root = root
        self._suite = suite
        self._today = today
        self._anchored = anchored
        self.old = old
        self.where = f"the code where the finding last held ({old.commit[:10]})"
        self.paths = sorted(
            path
            for path in {*old.blobs, *suite.blobs}
            if old.blobs.get(path) != suite.blobs.get(path) and not _INSTALLED.search(path)
        )

    def old_source(self, path: str) -> Source | None:
        return self._old_sources[path] if path in self._old_sources else self._suite.source(path)

    @cached_property
    def _old_sources(self) -> dict[str, Source | None]:
        files = read_files(self._root, self.old, self.paths)
        return {path: as_source(path, data) for path, data in files.items()}

    @cached_property
    def test_files(self) -> set[str]:
        """The changed files that are test code from start to end, in either version."""
        tests = {path for path in self.paths if not is_named_like_code(path)}
        if not self._anchored.issuperset(set(self.paths) - tests):
            old_suite = Suite(self._suite.folder, self.old.blobs, self.old_source)
            for suite in (self._suite, old_suite):
                tests |= suite.test_files(self._today, self._anchored)
        return tests.intersection(self.paths) - self._anchored

    @cached_property
    def code(self) -> list[str]:
        """The files in which something other than a test changed, with the finding's own file first."""
        changed = [path for path in self.paths if path not in self.test_files and self._code_differs(path)]
        return sorted(changed, key=lambda path: path not in self._anchored)

    def file_that_cuts_checks_short(self) -> str | None:
        """A file of code that can now make a command succeed before its checks have run."""

        def count(source: Source | None) -> int:
            return len(_CUTS_SHORT.findall(source.text)) if source else 0

        programs = filter(is_program, self.code)
        return next(
            (path for path in programs if count(self._suite.source(path)) > count(self.old_source(path))),
            None,
        )

    def _code_differs(self, path: str) -> bool:
        old, new = self.old_source(path), self._suite.source(path)
        if old is None or new is None or old.text == new.text:
            return True
        known = self._reported_symbols.get(path, ())
        return without_tests(old, known) != without_tests(new, known)

    @cached_property
    def _reported_symbols(self) -> dict[str, set[str]]:
        """By file, the top-level symbols that hold the tests which ran today."""
        names: dict[str, set[str]] = defaultdict(set)
        for source, symbol in self._suite.all_definitions(self._today):
            names[source.path].update([outermost(source, symbol).name] if symbol else [])
        return names

    def old_code_lines(self, path: str) -> list[str]:
        """The lines of a file of code as `lay_todays_tests` leaves it, with the lines of its tests blank."""
        source = self.old_source(path)
        if source is None:
            return []
        known = self._reported_symbols.get(path, ())
        for old, new in self._files_with_inline_tests():
            if old.path == path:
                source = Source(path, with_tests_from(old, new, known))
        lines = source.text.split("\n")
        for start, end in inline_tests(source, known).values():
            for number in range(source.line_of(start), source.line_of(end) + 1):
                lines[number - 1] = ""
        return lines

    def lay_todays_tests(self, folder: Path) -> None:
        """Gives a checkout of the old commit today's tests, helpers and data. Its code stays as it was."""
        self._copy(folder, self.test_files)
        for path in self.test_files:
            if (folder / path).is_file():
                backdate(folder / path)
        for old, new in self._files_with_inline_tests():
            self._write(folder, code=old, tests=new)

    def lay_todays_code(self, folder: Path) -> None:
        """Gives a checkout of the old commit today's code, and leaves its tests as they were."""
        self._copy(folder, set(self.paths) - self.test_files)
        for old, new in self._files_with_inline_tests():
            self._write(folder, code=new, tests=old)

    def lay_everything(self, folder: Path) -> None:
        self._copy(folder, self.paths)

    def _copy(self, folder: Path, paths: Iterable[str]) -> None:
        for path in sorted(paths):
            scratch.mirror(self._suite.folder, folder, path)

    def _files_with_inline_tests(self) -> Iterable[tuple[Source, Source]]:
        """Both versions of each changed file of code that may hold a test which the command runs."""
        located = self._suite.locates_all(self._today)
        for path in set(self.paths) - self.test_files:
            old, new = self.old_source(path), self._suite.source(path)
            if old and new and (path in self._reported_symbols or not located):
                yield old, new

    def _write(self, folder: Path, *, code: Source, tests: Source) -> None:
        text = with_tests_from(code, tests, self._reported_symbols.get(code.path, ()))
        file = folder / code.path
        if text.rstrip() != code.text.rstrip() and file.resolve() == file:
            file.write_text(text, "utf-8")
