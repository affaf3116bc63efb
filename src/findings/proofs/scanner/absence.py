"""A finding that a report lacks, and the account of what has happened to its code."""

from collections.abc import Iterable

from msgspec import Struct

from findings.model.anchor import Anchor
from findings.model.cause import Cause
from findings.model.events import Observed
from findings.model.ids import digest
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import ProofContext
from findings.proofs.scanner.changes import CodeChanges
from findings.proofs.scanner.coverage import Coverage
from findings.proofs.scanner.memo import ReportMemo, read_memo
from findings.proofs.scanner.messages import package_of, unused_name
from findings.proofs.scanner.verdict import reports_anywhere, reports_here


class Absence(Struct, frozen=True, kw_only=True):
    finding: LocatedFinding
    rule: str
    """Its current id."""
    last: Observed
    """The last report that had the result."""
    memo: ReportMemo
    path: str
    """Where the code is or last was. Empty for a finding without a file."""
    paths: list[str]
    """That path and, if nothing of its code was found, the files that the code may be in."""
    is_about_file: bool

    @property
    def old_path(self) -> str:
        return self.last.anchor.path if self.last.anchor else self.path

    @property
    def reported(self) -> list[Anchor]:
        """The versions of the code that reports had the result in, on any branch."""
        reports = reports_anywhere(self.finding.status)
        return [each.anchor for each in reports if each.cause == Cause.REPORTED and each.anchor]

    def has_reported_bytes(self, changes: CodeChanges) -> bool:
        now = self.finding.anchor
        return now is not None and any(changes.has_same_bytes(then, now) for then in self.reported)


def absence_of(
    context: ProofContext, coverage: Coverage, changes: CodeChanges, finding: LocatedFinding
) -> Absence | None:
    """None unless the report is of its category, ran its rule, and covers where its code is or was."""
    last = next((each for each in reports_here(finding.status) if each.cause == Cause.REPORTED), None)
    if last is None:
        return None
    anchor, memo = finding.seen or finding.held, read_memo(context.bodies, last.memo)
    path = anchor.path if anchor else ""
    places = finding.sighting.candidates if finding.sighting and not finding.seen else ()
    absence = Absence(
        finding=finding,
        rule=context.rules.current_id(finding.proof.rule_id or ""),
        last=last,
        memo=memo,
        path=path,
        paths=[path, *(each.path for each in places if changes.may_hold(each, last.anchor))],
        is_about_file=memo.is_about_file or bool(package_of(finding.condition(context.bodies))),
    )
    paths = (absence.path, absence.old_path, finding.proof.outside_target or absence.path)
    is_its_run = coverage.category in memo.categories and coverage.ran(absence.rule)
    return absence if is_its_run and any(map(coverage.covers, paths)) else None


def account_of(
    context: ProofContext, coverage: Coverage, changes: CodeChanges, absence: Absence
) -> str | None:
    """What has happened to the code since it was reported, or None if nothing has."""
    finding, then, now = absence.finding, absence.last.anchor, absence.finding.seen
    if then is None:
        return f"It is about {finding.proof.outside_target or 'the whole project'}"
    if absence.is_about_file:
        blob = context.tree.blobs.get(absence.path)
        if any(each.blob == blob for each in absence.reported):
            return None
        return f"{absence.path} has changed" if blob else f"{absence.path} was deleted"
    if now is None:
        return "The code was deleted" if len(absence.paths) == 1 else "The code was rewritten"
    if not absence.has_reported_bytes(changes):
        part = f"`{now.symbol}`" if now.symbol else "Its statement"
        return f"{part} in {now.path} has changed"
    name = unused_name(finding.condition(context.bodies))
    if name and changes.has_new_use(name, then, now):
        return f"`{name}` has come into use in {now.path}"
    # A report that only repeats the result is not in the log, so this clone's last import counts too.
    latest = reports_here(finding.status)[0]
    since = _last_import(context, coverage) if latest is absence.last else latest.commit
    change = changes.in_dependencies(then, absence.last.commit, now)
    return changes.in_dependencies(then, since, now) if change and since else change


def remember_import(context: ProofContext, runs: Iterable[Coverage]) -> None:
    head = context.checkout.head or ""
    context.cache.put_many({_import_key(each): head.encode() for each in runs if each.is_complete})


def _last_import(context: ProofContext, coverage: Coverage) -> str | None:
    """The commit at which this clone last took a complete report of that tool."""
    key = _import_key(coverage)
    return context.cache.get_many([key]).get(key, b"").decode() or None


def _import_key(coverage: Coverage) -> str:
    return f"imported:{digest(coverage.tool, coverage.category)}"
