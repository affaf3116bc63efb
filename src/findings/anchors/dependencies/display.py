"""Dependencies as source and as diffs, for people and for models."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from msgspec import Struct

from findings.anchors.dependencies.compare import PartChange
from findings.anchors.dependencies.stored import Dependencies, Part, Role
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


def sources_of(dependencies: Dependencies, bodies: Bodies) -> list[PartSource]:
    """The stored source of each part. Parts that were redacted are left out."""
    found: dict[tuple[str, int], PartSource] = {}
    for part in dependencies.parts:
        if text := _text(part, bodies):
            source = PartSource(
                role=part.role, path=part.path, name=part.name, first_line=part.line, text=text
            )
            found.setdefault((part.path, part.line), source)
    return list(found.values())


def diff_of(changes: Iterable[PartChange], bodies: Bodies) -> str:
    """A unified diff with the files' own line numbers. Parts that were redacted are left out."""
    sections = ("\n".join(_section(change.before, change.after, bodies)) for change in changes)
    return "".join(f"{section}\n" for section in dict.fromkeys(sections) if section)


def _text(part: Part | None, bodies: Bodies) -> str | None:
    if part is None:
        return ""
    code = bodies.get(part.code, Code)
    return code.text if code else None


def _section(before: Part | None, after: Part | None, bodies: Bodies) -> Iterator[str]:
    old_text, new_text = _text(before, bodies), _text(after, bodies)
    part = after or before
    if part is None or old_text is None or new_text is None or old_text == new_text:
        return
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (old_text, new_text))
    yield f"--- a/{(before or part).path}"
    yield f"+++ b/{part.path}"
    for group in SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(_CONTEXT_LINES):
        removed = _lines((before or part).line, group[0][1], group[-1][2])
        added = _lines(part.line, group[0][3], group[-1][4])
        yield f"@@ -{removed} +{added} @@ {part.name}".rstrip()
        for tag, old_start, old_end, new_start, new_end in group:
            yield from ((" " if tag == "equal" else "-") + line for line in old[old_start:old_end])
            if tag != "equal":
                yield from (f"+{line}" for line in new[new_start:new_end])


def _lines(first_line: int, start: int, end: int) -> str:
    """A hunk's range. An empty one names the line before it."""
    return f"{first_line + start - (start == end)},{end - start}"
