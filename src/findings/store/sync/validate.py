"""Checks an event from outside, so that nothing in the log can stop a later run."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from functools import lru_cache
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from findings.model import events as codec
from findings.model import globs
from findings.model.anchor import Anchor
from findings.model.errors import FindingsError
from findings.model.events import (
    FORMAT,
    Addressed,
    Dismissed,
    Edited,
    Event,
    Failed,
    Merged,
    Noted,
    Observed,
    Recorded,
    Redacted,
    Retracted,
    Reviewed,
)
from findings.model.ids import content_id
from findings.model.time import parse_period
from findings.store.log import KINDS

Row = tuple[str, int, str, str, int, str, bytes]
"""The id, format, kind, subject, clock, batch and bytes of an event."""

LONGEST_LEAP = 1_000_000
"""The clock goes up by one a command, and only commands whose events stay at home leave gaps."""

_LARGEST = 2**40
_MOST_BRACKETS = 300
_FINDING = re.compile(r"F-[0-9a-z]{1,32}").fullmatch
_OBJECT = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?").fullmatch


class FlawError(ValueError):
    """Why something is set aside, as the end of a sentence about it."""


class _Envelope(Struct):
    """What every format has. A newer one may give the other fields any type."""

    v: Annotated[int, Meta(ge=1, le=_LARGEST)]
    kind: object = ""
    subject: object = ""
    clock: object = 0
    batch: object = ""


_read_envelope = msgspec.json.Decoder(_Envelope).decode


def admit(event_id: str, raw: bytes) -> Row:
    """The event's row. Raises `FlawError`."""
    if content_id(raw) != event_id:
        raise FlawError("was altered: its id is not the hash of its bytes")
    check_line(raw)
    try:
        event = codec.decode(event_id, raw)
    except (msgspec.DecodeError, RecursionError) as error:
        return _unreadable(event_id, raw, str(error))
    if event.v != FORMAT:
        return _unreadable(event_id, raw, "it names no format")
    if field := _impossible_field(event):
        raise FlawError(f"has an impossible {field}")
    # How deep the decoder can go depends on its caller, so reading it once proves too little.
    if len(raw) > 4 * _MOST_BRACKETS and raw.count(b"[") + raw.count(b"{") > _MOST_BRACKETS:
        raise FlawError("is nested too deeply")
    return event_id, FORMAT, event.kind, event.subject, event.clock, event.batch, raw


def check_line(raw: bytes) -> None:
    if b"\n" in raw or b"\0" in raw:
        raise FlawError("is not one line of JSON")
    try:
        raw.isascii() or raw.decode()
    except UnicodeDecodeError:
        raise FlawError("is not UTF-8") from None


def is_readable(row: Row) -> bool:
    return row[1] <= FORMAT and row[2] in KINDS


def clock_limit(current: int, clocks: Iterable[int]) -> int:
    """The highest clock that can be reached from `current` without a leap.

    Any fixed limit could be reached by one forged event, and every honest one after it would be past it.
    """
    for clock in sorted(set(clocks)):
        if clock > current + LONGEST_LEAP:
            break
        current = max(current, clock)
    return current


def _unreadable(event_id: str, raw: bytes, complaint: str) -> Row:
    """The row of an event of a newer format or kind, which is kept and passed on."""
    try:
        envelope = _read_envelope(raw)
    except (msgspec.DecodeError, RecursionError) as error:
        raise FlawError(f"is malformed: {error}") from None
    kind, subject, batch = (
        each if isinstance(each, str) else "" for each in (envelope.kind, envelope.subject, envelope.batch)
    )
    if envelope.v <= FORMAT and (kind in KINDS or not kind):
        raise FlawError(f"is malformed: {complaint}")
    clock = envelope.clock if type(envelope.clock) is int and envelope.clock > 0 else 0
    return event_id, envelope.v, kind, subject, clock, batch, raw


def _impossible_field(event: Event) -> str | None:
    if not _is_time(event.at):
        return "time"
    if not event.batch:
        return "batch"
    if not (event.subject if isinstance(event, Noted | Retracted | Redacted) else _FINDING(event.subject)):
        return "subject"
    if isinstance(event, Observed):
        return _impossible_in_observation(event)
    if isinstance(event, Recorded | Failed | Reviewed) and not _is_object(event.commit):
        return "commit"
    if isinstance(event, Reviewed | Addressed) and not 0 <= (event.pull_request or 0) < _LARGEST:
        return "pull request"
    if isinstance(event, Dismissed | Edited) and event.anchor and not _is_anchor(event.anchor):
        return "anchor"
    if isinstance(event, Dismissed) and event.until and not _is_day(event.until):
        return "date"
    if isinstance(event, Merged) and not _FINDING(event.into):
        return "target"
    if isinstance(event, Recorded | Edited) and not _is_schedule(event.watch, event.review_every):
        return "watched path or review period"
    return None


def _impossible_in_observation(event: Observed) -> str | None:
    if not (_is_object(event.commit) and _is_object(event.held_commit) and _is_object(event.blob)):
        return "commit or blob"
    if not (0 <= event.commit_time < _LARGEST and 0 <= (event.pull_request or 0) < _LARGEST):
        return "commit time or pull request"
    for anchor in (event.anchor, event.remains, event.held):
        if anchor and not _is_anchor(anchor):
            return "anchor"
    return None


def _is_anchor(anchor: Anchor) -> bool:
    return (
        1 <= anchor.start_line <= anchor.end_line < _LARGEST
        and 0 <= anchor.span[0] <= anchor.span[1] < _LARGEST
        and _is_path(anchor.path)
        and _is_object(anchor.blob)
    )


@lru_cache(maxsize=4096)
def _is_path(path: str) -> bool:
    return "\0" not in path and not {"", ".", ".."}.intersection(path.split("/"))


@lru_cache(maxsize=4096)
def _is_object(name: str | None) -> bool:
    """These reach git's command line."""
    return name is None or _OBJECT(name) is not None


@lru_cache(maxsize=4096)
def _is_time(text: str) -> bool:
    """Far enough from the calendar's ends for any period to be added."""
    try:
        return 1900 <= datetime.fromisoformat(text).year <= 9000
    except ValueError:
        return False


def _is_day(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def _is_schedule(watch: tuple[str, ...] | None, review_every: str | None) -> bool:
    try:
        if watch:
            globs.matcher(watch)
        if review_every:
            parse_period(review_every)
    except (FindingsError, re.error):
        return False
    return True
