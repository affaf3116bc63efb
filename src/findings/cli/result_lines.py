"""Results of the memory as lines of text."""

from collections.abc import Iterator

from findings.actions.remember.search_results import SearchResult
from findings.cli.lines import INDENT, state_label
from findings.cli.terminal import styled
from findings.model.memory import Kind
from findings.text.printable import one_line

_LONGEST_TEXT = 600
_MOST_WORDINGS = 5


def result_lines(result: SearchResult, *, scored: bool = False) -> Iterator[str]:
    parts = [styled(result.id, bold=True), styled(result.kind, "cyan")]
    if scored:
        parts.append(f"{result.score:.2f}")
    parts.append(state_label(result.state) if result.state else styled(result.tier))
    if result.location:
        parts.append(styled(one_line(str(result.location))))
    recorded = "recorded by " if result.kind is Kind.FACT else ""
    parts.append(styled(f"{recorded}{one_line(result.agent)}, {result.at[:10]}", dim=True))
    if result.history:
        parts.append(styled("[history: its code has changed since]", "yellow"))
    if result.weak:
        parts.append(styled("[below the threshold]", "yellow"))
    yield "  ".join(parts)
    yield INDENT + styled(one_line(result.text, _LONGEST_TEXT))
    for wording in result.wordings[:_MOST_WORDINGS]:
        yield INDENT + styled(f"Also reported as: {one_line(wording, _LONGEST_TEXT)}", dim=True)
