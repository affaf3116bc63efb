"""What `import` and `scan` share: runs of tools become drafts and coverage, and those become findings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from findings.formats.read.results import ToolResult, ToolRun
from findings.intake.record import record_reports
from findings.intake.scanner.paths import ReportPaths
from findings.intake.scanner.regions import ReportedFile
from findings.model import globs
from findings.model.draft import Draft, Place
from findings.model.errors import FindingsError
from findings.model.events import Wording
from findings.model.finding import Reported
from findings.model.proof import tool_key
from findings.model.status import FindingStatus
from findings.proofs.scanner.unreported import Coverage, settings_of
from findings.text.printable import counted, one_line
from findings.workspace.workspace import Workspace

PathTest = Callable[[str], bool]

_NAMED = 10


class Unplaced(Struct, frozen=True, kw_only=True):
    """A result that was not recorded."""

    path: str | None
    line: int | None = None
    rule: str | None = None
    condition: str
    why: str


class Imported(Struct, frozen=True, kw_only=True):
    """What `import` and `scan` did."""

    findings: list[Reported]
    """Those that were reported, and then those whose state changed because they were not."""
    changed: Sequence[str] = ()
    """The ids of the known findings whose state changed."""
    unplaced: Sequence[Unplaced] = ()
    events: int | None = None
    """For an export: how many of its events were new."""
    batch: str | None = None
    """What `undo` takes to retract it. None if nothing was written."""

    @property
    def created(self) -> list[str]:
        return [each.id for each in self.findings if each.created]

    @property
    def similar(self) -> list[str]:
        """The findings that are on the same code as a new one."""
        return list(dict.fromkeys(other for each in self.findings if each.created for other in each.similar))


class _Reach:
    """What the runs of one tool have read."""

    def __init__(self) -> None:
        self.command = ""
        self.scopes: list[PathTest] = []
        self.read: set[str] = set()
        self.unread: set[str] = set()
        self.failed = False
        self.rules: list[frozenset[str] | None] = []
        self.disabled: set[str] = set()

    def covers(self, path: str) -> bool:
        named = path in self.read or any(scope(path) for scope in self.scopes)
        return named and not self.failed and path not in self.unread

    def ran(self, rule: str) -> bool:
        return rule not in self.disabled and all(each is None or rule in each for each in self.rules)


class Intake:
    def __init__(
        self, ws: Workspace, *, baseline: bool, agent: str | None = None, within: PathTest | None = None
    ) -> None:
        """Scanners' results outside `within`, or in files that the config excludes, are left out."""
        self._ws = ws
        self._baseline = baseline
        self._agent = agent
        excluded = globs.matcher(ws.config.scan.exclude) if ws.config.scan.exclude else lambda path: False
        self.wants: PathTest = cache(lambda path: not excluded(path) and (within is None or within(path)))
        self._is_narrowed = within is not None
        self._drafts: list[Draft] = []
        self._unplaced: list[Unplaced] = []
        self._reaches: defaultdict[str, _Reach] = defaultdict(_Reach)
        self._completed = cache(self._complete)

    def add_draft(self, draft: Draft) -> None:
        self._drafts.append(replace(draft, baseline=True) if self._baseline else draft)

    def add_run(
        self,
        run: ToolRun,
        *,
        scope: PathTest | None = None,
        source_root: str | None = None,
        command: str = "",
    ) -> None:
        """`scope` tells the files that the tool is known to have read, beyond those that the run names."""
        for remark in run.remarks:
            self._ws.warn(remark)
        by_path: defaultdict[str | None, list[ToolResult]] = defaultdict(list)
        for result in self._without_own(run.results):
            by_path[result.path].append(result)
        paths = ReportPaths(self._ws, {*filter(None, by_path), *run.listed, *run.unread}, source_root)
        doubted = self._place_all(run, by_path, paths)
        if run.tool is None:
            return
        if run.failure:
            self._ws.warn(f"The report of {run.tool} resolves nothing, since {run.failure}")
        reach, current_id = self._reaches[tool_key(run.tool)], self._ws.snapshot.rules.current_id
        reach.command += command
        reach.scopes += [scope] if scope else []
        reach.read.update(paths.files.values())
        reach.unread.update(doubted, *map(paths.may_be, run.unread))
        reach.failed |= run.failure is not None
        reach.rules.append(None if run.rules is None else frozenset(map(current_id, run.rules)))
        reach.disabled.update(each for each in run.disabled if current_id(each) == each)

    def _without_own(self, results: Sequence[ToolResult]) -> Iterable[ToolResult]:
        """A finding of this store that comes back as we printed it needs no place: it may have none now."""
        records = (
            self._ws.snapshot.findings.records(ids)
            if (ids := {each.id for each in results if each.id})
            else {}
        )
        for result in results:
            record = records.get(result.id or "")
            wording = record and self._ws.store.bodies.get(record.wording, Wording)
            if wording and wording.condition == result.draft.condition:
                self._drafts.append(replace(result.draft, source=result.id))
            else:
                yield result

    def _place_all(
        self, run: ToolRun, by_path: dict[str | None, list[ToolResult]], paths: ReportPaths
    ) -> set[str]:
        """Gives the files of which the run's word cannot be taken as complete."""
        doubted: set[str] = set()
        excluded, differing = 0, []
        for spelled, results in by_path.items():
            if spelled is None:
                self._drafts += (self._draft(run, each, None) for each in results)
            elif (path := paths.files.get(spelled)) is None:
                why = paths.why_not(spelled)
                self._unplaced += (
                    _unplaced(each.draft, spelled, each.region.start_line, why) for each in results
                )
                doubted.update(paths.may_be(spelled))
            elif run.tool and not self.wants(path):
                excluded += len(results)
            else:
                file = ReportedFile(path, self._ws.snapshot.tree.read(path) or b"")
                self._drafts += (
                    self._draft(run, each, file.place(each.region, run.columns)) for each in results
                )
                differing += [path] * file.differs
        if excluded and not self._is_narrowed:
            self._ws.warn(f"Left out {counted(excluded, 'result')} in files that `scan.exclude` names.")
        if differing:
            self._ws.warn(
                f"The report quotes other code than there is in {counted(len(differing), 'file')}, such as "
                f"{differing[0]}, and resolves nothing there. Run {run.tool} again."
            )
        return doubted.union(differing)

    def _draft(self, run: ToolRun, result: ToolResult, place: Place | None) -> Draft:
        return replace(self._completed(result.draft, run.tool, result.level), place=place)

    def _complete(self, draft: Draft, tool: str | None, level: str) -> Draft:
        mapped = (
            self._ws.config.scan.severity(tool, draft.proof.rule_id or "", level)
            if tool and draft.proof
            else None
        )
        return replace(
            draft,
            severity=mapped or draft.severity,
            agent=draft.agent or self._agent or (tool and tool_key(tool)),
            baseline=draft.baseline or self._baseline,
        )

    def record(
        self, searched: Callable[[FindingStatus], bool] | None = None, *, dry_run: bool = False
    ) -> Imported:
        """`searched` tells the rule findings whose code a scan has been over."""
        ws, drafts = self._ws, self._drafts
        coverage = [self._coverage(tool, reach) for tool, reach in self._reaches.items()]
        recording = record_reports(ws, drafts, coverage, searched=searched, dry_run=dry_run)
        findings: dict[str, Reported] = {}
        for draft, result in zip(drafts, recording.results, strict=True):
            if isinstance(result, FindingsError):
                path, line = (draft.place.path, draft.place.start_line) if draft.place else (None, None)
                self._unplaced.append(_unplaced(draft, path, line, str(result)))
            else:
                findings.setdefault(result.id, result)
        warn_of_unplaced(ws, self._unplaced)
        return Imported(
            findings=[*findings.values(), *recording.lacking],
            changed=recording.changed,
            unplaced=self._unplaced,
            batch=ws.batch if recording.wrote else None,
        )

    def _coverage(self, tool: str, reach: _Reach) -> Coverage:
        return Coverage(
            tool=tool,
            covers=cache(lambda path: reach.covers(path) and self.wants(path)),
            ran=reach.ran,
            settings=settings_of(self._ws.snapshot, tool, reach.command),
        )


def _unplaced(draft: Draft, path: str | None, line: int | None, why: str) -> Unplaced:
    rule = draft.proof.rule_id if draft.proof and draft.proof.reported_by else None
    return Unplaced(path=path, line=line, rule=rule, condition=one_line(draft.condition, 200), why=why)


def warn_of_unplaced(ws: Workspace, unplaced: Sequence[Unplaced]) -> None:
    if not unplaced:
        return
    groups = Counter((each.path or one_line(each.condition, 60), each.why) for each in unplaced)
    lines = [
        f"  {one_line(name, 200)}{f' ({count:,})' if count > 1 else ''}: {why}"
        for (name, why), count in groups.most_common(_NAMED)
    ]
    more = [f"  … and {len(groups) - _NAMED:,} more; `--json` lists them all."] * (len(groups) > _NAMED)
    ws.warn("\n".join([f"{counted(len(unplaced), 'result')} could not be placed:", *lines, *more]))
