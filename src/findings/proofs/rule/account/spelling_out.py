"""Runs the rule on the new code with each name replaced by its value: `timeout=limit` may mean `None`."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations

from findings.proofs.code_text import arguments_of, items_of, words
from findings.proofs.rule.account.exemptions import KEY, without_exceptions
from findings.proofs.rule.account.ingredients import rule_words
from findings.proofs.rule.account.old_match import found_in
from findings.proofs.rule.account.remains import Remains
from findings.proofs.rule.missing_match import MissingMatch
from findings.proofs.rule.reach import ReachedCode
from findings.rules.matching import Searchable
from findings.rules.samples import standalone_forms

_ASSIGNMENT = re.compile(r"(\w+)[ \t]*(?::[^=\n(),]{1,80})?:?=(?![=>])\s*|#\s*define\s+(\w+)[ \t]+")
_SPREAD = re.compile(r",\s*(?:\*\*?|\.\.\.)\s*(?:[\w$.]+|\{\s*\})")


def hidden_by_a_name(missing: MissingMatch, remains: Remains) -> str | None:
    """A name that only keeps the rule from matching because it stands in for its value."""
    pieces = missing.reach.pieces
    values = [pair for piece in pieces if piece.by_new_name for pair in _assignments(remains, piece)]
    units = {(missing.diff.path, missing.diff.extent): missing.diff.after}
    for piece in pieces:
        if piece.symbol and piece.by_new_name:
            units[piece.file.path, piece.extent] = piece.text
            values += _arguments(missing, piece)
    own = missing.diff.file.symbol_around(*missing.diff.flagged_now or (0, 0))
    if own and missing.diff.left_behind:
        helper = ReachedCode(missing.diff.file, (own.start, own.end), own.own_name, own)
        values += _arguments(missing, helper)
    for text in units.values():
        spellings = [
            (name, _substituted(text, name, value)) for name, value in values if name in _used_in(text)
        ]
        # An exception for `**options` only means that the rule cannot see into it.
        spreads = [spread for spread in _SPREAD.findall(text) if spread not in missing.diff.before]
        if spreads and not _has_new_key_of_the_rule(missing):
            spellings += [(spread.lstrip(", \n"), text.replace(spread, "")) for spread in spreads]
        changed = [(name, spelt) for name, spelt in spellings if spelt != text]
        count = _count(missing, text) if changed else 0
        for name, spelt in changed:
            if _count(missing, spelt) > count:
                return name
    return None


@lru_cache(maxsize=4)
def _used_in(text: str) -> Counter[str]:
    """The names that are not only assigned."""
    return Counter(words(text)) - Counter(found[1] for found in _ASSIGNMENT.finditer(text))


def _assignments(remains: Remains, piece: ReachedCode) -> Iterator[tuple[str, str]]:
    """The names to which the piece gives a value, each with that value."""
    if piece.imported is not None:
        others = sorted(piece.imported - {piece.name})
        yield from ((piece.name, value) for value in [*others, *map(".".join, permutations(others, 2))])
        return
    for found in _ASSIGNMENT.finditer(piece.text):
        value = items_of(piece.text[found.end() :])[0]
        start = piece.extent[0] + found.end()
        # The rule has judged such a value where it stands. A copy elsewhere would be other code.
        if value and not remains.is_judged(piece, (start, start + len(value))):
            yield found[1] or found[2], value


def _arguments(missing: MissingMatch, helper: ReachedCode) -> Iterator[tuple[str, str]]:
    """Each parameter of the helper with each argument of its calls. A wrong pair only makes a person look."""
    symbol = helper.symbol
    if not symbol:
        return
    header = next(helper.file.calls_of(symbol.own_name, helper.extent), symbol.parameters)
    parameters = [
        words(re.split("[:=]", text)[0])
        for text in arguments_of(helper.file.text[slice(*header)])
        if text not in ("self", "cls")
    ]
    calls = (
        piece.file.text[start:end]
        for piece in missing.reach.pieces
        for start, end in piece.file.calls_of(symbol.own_name, piece.extent)
        if start != symbol.name_range[0]
    )
    for call in calls:
        for position, argument in enumerate(arguments_of(call)):
            if keyword := re.fullmatch(r"(\w+)\s*[=:](?![=:])\s*(.*)", argument, re.DOTALL):
                yield keyword[1], keyword[2]
            elif position < len(parameters):
                yield from ((name, argument) for name in parameters[position])


def _has_new_key_of_the_rule(missing: MissingMatch) -> bool:
    """Whether the new code sets something that an exception names, such as the key `timeout`."""
    query = missing.rule.query
    named = rule_words(query) - rule_words(without_exceptions(query, False) or query)
    texts = (piece.text for piece in missing.reach.pieces)
    keys = (key for text in texts for key in (*KEY.findall(text), *re.findall(r"""\(["'](\w+)["'],""", text)))
    return any(key.lower() in named for key in keys)


def _substituted(text: str, name: str, value: str) -> str:
    """The text with the value in the place of each use of the name, in whatever way that is qualified."""
    use = rf"(?<![\w$.])(?:[\w$]+(?:\.|::|->))*[$@]?{name}(?![\w$]|\s*(?::[^=\n(){{}},]+)?:?=(?!=))"
    return re.sub(use, lambda _: value, text)


def _count(missing: MissingMatch, text: str) -> int:
    language = missing.diff.language
    forms = (Searchable(form, language) for form in standalone_forms(text, language))
    return max(len(found_in(form, missing.rule)) for form in forms)
