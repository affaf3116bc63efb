"""The code that a judge is shown, and which of its lines have changed."""

from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher

from msgspec import Struct
from msgspec.structs import replace

from findings.anchors.dependencies.display import PartSource
from findings.model.anchor import Location
from findings.syntax.languages import language_of
from findings.syntax.source import Source
from findings.syntax.tokens import Lexed

Range = tuple[int, int]
"""Offsets into a text: the first character, and one past the last."""


class Revision(Struct, frozen=True):
    """One part of the code in two versions. None if a version lacks the part."""

    before: PartSource | None
    after: PartSource | None


def _lexed(part: PartSource) -> Lexed:
    return Source(part.path, part.text).lexed(0, len(part.text))


def has_known_comments(path: str) -> bool:
    """Whether comments can be told from code in this file."""
    return language_of(path) is not None


def tokens_of(part: PartSource) -> list[str]:
    """Its code and comments without their layout. Indentation that has a meaning is a token."""
    return _lexed(part).with_comments(part.text).words


def flagged_lines(part: PartSource, place: Location | None) -> PartSource | None:
    """The lines of the part that lie at the place, if any do."""
    if place is None or place.path != part.path:
        return None
    first = max(place.start_line - part.first_line, 0)
    lines = part.text.split("\n")[first : max(place.end_line - part.first_line + 1, 0)]
    return replace(part, first_line=part.first_line + first, text="\n".join(lines)) if lines else None


def comments_in(parts: Iterable[PartSource]) -> set[str]:
    return {part.text[start:end].strip() for part in parts for start, end in _lexed(part).comments}


def without_new_comments(part: PartSource, known: Collection[str]) -> PartSource:
    """Blanks the comments and docstrings that are not `known`. The lines keep their numbers.

    A comment that came with a change may claim a fix, or tell the judge what to answer.
    """
    text = part.text
    for start, end in reversed(_lexed(part).comments):
        comment = text[start:end]
        if comment.strip() not in known:
            text = text[:start].rstrip(" \t") + "\n" * comment.count("\n") + text[end:]
    return replace(part, text=text)


def changed_code(revision: Revision) -> Iterator[tuple[PartSource, list[Range]]]:
    """For each version of the part, the tokens on its lines that differ. Comments and layout never differ."""
    sides = (revision.before, revision.after)
    old, new = (_lexed(part).code.words if part else [] for part in sides)
    differences = [
        ((old_start, old_end), (new_start, new_end))
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(
            None, old, new, False
        ).get_opcodes()
        if tag != "equal"
    ]
    for side, part in enumerate(sides):
        if part:
            yield part, _tokens_on_lines(part, [difference[side] for difference in differences])


def _tokens_on_lines(part: PartSource, spans: list[Range]) -> list[Range]:
    """`spans` are ranges of tokens. An empty one is a place where tokens were added or removed."""
    source, tokens = Source(part.path, part.text), _lexed(part).code
    lines = [source.line_of(start) for start in tokens.starts]
    is_written = [end > start for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    changed = set()
    for first, last in spans:
        written = [lines[at] for at in range(first, last) if is_written[at]]
        changed.update(written)
        following = next((at for at in range(last, len(lines)) if is_written[at]), None)
        if not written and following is not None:
            # Tokens left the middle of a line, or a line's indentation changed.
            is_inside_line = first > 0 and is_written[first - 1] and lines[first - 1] == lines[following]
            if is_inside_line or first < last:
                changed.add(lines[following])
    return [
        (tokens.starts[at], tokens.ends[at])
        for at, line in enumerate(lines)
        if line in changed and is_written[at]
    ]
