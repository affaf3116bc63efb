"""Findings as Markdown, in which users' text stays text."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import quote

from findings.model.anchor import Location
from findings.model.finding import Finding, is_quiet
from findings.model.vocabulary import Severity, State
from findings.text.printable import counted, one_line, printable

Link = Callable[[Location], str]

_CONDITION_LENGTH = 1000
_WHY_LENGTH = 320
_PLACE_LENGTH = 48
_CODE = re.compile(r"`([^`]+)`")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "|": "&#124;"})
_MARKUP = re.compile(r"[\\`*\[\]~$]|(?<![^\W_])_|_(?![^\W_])")
# A forge looks for these in the rendered text, so escaping is not enough: mentions, references to issues
# (GitLab has more kinds), bare links, and emoji.
_REFERENCE = re.compile(r"@|[#!%&~$](?=[\w\"])|\bGH-(?=\d)|:(?=//|\w+:)|\bwww(?=\.)", re.IGNORECASE)
_ADDRESS = re.compile(r" <[^<>]*@[^<>]*>")
_ZERO_WIDTH_SPACE = "\u200b"


def literal(text: str) -> str:
    """One line that shows as typed. It is safe anywhere in a line but at its start."""
    broken = _REFERENCE.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", printable(one_line(text)))
    return _MARKUP.sub(r"\\\g<0>", broken.translate(_ENTITIES)).replace(_ZERO_WIDTH_SPACE, "&#8203;")


def prose(text: str, limit: int = _WHY_LENGTH) -> str:
    """Like `literal`, but text between backticks is set as code."""
    # Code is escaped inside tags, since a code span would leave a marker or a mention intact.
    parts = _CODE.split(one_line(text, limit))
    return "".join(
        f"<code>{literal(part)}</code>" if at % 2 else _padded(part) for at, part in enumerate(parts)
    )


def _padded(part: str) -> str:
    return " " * part.startswith(" ") + literal(part) + " " * (part.endswith(" ") and bool(part.strip()))


def statement(finding: Finding) -> str:
    """The whole condition, after the title unless that is only the condition's start."""
    title, condition = one_line(finding.title), one_line(finding.condition)
    return (
        condition if condition.startswith(title.removesuffix("…")) else f"{title.rstrip('.:')}: {condition}"
    )


def without_addresses(text: str) -> str:
    """Drops the e-mail address after each name, since a comment reaches more readers than the commits do."""
    return _ADDRESS.sub("", text)


def code_block(text: str, language: str = "") -> str:
    """Lines that show as typed. They become one line of HTML, in which a forge finds no command."""
    lines = (html.escape(line, quote=False) for line in printable(text).split("\n"))
    content = "&#10;".join(lines).replace("@", "&#64;")
    return f'<pre lang="{language}">{content}</pre>'


def relative_link(place: Location) -> str:
    return f"{quote(place.path)}#L{place.start_line}"


def table_head(*first: str) -> list[str]:
    columns = [*first, "Severity", "Finding", "Where"]
    return [f"| {' | '.join(columns)} |", "|" + " --- |" * len(columns)]


def row(
    finding: Finding, link: Link, *first: str, why: str | None = None, why_length: int = _WHY_LENGTH
) -> str:
    severe = finding.severity.rank >= Severity.HIGH.rank
    condition = prose(statement(finding), _CONDITION_LENGTH)
    cells = (
        *first,
        f"**{finding.severity}**" if severe else finding.severity,
        f"{condition}<br><sub>{prose(why or finding.why, why_length)}</sub>",
        f"{_where(finding, link)}<br><sub>`{finding.id}`</sub>",
    )
    return f"| {' | '.join(cells)} |"


def _where(finding: Finding, link: Link) -> str:
    place = finding.location
    if place is None:
        return literal(one_line(finding.proof.outside_target or "no place", _PLACE_LENGTH))
    name = str(place)
    return f"[{literal(name if len(name) <= _PLACE_LENGTH else '…' + name[-_PLACE_LENGTH:])}]({link(place)})"


def tally(states: Iterable[State]) -> str:
    counts = Counter(states)
    return ", ".join(f"{counts[state]:,} {state}" for state in State if counts[state])


def render(findings: Sequence[Finding]) -> str:
    listed = [each for each in findings if not is_quiet(each)]
    blocks = []
    if listed:
        blocks.append(f"**{counted(len(listed), 'finding')}:** {tally(each.state for each in listed)}.")
        rows = (
            row(each, relative_link, f"{each.state} (provisional)" if each.provisional else each.state)
            for each in listed
        )
        blocks.append("\n".join([*table_head("State"), *rows]))
    if len(listed) < len(findings):
        blocks.append(f"Baseline: {tally(each.state for each in findings if is_quiet(each))}.")
    return "\n\n".join(blocks) or "No findings."
