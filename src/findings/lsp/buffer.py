"""Decides what is marked in an open file after each edit, without reading the store or the disk."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from findings.intake.quotes import occurrences
from findings.lsp.following import RangeFollower
from findings.lsp.marks import EditorMark, Lines, squeezed
from findings.model.vocabulary import State
from findings.rules.definition import Rule
from findings.rules.matching import Hit, Reading, Searchable
from findings.syntax.source import Source


class Shown(Struct, frozen=True):
    """A mark where it is in the present text."""

    mark: EditorMark
    lines: Lines
    columns: tuple[int, int] | None = None
    """In characters from 0, on the first line and on the last. None stands for whole lines."""

    @property
    def undoes_fix(self) -> bool:
        return self.mark.finding.state in (State.RESOLVED, State.REAPPEARED)


class MarkedBuffer:
    def __init__(self, path: str, text: str, marks: Sequence[EditorMark]) -> None:
        """The marks are those of this text. Its lines end in a line feed."""
        self._path = path
        self._marks = marks
        self._text = self._first_text = text
        ranges = [lines for mark in marks for lines in (mark.lines, mark.scope) if lines]
        self._follower = RangeFollower(path, text, ranges)
        self._rules = {mark.rule.id: mark.rule for mark in marks if mark.rule}
        self._first_errors = _syntax_errors(path, text) if marks else 0
        readings = self._read_rules()
        self._unclaimed = {
            rule: Counter(hit.text for hit in self._claims(rule, reading.hits)[1])
            for rule, reading in readings.items()
        }
        """For each rule: the matches in the first text that belong to no finding."""
        self._first_returns = {
            mark: len(self._returns(mark)) for mark in marks if mark.old_bug and not mark.rule
        }
        self.shown: list[Shown] = []
        self.shown = self._show(readings)

    @property
    def lines(self) -> list[str]:
        return self._follower.lines

    @property
    def needs_a_run(self) -> bool:
        """Whether the marks are only estimates for an edited text that is fit for a run."""
        return bool(self._marks) and self._text != self._first_text and not self._is_half_typed()

    def _is_half_typed(self) -> bool:
        return _syntax_errors(self._path, self._text) > self._first_errors

    def edit(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self._follower.edit(text)
            self.shown = self._show(self._read_rules())

    def _now(self, lines: Lines | None) -> Lines | None:
        return lines and self._follower.now(lines)

    def _show(self, readings: dict[str, Reading]) -> list[Shown]:
        shown = [each for rule, reading in readings.items() for each in self._by_rule(rule, reading)]
        for mark in self._marks:
            if mark in self._first_returns:
                returns = self._returns(mark)
                shown += [Shown(mark, returns[-1])] if len(returns) > self._first_returns[mark] else []
            elif (
                not mark.rule
                and mark.finding.state is not State.RESOLVED
                and (lines := self._now(mark.lines))
            ):
                shown.append(Shown(mark, lines))
        return sorted(shown, key=lambda each: (each.lines, each.mark.finding.id))

    def _read_rules(self) -> dict[str, Reading]:
        parsed: dict[str, Searchable] = {}

        def read(rule: Rule) -> Reading:
            language = rule.query.language_for(self._path) or ""
            if language not in parsed:
                parsed[language] = Searchable.of_file(self._path, self._text, language)
            return parsed[language].read(rule)

        return {key: read(rule) for key, rule in self._rules.items()}

    def _claims(self, rule: str, hits: Sequence[Hit]) -> tuple[dict[EditorMark, Hit | None], list[Hit]]:
        """The match on the lines of each unresolved finding of the rule, and the matches that are left."""
        left, claims = list(hits), {}
        for mark in self._marks:
            if mark.rule and mark.rule.id == rule and mark.finding.state is not State.RESOLVED:
                lines = self._now(mark.lines)
                on_lines = [hit for hit in left if _overlaps(hit, lines)]
                claims[mark] = hit = next(iter(on_lines), None)
                if hit:
                    left.remove(hit)
        return claims, left

    def _by_rule(self, rule: str, reading: Reading) -> Iterator[Shown]:
        claims, left = self._claims(rule, reading.hits)
        new = _without(left, self._unclaimed[rule])
        for mark in self._marks if new else ():
            is_resolved = mark.rule and mark.rule.id == rule and mark.finding.state is State.RESOLVED
            if is_resolved and (hit := next((each for each in new if self._is_old_match(mark, each)), None)):
                new.remove(hit)
                yield _at(mark, hit)
        before = {each.mark: each.lines for each in self.shown}
        for mark, hit in claims.items():
            lines = self._now(mark.lines) or before.get(mark)
            # A match that left its lines while a new one appeared has moved, as into a variable or a helper.
            if hit := hit or (new.pop(0) if new else None):
                yield _at(mark, hit)
            elif lines and (reading.trouble or self._is_half_typed()):
                # Code that is half typed or cannot be searched matches no rule, but is no fix.
                yield Shown(mark, lines)

    def _is_old_match(self, mark: EditorMark, hit: Hit) -> bool:
        if _overlaps(hit, self._now(mark.lines)):
            return True
        scope = self._now(mark.scope)
        end = hit.end_column if hit.start_line == hit.end_line else None
        matched = self.lines[hit.start_line - 1][hit.start_column : end]
        is_same_code = mark.old_bug is not None and squeezed(matched) in mark.old_bug.flagged
        return is_same_code and (scope is None or _overlaps(hit, scope))

    def _returns(self, mark: EditorMark) -> list[Lines]:
        """Where a resolved finding's old code stands: its whole symbol, or its flagged lines in it."""
        assert mark.old_bug
        first, last = self._now(mark.scope) or (1, len(self.lines))
        flagged = [each for each in occurrences(self._text, mark.old_bug.flagged) if first <= each[0] <= last]
        symbols = occurrences(self._text, mark.old_bug.symbol)
        return symbols + flagged


@lru_cache(maxsize=1)
def _syntax_errors(path: str, text: str) -> int:
    return len(Source(path, text).structure.errors)


def _overlaps(hit: Hit, lines: Lines | None) -> bool:
    return lines is not None and hit.start_line <= lines[1] and lines[0] <= hit.end_line


def _without(hits: Sequence[Hit], texts: Counter[str]) -> list[Hit]:
    remaining, kept = texts.copy(), []
    for hit in hits:
        remaining[hit.text] -= 1
        if remaining[hit.text] < 0:
            kept.append(hit)
    return kept


def _at(mark: EditorMark, hit: Hit) -> Shown:
    return Shown(mark, (hit.start_line, hit.end_line), (hit.start_column, hit.end_column))
