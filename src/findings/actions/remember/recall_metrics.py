"""Whether asking the memory helps: the `recall` section of `metrics`."""

from datetime import datetime, timedelta

from msgspec import Struct

from findings.intake.validate import checked_agent
from findings.model.finding import Finding
from findings.model.time import parse_stamp, stamp
from findings.store.search_log import Asked, RaisedAgain, Searches, Stale
from findings.workspace.workspace import Workspace

ENOUGH_DAYS = 14


class RecallMetrics(Struct, frozen=True, kw_only=True):
    searches: int
    search_rate: float | None
    """Searches a day."""
    capture_rate: float | None
    """Findings, notes and facts recorded a day."""
    hit_rate: float | None
    """Of the searches with a query, the share with a result above the threshold."""
    cross_agent_reads: int
    """The searches with such a result from an agent other than the caller."""
    captures: int
    days: float
    """How long searches have been recorded, within the period."""
    warning: str | None
    misses: list[Asked]
    floods: list[Asked]
    stale_results: list[Stale]
    raised_again: list[RaisedAgain]


def recall_metrics(ws: Workspace, since: datetime | None = None) -> RecallMetrics:
    """The figures of this clone's searches. A rate is per day since its first record, one day at least."""
    searches, start = Searches(ws.store.database), stamp(since) if since else ""

    def days_from(first: str | None) -> float:
        return max(0, (ws.now - parse_stamp(max(first, start))) / timedelta(days=1)) if first else 0

    def rate(count: int, first: str | None) -> float | None:
        return round(count / max(1, days_from(first)), 4) if first else None

    totals, first_search = searches.totals(start), searches.first_search()
    captures, first_capture = searches.captures(start)
    days = days_from(first_search)
    early = "There is under two weeks of data, so these figures say little yet."
    return RecallMetrics(
        searches=totals.searches,
        search_rate=rate(totals.searches, first_search),
        capture_rate=rate(captures, first_capture),
        hit_rate=totals.hits / totals.queries if totals.queries else None,
        cross_agent_reads=totals.cross_agent_reads,
        captures=captures,
        days=round(days, 1),
        warning=early if days < ENOUGH_DAYS else None,
        misses=searches.misses(start),
        floods=searches.floods(start),
        stale_results=searches.stale(start),
        raised_again=searches.raised_again(start),
    )


def count_repeat(ws: Workspace, finding: Finding, agent: str | None) -> None:
    """Notes that a known finding was raised again. It never fails."""
    repeat = RaisedAgain(finding.id, checked_agent(agent), finding.state.value, stamp(ws.now))
    Searches(ws.store.database).append_repeat(repeat)
