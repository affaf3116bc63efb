"""Notices flagged code that was only spelt another way, where a scanner's pattern no longer sees it.

A scanner does not say what made its rule match. So each part of the flagged lines is followed that a rule
can be about: a function, a switch, an import, a string or an empty block.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from findings.proofs.code_text import callees, is_used_as_a_value, items_of, tokens_of, words
from findings.syntax.lexicon import Lexicon

_SWITCH = re.compile(r"""(?:^|[(,{] ?)(\w+)(?:=|: )([Tt]rue|[Ff]alse|"[^"\n]+"|'[^'\n]+')""", re.MULTILINE)
_LITERAL = r"""(?:-?\d[\w.]*|"[^"\n]*"|'[^'\n]*'|[Tt]rue|[Ff]alse|None|null)"""
_SAME_VALUE = {"true": "1", "false": "0"}
_TYPES = frozenset({"bool", "bytes", "dict", "float", "int", "list", "object", "set", "str", "tuple", "type"})
"""They are called like functions, but their other uses are annotations and checks."""
_GLOBAL_OBJECTS = frozenset({"builtins", "__builtins__", "window", "globalThis", "global"})
_IMPORT = re.compile(r"^(?:from\b|import\b|.*\brequire\().*", re.MULTILINE)
_IMPORT_WORDS = frozenset({"from", "import", "as", "const", "let", "var", "require"})
_ABOUT_A_SECRET = re.compile(r"hard.?coded|secret|credential", re.IGNORECASE)
_ABOUT_INJECTION = re.compile(r"injection", re.IGNORECASE)
_BUILDS_A_STRING = re.compile(
    r"""\.(?:join|replace|format\w*|concat|\w*substitute)\(|["'`]\s*[+%]|\+=?\s*["'`]|\bf["'].*\{|\$\{"""
)
_ONLY_A_SEMICOLON = re.compile(r"\{\s*;\s*\}|^;$", re.MULTILINE)
_SHORTEST_SECRET = 6


@dataclass(frozen=True, kw_only=True)
class Rewrite:
    """The lines are without their indentation."""

    flagged: str
    message: str
    old_symbol: str
    new_symbol: str
    """Empty if it is lost."""
    added: str
    """The lines that the file has gained."""
    removed: str
    new_file: str
    lexicon: Lexicon

    def what_lives_on(self) -> str | None:
        """For a sentence. It never quotes a string, which may be a secret."""
        names = (*self._functions(), *self._switches(), *self._imports())
        if names:
            return f"`{names[0]}`"
        if "empty" in self.message.lower() and _ONLY_A_SEMICOLON.search(self._written):
            return "the empty block"
        return "the flagged string" if self._has_the_string() else None

    @cached_property
    def _written(self) -> str:
        """The new lines of the symbol. If that is lost, those of the file."""
        old = set(self.old_symbol.split("\n"))
        return "\n".join(line for line in (self.new_symbol or self.added).split("\n") if line not in old)

    def _functions(self) -> Iterator[str]:
        """Those that are no longer called as they were, but are handed on or reached by another object."""
        before, after = callees(self.old_symbol), callees(self.new_symbol)
        for callee in callees(self.flagged):
            *owners, name = callee
            if name in _TYPES or name not in self.added or after.count(callee) >= before.count(callee) > 0:
                continue
            alias = rf"^.*(?:\w ?= ?[\w.]*\b{name};?|\b{name} as \w.*)$"
            aliases = re.findall(alias, self.added, re.MULTILINE)
            code = "\n".join([self._written, *aliases])
            tokens = tokens_of(code, (0, len(code)), self.lexicon)
            is_a_value = any(is_used_as_a_value(name, token, code) for token in tokens)
            # `datetime.now()` in the place of `datetime.datetime.now()` is a form that the tool knows.
            has_other_owner = any(
                other[-1] == name
                and (len(other) == 1 or other != callee[-len(other) :])
                and (owners or other[0] in _GLOBAL_OBJECTS)
                for other in callees(code)
            )
            if (is_a_value or has_other_owner) and (aliases or set(owners) <= set(words(code))):
                yield name

    def _switches(self) -> Iterator[str]:
        """Keywords that had a literal, and now get it in another way or get a value that may be the same."""
        for keyword, literal in _SWITCH.findall(self.flagged):
            same = (literal, _SAME_VALUE.get(literal.lower()))
            if keyword not in self.added:
                continue
            value = re.escape(literal)
            in_mapping = rf"""["']{keyword}["']\]? ?[:=,] ?{value}|dict\(.{{0,200}}\b{keyword}={value}"""
            if re.search(in_mapping, self.added):
                yield keyword
            for use in re.finditer(rf"\b{keyword} ?[=:] ?", self._written):
                given = items_of(self._written[use.end() :])[0]
                defined = rf"\b{re.escape(given)}(?:: \w+)? ?= ?({_LITERAL})"
                values = [given] if re.fullmatch(_LITERAL, given) else re.findall(defined, self.new_file)
                is_unknown = not values and same[1] is not None
                if given != literal and (is_unknown or any(each in same for each in values)):
                    yield keyword

    def _imports(self) -> Iterator[str]:
        """Names in flagged lines that are unchanged, whose module is now loaded in another way."""
        if self.flagged not in self.new_symbol:
            return
        used = {callee[0] for callee in callees(self.flagged)}
        for statement in _IMPORT.findall(self.removed):
            named = set(words(statement)) - _IMPORT_WORDS
            for line in self.added.split("\n"):
                now = set(words(line)) - _IMPORT_WORDS
                is_indirect = "*" in line or not _IMPORT.match(line) or words(line)[0] != words(statement)[0]
                if is_indirect and named & now and named <= now | used:
                    yield from sorted(named & used)

    def _has_the_string(self) -> bool:
        """Whether a secret is still in the file, or a statement is still put together from strings."""
        tokens = tokens_of(self.flagged, (0, len(self.flagged)), self.lexicon)
        strings = [token.text for token in tokens if token.is_string]
        if _ABOUT_A_SECRET.search(self.message):
            # A string in square brackets or before a colon is a key.
            values = (each for each in strings if not re.search(rf"{re.escape(each)}[]:]", self.flagged))
            return any(len(each) >= _SHORTEST_SECRET and each[1:-1] in self.added for each in values)
        if not (_ABOUT_INJECTION.search(self.message) and _BUILDS_A_STRING.search(self.flagged)):
            return False
        opening = {word for each in strings for word in words(each.lstrip("fF"))[:1]}
        is_rewritten = self.flagged not in self.new_symbol and not opening.isdisjoint(words(self._written))
        return is_rewritten and _BUILDS_A_STRING.search(self._written) is not None
