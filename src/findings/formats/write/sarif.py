"""Writes findings as SARIF 2.1.0."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from findings.model.anchor import Location
from findings.model.finding import Finding
from findings.model.vocabulary import Severity, State
from findings.text.printable import ascii_json

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
LEVELS = {
    Severity.INFO: "note",
    Severity.LOW: "note",
    Severity.MEDIUM: "warning",
    Severity.HIGH: "error",
    Severity.CRITICAL: "error",
}

_Json = dict[str, Any]


def render(findings: Sequence[Finding]) -> str:
    rules: dict[str, Finding] = {}
    for finding in findings:
        rules.setdefault(_rule_id(finding), finding)
    indexes = {rule: at for at, rule in enumerate(rules)}
    driver = {
        "name": "findings",
        "version": version("review-findings"),
        "rules": [{"id": rule, "shortDescription": {"text": first.title}} for rule, first in rules.items()],
    }
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, indexes[_rule_id(finding)]) for finding in findings],
    }
    return ascii_json({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule_id(finding: Finding) -> str:
    """A finding without a named rule is a rule of its own: viewers show the rule's text as the title."""
    return finding.proof.qualified_rule_id or finding.id


def _result(finding: Finding, rule_index: int) -> _Json:
    resolved = finding.state is State.RESOLVED
    return {
        "ruleId": _rule_id(finding),
        "ruleIndex": rule_index,
        "kind": "pass" if resolved else "fail",
        "level": "none" if resolved else LEVELS[finding.severity],
        "message": {"text": finding.condition},
        "locations": [_location(finding.location)],
        # GitHub follows an alert by this key alone, and our id outlasts any change of the line.
        "partialFingerprints": {"primaryLocationLineHash": finding.id, "findingId/v1": finding.id},
        "suppressions": _suppressions(finding),
        "properties": {
            "id": finding.id,
            "state": finding.state,
            "verdict": finding.verdict,
            "why": finding.why,
            "severity": finding.severity,
            "agent": finding.agent,
            "baseline": finding.baseline,
            "provisional": finding.provisional,
            "tags": list(dict.fromkeys(finding.tags)),
        },
    }


def _location(place: Location | None) -> _Json:
    # GitHub rejects the whole file if one result has no location, so the repository's root stands in.
    if place is None:
        root = {"uri": ".", "uriBaseId": "%SRCROOT%"}
        return {"physicalLocation": {"artifactLocation": root, "region": {"startLine": 1}}}
    physical = {
        "artifactLocation": {"uri": quote(place.path), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": place.start_line, "endLine": place.end_line},
    }
    logical = {"logicalLocations": [{"fullyQualifiedName": place.symbol}]} if place.symbol else {}
    return {"physicalLocation": physical, **logical}


def _suppressions(finding: Finding) -> list[_Json]:
    dismissal = finding.dismissal
    if dismissal is None:
        return []
    return [
        {
            "kind": "inSource" if dismissal.by == "source comment" else "external",
            "status": "accepted",
            "justification": f"{dismissal.reason}: {dismissal.note}" if dismissal.note else dismissal.reason,
        }
    ]
