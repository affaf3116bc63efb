"""The difference between the code that held and the code that stands in its place."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from findings.model.anchor import Anchor, Sighting
from findings.model.tree import Tree
from findings.proofs.rule.files import Surroundings, language_of, words
from findings.rules.definition import Rule
from findings.rules.engine import Match
from findings.rules.matching import Searchable, squeezed
from findings.syntax.languages import relatives
from findings.text.decoding import decode

SELF = frozenset({"self", "this", "cls"})
_FILLERS = SELF | {"true", "false", "True", "False", "None", "null", "nil", "new", "await", "err"}


class ChangedText(NamedTuple):
    text: str
    first_line: int = 1


class CodeDiff:
    def __init__(self, code: Surroundings, held: Anchor, commit: str | None, sighting: Sighting) -> None:
        self.code = code
        self.held = held
        self.sighting = sighting
        self.seen = sighting.anchor or sighting.remains
        self.path = self.seen.path if self.seen else held.path
        self._commit = commit

    @cached_property
    def changed_files(self) -> list[str]:
        changed = self.code.locator.changed_since(self.held, self._commit)
        return [path for path in changed if path in self.code.tree.blobs]

    @cached_property
    def changed_code(self) -> list[str]:
        """The finding's file, and the changed ones in its language."""
        family = relatives(language_of(self.path) or "")
        paths = dict.fromkeys([self.path, *self.changed_files])
        return [path for path in paths if language_of(path) in family and path in self.code.tree.blobs]

    def left_alone(self, path: str) -> bool:
        """Whether history shows that file, as it is now, beside the code that held."""
        earlier = self._last_held_tree
        return earlier is not None and earlier.blobs.get(path) == self.code.tree.blobs[path]

    def came_earlier(self, match: Match, rule: Rule) -> bool:
        """Whether history shows the match beside the code that held, in a version that no proof saw."""
        if self.left_alone(match.path):
            return True
        text, language = self.former_text(match.path), rule.query.language_by_name(match.path)
        if text is None or language is None:
            return False
        then = Searchable(text, language).read(rule).hits
        now = [one.hit for one in self.code.matches(rule, match.path, language)]
        counts = [
            sum((hit.scope, hit.text) == (match.hit.scope, match.hit.text) for hit in hits)
            for hits in (then, now)
        ]
        return counts[0] >= counts[1]

    def former_text(self, path: str) -> str | None:
        """The file as it stood beside the code that held, where history has it."""
        data = self._last_held_tree.read(path) if self._last_held_tree else None
        return None if data is None else decode(data)

    @cached_property
    def _last_held_tree(self) -> Tree | None:
        return self.code.history.last_with(self.held.path, self.held.blob)

    @cached_property
    def held_file(self) -> str | None:
        """The whole file as it held, where history has it."""
        data = self.code.history.read_blob(self.held.blob)
        return None if data is None else decode(data)

    @cached_property
    def held_lines(self) -> str:
        return self._flagged_lines(self.held)

    def _flagged_lines(self, anchor: Anchor) -> str:
        excerpt = self.code.excerpt(anchor)
        if excerpt is None:
            return ""
        first, last = excerpt.start_line - excerpt.first_line, excerpt.end_line - excerpt.first_line
        return "\n".join(excerpt.text.split("\n")[first : last + 1])

    @cached_property
    def before(self) -> str:
        excerpt = self.code.excerpt(self.held)
        return (None if self.seen else self.held_file) or (excerpt.text if excerpt else "")

    @cached_property
    def after(self) -> ChangedText:
        """The symbol, or the whole file when that is lost."""
        excerpt = self.code.excerpt(self.seen) if self.seen else None
        return (
            ChangedText(excerpt.text, excerpt.first_line)
            if excerpt
            else ChangedText(self.code.text(self.path))
        )

    def contains(self, match: Match) -> bool:
        """Whether the match lies in the finding's symbol."""
        text, first = self.after
        inside = first <= match.hit.start_line <= first + text.count("\n")
        return inside and self.seen is not None and match.path == self.path

    @cached_property
    def written(self) -> dict[int, str]:
        """The lines that are new, by number."""
        lines = [line.strip() for line in self.after.text.split("\n")]
        more = Counter(lines) - Counter(line.strip() for line in self.before.split("\n"))
        return {
            number: line for number, line in enumerate(lines, self.after.first_line) if line and more[line]
        }

    @cached_property
    def new_words(self) -> frozenset[str]:
        """Those that occur more often than before."""
        return frozenset(Counter(words(self.after.text)) - Counter(words(self.before))) - SELF

    @property
    def is_rewrite(self) -> bool:
        """Whether the flagged code is still there in some form, and something new was written."""
        return self.sighting.anchor is not None and bool(self.new_words)

    @property
    def is_layout(self) -> bool:
        """Whether the flagged code was laid out differently, beyond its indentation, and no more."""
        now, then = (re.sub(r"(?m)^\s+|\s+$", "", text) for text in (self._lines_now, self.held_lines))
        return now != then and re.sub("[()]", "", squeezed(now)) == re.sub("[()]", "", squeezed(then))

    @property
    def is_respaced(self) -> bool:
        """Whether the flagged lines differ, but in nothing except white space and quotes."""
        now, then = (re.sub(r"""[\s"']""", "", text) for text in (self._lines_now, self.held_lines))
        return now == then and self._lines_now != self.held_lines

    @property
    def _lines_now(self) -> str:
        return self._flagged_lines(self.sighting.anchor) if self.sighting.anchor else ""

    @property
    def stood_twice_in_a_row(self) -> bool:
        """Whether deleting its twin's statement would have left the same code as deleting its own."""
        parts = squeezed(self.before).split(squeezed(self.held_lines) or "\0")
        return any(
            _shared_start(before[::-1], gap[::-1]) + _shared_start(gap, after) >= len(gap)
            for before, gap, after in zip(parts, parts[1:], parts[2:], strict=False)
        )

    @property
    def is_deletion(self) -> bool:
        if self.sighting.anchor:
            return False
        if self.seen is None and (self.held.symbol or self.held_file is None):
            return True
        return not self.new_words - {"pass"}

    def resembles(self, match: Match, rule: Rule) -> bool:
        """Whether the match shares a name with the flagged code, beyond those that every match has."""
        hit = match.hit
        text = self.code.lines(match.path, hit.start_line, hit.end_line)[hit.start_column :]
        common = _FILLERS.union(words(rule.query.config + rule.query.regex))
        return bool(set(words(text)).intersection(words(self.held_lines)) - common)


def _shared_start(one: str, other: str) -> int:
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
