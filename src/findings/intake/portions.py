"""Splits a scanner's first report by file, so that a very large one is never worked on as a whole.

A later report is not split, since any of its results may be a known finding that has moved.
"""

from collections.abc import Sequence

from findings.model.draft import Draft
from findings.proofs.scanner.coverage import Coverage
from findings.proofs.scanner.messages import package_of
from findings.workspace.snapshot import Snapshot

PORTION = 20_000


def in_portions(snapshot: Snapshot, drafts: list[Draft], coverage: Sequence[Coverage]) -> list[list[Draft]]:
    """Groups that give the same findings whether they are recorded together or in turn."""
    if len(drafts) <= PORTION or not _is_first_report(snapshot, drafts, coverage):
        return [drafts]
    # Results about packages and about no file say together which series of reports they belong to.
    linked = {draft.place.path for draft in drafts if draft.place and package_of(draft.condition)}
    by_path: dict[str | None, list[Draft]] = {}
    for draft in drafts:
        path = draft.place.path if draft.place else None
        by_path.setdefault(None if path in linked else path, []).append(draft)
    portions: list[list[Draft]] = [[]]
    for own in by_path.values():
        if portions[-1] and len(portions[-1]) + len(own) > PORTION:
            portions.append([])
        portions[-1] += own
    return portions


def _is_first_report(snapshot: Snapshot, drafts: Sequence[Draft], coverage: Sequence[Coverage]) -> bool:
    tools = {each.tool for each in coverage}
    if not all(each.is_named for each in coverage):
        return False
    if not all(draft.proof and draft.proof.reported_by in tools for draft in drafts):
        return False
    proofs = {status.record.proof for status in snapshot.findings.overview()}
    return all(snapshot.proof(proof).reported_by not in tools for proof in proofs)
