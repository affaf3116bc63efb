"""What `import` and `scan` share: runs of tools become drafts and coverage, and those become findings."""

import gc
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from findings.formats.read.results import ToolResult, ToolRun
from findings.intake.portions import in_portions
from findings.intake.record import Recording, record_reports
from findings.intake.scanner.placing import PlacedRun, listing
from findings.model import globs
from findings.model.draft import Draft
from findings.model.errors import FindingsError
from findings.model.events import Wording
from findings.model.finding import Reported
from findings.model.proof import tool_key
from findings.model.status import FindingStatus
from findings.model.vocabulary import ACTIVE
from findings.proofs.scanner.absence import remember_import
from findings.proofs.scanner.coverage import ControlRun, Coverage, PathTest
from findings.text.printable import counted, one_line
from findings.workspace.workspace import Workspace


class Unplaced(Struct, frozen=True, kw_only=True):
    """A result that was not recorded."""

    path: str | None
    line: int | None = None
    rule: str | None = None
    condition: str
    why: str


class ResultCounts(Struct, frozen=True, kw_only=True):
    """What became of a report's results. The other numbers add up to `results`."""

    results: int = 0
    new: int = 0
    known: int = 0
    repeated: int = 0
    """They are the same finding as an earlier result of the report."""
    not_placed: int = 0
    left_out: int = 0
    """They are not problems, are undecided, or are in files that the import was told to skip."""


class Imported(Struct, frozen=True, kw_only=True):
    """What `import` and `scan` did."""

    findings: list[Reported]
    """Those that were reported, and then those whose state changed because they were not."""
    changed: Sequence[str] = ()
    """The ids of the known findings whose state changed."""
    unplaced: Sequence[Unplaced] = ()
    counts: ResultCounts | None = None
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


class Intake:
    def __init__(
        self, ws: Workspace, *, baseline: bool, agent: str | None = None, within: PathTest | None = None
    ) -> None:
        """Scanners' results outside `within`, or in files that the config excludes, are left out."""
        self._ws = ws
        self._defaults = Draft(condition="", baseline=baseline, agent=agent)
        excluded = globs.matcher(ws.config.scan.exclude) if ws.config.scan.exclude else lambda path: False
        self.wants: PathTest = cache(lambda path: not excluded(path) and (within is None or within(path)))
        self._is_narrowed = within is not None
        self._drafts: list[Draft] = []
        self._unplaced: list[Unplaced] = []
        self._left_out = 0
        self._coverage: dict[tuple[str, str], Coverage] = {}

    def add_draft(self, draft: Draft) -> None:
        self._drafts.append(replace(draft, baseline=True) if self._defaults.baseline else draft)

    def add_run(
        self,
        run: ToolRun,
        *,
        scope: PathTest | None = None,
        source_root: str | None = None,
        partial: bool = False,
        command: str = "",
        control: ControlRun | None = None,
    ) -> None:
        """`scope` tells the files that the tool has read, beyond those that the run names.

        A `partial` run closes nothing. `command` and `control` are for a tool that `scan` ran itself.
        """
        run = replace(run, results=self._without_own(run.results))
        placed = PlacedRun(self._ws, run, self.wants, source_root, self._defaults)
        for warning in placed.warnings():
            self._ws.warn(warning)
        if placed.excluded and not self._is_narrowed:
            self._ws.warn(
                f"Left out {counted(placed.excluded, 'result')} in files that `scan.exclude` names."
            )
        self._drafts += placed.drafts
        self._unplaced += (
            _unplaced(each.draft, each.path, each.region.start_line, why) for each, why in placed.missing
        )
        self._left_out += placed.excluded + run.skipped + len(run.undecided)
        if run.tool is None:
            return
        key = tool_key(run.tool), run.category
        coverage = self._coverage.setdefault(key, Coverage(*key, wanted=self.wants))
        placed.add_to(coverage)
        coverage.is_complete &= not partial
        coverage.command += command
        coverage.scopes += [scope] if scope else []
        coverage.controls += [control] if control and control not in coverage.controls else []

    def _without_own(self, results: Sequence[ToolResult]) -> Sequence[ToolResult]:
        """A finding of this store that comes back as we printed it needs no place, and may have none."""
        ids = {each.id for each in results if each.id}
        if not ids:
            return results
        records, others = self._ws.snapshot.findings.records(ids), []
        for result in results:
            record = records.get(result.id or "")
            wording = record and self._ws.store.bodies.get(record.wording, Wording)
            if wording and wording.condition == result.draft.condition:
                self._drafts.append(replace(result.draft, source=result.id))
            else:
                others.append(result)
        return others

    def record(
        self, searched: Callable[[FindingStatus], bool] | None = None, *, dry_run: bool = False
    ) -> Imported:
        """`searched` tells the rule findings whose code a scan has been over."""
        ws, coverage = self._ws, list(self._coverage.values())
        total = len(self._drafts) + len(self._unplaced) + self._left_out
        findings: dict[str, Reported] = {}
        lacking, changed, wrote = [], [], False
        for drafts, recording in self._recordings(coverage, searched, dry_run):
            for draft, result in zip(drafts, recording.results, strict=True):
                if isinstance(result, FindingsError):
                    path, line = (draft.place.path, draft.place.start_line) if draft.place else (None, None)
                    self._unplaced.append(_unplaced(draft, path, line, str(result)))
                else:
                    findings.setdefault(result.id, result)
            lacking += recording.lacking
            changed += recording.changed
            wrote = recording.wrote
        if not dry_run:
            remember_import(ws.snapshot, coverage)
        warn_of_unplaced(ws, self._unplaced)
        if self._defaults.baseline and (listed := sum(_is_listed(each) for each in findings.values())):
            ws.warn(
                f"--baseline adopts only new findings, and leaves {counted(listed, 'known finding')} on the "
                "list. To adopt those too, `findings undo` the batch that recorded them, and run this again."
            )
        new = sum(each.created for each in findings.values())
        return Imported(
            findings=[*findings.values(), *lacking],
            changed=changed,
            unplaced=self._unplaced,
            counts=ResultCounts(
                results=total,
                new=new,
                known=len(findings) - new,
                repeated=total - len(findings) - len(self._unplaced) - self._left_out,
                not_placed=len(self._unplaced),
                left_out=self._left_out,
            ),
            batch=ws.batch if wrote else None,
        )

    def _recordings(
        self, coverage: list[Coverage], searched: Callable[[FindingStatus], bool] | None, dry_run: bool
    ) -> Iterator[tuple[list[Draft], Recording]]:
        """Records the drafts a portion at a time, and commits them all with the last."""
        ws = self._ws
        portions = [self._drafts] if searched else in_portions(ws.snapshot, self._drafts, coverage)
        self._drafts = []
        if len(portions) == 1:
            yield portions[0], record_reports(ws, portions[0], coverage, searched=searched, dry_run=dry_run)
            return
        changes = ws.changes(dry_run=dry_run)
        while portions:
            drafts = portions.pop(0)
            recording = record_reports(ws, drafts, coverage, part_of=changes)
            changes.set_aside()
            gc.collect()  # The parts of a recording refer to each other, and a command seldom collects.
            yield drafts, recording if portions else replace(recording, wrote=changes.commit())


def _is_listed(finding: Reported) -> bool:
    return finding.state in ACTIVE and not finding.baseline


def _unplaced(draft: Draft, path: str | None, line: int | None, why: str) -> Unplaced:
    rule = draft.proof.rule_id if draft.proof and draft.proof.reported_by else None
    return Unplaced(path=path, line=line, rule=rule, condition=one_line(draft.condition, 200), why=why)


def warn_of_unplaced(ws: Workspace, unplaced: Sequence[Unplaced]) -> None:
    if unplaced:
        groups = Counter((each.path or one_line(each.condition, 60), each.why) for each in unplaced)
        ws.warn(listing(f"{counted(len(unplaced), 'result')} could not be placed:", groups))
