"""`list`: the findings as the last run left them."""

from msgspec import Struct
from msgspec.structs import replace

from findings.model.finding import Finding
from findings.model.vocabulary import ACTIVE
from findings.query.present import present
from findings.query.select import Target, anywhere, as_selection, by_ids, narrow, path_filter
from findings.workspace.workspace import Workspace


class Listing(Struct, frozen=True, kw_only=True):
    findings: list[Finding]
    stale: int = 0
    """The number of stale dismissals that fit the selection, whatever states it names."""
    elsewhere: int = 0
    """The number of findings that fit the selection, but don't belong to this checkout."""


def list_findings(
    ws: Workspace, target: Target | None = None, *, everything: bool = False, elsewhere: bool = False
) -> list[Finding]:
    """The findings, with what needs action first. `everything` includes resolved and dismissed ones.

    With `elsewhere`, it gives the findings that don't belong to this checkout instead, in any state.
    """
    return listing(ws, target, everything=everything, elsewhere=elsewhere).findings


def listing(
    ws: Workspace, target: Target | None = None, *, everything: bool = False, elsewhere: bool = False
) -> Listing:
    """As `list_findings`, with counts of what it leaves out."""
    selection, projection = as_selection(target), ws.snapshot.findings
    if selection.ids:
        named = (anywhere if elsewhere else by_ids)(ws, selection.ids)
        here, away = (
            [each for each in named if not each.elsewhere],
            [each for each in named if each.elsewhere],
        )
    else:
        caught_up = projection.caught_up()
        here = caught_up.overview(path_filter(ws, selection.paths) if selection.paths else None)
        away = projection.as_last_seen(caught_up.absent)
    away = narrow(ws, away, selection)
    if elsewhere:
        return Listing(findings=present(ws.snapshot, away), elsewhere=len(away))
    listed = narrow(ws, here, selection, () if everything else ACTIVE)
    dismissed = [each for each in here if each.record.dismissal]
    stale = narrow(ws, dismissed, replace(selection, states=(), stale=True))
    return Listing(findings=present(ws.snapshot, listed), stale=len(stale), elsewhere=len(away))
