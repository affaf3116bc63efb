"""Findings as CSV, for a spreadsheet. `import` reads it back."""

import csv
import io
import re
from collections.abc import Sequence

import msgspec

from findings.model.finding import Finding
from findings.text.printable import printable

_HEADER = (
    "id state severity title condition path start_line end_line symbol rule category agent tags evidence "
    "verdict why dismissal created_at proof provisional"
)
_NOT_TEXT = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n]|\s*\d[\d\s.,:/%eE+-]*$|(?i:true|false)$)")
"""What a spreadsheet would take for a formula, a number or a date."""


def guarded(text: str) -> str:
    """A leading apostrophe marks a cell as text."""
    return f"'{text}" if _NOT_TEXT.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell) else cell


def render(findings: Sequence[Finding]) -> str:
    out = io.StringIO()
    out.write(_HEADER.replace(" ", ",") + "\n")
    # All text is quoted, so that a spreadsheet that splits at semicolons finds no new cell in it.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for finding in findings:
        writer.writerow(
            cell if isinstance(cell, int) else guarded(printable(cell or "")) for cell in _row(finding)
        )
    return out.getvalue().removesuffix("\n")


def _row(finding: Finding) -> list[str | int | None]:
    at = finding.location
    place = (at.path, at.start_line, at.end_line, at.symbol) if at else (None,) * 4
    return [
        finding.id,
        finding.state,
        finding.severity,
        finding.title,
        finding.condition,
        *place,
        finding.proof.rule_id,
        finding.category,
        finding.agent,
        ", ".join(finding.tags),
        finding.evidence,
        finding.verdict,
        finding.why,
        finding.dismissal.reason if finding.dismissal else None,
        finding.created_at,
        msgspec.json.encode(finding.proof).decode(),
        "yes" if finding.provisional else None,
    ]
