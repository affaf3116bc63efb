"""The text that a file must contain for a rule to match, so that most files need no parsing."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from findings.syntax.languages import rule_syntax

Needs = list[frozenset[str]]
"""At least one member of each set must occur in the file."""
_WORD_END = "\0"
"""After a member, it says that no letter or digit may follow: `exec` is not in `execute`."""

_RELATIONS = ("inside", "has", "precedes", "follows")
_KEYWORD_OF_KIND = {
    "assert_statement": "assert",
    "catch_clause": "catch",
    "defer_statement": "defer",
    "except_clause": "except",
    "finally_clause": "finally",
    "global_statement": "global",
    "raise_statement": "raise",
    "try_statement": "try",
}
_WORD = re.compile(r"(?<![\w$])[A-Za-z_]\w+(?![\w$])")
_COMMENT = re.compile(r"#|//|/\*|--")
_PLAIN = r"(?:[\w =]|\\[.()\[\]{}])+"
_CHOICE = re.compile(rf"\^?({_PLAIN})?(?:\((?:\?:)?({_PLAIN}(?:\|{_PLAIN})*)\))?\$?")
_MAX_UTIL_DEPTH = 4


def may_match(config: str, language: str, source: str) -> bool:
    return all(any(_occurs(text, source) for text in choice) for choice in needs(config, language))


def _occurs(text: str, source: str) -> bool:
    word = text.removesuffix(_WORD_END)
    return word in source and (word == text or _ending(word).search(source) is not None)


@cache
def _ending(word: str) -> re.Pattern[str]:
    return re.compile(rf"{word}(?![A-Za-z0-9_])")


@cache
def needs(config: str, language: str) -> Needs:
    if rule_syntax(language).ignores_case:
        return []
    parts = json.loads(config)
    reader = _Reader(parts.get("utils", {}), language)
    found = reader.rule(parts["rule"])
    pattern = parts["rule"].get("pattern")
    for name, constraint in parts.get("constraints", {}).items():
        # A constraint applies only where the pattern binds its variable.
        if isinstance(pattern, str) and re.search(rf"(?<!\$)\${re.escape(name)}\b", pattern):
            found += reader.rule(constraint)
    return sorted(set(found), key=_selectivity, reverse=True)


def _selectivity(choice: frozenset[str]) -> tuple[int, list[str]]:
    return min(map(len, choice)), sorted(choice)


def _either(branches: Iterable[Needs]) -> Needs:
    ranked = [sorted(branch, key=_selectivity, reverse=True) for branch in branches]
    if not ranked or not all(ranked):
        return []
    return [
        frozenset().union(*(branch[min(rank, len(branch) - 1)] for branch in ranked))
        for rank in range(min(3, max(map(len, ranked))))
    ]


class _Reader:
    def __init__(self, utils: Mapping[str, Any], language: str) -> None:
        self._utils = utils
        self._language = language

    def rule(self, rule: Mapping[str, Any], depth: int = 0) -> Needs:
        found = self._pattern(rule.get("pattern") or "") + _regex(rule.get("regex") or "")
        keyword = _KEYWORD_OF_KIND.get(rule.get("kind", ""))
        if keyword and rule_syntax(self._language).statements_have_keywords:
            found.append(frozenset({keyword}))
        for part in [*(rule.get("all") or ()), *filter(None, map(rule.get, _RELATIONS))]:
            found += self.rule(part, depth)
        found += _either(self.rule(branch, depth) for branch in rule.get("any") or ())
        if isinstance(name := rule.get("matches"), str) and depth < _MAX_UTIL_DEPTH:
            found += self.rule(self._utils.get(name, {}), depth + 1)
        return found

    def _pattern(self, pattern: str | Mapping[str, Any]) -> Needs:
        if not isinstance(pattern, str):
            if pattern.get("strictness") not in (None, "cst", "smart"):
                return []
            pattern = self._selected(pattern["context"], pattern.get("selector"))
        words = [] if _COMMENT.search(pattern) else _WORD.findall(pattern)
        return [frozenset({word + _WORD_END}) for word in words]

    def _selected(self, context: str, selector: str | None) -> str:
        from ast_grep_py import SgRoot

        if selector is None:
            return context
        # ast-grep itself replaces `$` with µ in languages whose names cannot contain `$`.
        node = SgRoot(context.replace("$", "µ"), self._language).root().find(kind=selector)
        return node.text().replace("µ", "$") if node else ""


def _regex(expression: str) -> Needs:
    choice = _CHOICE.fullmatch(expression)
    if not choice or not (choice[1] or choice[2]):
        return []
    return [frozenset(((choice[1] or "") + end).replace("\\", "") for end in (choice[2] or "").split("|"))]
