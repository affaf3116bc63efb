"""Corrects a place by the code that its reporter quoted."""

from msgspec.structs import replace

from findings.model.draft import Place
from findings.model.errors import FindingsError
from findings.text.printable import one_line


def place_quote(source: str, place: Place, quote: str) -> Place:
    """The lines of the quoted code that are nearest to the place. White space is ignored."""
    wanted = "".join(quote.split())
    lines = ["".join(line.split()) for line in source.split("\n")]
    line_at = [number for number, line in enumerate(lines, 1) for _ in line]
    text, found = "".join(lines), []
    start = text.find(wanted) if wanted else -1
    while start >= 0:
        found.append((line_at[start], line_at[start + len(wanted) - 1]))
        start = text.find(wanted, start + 1)
    if not found:
        raise FindingsError(
            f"The quoted code is not in {place.path}: {one_line(quote, 80)}", "Quote it exactly as it stands."
        )
    first, last = min(found, key=lambda lines: abs(lines[0] - (place.start_line or 1)))
    return replace(place, start_line=first, end_line=last, symbol=None, start_column=None, end_column=None)
