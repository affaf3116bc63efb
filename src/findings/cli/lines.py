"""Findings as lines of text. Plain strings, since a table of thousands of rows is slow to lay out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from findings.cli.terminal import styled
from findings.model.finding import Finding
from findings.model.vocabulary import Severity, State
from findings.text.printable import counted, one_line

STATE_COLOURS = {
    State.REAPPEARED: "red",
    State.PENDING: "yellow",
    State.OPEN: "cyan",
    State.RESOLVED: "green",
    State.DISMISSED: "magenta",
}
INDENT = "    "


def state_label(state: State) -> str:
    return styled(state, STATE_COLOURS[state], bold=state is State.REAPPEARED)


def place_of(finding: Finding) -> str:
    place = finding.location
    if place is None:
        return one_line(finding.proof.outside_target or "no place")
    return one_line(f"{place} {place.symbol}" if place.symbol else str(place))


def headline(finding: Finding, was: State | None = None) -> str:
    state = state_label(finding.state)
    if was and was is not finding.state:
        state = f"{styled(was, dim=True)} -> {state}"
    severe = finding.severity.rank >= Severity.HIGH.rank
    parts = [
        styled(finding.id, bold=True),
        state,
        styled(finding.severity, bold=severe),
        styled(place_of(finding)),
    ]
    return "  ".join([*parts, *(styled(f"[{mark}]", "yellow") for mark in marks(finding))])


def marks(finding: Finding) -> Iterator[str]:
    if finding.outdated:
        yield "changed since the last run"
    if finding.provisional:
        yield "provisional"
    if finding.nearby_change:
        yield "nearby change"
    if finding.unguarded:
        yield "unguarded"
    if finding.dismissal and finding.dismissal.stale:
        yield "stale"
    if finding.perhaps:
        yield f"perhaps the same as {finding.perhaps.id}"
    if finding.proposed_edit:
        yield f"{finding.proposed_edit.by} proposes an edit"
    if finding.proposal:
        yield f"{finding.proposal.by} proposes {finding.proposal.reason or finding.proposal.verdict}"


def finding_lines(finding: Finding, was: State | None = None, *, why: bool = True) -> Iterator[str]:
    yield headline(finding, was)
    yield INDENT + styled(one_line(finding.title))
    if why:
        yield INDENT + styled(one_line(finding.why), dim=True)


def each_with_why(findings: Iterable[Finding]) -> Iterator[str]:
    for finding in findings:
        yield from finding_lines(finding)


def decided_lines(findings: Sequence[Finding], *, dry_run: bool) -> Iterator[str]:
    """The outcome of a command that selects in bulk."""
    yield from each_with_why(findings)
    if not findings:
        yield "No finding matches that selection."
    elif dry_run:
        yield "This was a dry run; nothing was written."


def tally(findings: Iterable[Finding]) -> str:
    return state_counts(Counter(finding.state for finding in findings))


def state_counts(counts: Mapping[State, int]) -> str:
    """Such as "1 reappeared, 3 open"."""
    return ", ".join(f"{counts[state]:,} {state_label(state)}" for state in State if counts.get(state))


def elsewhere_line(count: int) -> str:
    """The last line of `list` and `revalidate`."""
    return f"Not in this checkout: {counted(count, 'finding')}. See `findings list --elsewhere`."
