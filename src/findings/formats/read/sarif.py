"""Reads SARIF 2.1.0, as real tools write it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import msgspec
from msgspec.structs import replace

from findings.formats.read import sarif_shapes as sarif
from findings.formats.read.documents import Document, explaining, object_keys, wrong_shape
from findings.formats.read.results import Columns, Region, ToolResult, ToolRun, scanner_draft
from findings.formats.read.sarif_rules import RunRules, item_at, word
from findings.formats.read.severities import severity_of, severity_of_score
from findings.model.draft import Draft, Place
from findings.model.errors import FindingsError
from findings.model.vocabulary import Severity
from findings.text.printable import one_line

TITLE = "SARIF 2.1.0"
MAX_RELATED = 20
"""How many related locations and steps of code flows are read for one result."""

_COLUMN_KINDS = {"unicodeCodePoints": Columns.CHARACTERS, "utf16CodeUnits": Columns.UTF16}
# None of these tools sets `columnKind`.
_TOOL_COLUMNS = {"ruff": Columns.CHARACTERS, "semgrep": Columns.BYTES, "bandit": Columns.BYTES}
_SCANNED_ROLES = frozenset({"analysisTarget", "resultFile", "added", "modified", "renamed", "unmodified"})
_UNDECIDED_KINDS = ("open", "review")
_NO_PROBLEM_KINDS = ("pass", "notapplicable", "informational")
# CodeQL uses notifications to list the files that it has read.
_FILE_LISTS = ("successfully-extracted-files", "expected-extracted-files")
_ABSOLUTE = re.compile(r"[A-Za-z][\w+.-]*:|[/\\]")
_SERIAL_NUMBER = re.compile(r"[0-9a-f]{8}-|\d{4}", re.IGNORECASE)
_IMAGE_VERSION = re.compile(r"(?::[\w.-]+)?(?:@[\w:]+)?$|^sha256:.*")
_IN_IMAGE = " was found in image "
"""Grype says only in its messages that it has scanned an image."""
_WHOLE_FILE = Region()

_decode_result = msgspec.json.Decoder(sarif.Result, strict=False).decode


def detect(data: bytes) -> bool:
    keys = object_keys(data)
    return "runs" in keys and "condition" not in keys


def read(documents: Sequence[Document], tool: str | None) -> list[ToolRun]:
    return [run for document in documents for run in _read_log(document.data, document.name)]


def _read_log(data: bytes, name: str) -> list[ToolRun]:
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


class _RunReader:
    def __init__(self, run: sarif.Run, place: str) -> None:
        self._run = run
        self._place = place
        self._tool = run.tool.driver.name.strip() or "unnamed tool"
        self._rules = RunRules(run)
        self._fired: set[str] = set()
        self._odd_scores: set[str] = set()
        self._drafts: dict[tuple[object, ...], Draft] = {}
        self._uris: dict[sarif.ArtifactLocation, str | None] = {}
        given = {each.working_directory for each in run.invocations or () if each.working_directory}
        self._folder = self._with_bases(given.pop()) if len(given) == 1 else None

    def read(self) -> ToolRun:
        run, brand = self._run, self._tool.lower().split()[0]
        results: list[ToolResult] = []
        undecided: list[ToolResult] = []
        for each in self._results():
            kind = word(each.kind)
            if kind not in _NO_PROBLEM_KINDS and word(each.baseline_state) != "absent":
                (undecided if kind in _UNDECIDED_KINDS else results).append(self._result(each))
        notifications = list(self._notifications())
        return ToolRun(
            tool=self._tool,
            results=results,
            undecided=undecided,
            skipped=len(run.results or ()) - len(results) - len(undecided),
            columns=_COLUMN_KINDS.get(run.column_kind or "", _TOOL_COLUMNS.get(brand, Columns.UTF16)),
            is_about_image=bool(run.properties and run.properties.image_name)
            or any(_IN_IMAGE in each.draft.condition for each in results[:1]),
            category=_run_category(run),
            failure=self._failure(notifications),
            listed=[path for each in run.artifacts or () if (path := self._scanned(each))],
            unread=[path for each in notifications for path, _ in self._located(each.locations)],
            notices=[self._notice(each) for each in notifications if not any(self._located(each.locations))],
            rules=self._rules.that_ran(brand, self._fired),
            disabled=self._rules.disabled(self._fired),
            remarks=self._remarks(),
        )

    def _remarks(self) -> list[str]:
        if not self._odd_scores:
            return []
        names = one_line(", ".join(sorted(self._odd_scores)), 100)
        return [f"{self._tool} gives an unknown security-severity ({names}), so the result's level is used."]

    def _results(self) -> Iterator[sarif.Result]:
        for at, raw in enumerate(self._run.results or ()):
            try:
                yield _decode_result(raw)
            except msgspec.DecodeError as error:
                raise wrong_shape(f"{self._place}.results[{at}]", error) from None

    def _notifications(self) -> Iterator[sarif.Notification]:
        for invocation in self._run.invocations or ():
            execution = invocation.tool_execution_notifications or ()
            for each in (*execution, *(invocation.tool_configuration_notifications or ())):
                if not (each.descriptor and word(each.descriptor.id).endswith(_FILE_LISTS)):
                    yield each

    def _notice(self, notification: sarif.Notification) -> str:
        rule = self._rules.find(notification.associated_rule)[0] if notification.associated_rule else ""
        text = self._rules.text(notification.message, sarif.Rule()) if notification.message else ""
        return f"{rule} {text}".strip()

    def _failure(self, notifications: list[sarif.Notification]) -> str | None:
        has_failed = any(each.execution_successful is False for each in self._run.invocations or ())
        for each in notifications:
            # An error in one file leaves only that file unread, unless the tool says that it failed.
            where = next((f" in {path}" for path, _ in self._located(each.locations)), "")
            if word(each.level) == "error" and (has_failed or not where):
                return f"it reports an error{where}: {one_line(self._notice(each) or 'no text', 200)}"
        if has_failed:
            return "it says that its run failed"
        return "it has no list of results" if self._run.results is None else None

    def _scanned(self, artifact: sarif.Artifact) -> str | None:
        was_scanned = not artifact.roles or _SCANNED_ROLES.intersection(artifact.roles)
        return self._uri(artifact.location) if was_scanned else None

    def _result(self, result: sarif.Result) -> ToolResult:
        reference = result.rule or sarif.Reference()
        index = reference.index if result.rule_index is None else result.rule_index
        rule_id, rule = self._rules.find(replace(reference, id=result.rule_id or reference.id, index=index))
        self._fired.update((rule_id, rule.id or rule_id))
        level = word(result.level) or self._rules.default_level(rule_id, rule)
        draft = self._draft(result, rule_id, rule, level)
        path, region = next(self._located(result.locations), (None, _WHOLE_FILE))
        if related := self._related(result):
            draft = replace(draft, related=related)
        return ToolResult(draft, path or self._uri(result.analysis_target), region, level)

    def _draft(self, result: sarif.Result, rule_id: str, rule: sarif.Rule, level: str) -> Draft:
        """Results that say the same share one draft, which keeps the memory low."""
        properties = rule.properties or {}
        text = self._rules.text(result.message, rule)
        silenced = any(word(each.status) in ("", "accepted") for each in result.suppressions or ())
        score = (result.properties or {}).get("security-severity") or properties.get("security-severity")
        key = id(rule), rule_id, text, level, silenced, str(score)
        if key not in self._drafts:
            severity = self._security_severity(score) or severity_of(level)
            category = _category(properties.get("category"), properties.get("tags"))
            draft = scanner_draft(
                self._tool, rule_id, text, severity, evidence=rule.help_uri or "", category=category
            )
            self._drafts[key] = replace(draft, silenced=silenced)
        return self._drafts[key]

    def _security_severity(self, score: object) -> Severity | None:
        """It should be a CVSS score, but some rule packs give a word."""
        given = word(str(score or ""))
        try:
            return severity_of_score(float(given or 0))
        except ValueError:
            severity = severity_of(given, info=Severity.INFO)
        if severity is None:
            self._odd_scores.add(given)
        return severity

    def _related(self, result: sarif.Result) -> tuple[Place, ...]:
        """The result's further locations, its related locations, and the steps of its code flows."""
        locations = [*(result.locations or ())[1:], *(result.related_locations or ())]
        for flow in result.code_flows or ():
            for thread in flow.thread_flows or ():
                for step in thread.locations or ():
                    shared = item_at(self._run.thread_flow_locations, step.index) or step
                    locations += filter(None, [step.location or shared.location])
        if not locations:
            return ()
        places = (Place(path, at.start_line, at.end_line) for path, at in self._located(locations))
        return tuple(islice(dict.fromkeys(places), MAX_RELATED))

    def _located(self, locations: list[sarif.Location] | None) -> Iterator[tuple[str, Region]]:
        for location in locations or ():
            physical = location.physical_location
            if physical and (uri := self._uri(physical.artifact_location)):
                yield uri, _region(physical.region)

    def _uri(self, location: sarif.ArtifactLocation | None) -> str | None:
        if location is None:
            return None
        # `functools.cache` would form a reference cycle here, and keep the whole report in memory.
        if location not in self._uris:
            self._uris[location] = self._resolve(location)
        return self._uris[location]

    def _resolve(self, location: sarif.ArtifactLocation) -> str | None:
        """A relative URI without a base starts in the folder in which the tool ran."""
        if location.uri is None and (artifact := item_at(self._run.artifacts, location.index)):
            location = artifact.location or location
        uri = self._with_bases(location)
        if uri and self._folder and not location.uri_base_id and not _ABSOLUTE.match(uri):
            return f"{self._folder.removesuffix('/')}/{uri}"
        return uri

    def _with_bases(self, location: sarif.ArtifactLocation) -> str | None:
        """Applies the base URIs that the run defines. The importer works out a base that it leaves open."""
        uri, base_id = location.uri, location.uri_base_id
        bases = dict(self._run.original_uri_base_ids or {})
        while uri and not _ABSOLUTE.match(uri) and (base := bases.pop(base_id or "", None)):
            if base.uri:
                uri = f"{base.uri.removesuffix('/')}/{uri}"
            base_id = base.uri_base_id
        return uri or None


def _run_category(run: sarif.Run) -> str:
    """An automation id is `category/run`. Without one, the scans of different images are kept apart."""
    given = (run.automation_details and run.automation_details.id) or ""
    if "/" in given:
        return given.rpartition("/")[0]
    if given and not _SERIAL_NUMBER.search(given):
        return given
    image = run.properties and run.properties.image_name
    return _IMAGE_VERSION.sub("", image[:500]) if isinstance(image, str) else ""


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
    snippet = region.snippet.text if region.snippet else None
    return Region.counted_from_one(
        region.start_line, region.start_column, region.end_line, region.end_column, snippet
    )


def _offsets(start: int | None, length: int | None) -> tuple[int, int] | None:
    return None if start is None or start < 0 else (start, start + max(length or 0, 0))
