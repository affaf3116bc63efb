"""Results of the memory as lines of text."""

from collections.abc import Iterator

from findings.actions.remember.search_results import SearchResult
from findings.cli.lines import INDENT, state_label
from findings.cli.terminal import styled
from findings.model.memory import Kind
from findings.text.printable import one_line

_LONGEST_TEXT = 600


def result_lines(result: SearchResult, *, scored: bool = False) -> Iterator[str]:
    parts = [styled(result.id, bold=True), styled(result.kind, "cyan")]
    parts += [f"{result.score:.2f}"] if scored else []
    parts += [state_label(result.state) if result.state else styled(result.tier)]
    parts += [styled(one_line(str(result.location)))] if result.location else []
    recorded = "recorded by " if result.kind is Kind.FACT else ""
    parts += [styled(f"{recorded}{one_line(result.agent)}, {result.at[:10]}", dim=True)]
    parts += [styled("[history: its code has changed since]", "yellow")] if result.history else []
    parts += [styled("[below the threshold]", "yellow")] if result.weak else []
    yield "  ".join(parts)
    yield INDENT + styled(one_line(result.text, _LONGEST_TEXT))
