"""A manual proof: a verdict stands for as long as the code is the version that it was given on."""

from datetime import datetime

from findings.model.anchor import Sighting
from findings.model.cause import Cause
from findings.model.errors import FindingsError
from findings.model.events import Event, Reviewed
from findings.model.record import FindingRecord
from findings.model.time import parse_period, parse_stamp
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Outcome


def prove(
    record: FindingRecord,
    review: Reviewed | None,
    *,
    version: str,
    sighting: Sighting | None,
    code_changed: bool,
    now: datetime,
) -> Outcome:
    """`review` is the last one of this version. Without one, recording the finding was its first review."""
    affirmed = [each for each in record.affirmations if each.version == version]
    given: Event | None = review or (affirmed[-1] if affirmed else None)
    if given is None:
        return _outdated(sighting, code_changed)
    if record.review_every and _is_due(given, record.review_every, now):
        why = f"A review is due every {record.review_every}, and the last was on {given.at[:10]}."
        return Outcome(verdict=Verdict.UNKNOWN, cause=Cause.REVIEW_DUE, why=why, carried=True)
    if review:
        return reviewed(review)
    why = "It was reported on this version of the code."
    if sighting is None:
        why = "It was reported, and no review has found it gone."
    return Outcome(verdict=Verdict.HOLDS, cause=Cause.RECORDED, why=why, carried=True)


def reviewed(review: Reviewed) -> Outcome:
    # The reviewer's name is added when the reason is shown: a reason is a body that findings share.
    said = "is gone" if review.verdict is Verdict.GONE else "holds"
    why = f"A review found that the condition {said} in this version of the code."
    return Outcome(verdict=review.verdict, cause=Cause.REVIEWED, why=why, carried=True)


def _is_due(given: Event, period: str, now: datetime) -> bool:
    try:
        return now - parse_stamp(given.at) >= parse_period(period)
    except FindingsError:
        return True


def _outdated(sighting: Sighting | None, code_changed: bool) -> Outcome:
    if sighting and sighting.anchor is None:
        cause, why = (
            Cause.LOST,
            "Its code cannot be found; review it, or point to it with `findings edit --at`.",
        )
    elif code_changed:
        cause, why = Cause.CHANGED, "Its code has changed since it was last judged, so it needs a review."
    else:
        cause, why = Cause.WATCHED, "A watched file or its proof has changed, so it needs a review."
    return Outcome(verdict=Verdict.UNKNOWN, cause=cause, why=why, carried=True)
