"""Strict look-ups, which accept only exactly the same tokens."""

from findings.anchors.code.cache import once_per_object
from findings.anchors.code.enclosing import Unit, fingerprint_of, fingerprinted, unit_at
from findings.anchors.code.files import File
from findings.anchors.code.old_code import OldCode
from findings.anchors.search.result import Found
from findings.anchors.search.twins import is_other_twin
from findings.anchors.stored.outline import squeeze
from findings.model.ids import digest
from findings.syntax.clauses import Passage
from findings.text.secrets import MASK

_MAX_HASHED = 2_000_000
"""The most tokens that are hashed in search of a range that is known only by its hash."""


def same_version(old: OldCode, file: File) -> Found | None:
    """The flagged range, if its symbol or statement is in the file and has not changed."""
    if (old.code.kind is not None or not old.has_code) and (unit := _unchanged_symbol(old, file)):
        if unit.symbol and is_other_twin(old, file, file.position_of(unit.symbol)):
            return None
        return by_flagged_hash(old, file, unit)
    if old.code.kind is not None or old.code.comments or old.context.copy[1] != 1:
        return None
    statements = _unchanged_statements(old, file)
    return _at_token(old, file, statements[0], old.anchor.span[0]) if len(statements) == 1 else None


def _unchanged_symbol(old: OldCode, file: File) -> Unit | None:
    positions = file.named.get(old.anchor.symbol or "", [])
    nth, count = old.context.copy
    # Of several equal symbols with one name, prefer the one at the old index.
    if len(positions) == count > nth and _is_unchanged(
        old, file, unit := Unit.of(file.symbols[positions[nth]])
    ):
        return unit
    name, by_name = old.anchor.symbol or "", _symbols_by_fingerprint(file)
    if name not in by_name:
        units = [Unit.of(file.symbols[position]) for position in reversed(positions)]
        by_name[name] = {fingerprinted(file, unit)[1]: unit for unit in units}
    if old.code.comments or not old.has_code:
        return next((unit for unit in by_name[name].values() if _is_unchanged(old, file, unit)), None)
    return by_name[name].get(old.anchor.fingerprint)


@once_per_object
def _symbols_by_fingerprint(_: File) -> dict[str, dict[str, Unit]]:
    """For each name that was looked up: the first symbol of that name with each fingerprint."""
    return {}


def _unchanged_statements(old: OldCode, file: File) -> list[Unit]:
    if old.has_code and not old.code.partial and MASK not in old.code.text:
        ranges = file.statements_by_text.get(squeeze(old.code.text), [])
        units = [unit_at(file, start, end) for start, end in ranges]
        units = [unit for unit in units if _is_unchanged(old, file, unit)]
    else:
        units = _statements_by_fingerprint(file).get(old.anchor.fingerprint, [])
    return [unit for unit in units if unit.name == old.anchor.symbol]


@once_per_object
def _statements_by_fingerprint(file: File) -> dict[str, list[Unit]]:
    units: dict[str, list[Unit]] = {}
    for start, end in file.structure.statements:
        unit = unit_at(file, start, end)
        units.setdefault(fingerprinted(file, unit)[1], []).append(unit)
    return units


def _is_unchanged(old: OldCode, file: File, unit: Unit) -> bool:
    fingerprint = fingerprinted(file, unit)[1]
    if old.anchor.fingerprint == fingerprint:
        return True
    # The fingerprint of a finding on a comment also covers the comment's words.
    return old.anchor.fingerprint == digest(fingerprint, old.anchor.flagged)


def _words(old: OldCode, file: File, unit: Unit) -> list[str]:
    """The unit's tokens, in the form in which the anchor's flagged tokens were hashed."""
    if old.code.comments:
        return file.passage(unit.start, unit.end, True).words
    return fingerprinted(file, unit)[0]


def _at_token(old: OldCode, file: File, unit: Unit, first: int) -> Found | None:
    """The flagged range, if it starts at this token of the unit."""
    tokens = file.passage(unit.start, unit.end, old.code.comments).tokens
    last = first + old.anchor.span[1] - old.anchor.span[0]
    # Check the hash: joining two strings keeps the fingerprint, but shifts the tokens after them.
    flagged = _words(old, file, unit)[first:last]
    if not 0 <= first < last <= len(tokens) or fingerprint_of(flagged) != old.anchor.flagged:
        return None
    how = "the same symbol" if unit.symbol else "the same tokens"
    return Found(file, tokens.starts[first], tokens.ends[last - 1], how)


def by_flagged_hash(old: OldCode, file: File, unit: Unit) -> Found | None:
    """Finds the flagged tokens in a unit by their hash: at their old index, or at the only match."""
    first, last = old.anchor.span
    if not old.code.comments and _is_unchanged(old, file, unit):
        return _at_token(old, file, unit, first)
    passage = file.passage(unit.start, unit.end, old.code.comments)
    hashed, length = _hashed_runs(passage), last - first
    if length not in hashed:
        hashed[length] = _starts_by_hash(_words(old, file, unit), length)
    starts = hashed[length].get(old.anchor.flagged, [])
    if len(starts) != 1 or (old.code.comments and old.code.text.count(_flagged_text(old)) != 1):
        return None
    return _at_token(old, file, unit, starts[0])


@once_per_object
def _hashed_runs(_: Passage) -> dict[int, dict[str, list[int]]]:
    """A passage's results of `_starts_by_hash`, by the length of the runs."""
    return {}


def _starts_by_hash(words: list[str], length: int) -> dict[str, list[int]]:
    starts: dict[str, list[int]] = {}
    if len(words) * length < _MAX_HASHED:
        for start in range(len(words) - length + 1):
            starts.setdefault(fingerprint_of(words[start : start + length]), []).append(start)
    return starts


def _flagged_text(old: OldCode) -> str:
    first, last = old.span
    return old.code.text[old.tokens.starts[first] : old.tokens.ends[last - 1]] if first < last else ""
