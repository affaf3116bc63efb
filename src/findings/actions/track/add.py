"""`add`: one finding, as a person or an agent states it."""

from collections.abc import Sequence

from msgspec.structs import replace

from findings.actions.remember.recall_metrics import count_repeat
from findings.intake.duplicates.precedents import precedents
from findings.intake.parse_place import parse_place
from findings.intake.record import record
from findings.intake.validate import choose_proof, places_and_watch
from findings.model.draft import Draft
from findings.model.errors import FindingsError
from findings.model.finding import Finding, Reported
from findings.model.proof import plain_condition
from findings.model.vocabulary import Severity
from findings.query.select import by_ids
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
    same_as: str | None = None,
    dry_run: bool = False,
) -> Reported:
    """Records a finding and runs its proof, or returns the finding that already says the same.

    With `same_as`, the report is kept as another wording of that finding.
    """
    if new and same_as is not None:
        raise FindingsError("--new and --same-as contradict each other.", "Give one of them.")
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
        same_as=None if same_as is None else by_ids(ws, [same_as])[0].record.id,
    )
    [finding] = record(ws, [draft], new=new, typed=not ws.by_agent, dry_run=dry_run)
    if isinstance(finding, FindingsError):
        raise finding
    if finding.created:
        if draft.same_as:
            ws.warn(
                f"The report is recorded as a finding of its own, because {draft.same_as} would hide it: "
                "that one is resolved, or was dismissed at a lower severity."
            )
        return replace(finding, precedents=precedents(ws.snapshot, [finding]).get(finding.id, ()))
    if not dry_run:
        count_repeat(ws, finding, agent)
        if proof and proof.runs and proof == finding.proof and not ws.by_agent:
            ws.store.trust([proof.runs])
    if not draft.same_as:
        ws.warn(_already_known(finding, condition))
    if finding.dismissal and draft.severity and draft.severity.rank > finding.severity.rank:
        ws.warn(f"It was dismissed at a lower severity. `findings reopen {finding.id}` ends the dismissal.")
    return finding


def _already_known(finding: Finding, condition: str) -> str:
    if plain_condition(condition) == plain_condition(finding.condition):
        other = "record another with --new"
    else:
        other = f"if yours is another problem, take it out again with `findings split {finding.id}`"
    return f"{finding.id} already says this. Change it with `findings edit {finding.id}`, or {other}."
