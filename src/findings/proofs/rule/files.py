"""A tree's files as the prover looks into them."""

import re
from functools import lru_cache

from findings.anchors.locator import Locator
from findings.model.tree import History, Tree
from findings.proofs.rule.bindings import Binding, bindings
from findings.proofs.rule.flagged_matches import Flagging
from findings.rules.definition import Query, Rule
from findings.rules.engine import Match
from findings.rules.matching import Searchable, squeezed
from findings.syntax.languages import rule_languages_of
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol

_WORD = re.compile(r"[^\W\d][\w$]*")
_ASSIGNED = re.compile(r"\b(\w+)(?::[^=\n]{0,80})?[ \t]*:?=(?!=)|\bas[ \t]+(\w+)")


def language_of(path: str) -> str | None:
    return next(iter(rule_languages_of(path)), None)


def words(text: str) -> list[str]:
    return _WORD.findall(text)


class Surroundings:
    def __init__(self, tree: Tree, locator: Locator, history: History) -> None:
        self.tree = tree
        self.locator = locator
        self.history = history
        self.excerpt = lru_cache(maxsize=16)(locator.excerpt)
        self.flagging = Flagging(tree)
        self._words: dict[str, frozenset[str]] = {}
        self._assigned: dict[str, frozenset[str]] = {}
        self._squeezed: dict[str, str] = {}
        self._matches: dict[tuple[Query, str, str], list[Match]] = {}
        self._bindings: dict[str, list[Binding]] = {}
        self._last: tuple[str, Searchable] | None = None

    def text(self, path: str) -> str:
        return self.locator.source(path) or ""

    def lines(self, path: str, first: int, last: int) -> str:
        return "\n".join(self.text(path).split("\n", last)[first - 1 : last])

    def words(self, path: str) -> frozenset[str]:
        if path not in self._words:
            self._words[path] = frozenset(words(self.text(path)))
        return self._words[path]

    def assigned(self, path: str) -> frozenset[str]:
        """The names that the file seems to bind, found without parsing it."""
        if path not in self._assigned:
            self._assigned[path] = frozenset(map("".join, _ASSIGNED.findall(self.text(path))))
        return self._assigned[path]

    def squeezed(self, path: str) -> str:
        if path not in self._squeezed:
            self._squeezed[path] = squeezed(self.text(path))
        return self._squeezed[path]

    def matches(self, rule: Rule, path: str, language: str) -> list[Match]:
        """Whatever the rule's globs say of the file."""
        key = rule.query, path, language
        if key not in self._matches:
            hits = self.searchable(path, language).read(rule).hits
            self._matches[key] = [Match(rule.id, path, hit) for hit in hits]
        return self._matches[key]

    def searchable(self, path: str, language: str) -> Searchable:
        """Claims come file by file, and a syntax tree is large: only the last is kept."""
        if self._last is None or (self._last[0], self._last[1].language) != (path, language):
            self._last = path, Searchable.of_file(path, self.text(path), language)
        return self._last[1]

    def bindings(self, path: str) -> list[Binding]:
        if path not in self._bindings:
            self._bindings[path] = bindings(self.searchable(path, language_of(path) or ""))
        return self._bindings[path]

    def symbols(self, path: str) -> list[Symbol]:
        return self.locator.symbols(path)

    def visible(self, path: str, lines: list[int]) -> list[Binding]:
        """The file's bindings, without the local variables of functions that lie elsewhere."""
        hidden: set[int] = set()
        for symbol in self.symbols(path):
            own = range(symbol.start_line, symbol.end_line + 1)
            if symbol.kind is SymbolKind.FUNCTION and not any(line in own for line in lines):
                hidden.update(own)
        return [one for one in self.bindings(path) if "." in one.name or one.start_line not in hidden]
