"""Marks as the protocol's diagnostics, hovers and code actions."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from lsprotocol import types

from findings.lsp.buffer import Shown
from findings.model.anchor import Location
from findings.model.finding import ChangedBy, Finding
from findings.model.vocabulary import Reason, Severity, State, Verdict
from findings.text.printable import one_line

CountUnits = Callable[[str], int]
"""The length of a text in the units in which the editor counts columns."""

_SEVERITIES = {
    Severity.CRITICAL: types.DiagnosticSeverity.Error,
    Severity.HIGH: types.DiagnosticSeverity.Error,
    Severity.MEDIUM: types.DiagnosticSeverity.Warning,
    Severity.LOW: types.DiagnosticSeverity.Information,
    Severity.INFO: types.DiagnosticSeverity.Hint,
}
_LONGEST_TEXT = 2000


def range_of(shown: Shown, lines: Sequence[str], units: CountUnits) -> types.Range:
    first, last = (min(line, len(lines)) - 1 for line in shown.lines)
    start, end = shown.columns or (len(lines[first]) - len(lines[first].lstrip()), len(lines[last].rstrip()))
    return types.Range(
        types.Position(first, units(lines[first][:start])), types.Position(last, units(lines[last][:end]))
    )


def diagnostic(shown: Shown, where: types.Range, root: Path, fix: ChangedBy | None) -> types.Diagnostic:
    finding = shown.mark.finding
    message, severity = one_line(finding.condition, _LONGEST_TEXT), _SEVERITIES[finding.severity]
    if shown.undoes_fix:
        commit = f" of {fix.commit[:7]} ({one_line(fix.subject)})" if fix else ""
        message = f"This undoes the fix{commit}: {message}"
        severity = min(severity, types.DiagnosticSeverity.Warning)
    elif finding.state is State.PENDING:
        message = f"Needs a review: {message}"
    others = finding.also if shown.mark.is_first_place else filter(None, [finding.location])
    return types.Diagnostic(
        range=where,
        message=message,
        severity=severity,
        code=finding.id,
        source="findings",
        related_information=[_related(place, root) for place in others] or None,
        data={"state": finding.state.value, "severity": finding.severity.value},
    )


def _related(place: Location, root: Path) -> types.DiagnosticRelatedInformation:
    lines = types.Range(types.Position(place.start_line - 1, 0), types.Position(place.end_line, 0))
    message = f"Another place of this finding{f': {place.symbol}' if place.symbol else ''}"
    return types.DiagnosticRelatedInformation(types.Location((root / place.path).as_uri(), lines), message)


def hover_text(shown: Shown, fix: ChangedBy | None) -> str:
    """Plain text, so that nothing in users' words becomes a link or an image."""
    finding, change = shown.mark.finding, shown.mark.last_change
    state = State.REAPPEARED if shown.undoes_fix else finding.state
    why = finding.why if state is finding.state else "It was resolved, and this text brings its code back."
    paragraphs = [f"{finding.id}: {state}, {finding.severity}", finding.condition, why]
    if fix and shown.undoes_fix:
        paragraphs.append(f"Fixed by {fix.commit[:7]} {fix.subject} ({fix.author}).")
    if change:
        commit = f" at {change.commit[:7]}" if change.commit else ""
        paragraphs.append(f"Last change, {change.at[:10]}{commit}: {change.text}")
    return "\n\n".join(one_line(each, _LONGEST_TEXT) for each in paragraphs)


def decisions(finding: Finding, uri: str) -> Iterator[types.Command]:
    if finding.state is State.DISMISSED:
        return
    if finding.state is not State.RESOLVED:
        yield command(f"{finding.id}: I believe this is fixed (address)", "findings.address", uri, finding.id)
        for verdict, words in ((Verdict.HOLDS, "it still holds"), (Verdict.GONE, "it is gone")):
            yield command(f"{finding.id}: review, {words}", "findings.review", uri, finding.id, verdict.value)
    for reason in Reason:
        yield command(f"{finding.id}: dismiss as {reason}", "findings.dismiss", uri, finding.id, reason.value)


def command(title: str, name: str, *arguments: object) -> types.Command:
    return types.Command(title, name, arguments=list(arguments))


def as_actions(
    commands: Sequence[types.Command], client: types.ClientCapabilities
) -> Sequence[types.Command | types.CodeAction]:
    """An editor that does not say that it knows code actions with a kind gets bare commands."""
    support = client.text_document.code_action if client.text_document else None
    if support is None or support.code_action_literal_support is None:
        return commands
    return [types.CodeAction(each.title, types.CodeActionKind.QuickFix, command=each) for each in commands]
