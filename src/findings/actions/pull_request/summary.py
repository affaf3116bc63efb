"""`summary`: what a branch did to the findings. It runs no test, and so is safe beside a write token."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from findings.actions.pull_request.checkout import as_in_job, is_reply_to
from findings.formats.write.summary import Summary
from findings.model.cause import Cause
from findings.model.finding import Finding, is_quiet
from findings.model.status import FindingStatus
from findings.model.vocabulary import ACTIVE, Severity, State, Verdict
from findings.query.present import present
from findings.query.select import last_path
from findings.repo import ci
from findings.run.base_branch import Base, BaseComparison, failing
from findings.run.gate import Gate
from findings.run.pipeline import evaluate
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace

_NOT_RUN = (Cause.NOT_TRUSTED, Cause.CANNOT_START, Cause.TIMEOUT)
_SECTIONS = {
    State.REAPPEARED: "reappeared",
    State.PENDING: "waiting",
    State.OPEN: "open",
    State.RESOLVED: "resolved",
    State.DISMISSED: "dismissed",
}


def summarize(
    ws: Workspace,
    *,
    base: str | None = None,
    pull_request: int | None = None,
    fail_on: str | Sequence[str] | None = None,
    min_severity: Severity | None = None,
    commit: str | None = None,
) -> Summary:
    """Sorts the findings by what they mean for this branch, and writes nothing.

    Test proofs count as their last run left them. In a pull request's job the base defaults to its
    target branch. With `commit`, that is read instead of the work tree.
    """
    ws = as_in_job(ws, commit, pull_request)
    against = Base(ws, base) if base is not None else _target_branch(ws)
    ws = against.branch if against else ws
    gate = Gate.of(ws.config.gate, fail_on, min_severity, against is not None)

    updates = evaluate(ws.snapshot, ws.snapshot.findings.statuses().values())
    check = against.check(updates, ws.changes(dry_run=True), None) if against else None
    statuses = {update.id: update.after for update in (check.updates if check else updates)}
    comparison = against.compare(statuses.values(), check) if against and check else None
    findings = present(ws.snapshot, statuses.values())
    failed = failing(gate, ((statuses[each.id].record, each.state) for each in findings), comparison)
    blocking = [each.id for each in findings if each.id in failed]

    sorter = _Sorter(ws.snapshot, against, comparison, blocking)
    sections = defaultdict(list)
    for finding in findings:
        sections[sorter.section(finding, statuses[finding.id])].append(finding)
    names = ("reappeared", "new", "waiting", "open", "resolved", "dismissed", "elsewhere", "baseline")
    return Summary(
        base=against.ref if against else None,
        failing=blocking,
        unchecked=_unchecked(ws, findings, statuses),
        **{name: sections[name] for name in names},
    )


def _target_branch(ws: Workspace) -> Base | None:
    name = ci.base_branch()
    if name and ws.repo.commit(f"refs/remotes/origin/{name}"):
        return Base(ws, f"origin/{name}")
    if name:
        ws.warn(f"This clone doesn't have the base {name}, so the summary covers every finding.")
    return None


class _Sorter:
    def __init__(
        self, snapshot: Snapshot, base: Base | None, comparison: BaseComparison | None, blocking: list[str]
    ) -> None:
        self._number = snapshot.checkout.pull_request
        self._base = base
        self._differing = comparison.differing if comparison else {}
        self._new = set(comparison.new if comparison else ())
        self._blocking = set(blocking)

    def section(self, finding: Finding, status: FindingStatus) -> str | None:
        if is_quiet(finding) and finding.id not in self._blocking:
            return "baseline"
        if not self._concerns_branch(finding, status):
            return "elsewhere" if finding.state in ACTIVE else None
        if finding.id in self._new:
            return "new"
        return "waiting" if finding.proposal and finding.state is State.OPEN else _SECTIONS[finding.state]

    def _concerns_branch(self, finding: Finding, status: FindingStatus) -> bool:
        base = self._base
        if base is None or finding.id in self._differing or base.saw_birth_of(status):
            return True
        if any(is_reply_to(self._number, event.source) for event in status.record.events):
            return True
        return finding.state is not State.RESOLVED and last_path(status) in base.touched


def _unchecked(ws: Workspace, findings: list[Finding], statuses: dict[str, FindingStatus]) -> list[Finding]:
    def reason(finding: Finding) -> str | None:
        latest, proof = statuses[finding.id].latest, finding.proof
        if (
            not proof.is_supported
            or finding.unguarded
            or (latest.verdict is Verdict.UNKNOWN and latest.cause in _NOT_RUN)
        ):
            return finding.why
        if proof.runs is None or latest.review:
            return None
        if finding.outdated:
            return "Its code has changed since its test last ran; run `findings revalidate`."
        if ws.snapshot.trusts(proof.runs):
            return None
        return f"Its test is not trusted here; `proofs.allow` in the config can permit `{proof.runs}`."

    wanted = (each for each in findings if each.state is not State.DISMISSED and not is_quiet(each))
    return [replace(each, why=why) for each in wanted if (why := reason(each))]
