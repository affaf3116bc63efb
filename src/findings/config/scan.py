"""How `scan` and `import` bring findings in."""

from findings.config.section import Section


class ScanConfig(Section, frozen=True, kw_only=True):
    pass
