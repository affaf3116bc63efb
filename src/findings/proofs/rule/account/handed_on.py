"""Finds the flagged function or switch where the change has put it out of the flagged code's reach.

No rule that looks for calls sees `map(eval, lines)` or `HANDLERS["sum"] = eval`, and such a value can be
called by a way that no name shows: an operator, a registry, a caller or a wildcard import. In the same way,
`session.verify = False` works on calls far from where it stands.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from findings.proofs.code_text import Token, callees, is_used_as_a_value, words
from findings.proofs.rule.account.exemptions import SWITCH
from findings.proofs.rule.account.ingredients import rule_words
from findings.proofs.rule.files import CodeFile
from findings.proofs.rule.missing_match import MissingMatch
from findings.proofs.test.test_paths import belongs_to_tests

_PLAIN_IMPORT = re.compile(r"\s*(?:from|import|use|using|#\s*include)\b(?!.*(?:\bas\b|=))")


def handed_on(missing: MissingMatch) -> str | None:
    """For a function or a switch that the rule names and the code has lost: a clause on where it is."""
    diff, named = missing.diff, rule_words(missing.rule.query)
    for callee in callees(diff.held_lines):
        is_lost = _calls_in(diff.after)[callee] < _calls_in(diff.before)[callee]
        if is_lost and named.issuperset(map(str.lower, callee)):
            for file, token in _new_uses(missing, callee):
                if is_used_as_a_value(callee[-1], token, file.text):
                    return f"`{callee[-1]}` is now handed on as a value in {_place(file, token)}"
    for switch in SWITCH.finditer(diff.held_lines):
        key, value = switch.groups()
        if key.lower() in named and diff.after.count(switch[0]) < diff.before.count(switch[0]):
            setting = re.compile(rf"(?<=\.){key}\s*=\s*{value}\b")
            for file, token in _new_uses(missing, (value, key)):
                if setting.match(file.text, token.start):
                    return f"`{key}` is now set on an object in {_place(file, token)}"
    return None


@lru_cache(maxsize=4)
def _calls_in(text: str) -> Counter[tuple[str, ...]]:
    return Counter(callees(text))


def _place(file: CodeFile, token: Token) -> str:
    return f"{file.path}:{file.line_of(token.start)}"


def _new_uses(missing: MissingMatch, names: tuple[str, ...]) -> Iterator[tuple[CodeFile, Token]]:
    """The last name, wherever the change has written a line with all of them, outside the tests."""
    diff = missing.diff
    for path in missing.reach.new_code_with(names[-1]):
        if not diff.files.words(path).issuperset(names) or (path != diff.path and belongs_to_tests(path)):
            continue
        file = diff.open(path)
        for token in (one for one in file.all_tokens if one.text.strip("\"'") == names[-1]):
            extent = file.lines_around((token.start, token.end))
            line = file.text[slice(*extent)]
            if _PLAIN_IMPORT.match(line) or not set(words(line)).issuperset(names) or diff.had(path, line):
                continue
            if diff.is_new(file, extent, file.symbol_around(token.start, token.end)):
                yield file, token
