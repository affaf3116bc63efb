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
    Compared,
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
    Split,
)
from findings.model.ids import content_id
from findings.model.time import parse_period
from findings.store.log import KINDS

Row = tuple[str, int, str, str, int, str, bytes]
"""The id, format, kind, subject, clock, batch and bytes of an event."""

LONGEST_LEAP = 1_000_000
"""The largest accepted gap in the logical clock. Each command adds one; only unshared events leave gaps."""

_LARGEST = 2**40
_MOST_BRACKETS = 300
_LINE_END = ord("\n")
_FINDING = re.compile(r"F-[0-9a-z]{1,32}").fullmatch
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ").fullmatch
_OBJECT = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?").fullmatch


class FlawError(ValueError):
    """Why an event or body is set aside. The message completes a sentence that starts "The event X"."""


class _Envelope(Struct):
    """The fields that every format has. A newer format may give any type to all but `v`."""

    v: Annotated[int, Meta(ge=1, le=_LARGEST)]
    kind: object = ""
    subject: object = ""
    clock: object = 0
    batch: object = ""


_read_envelope = msgspec.json.Decoder(_Envelope).decode


def admit(event_id: str, raw: bytes) -> Row:
    """Validates an event and returns its row. Raises `FlawError`."""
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
    # The decoder's depth limit depends on the call stack, so an event that decodes here could fail later.
    if len(raw) > 4 * _MOST_BRACKETS and raw.count(b"[") + raw.count(b"{") > _MOST_BRACKETS:
        raise FlawError("is nested too deeply")
    return event_id, FORMAT, event.kind, event.subject, event.clock, event.batch, raw


def check_line(raw: bytes) -> None:
    if _LINE_END in raw or 0 in raw:
        raise FlawError("is not one line of JSON")
    try:
        raw.isascii() or raw.decode()
    except UnicodeDecodeError:
        raise FlawError("is not UTF-8") from None


def is_readable(row: Row) -> bool:
    return row[1] <= FORMAT and row[2] in KINDS


def clock_limit(current: int, clocks: Iterable[int]) -> int:
    """The highest clock that can be reached from `current` without a leap.

    A fixed limit would not do: one forged event could reach it, and every later event would be refused.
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
    if isinstance(event, Observed):  # Nearly all events are, so the tests for the others come later.
        return _impossible_in_observation(event) if _FINDING(event.subject) else "subject"
    is_about_a_finding = not isinstance(event, Noted | Retracted | Redacted)
    if not event.subject or (is_about_a_finding and not _FINDING(event.subject)):
        return "subject"
    if isinstance(event, Recorded | Failed | Reviewed) and not _is_object(event.commit):
        return "commit"
    if isinstance(event, Reviewed | Addressed) and not 0 <= (event.pull_request or 0) < _LARGEST:
        return "pull request"
    if isinstance(event, Recorded | Dismissed | Edited) and event.anchor and not _is_anchor(event.anchor):
        return "anchor"
    if isinstance(event, Recorded | Edited) and not all(map(_is_anchor, event.also or ())):
        return "anchor"
    if isinstance(event, Dismissed) and event.until and not _is_day(event.until):
        return "date"
    if isinstance(event, Merged | Split) and not _FINDING(event.into):
        return "target"
    if isinstance(event, Compared) and not _FINDING(event.other):
        return "target"
    if isinstance(event, Recorded) and not all(map(_FINDING, filter(None, (event.perhaps, event.origin)))):
        return "related finding"
    if isinstance(event, Recorded | Edited) and not _is_schedule(event.watch, event.review_every):
        return "watched path or review period"
    return None


def _impossible_in_observation(event: Observed) -> str | None:
    if not (_is_object(event.commit) and _is_object(event.held_commit) and _is_object(event.blob)):
        return "commit or blob"
    if not (0 <= event.commit_time < _LARGEST and 0 <= (event.pull_request or 0) < _LARGEST):
        return "commit time or pull request"
    if event.also and not all(_is_anchor(place.anchor) and _is_object(place.blob) for place in event.also):
        return "further place"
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
    """Whether the name is a git object id. It must be, because it is passed to git as an argument."""
    return name is None or _OBJECT(name) is not None


@lru_cache(maxsize=4096)
def _is_time(text: str) -> bool:
    """Whether the text is a time to which any period can be added without leaving the calendar."""
    try:
        return _TIME(text) is not None and 1900 <= datetime.fromisoformat(text).year <= 9000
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
