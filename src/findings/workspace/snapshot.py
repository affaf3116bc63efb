"""One version of the code, with its findings and the tools that read it.

Each tool is imported when it is first used, because start-up is most of a small run.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from findings.config.config import Config
from findings.model import globs
from findings.model.bodies import Ref
from findings.model.cache import Cache
from findings.model.ids import digest
from findings.model.proof import AnyProof, decode_proof
from findings.model.tree import Tree
from findings.proofs.prover import Progress, Prover
from findings.repo.checkout import Checkout
from findings.store.bodies import StoredBodies
from findings.store.store import Store
from findings.workspace.projection import Projection

if TYPE_CHECKING:
    from findings.anchors.locator import Locator
    from findings.proofs.grounds import GroundsReader
    from findings.rules.book import RuleBook
    from findings.rules.engine import Engine


@dataclass(frozen=True, eq=False)
class Snapshot:
    checkout: Checkout
    store: Store
    config: Config
    now: datetime
    progress: Progress

    @cached_property
    def tree(self) -> Tree:
        return self.checkout.tree

    @cached_property
    def bodies(self) -> StoredBodies:
        return self.store.bodies

    @property
    def cache(self) -> Cache:
        return self.store.cache

    @cached_property
    def today(self) -> date:
        return self.now.date()

    @cached_property
    def work_tree(self) -> str:
        """The name under which this checkout's provisional observations are stored."""
        checkout, repo = self.checkout, self.checkout.repo
        place = os.path.relpath(repo.git_dir, repo.common_dir) if checkout.is_work_tree else checkout.head
        return digest(self.store.clone, place)

    @cached_property
    def findings(self) -> Projection:
        """The only way to read the state of findings."""
        return Projection.of(self, self.progress)

    @cached_property
    def locator(self) -> Locator:
        from findings.anchors.locator import Locator

        return Locator(self.tree, self.bodies, self.checkout.history)

    @cached_property
    def rules(self) -> RuleBook:
        from findings.rules.book import RuleBook

        rules = self.config.rules
        return RuleBook(self.tree, rules.folders, rules.aliases, rules.disabled, self.cache)

    @cached_property
    def engine(self) -> Engine:
        from findings.rules.engine import Engine

        return Engine(self.tree, self.cache)

    @cached_property
    def grounds(self) -> GroundsReader:
        from findings.proofs.grounds import GroundsReader

        return GroundsReader(self.checkout, self.bodies, self.cache, self.progress)

    @cached_property
    def proof(self) -> Callable[[Ref], AnyProof]:
        """Reads a stored proof."""
        return cache(lambda ref: decode_proof(self.bodies.raw(ref)))

    def prover(self, proof: AnyProof) -> Prover[Any]:
        return self._provers[type(proof)]

    @cached_property
    def _provers(self) -> dict[type, Prover[Any]]:
        from findings.proofs.registry import PROVERS

        return {kind: make(self) for kind, make in PROVERS.items()}

    @cached_property
    def basis(self) -> Callable[[Ref], str]:
        """Gives the `Prover.basis` of a stored proof."""
        return cache(lambda ref: self.prover(self.proof(ref)).basis(self.proof(ref)))

    @cached_property
    def watched(self) -> Callable[[tuple[str, ...]], str]:
        """Gives a digest of the files that the patterns name. Line ends don't count."""
        return cache(self._digest_watched)

    def _digest_watched(self, patterns: tuple[str, ...]) -> str:
        if not patterns:
            return ""
        paths = sorted(filter(globs.matcher(patterns), self.tree.blobs))
        return digest(*(digest(path, self.locator.source(path) or self.tree.blobs[path]) for path in paths))

    def trusts(self, command: str) -> bool:
        """Whether a test command was trusted in this clone, or is allowed by the config."""
        from findings.process.allow import allows

        return command in self.store.trusted_commands() or allows(self.config.proofs.allow, command)
