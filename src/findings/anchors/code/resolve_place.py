"""What a person typed, or a scanner reported, as a range of characters."""

from collections.abc import Iterable
from difflib import get_close_matches

from findings.anchors.code.files import File
from findings.model.draft import Place
from findings.model.errors import FindingsError
from findings.syntax.symbols import Symbol

_SHOWN = 6


def no_such_file(path: str, known: Iterable[str]) -> FindingsError:
    name = path.rpartition("/")[2].lower()
    paths = list(known)
    if any(other.startswith(f"{path}/") for other in paths):
        return FindingsError(f"{path} is a folder.", "Name a file in it.")
    close = [other for other in paths if other.rpartition("/")[2].lower() == name]
    folder = path[: -len(name)]
    close = close or get_close_matches(
        path, [other for other in paths if other.startswith(folder)][:500], 3, 0.85
    )
    hint = (
        f"Did you mean {' or '.join(close[:3])}?"
        if close
        else "Check the path; files that git ignores are left out."
    )
    return FindingsError(f"There is no file {path} in the repository.", hint)


def lines_of(file: File, place: Place) -> tuple[int, int]:
    first = place.start_line if place.start_line is not None else 1
    last = place.end_line if place.end_line is not None else first
    if first < 1 or last < first:
        raise FindingsError(
            f"{first}-{last} is no range of lines.",
            "Lines count from 1, and the first comes before the last.",
        )
    if last > file.line_count:
        raise FindingsError(
            f"{file.path} has no line {first if first > file.line_count else last}.",
            f"It ends at line {file.line_count}.",
        )
    return first, last


def range_of(file: File, place: Place, lines: tuple[int, int]) -> tuple[int, int]:
    """Without blanks at its edges. Columns that select nothing are ignored."""
    whole = start, end = file.range_of(*lines)
    if place.start_column is not None:
        start = min(start + max(place.start_column, 0), file.range_of(lines[0], lines[0])[1])
    if place.end_column is not None:
        end = min(file.range_of(lines[1], lines[1])[0] + max(place.end_column, 0), end)
    if not file.text[start:end].strip():
        start, end = whole
    text = file.text[start:end]
    return start + len(text) - len(text.lstrip()), start + max(
        len(text.rstrip()), len(text) - len(text.lstrip())
    )


def symbols_named(file: File, typed: str) -> list[Symbol]:
    """Those with this name, or else those whose names end with it. `::` and `#` may stand for a dot."""
    dotted = typed.replace("::", ".").replace("#", ".").replace(" > ", ".").removesuffix("()")
    for name in (typed, dotted):
        if name in file.named:
            return [file.symbols[position] for position in file.named[name]]
    return [symbol for symbol in file.symbols if symbol.name.endswith((f".{typed}", f".{dotted}"))]


def symbol_named(file: File, typed: str) -> Symbol:
    found = symbols_named(file, typed)
    if len(found) == 1:
        return found[0]
    if found:
        shown = ", ".join(f"{s.name} (lines {s.start_line}-{s.end_line})" for s in found[:_SHOWN])
        raise FindingsError(
            f"{typed!r} is ambiguous in {file.path}: {shown}{', …' if len(found) > _SHOWN else ''}.",
            f"Give the whole name, or lines: {file.path}:{found[0].start_line}-{found[0].end_line}.",
        )
    if not file.symbols:
        cause = file.limit or ("defines no symbols" if file.language else "is in no language with a grammar")
        raise FindingsError(
            f"There is no {typed!r} in {file.path}, which {cause}.", "Give lines: PATH:FIRST-LAST."
        )
    names = {symbol.own_name: symbol.name for symbol in file.symbols} | {name: name for name in file.named}
    close = dict.fromkeys(names[name] for name in get_close_matches(typed, list(names), _SHOWN))
    hint = (
        f"Did you mean {' or '.join(close)}?" if close else f"It has {', '.join(list(file.named)[:_SHOWN])}."
    )
    raise FindingsError(f"There is no symbol {typed!r} in {file.path}.", hint)
