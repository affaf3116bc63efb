"""Follows a missing match to where it lives on, when there is only one answer."""

from findings.proofs.rule.missing_match import MissingMatch
from findings.rules.engine import Match, position


def survivor(missing: MissingMatch) -> Match | None:
    """The same match, unchanged, in another place than the locator gave."""
    if missing.memo.gone:
        return None
    firsts = [groups[0] for mark in missing.own if (groups := missing.pairing.groups_of(mark))]
    whole = [match for group in firsts if group.firm and not group.lost for match in group.now]
    return _only(missing, missing.rivals.free(whole))


def successor(missing: MissingMatch) -> Match | None:
    """The match that the missing one has become or, for a resolved finding, the match that is back."""
    return _only(missing, _returned(missing) if missing.memo.gone else _successors(missing))


def describe(missing: MissingMatch, match: Match) -> str:
    noun = "call" if match.hit.is_call else "match"
    if missing.memo.gone:
        return f"The {noun} is back in {match.where}."
    if match.path == missing.diff.held.path and missing.has_its_scope(match):
        return f"The {noun} changed within {match.where}, and still matches."
    return f"The {noun} moved to {match.where}."


def _only(missing: MissingMatch, found: list[Match]) -> Match | None:
    return found[0] if len(found) == 1 and missing.diff.sighting.readable else None


def _successors(missing: MissingMatch) -> list[Match]:
    """The matches that the missing one may have become, by the strongest evidence that there is."""
    diff, found = missing.diff, missing.rivals.free(missing.candidates)
    if not found:
        return []
    if diff.is_rewrite and any(group.lost for group in missing.groups if not group.firm):
        return []  # An older match changed as well, and either of them may have been fixed.
    if len(missing.own) > 1 and len(found) > 1:
        return []  # Following one of its matches would forget the others.
    identical = [match for match in found if match.hit.text in missing.texts]
    named = [match for match in found if missing.reach.names(match)]
    near = [match for match in found if _is_in_its_symbol(missing, match)]
    return (
        [match for match in identical if match in named or match in near]
        or named
        or [match for match in near if not diff.is_rewrite or diff.resembles(match)]
        or [match for match in identical if not diff.is_rewrite or missing.reach.piece_with(match)]
    )


def _is_in_its_symbol(missing: MissingMatch, match: Match) -> bool:
    diff, scope = missing.diff, match.hit.scope
    if match.path != diff.path or not scope:
        return False
    symbol = (diff.seen and diff.seen.symbol) or ""
    return missing.has_its_scope(match) or tuple(symbol.split(".")[-len(scope) :]) == scope


def _returned(missing: MissingMatch) -> list[Match]:
    """A resolved finding's match, when it is back in its place, or in a function that the fix calls."""
    found = [match for match in missing.search.matches if _is_back(missing, match)]
    found = missing.rivals.free(found or _newly_called(missing))
    line = missing.diff.held.start_line

    def distance(match: Match) -> tuple[object, ...]:
        return not missing.memo.has_exactly(match), abs(match.hit.start_line - line), position(match)

    return sorted(found, key=distance)[:1]


def _newly_called(missing: MissingMatch) -> list[Match]:
    if missing.diff.seen is None or not missing.pairing.new:
        return []
    return [
        match for match in missing.reached() if match in missing.pairing.new and missing.reach.names(match)
    ]


def _is_back(missing: MissingMatch, match: Match) -> bool:
    if match.hit.text not in missing.texts or match in missing.pairing.firm:
        return False
    same_scope = missing.has_its_scope(match)
    if (same_scope and match.path == missing.diff.path) or _is_in_its_symbol(missing, match):
        return True
    if missing.diff.seen or match not in missing.pairing.new:
        return False
    # Its symbol was deleted, and may have been restored anywhere.
    body = match.hit.body
    same_symbol = same_scope or any(mark.body == body for mark in missing.own)
    return missing.memo.has_exactly(match) or bool(body and same_symbol)
