"""What differs between two versions of one file, as far as other code can depend on it."""

import re
from collections.abc import Callable, Container, Iterator

from msgspec import Struct

from findings.anchors.code.enclosing import Unit, fingerprinted
from findings.anchors.dependencies.names.module import Module
from findings.anchors.stored.outline import words_of
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol

Words = frozenset[bytes]

_BODY_START = re.compile(r"\{|:[ \t]*(?:#|\n)")


class EditedFunction(Struct, frozen=True):
    """One version of it."""

    own_name: Words
    names: frozenset[str]
    """Of the function and of the symbols in it, with their fingerprints."""
    offers: Words
    """The names whose meaning or value it can change."""
    words: Words


class FileEdits(Struct, frozen=True):
    functions: list[EditedFunction]
    only_functions: bool
    """Nothing else has changed, and no function that runs without being named has come or gone."""
    new_names: Words
    """Those that only one of the versions defines."""
    types: Words
    """The names of the types that either version defines."""
    has_new_bases: bool
    shares_globals: bool
    """The files beside it see its names without an import."""


def compare_versions(old: Module, new: Module) -> FileEdits:
    before, after = _functions(old), _functions(new)
    kept = {name for name in before if len(before[name]) == len(after.get(name, ()))}
    shared = {text for text, _ in _gaps(old)} & {text for text, _ in _gaps(new)}
    only_functions = _frame(old, kept, shared) == _frame(new, kept, shared) or (
        _frame(old, kept) == _frame(new, kept)
    )
    edited = []
    for name in before.keys() | after.keys():
        versions = [(old, before.get(name, [])), (new, after.get(name, []))]
        if _differ(versions, _text) and _differ(versions, _fingerprint):
            for module, symbols in versions:
                only_functions &= name in kept or not any(_runs_unnamed(module, each) for each in symbols)
                edited += [_edited(module, each, is_kept=name in kept) for each in symbols]
    headers, new_headers = _type_headers(old), _type_headers(new)
    return FileEdits(
        functions=edited,
        only_functions=only_functions,
        new_names=frozenset(name for _, name in _defined(old) ^ _defined(new)),
        types=word_set(*headers, *new_headers),
        has_new_bases=any(new_headers.get(name, header) != header for name, header in headers.items()),
        shares_globals=not new.flow.needs_imports,
    )


def _differ(versions: list[tuple[Module, list[Symbol]]], key: Callable[[Module, Symbol], str]) -> bool:
    old, new = ([key(module, each) for each in symbols] for module, symbols in versions)
    return old != new


def _defined(module: Module) -> set[tuple[str, bytes]]:
    """The names of the symbols, and the words with which statements begin, each with its owner's name."""
    file = module.file
    texts = [(module.owner_name(each), each.own_name) for each in file.symbols]
    for start, end in file.structure.statements:
        owner = file.symbol_around(start, end)
        texts.append((owner.name if owner else "", file.text[start:end].partition("=")[0]))
    return {(owner, word) for owner, text in texts for word in words_of(text)}


def _type_headers(module: Module) -> dict[str, list[bytes]]:
    """By each type's name, the words between that and its body."""
    text, types = module.file.text, (each for each in module.file.symbols if each.kind is SymbolKind.TYPE)
    return {
        each.name: words_of(_BODY_START.split(text[each.name_range[1] : each.end], maxsplit=1)[0])
        for each in types
    }


def _outermost_functions(module: Module) -> Iterator[Symbol]:
    end = 0
    for symbol in module.file.symbols:
        if symbol.kind is SymbolKind.FUNCTION and symbol.start >= end:
            end = symbol.end
            yield symbol


def _functions(module: Module) -> dict[str, list[Symbol]]:
    by_name: dict[str, list[Symbol]] = {}
    for symbol in _outermost_functions(module):
        by_name.setdefault(symbol.name, []).append(symbol)
    return by_name


def _gaps(module: Module) -> Iterator[tuple[str, Symbol | None]]:
    """The text before each outermost function, with that function, and the text after the last."""
    position = 0
    for symbol in _outermost_functions(module):
        yield module.file.text[position : symbol.start], symbol
        position = symbol.end
    yield module.file.text[position:], None


def _frame(module: Module, kept: set[str], shared: Container[str] = ()) -> list[object]:
    """The code between the functions, and the places of those that both versions have.

    The `shared` texts are taken as they stand, which is quicker than reading their tokens.
    """
    file, frame = module.file, list[object]()

    def column(offset: int) -> int:
        return offset - file.text.rfind("\n", 0, offset)

    for text, symbol in _gaps(module):
        end = symbol.start if symbol else len(file.text)
        if text in shared:
            frame += [text] if text.strip() else []
        elif tokens := file.tokens(end - len(text), end):
            frame.append((column(tokens.starts[0]), tokens.words))
        if symbol and symbol.name in kept:
            frame.append((column(symbol.start), symbol.name))
    return frame


def _text(module: Module, symbol: Symbol) -> str:
    return module.file.text[symbol.start : symbol.end]


def _fingerprint(module: Module, symbol: Symbol) -> str:
    return fingerprinted(module.file, Unit.of(symbol))[1]


def _runs_unnamed(module: Module, function: Symbol) -> bool:
    flow = module.flow
    return module.is_constructor(function) or function.own_name in {
        *flow.special_methods,
        *flow.missing_members,
    }


def _edited(module: Module, function: Symbol, *, is_kept: bool) -> EditedFunction:
    file, scope = module.file, module.scope(function)
    inside = [each for each in file.symbols if function.start <= each.start < function.end]
    words = word_set(file.text[function.start : function.end])
    changed = {variable for step in scope.steps for variable in scope.modifies(step)} - scope.declared
    # A constructor also checks fields, and a language without constructors sets them in literals.
    may_set_any = module.is_constructor(function) or not module.flow.constructors
    return EditedFunction(
        own_name=word_set(function.own_name),
        names=frozenset(name for each in inside for name in (each.name, _fingerprint(module, each))),
        offers=words if may_set_any else word_set(*changed, "" if is_kept else function.own_name),
        words=words,
    )


def word_set(*texts: str) -> Words:
    return frozenset(words_of(" ".join(texts)))
