"""The source of the tests that ran, and digests that say whether a test is still the same."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from findings.model.ids import digest
from findings.proofs.test.execution import Execution
from findings.proofs.test.runners.runner import TestResult
from findings.proofs.test.test_paths import belongs_to_tests, is_test_module
from findings.syntax.naming import SymbolKind
from findings.syntax.source import Source
from findings.syntax.symbols import Symbol
from findings.text.decoding import decode, is_binary

_LARGEST_SOURCE = 8 * 2**20
_WORD = re.compile(r"\w+")
_DEFINED = re.compile(r"\b(?:fn|func)\s+(?:r#)?(\w+)")
_CONSTANT = re.compile(
    r"(?:(?:export|pub|const|let|var|static)\s+)*(\w+)[^=\n(]*=(?!.*\b(?:require|import)\()"
)
_EXAMPLE = re.compile(r">>>.*(?:\n[ \t]*(?!\"{3}|'{3})\S.*)*|```[\s\S]*?```")
_STARTED = re.compile(
    r"(?:\b(?:python[\d.]*|node|(?:ba|da|z)?sh|ruby|perl|source)[ \t]+(?:-\w+[ \t]+)*(?:\./)?"
    r"|(?:^|[;&|])[ \t]*\./)([\w./-]+)",
    re.MULTILINE,
)
_CALLED_BY_THE_RUNNER = {"setUp", "setUpClass", "asyncSetUp", "setUpModule", "setup_method", "pytestmark"}

Range = tuple[int, int]


class Definition(NamedTuple):
    source: Source
    symbol: Symbol | None
    """None when the whole file has to stand for the test."""


class Suite:
    """One version of the tests, read from the folder in which they ran."""

    def __init__(self, folder: Path, blobs: Mapping[str, str]) -> None:
        self.folder = folder
        self.blobs = blobs
        self._sources: dict[str, Source | None] = {}
        self._defining: dict[str, dict[str, list[str]]] = {}
        self._definitions = cache(self._find)

    def source(self, path: str) -> Source | None:
        if path not in self._sources:
            file = self.folder / path
            try:
                data = (
                    file.read_bytes() if file.is_file() and file.stat().st_size <= _LARGEST_SOURCE else None
                )
            except OSError:
                data = None
            self._sources[path] = None if data is None or is_binary(data) else Source(path, decode(data))
        return self._sources[path]

    def definitions(self, trial: Execution, case: TestResult) -> list[Definition]:
        """Where a case is written. Where that is ambiguous, every candidate counts."""
        return self._definitions(case) + (self._definitions(trial.script) if trial.script else [])

    def code(self, trial: Execution, case: TestResult, anchored: frozenset[str]) -> str:
        """A digest of the test function's tokens, without its name."""
        parts = [
            _tokens(source, symbol, case.in_comment)
            for source, symbol in self.definitions(trial, case)
            # A script that checks itself changes with every fix.
            if symbol or case.in_comment or source.path not in anchored
        ]
        located = any(symbol for _, symbol in self._definitions(case))
        return digest(case.variant if located else case.name, *sorted(parts))

    def mark(self, trial: Execution, case: TestResult, anchored: frozenset[str]) -> str:
        """A digest of the function and of the helpers, fixtures and constants that it names in its file."""
        used = [
            digest(*source.tokens(*helper).words)
            for source, symbol in self.definitions(trial, case)
            if symbol
            for helper in _helpers(source, symbol, anchored)
        ]
        return digest(self.code(trial, case, anchored), *sorted(used))

    def support(self, trial: Execution, anchored: frozenset[str]) -> str:
        """A digest of all other files that could decide these tests without being the code under test."""
        located = [self._definitions(case) for case in trial.cases]
        own = {source.path for definitions in located for source, _ in definitions}
        scripts = self.scripts(trial, anchored)
        return digest(
            *(
                f"{path} {blob}"
                for path, blob in sorted(self.blobs.items())
                if (belongs_to_tests(path) or path in scripts) and path not in anchored
                if path in own or path in scripts or not (all(located) and is_test_module(path))
            )
        )

    def scripts(self, trial: Execution, anchored: frozenset[str]) -> set[str]:
        """What the command's script starts in turn. With no anchor, any of it may be the code under test."""
        waiting = list(self._definitions(trial.script)) if trial.script and anchored else []
        found: set[str] = set()
        while waiting:
            source, symbol = waiting.pop()
            text = source.text[symbol.start : symbol.end] if symbol else source.text
            for path in set(_STARTED.findall(text)) - found - anchored:
                if path in self.blobs and (started := self.source(path)):
                    found.add(path)
                    waiting.append(Definition(started, None))
        return found

    def _find(self, case: TestResult) -> list[Definition]:
        paths = (
            self._files_defining(case.among, case.function)
            if case.among
            else self._files_named(case.file or "")
        )
        sources = [source for path in paths if (source := self.source(path))]
        named = [
            Definition(s, symbol) for s in sources for symbol in s.symbols if symbol.own_name == case.function
        ]
        if not named:
            return [Definition(source, _outermost_at(source, case.line)) for source in sources]
        said = set(_WORD.findall(f"{case.name} {case.file}"))
        scores = [len(said & set(_WORD.findall(f"{s.path} {symbol and symbol.name}"))) for s, symbol in named]
        return [definition for definition, score in zip(named, scores, strict=True) if score == max(scores)]

    def _files_named(self, hint: str) -> list[str]:
        """By a path from the root or from a folder below it, or by a dotted module or class."""
        hint = hint.removeprefix(f"{self.folder}/").removeprefix("./")
        if self.source(hint):
            return [hint]
        if found := [path for path in self._by_stem.get(_stem(hint), ()) if path.endswith(f"/{hint}")]:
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
            index[_stem(path)].append(path)
        return index

    def _files_defining(self, ending: str, function: str | None) -> list[str]:
        if ending not in self._defining:
            index = self._defining[ending] = defaultdict(list)
            for source in filter(None, (self.source(path) for path in self.blobs if path.endswith(ending))):
                for name in set(_DEFINED.findall(source.text)):
                    index[name].append(source.path)
        return self._defining[ending].get(function or "", [])


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def outermost(source: Source, symbol: Symbol) -> Symbol:
    while parent := source.parent_of(symbol):
        symbol = parent
    return symbol


def _outermost_at(source: Source, line: int | None) -> Symbol | None:
    """For a test whose title is computed."""
    return next((s for s in source.symbols if line and s.start_line <= line <= s.end_line), None)


def _tokens(source: Source, symbol: Symbol | None, in_comment: bool) -> str:
    if symbol is None:
        examples = " ".join(_EXAMPLE.findall(source.text)).split() if in_comment else []
        return digest(*(examples or source.tokens(0, len(source.text)).words))
    tokens = source.tokens(symbol.start, symbol.end, comments=in_comment)
    first, last = tokens.span(*symbol.name_range)
    return digest(*tokens.words[:first], *tokens.words[last:])


def _helpers(source: Source, test: Symbol, anchored: frozenset[str]) -> set[Range]:
    """In a file that also has the code under test, only the test's own module or class is searched."""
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
