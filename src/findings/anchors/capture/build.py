"""Makes an anchor from a range of a file."""

from bisect import bisect_left

from msgspec import Struct

from findings.anchors.capture.excerpt import code_of, head_of
from findings.anchors.code.enclosing import Unit, fingerprint_of, fingerprinted, flagged_range, unit_at
from findings.anchors.code.files import File
from findings.anchors.code.lookalikes import Phrases, phrases_of
from findings.anchors.stored.bodies import Context
from findings.anchors.stored.outline import squeeze
from findings.model.anchor import Anchor
from findings.model.bodies import Bodies, Ref
from findings.model.ids import digest
from findings.syntax.tokens import Tokens

_MAX_BLANK_LINES = 200


class AnchorDraft(Struct, frozen=True, gc=False):
    """An anchor whose context is not stored yet, because look-alikes are found for many anchors at once."""

    anchor: Anchor
    context: Context
    phrases: Phrases = ()


class _FlaggedTokens(Struct, frozen=True, gc=False):
    """A span of a unit's tokens."""

    unit: Unit
    tokens: Tokens
    span: tuple[int, int]
    comments: bool


class Anchorer:
    """Makes the anchors of one file, which share much of the work."""

    def __init__(self, file: File, bodies: Bodies, file_index: Ref) -> None:
        self.file = file
        self._bodies = bodies
        self._context = Context(outline=file.outline.store(bodies), file_index=file_index)
        self._phrases: dict[Ref, Phrases] = {}
        self._codes: dict[tuple[int, int, bool], Ref] = {}

    def whole_file(self, lines: tuple[int, int] | None = None) -> AnchorDraft:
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
        return AnchorDraft(anchor, self._context)

    def asked(self, start: int, end: int, lines: tuple[int, int]) -> AnchorDraft:
        """Anchors a range that a person or a tool named. The anchor keeps exactly the given lines."""
        flagged = self._flagged(start, end) or self._nearest_code(start)
        return self._draft(flagged, lines) if flagged else self.whole_file(lines)

    def found(self, start: int, end: int, comments: bool, margin: tuple[int, int] = (0, 0)) -> AnchorDraft:
        """Anchors the range that a search found."""
        flagged = self._flagged(start, end, comments)
        return (
            self._draft(flagged, self._lines_with_margin(flagged, margin)) if flagged else self.whole_file()
        )

    def _flagged(self, start: int, end: int, comments: bool = False) -> _FlaggedTokens | None:
        """The tokens in a range. Comments count if that is asked for, or if the range has nothing else."""
        if start >= end:
            return None
        unit = unit_at(self.file, start, end)
        for with_comments in (True,) if comments else (False, True):
            tokens = self.file.tokens(unit.start, unit.end, with_comments)
            first, last = tokens.span(start, end)
            if first < last:
                return _FlaggedTokens(unit, tokens, (first, last), with_comments)
        return None

    def _nearest_code(self, offset: int) -> _FlaggedTokens | None:
        """A blank line is anchored to the next line with a token, or else to the previous one."""
        file, line = self.file, self.file.line_of(offset)
        below = range(line + 1, min(line + _MAX_BLANK_LINES, file.line_count + 1))
        above = range(line - 1, 0, -1)[:_MAX_BLANK_LINES]
        for other in (*below, *above):
            start, end = file.range_of(other, other)
            text = file.text[start:end]
            if flagged := self._flagged(end - len(text.lstrip()), start + len(text.rstrip())):
                return flagged
        return None

    def _token_lines(self, flagged: _FlaggedTokens) -> tuple[int, int]:
        start, end = flagged_range(self.file, flagged.unit, flagged.tokens, flagged.span)
        return self.file.line_of(start), self.file.line_of(max(end - 1, start))

    def _lines_with_margin(self, flagged: _FlaggedTokens, margin: tuple[int, int]) -> tuple[int, int]:
        """The tokens' lines, with as much of the old margin as holds no other code.

        A negative margin means that fewer lines were flagged than the tokens take up.
        """
        first, last = self._token_lines(flagged)
        above, below = margin
        start = first - (self._lines_without_code(first, -1, above) if above > 0 else above)
        end = last + (self._lines_without_code(last, 1, below) if below > 0 else below)
        if above == 0 and below < 0:
            end = max(end, self.file.line_of(flagged.tokens.ends[flagged.span[1] - 1] - 1))
        return (start, end) if 1 <= start <= end <= self.file.line_count else (first, last)

    def _lines_without_code(self, line: int, step: int, wanted: int) -> int:
        """Counts the lines without code above (step -1) or below (step 1) a line, up to `wanted`."""
        file = self.file
        tokens = file.tokens(0, len(file.text))
        for count in range(wanted):
            line += step
            if not 1 <= line <= file.line_count:
                return count
            start, end = file.range_of(line, line)
            first, last = tokens.trimmed(bisect_left(tokens.starts, start), bisect_left(tokens.starts, end))
            if first < last:
                return count
        return wanted

    def _draft(self, flagged: _FlaggedTokens, lines: tuple[int, int]) -> AnchorDraft:
        file, unit, (first, last) = self.file, flagged.unit, flagged.span
        words, fingerprint = fingerprinted(file, unit)
        own = fingerprint_of((flagged.tokens.words if flagged.comments else words)[first:last])
        code = self._code(flagged)
        anchor = Anchor(
            path=file.path,
            blob=file.blob,
            start_line=lines[0],
            end_line=lines[1],
            symbol=unit.name,
            # For a finding on a comment, a change to the comment's words is a change of the code.
            fingerprint=digest(fingerprint, own) if flagged.comments else fingerprint,
            flagged=own,
            span=flagged.span,
            code=code,
            context="",
        )
        own_first, own_last = self._token_lines(flagged)
        context = Context(
            outline=self._context.outline,
            file_index=self._context.file_index,
            copy=self._copy(unit),
            repeats=self._repeats(flagged),
            margin=(own_first - lines[0], lines[1] - own_last),
        )
        return AnchorDraft(anchor, context, self._phrases[code])

    def _code(self, flagged: _FlaggedTokens) -> Ref:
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
        """See `Context.copy`."""
        file = self.file
        if unit.symbol and "[" not in unit.symbol.name:
            same_name = file.named[unit.symbol.name]
            return bisect_left(same_name, file.position_of(unit.symbol)), len(same_name)
        text = squeeze(file.text[unit.start : unit.end])
        start, end = (unit.owner.start, unit.owner.end) if unit.owner else (0, len(file.text))
        count = file.count(text, start, end)
        if count <= 1:
            return 0, 1
        return squeeze(file.text[start : unit.start]).count(text), count

    def _repeats(self, flagged: _FlaggedTokens) -> int:
        """See `Context.repeats`."""
        text, unit, tokens = self.file.text, flagged.unit, flagged.tokens
        own = squeeze(text[tokens.starts[flagged.span[0]] : tokens.ends[flagged.span[1] - 1]])
        count = self.file.count(own)
        if count <= 1:
            return 0
        return max(count - self.file.count(own, unit.start, unit.end), 0)
