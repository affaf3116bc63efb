"""Turns a region of a report into a place, whatever the tool counts in."""

import re
from functools import cached_property

from findings.formats.read.results import Columns, Region
from findings.intake.quotes import occurrences
from findings.intake.scanner.notebooks import Notebook
from findings.model.draft import Place
from findings.model.ids import digest
from findings.text.decoding import decode, is_binary

_CODECS = {Columns.BYTES: ("utf-8", 1), Columns.UTF16: ("utf-16-le", 2)}
_WITHHELD = ("requires login", "redacted")
"""What tools write in place of a snippet."""
_SEARCHES_TEXT = ("gitleaks", "trivy", "trufflehog", "detect-secrets", "checkov", "semgrep")
"""These tools count the lines of a notebook's JSON."""
_VERSION = re.compile(r"(?:Installed Version: |, version |at version |@)(\d[\w.+-]*)")


class ReportedFile:
    def __init__(self, path: str, data: bytes) -> None:
        self._path = path
        self._data = data
        self._is_ascii = data.isascii()
        self.differs = False
        """A result is not where the report says, so the tool has read another version of the file."""

    @cached_property
    def _text(self) -> str:
        return "" if is_binary(self._data) else decode(self._data)

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.removesuffix("\n").split("\n")

    def has(self, region: Region) -> bool | None:
        """Whether the file has the region's snippet. None if there is none to look for."""
        snippet = region.snippet
        if not snippet or snippet.isspace() or snippet.strip().lower() in _WITHHELD or not self._text:
            return None
        return bool(occurrences(self._text, snippet))

    def place(self, region: Region, columns: Columns, tool: str | None = None) -> Place | None:
        """None if the region starts past the end of the file. One that only ends there is cut short."""
        first, last = region.start_line, region.end_line
        if first is None or last is None:
            return self._by_offsets(region)
        if not self._text and self._data:
            return Place(self._path)
        if tool and (in_cell := self._in_notebook(region, tool)):
            return in_cell
        start, end = region.start_column, region.end_column
        if region.snippet and (shift := self._shift(region, first, last)):
            first, last = first + shift, last + shift
        # To a tool, the place after a line break is the start of the next line, which may not exist.
        if end == 0 and last > first:
            last, end = last - 1, None
        count = len(self._lines)
        if first > count + 1:
            self.differs = True
            return None
        if last > count:
            first, last, start, end = min(first, count), count, start if first <= count else None, None
        return Place(
            self._path,
            first,
            last,
            None,
            self._column(first, start, columns),
            self._column(last, end, columns),
        )

    def line_of(self, package: str, message: str) -> Place | None:
        """The line that names the package, by preference with the version that the message gives."""
        lines = self._lines_by_name.get(package.lower().rpartition(":")[2], [])
        if version := _VERSION.search(message):
            lines = [at for at in lines if version[1] in "".join(self._lines[at - 1 : at + 1])] or lines
        return Place(self._path, lines[0], lines[0]) if lines else None

    @cached_property
    def _lines_by_name(self) -> dict[str, list[int]]:
        lines: dict[str, list[int]] = {}
        for number, line in enumerate(self._lines, 1):
            for name in re.findall(r"@?\w[\w./-]*", line.lower()[:300]):
                lines.setdefault(name.rpartition("node_modules/")[2], []).append(number)
        return lines

    def digest_of(self, place: Place) -> str:
        """Of the text between the place's columns on its first line."""
        if place.start_line is None or place.start_column is None:
            return ""
        end = place.end_column if place.end_line == place.start_line else None
        return digest(self._lines[place.start_line - 1][place.start_column : end][:200])[:8]

    @cached_property
    def _notebook(self) -> Notebook:
        return Notebook(self._text)

    def _in_notebook(self, region: Region, tool: str) -> Place | None:
        if not self._path.endswith(".ipynb") or tool.lower().startswith(_SEARCHES_TEXT):
            return None
        start = self._notebook.position(
            region.cell, region.start_line or 0, region.start_column, is_end=False
        )
        end = self._notebook.position(region.cell, region.end_line or 0, region.end_column, is_end=True)
        if start is None:
            return None
        end = max(end or start, start)
        return Place(self._path, start[0], end[0], None, start[1], end[1])

    def _column(self, line: int, column: int | None, columns: Columns) -> int | None:
        """Counted in characters."""
        if column is None or column <= 0 or not 1 <= line <= len(self._lines):
            return column
        text = self._lines[line - 1]
        if columns is Columns.DISPLAY and "\t" in text:
            widths = (len(text[:at].expandtabs()) for at in range(min(column, len(text), 1000)))
            return sum(width < column for width in widths)
        if self._is_ascii or columns not in _CODECS:
            return column
        codec, width = _CODECS[columns]
        return len(text[:column].encode(codec, "replace")[: column * width].decode(codec, "ignore"))

    def _shift(self, region: Region, first: int, last: int) -> int:
        """How far the snippet's code has moved since the tool ran."""
        snippet = region.snippet or ""
        wanted = "".join(snippet.split())
        # Some tools give a line or two around the region.
        around = snippet.count("\n") + 1
        near = "".join("".join(self._lines[max(first - 1 - around, 0) : last + around]).split())
        own = "".join("".join(self._lines[first - 1 : last]).split())
        is_there = wanted in own or (own and own in wanted and wanted in near)
        if is_there or snippet.strip().lower() in _WITHHELD:
            return 0
        self.differs = True
        return min((line - first for line, _ in occurrences(self._text, snippet)), key=abs, default=0)

    def _by_offsets(self, region: Region) -> Place:
        if region.characters:
            # Offsets count a carriage return too, which decoding has dropped.
            text = self._text.replace("\n", "\r\n") if b"\r\n" in self._data else self._text
            before, through = (text[:at].replace("\r", "") for at in region.characters)
        elif region.bytes and self._text:
            before, through = (decode(self._data[:at]) for at in region.bytes)
        else:
            return Place(self._path, symbol=region.symbol)
        if len(through) > len(before):
            through = through.removesuffix("\n")
        first, last = (min(each.count("\n") + 1, len(self._lines)) for each in (before, through))
        start, end = (len(each) - each.rfind("\n") - 1 for each in (before, through))
        return Place(self._path, first, last, None, start, end)
