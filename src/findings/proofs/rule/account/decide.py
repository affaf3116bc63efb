"""Decides what a missing match means. It is `gone` only if three things can be shown, in this order.

1. The rule can still see the code, and would still match the code that held.
2. None of the rule's present matches may be this one.
3. There is an account: the code was deleted, or it was changed and an ingredient of the match is gone.
"""

import re
from functools import partial
from typing import NamedTuple

from findings.model.cause import Cause
from findings.proofs.code_text import words
from findings.proofs.deletion import Deletions, Objection
from findings.proofs.rule.account.exemptions import exemptions
from findings.proofs.rule.account.handed_on import handed_on
from findings.proofs.rule.account.ingredients import Ingredient, Word, ingredients_of
from findings.proofs.rule.account.old_match import OldMatch, old_matches
from findings.proofs.rule.account.other_matches import other_match
from findings.proofs.rule.account.remains import Place, Remains
from findings.proofs.rule.account.sight import blindness
from findings.proofs.rule.account.spelling_out import hidden_by_a_name
from findings.proofs.rule.missing_match import MissingMatch
from findings.syntax.languages import BY_NAME

_EMPTY_BLOCK = re.compile(r"[\w)>]\s*\{\s*\}|\bpass\b")


class Account(NamedTuple):
    cause: Cause
    why: str


class Accounts:
    """For the missing matches of one rule."""

    def __init__(self, deletions: Deletions) -> None:
        self._deletions = deletions
        self._removed: dict[tuple[str, frozenset[str]], Word] = {}
        """By the language and the text of a match: the word whose removal fixed it, which is tried first."""

    def account_for(self, missing: MissingMatch) -> Account | Objection:
        diff, memo = missing.diff, missing.memo
        if objection := blindness(missing):
            return objection
        # Once a finding is resolved, matches elsewhere are the matter of other findings.
        if not memo.gone and (objection := other_match(missing)):
            return objection
        if memo.gone != Cause.FIXED and (diff.sighting.anchor is None or diff.path != diff.held.path):
            deletions = self._deletions
            ask = deletions.original_elsewhere if diff.sighting.anchor else deletions.objection
            if objection := ask(diff.held, diff.commit, partial(_is_paired, missing)):
                return objection
        if memo.gone and (diff.seen is None or diff.seen.fingerprint == memo.accounted):
            return Account(memo.gone, memo.account or f"The {missing.rule.name} no longer matches the code.")
        if missing.reach.is_cut_short:
            return _disguised(
                missing, "the search reached its work limit, since the code leads into too many files"
            )
        account = self._deleted_or_fixed(missing)
        if isinstance(account, Account) and not memo.gone and (clause := handed_on(missing)):
            return _disguised(missing, clause)
        return account

    def _deleted_or_fixed(self, missing: MissingMatch) -> Account | Objection:
        diff = missing.diff
        # Python needs a `pass` in the place of a block's last statement.
        is_removed = diff.sighting.anchor is None and diff.new_words <= {"pass"}
        if is_removed and all(piece.names <= {"pass"} for piece in missing.reach.pieces):
            return _deleted(missing)
        reason = self._why_fixed(missing)
        if isinstance(reason, Objection):
            return reason
        why = f"The code was changed, and the {missing.rule.name} no longer matches: {reason}."
        return _deleted(missing) if is_removed else Account(Cause.FIXED, why)

    def _why_fixed(self, missing: MissingMatch) -> str | Objection:
        """A clause that says why the new code has the problem of none of the finding's matches."""
        rule, diff = missing.rule, missing.diff
        if rule.query.config and not (BY_NAME[diff.language].flow or BY_NAME[diff.language].is_data):
            return _disguised(missing, f"names cannot be followed in {diff.language} code")
        if word := self._removed.get((diff.language, missing.texts)):
            remains = Remains(missing, word.old.is_in_comment)
            if word.whereabouts(remains) is None:
                return _unless_hidden(missing, word.old, remains, _is_gone(word))
        olds = old_matches(rule, diff, missing.texts)
        if not olds and rule.query.regex:
            # A secret is masked in what is stored. The expression reads all the text, so it has seen enough.
            return "the flagged text is gone"
        if not olds and diff.held_file is not None:
            why = (
                f"The {rule.name} does not match the code that last held either, so it cannot see whether "
                "this change is a fix. Review the finding."
            )
            return Objection(Cause.NO_RECORD, why)
        if not olds:
            why = f"The {rule.name} no longer matches, but too little of the old code is on record."
            return Objection(Cause.NO_RECORD, why)
        reasons = [self._why_harmless(missing, old) for old in olds]
        return next((reason for reason in reasons if isinstance(reason, Objection)), reasons[0])

    def _why_harmless(self, missing: MissingMatch, old: OldMatch) -> str | Objection:
        diff = missing.diff
        remains = Remains(missing, old.is_in_comment)
        living: dict[Ingredient, str] = {}
        for ingredient in ingredients_of(old, diff.before, diff.after):
            if whereabouts := ingredient.whereabouts(remains):
                living[ingredient] = whereabouts
                continue
            if isinstance(ingredient, Word) and ingredient.is_in_match and len(missing.texts) == 1:
                self._removed[diff.language, missing.texts] = ingredient
            return _unless_hidden(missing, old, remains, _is_gone(ingredient))
        if exempt := exemptions(missing, old, list(living)):
            remains = Remains(missing, old.is_in_comment, [one.place for one in exempt])
            is_the_old_call = any(_has_all_words(missing, one.place, old) for one in exempt)
            if is_the_old_call or not all(ingredient.whereabouts(remains) for ingredient in living):
                return _unless_hidden(missing, old, remains, exempt[0].reason)
        places = dict.fromkeys(living.values())
        return _disguised(missing, f"what made it match lives on: {'; '.join(places)}")


def _is_paired(missing: MissingMatch, path: str) -> bool:
    """Whether the copies in that file are matches, each of which pairing has accounted for."""
    return path == missing.diff.path or bool(missing.index.in_file(path))


def _deleted(missing: MissingMatch) -> Account:
    name = missing.rule.name
    why = f"The code was deleted: it is nowhere in the tree, and no match of the {name} has taken its place."
    return Account(Cause.DELETED, why)


def _has_all_words(missing: MissingMatch, place: Place, old: OldMatch) -> bool:
    """Whether the flagged lines have the old match at that place, with at most some words added."""
    diff, (path, (start, end)) = missing.diff, place
    is_flagged = path == diff.path and diff.flagged_now and diff.flagged_now[0] <= start < diff.flagged_now[1]
    return bool(is_flagged) and set(words(old.text)) <= set(words(diff.file.text[start:end]))


def _is_gone(ingredient: Ingredient) -> str:
    return f"{ingredient.name} is gone from the code and from what that depends on"


def _unless_hidden(missing: MissingMatch, old: OldMatch, remains: Remains, reason: str) -> str | Objection:
    # A regular expression may be about layout itself, as one for trailing spaces is.
    if old.node and missing.diff.is_only_respaced:
        return _disguised(missing, "only the layout has changed")
    if _EMPTY_BLOCK.search(old.text) and remains.has_gained_only_filler:
        return _disguised(missing, "the block still does nothing")
    if name := hidden_by_a_name(missing, remains):
        return _disguised(missing, f"it would with `{name}` spelt out")
    return reason


def _disguised(missing: MissingMatch, clause: str) -> Objection:
    return Objection(Cause.DISGUISED, f"The {missing.rule.name} no longer matches, but {clause}.")
