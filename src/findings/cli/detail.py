"""One finding at length, with its code highlighted."""

import sys
from collections.abc import Iterator

from msgspec.structs import replace
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from findings.cli.duplicate_lines import duplicate_rows
from findings.cli.lines import STATE_COLOURS, marks, place_of
from findings.cli.terminal import has_colour
from findings.model.anchor import Excerpt
from findings.model.finding import Detailed
from findings.model.vocabulary import State
from findings.text.printable import one_line, printable

_MOST_LINES = 60
_LONGEST_LINE = 400
_OUTPUT_LINES = 15
_MOST_DIFF_LINES = 200
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_SIDE_BY_SIDE_WIDTH = 80
_PIPED_WIDTH = 1000
"""So wide that nothing wraps, and `grep` finds whole sentences."""


def render_detail(finding: Detailed) -> str:
    rows = _summary_rows(finding)
    rows += [("Next", finding.next_step)]
    parts = [
        _heading(finding),
        _fields(rows),
        *_code(finding),
        *_diff(finding),
        *_candidates(finding),
        *_output(finding),
    ]
    return _as_text([*parts, _section("History", _history(finding))])


def render_question(finding: Detailed) -> str:
    """What a reviewer needs to give a verdict."""
    return _as_text(
        [
            _heading(finding),
            _fields(_summary_rows(finding)),
            *_code(finding),
            *_diff(finding),
            *_candidates(finding),
        ]
    )


def render_pair(finding: Detailed, other: Detailed) -> str:
    """Two findings that may be the same problem."""
    columns: list[RenderableType] = []
    for each in (finding, other):
        code = [_section("Code", _highlighted(each.code))] if each.code else []
        columns.append(Group(_heading(each), _fields(_summary_rows(each)), *code))
    return _as_text(list(_side_by_side(columns)))


def _console() -> Console:
    colour = has_colour(sys.stdout)
    width = None if sys.stdout.isatty() else _PIPED_WIDTH
    return Console(
        force_terminal=colour, color_system="auto" if colour else None, width=width, highlight=False
    )


def _as_text(parts: list[RenderableType]) -> str:
    console = _console()
    with console.capture() as capture:
        console.print(Group(*parts))
    lines = "\n".join(line.rstrip() for line in capture.get().split("\n"))
    # Wrapping can bring a workflow command to the start of a line.
    return lines if console.is_terminal else printable(lines)


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _heading(finding: Detailed) -> Text:
    state = _text(finding.state, f"bold {STATE_COLOURS[finding.state]}")
    flags = [_text(f"[{mark}]", "yellow") for mark in marks(finding)]
    first = Text("  ").join(
        [_text(finding.id, "bold"), state, _text(finding.severity), _text(place_of(finding)), *flags]
    )
    return Text("\n").join([first, _text(one_line(finding.title), "bold"), Text()])


def _summary_rows(finding: Detailed) -> list[tuple[str, str]]:
    proof, proposal = finding.proof, finding.proposal
    rows = [
        ("Condition", finding.condition),
        ("Evidence", finding.evidence),
        ("Question", proof.asks) if proof.asks else ("Proof", proof.describe()),
        ("Also at", ", ".join(f"{each} {each.symbol or ''}".rstrip() for each in finding.also)),
        ("Watches", ", ".join(finding.watch)),
        ("Review every", finding.review_every or ""),
        ("Reported by", ", ".join(finding.reporters)),
        ("Labels", ", ".join(filter(None, (finding.category, *finding.tags)))),
        ("Why", finding.why),
        *duplicate_rows(finding),
        ("Changed by", _changed_by(finding)),
    ]
    if proposal:
        rows.append(("Proposed", f"{proposal.reason or proposal.verdict}, by {proposal.by}. {proposal.note}"))
    return rows


def _changed_by(finding: Detailed) -> str:
    if commit := finding.changed_by:
        return f"{commit.commit[:7]} {one_line(commit.subject)} ({one_line(commit.author)})"
    if finding.proof.runs and finding.state in (State.RESOLVED, State.REAPPEARED):
        return f"`findings show {finding.id} --bisect` runs its test on earlier commits to find out."
    return ""


def _fields(rows: list[tuple[str, str]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in rows:
        if value:
            table.add_row(name, _text(value))
    return table


def _section(title: str, content: RenderableType) -> RenderableType:
    return Padding(Group(_text(title, "bold"), content), (1, 0, 0, 0))


def _highlighted(excerpt: Excerpt) -> Syntax:
    lines = [printable(line[:_LONGEST_LINE]) for line in excerpt.text.split("\n")]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"… and {len(lines) - _MOST_LINES:,} more lines"]
    return Syntax(
        "\n".join(lines),
        Syntax.guess_lexer(excerpt.path),
        theme="ansi_dark",
        line_numbers=True,
        start_line=excerpt.first_line,
        highlight_lines=set(
            range(excerpt.start_line, min(excerpt.end_line, excerpt.first_line + _MOST_LINES) + 1)
        ),
        word_wrap=True,
    )


def _code(finding: Detailed) -> Iterator[RenderableType]:
    then, now = finding.held_code, finding.code
    if then and now:
        lead = min(each.start_line - each.first_line for each in (then, now))
        then, now = _with_lead(then, lead), _with_lead(now, lead)
    sections = [
        _section(f"{title}: {one_line(code.path)}", _highlighted(code))
        for title, code in (("Then", then), ("Now" if then else "Code", now))
        if code
    ]
    yield from _side_by_side(sections)


def _side_by_side(sections: list[RenderableType]) -> Iterator[RenderableType]:
    """Two sections in two columns, if there is room."""
    if len(sections) == 2 and _console().width >= _SIDE_BY_SIDE_WIDTH:
        table = Table.grid(padding=(0, 2), expand=sys.stdout.isatty())
        table.add_column(ratio=1)
        table.add_column(ratio=1)
        table.add_row(*sections)
        yield table
    else:
        yield from sections


def _with_lead(excerpt: Excerpt, lead: int) -> Excerpt:
    """With that many lines before the flagged ones, so that two excerpts line up."""
    first = excerpt.start_line - lead
    return replace(excerpt, first_line=first, text=excerpt.text.split("\n", first - excerpt.first_line)[-1])


def _diff(finding: Detailed) -> Iterator[RenderableType]:
    if not finding.diff:
        return
    lines = finding.diff.splitlines()
    shown = [
        _text(line[:_LONGEST_LINE], _DIFF_COLOURS.get(line[:1], "")) for line in lines[:_MOST_DIFF_LINES]
    ]
    if len(lines) > len(shown):
        shown.append(_text(f"… and {len(lines) - len(shown):,} more lines, which --json gives"))
    yield _section("What changed", Text("\n").join(shown))


def _candidates(finding: Detailed) -> Iterator[RenderableType]:
    if finding.candidates:
        lines = (one_line(f"{each}  {each.symbol or ''}") for each in finding.candidates)
        yield _section("Candidates", _text("\n".join(lines)))


def _output(finding: Detailed) -> Iterator[RenderableType]:
    if finding.output:
        yield _section("Test output", _text("\n".join(finding.output.splitlines()[-_OUTPUT_LINES:]), "dim"))


def _history(finding: Detailed) -> Table:
    table = Table.grid(padding=(0, 2))
    for overflow in ("ellipsis", "ellipsis", "ellipsis", "fold"):
        table.add_column(no_wrap=overflow != "fold", overflow=overflow)
    for entry in finding.history:
        label = _text(entry.state, STATE_COLOURS[entry.state]) if entry.state else _text(entry.kind)
        commit = "local" if entry.provisional else (entry.commit or "")[:7]
        who = f" ({entry.batch})" if entry.state else f" ({entry.actor}, {entry.batch})"
        when = entry.at[:16].replace("T", " ")
        table.add_row(_text(when, "dim"), _text(commit, "dim"), label, _text(entry.text) + _text(who, "dim"))
    return table
