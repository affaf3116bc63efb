"""A finding's history in one checkout: its decisions, and the observations that changed something."""

from collections.abc import Iterator

from findings.model import events as kinds
from findings.model.anchor import Location
from findings.model.events import Event, Move, Observed
from findings.model.finding import HistoryEntry
from findings.model.state import state_of
from findings.model.status import FindingStatus
from findings.query.present import Presenter
from findings.workspace.snapshot import Snapshot

_EDITS = {
    "anchor": "place",
    "review_every": "review period",
    "watch": "watched files",
    "also": "further places",
}
_EDITABLE = (
    "wording",
    "proof",
    "anchor",
    "severity",
    "category",
    "agent",
    "tags",
    "watch",
    "also",
    "review_every",
)


def history_of(snapshot: Snapshot, status: FindingStatus, presenter: Presenter) -> tuple[HistoryEntry, ...]:
    observations = [*status.counted, *filter(None, [status.provisional])]
    hidden = Observed | kinds.Failed | kinds.Answered | kinds.Calibrated
    decisions = [each for each in status.record.events if not isinstance(each, hidden)]
    entries = []
    for at, observed in enumerate(observations):
        while decisions and decisions[0].clock <= observed.clock:
            entries.append(_decision(snapshot, status, decisions.pop(0), presenter))
        entries += _observation(snapshot, observations[: at + 1], observed is status.provisional, presenter)
    entries += [_decision(snapshot, status, each, presenter) for each in decisions]
    return tuple(entries)


def _observation(
    snapshot: Snapshot, history: list[Observed], provisional: bool, presenter: Presenter
) -> Iterator[HistoryEntry]:
    observed, previous = history[-1], history[-2] if len(history) > 1 else None
    move = snapshot.bodies.get(observed.move, Move)
    then = previous.anchor.location if previous and previous.anchor else None
    now = observed.anchor.location if observed.anchor else None
    moved = then is not None and now is not None and (then.path, then.symbol) != (now.path, now.symbol)
    texts = []
    if move and then and now and (moved or move.confidence < 1):
        step = f"Moved from {_named(then)} to" if moved else "Changed, and followed to"
        texts.append(f"{step} {_named(now)}: {move.how} ({move.confidence:.0%} sure).")
    elif move and then and not now:
        texts.append(f"Lost from {_named(then)}: {move.how}.")
    elif move and now and previous and not then:
        texts.append(f"Found at {_named(now)}: {move.how}.")
    if previous is None or _verdict(previous) != _verdict(observed):
        texts.append(presenter.text(observed.why))
    if texts:
        yield HistoryEntry(
            at=observed.at,
            kind="moved" if moved else "observed",
            actor=observed.actor,
            text=" ".join(texts),
            batch=observed.batch,
            commit=observed.commit,
            state=state_of(history),
            verdict=observed.verdict,
            location=now,
            moved_from=then if moved else None,
            confidence=move.confidence if move and now else None,
            provisional=provisional,
        )


def _verdict(observed: Observed) -> tuple[object, ...]:
    unknown_cause = observed.cause if observed.verdict == "unknown" else None
    return observed.verdict, observed.state, observed.silenced, unknown_cause


def _named(place: Location) -> str:
    return f"{place} ({place.symbol})" if place.symbol else str(place)


def _decision(snapshot: Snapshot, status: FindingStatus, event: Event, presenter: Presenter) -> HistoryEntry:
    text = _describe(snapshot, status, event)
    note = presenter.text(getattr(event, "note", None))
    return HistoryEntry(
        at=event.at,
        kind=event.kind,
        actor=event.actor,
        text=f"{text}: {note}" if note else f"{text}.",
        batch=event.batch,
        commit=getattr(event, "commit", None),
        verdict=getattr(event, "verdict", None),
    )


def _describe(snapshot: Snapshot, status: FindingStatus, event: Event) -> str:
    match event:
        case kinds.Recorded() if event is status.record.birth:
            origin = f", on code that was split or copied from {event.origin}" if event.origin else ""
            return f"Recorded by {event.agent}{origin}"
        case kinds.Recorded():
            alias = f", as {event.subject}" if event.subject != status.record.id else ""
            return f"Reported again by {event.agent}{alias}"
        case kinds.Reviewed():
            reopened = event.was == "resolved" and event.verdict == "holds" and not event.judge
            return "Reopened" if reopened else f"Reviewed as `{event.verdict}`"
        case kinds.Addressed():
            return "Marked as fixed"
        case kinds.Dismissed():
            return f"Dismissed as {event.reason}" + (f" until {event.until}" if event.until else "")
        case kinds.Proposed():
            return f"Proposed {f'a dismissal as {event.reason}' if event.reason else f'`{event.verdict}`'}"
        case kinds.Edited() if event.scanner:
            changed = [f"the severity to {event.severity}"] if event.severity else []
            changed += ["its message"] if event.wording else []
            return f"{event.scanner} changed {' and '.join(changed)}"
        case kinds.Edited():
            fields = [_EDITS.get(field, field) for field in _EDITABLE if getattr(event, field) is not None]
            proof = f" (now {snapshot.proof(event.proof).describe()})" if event.proof else ""
            return f"Edited its {', '.join(fields)}{proof}"
        case kinds.Compared() if event.different:
            return f"Said to be another problem than {event.other}"
        case kinds.Compared():
            return f"Proposed a merge into {event.other}"
        case kinds.Split():
            return f"Split a wording off as {event.into}"
        case kinds.EditProposed():
            return "Proposed an edit" if event.changes else "Settled the proposed edit"
        case kinds.Merged():
            return f"Merged {event.subject} into {event.into}"
    return event.kind.capitalize()
