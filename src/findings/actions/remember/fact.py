"""`fact`: exact keys and values. A fact is what somebody recorded; nothing verifies it."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import asdict

from findings.actions.remember.note import checked_text, share
from findings.intake.validate import checked_agent
from findings.memory.capture import DEFAULT_TIERS
from findings.memory.entries import live_notes
from findings.model.errors import FindingsError
from findings.model.ids import short_id
from findings.model.memory import Kind, Note, project_of
from findings.text.decoding import well_formed
from findings.text.secrets import mask
from findings.text.storable import storable
from findings.workspace.workspace import Workspace

_LONGEST_KEY = 200


class Value(Struct, frozen=True, kw_only=True):
    value: str
    project: str | None
    agent: str
    at: str
    tags: tuple[str, ...]


class Fact(Value, frozen=True, kw_only=True):
    id: str
    key: str
    history: tuple[Value, ...]
    """Its earlier values, the latest first."""


def set_fact(
    ws: Workspace,
    key: str,
    value: str,
    *,
    tags: Sequence[str] = (),
    track: str | None = None,
    agent: str | None = None,
) -> Fact:
    """Gives a key its value, on every branch. Earlier values are kept."""
    key, given = _checked_key(key), well_formed(checked_text(value, "value"))
    if (text := mask(given)) != given:
        ws.warn("A part of the value looks like a secret, and was masked.")
    record = Note(
        kind=Kind.FACT,
        tier=DEFAULT_TIERS[Kind.FACT],
        key=key,
        text=text,
        agent=checked_agent(agent),
        tags=ws.tags(tags, track),
    )
    share(ws, _id_of(key), record)
    fact = get_fact(ws, key)
    assert fact
    return fact


def get_fact(ws: Workspace, key: str) -> Fact | None:
    """The fact with exactly this key, or None."""
    key = _checked_key(key)
    values = [
        Value(value=note.text, project=project_of(note.tags), agent=note.agent, at=event.at, tags=note.tags)
        for event, note in reversed(live_notes(ws.store, [_id_of(key)]))
    ]
    return Fact(**asdict(values[0]), id=_id_of(key), key=key, history=tuple(values[1:])) if values else None


def _id_of(key: str) -> str:
    return short_id("K", key)


def _checked_key(typed: str) -> str:
    key = storable(typed)
    if not key or "\n" in key or len(key) > _LONGEST_KEY:
        raise FindingsError(
            f"A fact's key must be one line of 1 to {_LONGEST_KEY} characters.",
            "Choose one such as `db.port`.",
        )
    return key
