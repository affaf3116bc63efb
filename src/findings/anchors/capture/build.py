"""Makes an anchor from a range of a file."""

from bisect import bisect_left

from msgspec import Struct

from findings.anchors.capture.excerpt import code_of, head_of
from findings.anchors.code.enclosing import Unit, fingerprint_of, flagged_range, nameless_words, unit_at
from findings.anchors.code.files import File
from findings.anchors.code.lookalikes import Phrases, phrases_of
from findings.anchors.stored.bodies import Context
from findings.anchors.stored.outline import squeeze
from findings.model.anchor import Anchor
from findings.model.bodies import Bodies, Ref
from findings.model.ids import digest
from findings.syntax.tokens import Tokens


class Taken(Struct, frozen=True, gc=False):
    """An anchor whose context is not stored yet: its twins are found for many anchors at once."""

    anchor: Anchor
    context: Context
    phrases: Phrases = ()


class Flagged(Struct, frozen=True, gc=False):
    """A span of a unit's tokens."""

    unit: Unit
    tokens: Tokens
    span: tuple[int, int]
    comments: bool


class Anchorer:
    """Takes the anchors of one file, which share much of the work."""

    def __init__(self, file: File, bodies: Bodies, inventory: Ref) -> None:
        self.file = file
        self._bodies = bodies
        self._context = Context(outline=file.outline.store(bodies), inventory=inventory)
        self._words: dict[tuple[int, int], tuple[list[str], str]] = {}
        self._phrases: dict[Ref, Phrases] = {}
        self._codes: dict[tuple[int, int, bool], Ref] = {}

    def whole_file(self, lines: tuple[int, int] | None = None) -> Taken:
        file = self.file
        words = [file.blob] if file.is_opaque else file.tokens(0, len(file.text)).words
        fingerprint = fingerprint_of(words)
        first, last = lines or (1, file.line_count)
        anchor = Anchor(
            path=file.path,
            blob=file.blob,
            start_line=first,
            end_line=last,
            fingerprint=fingerprint,
            flagged=digest(fingerprint, "file"),
            span=(0, len(words)),
            code=self._bodies.put(head_of(file)),
            context="",
        )
        return Taken(anchor, self._context)

    def asked(self, start: int, end: int, lines: tuple[int, int]) -> Taken:
        """For a range that somebody named. The anchor has exactly the lines that they gave."""
        flagged = self._flagged(start, end) or self._nearest_code(start)
        return self._take(flagged, lines) if flagged else self.whole_file(lines)

    def found(self, start: int, end: int, comments: bool, margin: tuple[int, int] = (0, 0)) -> Taken:
        """For a range that code was followed to."""
        flagged = self._flagged(start, end, comments)
        return self._take(flagged, self._lines(flagged, margin)) if flagged else self.whole_file()

    def _flagged(self, start: int, end: int, comments: bool = False) -> Flagged | None:
        if start >= end:
            return None
        unit = unit_at(self.file, start, end)
        for with_comments in (True,) if comments else (False, True):
            tokens = self.file.tokens(unit.start, unit.end, with_comments)
            first, last = tokens.span(start, end)
            if first < last:
                return Flagged(unit, tokens, (first, last), with_comments)
        return None

    def _nearest_code(self, offset: int) -> Flagged | None:
        """Blank lines go with the next line that has a token, or at the file's end with the last."""
        file, line = self.file, self.file.line_of(offset)
        for other in (*range(line + 1, min(line + 200, file.line_count + 1)), *range(line - 1, 0, -1)[:200]):
            start, end = file.range_of(other, other)
            text = file.text[start:end]
            if flagged := self._flagged(end - len(text.lstrip()), start + len(text.rstrip())):
                return flagged
        return None

    def _own_lines(self, flagged: Flagged) -> tuple[int, int]:
        start, end = flagged_range(self.file, flagged.unit, flagged.tokens, flagged.span)
        return self.file.line_of(start), self.file.line_of(max(end - 1, start))

    def _lines(self, flagged: Flagged, margin: tuple[int, int]) -> tuple[int, int]:
        """The tokens' lines with as much of the margin as is still free of other code."""
        first, last = self._own_lines(flagged)
        start = first - self._free_lines(first, -1, margin[0]) if margin[0] > 0 else first - margin[0]
        end = last + self._free_lines(last, 1, margin[1]) if margin[1] > 0 else last + margin[1]
        if margin[1] < 0 <= margin[0] and margin[0] == 0:
            end = max(end, self.file.line_of(flagged.tokens.ends[flagged.span[1] - 1] - 1))
        return (start, end) if 1 <= start <= end <= self.file.line_count else (first, last)

    def _free_lines(self, line: int, step: int, wanted: int) -> int:
        file = self.file
        starts = file.tokens(0, len(file.text)).starts
        words = file.tokens(0, len(file.text))
        for count in range(wanted):
            line += step
            if not 1 <= line <= file.line_count:
                return count
            start, end = file.range_of(line, line)
            first, last = words.trimmed(bisect_left(starts, start), bisect_left(starts, end))
            if first < last:
                return count
        return wanted

    def _take(self, flagged: Flagged, lines: tuple[int, int]) -> Taken:
        file, unit, (first, last) = self.file, flagged.unit, flagged.span
        if (unit.start, unit.end) not in self._words:
            words = nameless_words(file, unit)
            self._words[unit.start, unit.end] = words, fingerprint_of(words)
        words, fingerprint = self._words[unit.start, unit.end]
        own = fingerprint_of((flagged.tokens.words if flagged.comments else words)[first:last])
        code = self._code(flagged)
        anchor = Anchor(
            path=file.path,
            blob=file.blob,
            start_line=lines[0],
            end_line=lines[1],
            symbol=unit.name,
            # A finding about a comment is about its words too.
            fingerprint=digest(fingerprint, own) if flagged.comments else fingerprint,
            flagged=own,
            span=flagged.span,
            code=code,
            context="",
        )
        own_first, own_last = self._own_lines(flagged)
        context = Context(
            outline=self._context.outline,
            inventory=self._context.inventory,
            copy=self._copy(unit),
            echoes=self._echoes(flagged),
            margin=(own_first - lines[0], lines[1] - own_last),
        )
        return Taken(anchor, context, self._phrases[code])

    def _code(self, flagged: Flagged) -> Ref:
        key = flagged.unit.start, flagged.unit.end, flagged.comments
        if key in self._codes:
            return self._codes[key]
        code, comments = code_of(self.file, flagged.unit, flagged.tokens, flagged.span, flagged.comments)
        ref = self._bodies.put(code)
        self._phrases[ref] = phrases_of(code.text, comments)
        if code.at is None:
            self._codes[key] = ref
        return ref

    def _copy(self, unit: Unit) -> tuple[int, int]:
        file = self.file
        if unit.symbol and "[" not in unit.symbol.name:
            namesakes = file.named[unit.symbol.name]
            return [file.symbols[position] for position in namesakes].index(unit.symbol), len(namesakes)
        text = squeeze(file.text[unit.start : unit.end])
        start, end = (unit.owner.start, unit.owner.end) if unit.owner else (0, len(file.text))
        count = (squeeze(file.text[start:end]) if unit.owner else file.squeezed).count(text)
        return (0, 1) if count <= 1 else (squeeze(file.text[start : unit.start]).count(text), count)

    def _echoes(self, flagged: Flagged) -> int:
        text, unit, tokens = self.file.text, flagged.unit, flagged.tokens
        own = squeeze(text[tokens.starts[flagged.span[0]] : tokens.ends[flagged.span[1] - 1]])
        count = self.file.squeezed.count(own)
        return max(count - squeeze(text[unit.start : unit.end]).count(own), 0) if count > 1 else 0
