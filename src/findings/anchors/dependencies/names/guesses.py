"""Guesses which method a call means when the type of its object is not known."""

import re
from functools import lru_cache
from typing import NamedTuple

from findings.anchors.dependencies.names.codebase import Codebase
from findings.anchors.dependencies.names.module import Module
from findings.anchors.dependencies.statements.scope import Scope
from findings.anchors.dependencies.statements.steps import Mention
from findings.anchors.stored.outline import words_of
from findings.syntax.languages import module_name
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol

_MAX_FILES = 24
_MAX_LIKELY = 8
_MAX_BLIND = 4
"""Where no more methods have a name, all of them are taken."""
_KEPT = 256
_BUILT_IN_METHODS = frozenset(
    {"append", "decode", "encode", "extend", "format", "get", "items", "join", "keys", "lower", "pop", "push"}
    | {"replace", "split", "strip", "tostring", "trim", "update", "upper", "values"}
)
"""Strings and collections have these, so a method of that name in the repository is probably not meant."""


class Method(NamedTuple):
    module: Module
    symbol: Symbol
    owner: str


class MethodGuesser:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self.named = lru_cache(_KEPT)(self._find_named)

    def methods(self, mention: Mention, module: Module, scope: Scope) -> list[Method]:
        """The methods with that name, from the classes that the calling code is most likely to mean."""
        text = module.file.text
        if text.endswith(('".', "'.", "`."), 0, mention.start):
            return []
        methods = [
            each
            for each in self.named(module, mention.name)
            if each.symbol != scope.symbol and (mention.called or _is_property(each))
        ]
        is_built_in = mention.name.lower() in _BUILT_IN_METHODS
        if len(methods) <= _MAX_BLIND and not is_built_in:
            return methods
        in_function = frozenset(words_of(text[scope.root.start : scope.root.end]))
        likely = [
            each
            for each in methods
            if each.owner.encode() in in_function or _is_named_after(mention.receiver[-1], each.owner)
        ]
        if likely or is_built_in:
            return likely[:_MAX_LIKELY]
        in_file = self._codebase.files.vocabulary(module.path)
        return [each for each in methods if each.owner.encode() in in_file][:_MAX_LIKELY]

    def _find_named(self, module: Module, name: str) -> list[Method]:
        """The methods with that name in the file, in those that it imports, and in the nearest others."""
        imported = {word for entry in module.imports for word in (*entry.words, entry.original)}
        paths = self._codebase.mentioning(name, module.path)
        paths.sort(key=lambda path: module_name(path) not in imported)
        return [
            Method(other, symbol, owner)
            for other in (module, *filter(None, map(self._codebase.module, paths[:_MAX_FILES])))
            for symbol in other.symbols_named(name)
            if symbol.kind is SymbolKind.FUNCTION
            and ((owner := other.owner_name(symbol)) or _is_extension(other, symbol))
        ]


def _is_extension(module: Module, function: Symbol) -> bool:
    """Whether it is declared for a type, like Kotlin's `fun String.clean()`."""
    return module.file.text.endswith(".", 0, function.name_range[0])


def _is_named_after(variable: str, type_name: str) -> bool:
    """A variable `decoder` probably holds something like a `LineDecoder`."""
    plain = variable.lstrip("$@").replace("_", "").lower()
    return len(plain) > 2 and type_name.lower().endswith(plain)


def _is_property(method: Method) -> bool:
    """Whether reading the member runs it: a decorator or `get` says so, or it has no parameter list."""
    symbol, text = method.symbol, method.module.file.text
    before, after = text[symbol.start : symbol.name_range[0]], text[symbol.name_range[1] : symbol.end]
    return re.search(r"property|\.setter|\b[gs]et\s", before) is not None or not after.lstrip().startswith(
        ("(", "<")
    )
