"""Decides what a missing match means. It is `gone` only if three things can be shown, in this order.

1. The rule can still see the code, and would still match the code that held.
2. None of the rule's present matches may be this one.
3. There is an account: the code was deleted, or it was changed and an ingredient of the match is gone.
"""

from typing import NamedTuple

from findings.model.cause import Cause
from findings.proofs.deletion import Deletions, Objection
from findings.proofs.rule.account.exemptions import exemptions
from findings.proofs.rule.account.ingredients import Ingredient, ingredients_of
from findings.proofs.rule.account.old_match import OldMatch, old_matches
from findings.proofs.rule.account.other_matches import other_match
from findings.proofs.rule.account.remains import Remains
from findings.proofs.rule.account.sight import blindness
from findings.proofs.rule.account.spelling_out import hidden_by_a_name
from findings.proofs.rule.missing_match import MissingMatch
from findings.syntax.languages import BY_NAME


class Account(NamedTuple):
    cause: Cause
    why: str


def account_for(missing: MissingMatch, deletions: Deletions) -> Account | Objection:
    diff, memo = missing.diff, missing.memo
    if objection := blindness(missing):
        return objection
    # Once a finding is resolved, matches elsewhere are the matter of other findings.
    if not memo.gone and (objection := other_match(missing)):
        return objection
    if diff.sighting.anchor is None and memo.gone != Cause.FIXED:
        objection = deletions.objection(diff.held, diff.commit, lambda path: _is_paired(missing, path))
        if objection:
            return objection
    if memo.gone and (diff.seen is None or diff.seen.fingerprint == memo.accounted):
        return Account(memo.gone, memo.account or f"The {missing.rule.name} no longer matches the code.")
    # Python needs a `pass` in the place of a block's last statement.
    is_removed = diff.sighting.anchor is None and diff.new_words <= {"pass"}
    if is_removed and all(piece.names <= {"pass"} for piece in missing.reach.pieces):
        return _deleted(missing)
    account = _changed(missing)
    return _deleted(missing) if is_removed and isinstance(account, Account) else account


def _is_paired(missing: MissingMatch, path: str) -> bool:
    """Whether the copies in that file are matches, each of which pairing has accounted for."""
    return path == missing.diff.path or bool(missing.index.in_file(path))


def _deleted(missing: MissingMatch) -> Account:
    name = missing.rule.name
    why = f"The code was deleted: it is nowhere in the tree, and no match of the {name} has taken its place."
    return Account(Cause.DELETED, why)


def _changed(missing: MissingMatch) -> Account | Objection:
    rule, diff = missing.rule, missing.diff
    opening = f"The {rule.name} no longer matches"
    if rule.query.config and not (BY_NAME[diff.language].flow or BY_NAME[diff.language].is_data):
        return Objection(Cause.DISGUISED, f"{opening}, but names cannot be followed in {diff.language} code.")
    olds = old_matches(rule, diff, missing.texts)
    if not olds and rule.query.regex:
        # A secret is masked in what is stored. The expression reads all the text, so it has seen enough.
        return Account(Cause.FIXED, f"The code was changed, and the {rule.name} no longer matches its text.")
    if not olds:
        return Objection(
            Cause.NO_RECORD, f"{opening}, but too little of the old code is on record to say why."
        )
    reasons = []
    for old in olds:
        reason = _why_harmless(missing, old)
        if isinstance(reason, Objection):
            return reason
        reasons.append(reason)
    return Account(Cause.FIXED, f"The code was changed, and the {rule.name} no longer matches: {reasons[0]}.")


def _why_harmless(missing: MissingMatch, old: OldMatch) -> str | Objection:
    """A clause that says why the new code does not have the old match's problem."""
    diff, opening = missing.diff, f"The {missing.rule.name} no longer matches"
    remains = Remains(missing, old.is_in_comment)
    living: dict[Ingredient, str] = {}
    for ingredient in ingredients_of(old, diff.before, diff.after):
        piece = ingredient.found_in(remains)
        if piece is None:
            return _unless_hidden(
                missing, old, remains, f"{ingredient.name} is gone from it, and from what it depends on"
            )
        living[ingredient] = piece.where
    if exempt := exemptions(missing, old, list(living)):
        remains = Remains(missing, old.is_in_comment, [one.place for one in exempt])
        if not all(ingredient.found_in(remains) for ingredient in living):
            return _unless_hidden(missing, old, remains, exempt[0].reason)
    places = (f"{ingredient.name} is in {where}" for ingredient, where in living.items())
    why = f"{opening}, but what made it match lives on: {'; '.join(dict.fromkeys(places))}."
    return Objection(Cause.DISGUISED, why)


def _unless_hidden(missing: MissingMatch, old: OldMatch, remains: Remains, reason: str) -> str | Objection:
    opening = f"The {missing.rule.name} no longer matches"
    # A regular expression may be about layout itself, as one for trailing spaces is.
    if old.node and missing.diff.is_only_respaced:
        return Objection(Cause.DISGUISED, f"{opening}, but only the layout has changed.")
    if name := hidden_by_a_name(missing, remains):
        return Objection(Cause.DISGUISED, f"{opening}, but it would with `{name}` spelt out.")
    return reason
