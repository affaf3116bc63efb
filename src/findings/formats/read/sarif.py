"""Reads SARIF 2.1.0, as real tools write it."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

import msgspec

from findings.formats.read import sarif_shapes as sarif
from findings.formats.read.json_input import explaining, wrong_shape
from findings.formats.read.results import SYNTAX_ERROR_RULES, Columns, Region, ToolResult, ToolRun
from findings.model.draft import Draft
from findings.model.errors import FindingsError
from findings.model.proof import ScannerProof
from findings.model.vocabulary import Severity
from findings.text.printable import counted, one_line

T = TypeVar("T")

_SEVERITIES = {
    "error": Severity.HIGH,
    "warning": Severity.MEDIUM,
    "note": Severity.LOW,
    "none": Severity.INFO,
}
# The bands of CVSS 3, which the property `security-severity` follows.
_SCORES = ((9.0, Severity.CRITICAL), (7.0, Severity.HIGH), (4.0, Severity.MEDIUM), (0.1, Severity.LOW))
_COLUMN_KINDS = {"unicodeCodePoints": Columns.CHARACTERS, "utf16CodeUnits": Columns.UTF16}
# None of these sets `columnKind`.
_TOOL_COLUMNS = {"ruff": Columns.CHARACTERS, "semgrep": Columns.BYTES, "bandit": Columns.BYTES}
_LISTS_ALL_RULES = ("semgrep", "opengrep")
_SCANNED_ROLES = frozenset({"analysisTarget", "resultFile", "added", "modified", "renamed", "unmodified"})
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d{1,4})\}")
_ABSOLUTE = re.compile(r"[A-Za-z][\w+.-]*:|[/\\]")
_NO_RULE = sarif.Rule()
_WHOLE_FILE = Region()

_decode_result = msgspec.json.Decoder(sarif.Result, strict=False).decode


def read(data: bytes, name: str) -> list[ToolRun]:
    with explaining(name):
        version = str(msgspec.json.decode(data, type=sarif.Version).version)
        if not version.startswith("2.1"):
            raise FindingsError(
                f"{name} is SARIF {one_line(version, 20)}.", "Have the tool write SARIF 2.1.0."
            )
        log = msgspec.json.decode(data, type=sarif.Log, strict=False)
    if not log.runs:
        return [ToolRun(tool=None, remarks=[f"{name} holds no run of any tool."])]
    return [_RunReader(run, f"{name}, runs[{at}]").read() for at, run in enumerate(log.runs)]


def _at(items: Sequence[T] | None, index: int | None) -> T | None:
    return items[index] if items and index is not None and 0 <= index < len(items) else None


def _word(text: str | None) -> str:
    return text.strip().lower() if text else ""


class _RunReader:
    def __init__(self, run: sarif.Run, place: str) -> None:
        self._run = run
        self._place = place
        self._tool = run.tool.driver.name.strip() or "unnamed tool"
        components = [run.tool.driver, *(run.tool.extensions or ())]
        self._rules = {rule.id: rule for each in components for rule in each.rules or () if rule.id}
        self._overrides = {
            self._rule(each.descriptor)[0]: each.configuration
            for invocation in run.invocations or ()
            for each in invocation.rule_configuration_overrides or ()
        }
        self._fired: set[str] = set()
        self._drafts: dict[tuple[str, str, str, bool], Draft] = {}
        self._uris: dict[sarif.ArtifactLocation, str | None] = {}

    def read(self) -> ToolRun:
        results = [self._result(each) for each in self._results() if _is_problem(each)]
        notifications = list(self._notifications())
        unread = [path for each in notifications if (path := self._location(each.locations)[0])]
        unread += (each.path for each in results if each.path and _is_syntax_error(each))
        brand = self._tool.lower().split()[0]
        return ToolRun(
            tool=self._tool,
            results=results,
            columns=_COLUMN_KINDS.get(self._run.column_kind or "", _TOOL_COLUMNS.get(brand, Columns.UTF16)),
            failure=self._failure(notifications),
            listed=[path for each in self._run.artifacts or () if (path := self._scanned(each))],
            unread=unread,
            # Most tools list only the rules that fired. One that lists an idle rule lists them all.
            rules=frozenset(self._rules.keys() | self._fired)
            if self._rules and (brand in _LISTS_ALL_RULES or self._rules.keys() - self._fired)
            else None,
            # Ruff marks even the rules that fired as disabled.
            disabled=frozenset(filter(self._is_disabled, {*self._rules, *self._overrides} - self._fired)),
            remarks=list(self._remarks(results)),
        )

    def _remarks(self, results: list[ToolResult]) -> Iterator[str]:
        if others := len(self._run.results or ()) - len(results):
            yield f"Left out {counted(others, 'result')} of {self._tool} that report no present problem."
        if odd := {each.level for each in results if each.draft.severity is None}:
            names = one_line(", ".join(sorted(odd)), 100)
            yield f"{self._tool} gives levels that SARIF lacks ({names}); map them under `scan.severities`."

    def _results(self) -> Iterator[sarif.Result]:
        for at, raw in enumerate(self._run.results or ()):
            try:
                yield _decode_result(raw)
            except msgspec.DecodeError as error:
                raise wrong_shape(f"{self._place}.results[{at}]", error) from None

    def _notifications(self) -> Iterator[sarif.Notification]:
        for invocation in self._run.invocations or ():
            both = (invocation.tool_execution_notifications, invocation.tool_configuration_notifications)
            yield from (
                each for some in both for each in some or () if _word(each.level) not in ("none", "note")
            )

    def _failure(self, notifications: list[sarif.Notification]) -> str | None:
        for each in notifications:
            if _word(each.level) == "error":
                path, text = self._location(each.locations)[0], each.message and each.message.text
                return (
                    f"it reports an error{f' in {path}' if path else ''}: {one_line(text or 'no text', 200)}"
                )
        if any(each.execution_successful is False for each in self._run.invocations or ()):
            return "it says that its run failed"
        return "it has no list of results" if self._run.results is None else None

    def _scanned(self, artifact: sarif.Artifact) -> str | None:
        fits = artifact.location and (not artifact.roles or _SCANNED_ROLES.intersection(artifact.roles))
        return self._uri(artifact.location) if fits and artifact.location else None

    def _is_disabled(self, rule_id: str) -> bool:
        layers = self._overrides.get(rule_id), self._rules.get(rule_id, _NO_RULE).default_configuration
        return next((not each.enabled for each in layers if each and each.enabled is not None), False)

    def _rule(self, reference: sarif.Reference) -> tuple[str, sarif.Rule]:
        tool, owner = self._run.tool, reference.tool_component
        component = _at(tool.extensions, owner.index if owner else None) or tool.driver
        rule = self._rules.get(reference.id or "") or _at(component.rules, reference.index) or _NO_RULE
        return reference.id or rule.id or "", rule

    def _result(self, result: sarif.Result) -> ToolResult:
        given = result.rule or sarif.Reference()
        index = given.index if result.rule_index is None else result.rule_index
        rule_id, rule = self._rule(sarif.Reference(result.rule_id or given.id, index, given.tool_component))
        self._fired.update((rule_id, rule.id or rule_id))
        level = _word(result.level) or self._default_level(rule_id, rule)
        silenced = any(_word(each.status) in ("", "accepted") for each in result.suppressions or ())
        key = rule_id, self._text(result.message, rule), level, silenced
        if key not in self._drafts:
            self._drafts[key] = self._draft(rule, *key)
        path, region = self._location(result.locations)
        if path is None and result.analysis_target:
            path = self._uri(result.analysis_target)
        return ToolResult(self._drafts[key], path, region, level)

    def _draft(self, rule: sarif.Rule, rule_id: str, text: str, level: str, silenced: bool) -> Draft:
        properties = rule.properties or {}
        return Draft(
            condition=text or rule_id or f"{self._tool} reports a problem",
            proof=ScannerProof(self._tool, rule_id),
            evidence=rule.help_uri or "",
            severity=_by_score(properties.get("security-severity")) or _SEVERITIES.get(level),
            category=_category(properties.get("category"), properties.get("tags")),
            silenced=silenced,
        )

    def _default_level(self, rule_id: str, rule: sarif.Rule) -> str:
        layers = self._overrides.get(rule_id), rule.default_configuration
        return next((_word(each.level) for each in layers if each and each.level), "warning")

    def _text(self, message: sarif.Message, rule: sarif.Rule) -> str:
        text = message.text or message.markdown
        if not text:
            strings = (self._run.tool.driver.global_message_strings or {}) | (rule.message_strings or {})
            template = strings.get(message.id or "") or rule.short_description
            text = template.text if template else None
        return _filled(text or "", message.arguments).strip()

    def _location(self, locations: list[sarif.Location] | None) -> tuple[str | None, Region]:
        for location in locations or ():
            physical = location.physical_location
            if physical and physical.artifact_location:
                return self._uri(physical.artifact_location), _region(physical.region)
        return None, _WHOLE_FILE

    def _uri(self, location: sarif.ArtifactLocation) -> str | None:
        # Not `functools.cache`, whose cycle would keep the whole report in memory.
        if location not in self._uris:
            self._uris[location] = self._resolve(location)
        return self._uris[location]

    def _resolve(self, location: sarif.ArtifactLocation) -> str | None:
        """With the bases that the run defines. One that it leaves open is for the importer to find."""
        if location.uri is None and (artifact := _at(self._run.artifacts, location.index)):
            location = artifact.location or location
        uri, base_id = location.uri, location.uri_base_id
        bases = dict(self._run.original_uri_base_ids or {})
        while uri and not _ABSOLUTE.match(uri) and (base := bases.pop(base_id or "", None)):
            uri, base_id = f"{base.uri.removesuffix('/')}/{uri}" if base.uri else uri, base.uri_base_id
        return uri or None


def _is_problem(result: sarif.Result) -> bool:
    return _word(result.kind) in ("", "fail") and _word(result.baseline_state) != "absent"


def _is_syntax_error(result: ToolResult) -> bool:
    return isinstance(result.draft.proof, ScannerProof) and result.draft.proof.rule in SYNTAX_ERROR_RULES


def _filled(template: str, arguments: Sequence[object] | None) -> str:
    if not arguments:
        return template

    def fill(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        return str(arguments[int(match[1])]) if int(match[1]) < len(arguments) else match[0]

    return _PLACEHOLDER.sub(fill, template)


def _by_score(score: object) -> Severity | None:
    try:
        return next((severity for least, severity in _SCORES if float(str(score)) >= least), None)
    except ValueError:
        return None


def _category(category: object, tags: object) -> str | None:
    if isinstance(category, str):
        return category.lower()
    return "security" if isinstance(tags, list) and "security" in tags else None


def _region(region: sarif.Region | None) -> Region:
    if region is None:
        return _WHOLE_FILE
    if region.start_line is None or region.start_line < 1:
        return Region(
            characters=_offsets(region.char_offset, region.char_length),
            bytes=_offsets(region.byte_offset, region.byte_length),
        )
    return Region(
        start_line=region.start_line,
        end_line=max(region.end_line or 0, region.start_line),
        start_column=region.start_column - 1 if region.start_column else None,
        end_column=region.end_column - 1 if region.end_column else None,
        snippet=region.snippet.text if region.snippet else None,
    )


def _offsets(start: int | None, length: int | None) -> tuple[int, int] | None:
    return None if start is None or start < 0 else (start, start + max(length or 0, 0))
