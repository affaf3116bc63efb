"""Corrects a place by the code that its reporter quoted."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from findings.model.draft import Place
from findings.model.errors import FindingsError
from findings.text.printable import one_line

_FENCE = re.compile(r"```[^\n`]*\n(.*?)\s*```|`+([^`]+)`+", re.DOTALL)
_MARGIN = re.compile(r"^(?:\+|[ \t]*\d+[ \t]*[:|→\t])", re.MULTILINE)
"""What a diff or a numbered listing puts before each line."""


def place_quote(source: str, place: Place, quote: str) -> Place:
    """The lines of the quoted code that are nearest to the place. White space is ignored."""
    found = next((lines for form in _forms(quote) if (lines := occurrences(source, form))), None)
    if found is None:
        raise FindingsError(
            f"The quoted code is not in {place.path}: {one_line(quote, 80)}", "Quote it exactly as it stands."
        )
    if place.start_line is None and len(set(found)) > 1:
        starts = ", ".join(str(first) for first, _ in sorted(set(found))[:8])
        raise FindingsError(
            f"The quoted code is in {place.path} more than once, on lines {starts}.",
            "Give a line near the one that you mean, or quote more.",
        )
    start = place.start_line or 1
    end = place.end_line or start
    first, last = min(found, key=lambda each: (max(start - each[1], each[0] - end, 0), abs(each[0] - start)))
    return Place(place.path, first, last)


def _forms(quote: str) -> Iterator[str]:
    """The quote as it was given, then without code fences, then without line numbers or diff marks."""
    yield quote
    if fenced := _FENCE.fullmatch(quote.strip()):
        yield (quote := fenced[1] or fenced[2] or "")
    yield _MARGIN.sub("", quote)


def occurrences(source: str, quote: str) -> list[tuple[int, int]]:
    """The first and the last line of each occurrence. White space is ignored."""
    wanted = "".join(quote.split())
    text, ends = _squeezed(source)
    found = []
    start = text.find(wanted) if wanted else -1
    while start >= 0:
        first = bisect_right(ends, start)
        found.append((first + 1, bisect_right(ends, start + len(wanted) - 1) + 1))
        start = text.find(wanted, ends[first])
    return found


@lru_cache(maxsize=4)
def _squeezed(source: str) -> tuple[str, list[int]]:
    """The text without white space, and where each line ends in it."""
    lines = ["".join(line.split()) for line in source.split("\n")]
    return "".join(lines), list(accumulate(map(len, lines)))
