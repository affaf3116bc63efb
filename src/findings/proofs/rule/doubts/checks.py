"""The reasons not to call a missing match gone."""

import re

from msgspec import Struct
from msgspec.structs import replace

from findings.model.cause import Cause
from findings.proofs.rule.doubts.disguises import find_disguise
from findings.proofs.rule.files import language_of
from findings.proofs.rule.known_matches import Pairing
from findings.proofs.rule.missing_match import Missing
from findings.rules.definition import Query, query_digest
from findings.rules.engine import Match, position
from findings.rules.matching import SYNTAX_ERRORS, squeezed
from findings.rules.samples import Sample
from findings.rules.validation import fault
from findings.syntax.languages import relatives

_TELLING_LENGTH = 6
"""Flagged code that is shorter turns up in any file by chance."""
_WORD = re.compile(r"(?<!\\)[^\W\d]{3}")


class Doubt(Struct, frozen=True):
    cause: Cause
    why: str


def first_doubt(missing: Missing) -> Doubt | None:
    checks = [_unreadable, _uncovered, _weakened, _disguised]
    # Once it is resolved, what happens elsewhere is the matter of other findings.
    if not missing.memo.gone:
        checks += [_twin_left, _new_match, _older_match, _unreadable_elsewhere, _out_of_sight]
    return next(filter(None, (check(missing) for check in checks)), None)


def _unreadable(missing: Missing) -> Doubt | None:
    change, name, trouble = missing.change, missing.rule.name, _trouble(missing)
    if trouble not in (None, SYNTAX_ERRORS):
        return Doubt(Cause.NO_PARSE, f"The {name} cannot be tried on {change.path}: {trouble}.")
    # Grammars stumble over valid code too, so errors that the file always had count only in the symbol.
    # A fixed file may lack the rule's words, and then no census knows of its errors.
    excused = missing.census.was_unreadable(change.held.path) or (missing.memo.gone and change.seen)
    if not change.sighting.readable or (trouble and not excused):
        return Doubt(Cause.NO_PARSE, f"The code in {change.path} does not parse, so the {name} cannot tell.")
    return None


def _trouble(missing: Missing) -> str | None:
    """Asked anew, since the search passes over binary files and those that lack the rule's words."""
    code, path, query = missing.change.code, missing.change.path, missing.rule.query
    if path in missing.search.unreadable or path not in code.tree.blobs:
        return missing.search.unreadable.get(path)
    if code.locator.source(path) is None:
        return "it is binary"
    language = query.language_for(path)
    return code.searchable(path, language).trouble if language and query.config else None


def _uncovered(missing: Missing) -> Doubt | None:
    path = missing.change.path
    if missing.rule.covers(path):
        return None
    return Doubt(Cause.NOT_COVERED, f"The code is in {path}, where the {missing.rule.name} does not look.")


def _weakened(missing: Missing) -> Doubt | None:
    rule, change, census = missing.rule, missing.change, missing.census
    if census.meaning == query_digest(rule.query):
        return None
    sample = Sample(
        change.held, change.held_file, change.code.excerpt(change.held), census.query, missing.texts
    )
    if not sample.is_matched_by(rule):
        return Doubt(
            Cause.RULE_CHANGED, f"The {rule.name} has changed, and no longer matches the code that held."
        )
    if not missing.memo.gone and (match := _match_of_former_rule(missing)):
        return Doubt(
            Cause.RULE_CHANGED, f"The {rule.name} has changed; as it was, it matches in {match.where}."
        )
    return None


def _match_of_former_rule(missing: Missing) -> Match | None:
    """One that is this finding's, or new, in the files that changed."""
    change, query = missing.change, missing.census.query
    if fault(query):
        return None
    former = replace(missing.rule, query=query)
    matches = [
        match
        for path in sorted({change.path, *change.changed_files})
        if (language := query.language_for(path)) is not None
        for match in change.code.matches(former, path, language)
    ]
    pairing = Pairing(missing.census.marks, matches)
    groups = [group for mark in missing.own for group in pairing.groups_of(mark)]
    found = pairing.new.union(*(group.now for group in groups)).difference(missing.search.matches)
    return min(found, key=position, default=None)


def _disguised(missing: Missing) -> Doubt | None:
    rule, change = missing.rule, missing.change
    # A regular expression without a word, such as one for trailing spaces, is about layout itself.
    if (_WORD.search(rule.query.regex) and change.is_respaced) if rule.query.regex else change.is_layout:
        return Doubt(Cause.DISGUISED, f"Only the layout has changed, yet the {rule.name} no longer matches.")
    if rule.query.config and (how := find_disguise(rule, change, missing.links)):
        why = f"The {rule.name} no longer matches as written, but the code seems to do the same {how}."
        return Doubt(Cause.DISGUISED, why)
    return None


def _twin_left(missing: Missing) -> Doubt | None:
    """When identical matches have become fewer, it takes the locator's word for which one went."""
    sighting, rivals = missing.change.sighting, missing.rivals
    deleted = sighting.remains is not None and not sighting.candidates
    sure = sighting.anchor is not None or (deleted and not missing.change.stood_twice_in_a_row)
    claimants = max((rivals.missing[key] for key in missing.twin_keys), default=0)
    for group in missing.groups:
        left = [match for match in group.now if not rivals.owns_apart(match, missing.memo)]
        if group.firm and left and not (sure and claimants <= group.lost):
            return Doubt(
                Cause.AMBIGUOUS, f"An identical match is left in {left[0].where}, and may be this one."
            )
    return None


def _new_match(missing: Missing) -> Doubt | None:
    for match in missing.candidates:
        if _may_be_it(missing, match):
            why = f"The match is gone from here, but a new one in {match.where} may be the same."
            return Doubt(Cause.NEW_MATCH, why)
    return None


def _may_be_it(missing: Missing, match: Match) -> bool:
    change = missing.change
    if missing.rivals.owns_apart(match, missing.memo):
        return missing.links.names(match)
    if missing.links.reaches(match) or missing.links.is_related(match):
        return True
    alike = match.hit.text in missing.texts or change.resembles(match, missing.rule)
    if change.is_rewrite and not alike:
        return False
    # A symbol that is lost may have been copied first, and deleted later.
    copied = change.seen is None and (match.hit.text in missing.texts or missing.has_its_scope(match))
    return copied or not change.came_earlier(match, missing.rule)


def _older_match(missing: Missing) -> Doubt | None:
    for match in filter(missing.links.calls, missing.search.matches):
        return Doubt(
            Cause.NEW_MATCH, f"The code now calls {match.where}, where the {missing.rule.name} matches too."
        )
    return None


def _unreadable_elsewhere(missing: Missing) -> Doubt | None:
    change = missing.change
    for path, trouble in missing.search.unreadable.items():
        unseen = trouble != SYNTAX_ERRORS and path in change.changed_files
        if path == change.path or (missing.census.was_unreadable(path) and not unseen):
            continue
        used = change.new_words & change.code.words(path)
        if (used and missing.links.is_near(path)) or (
            (used or not change.is_rewrite) and not change.left_alone(path)
        ):
            return Doubt(Cause.NO_PARSE, f"The match may have moved to {path}, but {trouble}.")
    return None


def _out_of_sight(missing: Missing) -> Doubt | None:
    for path in missing.change.changed_files:
        if not missing.rule.covers(path) and _has_moved_to(missing, path):
            why = f"The code seems to have moved to {path}, where the {missing.rule.name} does not look."
            return Doubt(Cause.NOT_COVERED, why)
    return None


def _has_moved_to(missing: Missing, path: str) -> bool:
    change, links = missing.change, missing.links
    for match in _beyond_the_globs(missing, path):
        called = links.names(match) or (links.is_near(path) and links.reaches(match))
        pasted = match.hit.text in missing.texts and not change.is_rewrite
        pasted = pasted and not (change.seen and change.left_alone(path))
        if called or pasted or (change.seen is None and missing.has_its_scope(match)):
            return True
    flagged = squeezed(change.held_lines)
    vanished = change.path not in change.code.tree.blobs and len(flagged) >= _TELLING_LENGTH
    return vanished and flagged in change.code.squeezed(path)


def _beyond_the_globs(missing: Missing, path: str) -> list[Match]:
    """What the rule would match in a file that it leaves out, or that is in a related language."""
    rule, code, language = missing.rule, missing.change.code, language_of(path) or ""
    if rule.query.regex:
        return code.matches(rule, path, "")
    query = Query(languages=(language,), config=rule.query.config)
    if any(language in relatives(one) for one in rule.languages) and not fault(query):
        return code.matches(replace(rule, query=query), path, language)
    return []
