"""`edit`: changes what a finding says, its proof or its place. Its id and history stay."""

from collections.abc import Sequence

from msgspec.structs import replace

from findings.intake.drafts import quoted_place
from findings.intake.parse_place import parse_place
from findings.intake.validate import (
    checked_agent,
    checked_period,
    checked_proof,
    checked_wording,
    choose_proof,
    places_and_watch,
    require_few_places,
)
from findings.model.anchor import Anchor
from findings.model.bodies import Ref
from findings.model.draft import Place
from findings.model.errors import FindingsError
from findings.model.events import Edited, Wording
from findings.model.finding import Finding
from findings.model.proof import REDACTED
from findings.model.status import FindingStatus
from findings.model.vocabulary import Severity, Verdict
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import MayRun
from findings.query.present import present
from findings.query.select import anywhere, by_ids, last_path
from findings.run.locate import locate
from findings.run.observe import Observer
from findings.run.pipeline import evaluate
from findings.run.prove import prove, require_fit
from findings.text.storable import storable
from findings.workspace.changes import Changes
from findings.workspace.workspace import Workspace


def edit(
    ws: Workspace,
    finding: str,
    *,
    at: str | None = None,
    condition: str | None = None,
    rule: str | None = None,
    pattern: str | None = None,
    test: str | None = None,
    expect: str | None = None,
    manual: str | None = None,
    title: str | None = None,
    evidence: str | None = None,
    quote: str | None = None,
    severity: Severity | None = None,
    category: str | None = None,
    tags: Sequence[str] | None = None,
    track: str | None = None,
    watch: Sequence[str] | None = None,
    also: Sequence[str] | None = None,
    review_every: str | None = None,
    agent: str | None = None,
) -> Finding:
    """Changes the fields that are given. Lists replace the old ones, and an empty value clears a field."""
    [status] = anywhere(ws, [finding])
    record = status.record
    texts = (condition, title, evidence, pattern, test, expect, manual)
    if record.redacted and any(text is not None for text in texts):
        raise FindingsError(
            f"{record.id} was redacted, and stores no text any more.", "Record a new finding."
        )
    anchor = _new_anchor(ws, status, at, quote)
    is_typed = test is not None and not ws.by_agent  # `--expect` alone must not trust a command unseen
    if expect is not None and test is None:
        test = ws.snapshot.proof(record.proof).runs
    proof = choose_proof(rule=rule, pattern=pattern, test=test, manual=manual, expect=expect)
    proof = proof and checked_proof(ws, proof, anchor.path if anchor else last_path(status))
    further, patterns = places_and_watch(ws, also or (), watch or ())
    require_few_places(further)
    event = Edited(
        subject=record.id,
        wording=_new_wording(ws, record.wording, condition, title, evidence),
        proof=ws.store.bodies.put(proof) if proof else None,
        severity=Severity.parse(severity) if severity else None,
        agent=None if agent is None else checked_agent(agent),
        category=None if category is None else storable(category),
        tags=_new_tags(ws, record.tags, tags, track),
        watch=None if watch is None else patterns,
        also=tuple(map(ws.snapshot.locator.anchor, further)) if further or also is not None else None,
        review_every=checked_period(review_every),
        anchor=anchor,
    )
    if event == Edited(subject=record.id):
        raise FindingsError("No change was given.", "`findings edit --help` lists what can be edited.")
    changes = ws.changes()
    if anchor or proof or watch is not None or event.also is not None:
        typed = [proof.runs] if proof and proof.runs and is_typed else []
        _edit_and_prove(ws, changes, status if anchor else by_ids(ws, [record.id])[0], event, typed)
    elif condition is not None and _is_prose_here(ws, status):
        # What the new condition names is watched from now on, and not only from the next run.
        reworded = _after_edit(ws, changes, event)
        outcome = prove(ws.snapshot, [reworded])[reworded.id]
        changes.observe([Observer(ws.snapshot).observe(reworded, outcome)])
    else:
        changes.add([event])
    changes.commit()
    return present(ws.snapshot, anywhere(ws, [record.id]))[0]


def _new_anchor(ws: Workspace, status: FindingStatus, at: str | None, quote: str | None) -> Anchor | None:
    place = parse_place(ws, at) if at else None
    if place is None and quote is not None and (path := last_path(status)):
        anchor = status.latest.anchor
        place = Place(path, anchor.start_line if anchor else None)
    place = quoted_place(ws, place, quote)
    return ws.snapshot.locator.anchor(place) if place else None


def _new_wording(
    ws: Workspace, ref: Ref, condition: str | None, title: str | None, evidence: str | None
) -> Ref | None:
    if condition is None and title is None and evidence is None:
        return None
    old = ws.store.bodies.get(ref, Wording) or Wording(REDACTED)
    wording = checked_wording(
        old.condition if condition is None else condition,
        old.title if title is None else title,
        old.evidence if evidence is None else evidence,
    )
    return ws.store.bodies.put(wording)


def _new_tags(
    ws: Workspace, old: tuple[str, ...], tags: Sequence[str] | None, track: str | None
) -> tuple[str, ...] | None:
    if tags is None and track is None:
        return None
    old_track = next((tag.removeprefix("track:") for tag in old if tag.startswith("track:")), None)
    return ws.tags(old if tags is None else tags, old_track if track is None else track)


def _edit_and_prove(
    ws: Workspace, changes: Changes, status: FindingStatus, event: Edited, typed: list[str]
) -> None:
    # An edit vouches for the condition only where it names the place, or where that is known to hold.
    if event.anchor or _holds_now(ws, status):
        edited = _after_edit(ws, ws.changes(dry_run=True), event)
        event = replace(
            event, version=edited.version, grounds=ws.snapshot.prover(edited.proof).grounds(edited)
        )
    finding = _after_edit(ws, changes, event)
    outcome = prove(ws.snapshot, [finding], MayRun(typed=typed))[finding.id]
    require_fit(ws.snapshot, finding, outcome)
    changes.trust(typed)
    changes.observe([Observer(ws.snapshot).observe(finding, outcome)])


def _is_prose_here(ws: Workspace, status: FindingStatus) -> bool:
    record = status.record
    return bool(ws.snapshot.proof(record.proof).asks and ws.snapshot.findings.statuses([record.id]))


def _holds_now(ws: Workspace, status: FindingStatus) -> bool:
    latest = evaluate(ws.snapshot, [status])[0].after.latest
    return latest.verdict is Verdict.HOLDS and latest.seen == locate(ws.snapshot, [status])[0].seen


def _after_edit(ws: Workspace, changes: Changes, event: Edited) -> LocatedFinding:
    """Adds the event to the changes, and locates the finding as it then is."""
    changes.add([event])
    return locate(ws.snapshot, [changes.preview().anywhere([event.subject])[event.subject]])[0]
