"""Prepares the findings of a run for the formats that a forge shows on a pull request."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from findings.actions.pull_request.diff import CommitDiff
from findings.model.finding import Finding
from findings.model.vocabulary import ACTIVE
from findings.workspace.workspace import Workspace


def for_format(
    ws: Workspace,
    format: str,
    findings: Sequence[Finding],
    *,
    failing: Collection[str],
    by_branch: Collection[str],
) -> Sequence[Finding]:
    """`by_branch` has the ids of the findings whose state the branch changed."""
    if format == "sarif":
        # Code scanning makes an alert of every result, even of a suppressed or passing one.
        return [each for each in findings if each.state in ACTIVE]
    if format != "github":
        return findings
    # Only the first few annotations are shown.
    first, second = set(failing), set(by_branch)
    # The baseline is only counted, but a finding that fails the gate is always shown.
    findings = [replace(each, baseline=False) if each.id in first else each for each in findings]
    return _on_head(ws, sorted(findings, key=lambda each: (each.id not in first, each.id not in second)))


def _on_head(ws: Workspace, findings: list[Finding]) -> list[Finding]:
    """Moves each place from the merge commit's lines to those of the pull request's head."""
    merge = ws.checkout.head
    head = ws.repo.commit(f"{merge}^2") if ws.checkout.job.annotates_head else None
    if merge is None or head is None:
        return findings
    diff = CommitDiff(ws.repo, head, merge)

    def moved(finding: Finding) -> Finding:
        place = finding.location
        if place is None or diff.is_new_file(place.path):
            return finding
        file = diff.file(place.path)
        first, last = file.old_line(place.start_line), file.old_line(place.end_line)
        return replace(finding, location=replace(place, path=file.old_path, start_line=first, end_line=last))

    return [moved(each) if each.state in ACTIVE else each for each in findings]
