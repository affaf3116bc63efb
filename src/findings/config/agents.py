"""What agents may decide without a person."""

from findings.config.section import Section
from findings.model.vocabulary import Severity


class AgentsConfig(Section, frozen=True, kw_only=True):
    may_dismiss: bool = False
    may_review: bool = False
    max_severity: Severity = Severity.CRITICAL
    """For a graver finding an agent can only propose, whatever the other two keys say."""
