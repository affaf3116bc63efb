"""Finds the lines of a Jupyter notebook's code in its JSON."""

import re
from bisect import bisect_right
from itertools import accumulate

from msgspec import Struct

_TOKEN = re.compile(r'"(?P<text>(?:[^"\\]++|\\.)*+)"(?P<is_key>\s*:)?|[\[\]{}]')
_CODE_LINE = re.compile(r"((?:[^\\]++|\\[^n])*+)(\\n|$)")
_CHARACTER = re.compile(r"\\ud[89ab]..\\u....|\\u....|\\.|.", re.IGNORECASE)
_OTHER_LANGUAGE = re.compile(r"%%(?!capture|debug|prun|pypy|python|time)")
"""Linters leave out a cell that starts with such a magic command."""
_CELL_DEPTH = 3


class _Cell(Struct):
    lines: list[tuple[int, int]]
    """Where each line of its source stands in the JSON."""
    is_code: bool = False
    ends_with_break: bool = True


class Notebook:
    """Linters count the lines of one cell, or of all code cells joined."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._cells = _cells(text)
        self._line_starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
        code = (
            cell
            for cell in self._cells
            if cell.is_code and cell.lines and not _OTHER_LANGUAGE.match(text, cell.lines[0][0])
        )
        self._joined = [line for cell in code for line in cell.lines]

    def position(
        self, cell: int | None, line: int, column: int | None, *, is_end: bool
    ) -> tuple[int, int] | None:
        """The line and the column in the JSON. `cell` counts from 1."""
        lines = self._joined
        if cell is not None:
            lines = self._cells[cell - 1].lines if 0 < cell <= len(self._cells) else []
        if not 0 < line <= len(lines):
            return None
        start, end = lines[line - 1]
        if column is None:
            offset = end if is_end else start
        else:
            offset = start + sum(map(len, _CHARACTER.findall(self._text, start, end)[:column]))
        number = bisect_right(self._line_starts, offset)
        return number, offset - self._line_starts[number - 1]


def _cells(text: str) -> list[_Cell]:
    cells: list[_Cell] = []
    keys: list[str | None] = []
    for token in _TOKEN.finditer(text):
        in_cell = len(keys) >= _CELL_DEPTH and keys[0] == "cells" and bool(cells)
        if token[0] in ("[", "{"):
            keys.append(None)
            if len(keys) == _CELL_DEPTH and keys[0] == "cells":
                cells.append(_Cell([]))
        elif token[0] in ("]", "}"):
            if in_cell and len(keys) == _CELL_DEPTH and cells[-1].ends_with_break:
                cells[-1].lines.append((token.start(), token.start()))
            del keys[-1:]
        elif token["is_key"] and keys:
            keys[-1] = token["text"]
        elif in_cell and keys[_CELL_DEPTH - 1] == "cell_type":
            cells[-1].is_code = token["text"] == "code"
        elif in_cell and keys[_CELL_DEPTH - 1] == "source":
            _add_source(cells[-1], text, *token.span("text"))
    return cells


def _add_source(cell: _Cell, text: str, start: int, end: int) -> None:
    for line in _CODE_LINE.finditer(text, start, end):
        if line[0]:
            cell.lines.append(line.span(1))
            cell.ends_with_break = bool(line[2])
