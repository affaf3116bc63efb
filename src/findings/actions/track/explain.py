"""Adds to a finding the change that gave it its state: the diff, and the commit."""

from msgspec.structs import asdict

from findings.model.finding import Explained, Finding
from findings.model.state import last_decided
from findings.model.status import FindingStatus
from findings.model.vocabulary import State, Verdict
from findings.proofs.prover import MayRun
from findings.run.bisect import Bisector
from findings.run.difference import Difference, Differences
from findings.run.locate import locate
from findings.workspace.workspace import Workspace

MAX_DIFF_LINES = 2000


class Explainer:
    """Both take work, so runs don't do this. One explainer serves many findings."""

    def __init__(self, ws: Workspace, may_run: MayRun | None = None) -> None:
        """With `may_run`, tests are run on earlier commits to find the one responsible."""
        self._snapshot = ws.snapshot
        self._bisector = Bisector(ws, may_run)
        self._differences = Differences(ws.snapshot)

    def explain(self, finding: Finding, status: FindingStatus) -> Explained:
        difference = self._difference(finding, status)
        lines = difference.diff.splitlines(keepends=True) if difference else []
        if len(lines) > MAX_DIFF_LINES:
            lines[MAX_DIFF_LINES:] = [f"… and {len(lines) - MAX_DIFF_LINES:,} more lines\n"]
        changed_by = self._bisector.changed_by(status)
        return Explained(**asdict(finding), diff="".join(lines) or None, changed_by=changed_by)

    def _difference(self, finding: Finding, status: FindingStatus) -> Difference | None:
        is_untouched = finding.state is State.OPEN and not (finding.nearby_change or finding.outdated)
        if is_untouched or status.elsewhere or status.record.redacted:
            return None
        [located] = locate(self._snapshot, [status])
        if finding.dismissal:
            dismissal = status.record.dismissal if finding.dismissal.stale else None
            return self._differences.since_dismissal(located, dismissal) if dismissal else None
        decided = last_decided(status.history)
        if decided is None:
            return None
        # A fix or a regression is the change since the opposite verdict.
        if finding.state is State.RESOLVED and not finding.unguarded:
            return self._differences.since_verdict(located, Verdict.HOLDS)
        if finding.state is State.REAPPEARED and not finding.nearby_change:
            return self._differences.since_verdict(located, Verdict.GONE)
        return self._differences.since_verdict(located, decided.verdict)
