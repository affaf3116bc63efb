"""Turns a place that a person typed, or a scanner reported, into a range of characters."""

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
    if not close:
        nearby = [other for other in paths if other.startswith(folder)]
        close = get_close_matches(path, nearby[:500], n=3, cutoff=0.85)
    hint = "Check the path. Files that git ignores cannot have findings."
    if close:
        hint = f"Did you mean {' or '.join(close[:3])}?"
    return FindingsError(f"There is no file {path} in the repository.", hint)


def lines_of(file: File, place: Place) -> tuple[int, int]:
    first = place.start_line if place.start_line is not None else 1
    last = place.end_line if place.end_line is not None else first
    if first < 1 or last < first:
        raise FindingsError(
            f"{first}-{last} is not a valid range of lines.",
            "Line numbers start at 1, and the first must not be greater than the last.",
        )
    if last > file.line_count:
        raise FindingsError(
            f"{file.path} has no line {first if first > file.line_count else last}.",
            f"It ends at line {file.line_count}.",
        )
    return first, last


def range_of(file: File, place: Place, lines: tuple[int, int]) -> tuple[int, int]:
    """The characters of a place, without surrounding white space. Columns that select nothing are ignored."""
    whole = start, end = file.range_of(*lines)
    if place.start_column is not None:
        start = min(start + max(place.start_column, 0), file.range_of(lines[0], lines[0])[1])
    if place.end_column is not None:
        end = min(file.range_of(lines[1], lines[1])[0] + max(place.end_column, 0), end)
    if not file.text[start:end].strip():
        start, end = whole
    text = file.text[start:end]
    start += len(text) - len(text.lstrip())
    return start, start + len(text.strip())


def symbols_named(file: File, typed: str) -> list[Symbol]:
    """The symbols with this name, or else those whose names end with it. `::` and `#` count as dots."""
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
            f"Give the full name, or lines: {file.path}:{found[0].start_line}-{found[0].end_line}.",
        )
    if not file.symbols:
        cause = file.limit or ("defines no symbols" if file.language else "is not in a supported language")
        raise FindingsError(
            f"There is no {typed!r} in {file.path}, which {cause}.", "Give line numbers, as PATH:FIRST-LAST."
        )
    names = {symbol.own_name: symbol.name for symbol in file.symbols} | {name: name for name in file.named}
    close = dict.fromkeys(names[name] for name in get_close_matches(typed, list(names), _SHOWN))
    hint = f"Its symbols include {', '.join(list(file.named)[:_SHOWN])}."
    if close:
        hint = f"Did you mean {' or '.join(close)}?"
    raise FindingsError(f"There is no symbol {typed!r} in {file.path}.", hint)
