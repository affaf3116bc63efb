"""Which findings a command is about."""

from collections.abc import Callable, Collection, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import fields, force_setattr

from findings.model import globs
from findings.model.errors import FindingsError
from findings.model.stale import has_stale_dismissal
from findings.model.status import FindingStatus
from findings.model.time import parse_moment, stamp
from findings.model.vocabulary import Severity, State
from findings.query.present import has_nearby_change, last_seen
from findings.workspace.workspace import Workspace


class Selection(Struct, frozen=True, kw_only=True):
    """A finding must fit every field that is given, and any one value of each."""

    ids: Sequence[str] = ()
    paths: Sequence[str] = ()
    """Files, folders or globs, from the current folder."""
    states: Sequence[State] = ()
    stale: bool = False
    """Dismissed findings whose dismissal is stale. It acts as one more of the `states`."""
    rules: Sequence[str] = ()
    agents: Sequence[str] = ()
    tags: Sequence[str] = ()
    categories: Sequence[str] = ()
    severities: Sequence[Severity] = ()
    min_severity: Severity | None = None
    older_than: str | None = None
    """A period such as `30d`, or a date."""
    newer_than: str | None = None
    nearby_change: bool = False
    """Only open findings near which code has changed since they were last judged."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.default == () and isinstance(value := getattr(self, field.name), str):
                force_setattr(self, field.name, (value,))

    @property
    def is_empty(self) -> bool:
        return not any(getattr(self, field) for field in self.__struct_fields__)


Target = Selection | str | Sequence[str]
"""A selection, or just one or more ids."""


def as_selection(target: Target | None) -> Selection:
    if isinstance(target, Selection):
        return target
    return Selection(ids=[target] if isinstance(target, str) else target or ())


def select(
    ws: Workspace, target: Target | None, default_states: Collection[State] = (), *, abridged: bool = False
) -> list[FindingStatus]:
    """`default_states` apply unless states or ids are given. `abridged` suffices to present or evaluate."""
    selection, findings = as_selection(target), ws.snapshot.findings
    if selection.ids:
        statuses = by_ids(ws, selection.ids)
    elif abridged:
        statuses = findings.overview(path_filter(ws, selection.paths) if selection.paths else None)
    else:
        statuses = list(findings.statuses().values())
    return narrow(ws, statuses, selection, default_states)


def narrow(
    ws: Workspace, statuses: list[FindingStatus], selection: Selection, default_states: Collection[State] = ()
) -> list[FindingStatus]:
    """The statuses that fit the selection, apart from its ids."""
    tests = list(_filters(ws, selection))
    states = selection.states or (() if selection.ids or selection.stale else default_states)

    def is_in_state(status: FindingStatus) -> bool:
        today = ws.snapshot.today
        return status.state(today) in states or (selection.stale and has_stale_dismissal(status, today))

    if states or selection.stale:
        tests.append(is_in_state)
    for test in tests:
        statuses = list(filter(test, statuses))
    return statuses


def by_ids(ws: Workspace, typed: Sequence[str]) -> list[FindingStatus]:
    """The findings with these ids or prefixes. Each must belong to this checkout."""
    ids = ws.resolve_ids(typed)
    return _in_order(ws, ids, ws.snapshot.findings.statuses(ids))


def anywhere(ws: Workspace, typed: Sequence[str]) -> list[FindingStatus]:
    """For decisions, which hold on every branch. A finding of another branch is given as last seen there."""
    ids = ws.resolve_ids(typed)
    return _in_order(ws, ids, ws.snapshot.findings.anywhere(ids))


def _in_order(ws: Workspace, ids: Sequence[str], statuses: dict[str, FindingStatus]) -> list[FindingStatus]:
    for finding in ids:
        if finding not in statuses:
            raise _absent(ws, finding)
    return [statuses[finding] for finding in ids]


def _absent(ws: Workspace, finding: str) -> FindingsError:
    record = ws.snapshot.findings.records({finding}).get(finding)
    if record is None:
        return FindingsError(f"{finding} was retracted by `findings undo`.", "Record it again if it is real.")
    where = last_seen(record.observations[-1]) if record.observations else "in another work tree"
    return FindingsError(
        f"{finding} is about code that this checkout doesn't have.",
        f"It was last seen {where}; run this there.",
    )


def last_path(status: FindingStatus) -> str | None:
    return status.path


def path_filter(ws: Workspace, typed: Sequence[str]) -> Callable[[str], bool]:
    paths = [ws.path(each) for each in typed]
    patterns = tuple(f"/{path}" for path in paths if "*" in path or "?" in path)
    fits = globs.matcher(patterns) if patterns else lambda path: False
    return lambda path: any(globs.is_under(path, folder) for folder in paths) or fits(path)


def without_files(ws: Workspace, typed: Sequence[str]) -> list[str]:
    """The typed paths that match no file of this checkout."""
    return [each for each in typed if not any(map(path_filter(ws, [each]), ws.snapshot.tree.blobs))]


def _filters(ws: Workspace, selection: Selection) -> Iterator[Callable[[FindingStatus], bool]]:
    """A test for each field of the selection that is given, except for ids and states."""
    if selection.paths:
        fits = path_filter(ws, selection.paths)
        yield lambda status: (path := status.path) is not None and fits(path)
    if selection.rules:
        aliases = ws.config.rules.aliases
        rules = {aliases.get(rule, rule) for rule in selection.rules}

        def has_rule(status: FindingStatus) -> bool:
            rule = ws.snapshot.proof(status.record.proof).rule_id or ""
            return aliases.get(rule, rule) in rules

        yield has_rule
    if selection.agents:
        yield lambda status: status.record.agent in selection.agents
    if selection.tags:
        yield lambda status: any(tag in status.record.tags for tag in selection.tags)
    if selection.categories:
        yield lambda status: status.record.category in selection.categories
    if selection.severities:
        yield lambda status: status.record.severity in selection.severities
    if least := selection.min_severity:
        yield lambda status: status.record.severity.rank >= Severity.parse(least).rank
    if selection.nearby_change:
        yield lambda status: has_nearby_change(status, status.state(ws.snapshot.today))
    if selection.older_than:
        before = stamp(parse_moment(selection.older_than, ws.now))
        yield lambda status: status.record.birth.at <= before
    if selection.newer_than:
        since = stamp(parse_moment(selection.newer_than, ws.now))
        yield lambda status: status.record.birth.at >= since
