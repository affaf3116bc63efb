"""Renews the anchors of known findings in the files that a batch reports on.

An anchor remembers the look-alikes around it. One that never learnt of a look-alike recorded beside it
would jump there once its own code is fixed.
"""

from collections.abc import Container

from findings.intake.known_findings import KnownFindings
from findings.model.vocabulary import Verdict
from findings.run.observe import Observer
from findings.run.prove import prove
from findings.workspace.changes import Update
from findings.workspace.snapshot import Snapshot


def renewed_neighbours(
    snapshot: Snapshot, known: KnownFindings, paths: Container[str | None], decided: Container[str]
) -> dict[str, Update]:
    """The updates of the findings in `paths` whose ids are not among those `decided` already."""
    moved = [
        each
        for each in known.located.values()
        if each.id not in decided
        and each.anchor
        and each.anchor.path in paths
        and each.anchor != each.status.latest.anchor
    ]
    outcomes, observer = prove(snapshot, moved), Observer(snapshot)
    updates = [update for update in known.updates.values() if update.id not in decided]
    for finding in moved:
        # A test that was not run can only carry its failure on.
        if not finding.proof.runs or outcomes[finding.id].verdict is Verdict.HOLDS:
            updates.append(observer.observe(finding, outcomes[finding.id]))
    return {update.id: update for update in updates if _is_worth_keeping(update, paths)}


def _is_worth_keeping(update: Update, paths: Container[str | None]) -> bool:
    latest = update.after.latest
    if not update.has_news or latest.anchor is None or latest.anchor.path not in paths:
        return False
    # Closing is left to a run that was asked to look at the finding.
    return latest.verdict is not Verdict.GONE or update.before.latest.verdict is Verdict.GONE
