"""The `recall` section of `metrics` as lines of text."""

from collections.abc import Iterator

from findings.actions.remember.recall_metrics import RecallMetrics
from findings.cli.terminal import styled
from findings.text.printable import counted, one_line

_SHOWN = 5


def recall_lines(metrics: RecallMetrics) -> Iterator[str]:
    """With the section's heading."""
    yield styled("Recall", bold=True)
    hit_rate = "no data" if metrics.hit_rate is None else f"{metrics.hit_rate:.0%}"
    yield f"  searches           {metrics.searches:,}{_daily(metrics.search_rate)}"
    yield f"  records captured   {metrics.captures:,}{_daily(metrics.capture_rate)}"
    yield f"  hit rate           {hit_rate}"
    yield f"  cross-agent reads  {metrics.cross_agent_reads:,}"
    lists = {
        "Misses": [_times(each.query, each.times) for each in metrics.misses],
        "Floods": [_times(each.query, each.times) for each in metrics.floods],
        "Stale results": [_times(each.id, each.times) for each in metrics.stale_results],
        "Raised again without a search": [
            f"{each.id} ({each.state}) by {each.agent}" for each in metrics.raised_again
        ],
    }
    for heading, items in lists.items():
        if items:
            yield f"  {heading}:"
            yield from (f"    {styled(item)}" for item in items[:_SHOWN])
        if len(items) > _SHOWN:
            yield "    and more, which --json lists"
    if metrics.warning:
        yield "  " + styled(metrics.warning, "yellow")


def _daily(rate: float | None) -> str:
    return "" if rate is None else f" ({rate:,.1f} a day)"


def _times(text: str, times: int) -> str:
    return f"{one_line(text, 80)} ({counted(times, 'time')})"
