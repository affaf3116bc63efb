"""`summary`: what a branch did to the findings. It runs no test, and so is safe beside a write token."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from findings.actions.pull_request.checkout import as_in_job
from findings.actions.pull_request.notices import notices
from findings.actions.track.explain import Explainer
from findings.formats.write.summary import Summary
from findings.intake.duplicates.precedents import dismissed_counterparts, precedents
from findings.model.cause import Cause
from findings.model.finding import Finding, is_quiet
from findings.model.status import FindingStatus
from findings.model.vocabulary import ACTIVE, Severity, State, Verdict
from findings.query.present import present
from findings.query.select import last_path
from findings.run.base_branch import Base, BaseComparison
from findings.run.branch_commits import is_reply_in
from findings.run.gate import Gate
from findings.run.pipeline import evaluate
from findings.workspace.workspace import Workspace

_NOT_RUN = (Cause.NOT_TRUSTED, Cause.CANNOT_START, Cause.TIMEOUT)
_MAX_EXPLAINED = 50
"""Each takes several git calls."""
_SECTIONS = {
    State.REAPPEARED: "reappeared",
    State.PENDING: "waiting",
    State.OPEN: "open",
    State.RESOLVED: "resolved",
    State.DISMISSED: "dismissed",
}


class Assessment(Struct, frozen=True):
    ws: Workspace
    """For the summarized commit, with the base's config."""
    summary: Summary
    findings: dict[str, Finding]
    """Every finding of that commit, whether or not the summary lists it."""
    comparison: BaseComparison | None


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
    target branch. With `commit`, that commit is read instead of the work tree.
    """
    return assess(
        ws, base=base, pull_request=pull_request, fail_on=fail_on, min_severity=min_severity, commit=commit
    ).summary


def assess(
    ws: Workspace,
    *,
    base: str | None,
    pull_request: int | None,
    commit: str | None,
    fail_on: str | Sequence[str] | None = None,
    min_severity: Severity | None = None,
) -> Assessment:
    ws = as_in_job(ws, commit, pull_request)
    against = Base(ws, base) if base is not None else _target_branch(ws)
    ws = against.branch if against else ws
    gate = Gate.of(ws.config.gate, fail_on, min_severity, against is not None)

    updates = evaluate(ws.snapshot, ws.snapshot.findings.statuses().values())
    check = against.check(updates, ws.changes(dry_run=True), None) if against else None
    statuses = {update.id: update.after for update in (check.updates if check else updates)}
    comparison = against.compare(statuses.values(), check) if against and check else None
    findings = present(ws.snapshot, statuses.values())
    failing = gate.failing(ws.snapshot, statuses.values(), comparison)

    sorter = _Sorter(ws, against, comparison, failing)
    sections = defaultdict(list)
    for finding in findings:
        sections[sorter.section(finding, statuses[finding.id])].append(finding)
    _explain(ws, sections, statuses)
    undecided = [*sections["new"], *sections["waiting"], *sections["open"]]
    summary = Summary(
        base=against.ref if against else None,
        failing=[each.id for each in findings if each.id in failing],
        unchecked=_unchecked(ws, findings, statuses),
        dismissed_here=[
            each.id for each in sections["dismissed"] if sorter.dismissed_here(statuses[each.id])
        ],
        unapproved=comparison.unapproved if comparison else {},
        notices=notices(against, comparison, statuses) if against and comparison else (),
        dismissed_counterparts=dismissed_counterparts(ws.snapshot, undecided),
        precedents=precedents(ws.snapshot, undecided),
        **{name: sections[name] for name in (*_SECTIONS.values(), "new", "elsewhere", "baseline")},
    )
    return Assessment(ws, summary, {each.id: each for each in findings}, comparison)


def _explain(
    ws: Workspace, sections: dict[str | None, list[Finding]], statuses: dict[str, FindingStatus]
) -> None:
    """Adds the diff and the responsible commit to the most urgent of the findings whose state has changed."""
    explainer, room = Explainer(ws), _MAX_EXPLAINED
    for name in ("reappeared", "waiting", "resolved"):
        first = sections[name][:room]
        sections[name][:room] = [explainer.explain(each, statuses[each.id]) for each in first]
        room -= len(first)


def _target_branch(ws: Workspace) -> Base | None:
    name = ws.checkout.job.base_branch
    if name and ws.repo.commit(f"refs/remotes/origin/{name}"):
        return Base(ws, f"origin/{name}")
    if name:
        ws.warn(f"This clone doesn't have the base {name}, so the summary covers every finding.")
    return None


class _Sorter:
    def __init__(
        self, ws: Workspace, base: Base | None, comparison: BaseComparison | None, failing: set[str]
    ) -> None:
        self._number = ws.checkout.pull_request
        self._base = base
        self._differing = comparison.differing if comparison else {}
        self._new = set(comparison.new if comparison else ())
        self._dismissed = set(comparison.dismissed if comparison else ())
        self._failing = failing

    def section(self, finding: Finding, status: FindingStatus) -> str | None:
        must_be_listed = finding.id in self._failing or (finding.dismissal and self.dismissed_here(status))
        if not must_be_listed and is_quiet(finding) and finding.id not in self._new:
            return "baseline"
        if not must_be_listed and not self._concerns_branch(finding, status):
            return "elsewhere" if finding.state in ACTIVE else None
        if finding.state is State.OPEN and finding.id in self._new:
            return "new"
        if finding.state is State.OPEN and finding.proposal:
            return "waiting"
        return _SECTIONS[finding.state]

    def dismissed_here(self, status: FindingStatus) -> bool:
        dismissal = status.record.dismissal
        return status.record.id in self._dismissed or bool(dismissal and is_reply_in(self._number, dismissal))

    def _concerns_branch(self, finding: Finding, status: FindingStatus) -> bool:
        base = self._base
        if base is None or finding.id in self._differing or base.saw_birth_of(status):
            return True
        if any(is_reply_in(self._number, event) for event in status.record.events):
            return True
        return finding.state is not State.RESOLVED and last_path(status) in base.touched


def _unchecked(ws: Workspace, findings: list[Finding], statuses: dict[str, FindingStatus]) -> list[Finding]:
    def reason(finding: Finding) -> str | None:
        latest, proof = statuses[finding.id].latest, finding.proof
        did_not_run = latest.verdict is Verdict.UNKNOWN and latest.cause in _NOT_RUN
        if did_not_run or finding.unguarded or not proof.is_supported:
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
