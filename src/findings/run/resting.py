"""Keeps the findings that need no work out of a run, without reading their events.

`skip.is_current` decides which those are. It is given a stand-in for the snapshot that notes what it
reads, and the saved projection keeps its answer until one of those inputs changes.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, cast

from findings.model.bodies import Ref
from findings.model.proof import AnyProof
from findings.model.stale import has_stale_dismissal
from findings.model.status import FindingStatus
from findings.model.vocabulary import State
from findings.proofs.prover import ProofContext, Prover
from findings.proofs.registry import PROVERS
from findings.run.pipeline import match_key
from findings.run.skip import is_current
from findings.workspace.catch_up import PORTION, CaughtUp
from findings.workspace.changes import Update
from findings.workspace.saved_projection import Input, Rest, number_of
from findings.workspace.snapshot import Snapshot


def sort_out(snapshot: Snapshot) -> CaughtUp:
    """Reads the findings that may need work, and saves for the next run which of them need none."""
    return snapshot.findings.caught_up(_SkipRule(snapshot))


def prepare_next_run(snapshot: Snapshot, written: int) -> None:
    """After a write about many findings, spares the next run their reading. A hook may be waiting for it."""
    if written > 2 * PORTION:
        sort_out(snapshot)


class RestingFindings:
    """The findings of a run that are known to need no work."""

    def __init__(self, snapshot: Snapshot, caught_up: CaughtUp, is_wanted: Callable[[str], bool]) -> None:
        self._snapshot = snapshot
        self._caught_up = caught_up
        saved = (each for findings in caught_up.saved.values() for each in findings)
        self._findings = [(each, each.rest) for each in saved if each.rest and is_wanted(each.id)]

    def take(self, others: Sequence[Update], is_needed: Callable[[Rest], bool]) -> list[Update]:
        """Takes out the needed findings, and those that may be duplicates of each other or of the others."""
        matches = Counter([rest.match for _, rest in self._findings])
        matches.update(_match_number(self._snapshot, update.after) for update in others)
        contested = {match for match, count in matches.items() if count > 1 and match is not None}
        taken, left = [], []
        for finding, rest in self._findings:
            if rest.match in contested or is_needed(rest):
                taken.append(finding)
            else:
                left.append((finding, rest))
        self._findings = left
        return [Update(status, status) for status in self._caught_up.abridged(taken)]

    def states(self) -> list[State]:
        """The state of each finding that was not taken out."""
        return [rest.state for _, rest in self._findings]


def _match_number(snapshot: Snapshot, status: FindingStatus) -> int | None:
    key = match_key(snapshot, status)
    return None if key is None else number_of(key)


class _SkipRule:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._noting = _NotingSnapshot(snapshot)

    def prepare(self) -> None:
        self._snapshot.checkout.finish_listing()

    def rest(self, status: FindingStatus) -> tuple[Rest, Collection[Input]] | None:
        snapshot, record, inputs = self._snapshot, status.record, self._noting.inputs
        proof = snapshot.proof(record.proof)
        if proof.runs or not proof.is_supported:
            return None
        inputs.clear()
        try:
            if not is_current(cast(Snapshot, self._noting), status):
                return None
        except _CannotNoteError:
            return None
        if record.dismissal and record.dismissal.until:
            inputs["past", record.dismissal.until] = None
        today = snapshot.today
        rest = Rest(status.state(today), has_stale_dismissal(status, today), _match_number(snapshot, status))
        return rest, list(inputs)

    def value(self, of: Input) -> str:
        snapshot = self._snapshot
        match of:
            case ("file", path):
                return snapshot.tree.blobs.get(path, "")
            case ("basis", proof):
                return snapshot.basis(proof)
            case ("watched", *patterns):
                return snapshot.watched(tuple(patterns))
            case ("past", day):
                return str(snapshot.today.isoformat() > day)
        raise ValueError(of)


class _CannotNoteError(Exception):
    """The answer depends on more than a few named inputs, so it has to be worked out on every run."""


class _NotingBlobs(Mapping[str, str]):
    def __init__(self, snapshot: Snapshot, inputs: dict[Input, None]) -> None:
        self._snapshot = snapshot
        self._inputs = inputs

    def __getitem__(self, path: str) -> str:
        self._inputs["file", path] = None
        return self._snapshot.tree.blobs[path]

    def __iter__(self) -> Iterator[str]:
        raise _CannotNoteError

    def __len__(self) -> int:
        raise _CannotNoteError


class _NotingTree:
    def __init__(self, snapshot: Snapshot, inputs: dict[Input, None]) -> None:
        self.blobs = _NotingBlobs(snapshot, inputs)

    def read(self, path: str) -> bytes | None:
        raise _CannotNoteError


class _NotingSnapshot:
    """Offers the parts of a snapshot whose use can be noted, or that never change, and refuses the others."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.inputs: dict[Input, None] = {}
        self.tree = _NotingTree(snapshot, self.inputs)
        self.bodies, self.cache, self.proof = snapshot.bodies, snapshot.cache, snapshot.proof
        self.today = snapshot.today
        """It only serves to tell whether a dismissal has expired, which `_SkipRule` notes itself."""
        self._snapshot = snapshot
        self._provers = {kind: make(cast(ProofContext, self)) for kind, make in PROVERS.items()}

    def prover(self, proof: AnyProof) -> Prover[Any]:
        return self._provers[type(proof)]

    def basis(self, proof: Ref) -> str:
        # The kinds of proof that have no basis never get one.
        if basis := self._snapshot.basis(proof):
            self.inputs["basis", proof] = None
        return basis

    def watched(self, patterns: tuple[str, ...]) -> str:
        if patterns:
            self.inputs[("watched", *patterns)] = None
        return self._snapshot.watched(patterns)

    def __getattr__(self, name: str) -> object:
        raise _CannotNoteError
