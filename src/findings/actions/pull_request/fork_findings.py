"""Brings a fork's finding into the log when a reply names it.

A fork's jobs cannot share what they find. So the finding is recorded only once a person who may write
has asked for it, and nothing else that the fork's job reported comes with it.
"""

from findings.actions.pull_request.handover import take_one_finding
from findings.forges.api import RefusedError
from findings.forges.forge import Forge, PullRequest
from findings.intake.record import record, record_reports
from findings.model.draft import Draft
from findings.model.finding import Reported
from findings.model.ids import canonical_prefix
from findings.model.proof import RuleProof
from findings.workspace.workspace import Workspace


def fetch_if_unknown(ws: Workspace, forge: Forge, pull: PullRequest, typed: str) -> None:
    """`ws` is for the pull request's head. If nothing has that id, the log stays as it is."""
    prefix = canonical_prefix(typed)
    if ws.store.log.ids_starting(prefix):
        return
    try:
        handover = forge.handover(pull)
    except RefusedError as refusal:
        ws.warn(f"The gate job's findings could not be fetched. {refusal.message}")
        handover = None
    if not (handover and take_one_finding(ws, handover, prefix)):
        _match_rules(ws, pull, prefix)


def _match_rules(ws: Workspace, pull: PullRequest, prefix: str) -> None:
    """A rule's match gets the same id in every clone, and finding it runs none of the fork's code."""
    rules = {rule.id: rule for rule in ws.snapshot.rules.rules()}
    changed = ws.repo.ask("diff", "--name-only", "-z", f"origin/{pull.base_branch}...{pull.head}", "--") or ""
    paths = [path for path in changed.split("\0") if path in ws.snapshot.tree.blobs]
    drafts = [
        Draft(
            condition=match.hit.condition or rules[match.rule].condition,
            place=match.place,
            proof=RuleProof(rule=match.rule),
            evidence=rules[match.rule].note,
            agent="scan",
        )
        for match in ws.snapshot.engine.search(list(rules.values()), paths).matches
    ]
    results = record_reports(ws, drafts, dry_run=True).results
    named = [
        draft
        for draft, result in zip(drafts, results, strict=True)
        if isinstance(result, Reported) and result.id.startswith(prefix)
    ]
    if len(named) == 1:
        record(ws, named)
