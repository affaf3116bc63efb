"""Finds out whether a rule can match at all. ast-grep answers some mistakes with no matches and no error."""

import json
import re
from collections.abc import Iterator
from functools import cache

from findings.proofs.rule.definition import Query

MAX_RULE_CHARACTERS = 200_000
MAX_REPEATS = 1_000_000
"""The product of a regular expression's nested counts: compiling writes them all out."""

_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|\\.""")
_OPENER = {")": "(", "]": "[", "}": "{"}
_MAX_PATTERN_DEPTH = 100
# There, a bracket needs no partner: `case` labels, plain text.
_LOOSE_BRACKETS = {"bash", "html", "markdown", "yaml"}


@cache
def fault(query: Query) -> str | None:
    """What is wrong with the query, as a phrase."""
    if len(query.config) + len(query.regex) > MAX_RULE_CHARACTERS:
        return f"it is longer than {MAX_RULE_CHARACTERS:,} characters"
    if query.regex:
        return _regex_fault(query.regex)
    config = json.loads(query.config)
    for pattern in _patterns(config):
        if len(re.findall(r"^[ \t]{250}", pattern, re.M)) or _depth(pattern) > _MAX_PATTERN_DEPTH:
            return "a pattern is nested too deeply"
        if not _LOOSE_BRACKETS.intersection(query.languages) and not _balanced(pattern):
            return f"the brackets of the pattern `{' '.join(pattern.split())}` don't pair up"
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
    except BaseException as error:  # a panic in the Rust code is no Exception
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


def _brackets(pattern: str) -> list[str]:
    return re.findall(r"[()\[\]{}]", _STRING.sub("", pattern))


def _depth(pattern: str) -> int:
    depth = deepest = 0
    for bracket in _brackets(pattern):
        depth += -1 if bracket in _OPENER else 1
        deepest = max(deepest, depth)
    return deepest


def _balanced(pattern: str) -> bool:
    # An apostrophe may be a lifetime and no quote, so the pattern passes if either reading does.
    return _pair_up(_brackets(pattern)) or _pair_up(re.findall(r"[()\[\]{}]", pattern))


def _pair_up(brackets: list[str]) -> bool:
    opened: list[str] = []
    for bracket in brackets:
        if bracket not in _OPENER:
            opened.append(bracket)
        elif not opened or opened.pop() != _OPENER[bracket]:
            return False
    return not opened
