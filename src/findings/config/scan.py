"""How `scan` and `import` bring findings in."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Annotated

from msgspec import Meta

from findings.config.section import Section
from findings.model.vocabulary import Severity


class Scanner(Section, frozen=True, kw_only=True):
    """A tool that `scan` runs."""

    name: str
    command: str
    """It prints its report, or writes it to the file that `{report}` stands for."""
    covers: tuple[str, ...] = ("**",)
    """The files that it reads."""
    exit_codes: tuple[int, ...] = (0, 1)
    """The exit codes of a complete run."""
    timeout: Annotated[float, Meta(gt=0, le=86400)] = 900
    empty_is_clean: bool = False
    """For a tool that prints nothing when it finds nothing."""
    format: str | None = None
    """As `import --input-format`. With `lines`, standard error is read too."""


class ScanConfig(Section, frozen=True, kw_only=True):
    exclude: tuple[str, ...] = ()
    scanners: tuple[Scanner, ...] = ()
    severities: dict[str, dict[str, Severity]] = {}  # noqa: RUF012 (msgspec copies it)
    """By tool or `*`, and then by a glob of rule ids or by the tool's own level."""

    def severity(self, tool: str, rule: str, level: str) -> Severity | None:
        """The tool's own table comes first. In a table the longest fitting glob wins, then the level."""
        for table in self._tables(tool.lower()):
            globs = sorted(table, key=lambda key: (key != rule, -len(key)))
            fitting = [key for key in globs if key != "*" and fnmatchcase(rule.lower(), key.lower())]
            fitting += [key for key in table if key.lower() == level]
            fitting += [key for key in table if key == "*"]
            if fitting:
                return table[fitting[0]]
        return None

    def _tables(self, tool: str) -> Iterator[dict[str, Severity]]:
        names = tool, tool.partition(" ")[0], "*"
        return (table for name in names for key, table in self.severities.items() if key.lower() == name)
