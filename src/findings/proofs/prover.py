"""The interface that each kind of proof implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from typing import TYPE_CHECKING, ClassVar, Generic, Protocol, TypeVar

from msgspec import Struct

from findings.config.config import Config
from findings.model.bodies import Bodies, Ref
from findings.model.cache import Cache
from findings.model.cause import Cause
from findings.model.events import Observed, Reviewed
from findings.model.status import FindingStatus
from findings.model.tree import Tree
from findings.model.vocabulary import Severity, Verdict
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding, observed_version
from findings.repo.checkout import Checkout

if TYPE_CHECKING:
    from findings.anchors.locator import Locator
    from findings.proofs.grounds import GroundsReader
    from findings.rules.book import RuleBook
    from findings.rules.definition import Rule
    from findings.rules.engine import Engine

P = TypeVar("P")

Progress = Callable[[str, int, int], None]
"""Is told what is being done, how much of it is finished, and how much there is."""


class ProofContext(Protocol):
    """The version of the code that a prover looks at, and the tools that read it."""

    @property
    def checkout(self) -> Checkout: ...
    @property
    def tree(self) -> Tree: ...
    @property
    def config(self) -> Config: ...
    @property
    def bodies(self) -> Bodies: ...
    @property
    def cache(self) -> Cache: ...
    @property
    def locator(self) -> Locator: ...
    @property
    def rules(self) -> RuleBook: ...
    @property
    def engine(self) -> Engine: ...
    @property
    def grounds(self) -> GroundsReader: ...
    @property
    def now(self) -> datetime: ...
    @property
    def progress(self) -> Progress: ...

    def trusts(self, command: str) -> bool: ...


class MayRun(Struct, frozen=True, kw_only=True):
    """Permission to run commands. A prover that is not given one executes none of the checkout's code."""

    typed: Sequence[str] = ()
    """Commands that the user has just typed, and so trusts."""
    jobs: int | None = None


class Prover(ABC, Generic[P]):
    """Gives verdicts for one kind of proof. In doubt it answers `unknown`."""

    outranks_agents: ClassVar[bool] = False
    """Whether its verdict stands against an agent's review."""
    remembers_uncommitted: ClassVar[bool] = False
    """Whether the memo of a provisional observation is still true after the code has changed again."""

    def __init__(self, context: ProofContext) -> None:
        self.context = context

    @abstractmethod
    def validate(self, proof: P, path: str | None) -> P:
        """Returns the proof as it will be stored, or raises. `path` is the file of the finding."""

    @abstractmethod
    def prove(self, findings: Sequence[LocatedFinding], may_run: MayRun | None) -> list[Outcome]:
        """An outcome for each finding, in order. None of them has a `deciding_review`."""

    @abstractmethod
    def has_same_evidence(self, status: FindingStatus, last: Observed) -> bool:
        """Whether `prove` would repeat the last observation, given that the finding's file is unchanged."""

    @abstractmethod
    def next_step(self, proof: P, finding: str) -> str:
        """A sentence that says what would resolve the open finding with that id."""

    def deciding_review(self, finding: LocatedFinding) -> Reviewed | None:
        """The review that gives the verdict in place of the proof: the last one of this very version."""
        return self.last_review(finding.status, finding.version) if finding.status.reviews else None

    def last_review(self, status: FindingStatus, version: str) -> Reviewed | None:
        for review in reversed(status.reviews):
            if review.version == version and not (review.by_agent and self.outranks_agents):
                return review
        return None

    def is_current(self, status: FindingStatus, last: Observed) -> bool:
        """Whether a run would repeat the last observation, given that the finding's file is unchanged."""
        if status.reviews or last.review:
            review = self.last_review(status, observed_version(status, last))
            if review or last.review:
                return review is not None and review.id == last.review
        return self.has_same_evidence(status, last)

    def basis(self, proof: P) -> str:
        """A digest of the definitions that the proof refers to. A change makes it run again."""
        return ""

    def working_ahead(self, due: Sequence[tuple[P, str | None]]) -> AbstractContextManager[None]:
        """Starts work for `prove` while code is located. Each proof comes with its finding's last path."""
        return nullcontext()

    def grounds(self, finding: LocatedFinding) -> Ref | None:
        """A body to store with a review or a report, by which later runs tell whether it still applies."""
        return None

    def rule(self, proof: P, path: str) -> Rule | None:
        """The rule whose match in that file decides the proof, for an editor to run on unsaved text."""
        return None

    def defaults(self, proof: P) -> tuple[Severity | None, str | None]:
        """The severity and the category for a finding whose reporter gives none."""
        return None, None

    def refuses(self, finding: LocatedFinding, outcome: Outcome) -> bool:
        """Whether this outcome of a newly given proof shows that it does not fit the finding."""
        return False

    def is_news(self, new: Observed, last: Observed) -> bool:
        """Whether an observation must be kept although its verdict and its place repeat the last one."""
        return False

    def uncommitted_inputs(self, finding: LocatedFinding, observed: Observed) -> Iterable[str]:
        """Uncommitted files, besides the finding's own, that the verdict rests on."""
        return ()

    def searches_tree(self, observed: Observed) -> bool:
        """Whether the verdict rests on not having found something in the other files."""
        return observed.anchor is None


def reviewed(review: Reviewed) -> Outcome:
    # The reviewer's name is added when the reason is shown, so that findings can share this text's body.
    said = "is gone" if review.verdict is Verdict.GONE else "holds"
    why = f"A review found that the condition {said} in this version of the code."
    return Outcome(verdict=review.verdict, cause=Cause.REVIEWED, why=why, review=review, carried=True)
