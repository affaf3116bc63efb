"""Which proofs may close findings without a person."""

from findings.config.section import Section
from findings.model.vocabulary import Severity


class AutonomyConfig(Section, frozen=True, kw_only=True):
    review_severities: tuple[Severity, ...] = ()
