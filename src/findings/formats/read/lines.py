"""Reads the `file:line: message` output of compilers and linters, with their banners and excerpts."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from findings.formats.read.documents import NOTHING_IMPORTED, Document, items
from findings.formats.read.line_styles import GENERIC, MYPY, STYLES, Style, parse_message
from findings.formats.read.results import Columns, Region, ToolResult, ToolRun, scanner_draft
from findings.formats.read.severities import severity_of
from findings.model.draft import Place
from findings.model.errors import FindingsError
from findings.text.decoding import decode
from findings.text.printable import one_line

TITLE = "`file:line: message` lines, as mypy, pylint, flake8, gcc, clang, tsc, go vet and shellcheck print"

# Colours, links, and the choice of character set that mypy sends after a colour.
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([A-Z])|\x0f")
_LOG_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]{8,20}Z ")
"""A log that was saved from a CI job has it at the start of each line."""
_PATH = r"(?P<path>(?:[A-Za-z]:[\\/])?[^\s:#<>\"=|][^:<>\"|\t]{0,1000}?)"
_CELL = r"(?::cell (?P<cell>\d{1,6}))?"
_NUMBER = r"\d{1,9}"
_DIAGNOSTIC = re.compile(
    rf"(?:vet: )?{_PATH}{_CELL}(?:"
    rf":(?P<line>{_NUMBER})(?::(?P<column>-?{_NUMBER})(?::(?P<end_line>{_NUMBER}):(?P<end_column>{_NUMBER}))?)?"
    rf"(?::| -(?= (?:error|warning) TS))"
    rf"|\((?P<line2>{_NUMBER})(?:,(?P<column2>{_NUMBER}))?\) ?:"
    rf") +(?P<message>\S.*)"
)
_ABOUT_FILE = re.compile(r"(?P<path>[^\s:]+\.\w+): (?P<message>(?:fatal )?(?:error|warning): .*)")
_LOOKS_LIKE_FILE = re.compile(r".*[^\d\s].*\.\w+|[^\s,;]*[^\W\d][^\s,;]*(?<!\dT\d\d)")
_SHELLCHECK_PLACE = re.compile(rf"In (?P<path>.+) line (?P<line>{_NUMBER}):")
_SHELLCHECK_MARK = re.compile(r"(?P<indent> *)\^-*\^? (?P<rule>SC\d+)(?: \((?P<level>\w+)\))?: (?P<text>.*)")
_ARROW = re.compile(rf" *--> {_PATH}{_CELL}:(?P<line>{_NUMBER}):(?P<column>{_NUMBER})")
"""Ruff and rustc print the place under the message."""
_UNDERLINE = re.compile(r"\s*[~^]+")
_CLEAN_BANNERS = {
    "mypy": re.compile(r"Success: no issues found in \d"),
    "pylint": re.compile(r"Your code has been rated at 10\.00/10"),
    "ruff": re.compile(r"All checks passed!$"),
}
_SAME_STYLE = {
    "flake8": ("ruff", re.compile(r"Found \d+ errors?(?: \(\d+ fixed.*)?\.$")),
    "gcc": ("clang", re.compile(r"\d+ (?:warning|error)s?(?: and \d+ errors?)? generated\.$")),
}
"""For a tool, another one that words its lines alike, and the banner that gives the other away."""
_FAILURE = re.compile(
    r"Traceback \(most recent call last\)|compilation terminated|error TS\d+: |vet: "
    r"|g?make\S*: \*\*\* .*\.o\]|[\w+-]+: (?:fatal )?error: "
    r"|Found \d+ errors? in \d+ files? \(errors prevented|.{1,300}: INTERNAL ERROR"
)
_NO_DIAGNOSTIC = re.compile(
    r"\S+:\d+(?::\d+)?:  +(?:recursively )?(?:required (?:from|by)|in \S+ expansion of)"  # g++'s context
    r"|.*[/\\]site-packages[/\\]\S+:\d+: \w+Warning: "  # Python, about the tool itself
)
_LONGEST_WRAP = 12


class _Diagnostic(Struct, gc=False):
    style: Style
    path: str
    region: Region
    rule: str
    level: str
    text: str
    related: tuple[Place, ...] = ()


def detect(data: bytes) -> bool:
    if items(data) is not None:
        return False
    signs = (_starts_with_place, _SHELLCHECK_MARK.fullmatch, _ARROW.fullmatch, _clean_tool, _FAILURE.match)
    return any(sign(line) for line in _lines(data) for sign in signs)


def read(documents: Sequence[Document], tool: str | None) -> list[ToolRun]:
    runs = []
    for document in documents:
        output = _Output(list(_lines(document.data)))
        if not (output.diagnostics or output.clean_tools):
            problem = f"{document.name} has no `file:line: message` lines"
            raise FindingsError(
                f"{problem}, and {output.failure}" if output.failure else f"{problem}.", NOTHING_IMPORTED
            )
        runs += output.runs(tool)
    return runs


def _lines(data: bytes) -> Iterator[str]:
    for line in io.StringIO(decode(data)):
        if time := _LOG_TIME.match(line):
            line = line[time.end() :]
        # Text that was copied from a web page has no-break spaces.
        yield (_ESCAPE.sub("", line) if "\x1b" in line else line).replace("\xa0", " ").rstrip()


def _starts_with_place(line: str) -> bool:
    """A row of a table without a header may have a place in a later cell, and is no sign of this format."""
    match = _located(line)
    return match is not None and not re.search("[,;]", match["path"])


def _clean_tool(line: str) -> str | None:
    return next((tool for tool, banner in _CLEAN_BANNERS.items() if banner.match(line)), None)


def _located(line: str) -> re.Match[str] | None:
    """A line that starts with a place. A time of day at the start of a log's line is not one."""
    match = _DIAGNOSTIC.fullmatch(line) or _ABOUT_FILE.fullmatch(line)
    if match and _LOOKS_LIKE_FILE.fullmatch(match["path"]) and not _NO_DIAGNOSTIC.match(line):
        return match
    return None


class _Output:
    """What one or more tools printed."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self.diagnostics: list[_Diagnostic] = []
        self.clean_tools: set[str] = set()
        self.failure: str | None = None
        script: re.Match[str] | None = None
        for at, line in enumerate(lines):
            if not line or self._is_excerpt(at):
                continue
            if _FAILURE.match(line):
                self.failure = self.failure or f"the tool said: {one_line(line, 200)}"
            if match := _located(line):
                self._add(match.groupdict(), self._message(match["message"], at))
            elif script and (mark := _SHELLCHECK_MARK.fullmatch(line)):
                self._add_shellcheck(script, mark)
            elif (arrow := _ARROW.fullmatch(line)) and at and lines[at - 1][:1].strip():
                self._add(arrow.groupdict(), lines[at - 1])
            elif tool := _clean_tool(line):
                self.clean_tools.add(tool)
            else:
                script = _SHELLCHECK_PLACE.fullmatch(line) or script

    def _is_excerpt(self, at: int) -> bool:
        """Source code is underlined on the next line, and may itself look like a diagnostic."""
        return at + 1 < len(self._lines) and bool(_UNDERLINE.fullmatch(self._lines[at + 1]))

    def _message(self, start: str, at: int) -> str:
        """Joins the lines over which `mypy --pretty` wraps a message. Its code ends the last of them."""
        if start.startswith("error: ") and not start.endswith("]"):
            parts = [start]
            for line in self._lines[at + 1 : at + _LONGEST_WRAP]:
                if not line[:1].strip() or _located(line):
                    break
                parts.append(f" {line}" if line.startswith("[") and " " not in line else line)
                if MYPY.pattern.fullmatch(joined := " ".join(parts)):
                    return joined
        return start

    def _add(self, place: dict[str, str | None], message: str) -> None:
        path = place["path"] or ""
        style, rule, level, text = parse_message(message, path)
        line, column = place.get("line") or place.get("line2"), place.get("column") or place.get("column2")
        region = Region.counted_from_one(
            int(line or 0),
            max(int(column), 0) + 1 - style.first_column if column else None,
            int(place.get("end_line") or 0),
            # mypy's end column is the last one inside the range.
            int(end) + 1 if (end := place.get("end_column")) else None,
        )
        if cell := place.get("cell"):
            region = replace(region, cell=int(cell))
        if level not in ("note", "help") or (rule and style is not MYPY):
            self.diagnostics.append(_Diagnostic(style, path, region, rule, level, text))
        elif self.diagnostics and line:
            self._add_note(self.diagnostics[-1], Place(path, region.start_line, region.end_line))

    def _add_note(self, last: _Diagnostic, place: Place) -> None:
        """A compiler's note explains the diagnostic before it. mypy's notes elsewhere stand alone."""
        is_elsewhere = (place.path, place.start_line) != (last.path, last.region.start_line)
        if is_elsewhere and last.style is not MYPY and len(last.related) < 20:
            last.related += (place,)

    def _add_shellcheck(self, place: re.Match[str], mark: re.Match[str]) -> None:
        region = Region.counted_from_one(int(place["line"]), len(mark["indent"]) + 1)
        style = replace(STYLES["shellcheck"], columns=Columns.DISPLAY)
        self.diagnostics.append(
            _Diagnostic(style, place["path"], region, mark["rule"], mark["level"] or "", mark["text"])
        )

    def runs(self, tool: str | None) -> list[ToolRun]:
        """One run for each tool. A tool that only printed its banner had a clean run."""
        by_style: defaultdict[Style, list[_Diagnostic]] = defaultdict(list)
        actual = {
            name: STYLES[other]
            for name, (other, banner) in _SAME_STYLE.items()
            if any(map(banner.match, self._lines))
        }
        for each in self.diagnostics:
            by_style[actual.get(each.style.tool, each.style)].append(each)
        for name in sorted(self.clean_tools):
            by_style.setdefault(STYLES[name], [])
        return [self._run(style, own, tool) for style, own in by_style.items()]

    def _run(self, style: Style, diagnostics: list[_Diagnostic], tool: str | None) -> ToolRun:
        name, results = tool or style.tool, []
        for each in diagnostics:
            draft = scanner_draft(name, each.rule, each.text, severity_of(each.level))
            if each.related:
                draft = replace(draft, related=each.related)
            results.append(ToolResult(draft, each.path, each.region, each.level))
        errors = {each.path for each in diagnostics if each.level in style.stopping_levels}
        return ToolRun(
            tool=name,
            is_named=bool(tool) or style is not GENERIC,
            results=results,
            columns=style.columns,
            failure=self.failure,
            unread=sorted(errors),
        )
