"""Gives the visibility rules of the model what they need to know about a checkout."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

from findings.anchors.locator import Locator
from findings.config.config import Config
from findings.model.anchor import Anchor
from findings.model.bodies import Ref
from findings.model.proof import AnyProof
from findings.model.tree import Tree
from findings.model.visibility import Viewpoint
from findings.proofs.prover import Prover
from findings.repo.ancestry import GitAncestry
from findings.repo.checkout import Checkout
from findings.store.store import Store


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


def viewpoint_of(
    checkout: Checkout,
    config: Config,
    locator: Locator,
    clone: str,
    work_tree: str,
    commits: Iterable[str | None],
) -> Viewpoint:
    """The viewpoint can be asked about the given commits only."""
    named = filter(None, dict.fromkeys(commits))
    return Viewpoint(
        ancestry=GitAncestry(checkout.repo, checkout.head, checkout.branch, named),
        code=_CodeHere(checkout.tree, locator),
        head_time=checkout.head_time,
        clone=clone,
        work_tree=work_tree,
        branch=checkout.branch,
        pull_request=checkout.pull_request,
        shallow_defaults=_default_branches(checkout, config) if checkout.repo.shallow else frozenset(),
        on_merge_commit=checkout.on_merge_commit,
    )


def _default_branches(checkout: Checkout, config: Config) -> frozenset[str]:
    name = config.default_branch or checkout.default_branch
    return frozenset([name] if name else ["main", "master"])


class _CodeHere:
    def __init__(self, tree: Tree, locator: Locator) -> None:
        self._tree = tree
        self._locator = locator

    def has_version(self, anchor: Anchor) -> bool:
        return self.has_file(anchor.path, anchor.blob) or self._locator.find_version(anchor) is not None

    def has_flagged(self, anchor: Anchor) -> bool:
        return self._locator.find_flagged(anchor) is not None

    def has_file(self, path: str, blob: str) -> bool:
        return self._tree.blobs.get(path) == blob
