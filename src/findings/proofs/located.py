"""A finding whose code has been looked for, ready for its proof."""

from typing import TypeVar

from msgspec import Struct

from findings.model.anchor import Anchor, FurtherPlace, Sighting
from findings.model.bodies import Bodies, Ref
from findings.model.events import Observed, Wording
from findings.model.ids import digest
from findings.model.proof import AnyProof
from findings.model.state import last_decided
from findings.model.status import FindingStatus
from findings.model.tree import Tree
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Claim

P = TypeVar("P")


class LocatedFinding(Struct, frozen=True, kw_only=True, gc=False):
    status: FindingStatus
    proof: AnyProof
    sighting: Sighting | None
    """None for a finding without an anchor."""
    held: Anchor | None
    """The code as it was when the finding last held."""
    held_commit: str | None = None
    also: tuple[FurtherPlace, ...] = ()
    """Its further places."""
    watched: str = ""
    basis: str = ""
    pin: str | None = None
    memo: Ref | None = None
    back: bool = False
    """The flagged code had left with the fix, and is here again."""

    @property
    def id(self) -> str:
        return self.status.record.id

    @property
    def anchor(self) -> Anchor | None:
        return self.sighting.anchor if self.sighting else None

    @property
    def seen(self) -> Anchor | None:
        """The flagged code or, if only that is lost, the symbol that held it."""
        return (self.sighting.anchor or self.sighting.remains) if self.sighting else None

    @property
    def version(self) -> str:
        return _version(self, self.status.record.proof)

    @property
    def code_changed(self) -> bool:
        """Whether the enclosing symbol has changed since the finding last held."""
        if self.held is None:
            return False
        return self.seen is None or self.seen.fingerprint != self.held.fingerprint

    def file(self, tree: Tree) -> tuple[str, str] | None:
        """The path and the blob of its file, as in `Observed.file`."""
        anchor = self.seen or self.held
        blob = tree.blobs.get(anchor.path) if anchor else None
        return (anchor.path, blob) if anchor and blob else None

    def condition(self, bodies: Bodies) -> str:
        """Empty if it was redacted."""
        wording = bodies.get(self.status.record.wording, Wording)
        return wording.condition if wording else ""

    def proof_as(self, kind: type[P]) -> P:
        """For a prover, which is only given findings of its own kind."""
        assert isinstance(self.proof, kind)
        return self.proof

    def claim(self, kind: type[P], bodies: Bodies, *, attaching: bool) -> Claim[P]:
        """What a rule or a test needs to know. `attaching` says that the proof has never run on it."""
        decided = last_decided(self.status.past)
        verdict = decided.verdict if decided else Verdict.HOLDS
        return Claim(
            finding=self.id,
            proof=self.proof_as(kind),
            condition=self.condition(bodies),
            verdict=None if attaching else verdict,
            sighting=self.sighting,
            held=self.held,
            held_commit=self.held_commit,
            memo=self.memo,
            failures=self.status.record.failures,
        )


def observed_version(status: FindingStatus, observed: Observed) -> str:
    """The `LocatedFinding.version` that the finding had when it was observed."""
    return _version(observed, status.record.proof)


def _version(finding: LocatedFinding | Observed, proof: Ref) -> str:
    """A digest of what a review is about: the code at each place, the watched files and the proof."""
    seen, held = finding.seen, finding.held
    code = seen.fingerprint if seen else held and f"lost {held.fingerprint}"
    further = ((place.anchor.fingerprint, place.lost) for place in finding.also)
    return digest(code, finding.watched, proof, finding.basis, *further)
