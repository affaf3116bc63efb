"""`note`: keeps something for later reviewers."""

import re
import secrets
from collections.abc import Sequence

from msgspec.structs import asdict

from findings.actions.remember.search_results import SearchResult, note_result
from findings.intake.parse_place import tracked_file
from findings.intake.validate import MAX_TEXT, checked_agent
from findings.memory.capture import DEFAULT_TIERS, classify
from findings.memory.entries import live_notes, note_entry
from findings.model.errors import FindingsError
from findings.model.events import Noted
from findings.model.ids import short_id
from findings.model.memory import NOISE, Kind, Note, Tier
from findings.store.search_index import LocalNote, LocalNotes
from findings.text.storable import storable
from findings.workspace.workspace import Workspace

_PATH = re.compile(r"(?<![\w./-])[\w./-]+")
_MOST_FILES = 20
_LONGEST_NOISE = 10_000


class Kept(SearchResult, frozen=True, kw_only=True):
    """A note as `note` returns it."""

    source: str | None
    kind_reason: str
    shared: bool
    """It is in the log, so `sync` passes it on."""
    created: bool
    """False when the same note was there already."""


def note(
    ws: Workspace,
    text: str,
    *,
    kind: Kind | None = None,
    tier: Tier | None = None,
    source: str | None = None,
    tags: Sequence[str] = (),
    track: str | None = None,
    paths: Sequence[str] = (),
    agent: str | None = None,
) -> Kept:
    """Stores a note. Without `kind`, that is inferred from `source`, and then from the text.

    It is about `paths` and the files that its text names, and is recalled as history once they change.
    """
    if kind is not None and kind not in DEFAULT_TIERS:
        raise FindingsError(
            f"{str(kind)!r} is not a kind of note.", f"Use one of: {', '.join(DEFAULT_TIERS)}."
        )
    capture = classify(text, storable(source or "") or None)
    chosen = Kind(kind or capture.kind)
    shared = chosen not in NOISE
    # A hook must not fail over a tool's long output.
    text = storable(checked_text(capture.text, "note") if shared else capture.text[:MAX_TEXT])
    if not text:
        raise FindingsError("The note is empty.", "Give its text as an argument, or on standard input.")
    record = Note(
        kind=chosen,
        tier=Tier.parse(tier) if tier else DEFAULT_TIERS[chosen],
        text=text if shared else text[:_LONGEST_NOISE],
        agent=checked_agent(agent),
        tags=ws.tags(tags, track),
        source=capture.source and storable(capture.source),
        reason="It was given." if kind else storable(capture.reason),
        files=_files(ws, paths, text if shared else ""),
    )
    if shared:
        note_id = short_id("N", record.kind, record.text, record.agent, *sorted(record.tags))
        created = share(ws, note_id, record)
    else:
        note_id, created = short_id("N", secrets.token_hex(16)), True
        LocalNotes(ws.store.database).add(LocalNote(note_id, ws.stamp.at, ws.store.log.clock(), record))
    return Kept(
        **asdict(note_result(ws, note_entry(note_id, ws.stamp.at, record))),
        source=record.source,
        kind_reason=record.reason,
        shared=shared,
        created=created,
    )


def checked_text(text: str, noun: str) -> str:
    if len(text) > MAX_TEXT:
        raise FindingsError(f"The {noun} is longer than {MAX_TEXT:,} characters.", "Shorten it.")
    return text


def share(ws: Workspace, subject: str, record: Note) -> bool:
    """Appends the note to the log. Returns False if the subject's latest note is the same already."""
    ref = ws.store.bodies.put(record)
    with ws.store.database.writing():
        if [event.record for event, _ in live_notes(ws.store, [subject])[-1:]] == [ref]:
            return False
        changes = ws.changes()
        changes.add([Noted(subject=subject, record=ref)])
        return changes.commit()


def _files(ws: Workspace, typed: Sequence[str], text: str) -> tuple[tuple[str, str], ...]:
    paths = [tracked_file(ws, each) for each in typed]
    words = (word.rstrip(".").removeprefix("./") for word in _PATH.findall(text))
    named = [word for word in words if ("." in word or "/" in word) and word in ws.snapshot.tree.blobs]
    paths += named[:_MOST_FILES]
    return tuple((path, ws.snapshot.tree.blobs[path]) for path in dict.fromkeys(paths))
