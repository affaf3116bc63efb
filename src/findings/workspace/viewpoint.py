"""Gives the visibility rules of the model what they need to know about a checkout."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Protocol, cast

from findings.config.config import Config
from findings.model.anchor import Anchor, Sighting
from findings.model.bodies import Ref
from findings.model.events import Observed
from findings.model.proof import AnyProof
from findings.model.provenance import UNKNOWN_PROVENANCE, Provenance
from findings.model.record import FindingRecord
from findings.model.status import FindingStatus
from findings.model.visibility import CodeSearch, Viewpoint
from findings.model.vocabulary import Verdict
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import Prover
from findings.repo.ancestry import GitAncestry
from findings.repo.checkout import Checkout
from findings.store.store import Store

if TYPE_CHECKING:
    from findings.anchors.locator import Locator
    from findings.workspace.joining import Joiner
    from findings.workspace.joining_memo import FruitlessSearches


class SnapshotParts(Protocol):
    """The parts of a snapshot that decide which findings it sees."""

    @property
    def checkout(self) -> Checkout: ...
    @property
    def store(self) -> Store: ...
    @property
    def config(self) -> Config: ...
    @property
    def locator(self) -> Locator: ...
    @property
    def work_tree(self) -> str: ...
    @property
    def proof(self) -> Callable[[Ref], AnyProof]: ...

    def prover(self, proof: AnyProof) -> Prover[Any]: ...


class _OnDemand:
    """Makes an object when it is first used. Most commands search no code, and so import no matcher."""

    def __init__(self, make: Callable[[], object]) -> None:
        self._make = make

    def __getattr__(self, name: str) -> object:
        return getattr(self._make(), name)


class Viewpoints:
    """Makes the viewpoints of one snapshot. They share what has been searched for."""

    def __init__(self, snapshot: SnapshotParts) -> None:
        self._snapshot = snapshot
        self._checkout = snapshot.checkout
        self._read_provenance = cache(lambda ref: snapshot.store.bodies.get(ref, Provenance))

    @contextmanager
    def asking_about(self, commits: Iterable[str | None]) -> Iterator[Viewpoint]:
        """Yields a viewpoint that can answer for these commits, and for those of provisional observations."""
        snapshot, checkout = self._snapshot, self._checkout
        uncommitted = snapshot.store.provisional_everywhere() if checkout.is_work_tree else {}
        named = dict.fromkeys([*commits, *(each.commit for seen in uncommitted.values() for each in seen)])
        repo = checkout.objects.deepened.repo
        yield Viewpoint(
            ancestry=GitAncestry(repo, checkout.head, checkout.branch, filter(None, named)),
            code=cast(CodeSearch, _OnDemand(lambda: self._joiner)),
            provenance=self._provenance,
            uncommitted=lambda finding: uncommitted.get(finding, ()),
            default_branches=lambda: self._default_branches,
            branch=checkout.branch,
            clone=snapshot.store.clone,
            work_tree=snapshot.work_tree,
            pull_request=checkout.pull_request,
        )
        if "_fruitless" in vars(self):
            self._fruitless.save()

    @cached_property
    def _fruitless(self) -> FruitlessSearches:
        from findings.workspace.joining_memo import FruitlessSearches

        return FruitlessSearches(self._checkout, self._snapshot.store.cache)

    @cached_property
    def _joiner(self) -> Joiner:
        from findings.workspace.joining import Joiner
        from findings.workspace.joining_code import CodeComparer

        snapshot, checkout = self._snapshot, self._checkout
        code = CodeComparer(snapshot.store.bodies, checkout.objects.deepened)
        return Joiner(checkout, snapshot.locator, code, self._fruitless, self._provenance, self._matches)

    def _provenance(self, observed: Observed) -> Provenance:
        return self._read_provenance(observed.provenance) or UNKNOWN_PROVENANCE

    def _matches(self, record: FindingRecord, anchor: Anchor) -> bool:
        """Whether the finding's proof is a match that we can check ourselves, and matches at that place."""
        proof = self._snapshot.proof(record.proof)
        if not proof.flags_a_match or proof.reported_by:
            return False
        status = FindingStatus(record=record)
        finding = LocatedFinding(status=status, proof=proof, sighting=Sighting(anchor=anchor), held=anchor)
        [outcome] = self._snapshot.prover(proof).prove([finding], None)
        return outcome.verdict is Verdict.HOLDS

    @cached_property
    def _default_branches(self) -> frozenset[str]:
        name = self._snapshot.config.default_branch or self._checkout.default_branch
        return frozenset([name] if name else ["main", "master"])
