"""Strict look-ups, which take only the very same tokens for an answer."""

from findings.anchors.code.enclosing import Unit, fingerprint_of, nameless_words, unit_at
from findings.anchors.code.files import File
from findings.anchors.code.old_code import OldCode
from findings.anchors.search.result import Spot
from findings.anchors.stored.outline import squeeze
from findings.model.ids import digest
from findings.text.secrets import MASK

_MAX_HASHED = 2_000_000
"""Tokens that are hashed in search of a range whose text was erased."""


def same_version(trail: OldCode, file: File) -> Spot | None:
    """The flagged range, if its symbol or statement is in the file and unchanged."""
    anchor = trail.anchor
    nth, count = trail.context.copy
    named = trail.code.kind is not None or not trail.has_code
    units = [Unit.of(file.symbols[position]) for position in file.named.get(anchor.symbol or "", [])]
    same = [unit for unit in units if named and _is_unchanged(trail, file, unit)]
    if same:
        unit = units[nth] if len(units) == count > nth and units[nth] in same else same[0]
        return (
            _spot(trail, file, unit, anchor.span[0])
            if not trail.code.comments
            else flagged_in(trail, file, unit)
        )
    if trail.code.kind is not None or trail.code.comments or (trail.context.echoes and count == 1):
        return None
    same = [unit for unit in _statements_like(trail, file) if _is_unchanged(trail, file, unit)]
    return _spot(trail, file, same[0], anchor.span[0]) if len(same) == count == 1 else None


def _statements_like(trail: OldCode, file: File) -> list[Unit]:
    wanted = squeeze(trail.code.text)
    comparable = trail.has_code and not trail.code.partial and MASK not in trail.code.text
    ranges = [
        (a, b) for a, b in file.structure.statements if not comparable or squeeze(file.text[a:b]) == wanted
    ]
    units = [unit_at(file, start, end) for start, end in ranges]
    return [unit for unit in units if unit.name == trail.anchor.symbol]


def _is_unchanged(trail: OldCode, file: File, unit: Unit) -> bool:
    fingerprint = fingerprint_of(nameless_words(file, unit))
    return trail.anchor.fingerprint in (fingerprint, digest(fingerprint, trail.anchor.flagged))


def _spot(trail: OldCode, file: File, unit: Unit, first: int) -> Spot | None:
    tokens = file.tokens(unit.start, unit.end, trail.code.comments)
    last = first + trail.anchor.span[1] - trail.anchor.span[0]
    words = tokens.words if trail.code.comments else nameless_words(file, unit)
    # Joining two strings keeps the fingerprint, but moves the tokens after them.
    if not 0 <= first < last <= len(tokens) or fingerprint_of(words[first:last]) != trail.anchor.flagged:
        return None

    return Spot(
        file,
        tokens.starts[first],
        tokens.ends[last - 1],
        "the same symbol" if unit.symbol else "the same tokens",
    )


def flagged_in(trail: OldCode, file: File, unit: Unit) -> Spot | None:
    """The flagged tokens by their hash: where they were, or else the one place that has them."""
    comments, (first, last) = trail.code.comments, trail.anchor.span
    words = file.tokens(unit.start, unit.end, True).words if comments else nameless_words(file, unit)
    length = last - first
    starts = range(len(words) - length + 1 if len(words) * length < _MAX_HASHED else 0)
    if not comments and _is_unchanged(trail, file, unit):
        return _spot(trail, file, unit, first)
    found = [
        start for start in starts if fingerprint_of(words[start : start + length]) == trail.anchor.flagged
    ]
    if len(found) != 1 or (comments and trail.code.text.count(_flagged_text(trail)) != 1):
        return None
    return _spot(trail, file, unit, found[0])


def _flagged_text(trail: OldCode) -> str:
    first, last = trail.span
    return trail.code.text[trail.tokens.starts[first] : trail.tokens.ends[last - 1]] if first < last else ""
