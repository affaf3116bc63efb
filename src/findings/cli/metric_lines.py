"""The metrics as lines of text."""

from collections.abc import Iterator, Sequence

from findings.actions.measure.metrics import Metrics
from findings.cli.recall_lines import recall_lines
from findings.cli.terminal import styled
from findings.metrics.estimates import Durations, Share
from findings.metrics.figures import Figures, Reporter
from findings.metrics.judges import JudgeRecord
from findings.metrics.phrases import NO_DATA, duration, explained, interval, percent
from findings.text.printable import counted, one_line, printable

_MOST_ROWS = 20
_LONGEST_NAME = 60
_MARGIN = "  "


def metric_lines(metrics: Metrics) -> Iterator[str]:
    since = f" recorded since {metrics.since[:10]}" if metrics.since else ""
    yield styled(f"{counted(metrics.overall.findings, 'finding')}{since}, on all branches", bold=True)
    yield from _overall(metrics.overall)
    if metrics.by and metrics.groups:
        yield _heading(f"By {metrics.by}")
        yield from _groups(metrics.by, metrics.groups)
    if len(metrics.reporters) > 1:
        yield _heading("Who found what the others didn't")
        yield from _reporters(metrics.reporters)
    if metrics.frontier:
        yield _heading("Autonomy frontier")
        yield from _frontier(metrics)
    if metrics.judges:
        yield _heading("Judges")
        yield from _judges(metrics.judges)
    yield ""
    yield from recall_lines(metrics.recall)


def _heading(text: str) -> str:
    return "\n" + styled(text, bold=True)


def _overall(figures: Figures) -> Iterator[str]:
    rows = [
        (each.title, each.value, interval(each.share) if each.share else "", " ".join(each.details))
        for each in explained(figures)
    ]
    yield from _table(("", "Value", "95% interval", ""), rows, "<>><")
    reasons = [f"{count:,} {reason}" for reason, count in figures.dismissals.items() if count]
    yield f"{_MARGIN}Dismissals: {', '.join(reasons) or 'none'}."


def _groups(title: str, groups: dict[str, Figures]) -> Iterator[str]:
    head = (title.capitalize(), "Findings", "Precision", "Resolved in", "Accuracy", "Recurrence", "Premature")
    rows = [
        (
            _name(name),
            f"{each.findings:,}",
            _share(each.precision),
            _median(each.time_to_resolution),
            _share(each.revalidation_accuracy),
            _share(each.recurrence),
            _share(each.premature_closures),
        )
        for name, each in groups.items()
    ]
    return _table(head, rows, "<><<<<<")


def _reporters(reporters: Sequence[Reporter]) -> Iterator[str]:
    rows = [
        (_name(each.agent), f"{each.found:,}", f"{each.alone:,}", f"{each.alone_confirmed:,}")
        for each in reporters[:_MOST_ROWS]
    ]
    yield from _table(("Agent", "Found", "Alone", "Alone and confirmed"), rows, "<>>>")
    yield from _left_out(len(reporters) - len(rows))


def _frontier(metrics: Metrics) -> Iterator[str]:
    rows = [
        (
            _name(each.name),
            f"{each.closures:,}",
            f"{each.overturned:,}",
            _share(each.stood),
            f"{'yes' if each.may_close else 'no'} ({each.status})",
        )
        for each in metrics.frontier[:_MOST_ROWS]
    ]
    yield from _table(
        ("Class", "Closures", "Overturned", "Recent ones that stood", "Closes alone"), rows, "<>><<"
    )
    yield from _left_out(len(metrics.frontier) - len(rows))
    for each in metrics.frontier:
        if each.status == "withheld":
            yield _MARGIN + styled(one_line(each.why), "yellow")
    if metrics.review_severities:
        yield f"{_MARGIN}These severities always wait for a review: {', '.join(metrics.review_severities)}."


def _judges(judges: Sequence[JudgeRecord]) -> Iterator[str]:
    head = ("Judge", "Answers", "Closures", "Overturned", "Recent ones that stood", "Closes alone")
    rows = [
        (
            _name(each.name),
            f"{each.answers:,}",
            f"{each.closures:,}",
            f"{each.overturned:,}",
            _share(each.stood),
            f"{'yes' if each.may_close else 'no'}. {each.why}",
        )
        for each in judges
    ]
    return _table(head, rows, "<>>><<")


def _name(text: str) -> str:
    return printable(one_line(text, _LONGEST_NAME))


def _share(share: Share) -> str:
    return f"{percent(share.value):>4} ({interval(share)}, n={share.n:,})" if share.n else f"{NO_DATA:>4}"


def _median(durations: Durations) -> str:
    return f"{duration(durations.value)} (n={durations.n:,})" if durations.n else NO_DATA


def _left_out(count: int) -> Iterator[str]:
    if count:
        yield _MARGIN + styled(f"… and {count:,} more, which --json lists.", dim=True)


def _table(head: Sequence[str], rows: Sequence[Sequence[str]], alignments: str) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(head, *rows, strict=True)]
    for row in (head, *rows):
        cells = (f"{cell:{side}{width}}" for cell, side, width in zip(row, alignments, widths, strict=True))
        yield styled((_MARGIN + "  ".join(cells)).rstrip(), dim=row is head)
