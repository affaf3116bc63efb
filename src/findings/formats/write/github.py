"""Findings as GitHub's workflow commands, which a job turns into annotations."""

from collections import Counter
from collections.abc import Sequence

from findings.formats.write.markdown import statement
from findings.model.finding import Finding, is_quiet
from findings.model.vocabulary import ACTIVE, Severity, State
from findings.text.printable import counted, one_line, printable

SHOWN_PER_LEVEL = 10
"""GitHub shows this many annotations of each level for a step. The rest only reach the log."""
_PART_LENGTH = 1200
"""A message has two parts, and must stay under GitHub's limit of 4,096 characters."""
_DATA = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_MESSAGE = str.maketrans(_DATA)
_IN_PROPERTY = str.maketrans(_DATA | {":": "%3A", ",": "%2C"})


def render(findings: Sequence[Finding]) -> str:
    """The findings that need action, in the given order."""
    active = [each for each in findings if each.state in ACTIVE]
    listed = [each for each in active if not is_quiet(each)]
    lines = list(map(_annotation, listed))
    levels = Counter(map(_level, listed))
    if hidden := sum(max(count - SHOWN_PER_LEVEL, 0) for count in levels.values()):
        lines.append(
            f"GitHub shows {SHOWN_PER_LEVEL} annotations a level, so {hidden:,} are only in this log."
        )
    if len(listed) < len(active):
        lines.append(f"Not annotated: {counted(len(active) - len(listed), 'finding')} of the baseline.")
    return "\n".join(lines)


def _level(finding: Finding) -> str:
    if finding.state is State.REAPPEARED or finding.severity.rank >= Severity.HIGH.rank:
        return "error"
    return "warning" if finding.severity is Severity.MEDIUM else "notice"


def _annotation(finding: Finding) -> str:
    properties: dict[str, object] = {}
    if place := finding.location:
        properties = {"file": place.path, "line": place.start_line, "endLine": place.end_line}
    properties["title"] = one_line(f"{finding.id} {finding.state}: {statement(finding)}", 250)
    listed = ",".join(
        f"{key}={printable(str(each)).translate(_IN_PROPERTY)}" for key, each in properties.items()
    )
    message = "\n".join(printable(part)[:_PART_LENGTH] for part in (finding.condition, finding.why))
    return f"::{_level(finding)} {listed}::{message.translate(_IN_MESSAGE)}"
