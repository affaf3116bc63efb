"""The summary of a branch, and its Markdown: a verdict, what needs action, and the rest folded away."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from findings.formats.write.markdown import Link, literal, relative_link, row, table_head, tally
from findings.model.finding import Finding
from findings.model.vocabulary import State
from findings.text.printable import one_line

_ADDRESS = re.compile(r" <[^<>]*@[^<>]*>")
_REPLIES = (
    "<sub>Reply with `/findings dismiss ID REASON note`, `/findings fixed ID`, "
    "`/findings review ID holds|gone` or `/findings reopen ID`.</sub>"
)


class Summary(Struct, frozen=True, kw_only=True):
    """With a base, each list holds only what the branch has to do with. The worst come first."""

    base: str | None
    failing: list[str]
    """The ids that fail the gate."""
    reappeared: list[Finding]
    new: list[Finding]
    waiting: list[Finding]
    """Pending, or with an agent's proposal."""
    open: list[Finding]
    resolved: list[Finding]
    dismissed: list[Finding]
    unchecked: list[Finding]
    """Their `why` says what kept them from being checked. They may be in another list too."""
    elsewhere: list[Finding]
    """They need action, but not because of this branch."""
    baseline: list[Finding]

    @property
    def findings(self) -> list[Finding]:
        """Those that are listed by their state."""
        return [*self.reappeared, *self.new, *self.waiting, *self.open, *self.resolved, *self.dismissed]


class SummarySection(Struct, frozen=True):
    title: str
    count: str
    """Its words in the verdict line."""
    findings: Sequence[Finding]
    folded: bool = False


def sections(summary: Summary) -> list[SummarySection]:
    still = "Still open in the files that this branch touches" if summary.base else "Open"
    every = (
        SummarySection("Reappeared", "reappeared", summary.reappeared),
        SummarySection("New", "new", summary.new),
        SummarySection("Waiting for a person", "waiting for a person", summary.waiting),
        SummarySection(still, "still open" if summary.base else "open", summary.open),
        SummarySection("Resolved", "resolved", summary.resolved, folded=True),
        SummarySection("Dismissed", "dismissed", summary.dismissed, folded=True),
        SummarySection("Not checked", "not checked", summary.unchecked, folded=True),
    )
    return [section for section in every if section.findings]


def verdict(summary: Summary) -> str:
    """One line of plain text."""
    counts = ", ".join(f"{len(section.findings):,} {section.count}" for section in sections(summary))
    if summary.failing:
        return f"The gate fails: {counts}"
    if counts:
        return f"The gate passes: {counts}"
    return f"The gate passes: no findings {'on this branch' if summary.base else 'to list'}"


def render(
    summary: Summary, link: Link = relative_link, *, max_bytes: int | None = None, replies: bool = False
) -> str:
    """Within `max_bytes` it keeps the worst rows, and counts the rest. `replies` says how to answer."""
    parts = sections(summary)
    failing = set(summary.failing)
    rows = {
        (at, finding.id): row(finding, link, why=_why(section, finding, summary, failing))
        for at, section in enumerate(parts)
        for finding in section.findings
    }

    def page(kept: Mapping[tuple[int, str], str]) -> str:
        blocks = [f"### {_icon(summary)} {verdict(summary)}"]
        for at, section in enumerate(parts):
            shown = [kept[key] for each in section.findings if (key := (at, each.id)) in kept]
            blocks += _blocks(section, shown)
        return "\n\n".join([*blocks, *_footer(summary), *[_REPLIES] * (replies and bool(parts))])

    whole = page(rows)
    if max_bytes is None or len(whole.encode()) <= max_bytes:
        return whole
    heads = len(parts) * (len("\n".join(table_head())) + 2)
    room = max_bytes - len(page({}).encode()) - heads
    kept = {}
    for key in _worst_first(parts, failing):
        if (room := room - len(rows[key].encode()) - 1) < 0:
            break
        kept[key] = rows[key]
    return page(kept)


def _icon(summary: Summary) -> str:
    if summary.failing:
        return "❌"
    return "⚠️" if summary.reappeared or summary.new or summary.waiting or summary.unchecked else "✅"


def _worst_first(parts: list[SummarySection], failing: set[str]) -> list[tuple[int, str]]:
    ranks = {
        (at, each.id): (
            section.folded,
            each.state is not State.REAPPEARED,
            each.id not in failing,
            -each.severity.rank,
        )
        for at, section in enumerate(parts)
        for each in section.findings
    }
    return sorted(ranks, key=ranks.__getitem__)


def _why(section: SummarySection, finding: Finding, summary: Summary, failing: set[str]) -> str:
    why = finding.why
    if section.findings is summary.resolved:
        why = f"{one_line(why, 200)} Proof: {finding.proof.describe()}"
    elif proposal := finding.proposal:
        why = f"{proposal.by} proposes `{proposal.reason or proposal.verdict}`. {proposal.note or why}"
    elif not section.folded and finding.id in failing and section.findings is not summary.reappeared:
        why = f"It fails the gate. {why}"
    # A comment reaches more readers than the commits do, and a name says enough.
    return _ADDRESS.sub("", why)


def _blocks(section: SummarySection, rows: list[str]) -> Iterator[str]:
    total = len(section.findings)
    title = f"{section.title} ({total:,})"
    yield f"<details><summary>{title}</summary>" if section.folded else f"#### {title}"
    if rows:
        yield "\n".join([*table_head(), *rows])
    if len(rows) < total:
        yield f"… and {total - len(rows):,} more that did not fit; `findings summary` prints them all."
    if section.folded:
        yield "</details>"


def _footer(summary: Summary) -> Iterator[str]:
    if summary.elsewhere:
        base = literal(one_line(summary.base or "", 100))
        yield f"Elsewhere, and the same on {base}: {tally(each.state for each in summary.elsewhere)}."
    if summary.baseline:
        yield f"Baseline: {tally(each.state for each in summary.baseline)}."
