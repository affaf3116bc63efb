"""`add`: one finding, as a person or an agent states it."""

from collections.abc import Sequence

from findings.actions.remember.recall_metrics import count_repeat
from findings.intake.parse_place import parse_place
from findings.intake.record import record
from findings.intake.validate import choose_proof, places_and_watch
from findings.model.draft import Draft
from findings.model.errors import FindingsError
from findings.model.finding import Reported
from findings.model.vocabulary import Severity
from findings.workspace.workspace import Workspace


def add(
    ws: Workspace,
    place: str | None = None,
    *,
    condition: str,
    rule: str | None = None,
    pattern: str | None = None,
    test: str | None = None,
    expect: str | None = None,
    manual: str | None = None,
    title: str | None = None,
    evidence: str = "",
    quote: str | None = None,
    severity: Severity | None = None,
    category: str | None = None,
    tags: Sequence[str] = (),
    track: str | None = None,
    watch: Sequence[str] = (),
    also: Sequence[str] = (),
    review_every: str | None = None,
    agent: str | None = None,
    new: bool = False,
) -> Reported:
    """Records a finding and runs its proof, or returns the finding that already says the same."""
    proof = choose_proof(rule=rule, pattern=pattern, test=test, manual=manual, expect=expect)
    further_places, watched = places_and_watch(ws, also, watch)
    draft = Draft(
        condition=condition,
        place=parse_place(ws, place) if place else None,
        proof=proof,
        title=title,
        evidence=evidence,
        quote=quote,
        severity=Severity.parse(severity) if severity else None,
        category=category,
        tags=tuple(tags),
        track=track,
        agent=agent,
        watch=watched,
        also=further_places,
        review_every=review_every,
    )
    [finding] = record(ws, [draft], new=new, typed=not ws.by_agent)
    if isinstance(finding, FindingsError):
        raise finding
    if not finding.created:
        count_repeat(ws, finding, agent)
        if proof and proof.runs and proof == finding.proof and not ws.by_agent:
            ws.store.trust([proof.runs])
        ws.warn(
            f"{finding.id} already says this, and keeps its severity, proof and dismissal. "
            f"Change them with `findings edit {finding.id}`, or record another with --new."
        )
    return finding
