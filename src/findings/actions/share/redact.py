"""`redact`: erases the text and the code of findings, notes and facts."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from msgspec import Struct

from findings.actions.share.sync import clear_leftovers, sync
from findings.model.anchor import Anchor, Excerpt
from findings.model.bodies import Ref
from findings.model.errors import FindingsError
from findings.model.events import Dismissed, Edited, Event, Observed, Recorded, Redacted
from findings.model.ids import canonical_prefix, only_match
from findings.model.vocabulary import Verdict
from findings.repo import mirror
from findings.store import erasure
from findings.store.redactions import Redactions
from findings.store.scrubbing import is_distinctive, mark_of, values
from findings.store.search_index import LocalNotes
from findings.store.sync.remote import remotes_holding
from findings.text.decoding import well_formed
from findings.text.printable import counted
from findings.workspace.workspace import Workspace

_LETTERS = "FNK"
_IDIOM_FILES = 3
"""A line that this many other files have is no secret, and stays in other findings' code."""
_NAMED = 5


class Redaction(Struct, frozen=True, kw_only=True):
    redacted: list[str]
    """The ids, with those that were merged into them."""
    same_text: list[str]
    """Other findings and notes that have some of the same text, and keep it."""
    erased_from: list[str]
    """The remotes from which the text was erased."""
    still_on: list[str]
    """The remotes that still hold the text until a sync succeeds."""


def redact(ws: Workspace, ids: str | Sequence[str], *, sync: bool = True) -> Redaction:
    """Erases text and code permanently: in this clone at once, and in other clones at their next sync.

    With `sync`, it also syncs with each remote that is known to hold them.
    """
    subjects = resolve(ws, [ids] if isinstance(ids, str) else ids)
    events = ws.store.log.about(subjects)
    _erase(ws, subjects, events)
    finish(ws)
    redactions = Redactions.read(ws.store.database)
    own_text = erasure.dropped_refs(ws.store, redactions).intersection(_texts(ws, events))
    same_text = sorted(erasure.subjects_naming(ws.store, own_text) - redactions.subjects)
    if same_text:
        ws.warn(
            f"The same text stays in {counted(len(same_text), 'other record')}: "
            f"{', '.join(same_text[:_NAMED])}{', …' if same_text[_NAMED:] else ''}. "
            "If it is secret, redact those too."
        )
    holding = remotes_holding(ws.store, {event.id for event in events})
    erased_from = [name for name in holding if sync and _share(ws, name)]
    still_on = [name for name in holding if name not in erased_from]
    return Redaction(redacted=subjects, same_text=same_text, erased_from=erased_from, still_on=still_on)


def finish(ws: Workspace) -> None:
    """After a redaction was made or has arrived: clears the file's free space and the mirror."""
    if erasure.has_leftovers(ws.store):
        with mirror.exclusive(ws.repo) as folder:
            clear_leftovers(ws, folder)


def resolve(ws: Workspace, typed: Sequence[str]) -> list[str]:
    """Whole ids for prefixes, each finding with all that were merged with it."""
    merged = ws.store.log.merges().into
    found = set()
    for text in map(well_formed, typed):
        letters = [each for each in _LETTERS if text.strip().upper().startswith(f"{each}-")] or _LETTERS
        prefixes = [canonical_prefix(text, letter) for letter in letters]
        matches = [each for prefix in prefixes for each in erasure.subjects_starting(ws.store, prefix)]
        matches += [
            each for prefix in prefixes for each in LocalNotes(ws.store.database).ids_starting(prefix)
        ]
        found.add(only_match(text, (merged.get(each, each) for each in matches), "finding or note"))
    return sorted(found | {source for source, target in merged.items() if target in found})


def _erase(ws: Workspace, subjects: Sequence[str], events: Sequence[Event]) -> None:
    store = ws.store
    events = [*events, *erasure.provisional_anywhere(store, subjects)]
    drafts = []
    for subject in sorted({event.subject for event in events}):
        own = [event for event in events if event.subject == subject]
        last = max(own, key=lambda event: event.order)
        if not isinstance(last, Redacted):
            drafts.append(Redacted(subject=subject, marks=tuple(sorted(_marks(ws, own)))))
    changes = ws.changes()
    with store.database.writing() as connection:
        changes.add(drafts)
        changes.commit()
        LocalNotes(store.database).erase(subjects)
        redactions = Redactions.read(store.database)
        erasure.scrub_stored(connection, redactions.scrubber)
        erasure.sweep(store, redactions)


def _anchors(events: Collection[Event]) -> Iterator[Anchor | None]:
    """Every version of the flagged code, except the fixed versions."""
    for event in events:
        if isinstance(event, Observed):
            yield event.held
            if event.verdict is not Verdict.GONE:
                yield event.anchor
                yield from (place.anchor for place in event.also)
        elif isinstance(event, Recorded | Edited):
            yield event.anchor
            yield from event.also or ()
        elif isinstance(event, Dismissed):
            yield event.anchor


def _marks(ws: Workspace, events: Collection[Event]) -> set[str]:
    """The hashes of the flagged lines, and of whatever looks like a key in the code around them."""
    versions = {(anchor.code, anchor.span): anchor for anchor in _anchors(events) if anchor}
    fragments = set()
    for excerpt in filter(None, (ws.snapshot.locator.excerpt(anchor) for anchor in versions.values())):
        lines = excerpt.text.split("\n")
        flagged = lines[
            max(excerpt.start_line - excerpt.first_line, 0) : excerpt.end_line - excerpt.first_line + 1
        ]
        own = {
            fragment for line in flagged for fragment in (line.strip(), *values(line)) if mark_of(fragment)
        }
        fragments |= own - _idioms(ws, own, excerpt)
        fragments.update(value for line in lines for value in values(line) if is_distinctive(value))
    return set(filter(None, map(mark_of, fragments)))


def _idioms(ws: Workspace, fragments: set[str], excerpt: Excerpt) -> set[str]:
    tree, suffix = ws.snapshot.tree, PurePosixPath(excerpt.path).suffix
    files = dict.fromkeys(fragments, 0)
    for path in tree.blobs:
        if path.endswith(suffix) and path != excerpt.path:
            content = tree.read(path) or b""
            for fragment in fragments:
                files[fragment] += fragment.encode() in content
    return {fragment for fragment, count in files.items() if count >= _IDIOM_FILES}


def _texts(ws: Workspace, events: Collection[Event]) -> Iterator[Ref]:
    """What people wrote and tests printed. The stock question of a manual proof is neither."""
    for event in events:
        for field in ("wording", "note", "record", "output", "proof"):
            ref = getattr(event, field, None)
            if ref and (field != "proof" or ws.snapshot.proof(ref).asks is None):
                yield ref


def _share(ws: Workspace, remote: str) -> bool:
    try:
        sync(ws, remote=remote)
    except FindingsError as error:
        ws.warn(str(error))
        return False
    return True
