"""What the page shows. Rows go to its script as JSON, so they are kept small."""

from datetime import datetime

from msgspec import Struct

from findings.metrics.figures import Figures, Reporter
from findings.metrics.frontier import ClassRecord
from findings.metrics.grouping import Grouping
from findings.metrics.judges import JudgeRecord
from findings.metrics.trend import Trend
from findings.model.anchor import Excerpt
from findings.model.vocabulary import Severity, State


class Moment(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One step in a finding's timeline."""

    at: str
    kind: str
    text: str
    state: State | None = None
    actor: str | None = None
    commit: str | None = None


class Row(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    title: str
    state: State
    provisional: bool = False
    severity: Severity
    why: str
    proof: str
    kind: str
    agents: tuple[str, ...]
    recorded: str
    timeline: list[Moment]
    condition: str = ""
    """Empty if it is the same as the title."""
    evidence: str = ""
    rule: str | None = None
    category: str | None = None
    tags: tuple[str, ...] = ()
    place: str | None = None
    symbol: str | None = None
    code: Excerpt | None = None
    held_code: Excerpt | None = None


class Content(Struct, frozen=True, kw_only=True):
    project: str
    branch: str | None
    commit: str | None
    now: datetime
    since: str | None
    trend: Trend
    overall: Figures
    groups: dict[Grouping, dict[str, Figures]]
    reporters: list[Reporter]
    frontier: list[ClassRecord]
    judges: list[JudgeRecord]
    min_stood: float
    review_severities: tuple[Severity, ...]
    rows: list[Row]
