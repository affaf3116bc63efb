"""`report`: the findings of this checkout and the metrics, on one page."""

from datetime import UTC

from msgspec import Struct

from findings.actions.measure.metrics import Cohort
from findings.actions.measure.report_rows import report_rows
from findings.metrics.grouping import Grouping
from findings.metrics.page.content import Content
from findings.metrics.trend import trend_of
from findings.model.time import parse_moment
from findings.text.decoding import well_formed
from findings.workspace.workspace import Workspace


class Page(Struct, frozen=True):
    html: str
    findings: int
    """How many findings the page lists."""


def report(ws: Workspace, *, since: str | None = None) -> Page:
    """A page that works offline. `since`, a date or a period, keeps the findings recorded from then on."""
    from findings.metrics.page.render import render

    start = None if since is None else parse_moment(since, ws.now)
    snapshot, now = ws.snapshot, ws.now.astimezone(UTC)
    records = snapshot.findings.records().values()
    cohort = Cohort(ws, records, start)
    statuses = list(snapshot.findings.see(list(filter(cohort.has, records))).values())
    measured, branch = cohort.metrics(), snapshot.checkout.branch
    content = Content(
        project=well_formed(ws.repo.project),
        branch=branch and well_formed(branch),
        commit=snapshot.checkout.head,
        now=now,
        since=measured.since,
        trend=trend_of(statuses, now),
        overall=measured.overall,
        groups={by: cohort.groups(by) for by in Grouping},
        reporters=measured.reporters,
        frontier=measured.frontier,
        judges=measured.judges,
        min_stood=ws.config.autonomy.min_stood,
        review_severities=measured.review_severities,
        rows=report_rows(snapshot, statuses),
    )
    return Page(render(content), len(statuses))
