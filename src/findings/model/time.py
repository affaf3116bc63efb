"""Times as they are stored, and periods as people type them."""

import re
from datetime import UTC, date, datetime, timedelta

from findings.model.errors import FindingsError

_PERIOD = re.compile(r"(\d{1,4})\s*(s|seconds?|h|hours?|d|days?|w|weeks?|m|mo|months?|y|years?)")
_SECONDS = {"s": 1, "h": 3600, "d": 86400, "w": 7 * 86400, "m": 30 * 86400, "y": 365 * 86400}
_LONGEST = timedelta(days=100 * 365)


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def parse_stamp(text: str) -> datetime:
    """Reads a stored time. An impossible date reads as the start of 1970, so it cannot stop a run."""
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return datetime.fromtimestamp(0, UTC)


def parse_period(text: str) -> timedelta:
    match = _PERIOD.fullmatch(text.strip().lower())
    period = timedelta(seconds=int(match[1]) * _SECONDS[match[2][0]]) if match else timedelta()
    if not timedelta() < period <= _LONGEST:
        raise FindingsError(
            f"{text!r} is not a valid period.",
            "Write it like 12h, 30d, 2w, 6m (months) or 1y, up to 100 years.",
        )
    return period


def parse_moment(text: str, now: datetime, *, future: bool = False) -> datetime:
    """A date, or a period before `now` (after it, with `future`)."""
    if _PERIOD.fullmatch(text.strip().lower()):
        return now + parse_period(text) if future else now - parse_period(text)
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        raise FindingsError(
            f"{text!r} is not a valid date.", "Write it as YYYY-MM-DD, or as a period such as 30d."
        ) from None
    return datetime(day.year, day.month, day.day, tzinfo=UTC)
