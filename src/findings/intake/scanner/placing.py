"""Turns one run of a tool into drafts with places, and notes what the run has read."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from findings.formats.read.results import Region, ToolResult, ToolRun
from findings.intake.scanner.paths import ReportPaths
from findings.intake.scanner.regions import ReportedFile
from findings.model.draft import Draft, Place, ReportEntry
from findings.model.proof import ScannerProof, tool_key
from findings.proofs.scanner.coverage import Coverage, PathTest
from findings.proofs.scanner.messages import names_a_commit, package_of
from findings.text.printable import counted, one_line
from findings.workspace.workspace import Workspace

_NAMED = 10


class PlacedRun:
    """A scanner's result is always kept, without a place if need be. A reviewer's may be refused later."""

    def __init__(
        self, ws: Workspace, run: ToolRun, wanted: PathTest, source_root: str | None, defaults: Draft
    ) -> None:
        """`defaults` gives the agent and the baseline flag. Results in files not `wanted` are left out."""
        self._ws = ws
        self._run = run
        self._wanted = wanted
        self._defaults = defaults
        self._completed = cache(self._complete)
        self._unknown_levels: set[str] = set()
        self._troubles: dict[tuple[str, str], str] = {}
        self._by_path: defaultdict[str | None, list[ToolResult]] = defaultdict(list)
        for result in run.results:
            self._by_path[None if result.path in (".", "./") else result.path].append(result)
        self._paths = ReportPaths(ws, run, source_root)
        self.drafts: list[Draft] = []
        self.missing: list[tuple[ToolResult, str]] = []
        """A reviewer's findings whose file was not found, each with the reason."""
        self.excluded = 0
        self.without_file: Counter[tuple[str, str]] = Counter()
        """How many results were kept without a place, by their path and the reason."""
        self._differing: list[str] = []
        for spelled, results in self._by_path.items():
            self._place(spelled, results)

    def _place(self, spelled: str | None, results: list[ToolResult]) -> None:
        path = spelled and self._paths.files.get(spelled)
        if spelled is None:
            self.drafts += (self._draft(each) for each in results)
            self._troubles |= {
                ("", each.rule): "the report has a result of that rule without a place" for each in results
            }
        elif path is None and self._run.tool is None:
            self.missing += ((each, self._paths.why_not(spelled)) for each in results)
        elif self._run.tool and not self._wanted(path or self._paths.as_text(spelled)):
            self.excluded += len(results)
        elif path:
            self._place_in(path, results)
        else:
            target = self._paths.as_text(spelled)
            self.drafts += (self._draft(each, target=target) for each in results)
            self.without_file[target, self._paths.why_not(spelled)] += len(results)
            for file in self._paths.may_be(spelled):
                trouble = f"a result in {one_line(target, 200)} could not be placed"
                self._troubles |= {(file, each.rule): trouble for each in results}

    def _place_in(self, path: str, results: list[ToolResult]) -> None:
        run, file = self._run, ReportedFile(path, self._ws.snapshot.tree.read(path) or b"")
        for result in results:
            region, message = result.region, result.draft.condition
            if run.tool is None:
                place = file.place(region, run.columns) or Place(path, region.start_line, region.end_line)
                self.drafts.append(self._draft(result, place))
            elif names_a_commit(message) and not file.has(region):
                self.drafts.append(self._draft(result, target=path))
                self.without_file[path, "The result is about an earlier commit."] += 1
            elif placed := self._scanners_place(file, result):
                self.drafts.append(self._draft(result, placed, text=file.digest_of(placed)))
            else:
                self.drafts.append(self._draft(result, target=path))
                self.without_file[path, f"It has no line {region.start_line}."] += 1
        if file.differs and not all(names_a_commit(each.draft.condition) for each in results):
            self._differing.append(path)
            self._troubles[path, ""] = f"the report was made from another version of {path}"

    def _scanners_place(self, file: ReportedFile, result: ToolResult) -> Place | None:
        message = result.draft.condition
        if not _is_about_file(result.region):
            return file.place(result.region, self._run.columns, self._run.tool)
        package = package_of(message)
        named_at = file.line_of(package, message) if package else None
        return named_at or file.place(result.region, self._run.columns)

    def _draft(
        self, result: ToolResult, place: Place | None = None, *, target: str = "", text: str = ""
    ) -> Draft:
        given, at = result.draft, result.region
        draft = self._completed(
            replace(given, also=(), related=()) if given.also or given.related else given,
            result.level,
            target,
        )
        entry = None
        if self._run.tool:
            entry = ReportEntry(
                category=self._run.category,
                position=(
                    at.start_line,
                    at.start_column,
                    at.end_line,
                    at.end_column,
                    at.cell,
                    *(at.characters or at.bytes or ()),
                ),
                text=text,
                is_about_file=place is None or _is_about_file(at) or bool(package_of(given.condition)),
                has_severity=draft.severity is not None,
            )
        files = self._paths.files
        also = tuple(replace(each, path=files.get(each.path, each.path)) for each in given.also)
        related = tuple(replace(each, path=files[each.path]) for each in given.related if each.path in files)
        return replace(draft, place=place, also=also, related=related, entry=entry)

    def _complete(self, draft: Draft, level: str, target: str) -> Draft:
        tool, proof = self._run.tool, draft.proof
        mapped = self._ws.config.scan.severity(tool, proof.rule_id or "", level) if tool and proof else None
        if level and not (mapped or draft.severity):
            self._unknown_levels.add(level)
        return replace(
            draft,
            proof=ScannerProof(tool, proof.rule_id or "", target) if tool and proof and target else proof,
            severity=mapped or draft.severity,
            agent=draft.agent or self._defaults.agent or (tool and tool_key(tool)),
            baseline=draft.baseline or self._defaults.baseline,
        )

    def add_to(self, coverage: Coverage) -> None:
        run, paths, current_id = self._run, self._paths, self._ws.snapshot.rules.current_id
        coverage.is_named &= run.is_named
        coverage.is_complete &= run.failure is None
        for spelled in filter(None, (*self._by_path, *run.listed)):
            coverage.read.add(paths.files.get(spelled) or paths.as_text(spelled))
        coverage.rule_lists.append(None if run.rules is None else frozenset(map(current_id, run.rules)))
        coverage.disabled.update(each for each in run.disabled if current_id(each) == each)
        coverage.notices += run.notices
        troubles = dict(self._troubles)
        for spelled in run.unread:
            for path in (*paths.may_be(spelled), paths.as_text(spelled)):
                troubles[path, ""] = f"the report says that the tool had trouble with {path}"
        for result in run.undecided:
            for path in paths.may_be(result.path) or [paths.as_text(result.path)] if result.path else [""]:
                troubles[path, result.rule] = "the report has a result of that rule as undecided"
        coverage.troubles |= {(path, current_id(rule)): why for (path, rule), why in troubles.items()}

    def warnings(self) -> Iterator[str]:
        run = self._run
        yield from run.remarks
        if self._unknown_levels:
            levels = one_line(", ".join(sorted(self._unknown_levels)), 100)
            advice = (
                "Map it under `scan.severities`." if run.tool else "Use info, low, medium, high or critical."
            )
            yield f"Unknown severity ({levels}); new findings with it are medium. {advice}"
        if run.failure:
            yield f"The report of {run.tool} resolves nothing, since {run.failure}"
        if self._differing and run.tool:
            yield (
                f"The report does not fit {counted(len(self._differing), 'file')}, such as "
                f"{self._differing[0]}, and resolves nothing there. Run {run.tool} again."
            )
        if self.without_file:
            yield listing(
                f"{counted(self.without_file.total(), 'result')} kept without a place:", self.without_file
            )


def listing(heading: str, groups: Counter[tuple[str, str]]) -> str:
    """A line for each of the commonest names, with its count and its reason."""
    lines = [heading]
    for (name, why), count in groups.most_common(_NAMED):
        times = f" ({count:,})" if count > 1 else ""
        lines.append(f"  {one_line(name, 200)}{times}: {why}")
    if len(groups) > _NAMED:
        lines.append(f"  … and {len(groups) - _NAMED:,} more; `--json` lists them all.")
    return "\n".join(lines)


def _is_about_file(region: Region) -> bool:
    """Tools put a result about a whole file at 1:1, or give it no region."""
    if region.start_line is None:
        return not (region.characters or region.bytes)
    at_start = (region.start_line, region.end_line, region.start_column) == (1, 1, 0)
    return at_start and not region.end_column and region.cell is None
