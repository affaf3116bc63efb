"""Reads CSV and TSV with a header row, as a spreadsheet or a scanner saves it."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from findings.formats.read import native
from findings.formats.read.documents import NOTHING_IMPORTED, Document, explaining
from findings.formats.read.results import ToolResult, ToolRun
from findings.formats.write.csv import unguarded
from findings.model.errors import FindingsError
from findings.model.proof import ScannerProof
from findings.text.decoding import decode
from findings.text.printable import counted, one_line

TITLE = "CSV or TSV with a header row"

_UNNAMED_TOOL = "csv"
_HEADINGS = {
    "condition": "condition message description issuetext text finding issue problem comment summary",
    "title": "title",
    "path": "path file filename filepath",
    "location": "location",
    "start_line": "startline line lines linenumber lineno",
    "end_line": "endline",
    "column": "startcolumn column col",
    "end_column": "endcolumn",
    "symbol": "symbol",
    "severity": "severity issueseverity level priority",
    "rule": "ruleid rule testid checkid checkname check",
    "code": "code",
    "tool": "tool scanner",
    "agent": "agent reviewer reporter author",
    "category": "category",
    "tags": "tags",
    "evidence": "evidence moreinfo",
    "quote": "quote",
    "proof": "proof",
    "id": "id",
}
"""For each of our keys, the headings that mean it, best first. Letter case and punctuation are ignored."""
_WORDS = frozenset({"condition", "title"})
_COMPUTED = frozenset({"state", "verdict", "why", "createdat", "dismissal", "provisional"})
"""Headings that `list --format csv` writes, and that a report cannot set."""
_PLAIN_KEYS = ("title", "evidence", "quote", "severity", "category", "agent", "id")
_SEPARATORS = ",;\t|"
_HEAD = 2**16
_ROWS_ABOVE_HEADER = 30
_NOT_ALPHANUMERIC = re.compile(r"[\W_]")
_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}(?:[,.'’\s]\d{3})+")
_NUMBERS = re.compile(r"L?(\d{1,9})(?:[.,]0{1,2})?(?:\s*[-–]\s*L?(\d{1,9}))?")
_EXPONENT = re.compile(r"\d(?:\.\d+)?[eE]\+?\d{1,2}")
_RULE_ID = re.compile(r"[A-Za-z]*\d+|@?[A-Za-z]\w*(?:[-/][\w.]+)+")
"""A column called "code" has a rule's id in a tool's table, and source code in a reviewer's."""
_UNDERLINE = re.compile(r"(?::?-+:?)?")
"""Under the header of a table in Markdown."""
_NO_VALUE = ("", "-", "n/a", "na", "#n/a", "none", "null")


class _Header(Struct, frozen=True):
    line: int
    """How many lines stand above it."""
    separator: str
    cells: list[str]
    columns: dict[str, int]


def detect(data: bytes) -> bool:
    return _find_header(decode(data[:_HEAD].decode(errors="ignore").encode())) is not None


def read(documents: Sequence[Document], tool: str | None) -> list[ToolRun]:
    return [run for document in documents for run in _read_table(document, tool)]


def _plain(heading: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", heading).lower()


def _find_header(text: str, *, is_table: bool = False) -> _Header | None:
    """The first row that has a heading for the condition and one more that we know, or those of a place."""
    filled = [(at, line) for at, line in enumerate(text[:_HEAD].split("\n")) if line.strip(f" {_SEPARATORS}")]
    for at, line in filled[:_ROWS_ABOVE_HEADER]:
        if line.startswith("  "):
            continue  # It may be source code that a compiler quotes.
        for separator in _SEPARATORS:
            try:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            except csv.Error:
                continue
            columns = _columns(cells)
            is_enough = len(columns) > 1 or is_table or list(map(_plain, cells)) == ["condition"]
            if (is_enough and columns.keys() & _WORDS) or columns.keys() >= {"path", "start_line"}:
                return _Header(at, separator, cells, columns)
    return None


def _columns(cells: list[str]) -> dict[str, int]:
    headings = list(map(_plain, cells))
    columns = {}
    for key, names in _HEADINGS.items():
        if name := next((name for name in names.split() if name in headings), None):
            columns[key] = headings.index(name)
    return columns


def _read_table(document: Document, tool: str | None) -> list[ToolRun]:
    text = decode(document.data)
    header = _find_header(text) or _find_header(text, is_table=True)
    if header is None:
        raise FindingsError(
            f"{document.name} has no header row.",
            "Name the columns, for example: condition, path, line, severity.",
        )
    if not header.columns.keys() & _WORDS:
        raise FindingsError(
            f"{document.name}, line {header.line + 1}: no column says what the problem is.",
            f"Call that column `condition`, `message` or `description`. {NOTHING_IMPORTED}",
        )
    rows: list[tuple[str, dict[str, str]]] = []
    wordless = []
    for line, cells in _rows(text, header, document.name):
        row = {key: unguarded(cells[at].strip()) for key, at in header.columns.items() if at < len(cells)}
        if not row.get("rule") and _RULE_ID.fullmatch(code := row.get("code", "")):
            row["rule"] = code
        row["condition"] = row.get("condition") or row.get("title") or row.get("rule", "")
        if row["condition"] and not _is_total(row):
            rows.append((f"{document.name}, line {line}", row))
        else:
            wordless.append(line)
    reviewed = native.run_of((place, _entry(row, place)) for place, row in rows)
    results: defaultdict[tuple[str | None, bool], list[ToolResult]] = defaultdict(list)
    for (place, row), result in zip(rows, reviewed.results, strict=True):
        scanner = row.get("tool") or tool
        if not row.get("proof") and (scanner or row.get("rule")):
            name = scanner or _UNNAMED_TOOL
            results[name, bool(scanner)].append(_as_scanner_result(result, name, row, place))
        else:
            results[None, True].append(result)
    runs = [
        ToolRun(tool=name, is_named=is_named, results=own)
        for (name, is_named), own in (results or {(tool, True): []}).items()
    ]
    return [replace(runs[0], skipped=len(wordless), remarks=list(_remarks(header, wordless))), *runs[1:]]


def _is_total(row: dict[str, str]) -> bool:
    return _plain(row["condition"]) in ("total", "totals", "grandtotal", "sum") and not row.get("path")


def _rows(text: str, header: _Header, name: str) -> Iterator[tuple[int, list[str]]]:
    """The rows under the header, each with its first line. Empty rows and repeated headers are skipped."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    body = io.StringIO(text.split("\n", header.line)[-1])
    # A spreadsheet quotes a cell with a line break, but a script that writes tabs quotes nothing.
    is_strict = header.separator != "\t"
    reader = csv.reader(body, delimiter=header.separator, skipinitialspace=True, strict=is_strict)
    line = header.line + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells[len(header.cells) :])):
                raise FindingsError(
                    f"{name}, line {line} has more cells than the header.",
                    f"Put quotes around a cell that contains {header.separator!r}. {NOTHING_IMPORTED}",
                )
            if not all(_UNDERLINE.fullmatch(cell.strip()) for cell in cells) and cells != header.cells:
                yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise FindingsError(
            f"{name}, line {line}: the row is malformed or cut off ({error}).", NOTHING_IMPORTED
        ) from None


def _entry(row: dict[str, str], place: str) -> dict[str, Any]:
    """The row as a finding in the native format."""
    entry: dict[str, Any] = {key: row[key] for key in ("condition", *_PLAIN_KEYS) if row.get(key)}
    entry["tags"] = [tag.strip() for tag in row.get("tags", "").split(",")]
    first, last = _numbers(row, "start_line", place)
    last = _numbers(row, "end_line", place)[0] or last
    path = (row.get("path") or row.get("location", "")).strip("`")
    if path and (first or row.get("symbol")):
        entry["location"] = {"path": path, "start_line": first, "end_line": last, "symbol": row.get("symbol")}
    elif path:
        entry["location"] = path
    if proof := row.get("proof"):
        with explaining(f"{place}, column `proof`"):
            entry["proof"] = msgspec.json.decode(proof)
    return entry


def _numbers(row: dict[str, str], key: str, place: str) -> tuple[int | None, int | None]:
    """A whole number or a range, however a spreadsheet formats it: `7`, `7.0`, `1,204` or `7-9`."""
    cell = row.get(key, "")
    if cell.lower() in _NO_VALUE:
        return None, None
    if _EXPONENT.fullmatch(cell):
        cell = f"{float(cell):.9g}"
    match = _NUMBERS.fullmatch(_plain(cell) if _GROUPED_DIGITS.fullmatch(cell) else cell)
    if match is None:
        raise FindingsError(
            f"{place}: the {key.replace('_', ' ')} {one_line(cell, 40)!r} is not a whole number.",
            NOTHING_IMPORTED,
        )
    return int(match[1]) or None, int(match[2]) if match[2] else None


def _as_scanner_result(result: ToolResult, tool: str, row: dict[str, str], place: str) -> ToolResult:
    proof = ScannerProof(tool, row.get("rule", ""))
    start, end = (_numbers(row, key, place)[0] for key in ("column", "end_column"))
    return ToolResult(
        replace(result.draft, proof=proof),
        result.path,
        replace(result.region, start_column=start and start - 1, end_column=end and end - 1),
        result.level,
    )


def _remarks(header: _Header, wordless: list[int]) -> Iterator[str]:
    used = set(header.columns.values())
    others = [
        cell for at, cell in enumerate(header.cells) if at not in used and _plain(cell) not in _COMPUTED
    ]
    if names := ", ".join(filter(str.strip, others)):
        yield f"Left out unknown columns: {one_line(names, 200)}."
    if wordless:
        yield f"Left out {counted(len(wordless), 'row')} without a condition, such as line {wordless[0]}."
