"""Findings as GitLab's Code Quality report."""

from collections.abc import Sequence

from findings.formats.write.markdown import statement
from findings.model.finding import Finding, urgency
from findings.model.vocabulary import ACTIVE, Severity
from findings.text.printable import ascii_json, one_line

_SEVERITIES = {
    Severity.INFO: "info",
    Severity.LOW: "minor",
    Severity.MEDIUM: "major",
    Severity.HIGH: "critical",
    Severity.CRITICAL: "blocker",
}


def render(findings: Sequence[Finding]) -> str:
    """The findings that need action. GitLab compares reports by fingerprint, so that is the stable id."""
    active = sorted((each for each in findings if each.state in ACTIVE), key=urgency)
    return ascii_json(list(map(_issue, active)))


def _issue(finding: Finding) -> dict[str, object]:
    # GitLab refuses the whole report for one entry without a place.
    place = finding.location
    path, first, last = (place.path, place.start_line, place.end_line) if place else (".", 1, 1)
    return {
        "description": one_line(
            f"{one_line(statement(finding), 1000)} ({finding.id}, {finding.state}) {finding.why}", 1400
        ),
        "check_name": finding.proof.rule_id or finding.category or finding.proof.kind,
        "fingerprint": finding.id,
        "severity": _SEVERITIES[finding.severity],
        "location": {"path": path, "lines": {"begin": first, "end": last}},
    }
