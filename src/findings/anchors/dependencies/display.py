"""Dependencies as source and as diffs, for people and for models."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from msgspec import Struct

from findings.anchors.dependencies.compare import PartChange
from findings.anchors.dependencies.stored import Part, Role
from findings.anchors.stored.bodies import Code
from findings.model.bodies import Bodies

_CONTEXT_LINES = 3


class PartSource(Struct, frozen=True, kw_only=True):
    role: Role
    path: str
    name: str
    """The symbol or variable. Empty for code outside any symbol."""
    first_line: int
    text: str


SourcePair = tuple[PartSource | None, PartSource | None]
"""A part before and after a change. None stands for a part that did not exist."""


def source_of(part: Part, bodies: Bodies) -> PartSource | None:
    """None if its source was redacted, or was too long to store."""
    code = bodies.get(part.code, Code) if part.code else None
    if code is None:
        return None
    return PartSource(role=part.role, path=part.path, name=part.name, first_line=part.line, text=code.text)


def source_pairs(changes: Iterable[PartChange], bodies: Bodies) -> Iterator[SourcePair]:
    """The source before and after each change. Changes whose source is missing are left out."""
    for change in changes:
        before, after = (source_of(part, bodies) if part else None for part in (change.before, change.after))
        if bool(before) == bool(change.before) and bool(after) == bool(change.after):
            yield before, after


def unified_diff(pairs: Iterable[SourcePair]) -> str:
    """Its line numbers are those of the files."""
    sections = ("\n".join(_section(before, after)) for before, after in pairs)
    return "".join(f"{section}\n" for section in dict.fromkeys(sections) if section)


def _section(before: PartSource | None, after: PartSource | None) -> Iterator[str]:
    old, new = (each.text.removesuffix("\n").split("\n") if each else [] for each in (before, after))
    part = after or before
    if part is None or old == new:
        return
    yield f"--- a/{(before or part).path}"
    yield f"+++ b/{part.path}"
    for group in SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(_CONTEXT_LINES):
        removed = _lines((before or part).first_line, group[0][1], group[-1][2])
        added = _lines(part.first_line, group[0][3], group[-1][4])
        yield f"@@ -{removed} +{added} @@ {part.name}".rstrip()
        for tag, old_start, old_end, new_start, new_end in group:
            yield from ((" " if tag == "equal" else "-") + line for line in old[old_start:old_end])
            if tag != "equal":
                yield from (f"+{line}" for line in new[new_start:new_end])


def _lines(first_line: int, start: int, end: int) -> str:
    """A hunk's range. An empty one names the line before it."""
    return f"{first_line + start - (start == end)},{end - start}"
