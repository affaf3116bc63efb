"""A scanner proof: what a report decides, and what follows from it until the next one."""

from collections.abc import Sequence
from functools import cache, lru_cache

from msgspec import Struct

from findings.model.anchor import Anchor, Sighting
from findings.model.bodies import Ref
from findings.model.cause import Cause
from findings.model.events import Observed
from findings.model.proof import AnyProof, ScannerProof
from findings.model.tree import History, Tree
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.syntax.source import Source
from findings.syntax.suppressions import silenced
from findings.text.decoding import decode

_CLOSING = (Cause.FIXED, Cause.DELETED, Cause.WITHHELD)
_BY_REPORT = (Cause.REPORTED, Cause.SILENCED, Cause.ABSENT, *_CLOSING)
"""The causes that a report gives. Only an observation of the very bytes that it read is `reported`."""


class Sources:
    """What the files' text says beyond a report: comments that silence, and syntax errors."""

    def __init__(self, tree: Tree, history: History) -> None:
        self._tree = tree
        self._history = history
        self._text = lru_cache(8)(self._read)
        self.is_broken = cache(self._is_broken)

    def _read(self, path: str, blob: str) -> str | None:
        here = self._tree.blobs.get(path) == blob
        data = self._tree.read(path) if here else self._history.read_blob(blob)
        return None if data is None else decode(data)

    def _is_broken(self, path: str, blob: str) -> bool:
        return bool(Source(path, self._text(path, blob) or "").structure.errors)

    def _has_comment(self, anchor: Anchor | None, proof: ScannerProof) -> bool | None:
        text = self._text(anchor.path, anchor.blob) if anchor else None
        if anchor is None or text is None:
            return None
        return silenced(text, anchor.start_line, anchor.end_line, proof.rule, proof.reported_by)

    def silencing(self, proof: ScannerProof, then: Observed, now: Anchor | None) -> bool | None:
        """Whether a comment has come or gone since a report. One that the tool ignored then is none."""
        has = bool(self._has_comment(now, proof))
        if not (has or then.silenced):
            return None
        had = self._has_comment(then.seen, proof)
        return None if has == (then.silenced if had is None else had) else has


class Trace(Struct, frozen=True, gc=False):
    """A finding's code now, and what is known of it."""

    proof: ScannerProof
    sighting: Sighting | None
    file: tuple[str, str] | None
    """The path and the blob."""
    past: Sequence[Observed]
    everywhere: Sequence[Observed]
    """On all branches, and last the provisional one, which has no id."""

    @property
    def seen(self) -> Anchor | None:
        return (self.sighting.anchor or self.sighting.remains) if self.sighting else None

    @property
    def reports(self) -> list[Observed]:
        """What reports said in this checkout, the latest first."""
        own = [*self.past, *(each for each in self.everywhere[-1:] if not each.id)]
        return [each for each in reversed(own) if each.cause in _BY_REPORT]

    def has_code_of(self, then: Observed) -> bool:
        earlier, now = then.seen, self.seen
        return earlier is not None and now is not None and earlier.fingerprint == now.fingerprint

    def has_flagged_of(self, then: Observed) -> bool:
        earlier, now = then.anchor, self.sighting and self.sighting.anchor
        return self.has_code_of(then) or bool(earlier and now and earlier.flagged == now.flagged)

    @property
    def was_reported_as_it_is(self) -> bool:
        """Whether some report had it in these very bytes, under any path."""
        blob = self.file and self.file[1]
        return self.sighting is None or any(
            each.cause == Cause.REPORTED and each.file and each.file[1] == blob for each in self.everywhere
        )


def trace_of(finding: LocatedFinding, tree: Tree) -> Trace:
    status = finding.status
    everywhere = [*status.record.observations, *filter(None, [status.provisional])]
    return Trace(
        finding.proof_as(ScannerProof), finding.sighting, finding.file(tree), status.past, everywhere
    )


def _name(proof: ScannerProof) -> str:
    return proof.rule or "it"


def reported(proof: AnyProof, *, silenced: bool = False, settings: Ref | None = None) -> Outcome:
    """`settings` stands for the way in which the tool was set up."""
    assert isinstance(proof, ScannerProof)
    why = f"{proof.tool} reports {_name(proof)} here."
    return Outcome(verdict=Verdict.HOLDS, cause=Cause.REPORTED, why=why, silenced=silenced, memo=settings)


def lacking(
    trace: Trace, sources: Sources, *, settings: Ref, rule_seems_off: bool, rival: Anchor | None
) -> Outcome | None:
    """The verdict of a successful report that covers the file and lacks the finding. None if it gives none.

    `rival` is a new result of the same rule that may be this finding's lost code.
    """
    proof, last = trace.proof, next(iter(trace.reports), None)
    if last is None:
        return None
    if trace.was_reported_as_it_is:
        return _absent(proof, "its file is as it was then" if trace.file else "it has no code to compare")
    if last.cause in _CLOSING:
        return _gone(trace)
    comment = sources.silencing(proof, last, trace.seen)
    if comment or (comment is None and last.cause == Cause.SILENCED):
        why = f"A comment keeps {proof.tool} from reporting {_name(proof)} here."
        return Outcome(verdict=Verdict.HOLDS, cause=Cause.SILENCED, why=why, silenced=True)
    unchanged = trace.has_code_of(last)
    if trace.file and sources.is_broken(*trace.file) and (unchanged or not _is_readable(trace)):
        return None  # Some tools skip what they cannot parse, and leave no trace of that.
    if last.cause == Cause.ABSENT and (unchanged or (trace.seen is None and last.seen is None)):
        return _absent(proof, "no change to its code explains that")
    if trace.has_flagged_of(last) and (rule_seems_off or last.memo not in (None, settings)):
        return _absent(proof, "the flagged code is unchanged, and the rule may have been switched off")
    if rival:
        return _absent(proof, f"the new result at {rival.location} may be the same")
    return _gone(trace)


def _is_readable(trace: Trace) -> bool:
    return trace.sighting is None or trace.sighting.readable


def _absent(proof: ScannerProof, doubt: str) -> Outcome:
    advice = "check the tool's settings, or review it"
    why = f"{proof.tool} no longer reports {_name(proof)}, but {doubt}; {advice}."
    return Outcome(verdict=Verdict.UNKNOWN, cause=Cause.ABSENT, why=why)


def _gone(trace: Trace, *, carried: bool = False) -> Outcome:
    proof = trace.proof
    if trace.seen is None:
        cause, why = (
            Cause.DELETED,
            f"The code was deleted, and {proof.tool} no longer reports {_name(proof)}.",
        )
    else:
        cause, why = (
            Cause.FIXED,
            f"The file has changed, and {proof.tool} no longer reports {_name(proof)} there.",
        )
    return Outcome(verdict=Verdict.GONE, cause=cause, why=why, carried=carried)


def carry_on(trace: Trace, sources: Sources) -> Outcome:
    """Without a new report. One on these very bytes counts, on any branch; else one on the same code."""
    proof, reports = trace.proof, trace.reports
    for each in (*reports, *reversed(trace.everywhere)):
        if each.cause in _BY_REPORT and each.file == trace.file:
            return _carried(trace, each, Cause(each.cause), each.silenced)
    # An uncommitted edit that a report saw may have been taken back since.
    for each in reports[: 1 if reports and reports[0].id else 2]:
        if trace.has_code_of(each):
            comment = sources.silencing(proof, each, trace.seen)
            return _carried(trace, each, Cause.UNCHANGED, each.silenced if comment is None else comment)
    why = f"Its code has changed, and no report of {proof.tool} covers the new version yet."
    return Outcome(verdict=Verdict.UNKNOWN, cause=Cause.UNREPORTED, why=why, carried=True)


def _carried(trace: Trace, source: Observed, cause: Cause, silenced: bool) -> Outcome:
    proof = trace.proof
    if source.cause in _CLOSING:
        return _gone(trace, carried=True)  # A closure that was withheld is weighed again.
    if source.cause == Cause.ABSENT:
        why = _absent(proof, "no change to its code explains that").why
        return Outcome(verdict=Verdict.UNKNOWN, cause=Cause.ABSENT, why=why, carried=True)
    why = f"{proof.tool} reported {_name(proof)} on this code, which has not changed since."
    return Outcome(
        verdict=Verdict.HOLDS, cause=cause, why=why, silenced=silenced, memo=source.memo, carried=True
    )
