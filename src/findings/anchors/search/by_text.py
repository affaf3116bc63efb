"""Follows code that has no name, by its own tokens and those of its neighbours."""

from collections import Counter

from msgspec.structs import replace

from findings.anchors.code.files import File
from findings.anchors.code.old_code import OldCode
from findings.anchors.compare.align_clauses import Side
from findings.anchors.compare.map_range import VersionPair
from findings.anchors.compare.similarity import Terms, occurrences, terms
from findings.anchors.search.result import Spot
from findings.syntax.clauses import Passage, Span

_COMMON = 200
"""A clause that a file has more often than this says nothing about a place."""
_SLACK = 12


def follow_stretch(trail: OldCode, file: File, start: int, end: int) -> Spot | None:
    """Looks for the flagged range between two offsets of a file."""
    whole = file.passage(start, end, trail.code.comments)
    spot = _stored_part(trail, file, whole)
    return _with_the_rest(trail, spot, whole) if spot and trail.code.cut_lines else spot


def _with_the_rest(trail: OldCode, spot: Spot, whole: Passage) -> Spot:
    """Of a very long range only the start was stored. It ends with its statement, or keeps its length."""
    old, file, tokens = trail.passage, spot.file, whole.tokens
    head = next((first for first, _ in old.clauses if first >= trail.span[0]), 0)
    if old.statement_ends(head)[-1] >= trail.span[1]:
        start = tokens.span(spot.start, spot.end)[0]
        first = next((first for first, _ in whole.clauses if first >= start), start)
        end = tokens.ends[whole.statement_ends(first)[-1] - 1]
    else:
        line = min(
            file.line_of(spot.start) + trail.anchor.end_line - trail.anchor.start_line, file.line_count
        )
        end = min(file.range_of(line, line)[1], tokens.ends[-1])
    return replace(spot, end=max(end, spot.start + 1))


def _stored_part(trail: OldCode, file: File, whole: Passage) -> Spot | None:
    old, span = trail.setting
    first, last = trail.tokens.trimmed(0, len(trail.tokens))
    lead, length = trail.span[0] - first, span[1] - span[0]
    copies = occurrences(trail.tokens.words[first:last], whole.words)
    nth, count = (0, 1) if trail.code.kind else trail.context.copy
    if len(copies) == count == 1 and not trail.context.echoes:
        return _spot(file, whole, (copies[0] + lead, copies[0] + lead + length), 1.0)
    regions = _regions(old, whole)
    if len(regions) > 1 and len(copies) == count > nth:
        return _spot(file, whole, (copies[nth] + lead, copies[nth] + lead + length), 1.0)
    if len(regions) != 1:
        return None
    part = whole.part(*regions[0])
    image = VersionPair(old, part).image(span)
    if image is None:
        return None
    start = image.span[0] - lead
    if regions[0][0] + start in copies and len(copies) < count:
        was = span[0] - lead
        if not _has_same_neighbours(old, (was, was + last - first), part, (start, start + last - first)):
            return None
    return _spot(file, part, image.span, image.likeness)


def _has_same_neighbours(old: Passage, before: Span, new: Passage, after: Span) -> bool:
    """Of equal copies, one fewer is left. The one at hand is ours only if what is beside it says so."""
    return any(then == now for then, now in zip(_sides(old, before), _sides(new, after), strict=True))


def _sides(passage: Passage, span: Span) -> tuple[Terms, Terms]:
    words = passage.words
    return terms(words[max(span[0] - 30, 0) : span[0]])[-6:], terms(words[span[1] : span[1] + 30])[:6]


def _spot(file: File, passage: Passage, span: Span, likeness: float) -> Spot:
    how = (
        "the same tokens"
        if likeness == 1
        else f"similar tokens ({likeness:.0%} alike) among the same neighbours"
    )
    confidence = 1.0 if likeness == 1 else 0.5 + 0.45 * likeness
    return Spot(file, passage.tokens.starts[span[0]], passage.tokens.ends[span[1] - 1], how, confidence)


def _regions(old: Passage, new: Passage) -> list[Span]:
    """The spans of the new tokens where most of the old clauses are found together; several if they tie."""
    reach = len(old.clauses) + _SLACK
    if len(new.clauses) <= 2 * reach:
        return [(0, len(new.words))]
    before, after = Side(old.words, old.clauses), Side(new.words, new.clauses)
    places: dict[int, list[int]] = {key: [] for key in before.keys}
    for position, key in enumerate(after.keys):
        if key in places:
            places[key].append(position)
    votes: Counter[int] = Counter()
    for position, key in enumerate(before.keys):
        if 0 < len(places[key]) <= _COMMON:
            weight = 1000 * min(len(before.terms[position]), 8) // len(places[key])
            votes.update({place - position: weight for place in places[key]})
    if not votes:
        return [(0, len(new.words))] if len(old.clauses) * len(new.clauses) < 20_000 else []
    # Inserted and deleted clauses spread the votes of one place over offsets that lie close together.
    totals = {offset: votes[offset] + sum(votes.get(offset + d, 0) for d in range(-4, 5)) for offset in votes}
    most = max(totals.values())
    offsets = sorted(offset for offset, total in totals.items() if total == most)
    apart = [
        offset for index, offset in enumerate(offsets) if not index or offset - offsets[index - 1] > _SLACK
    ]
    clauses = [new.clauses[max(offset - _SLACK, 0) : offset + reach] for offset in apart]
    return [(region[0][0], min(region[-1][1] + 2, len(new.words))) for region in clauses]
