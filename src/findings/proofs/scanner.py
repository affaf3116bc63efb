"""A scanner proof between two reports: it can only carry on what a report said."""

from collections.abc import Sequence

from findings.model.anchor import Anchor, Sighting
from findings.model.events import Observed
from findings.model.proof import ScannerProof
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Outcome


def reported(proof: ScannerProof, *, silenced: bool = False) -> Outcome:
    why = f"{proof.tool} reports {proof.rule} here."
    return Outcome(verdict=Verdict.HOLDS, cause="reported", why=why, silenced=silenced)


def carry_on(
    proof: ScannerProof,
    sighting: Sighting | None,
    file: tuple[str, str] | None,
    past: Sequence[Observed],
    everywhere: Sequence[Observed],
) -> Outcome:
    """`file` is the path and blob now. A report on those very bytes counts, whatever its branch."""
    for each in reversed(everywhere):
        if each.proved and each.by == "proof" and each.file == file and each.verdict is not Verdict.UNKNOWN:
            return _carried(proof, each)
    decided = next((each for each in reversed(past) if each.verdict is not Verdict.UNKNOWN), None)
    seen = (sighting.anchor or sighting.remains) if sighting else None
    if decided and past[-1].cause != "absent" and _same_code(decided.seen, seen):
        return _carried(proof, decided)
    why = f"Its code has changed, and no report of {proof.tool} covers the new version yet."
    return Outcome(verdict=Verdict.UNKNOWN, cause="unreported", why=why, carried=True)


def _same_code(then: Anchor | None, now: Anchor | None) -> bool:
    return then is not None and now is not None and then.fingerprint == now.fingerprint


def _carried(proof: ScannerProof, source: Observed) -> Outcome:
    said = "reported" if source.verdict is Verdict.HOLDS else "no longer reported"
    why = f"{proof.tool} {said} {proof.rule} on this code, which has not changed since."
    return Outcome(
        verdict=source.verdict, cause=source.cause, why=why, silenced=source.silenced, carried=True
    )
