"""Which proofs may close findings without a person."""

from typing import Annotated

from msgspec import Meta

from findings.config.section import Section
from findings.model.vocabulary import Severity


class AutonomyConfig(Section, frozen=True, kw_only=True):
    min_closures: Annotated[int, Meta(ge=1)] = 10
    """A class of proofs with fewer closures is not judged yet, and may close findings."""
    min_stood: Annotated[float, Meta(ge=0, le=1)] = 0.9
    window: Annotated[int, Meta(ge=1)] = 20
    """How many of the latest closures are counted."""
    review_classes: tuple[str, ...] = ()
    trusted_classes: tuple[str, ...] = ()
    review_severities: tuple[Severity, ...] = ()
    """Findings of these severities wait for a review, even in a trusted class."""

    def __post_init__(self) -> None:
        if both := sorted(set(self.review_classes) & set(self.trusted_classes)):
            raise ValueError(f"`review_classes` and `trusted_classes` both name {both[0]}")
