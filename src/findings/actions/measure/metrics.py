"""`metrics`: statistics about findings, from the log of all branches."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from findings.actions.remember.recall_metrics import RecallMetrics, recall_metrics
from findings.metrics.figures import Figures, Reporter, figures_of, reporters_of
from findings.metrics.frontier import ClassRecord, frontier_of
from findings.metrics.grouping import Grouping, Names, grouped
from findings.metrics.judges import JudgeRecord, judge_records
from findings.metrics.life import life_of
from findings.model.record import FindingRecord
from findings.model.time import parse_moment, stamp
from findings.model.vocabulary import Severity
from findings.workspace.workspace import Workspace


class Metrics(Struct, frozen=True, kw_only=True):
    """These fields are the keys of the JSON output."""

    since: str | None
    overall: Figures
    by: Grouping | None
    groups: dict[str, Figures]
    reporters: list[Reporter]
    frontier: list[ClassRecord]
    judges: list[JudgeRecord]
    review_severities: tuple[Severity, ...]
    """Findings of these severities wait for a review, even if their class may close findings."""
    recall: RecallMetrics


def metrics(ws: Workspace, *, by: Grouping | str | None = None, since: str | None = None) -> Metrics:
    """How right the reporters were, how well the proofs did, and which classes may close findings alone.

    `by` is agent, rule, category, proof or severity. `since`, a date or a period such as `30d`, keeps the
    findings that were recorded from then on. The frontier and the judges cover all findings.
    """
    grouping = None if by is None else Grouping.parse(by)
    start = None if since is None else parse_moment(since, ws.now)
    return Cohort(ws, ws.snapshot.findings.records().values(), start).metrics(grouping)


class Cohort:
    """The findings recorded since some moment. Their histories are read once, for any number of groupings."""

    def __init__(self, ws: Workspace, records: Iterable[FindingRecord], since: datetime | None) -> None:
        self._ws = ws
        self._names = Names(ws.snapshot.proof, ws.config.rules.aliases)
        self._start = since
        self._since = stamp(since) if since else None
        self._all = [life_of(record, ws.snapshot.today) for record in records]
        self._lives = [life for life in self._all if self.has(life.record)]

    def has(self, record: FindingRecord) -> bool:
        return self._since is None or record.birth.at >= self._since

    def metrics(self, by: Grouping | None = None) -> Metrics:
        config = self._ws.config.autonomy
        return Metrics(
            since=self._since,
            overall=figures_of(self._lives, self._ws.now),
            by=by,
            groups=self.groups(by) if by else {},
            reporters=reporters_of(self._lives),
            frontier=frontier_of(self._all, self._names, config),
            judges=list(judge_records((life.record for life in self._all), self._ws.config).values()),
            review_severities=config.review_severities,
            recall=recall_metrics(self._ws, self._start),
        )

    def groups(self, by: Grouping) -> dict[str, Figures]:
        groups = grouped(self._lives, by, self._names)
        return {name: figures_of(lives, self._ws.now) for name, lives in groups.items()}
