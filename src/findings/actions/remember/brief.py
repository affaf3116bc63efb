"""`brief`, the first level of memory: what an agent loads at the start, without searching."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import msgspec
from msgspec import Struct

from findings.actions.remember.search_results import note_result
from findings.config.recall import SMALLEST_BUDGET
from findings.memory.entries import fresh_index
from findings.model.anchor import Location
from findings.model.errors import FindingsError
from findings.model.finding import Dismissal, Finding, is_quiet
from findings.model.memory import Filters, IndexEntry, Kind, Tier
from findings.model.vocabulary import ACTIVE, Severity, State
from findings.query.present import present
from findings.query.select import Selection, path_filter, select, without_files
from findings.store.search_index import Index
from findings.text.decoding import well_formed
from findings.text.printable import one_line, printable
from findings.workspace.workspace import Workspace

_HEADINGS = {
    "findings": "Active findings",
    "dismissals": "Dismissed; do not raise these again",
    "notes": "Notes",
    "facts": "Facts, as somebody recorded them",
}
_LONGEST_TEXT = 400
_SHORTEST_LINE = 30
_NOTE_KINDS = (Kind.DURABLE, Kind.DISPATCH_SUMMARY, Kind.PROMPT, Kind.HOOK_EVENT)


class BriefFinding(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    state: State
    severity: Severity
    location: Location | None
    condition: str
    dismissal: Dismissal | None = None
    outdated: bool = False


class BriefNote(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    text: str
    agent: str
    at: str
    history: bool = False


class Brief(Struct, frozen=True, kw_only=True):
    findings: list[BriefFinding]
    dismissals: list[BriefFinding]
    notes: list[BriefNote]
    facts: list[BriefNote]
    last_sync: str | None
    left_out: dict[str, int]
    """How many of each section did not fit in the budget."""


_Item = BriefFinding | BriefNote


def brief(
    ws: Workspace, paths: Sequence[str] = (), *, budget: int | None = None, as_json: bool = False
) -> Brief:
    """The active and the dismissed findings of the paths, durable notes, facts, and the last sync.

    `budget` limits the characters of its `brief_text` or, with `as_json`, of its JSON.
    """
    budget = ws.config.recall.brief_budget if budget is None else budget
    if budget < SMALLEST_BUDGET:
        raise FindingsError(f"--budget must be at least {SMALLEST_BUDGET} characters, got {budget}.")
    findings = present(ws.snapshot, select(ws, Selection(paths=paths), {*ACTIVE, State.DISMISSED}))
    _warn_of_unknown(ws, paths)
    findings.sort(key=is_quiet)
    active = [each for each in findings if not each.dismissal]
    dismissed = [each for each in findings if each.dismissal]
    index, most = fresh_index(ws.store), budget // _SHORTEST_LINE
    notes = Filters(kinds=_NOTE_KINDS, tiers=(Tier.DURABLE,))
    facts = Filters(kinds=(Kind.FACT,))
    offered: dict[str, list[_Item]] = {
        "findings": list(map(_finding, active[:most])),
        "dismissals": list(map(_finding, dismissed[:most])),
        "notes": _notes(ws, index, notes, paths, most),
        "facts": _notes(ws, index, facts, paths, most),
    }
    counts = (len(active), len(dismissed), index.count_fitting(notes), index.count_fitting(facts))
    totals, last_sync = dict(zip(offered, counts, strict=True)), ws.store.setting("last_sync")

    def assemble(taken: dict[str, int]) -> Brief:
        return Brief(
            **{name: items[: taken[name]] for name, items in offered.items()},  # type: ignore[arg-type]
            last_sync=last_sync,
            left_out={name: totals[name] - taken[name] for name in offered},
        )

    size = _json_size if as_json else lambda made: len(brief_text(made)) + 1
    lengths = {name: len(items) for name, items in offered.items()}
    return assemble(_share_out(lengths, lambda taken: size(assemble(taken)) <= budget))


def _warn_of_unknown(ws: Workspace, paths: Sequence[str]) -> None:
    """With a mistyped path, an agent would believe that the code has no findings or dismissals."""
    for path in without_files(ws, paths):
        if ws.path(path):
            ws.warn(f"No file of this checkout fits {path}.")


def _share_out(offered: dict[str, int], fits: Callable[[dict[str, int]], bool]) -> dict[str, int]:
    """How many items each section gets. They take turns, so that a long one cannot crowd out the rest."""
    taken = dict.fromkeys(offered, 0)
    step = 1 << max(offered.values()).bit_length()
    # A binary search finds the number that all can have. Then each takes single items while they fit.
    while step := step // 2:
        if fits(more := {name: min(count + step, offered[name]) for name, count in taken.items()}):
            taken = more
    growing = list(offered)
    while growing:
        name = growing.pop(0)
        if taken[name] < offered[name] and fits(more := taken | {name: taken[name] + 1}):
            taken = more
            growing.append(name)
    return taken


def _finding(finding: Finding) -> BriefFinding:
    dismissal = finding.dismissal
    return BriefFinding(
        id=finding.id,
        state=finding.state,
        severity=finding.severity,
        location=finding.location,
        condition=one_line(finding.condition, _LONGEST_TEXT),
        dismissal=dismissal
        and msgspec.structs.replace(dismissal, note=one_line(dismissal.note, _LONGEST_TEXT)),
        outdated=finding.outdated,
    )


def _notes(ws: Workspace, index: Index, filters: Filters, paths: Sequence[str], most: int) -> list[_Item]:
    """The notes about the paths first, and then the latest ones."""
    chosen: dict[str, IndexEntry] = {}
    if paths:
        fits = path_filter(ws, paths)
        rooted = tuple(well_formed(ws.path(each)) for each in paths)
        placed = index.recent(msgspec.structs.replace(filters, paths=rooted))
        about = (entry for entry in placed if any(fits(path) for path, _ in entry.files))
        chosen = {entry.id: entry for entry in islice(about, most)}
    chosen |= {entry.id: entry for entry in islice(index.recent(filters), most)}
    return [
        BriefNote(
            id=entry.id,
            text=one_line(entry.text, _LONGEST_TEXT),
            agent=entry.agent,
            at=entry.at,
            history=note_result(ws, entry).history,
        )
        for entry in chosen.values()
    ]


def _json_size(made: Brief) -> int:
    """The length of the JSON as the command prints it: indented, and with its version."""
    document = {"version": 1, **msgspec.structs.asdict(made)}
    return len(msgspec.json.format(msgspec.json.encode(document), indent=2)) + 1


def brief_text(made: Brief) -> str:
    """For a model's context or a terminal. Each record is one line, so none can pose as a heading."""
    return printable("\n".join(_lines(made)))


def _lines(made: Brief) -> Iterator[str]:
    for name, heading in _HEADINGS.items():
        if items := getattr(made, name):
            yield f"## {heading}"
            yield from (f"- {one_line(_line(item))}" for item in items)
    if left_out := ", ".join(f"{name} {count:,}" for name, count in made.left_out.items() if count):
        yield f"Left out for size: {left_out}. Name paths, or use `recall`."
    elif not any(getattr(made, name) for name in _HEADINGS):
        yield "Nothing is on record here."
    yield f"Last sync: {made.last_sync or 'never'}."


def _line(item: _Item) -> str:
    if isinstance(item, BriefNote):
        history = "; history: its file has changed" if item.history else ""
        return f"{item.text} ({item.agent}, {item.at[:10]}{history})"
    place = f"{item.location or 'no place'}{' (changed since the last run)' if item.outdated else ''}"
    if (dismissal := item.dismissal) is None:
        return f"{item.id} {item.state} {item.severity} {place}: {item.condition}"
    stale = ", stale: its code or severity has changed" if dismissal.stale else ""
    note = f": {dismissal.note}" if dismissal.note else ""
    return f"{item.id} {place}: {item.condition} [{dismissal.reason}{stale}{note}]"
