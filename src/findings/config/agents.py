"""What agents may decide without a person."""

from findings.config.section import Section


class AgentsConfig(Section, frozen=True, kw_only=True):
    pass
