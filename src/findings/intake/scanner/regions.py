"""Turns a region of a report into a place, whatever the tool counts in."""

from functools import cached_property

from findings.formats.read.results import Columns, Region
from findings.intake.quotes import occurrences
from findings.model.draft import Place
from findings.text.decoding import decode

_CODECS = {Columns.BYTES: ("utf-8", 1), Columns.UTF16: ("utf-16-le", 2)}
_WITHHELD = ("requires login", "redacted")
"""What tools write in place of a snippet."""


class ReportedFile:
    def __init__(self, path: str, data: bytes) -> None:
        self._path = path
        self._data = data
        self._is_ascii = data.isascii()
        self._line_count = data.count(b"\n") + (not data.endswith(b"\n"))
        self.differs = False
        """A snippet was not where the report says: the tool read another version of the file."""

    @cached_property
    def _text(self) -> str:
        return decode(self._data)

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    def place(self, region: Region, columns: Columns) -> Place:
        first, last = region.start_line, region.end_line
        if first is None or last is None:
            return self._by_offsets(region)
        start, end = region.start_column, region.end_column
        if region.snippet and (shift := self._shift(region.snippet, first, last)):
            first, last = first + shift, last + shift
        # The place after a line break is, to a tool, the start of the next line, which may not exist.
        if end == 0 and last > first:
            last, end = last - 1, None
        if last == self._line_count + 1 and start is not None and len(self._lines) <= last:
            first, last, start, end = min(first, last - 1), last - 1, start if first < last else None, None
        if not self._is_ascii and columns in _CODECS:
            start, end = self._column(first, start, columns), self._column(last, end, columns)
        return Place(self._path, first, last, None, start, end)

    def _column(self, line: int, column: int | None, columns: Columns) -> int | None:
        if column is None or not 1 <= line <= len(self._lines):
            return column
        codec, width = _CODECS[columns]
        before = self._lines[line - 1][: max(column, 0)].encode(codec, "replace")[: max(column, 0) * width]
        return len(before.decode(codec, "ignore"))

    def _shift(self, snippet: str, first: int, last: int) -> int:
        """How far the snippet's code has moved since the tool ran."""
        wanted = "".join(snippet.split())
        # Some tools give a line or two around the region.
        around = snippet.count("\n") + 1
        near = "".join("".join(self._lines[max(first - 1 - around, 0) : last + around]).split())
        own = "".join("".join(self._lines[first - 1 : last]).split())
        if (
            wanted in own
            or (own and own in wanted and wanted in near)
            or snippet.strip().lower() in _WITHHELD
        ):
            return 0
        self.differs = True
        return min((line - first for line, _ in occurrences(self._text, snippet)), key=abs, default=0)

    def _by_offsets(self, region: Region) -> Place:
        if region.characters:
            # Offsets count a carriage return too, which decoding has dropped.
            text = self._text.replace("\n", "\r\n") if b"\r\n" in self._data else self._text
            before, through = (text[:at].replace("\r", "") for at in region.characters)
        elif region.bytes:
            before, through = (decode(self._data[:at]) for at in region.bytes)
        else:
            return Place(self._path, symbol=region.symbol)
        if len(through) > len(before):
            through = through.removesuffix("\n")
        first, last = (
            min(each.count("\n") + 1, max(len(self._lines) - 1, self._line_count))
            for each in (before, through)
        )
        start, end = (len(each) - each.rfind("\n") - 1 for each in (before, through))
        return Place(self._path, first, last, None, start, end)
