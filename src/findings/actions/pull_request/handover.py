"""`handover`: carries evidence from a job that ran a pull request's code to one that may write.

That code could have written the file, so the file may hold no decision. The receiver records each event
anew, under its own commit and pull request. It finds out by itself whatever it can without running that
code, such as whether a rule matches.
"""

import os
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from findings.actions.pull_request.checkout import as_in_job
from findings.model import events as codec
from findings.model.bodies import ref_of, refs_in
from findings.model.errors import FindingsError
from findings.model.events import FORMAT, Event, Failed, Merged, Observed, Recorded
from findings.model.ids import content_id
from findings.model.record import by_clock, retracted_batches
from findings.model.vocabulary import Verdict
from findings.run.pipeline import duplicates, evaluate
from findings.store.sync.exchange import reached
from findings.store.sync.validate import FlawError, admit, check_line
from findings.text.decoding import decode
from findings.text.printable import counted
from findings.workspace.workspace import Workspace

Evidence = Recorded | Observed | Failed

_MAX_BYTES = 256 * 1024 * 1024
_AGAIN = "Write it again with `findings handover write`."


class _Parcel(Struct, frozen=True, kw_only=True):
    """Each string is an event or a body, as the store has it."""

    version: int
    commit: str
    events: list[str]
    provisional: list[str]
    """They tell the summary what could not be checked, and never reach the log."""
    bodies: list[str]


def write_handover(ws: Workspace, file: str | os.PathLike[str]) -> int:
    """Writes what this clone has recorded and observed, and returns the number of those events."""
    log, head = ws.store.log, _head(ws)
    everything = log.all()
    batches = {
        each.batch for each in everything if isinstance(each, Observed) and each.clone == ws.store.clone
    }
    batches |= {each.batch for each in everything if isinstance(each, Recorded) and each.commit == head}
    batches -= retracted_batches(everything)
    own = sorted((each for each in everything if each.batch in batches), key=by_clock)
    # The receiver's next run finds the same duplicates by itself.
    decisions = [each for each in own if not isinstance(each, Evidence | Merged)]
    if decisions:
        ws.warn(f"A hand-over carries no decisions: {counted(len(decisions), 'event')} left out.")
    withheld = {each.id for each in decisions}
    events = [
        each for each in own if isinstance(each, Evidence) and getattr(each, "review", None) not in withheld
    ]
    lines = [list(map(codec.encode, each)) for each in (events, ws.snapshot.findings.provisional().values())]
    bodies = reached(ws.store, {ref for part in lines for raw in part for ref in refs_in(raw)})
    parcel = _Parcel(
        version=FORMAT,
        commit=head,
        events=[raw.decode() for raw in lines[0]],
        provisional=[raw.decode() for raw in lines[1]],
        bodies=[raw.decode() for raw in bodies.values()],
    )
    target = ws.folder / file
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(msgspec.json.encode(parcel))
    return len(events)


def take_handover(ws: Workspace, file: str | os.PathLike[str], *, commit: str | None = None) -> int:
    """Checks a hand-over for that commit or HEAD, and returns the number of events that it led to."""
    parcel = _read(ws.folder / file)
    ws = as_in_job(ws, commit)
    if parcel.commit != _head(ws):
        raise FindingsError(
            f"{file} is about the commit {parcel.commit[:12]}, not about {_head(ws)[:12]}.",
            "Give --commit the commit that the first job ran on.",
        )
    return _take(ws, parcel, str(file), prefix="") + _observe(ws)


def take_one_finding(ws: Workspace, content: bytes, prefix: str) -> bool:
    """Takes only the events of the finding whose id starts with `prefix`, and says whether there were any."""
    name = "The gate job's hand-over"
    return _take(ws, _decode(content, name), name, prefix) > 0


def _take(ws: Workspace, parcel: _Parcel, name: str, prefix: str) -> int:
    try:
        events = sorted(map(_admitted, dict.fromkeys(parcel.events)), key=by_clock)
        provisional = [each for each in map(_admitted, parcel.provisional) if isinstance(each, Observed)]
        if prefix:
            events, provisional = [each for each in events if each.subject.startswith(prefix)], []
            if len({each.subject for each in events}) != 1:
                return 0
        for body in map(str.encode, parcel.bodies):
            check_line(body)
            ws.store.bodies.pending[ref_of(body)] = body
        with ws.store.database.writing():
            receiver = _Receiver(ws, {each.subject for each in (*events, *provisional)})
            return receiver.take(events, provisional)
    except FlawError as flaw:
        raise FindingsError(f"{name} was refused: something in it {flaw}.", "Nothing was taken.") from None


def _observe(ws: Workspace) -> int:
    snapshot, changes = ws.snapshot, ws.changes()
    updates = evaluate(snapshot, snapshot.findings.statuses().values())
    changes.observe(updates)
    # A merge is a decision, so it doesn't rest on what a pull request's job has said.
    if snapshot.checkout.pull_request is None:
        changes.add(duplicates(snapshot, updates))
    changes.commit()
    return changes.event_count


def _head(ws: Workspace) -> str:
    if head := ws.snapshot.checkout.head:
        return head
    raise FindingsError("A hand-over is about a commit, and there is none yet.", "Commit first.")


def _read(file: Path) -> _Parcel:
    if file.stat().st_size > _MAX_BYTES:
        raise FindingsError(f"{file} is larger than a hand-over can be.", _AGAIN)
    return _decode(file.read_bytes(), str(file))


def _decode(content: bytes, name: str) -> _Parcel:
    try:
        parcel = msgspec.json.decode(decode(content), type=_Parcel)
    except (msgspec.DecodeError, RecursionError) as error:
        raise FindingsError(f"{name} is not a hand-over: {error}.", _AGAIN) from None
    if parcel.version != FORMAT:
        raise FindingsError(f"{name} was written by another release.", "Install the same one in both jobs.")
    return parcel


def _admitted(line: str) -> Evidence:
    raw = line.encode()
    _, version, kind, *_ = admit(content_id(raw), raw)
    if version != FORMAT or kind not in ("recorded", "observed", "failed"):
        raise FlawError(f"is an event of the kind {kind[:40]!r}, but a hand-over carries no decisions")
    event = codec.decode(content_id(raw), raw)
    assert isinstance(event, Evidence)
    return event


class _Receiver:
    def __init__(self, ws: Workspace, subjects: set[str]) -> None:
        self._ws = ws
        log = ws.store.log
        known = log.about(subjects)
        self._ids = {each.id: each.id for each in known}
        """Maps the sender's id of each event that the log already has to our id for it."""
        self._ids |= {each.source.removeprefix("handover:"): each.id for each in known if each.source}
        self._subjects = {each.subject for each in known if isinstance(each, Recorded)}
        merged = log.merges().into
        records = ws.snapshot.findings.records({merged.get(each, each) for each in subjects})
        self._records = {each: records.get(merged.get(each, each)) for each in subjects}
        """The records as they were before the hand-over."""

    def take(self, events: Sequence[Evidence], provisional: Sequence[Observed]) -> int:
        changes = self._ws.changes()
        self._subjects |= {each.subject for each in events if isinstance(each, Recorded)}
        new = [each for each in events if each.id not in self._ids]
        for event in (*new, *provisional):
            self._check(event)
        new = list(filter(self._is_needed, new))
        for _, tick in groupby(new, attrgetter("clock")):
            sent = list(tick)
            appended = changes.add(list(map(self._refiled, sent)))
            self._ids |= {theirs.id: ours.id for theirs, ours in zip(sent, appended, strict=True)}
        for each in filter(self._is_needed, provisional):
            changes.set_provisional(each.subject, self._observed_here(each))
        changes.commit()
        return len(new)

    def _check(self, event: Evidence) -> None:
        if event.subject not in self._subjects:
            raise FlawError(f"is about {event.subject}, which was never recorded (has this clone synced?)")
        is_birth = isinstance(event, Recorded) and not self._records[event.subject]
        if is_birth and not all(map(self._ws.store.bodies.raw, refs_in(codec.encode(event)))):
            raise FlawError(f"records {event.subject}, but its text is missing or was altered")
        if isinstance(event, Observed) and (event.by != "proof" or event.review or event.overturns):
            record = self._records[event.subject]
            reviews = record.reviews if record else ()
            if not any((each.id, each.verdict) == (event.review, event.verdict) for each in reviews):
                raise FlawError(f"claims a review of {event.subject} that the log doesn't have")

    def _is_needed(self, event: Evidence) -> bool:
        """Whether only the sender can know it: where a new finding is, or what a test or a scanner said."""
        if not isinstance(event, Observed):
            return True
        record = self._records[event.subject]
        if record is None or not record.observations:
            return event.verdict is not Verdict.GONE
        proof = self._ws.snapshot.proof(record.proof)
        return bool(proof.runs or proof.reported_by)

    def _refiled(self, event: Evidence) -> Event:
        here = self._observed_here(event) if isinstance(event, Observed) else event
        return replace(here, actor="", commit=self._ws.snapshot.checkout.head, source=f"handover:{event.id}")

    def _observed_here(self, event: Observed) -> Observed:
        checkout = self._ws.snapshot.checkout
        return replace(
            event,
            actor="",
            commit=checkout.head,
            commit_time=checkout.head_time,
            branch=checkout.branch,
            pull_request=checkout.pull_request,
            clone=self._ws.store.clone,
            after=self._ids.get(event.after or ""),
        )
