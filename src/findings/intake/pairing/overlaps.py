"""Two findings of one rule on the same code: either they are one, or the search for one went astray."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from findings.intake.duplicates.subject import exact_place
from findings.intake.pairing.sides import NewResult, OldResult
from findings.model.anchor import Anchor, Location
from findings.model.events import Merged
from findings.proofs.located import LocatedFinding
from findings.proofs.scanner.messages import gist


def merge_duplicates(old: Sequence[OldResult], new: Sequence[NewResult]) -> list[Merged]:
    """For two findings that have turned out to be one result, as after a late alias. The older keeps it."""
    taken = {(each.rule, exact_place(each.anchor) or each.path): each for each in new if each.known}
    merges = []
    for lacking in (each for each in old if each.result is None):
        result = taken.get((lacking.rule, exact_place(lacking.anchor) or lacking.path))
        if result and result.known and _is_duplicate(lacking, result.known):
            older, newer = sorted(
                (lacking, result.known), key=lambda each: each.finding.status.record.birth.order
            )
            merges.append(Merged(subject=newer.finding.id, into=older.finding.id, same=True))
            older.result, newer.result, result.known = result, result, older
    return merges


def _is_duplicate(lacking: OldResult, reported: OldResult) -> bool:
    """Both stand on the result. A dismissal is carried over only between two names of one rule."""
    one, other = lacking.finding, reported.finding
    if lacking.is_closed or one.status.record.birth.distinct or other.status.record.birth.distinct:
        return False
    if one.sighting and not (one.anchor and one.held and one.anchor.flagged == one.held.flagged):
        return False
    if one.anchor and one.held and one.anchor.path != one.held.path and one.code_changed:
        return False
    if one.proof.rule_id != other.proof.rule_id:
        return not lacking.is_about_file or gist(lacking.message or "") == gist(reported.message or "")
    return lacking.message == reported.message and not (lacking.is_hidden or reported.is_hidden)


class CodeOwners:
    """Where each finding of a rule stands after the pairing."""

    def __init__(self, old: Sequence[OldResult]) -> None:
        self._places: defaultdict[Hashable, list[tuple[OldResult, Anchor]]] = defaultdict(list)
        self._symbols = {(each.rule, each.finding.held.symbol) for each in old if each.finding.held}
        for each in old:
            if at := each.result.anchor if each.result else each.anchor:
                self._places[each.rule, at.path].append((each, at))

    def without_others_code(self, old: OldResult) -> LocatedFinding:
        """Code in another file that a different finding stands on is not where this one went."""
        finding = old.finding
        sighting, held = finding.sighting, finding.held
        if sighting is None or held is None:
            return finding
        anchor = sighting.anchor
        if anchor and finding.code_changed and any(map(_is_surely_there, self._owners(old, anchor))):
            anchor = None
        candidates = tuple(
            each
            for each in sighting.candidates
            if not (self._owners(old, each) or self._is_others_symbol(old, each))
        )
        return replace(finding, sighting=replace(sighting, anchor=anchor, candidates=candidates))

    def _is_others_symbol(self, old: OldResult, place: Location) -> bool:
        held = old.finding.held
        is_other = held is not None and place.path != held.path and place.symbol not in (None, held.symbol)
        return is_other and (old.rule, place.symbol) in self._symbols

    def _owners(self, old: OldResult, place: Anchor | Location) -> list[OldResult]:
        if old.finding.held and old.finding.held.path == place.path:
            return []
        return [
            owner
            for owner, at in self._places.get((old.rule, place.path), ())
            if owner is not old and at.start_line <= place.end_line and place.start_line <= at.end_line
        ]


def _is_surely_there(old: OldResult) -> bool:
    held = old.finding.held
    return bool(old.result or not old.finding.code_changed or (held and held.path == old.path))
