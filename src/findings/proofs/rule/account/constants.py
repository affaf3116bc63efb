"""Finds constant strings that reach the call whole, where the old match built its string from variables."""

import re
from collections.abc import Iterator

from findings.proofs.code_text import Token, words
from findings.proofs.rule.account.ingredients import Form, Ingredient, Word, rule_words
from findings.proofs.rule.account.old_match import INTERPOLATION, OldMatch
from findings.proofs.rule.account.remains import Place
from findings.proofs.rule.missing_match import MissingMatch
from findings.proofs.rule.reach import ReachedCode

_JOINS = frozenset({"+", "+=", "%", "%=", ".", ".=", "<<", "||", "*"})


def constant_strings(missing: MissingMatch, old: OldMatch, ingredients: list[Ingredient]) -> Iterator[Place]:
    in_strings = [one for one in ingredients if isinstance(one, Word) and one.token.is_string]
    builders = [old.builder(word.token) for word in in_strings]
    builders += (one.extent for one in ingredients if isinstance(one, Form) and one.fixed_parts)
    built = next(filter(None, builders), None)
    if built is None:
        return
    around = old.source.text[old.extent[0] : built[0]]
    receivers = {*rule_words(old.rule.query), *words(around.lower())}
    receivers -= set(words(old.source.text[slice(*built)].lower()))
    # A string such as "execute" may be how the callee is reached, and so is never harmless.
    names = {one.text for one in ingredients if isinstance(one, Word) and not one.token.is_string}
    constants = [
        (piece, token)
        for piece in missing.reach.pieces
        for token in piece.tokens
        if token.is_string and not INTERPOLATION.search(token.text) and names.isdisjoint(words(token.text))
        if _is_passed_whole(missing, piece, token, receivers, set())
    ]
    results = old.survives([[(built, token.text)] for _, token in constants])
    for (piece, token), result in zip(constants, results, strict=True):
        if result is False:
            yield piece.file.path, (token.start, token.end)


def _is_passed_whole(
    missing: MissingMatch, piece: ReachedCode, token: Token, receivers: set[str], seen: set[str]
) -> bool:
    """Whether nothing is joined to the value, here or wherever the name that holds it is used."""
    tokens = piece.tokens
    first = last = tokens.index(token)
    while first > 1 and tokens[first - 1].text in (".", "::") and not token.is_string and _has_dots(piece):
        first -= 2
    # The value of a table or a function is what follows its brackets.
    if not token.is_string and [one.text for one in tokens[last + 1 : last + 2]] in (["("], ["["]):
        closers = (
            at for at in range(last + 2, len(tokens)) if _opener(tokens, at + 1) == _opener(tokens, first)
        )
        last = next(closers, last)
    before = tokens[first - 1].text if first else ""
    after = tokens[last + 1].text if last + 1 < len(tokens) else ""
    opener = _opener(tokens, first)
    if {before, after} & _JOINS:
        return False
    if opener is not None:
        # In a shell's `$(command ...)`, the callee stands inside the bracket.
        is_command = piece.file.text.endswith("$(", 0, tokens[opener].end)
        callee = opener + 1 if is_command else opener - 1
        return tokens[opener].text == "(" and callee >= 0 and tokens[callee].text.lower() in receivers
    holder = _holder(piece, token)
    if holder is None or holder in seen:
        return True
    uses = (
        (other, use)
        for other in missing.reach.pieces
        for use in other.tokens
        if holder in words(use.text)
        and use != token
        and not _is_assigned(other, use)
        and other.imported is None
    )
    return all(
        not use.is_string and _is_passed_whole(missing, other, use, receivers, {*seen, holder})
        for other, use in uses
    )


def _has_dots(piece: ReachedCode) -> bool:
    """In PHP a dot joins strings. Elsewhere it qualifies a name."""
    return "$" not in piece.text


def _opener(tokens: list[Token], index: int) -> int | None:
    """The round or square bracket that is open at that token."""
    depth = 0
    for at in range(index - 1, -1, -1):
        depth += (tokens[at].text in (")", "]")) - (tokens[at].text in ("(", "["))
        if depth < 0:
            return at
    return None


def _holder(piece: ReachedCode, token: Token) -> str | None:
    """The variable, the macro or the function whose value the token is."""
    line = piece.file.text[piece.file.lines_around((token.start, token.end))[0] : token.start]
    assigned = re.search(r"(\w+)(?:\s*:[^=:]+)?\s*:?=\s*$|#\s*define\s+(\w+)", line)
    if assigned:
        return assigned[1] or assigned[2]
    return piece.name or None


def _is_assigned(piece: ReachedCode, use: Token) -> bool:
    rest = piece.file.text[use.start : piece.file.lines_around((use.start, use.end))[1]]
    return re.match(r"\w+(?:\s*:[^=:]+)?\s*:?=(?!=)", rest) is not None
