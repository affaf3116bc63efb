"""The source of the tests that ran, and digests that say whether a test is still the same."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from findings.model.ids import digest
from findings.proofs.test.execution import Execution
from findings.proofs.test.inline_tests import DOC_EXAMPLE, Range, doc_tests, inline_tests
from findings.proofs.test.runners.runner import TestResult
from findings.proofs.test.test_paths import belongs_to_tests, is_manifest, is_program, is_test_module, stem
from findings.proofs.test.used_by_tests import has_checking_name, references, refers_to, used_only_by_tests
from findings.syntax.naming import SymbolKind
from findings.syntax.punctuation import MARKS
from findings.syntax.source import Source
from findings.syntax.symbols import Symbol
from findings.text.decoding import decode, is_binary

_LARGEST_SOURCE = 8 * 2**20
_WORD = re.compile(r"\w+")
_DEFINED = re.compile(r"\b(?:fn|func)\s+(?:r#)?(\w+)")
_CONSTANT = re.compile(
    r"(?:(?:export|pub|const|let|var|static)\s+)*(\w+)[^=\n(]*=(?!.*\b(?:require|import)\()"
)
_STARTED = re.compile(
    r"(?:\b(?:python[\d.]*|node|(?:ba|da|z)?sh|ruby|perl|source)[ \t]+(?:-\w+[ \t]+)*(?:\./)?"
    r"|(?:^|[;&|])[ \t]*\./)([\w./-]+)",
    re.MULTILINE,
)
_CALLED_BY_THE_RUNNER = {"setUp", "setUpClass", "asyncSetUp", "setUpModule", "setup_method", "pytestmark"}

_TESTS_BESIDE_CODE = ".rs"
_EXPECTED_FAILURE_MARK = re.compile(
    r"@[\w.]*\b(?:xfail|expectedFailure)\b(?:\((?:[^()]|\([^()]*\))*\))?\s*"
    r"|(?:(?<=\bit)|(?<=\btest))\.(?:failing|fails|expectFailure)\b"
)
_TEST_FUNCTION = re.compile(r"(?i:test)|Example|Benchmark")
# An import that gives nothing another name.
_PLAIN_IMPORT = re.compile(r"(?![\s\S]*(?:\bas\b|:))(?:from|import|(?:const|let|var) [^=]*= require)\b")


class SourceOfTest(NamedTuple):
    source: Source
    symbol: Symbol | None
    """None when the whole file has to stand for the test."""


def as_source(path: str, data: bytes | None) -> Source | None:
    """None for a file that is absent, binary or too large."""
    if data is None or len(data) > _LARGEST_SOURCE or is_binary(data):
        return None
    return Source(path, decode(data))


class Suite:
    """One version of the tests. Unless `read` is given, it is read from the folder in which they ran."""

    def __init__(
        self, folder: Path, blobs: Mapping[str, str], read: Callable[[str], Source | None] | None = None
    ) -> None:
        self.folder = folder
        self.blobs = blobs
        self.source = cache(read or self._read)
        self._defining: dict[str, dict[str, list[str]]] = {}
        self._definitions = cache(self._find)
        self._used_only_by = cache(self._find_used_only_by)

    def _read(self, path: str) -> Source | None:
        file = self.folder / path
        try:
            readable = file.is_file() and file.stat().st_size <= _LARGEST_SOURCE
            return as_source(path, file.read_bytes() if readable else None)
        except OSError:
            return None

    def definitions(self, execution: Execution, case: TestResult) -> list[SourceOfTest]:
        """Where a test is written. If that is ambiguous, all the candidates are returned."""
        return self._definitions(case) + (self._definitions(execution.script) if execution.script else [])

    def all_definitions(self, execution: Execution) -> set[SourceOfTest]:
        return {each for case in execution.cases for each in self.definitions(execution, case)}

    def locates_all(self, execution: Execution) -> bool:
        """Whether the source of each test that ran is known. Behind a script without a report, it is not."""
        return all(self._definitions(case) for case in execution.cases)

    def code(self, execution: Execution, case: TestResult, anchored: frozenset[str]) -> str:
        """A digest of the test function's tokens, without its name."""
        parts = [
            _tokens(source, symbol, case.in_comment)
            for source, symbol in self.definitions(execution, case)
            # A script that checks itself changes with every fix.
            if symbol or case.in_comment or source.path not in anchored
        ]
        located = any(symbol for _, symbol in self._definitions(case))
        return digest(case.variant if located else case.name, *sorted(parts))

    def marks(
        self, execution: Execution, cases: list[TestResult], anchored: frozenset[str]
    ) -> dict[str, str]:
        return {case.name: self.mark(execution, case, anchored) for case in cases}

    def mark(self, execution: Execution, case: TestResult, anchored: frozenset[str]) -> str:
        """A digest of the function and of the helpers, fixtures and constants that it names in its file."""
        used = [
            digest(*source.tokens(*helper).words)
            for source, symbol in self.definitions(execution, case)
            if symbol
            for helper in _helpers(source, symbol, anchored)
        ]
        return digest(self.code(execution, case, anchored), *sorted(used))

    def support(self, execution: Execution, anchored: frozenset[str]) -> str:
        """A digest of the test code besides the test functions: set-up, data, scripts and settings.

        It is cheap enough for every run, so it looks only at the files that the tests name directly.
        """
        located = self.locates_all(execution)
        own = {source.path: source for source, _ in self.all_definitions(execution)}
        scripts = self._scripts(execution, anchored)
        named = references(" ".join((execution.command, *(source.text for source in own.values()))))
        # An import of the finding's file is recognised by the file's name, unless another file shares it.
        modules = {stem(path) for path in anchored if self._programs_named(stem(path)) <= anchored}
        parts = []
        for path, blob in sorted(self.blobs.items()):
            if path in anchored:
                source = self.source(path) if path in own or not located else None
                parts += _around_inline_tests(source, located) if source else []
            elif path in own and located:
                parts += _around_tests(own[path], (0, len(own[path].text)), modules)
            elif located and is_test_module(path) and not refers_to(named, path):
                continue
            elif (
                path in own
                or path in scripts
                or belongs_to_tests(path)
                or is_manifest(path)
                or (
                    refers_to(named, path)
                    and (has_checking_name(path) or (anchored and not is_program(path)))
                )
            ):
                parts.append(f"{path} {blob}")
        return digest(*parts)

    def _programs_named(self, name: str) -> set[str]:
        return {
            path for path in self._by_stem.get(name, ()) if is_program(path) and not belongs_to_tests(path)
        }

    def test_files(self, execution: Execution, anchored: frozenset[str]) -> set[str]:
        """The files that are test code by what this command does with them, whatever their names."""
        own = {source.path for source, _ in self.all_definitions(execution)}
        tests = frozenset(path for path in own if not path.endswith(_TESTS_BESIDE_CODE))
        tests |= self._scripts(execution, anchored)
        return (self._used_only_by(execution.command, tests, anchored) | tests) - anchored

    def _find_used_only_by(self, command: str, tests: frozenset[str], anchored: frozenset[str]) -> set[str]:
        return used_only_by_tests(self.blobs, self.source, command=command, tests=tests, anchored=anchored)

    def _scripts(self, execution: Execution, anchored: frozenset[str]) -> set[str]:
        """The scripts that the command's script starts, directly or not.

        There are none for a finding without an anchor, where any of them may be the code under test.
        """
        waiting = list(self._definitions(execution.script)) if execution.script and anchored else []
        found: set[str] = set()
        while waiting:
            source, symbol = waiting.pop()
            text = source.text[symbol.start : symbol.end] if symbol else source.text
            for path in set(_STARTED.findall(text)) - found - anchored:
                if path in self.blobs and (started := self.source(path)):
                    found.add(path)
                    waiting.append(SourceOfTest(started, None))
        return found

    def _find(self, case: TestResult) -> list[SourceOfTest]:
        if case.among:
            paths = self._files_defining(case.among, case.function)
        else:
            paths = self._files_named(case.file) if case.file else []
        sources = [source for path in paths if (source := self.source(path))]
        named = [
            SourceOfTest(s, symbol)
            for s in sources
            for symbol in s.symbols
            if symbol.own_name == case.function
        ]
        if not named:
            return [SourceOfTest(source, _outermost_at(source, case.line)) for source in sources]
        # Of several functions with this name, take those whose path and class fit the report best.
        reported = set(_WORD.findall(f"{case.name} {case.file}"))
        scores = [
            len(reported & set(_WORD.findall(f"{s.path} {symbol and symbol.name}"))) for s, symbol in named
        ]
        return [definition for definition, score in zip(named, scores, strict=True) if score == max(scores)]

    def _files_named(self, hint: str) -> list[str]:
        """The files that fit a path from the root or from a folder below it, or a dotted module or class."""
        hint = hint.removeprefix(f"{self.folder}/").removeprefix("./")
        if self.source(hint):
            return [hint]
        if found := [path for path in self._by_stem.get(stem(hint), ()) if path.endswith(f"/{hint}")]:
            return found
        parts = hint.split(".")
        for end in range(len(parts), 0, -1):
            ending = "/" + "/".join(parts[:end])
            alike = self._by_stem.get(parts[end - 1], ())
            if found := [path for path in alike if f"/{path}".rpartition(".")[0].endswith(ending)]:
                return found
        return []

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self.blobs:
            index[stem(path)].append(path)
        return index

    def _files_defining(self, ending: str, function: str | None) -> list[str]:
        if ending not in self._defining:
            index = self._defining[ending] = defaultdict(list)
            for source in filter(None, (self.source(path) for path in self.blobs if path.endswith(ending))):
                for name in set(_DEFINED.findall(source.text)):
                    index[name].append(source.path)
        return self._defining[ending].get(function or "", [])


def outermost(source: Source, symbol: Symbol) -> Symbol:
    while parent := source.parent_of(symbol):
        symbol = parent
    return symbol


def _outermost_at(source: Source, line: int | None) -> Symbol | None:
    """The top-level symbol at a line. It stands for a test whose title is computed."""
    return next((s for s in source.symbols if line and s.start_line <= line <= s.end_line), None)


def _tokens(source: Source, symbol: Symbol | None, in_comment: bool) -> str:
    if symbol is None:
        examples = " ".join(DOC_EXAMPLE.findall(source.text)).split() if in_comment else []
        return digest(*(examples or source.tokens(0, len(source.text)).words))
    # Adding or removing the mark of an expected failure leaves a test the same.
    marks = _EXPECTED_FAILURE_MARK.finditer(source.text, symbol.start, symbol.name_range[0])
    marked = [mark.span() for mark in marks]
    tokens = source.tokens(symbol.start, symbol.end, comments=in_comment)
    name = range(*tokens.span(*symbol.name_range))
    kept = []
    for index, (word, offset) in enumerate(zip(tokens.words, tokens.starts, strict=True)):
        in_mark = any(start <= offset < end or (offset == end and word in MARKS) for start, end in marked)
        if index not in name and not in_mark:
            kept.append(word)
    return digest(*kept)


def _around_tests(source: Source, part: Range, modules: Collection[str]) -> list[str]:
    """The tokens in a part of a test file, without the test functions and the plain imports of `modules`.

    So a new test, or a move of the finding's file, leaves these tokens the same.
    """
    parents = {symbol.parent for symbol in source.symbols}
    left_out = []
    for index, symbol in enumerate(source.symbols):
        is_titled = source.text[symbol.name_range[0]] in "\"'`" and index not in parents
        is_named = _TEST_FUNCTION.match(symbol.own_name) and symbol.own_name != "TestMain"
        has_attribute = "#[test]" in source.text[symbol.start : symbol.name_range[0]]
        if symbol.kind is SymbolKind.FUNCTION and (is_titled or is_named or has_attribute):
            left_out.append((symbol.start, symbol.end))
    for start, end in source.structure.statements:
        statement = source.text[start:end]
        if _PLAIN_IMPORT.match(statement) and not {"pytest", *modules}.isdisjoint(_WORD.findall(statement)):
            left_out.append((start, end))
    tokens = source.tokens(*part)
    dropped = {index for place in left_out for index in range(*tokens.span(*place))}
    return [word for index, word in enumerate(tokens.words) if index not in dropped and word not in MARKS]


def _around_inline_tests(source: Source, located: bool) -> list[str]:
    """The test code in a file of code. If the tests were located, their marks cover the test functions."""
    parts = inline_tests(source).values()
    if located:
        return [word for part in parts for word in _around_tests(source, part, ())]
    return [source.text[start:end] for start, end in (*parts, *doc_tests(source))]


def _helpers(source: Source, test: Symbol, anchored: frozenset[str]) -> set[Range]:
    """The helpers, fixtures and constants that a test names, directly or through each other.

    In a file that also has the code under test, only the test's own module or class is searched.
    """
    around = outermost(source, test)
    only_tests = belongs_to_tests(source.path) and source.path not in anchored
    start, end = (0, len(source.text)) if only_tests else (around.start, around.end)
    available = [
        (name, place)
        for name, place in _names(source)
        if start <= place[0] < end and not (place[0] < test.end and test.start < place[1])
    ]
    found: set[Range] = set()
    words = _CALLED_BY_THE_RUNNER | _words(source, [(test.start, test.end)]) - {test.own_name}
    while new := {place for name, place in available if name in words} - found:
        found |= new
        words = _words(source, new)
    return found


def _names(source: Source) -> Iterator[tuple[str, Range]]:
    for symbol in source.symbols:
        if symbol.kind is not SymbolKind.KEY and source.text[symbol.name_range[0]] not in "\"'`":
            yield symbol.own_name, (symbol.start, symbol.end)
    for start, end in source.structure.statements:
        if constant := _CONSTANT.match(source.text, start, end):
            yield constant[1], (start, end)


def _words(source: Source, places: Iterable[Range]) -> set[str]:
    return {word for place in places for word in source.tokens(*place).words}
