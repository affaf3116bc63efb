"""An agent's dismissal or verdict. It waits for a person, unless the config allows more."""

from findings.actions.decide.dismiss import dismiss
from findings.actions.decide.review import review
from findings.actions.remember.note import checked_text
from findings.model.errors import FindingsError
from findings.model.events import Proposed
from findings.model.finding import Finding
from findings.model.status import FindingStatus
from findings.model.vocabulary import Reason, State, Verdict
from findings.query.present import present
from findings.query.select import by_ids
from findings.workspace.workspace import Workspace


def propose(
    ws: Workspace, finding: str, *, note: str, reason: Reason | None = None, verdict: Verdict | None = None
) -> Finding:
    """Proposes to dismiss a finding for `reason`, or to give it `verdict`. `note` explains why.

    In an agent's workspace it takes effect at once where the config allows that. Otherwise the finding comes
    back unchanged, with its `proposal`.
    """
    reason = Reason.parse(reason) if reason else None
    verdict = Verdict.parse(verdict) if verdict else None
    if (reason is None) == (verdict is None) or verdict is Verdict.UNKNOWN:
        raise FindingsError(
            "A proposal is either a dismissal or a verdict.",
            f"Give one reason ({', '.join(Reason)}) or one verdict (holds, gone).",
        )
    if not checked_text(note, "note").strip():
        raise FindingsError(
            "A proposal needs a note.", "Give your reasons, and say what a person should check."
        )
    [status] = by_ids(ws, [finding])
    finding, state = status.record.id, status.state(ws.snapshot.today)
    if state is State.DISMISSED or (state is State.RESOLVED and verdict is not Verdict.HOLDS):
        raise FindingsError(f"{finding} is {state} already.", "There is nothing to propose.")
    if may_decide(ws, status, dismissing=reason is not None):
        if reason:
            return dismiss(ws, finding, reason=reason, note=note)[0]
        if verdict:
            return review(ws, finding, verdict=verdict, note=note)[0]
    changes = ws.changes()
    changes.add([Proposed(subject=finding, reason=reason, verdict=verdict, note=ws.keep_text(note))])
    changes.commit()
    return present(ws.snapshot, by_ids(ws, [finding]))[0]


def may_decide(ws: Workspace, status: FindingStatus, *, dismissing: bool) -> bool:
    """Whether the config lets an agent dismiss the finding, or give a verdict on it."""
    allowed, record = ws.config.agents, status.record
    reserved = record.severity in ws.config.autonomy.review_severities
    if not ws.by_agent or reserved or record.severity.rank > allowed.max_severity.rank:
        return False
    if dismissing:
        return allowed.may_dismiss
    # An agent's verdict outranks no rule, test or scanner, so there it is of use only as a proposal.
    return allowed.may_review and ws.snapshot.proof(record.proof).asks is not None
