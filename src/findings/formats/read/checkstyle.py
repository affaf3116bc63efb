"""Reads Checkstyle XML, which many linters can write."""

import re
from collections import defaultdict
from collections.abc import Sequence

from findings.formats.read.documents import NOTHING_IMPORTED, Document
from findings.formats.read.results import Region, ToolResult, ToolRun, scanner_draft
from findings.formats.read.severities import severity_of
from findings.model.errors import FindingsError
from findings.text.printable import one_line

TITLE = "Checkstyle XML"

_UNNAMED_TOOL = "checkstyle"
_STARTS_AS_XML = re.compile(rb"\s*<")
_ROOT = re.compile(rb"<checkstyle[\s/>]")
_HEAD = 2**16
_SOURCE_PREFIXES = {
    "eslint.rules.": "eslint",
    "stylelint.rules.": "stylelint",
    "ShellCheck.": "shellcheck",
    "detekt.": "detekt",
    "com.puppycrawl.tools.checkstyle.": "checkstyle",
}
"""The format has no field for the tool, but some tools put their name before the rule's."""
_CHUNK = 2**20


def detect(data: bytes) -> bool:
    return bool(_STARTS_AS_XML.match(data) and _ROOT.search(data, 0, _HEAD))


def read(documents: Sequence[Document], tool: str | None) -> list[ToolRun]:
    return [run for document in documents for run in _parse(document, tool).runs()]


class _Report:
    """Takes the elements from the XML parser as they come, so that no tree is built."""

    def __init__(self, name: str, tool: str | None) -> None:
        self._name = name
        self._tool = tool
        self._has_root = False
        self._path: str | None = None
        self._listed: list[str] = []
        self._unread: list[str] = []
        self._failure: str | None = None
        self._results: defaultdict[str | None, list[ToolResult]] = defaultdict(list)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition("}")[2]
        if not self._has_root and tag != "checkstyle":
            raise FindingsError(f"{self._name} is not Checkstyle XML: its root is <{one_line(tag, 40)}>.")
        self._has_root = True
        if tag == "file":
            self._path = attributes.get("name") or None
            self._listed += filter(None, [self._path])
        elif tag == "error":
            self._add(attributes)
        elif tag == "exception" and self._path:
            self._unread.append(self._path)
        elif tag == "exception":
            self._failure = "it reports an exception"

    def end(self, tag: str) -> None:
        if tag.rpartition("}")[2] == "file":
            self._path = None

    def _add(self, error: dict[str, str]) -> None:
        rule, tool = error.get("source", "").strip(), self._tool
        for prefix, name in _SOURCE_PREFIXES.items():
            if rule.startswith(prefix):
                rule, tool = rule.removeprefix(prefix), tool or name
        level = error.get("severity", "").strip().lower()
        draft = scanner_draft(tool or _UNNAMED_TOOL, rule, error.get("message", ""), severity_of(level))
        region = Region.counted_from_one(_number(error.get("line")), _number(error.get("column")))
        self._results[tool].append(ToolResult(draft, self._path, region, level))
        if self._path and error.get("message", "").startswith("Parsing error"):
            self._unread.append(self._path)

    def runs(self) -> list[ToolRun]:
        return [
            ToolRun(
                tool=tool or _UNNAMED_TOOL,
                is_named=tool is not None,
                results=results,
                listed=self._listed,
                unread=self._unread,
                failure=self._failure,
            )
            for tool, results in (self._results or {self._tool: []}).items()
        ]


def _parse(document: Document, tool: str | None) -> _Report:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import DefusedXMLParser, ParseError

    report = _Report(document.name, tool)
    # The document is in UTF-8 by now, whatever its declaration says.
    parser = DefusedXMLParser(target=report, encoding="utf-8")
    try:
        for start in range(document.data.find(b"<"), len(document.data), _CHUNK):
            parser.feed(document.data[start : start + _CHUNK])
        parser.close()
    except DefusedXmlException:
        raise FindingsError(
            f"{document.name} declares XML entities, which are never expanded or fetched.", NOTHING_IMPORTED
        ) from None
    except ParseError as error:
        raise FindingsError(
            f"{document.name}: the XML is malformed or cut off ({error}).", NOTHING_IMPORTED
        ) from None
    return report


def _number(text: str | None) -> int | None:
    """Tools write words such as `undefined` where they have no line."""
    digits = (text or "").strip()
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None
