"""Finds out whether a rule can match at all. ast-grep answers some mistakes with no matches and no error."""

import json
import re
from collections.abc import Iterator
from functools import cache

from findings.rules.definition import Query
from findings.syntax.languages import rule_syntax
from findings.syntax.limits import limit_passed
from findings.text.printable import one_line

MAX_RULE_CHARACTERS = 200_000
MAX_REPEATS = 1_000_000
"""The product of a regular expression's nested counts: compiling writes them all out."""

_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|\\.""")
_OPENER = {")": "(", "]": "[", "}": "{"}
_DANGLING = re.compile(r"(?:\s(?:[-+/%]|[=!]?=|&&|\|\|)|[a-z)]\.)\s*\Z")


@cache
def fault(query: Query) -> str | None:
    """What is wrong with the query, as a phrase."""
    if len(query.config) + len(query.regex) > MAX_RULE_CHARACTERS:
        return f"it is longer than {MAX_RULE_CHARACTERS:,} characters"
    if query.regex:
        return _regex_fault(query.regex)
    try:
        config = json.loads(query.config)
    except (ValueError, RecursionError):
        return "it is damaged"
    is_loose = any(rule_syntax(language).unpaired_brackets for language in query.languages)
    for pattern in _patterns(config):
        if limit := limit_passed(pattern):
            return f"a pattern {limit}"
        if not is_loose and (flaw := _flaw(pattern)):
            return f"the pattern `{one_line(pattern, 80)}` does not parse: {flaw}"
    return next(filter(None, (_compile_fault(query.config, name) for name in query.languages)), None)


def _regex_fault(expression: str) -> str | None:
    import regex

    if _repeats(expression) > MAX_REPEATS:
        return f"its regular expression repeats more than {MAX_REPEATS:,} times"
    try:
        regex.compile(expression, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        return f"its regular expression is malformed: {error}"
    return None


def _repeats(expression: str) -> int:
    """How often the most repeated part must be written out."""
    enclosing, last = [1], 1
    for token in re.finditer(r"\\.|\[(?:[^\]\\]|\\.)*\]|\{(\d{1,18})[^{}]*\}|.", expression, re.S):
        if token[0] == "(":
            enclosing.append(1)
        elif token[0] == ")" and len(enclosing) > 1:
            last = enclosing.pop()
        else:
            last = last * max(int(token[1]), 1) if token[1] else 1
        enclosing[-1] = max(enclosing[-1], last)
    return max(enclosing)


def _compile_fault(config: str, language: str) -> str | None:
    from ast_grep_py import SgRoot

    try:
        SgRoot("", language).root().find(json.loads(config))
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic in the Rust code is not an Exception.
        causes = re.split(r"\n\s*\d+: |Caused by:", str(error).split("Stack backtrace")[0])
        return " ".join(causes[-1].split()).rstrip(".")
    return None


def _patterns(part: object) -> Iterator[str]:
    if isinstance(part, list):
        for item in part:
            yield from _patterns(item)
    elif isinstance(part, dict):
        for key, value in part.items():
            if key in ("pattern", "context") and isinstance(value, str):
                yield value
            else:
                yield from _patterns(value)


def _flaw(pattern: str) -> str | None:
    # An apostrophe may start a Rust lifetime instead of a string, so either reading may pair up.
    if not any(_pair_up(re.findall(r"[()\[\]{}]", text)) for text in (_STRING.sub("", pattern), pattern)):
        return "its brackets don't pair up"
    is_code = not re.search(r"#|//", pattern)
    return "it ends in an operator" if is_code and _DANGLING.search(pattern) else None


def _pair_up(brackets: list[str]) -> bool:
    opened: list[str] = []
    for bracket in brackets:
        if bracket not in _OPENER:
            opened.append(bracket)
        elif not opened or opened.pop() != _OPENER[bracket]:
            return False
    return not opened
