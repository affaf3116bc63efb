"""Makes findings of the reports that were not recognised, and runs their proofs for the first time."""

from collections.abc import Callable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from findings.intake.identify import Identified
from findings.model.anchor import Anchor
from findings.model.errors import FindingsError
from findings.model.events import Recorded
from findings.model.record import fold_events
from findings.model.status import FindingStatus
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import MayRun
from findings.run.locate import placed_at
from findings.run.observe import Observer
from findings.run.prove import prove, require_fit
from findings.workspace.changes import Update
from findings.workspace.snapshot import Snapshot


class Newborn(Struct, frozen=True):
    updates: dict[str, Update]
    refusals: dict[str, FindingsError]
    """The findings whose proof does not fit them. They have no update."""
    trusted: list[str]
    """The commands that the user gave with them."""


def prove_newborn(
    snapshot: Snapshot,
    identified: Iterable[Identified],
    reported: Callable[[str], Outcome],
    *,
    distinct: bool,
    typed: bool,
) -> Newborn:
    """`reported` gives the outcome of a scanner's result by id. `typed` commands become trusted."""
    births = [each for each in identified if each.is_birth]
    # A scanner's results need no proof, so a large report's are located one at a time, to save memory.
    unproved = (each for each in births if not each.report.subject.proof.reported_by)
    in_order = _with_grounds(snapshot, [_located(snapshot, each, distinct) for each in unproved])
    located = {each.id: each for each in in_order}
    trusted = [each.proof.runs for each in in_order if each.proof.runs and typed]
    outcomes = prove(snapshot, in_order, MayRun(typed=trusted))
    observer, updates, refusals = Observer(snapshot), {}, {}
    for birth in births:
        finding = located.get(birth.finding) or _located(snapshot, birth, distinct)
        outcome = outcomes.get(finding.id) or reported(finding.id)
        try:
            require_fit(snapshot, finding, outcome)
        except FindingsError as error:
            refusals[finding.id] = error
        else:
            updates[finding.id] = observer.observe(finding, outcome)
    return Newborn(updates, refusals, trusted)


def _located(snapshot: Snapshot, identified: Identified, distinct: bool) -> LocatedFinding:
    report = identified.report
    event = report.statement.event
    birth = replace(event, subject=identified.finding, distinct=distinct or event.distinct)
    return _born(snapshot, birth, report.subject.anchor)


def _with_grounds(snapshot: Snapshot, findings: list[LocatedFinding]) -> list[LocatedFinding]:
    """A reviewer's report counts as the first review of this version of the code."""
    if prose := [each for each in findings if each.proof.asks]:
        snapshot.grounds.expect(prose)

    def reviewed(finding: LocatedFinding) -> LocatedFinding:
        grounds = snapshot.prover(finding.proof).grounds(finding)
        birth = replace(finding.status.record.birth, version=finding.version, grounds=grounds)
        return _born(snapshot, birth, finding.anchor)

    return [each if each.proof.flags_a_match else reviewed(each) for each in findings]


def _born(snapshot: Snapshot, birth: Recorded, anchor: Anchor | None) -> LocatedFinding:
    record = fold_events(birth.subject, [birth])
    assert record
    return placed_at(snapshot, FindingStatus(record=record), anchor)
