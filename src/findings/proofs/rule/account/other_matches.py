"""Whether a match that the rule has, or may have in a file that it cannot read, may be the missing one."""

from msgspec.structs import replace

from findings.model.cause import Cause
from findings.proofs.code_text import words
from findings.proofs.deletion import Objection
from findings.proofs.rule.account.ingredients import rule_words
from findings.proofs.rule.files import language_in
from findings.proofs.rule.missing_match import MissingMatch
from findings.rules.definition import Query
from findings.rules.engine import Match
from findings.rules.matching import SYNTAX_ERRORS
from findings.rules.validation import fault


def other_match(missing: MissingMatch) -> Objection | None:
    return _twin(missing) or _new(missing) or _called(missing) or _unread(missing) or _left_out(missing)


def _twin(missing: MissingMatch) -> Objection | None:
    """When identical matches have become fewer, only the locator can tell which of them went."""
    sighting, rivals = missing.diff.sighting, missing.rivals
    is_deleted = sighting.remains is not None and not sighting.candidates
    is_sure = sighting.anchor is not None or (is_deleted and not missing.diff.stood_twice_in_a_row)
    claimants = max((rivals.missing[key] for key in missing.twin_keys), default=0)
    for group in missing.groups:
        if group.firm and not (is_sure and claimants <= group.lost):
            for match in group.now:
                if not rivals.owns_apart(match, missing.memo):
                    why = f"An identical match is left in {match.where}, and may be this one."
                    return Objection(Cause.AMBIGUOUS, why)
    return None


def _new(missing: MissingMatch) -> Objection | None:
    for match in missing.candidates:
        if _may_be_it(missing, match):
            why = f"The match is gone from here, but a new one in {match.where} may be the same."
            return Objection(Cause.NEW_MATCH, why)
    return None


def _may_be_it(missing: MissingMatch, match: Match) -> bool:
    diff = missing.diff
    if missing.rivals.owns_apart(match, missing.memo):
        return missing.reach.names(match)
    if missing.reach.piece_with(match) or _is_related(missing, match):
        return True
    is_identical = match.hit.text in missing.texts
    if diff.is_rewrite and not (is_identical or diff.resembles(match)):
        return False
    # A symbol that is lost may have been copied first, and deleted later.
    is_copy = diff.seen is None and (is_identical or missing.has_its_scope(match))
    return is_copy or not diff.came_earlier(match)


def _is_related(missing: MissingMatch, match: Match) -> bool:
    """Whether the match lies in the finding's symbol, in its class, or in code that uses it."""
    diff = missing.diff
    chain = ((diff.seen or diff.held).symbol or "").split(".")
    if diff.contains(match) or (match.path == diff.path and chain[0] == "".join(match.hit.scope[:1])):
        return True
    file = diff.open(match.path)
    user = file.symbol_around(*file.range_of_hit(match.hit))
    if user is None:
        return chain[-1] in diff.files.words(match.path)
    return not set(chain).isdisjoint(words(file.text[user.start : user.end]))


def _called(missing: MissingMatch) -> Objection | None:
    for match in missing.reached():
        piece = missing.reach.piece_with(match)
        if piece and piece.by_new_name:
            why = f"The code now calls {match.where}, where the {missing.rule.name} matches too."
            return Objection(Cause.NEW_MATCH, why)
    return None


def _unread(missing: MissingMatch) -> Objection | None:
    diff = missing.diff
    for path, trouble in missing.search.unreadable.items():
        is_changed = path in diff.changed_files
        # Syntax errors that a file always had hide no more than they did.
        was_known = missing.census.was_unreadable(path) and trouble == SYNTAX_ERRORS
        if path == diff.path or was_known or not is_changed or diff.left_alone(path):
            continue
        present = diff.files.words(path)
        sought = {word for word in words(diff.held_lines) if word.lower() in rule_words(missing.rule.query)}
        is_named = diff.new_words & present and (not sought or sought & present)
        if is_named or (not diff.is_rewrite and sought <= present):
            return Objection(Cause.NO_PARSE, f"The match may have moved to {path}, but {trouble}.")
    return None


def _left_out(missing: MissingMatch) -> Objection | None:
    """The lost symbol, with a match in it, in a changed file that the rule does not cover."""
    diff = missing.diff
    if diff.seen is not None or not diff.held.symbol:
        return None
    name = diff.held.symbol.rpartition(".")[2]
    for path in diff.changed_files:
        if not missing.rule.covers(path) and name in diff.files.words(path):
            for match in _matches_if_covered(missing, path):
                if name in match.hit.scope:
                    why = f"The code seems to be in {path}, where the {missing.rule.name} does not look."
                    return Objection(Cause.NOT_COVERED, why)
    return None


def _matches_if_covered(missing: MissingMatch, path: str) -> list[Match]:
    rule, diff = missing.rule, missing.diff
    language = language_in(path, diff.language) or diff.language
    query = Query(languages=(language,), config=rule.query.config)
    if not rule.query.config or fault(query):
        return []
    return diff.files.matches(replace(rule, query=query), path, language)
