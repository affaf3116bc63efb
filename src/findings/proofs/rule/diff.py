"""The difference between the code that held and the code that stands in its place."""

import re
from collections import Counter
from functools import cached_property, lru_cache

from findings.anchors.capture.excerpt import MAX_STORED
from findings.anchors.stored.outline import statement_entry, symbol_entry
from findings.model.anchor import Anchor, Excerpt, Sighting
from findings.model.tree import Tree
from findings.proofs.code_text import Range, words
from findings.proofs.rule.files import CodeFile, TreeFiles, language_in
from findings.rules.definition import Rule
from findings.rules.engine import Match
from findings.rules.matching import Searchable, squeezed
from findings.syntax.languages import rule_languages_of
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol

SELF = frozenset({"self", "this", "cls"})
_FILLERS = SELF | {"true", "false", "True", "False", "None", "null", "nil", "new", "await", "err"}
NEAR_LINES = 25


class CodeDiff:
    def __init__(
        self, files: TreeFiles, rule: Rule, held: Anchor, commit: str | None, sighting: Sighting
    ) -> None:
        self.files = files
        self.held = held
        self.commit = commit
        self.sighting = sighting
        self.seen = sighting.anchor or sighting.remains
        self.path = self.seen.path if self.seen else held.path
        self._rule = rule
        by_name = next(iter(rule_languages_of(self.path)), "")
        self.language = rule.query.language_by_name(self.path) or by_name

    # The tree

    @cached_property
    def changed_files(self) -> tuple[str, ...]:
        return self.files.changed_since(self.held, self.commit)

    def open(self, path: str) -> CodeFile:
        own = language_in(path, self.language) or next(iter(rule_languages_of(path)), "")
        return self.files.file(path, self.language if path == self.path else own)

    @cached_property
    def file(self) -> CodeFile:
        """The finding's file as it is now. It is empty if it was deleted."""
        return self.open(self.path)

    def left_alone(self, path: str) -> bool:
        """Whether history shows that file, as it is now, beside the code that held."""
        return self._former_blob(path) == self.files.tree.blobs[path]

    def came_earlier(self, match: Match) -> bool:
        """Whether history shows the match beside the code that held, in a version that no proof saw."""
        if self.left_alone(match.path):
            return True
        blob, language = self._former_blob(match.path), self._rule.query.language_by_name(match.path)
        text = self.files.old_text(blob) if blob else None
        if text is None or language is None:
            return False
        then = Searchable.of_file(match.path, text, language).read(self._rule).hits
        now = [one.hit for one in self.files.matches(self._rule, match.path, language)]
        key = match.hit.scope, match.hit.text
        count_then, count_now = (sum((hit.scope, hit.text) == key for hit in hits) for hits in (then, now))
        return count_then >= count_now

    def is_new(self, file: CodeFile, extent: Range, symbol: Symbol | None) -> bool:
        """Whether the symbol, or else the code in the range, may have been written or edited since."""
        if file.path == self.path:
            # The anchor stored checksums of its file's parts, so this takes no history.
            if symbol:
                return symbol_entry(file, symbol).content not in self._old_contents
            if statement := file.statement_around(extent[0]):
                return statement_entry(None, file.text[slice(*statement)]).content not in self._old_contents
        elif file.path not in self.changed_files:
            return False
        return not self.had(file.path, file.text[slice(*extent)])

    def new_functions(self, file: CodeFile) -> list[Symbol]:
        key = self.held.blob, self.path, file.path
        if key not in self.files.new_functions:
            functions = (one for one in file.symbols if one.kind is SymbolKind.FUNCTION)
            self.files.new_functions[key] = [
                one for one in functions if self.is_new(file, (one.start, one.end), one)
            ]
        return self.files.new_functions[key]

    def had(self, path: str, text: str) -> bool:
        """Whether history shows that text in the file beside the code that held."""
        blob = self.held.blob if path == self.path else self._former_blob(path)
        return blob is not None and squeezed(text) in self.files.old_squeezed(blob)

    @cached_property
    def _old_contents(self) -> frozenset[int]:
        return self.files.contents_beside(self.held)

    def _former_blob(self, path: str) -> str | None:
        return self._last_held_tree.blobs.get(path) if self._last_held_tree else None

    @cached_property
    def _last_held_tree(self) -> Tree | None:
        return self.files.history.last_with(self.held.path, self.held.blob)

    # The code that held

    @cached_property
    def held_excerpt(self) -> Excerpt | None:
        return self.files.excerpt(self.held)

    @property
    def held_file(self) -> str | None:
        """The whole file as it held, where history has it."""
        return self.files.old_text(self.held.blob)

    @cached_property
    def before(self) -> str:
        """The symbol, or the lines around code that has none. It is the counterpart of `after`."""
        held = self.held
        # Only a part of a long symbol was stored. With the flagged code lost, today's is taken whole.
        if self.is_long and (old := self.files.old_file(held.path, held.blob, self.language)):
            line = min(held.end_line, old.line_count)
            last = old.range_of(line, line)[1] - 1
            symbol = old.symbol_around(last, last)
            if symbol and symbol.name == held.symbol:
                return old.text[slice(*old.lines_around((symbol.start, symbol.end)))]
        return self.held_excerpt.text if self.held_excerpt else ""

    @cached_property
    def is_long(self) -> bool:
        """Whether the flagged code is lost from a symbol that was, or is, too long to be stored whole."""
        if self.sighting.anchor or self.seen is None:
            return False
        return self.extent[1] - self.extent[0] >= MAX_STORED or self.files.is_stored_in_part(self.held)

    @cached_property
    def held_lines(self) -> str:
        excerpt = self.held_excerpt
        if excerpt is None:
            return ""
        first, last = excerpt.start_line - excerpt.first_line, excerpt.end_line - excerpt.first_line
        return "\n".join(excerpt.text.split("\n")[first : last + 1])

    # The code in its place

    @cached_property
    def extent(self) -> Range:
        """The symbol as it is now, or the lines around code that has none. Empty if that is lost."""
        seen = self.seen
        if seen is None:
            return 0, 0
        first, last = self._lines(seen.start_line, seen.end_line)
        symbol = self.file.symbol_around(last - 1, last - 1)
        # Of a long symbol only a part was stored, and the excerpt is the same part of it today.
        if symbol and symbol.name == seen.symbol and symbol.end - symbol.start < MAX_STORED:
            start, end = self.file.lines_around((symbol.start, symbol.end))
        elif excerpt := self.files.excerpt(seen):
            start, end = self._lines(excerpt.first_line, excerpt.first_line + excerpt.text.count("\n"))
        else:
            start, end = first, last
        return min(start, first), max(end, last)

    @cached_property
    def after(self) -> str:
        return self.file.text[slice(*self.extent)]

    @cached_property
    def flagged_now(self) -> Range | None:
        anchor = self.sighting.anchor
        return self._lines(anchor.start_line, anchor.end_line) if anchor else None

    def _lines(self, first: int, last: int) -> Range:
        count = self.file.line_count
        return self.file.range_of(min(first, count), min(last, count))

    @cached_property
    def written(self) -> list[Range]:
        """Lines far from the flagged ones are left out. If they matter, a name leads to them."""
        start, end = self.extent
        if anchor := self.sighting.anchor:
            near = self._lines(max(anchor.start_line - NEAR_LINES, 1), anchor.end_line + NEAR_LINES)
            start, end = max(start, near[0]), min(end, near[1])
        return self.written_in(self.file, (start, end))

    def written_in(self, file: CodeFile, extent: Range) -> list[Range]:
        """The flagged lines as they are now, and the other lines that the old symbol did not have."""
        text = file.text[slice(*extent)]
        present, former, held = map(_count_lines, (text, self.before, self.held_lines))
        more = _gained_lines(self.before, text)
        more |= {line for line in held if present[line] > max(former[line] - held[line], 0)}
        first, last = self.flagged_now if self.flagged_now and file.path == self.path else (0, -1)
        if not more and first > last:
            return []
        ranges: list[Range] = []
        start = extent[0]
        for line in text.split("\n"):
            end = start + len(line)
            if line.strip() and (squeezed(line) in more or first <= start <= last):
                continues = ranges and not file.text[ranges[-1][1] : start].strip()
                ranges.append((ranges.pop()[0] if continues else start, end))
            start = end + 1
        return ranges

    @cached_property
    def left_behind(self) -> tuple[CodeFile, Symbol] | None:
        """The symbol that held the code, if it is still there although the code has moved to another."""
        held, seen = self.held, self.seen
        if seen is None or (seen.path, seen.symbol) == (held.path, held.symbol):
            return None
        file = self.open(held.path)
        return next(((file, symbol) for symbol in file.symbols if symbol.name == held.symbol), None)

    @cached_property
    def new_words(self) -> frozenset[str]:
        """The words that the symbol has more often than before."""
        return _gained_words(self.before, self.after)

    @property
    def is_rewrite(self) -> bool:
        """Whether the flagged code is still there in some form, and something new was written."""
        return self.sighting.anchor is not None and bool(self.new_words)

    def contains(self, match: Match) -> bool:
        """Whether the match lies in the finding's symbol."""
        if match.path != self.path:
            return False
        return self.extent[0] <= self.file.range_of_hit(match.hit)[0] < self.extent[1]

    def resembles(self, match: Match) -> bool:
        """Whether the match shares a name with the flagged code, beyond those that every match has."""
        file, query = self.open(match.path), self._rule.query
        start, end = file.range_of_hit(match.hit)
        text = file.text[start : file.lines_around((start, end))[1]]
        common = _FILLERS.union(words(query.config + query.regex))
        return bool(set(words(text)).intersection(words(self.held_lines)) - common)

    @property
    def is_only_respaced(self) -> bool:
        """Whether the flagged lines differ, but in nothing except white space, quotes and brackets."""
        now = self.file.text[slice(*self.flagged_now or (0, 0))]
        bare_now, bare_then = (re.sub("[()]", "", squeezed(text)) for text in (now, self.held_lines))
        return bare_now == bare_then and now.strip() != self.held_lines.strip()

    @property
    def stood_twice_in_a_row(self) -> bool:
        """Whether deleting its twin's statement would have left the same code as deleting its own."""
        parts = squeezed(self.before).split(squeezed(self.held_lines) or "\0")
        return any(
            _shared_start(before[::-1], gap[::-1]) + _shared_start(gap, after) >= len(gap)
            for before, gap, after in zip(parts, parts[1:], parts[2:], strict=False)
        )


# The findings of one symbol ask these about the same texts.


@lru_cache(maxsize=8)
def count_words(text: str) -> Counter[str]:
    return Counter(words(text))


@lru_cache(maxsize=8)
def _count_lines(text: str) -> Counter[str]:
    return Counter(map(squeezed, text.split("\n")))


@lru_cache(maxsize=4)
def _gained_words(before: str, after: str) -> frozenset[str]:
    return frozenset(count_words(after) - count_words(before)) - SELF


@lru_cache(maxsize=4)
def _gained_lines(before: str, after: str) -> frozenset[str]:
    return frozenset(_count_lines(after) - _count_lines(before))


def _shared_start(one: str, other: str) -> int:
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
