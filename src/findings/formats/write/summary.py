"""The summary of a branch, and its Markdown: a verdict, what needs action, and the rest folded away."""

from collections.abc import Container, Iterator, Mapping, Sequence

from msgspec import Struct

from findings.formats.write.markdown import (
    Link,
    code_block,
    literal,
    prose,
    relative_link,
    row,
    table_head,
    tally,
    without_addresses,
)
from findings.model.finding import Explained, Finding, Precedent
from findings.model.vocabulary import Reason, State
from findings.text.printable import one_line

NOTICES_TITLE = "Also done on this branch"

_WHY_LENGTH = 1500
_NOTICE_LENGTH = 1200
_DIFF_LINES = 40
_DIFF_LINE_LENGTH = 200
_HOW_TO_REPLY = (
    "<sub>To answer, reply with `/findings dismiss ID REASON note`, `/findings fixed ID`, "
    "`/findings review ID holds|gone` or `/findings reopen ID`. In a finding's thread, leave out the ID. "
    f"REASON is one of {', '.join(f'`{reason}`' for reason in Reason)}.</sub>"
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
    dismissed_here: Sequence[str] = ()
    """The ids in `dismissed` that this branch dismissed or silenced."""
    unapproved: Mapping[str, str] = {}
    """What the dismissal policy objects to, by id. These findings fail the gate."""
    notices: Sequence[str] = ()
    """Sentences about what else the branch did that can keep a problem from the gate."""
    dismissed_counterparts: Mapping[str, Precedent] = {}
    """For a finding that is perhaps the same as a dismissed one, that one."""
    precedents: Mapping[str, Sequence[Precedent]] = {}
    """For a finding, the findings like it that were dismissed as mistakes."""

    @property
    def findings(self) -> list[Finding]:
        """The findings that are listed by their state."""
        return [*self.reappeared, *self.new, *self.waiting, *self.open, *self.resolved, *self.dismissed]


class SummarySection(Struct, frozen=True):
    title: str
    count: str
    """The words after its number in the verdict line."""
    findings: Sequence[Finding]
    folded: bool = False


def sections(summary: Summary) -> list[SummarySection]:
    """Each listed finding is in one section, and perhaps in "Not checked" as well."""
    placed: set[str] = set()

    def section(
        title: str,
        count: str,
        findings: Sequence[Finding],
        only: Container[str] | None = None,
        *,
        folded: bool = False,
    ) -> SummarySection:
        """Takes those of the findings that no earlier section has taken."""
        taken = [each for each in findings if each.id not in placed and (only is None or each.id in only)]
        placed.update(each.id for each in taken)
        return SummarySection(title, count, taken, folded)

    stale = {each.id for each in summary.dismissed if each.dismissal and each.dismissal.stale}
    here = set(summary.dismissed_here)
    earlier = " earlier" if summary.base or here else ""
    active = [*summary.new, *summary.waiting, *summary.open]
    unapproved = section(
        "Closed against the dismissal policy",
        "closed against the policy",
        summary.findings,
        summary.unapproved,
    )
    perhaps = section(
        "Perhaps dismissed before", "perhaps dismissed before", active, summary.dismissed_counterparts
    )
    every = (
        unapproved,
        section("Reappeared", "reappeared", summary.reappeared),
        section("New", "new", summary.new),
        section("Waiting for a person", "waiting for a person", summary.waiting),
        perhaps,
        section("Dismissed or silenced on this branch", "dismissed", summary.dismissed, here),
        section("Stale dismissals", "stale", summary.dismissed, stale),
        section("Still open in the files that this branch touches", "still open", summary.open)
        if summary.base
        else section("Open", "open", summary.open),
        section("Resolved", "resolved", summary.resolved, folded=True),
        section(f"Dismissed{earlier}", f"dismissed{earlier}", summary.dismissed, folded=True),
        SummarySection("Not checked", "not checked", summary.unchecked, folded=True),
    )
    return [each for each in every if each.findings]


def verdict(summary: Summary) -> str:
    """One line of plain text."""
    counts = ", ".join(f"{len(section.findings):,} {section.count}" for section in sections(summary))
    if summary.failing:
        return f"The gate fails: {counts}"
    if counts:
        return f"The gate passes: {counts}"
    return f"The gate passes: no findings {'on this branch' if summary.base else 'to list'}"


def render(summary: Summary, link: Link = relative_link, *, max_bytes: int | None = None) -> str:
    """To stay within `max_bytes` it drops the diffs, then the least urgent rows, which it counts."""
    parts = sections(summary)
    failing = set(summary.failing)
    rows = {
        (at, finding.id): row(
            finding, link, why=_why(section, finding, summary, failing), why_length=_WHY_LENGTH
        )
        for at, section in enumerate(parts)
        for finding in section.findings
    }

    def page(kept: Mapping[tuple[int, str], str], *, diffs: bool = False) -> str:
        blocks = [f"### {_icon(summary)} {verdict(summary)}"]
        for at, section in enumerate(parts):
            shown = [kept[key] for each in section.findings if (key := (at, each.id)) in kept]
            blocks += _blocks(section, shown, diffs)
        blocks += _footer(summary)
        return "\n\n".join([*blocks, _HOW_TO_REPLY] if parts else blocks)

    whole = page(rows, diffs=True)
    if max_bytes is None or len(whole.encode()) <= max_bytes:
        return whole
    heads = len(parts) * (len("\n".join(table_head())) + 2)
    room = max_bytes - len(page({}).encode()) - heads
    kept = {}
    for key in _worst_first(parts, failing):
        room -= len(rows[key].encode()) + 1
        if room < 0:
            break
        kept[key] = rows[key]
    return page(kept)


def _icon(summary: Summary) -> str:
    if summary.failing:
        return "❌"
    needs_a_look = (
        summary.reappeared or summary.new or summary.waiting or summary.unchecked or summary.notices
    )
    return "⚠️" if needs_a_look else "✅"


def _worst_first(parts: list[SummarySection], failing: set[str]) -> list[tuple[int, str]]:
    ranks = {
        (at, each.id): (
            section.folded,
            each.state is not State.DISMISSED,
            each.state is not State.REAPPEARED,
            each.id not in failing,
            -each.severity.rank,
        )
        for at, section in enumerate(parts)
        for each in section.findings
    }
    return sorted(ranks, key=ranks.__getitem__)


def _why(section: SummarySection, finding: Finding, summary: Summary, failing: set[str]) -> str:
    sentences = [one_line(finding.why, 320)]
    if finding.id in summary.unapproved:
        sentences.insert(0, summary.unapproved[finding.id])
    elif finding.state is State.RESOLVED and section.findings is not summary.unchecked:
        sentences.append(f"Proof: {one_line(finding.proof.describe(), 120).rstrip('.')}.")
    elif proposal := finding.proposal:
        proposed = f"{proposal.by} proposes `{proposal.reason or proposal.verdict}`."
        sentences = [proposed, one_line(proposal.note or finding.why, 320)]
    if not section.folded and finding.state is not State.REAPPEARED and finding.id in failing:
        sentences.insert(0, "It fails the gate.")
    if finding.provisional:
        sentences.append("This result is provisional.")
    if isinstance(finding, Explained) and (change := finding.changed_by):
        sentences.append(
            f"Changed by {change.author} in {change.commit[:7]}: {one_line(change.subject, 72).rstrip('.')}."
        )
    return without_addresses(" ".join([*sentences, *related(finding, summary)]))


def related(finding: Finding, summary: Summary) -> Iterator[str]:
    """Sentences of plain text about the findings that this one resembles."""

    def dismissal(other: Precedent) -> str:
        note = one_line(other.dismissal.note, 120).rstrip(".")
        who = without_addresses(other.dismissal.by)
        return f"{who} dismissed as {other.dismissal.reason}{': ' if note else ''}{note}"

    counterpart = summary.dismissed_counterparts.get(finding.id)
    if counterpart:
        condition = one_line(counterpart.condition, 120)
        yield f'Perhaps the same as `{counterpart.id}` ("{condition}"), which {dismissal(counterpart)}.'
    elif finding.perhaps:
        yield f"Perhaps the same as `{finding.perhaps.id}`."
    for other in summary.precedents.get(finding.id, ()):
        if other != counterpart:
            place = f" at {other.location}" if other.location else ""
            yield f"Like `{other.id}`{place}, which {dismissal(other)}."


def _diff(finding: Finding) -> Iterator[str]:
    if isinstance(finding, Explained) and finding.diff:
        lines = [line[:_DIFF_LINE_LENGTH] for line in finding.diff.rstrip("\n").split("\n")]
        shown = lines if len(lines) <= _DIFF_LINES else [*lines[:_DIFF_LINES], "…"]
        yield f"<details><summary>What changed for {finding.id}</summary>"
        yield code_block("\n".join(shown), "diff")
        yield "</details>"


def _blocks(section: SummarySection, rows: list[str], diffs: bool) -> Iterator[str]:
    total = len(section.findings)
    title = f"{section.title} ({total:,})"
    yield f"<details><summary>{title}</summary>" if section.folded else f"#### {title}"
    if rows:
        yield "\n".join([*table_head(), *rows])
    if len(rows) < total:
        yield f"… and {total - len(rows):,} more that did not fit; `findings summary` prints them all."
    for finding in section.findings if diffs else ():
        yield from _diff(finding)
    if section.folded:
        yield "</details>"


def _footer(summary: Summary) -> Iterator[str]:
    if summary.notices:
        yield f"#### {NOTICES_TITLE}"
        yield "\n".join(f"- {prose(without_addresses(each), _NOTICE_LENGTH)}" for each in summary.notices)
    if summary.elsewhere:
        base = literal(one_line(summary.base or "", 100))
        yield f"Elsewhere, and the same on {base}: {tally(each.state for each in summary.elsewhere)}."
    if summary.baseline:
        yield f"Baseline: {tally(each.state for each in summary.baseline)}."
