"""Whether the rule could still see the problem: it reads the code, and has not been weakened."""

from msgspec.structs import replace

from findings.model.cause import Cause
from findings.proofs.deletion import Objection
from findings.proofs.rule.known_matches import Pairing
from findings.proofs.rule.missing_match import MissingMatch
from findings.rules.definition import query_digest
from findings.rules.engine import Match, position
from findings.rules.matching import SYNTAX_ERRORS
from findings.rules.samples import Sample
from findings.rules.validation import fault


def blindness(missing: MissingMatch) -> Objection | None:
    diff, rule = missing.diff, missing.rule
    if diff.sighting.gave_up:
        return Objection(Cause.LOST, f"The code is lost: {diff.sighting.how}.")
    if objection := _unreadable(missing):
        return objection
    if not rule.covers(diff.path):
        return Objection(
            Cause.NOT_COVERED, f"The code is in {diff.path}, where the {rule.name} does not look."
        )
    return _weakened(missing)


def _unreadable(missing: MissingMatch) -> Objection | None:
    diff, name, trouble = missing.diff, missing.rule.name, _trouble(missing)
    if trouble not in (None, SYNTAX_ERRORS):
        return Objection(Cause.NO_PARSE, f"The {name} cannot be tried on {diff.path}: {trouble}.")
    # Grammars stumble over valid code too, so errors that the file always had count only in the symbol.
    # A fixed file may lack the rule's words, and then no census knows of its errors.
    is_excused = missing.census.was_unreadable(diff.held.path) or (missing.memo.gone and diff.seen)
    if not diff.sighting.readable or (trouble and not is_excused):
        return Objection(
            Cause.NO_PARSE, f"The code in {diff.path} does not parse, so the {name} cannot tell."
        )
    return None


def _trouble(missing: MissingMatch) -> str | None:
    """The search cannot say, because it passes over binary files and those that lack the rule's words."""
    diff, query = missing.diff, missing.rule.query
    if diff.path in missing.search.unreadable or diff.path not in diff.files.tree.blobs:
        return missing.search.unreadable.get(diff.path)
    if diff.files.locator.source(diff.path) is None:
        return "it is binary"
    return diff.file.searchable.trouble if query.config and query.language_for(diff.path) else None


def _weakened(missing: MissingMatch) -> Objection | None:
    rule, diff, census = missing.rule, missing.diff, missing.census
    if census.meaning == query_digest(rule.query):
        return None
    sample = Sample(diff.held, diff.held_file, diff.held_excerpt, census.query, missing.texts)
    if not sample.is_matched_by(rule):
        why = f"The {rule.name} has changed, and no longer matches the code that held."
        return Objection(Cause.RULE_CHANGED, why)
    if not missing.memo.gone and (match := _match_of_former_rule(missing)):
        why = f"The {rule.name} has changed; as it was, it matches in {match.where}."
        return Objection(Cause.RULE_CHANGED, why)
    return None


def _match_of_former_rule(missing: MissingMatch) -> Match | None:
    """A match in the changed files that only the former rule has, and that is this finding's or is new."""
    diff, query = missing.diff, missing.census.query
    if fault(query):
        return None
    former = replace(missing.rule, query=query)
    matches = [
        match
        for path in sorted({diff.path, *diff.changed_files})
        if (language := query.language_for(path)) is not None
        for match in diff.files.matches(former, path, language)
    ]
    pairing = Pairing(missing.census.marks, matches)
    groups = [group for mark in missing.own for group in pairing.groups_of(mark)]
    found = pairing.new.union(*(group.now for group in groups)).difference(missing.search.matches)
    return min(found, key=position, default=None)
