"""Finds the flagged function where the change has handed it on as a value.

No rule that looks for calls sees `map(eval, lines)` or `HANDLERS["sum"] = eval`, and such a value can be
called by a way that no name shows: an operator, a registry, a caller or a wildcard import.
"""

import re
from collections.abc import Iterator

from findings.proofs.code_text import callees, is_used_as_a_value, words
from findings.proofs.rule.account.ingredients import rule_words
from findings.proofs.rule.diff import CodeDiff
from findings.proofs.rule.missing_match import MissingMatch
from findings.proofs.test.test_paths import belongs_to_tests

_PLAIN_IMPORT = re.compile(r"\s*(?:from|import|use|using|#\s*include)\b(?!.*(?:\bas\b|=))")


def handed_on(missing: MissingMatch) -> str | None:
    """A clause that says where a function which the rule names, and the code no longer calls, has gone."""
    diff, named = missing.diff, rule_words(missing.rule.query)
    for callee in callees(diff.held_lines):
        if named.issuperset(map(str.lower, callee)) and _is_called_less(diff, callee):
            for path, line in _new_uses_as_a_value(missing, callee):
                return f"`{callee[-1]}` is now handed on as a value in {path}:{line}"
    return None


def _is_called_less(diff: CodeDiff, callee: tuple[str, ...]) -> bool:
    return callees(diff.after).count(callee) < callees(diff.before).count(callee)


def _new_uses_as_a_value(missing: MissingMatch, callee: tuple[str, ...]) -> Iterator[tuple[str, int]]:
    diff = missing.diff
    for path in missing.reach.changed_code:
        if not diff.files.words(path).issuperset(callee) or (path != diff.path and belongs_to_tests(path)):
            continue
        file = diff.open(path)
        for token in file.all_tokens:
            if not is_used_as_a_value(callee[-1], token, file.text):
                continue
            extent = file.lines_around((token.start, token.end))
            line = file.text[slice(*extent)]
            if _PLAIN_IMPORT.match(line) or not set(words(line)).issuperset(callee) or diff.had(path, line):
                continue
            if diff.is_new(file, extent, file.symbol_around(token.start, token.end)):
                yield path, file.line_of(token.start)
