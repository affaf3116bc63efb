"""The outcomes of a scanner proof, and the one that follows from earlier reports until the next arrives."""

from collections.abc import Sequence

from findings.model.bodies import Bodies, Ref
from findings.model.cause import Cause
from findings.model.events import Observed
from findings.model.proof import AnyProof, ScannerProof
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.proofs.scanner.changes import CodeChanges

CLOSING = (Cause.FIXED, Cause.DELETED, Cause.WITHHELD)
_BY_REPORT = (Cause.REPORTED, Cause.SILENCED, Cause.ABSENT, *CLOSING)
"""The causes that a report gives. Only an observation of the very bytes that it read is `reported`."""


def reports_here(status: FindingStatus) -> list[Observed]:
    """What reports said about the finding in this checkout, the latest first."""
    own = [*status.counted, *filter(None, [status.provisional])]
    return [each for each in reversed(own) if each.cause in _BY_REPORT]


def reports_anywhere(status: FindingStatus) -> list[Observed]:
    """What reports said about it on any branch, the latest first."""
    everywhere = [*status.record.observations, *filter(None, [status.provisional])]
    return [each for each in reversed(everywhere) if each.cause in _BY_REPORT]


def names(proof: AnyProof) -> tuple[str, str]:
    """The tool and the rule, as sentences name them."""
    assert isinstance(proof, ScannerProof)
    return proof.tool, proof.rule or "the problem"


def reported(proof: AnyProof, *, silenced: bool, memo: Ref) -> Outcome:
    tool, rule = names(proof)
    why = f"{tool} reports {rule} here."
    return Outcome(verdict=Verdict.HOLDS, cause=Cause.REPORTED, why=why, silenced=silenced, memo=memo)


def silenced_by_comment(proof: AnyProof) -> Outcome:
    tool, rule = names(proof)
    why = f"A comment keeps {tool} from reporting {rule} here."
    return Outcome(verdict=Verdict.HOLDS, cause=Cause.SILENCED, why=why, silenced=True)


def absent(proof: AnyProof, doubt: str) -> Outcome:
    tool, rule = names(proof)
    why = f"{tool} no longer reports {rule}, but {doubt}. Check how the tool ran, or review the finding."
    return Outcome(verdict=Verdict.UNKNOWN, cause=Cause.ABSENT, why=why)


def gone(proof: AnyProof, account: str, cause: Cause = Cause.FIXED) -> Outcome:
    """`account` says what happened to the code."""
    tool, rule = names(proof)
    why = f"{account}, and {tool} no longer reports {rule} in a run that covers it."
    return Outcome(verdict=Verdict.GONE, cause=cause, why=why)


def carry_on(
    finding: LocatedFinding, file: tuple[str, str] | None, changes: CodeChanges, bodies: Bodies
) -> Outcome:
    """Without a new report. A report on the same bytes counts, from any branch; else one on the same code."""
    own = reports_here(finding.status)
    for each in (*own, *_from_other_branches(finding.status)):
        if each.file == file:
            return repeated(finding, each, Cause(each.cause), each.silenced, bodies)
    # A report may have seen an uncommitted edit that has been taken back since.
    is_last_provisional = bool(own) and not own[0].id
    for each in own[: 2 if is_last_provisional else 1]:
        if each.seen and finding.seen and each.seen.fingerprint == finding.seen.fingerprint:
            comment = changes.silencing(finding.proof, each, finding.seen)
            return repeated(
                finding, each, Cause.UNCHANGED, each.silenced if comment is None else comment, bodies
            )
    why = f"Its code has changed, and no report of {names(finding.proof)[0]} covers the new version yet."
    return Outcome(verdict=Verdict.UNKNOWN, cause=Cause.UNREPORTED, why=why, carried=True)


def _from_other_branches(status: FindingStatus) -> Sequence[Observed]:
    """A fix in another file does not come along with this file's bytes."""
    return [
        each
        for each in reports_anywhere(status)
        if not (each.cause in CLOSING and each.held and each.file == (each.held.path, each.held.blob))
    ]


def repeated(
    finding: LocatedFinding, source: Observed, cause: Cause, silenced: bool, bodies: Bodies
) -> Outcome:
    """The verdict of an earlier report, for code that has not changed since."""
    tool, rule = names(finding.proof)
    if source.cause in CLOSING:
        # A closure that was withheld is weighed again, so its old reason is not kept.
        earlier = None if source.cause == Cause.WITHHELD else bodies.get(source.why, str)
        why = earlier or gone(finding.proof, "Its code has changed").why
        cause = Cause.DELETED if finding.sighting and not finding.seen else Cause.FIXED
        return Outcome(verdict=Verdict.GONE, cause=cause, why=why, carried=True)
    if source.cause == Cause.ABSENT:
        why = bodies.get(source.why, str) or absent(finding.proof, "nothing explains that").why
        return Outcome(verdict=Verdict.UNKNOWN, cause=Cause.ABSENT, why=why, carried=True)
    why = f"{tool} reported {rule} on this code, which has not changed since."
    return Outcome(
        verdict=Verdict.HOLDS, cause=cause, why=why, silenced=silenced, memo=source.memo, carried=True
    )
