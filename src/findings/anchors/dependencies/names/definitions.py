"""Finds what a name stands for: a function, a constant, a field or an import.

There is no type checker here. Where a name could mean a few things, all of them are returned.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cache, lru_cache, partial
from itertools import groupby
from pathlib import PurePosixPath

from msgspec.structs import replace

from findings.anchors.dependencies.names.codebase import Codebase, distance, is_test
from findings.anchors.dependencies.names.definition import Definition as Definition
from findings.anchors.dependencies.names.definition import of_symbol
from findings.anchors.dependencies.names.guesses import Method, MethodGuesser
from findings.anchors.dependencies.names.module import Import, Module
from findings.anchors.dependencies.names.namespaces import (
    at_top_level,
    default_export,
    exported_object,
    has_word,
    imported_member,
    in_scope,
    is_a_function,
    is_require,
)
from findings.anchors.dependencies.names.setters import setters_of_field, setters_of_global
from findings.anchors.dependencies.statements.scope import SELF, Scope
from findings.anchors.dependencies.statements.steps import Mention, Use
from findings.syntax.languages import module_name
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol

_MAX_FILES = 24
"""Of the files that mention a name, only so many are parsed in search of its definition."""
_MAX_NAMESAKES = 8
_MAX_OVERRIDES = 16
_MAX_REEXPORTS = 3
_MAX_BASES = 8
_KEPT = 1024
_SUPER = ("super", "base", "parent")
_SUPER_QUALIFIER = re.compile(r"(?:\([^()]*\))?\s*[.:]")
_WORD = re.compile(r"\w+")
_LITERAL = re.compile(r"\s*\{(?P<entries>\s*\w+\s*[:,}](?:[^{}]|\{[^{}]*\})*)")


class Effort(Enum):
    """How much a search finds. Each level adds to the one before it, and is much slower."""

    DECLARATIONS = auto()
    SETTERS = auto()
    """The statements in methods that set a field."""
    GUESSES = auto()
    """Overrides, and the members of objects whose type is not certain."""


def _guessed(method: Method) -> Definition:
    return Definition(method.module, method.symbol.name, method.symbol, guessed=True)


class Definitions:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self.member = lru_cache(_KEPT)(self._member)
        self._imported = lru_cache(_KEPT)(self._find_imported)
        self._lineage = lru_cache(_KEPT)(self._find_lineage)
        self._guesser = MethodGuesser(codebase)

    def of(
        self,
        mention: Mention,
        module: Module,
        scope: Scope,
        imports: Sequence[Import],
        effort: Effort = Effort.GUESSES,
    ) -> list[Definition]:
        """`imports` are those inside the scope."""
        guess = effort is Effort.GUESSES
        name, receiver = mention.name.lstrip("@"), mention.receiver
        variable = scope.variable(mention)
        is_read = mention.use in (Use.READ, Use.MUTATE) and not _is_overwritten(mention, scope)
        is_blank = name == "_" and not mention.called
        # In Java and its like, a variable does not hide a method of the same name.
        may_be_variable = not receiver and not (mention.called and scope.flow.implicit_self)
        if variable == SELF or is_blank or (may_be_variable and _is_variable(name, scope, imports)):
            return []
        if not receiver and name == "super":
            # On its own, `super` calls the inherited version of the method that it stands in.
            is_qualifier = _SUPER_QUALIFIER.match(scope.source.text, mention.end)
            if is_qualifier or scope.symbol is None:
                return []
            return self.own_member(module, scope, scope.symbol.own_name, inherited=True)
        found: list[Definition] = []
        if len(receiver) == 1 and receiver[0] in _SUPER and receiver[0] not in scope.declared:
            found = self.own_member(module, scope, name, inherited=True)
        else:
            if variable and variable.startswith(SELF):
                found = self.own_member(module, scope, name.lstrip("$"), effort=effort)
            if not found and receiver:
                found = self._qualified(mention, module, scope, imports, guess)
            elif not found and mention.name[0] != "@":
                found = self.visible(module, scope.symbol, name, imports)
        if not is_read:
            found = [each for each in found if not (each.steps and is_a_function(each.symbol))]
        else:
            found = found + [inner for each in found for inner in self._set_in_other_files(each)]
        return [inner for each in found for inner in self._used(each, mention, module.file.text)]

    def _used(self, definition: Definition, mention: Mention, text: str) -> list[Definition]:
        """Of a type, a call runs the constructors, a literal sets some fields, and `sizeof` measures all."""
        if not definition.is_type:
            return [definition]
        is_measured = text.endswith(("sizeof(", "sizeof(struct "), 0, mention.start)
        if is_measured:
            return [_all_of(definition)]
        found = self.constructors(definition) if mention.called else []
        scope = definition.module.scope(definition.symbol)
        if not scope.flow.constructors and (literal := _LITERAL.match(text, mention.end)):
            keys = set(_WORD.findall(literal["entries"]))
            for step in (step for step in scope.steps if scope.writes(step) & keys):
                name = f"{definition.name}.{min(scope.writes(step))}"
                found.append(replace(definition, name=name, steps=(step,)))
        if _is_alias_or_error(scope):
            found.append(replace(definition, steps=(scope.root,)))
        return found

    def constructors(self, type_: Definition) -> list[Definition]:
        assert type_.symbol is not None
        module, own_name = type_.module, type_.symbol.own_name
        names = (*sorted(module.flow.constructors), own_name)
        for module, owner in self._lineage(type_.module, own_name):
            found = [
                each for name in names for each in self._members_in(module, owner, name, with_setters=False)
            ]
            if functions := [each for each in found if each.is_function]:
                return functions
        return [_all_of(type_)]

    def visible(
        self, module: Module, inside: Symbol | None, name: str, imports: Sequence[Import] = ()
    ) -> list[Definition]:
        """What a bare name means inside a symbol."""
        if inside and inside.kind is SymbolKind.TYPE and (found := in_scope(module, inside, name)):
            return found
        outer = module.file.parent_of(inside) if inside else None
        while outer:
            sees_members = outer.kind is SymbolKind.FUNCTION or module.flow.implicit_self
            if (sees_members or not module.flow.needs_imports) and (found := in_scope(module, outer, name)):
                return found
            outer = module.file.parent_of(outer)
        entries = [each for each in imports if name in each.names] or module.imports_of(name)
        if entries:
            found = [inner for each in entries for inner in self._imported(module, each, each.original)]
            found = found or self._statically_imported(module, name)
            found = found or [Definition(module, name, imported=each) for each in entries]
            return found + [each for each in in_scope(module, None, name) if not is_require(each)]
        if found := in_scope(module, None, name):
            return found
        if not module.flow.needs_imports:
            found = self._nearest(module, name, partial(at_top_level, name))
            return found or self._statically_imported(module, name)
        starred = (each for each in module.imports if each.original == "*")
        return [inner for each in starred for inner in self._imported(module, each, name)]

    def _statically_imported(self, module: Module, name: str) -> list[Definition]:
        if not module.flow.implicit_self or not module.imports:
            return []
        words = {word for entry in module.imports for word in entry.words}
        paths = [path for path in self._codebase.mentioning(name, module.path) if module_name(path) in words]
        return [each for other in self._modules(paths) for each in imported_member(name, words, other)]

    def _set_in_other_files(self, variable: Definition) -> list[Definition]:
        """Where files share their globals without imports, those in the same folder may set one."""
        module, name = variable.module, variable.name
        if variable.symbol or not variable.steps or module.flow.needs_imports:
            return []
        paths = [p for p in self._codebase.mentioning(name, module.path) if distance(module.path, p) == 0]
        return [
            each for other in self._modules(paths[:_MAX_FILES]) for each in setters_of_global(other, name)
        ]

    def _find_imported(self, module: Module, entry: Import, name: str, hops: int = 0) -> list[Definition]:
        """A name from the module that an import points to. Nothing, if that is outside the repository."""
        words = {*entry.words, entry.original}

        def is_named(path: str) -> bool:
            own = _words_in(module_name(path) or self._package_of(path))
            return bool(own) and own <= words

        @cache
        def rank(path: str) -> tuple[int, int]:
            folders = _words_in(path.rpartition("/")[0])
            return -2 * is_named(path) - len(folders & words), distance(module.path, path)

        def exported(other: Module) -> list[Definition]:
            """Most files that mention a name import it. Only the one that the import means passes it on."""
            is_folder = module_name(other.path) != PurePosixPath(other.path).stem
            is_meant = is_named(other.path) or (entry.is_relative and is_folder)
            return self._exported(name, hops if is_meant else _MAX_REEXPORTS, other)

        paths = self._codebase.mentioning(name, module.path)
        if not entry.is_relative:
            paths = [path for path in paths if rank(path)[0] < 0]
        if not entry.is_relative and any(map(is_named, paths)):
            # Without this, `from django.db import models` has every file under django/ parsed.
            best = min(rank(path)[0] for path in paths)
            paths = [path for path in paths if rank(path)[0] <= best + 1]
        found = self._first_of(sorted(paths, key=rank), rank, exported)
        if not found:
            # A folder such as `spec` need not hold tests, and an import that names it settles that.
            everywhere = self._codebase.having(name, module.path, tests=True)
            named = [path for path in everywhere if is_test(path) and rank(path)[0] <= -3]
            found = self._first_of(sorted(named, key=rank), rank, exported)
        if not found and entry.is_relative and module.file.language and module.file.language.family:
            # A default export has whatever name the importer gives it.
            paths = [p for p in self._codebase.mentioning("default", module.path) if module_name(p) in words]
            return self._first_of(paths, rank, partial(default_export, name))
        return found

    def _exported(self, name: str, hops: int, module: Module) -> list[Definition]:
        """What a file defines under the name, or passes on from another file."""
        if (found := at_top_level(name, module)) or hops >= _MAX_REEXPORTS or not module.flow.needs_imports:
            return found
        entries = (each for each in module.imports if each.names[-1] == name)
        for entry in entries:
            if passed_on := self._imported(module, entry, entry.original, hops + 1):
                # The import is listed too, so that a change to its file is noticed.
                found += [*passed_on, Definition(module, name, imported=entry, guessed=True)]
        return found or exported_object(name, module)

    def _package_of(self, path: str) -> str:
        """For a Go file at the root, whose folder has no name."""
        file = self._codebase.files.get(path)
        declared = re.search(r"^package (\w+)", file.text, re.MULTILINE) if file else None
        return declared[1] if declared else ""

    def _nearest(
        self, module: Module, name: str, look: Callable[[Module], list[Definition]]
    ) -> list[Definition]:
        paths = self._codebase.mentioning(name, module.path)
        if module.file.language and module.file.language.folder_modules == "*":
            paths = [path for path in paths if distance(module.path, path) == 0]
        return self._first_of(paths, partial(distance, module.path), look)

    def _first_of(
        self, paths: Sequence[str], rank: Callable[[str], object], look: Callable[[Module], list[Definition]]
    ) -> list[Definition]:
        """What is found in the files of the best rank that has anything."""
        for _, group in groupby(paths[: 4 * _MAX_FILES], rank):
            if found := [each for module in self._modules(group) for each in look(module)]:
                return list(dict.fromkeys(found))[:_MAX_NAMESAKES]
        return []

    def _modules(self, paths: Iterable[str]) -> Iterator[Module]:
        return filter(None, map(self._codebase.module, paths))

    def own_member(
        self,
        module: Module,
        scope: Scope,
        name: str,
        *,
        inherited: bool = False,
        effort: Effort = Effort.SETTERS,
    ) -> list[Definition]:
        symbol = scope.symbol
        while symbol and symbol.kind is SymbolKind.FUNCTION and not module.owner_name(symbol):
            symbol = module.file.parent_of(symbol)
        if symbol is None:
            return []
        owner = symbol.own_name if symbol.kind is SymbolKind.TYPE else module.owner_name(symbol)
        found = self.member(module, owner, name, inherited, effort is not Effort.DECLARATIONS)
        if effort is Effort.GUESSES:
            found = [*found, *self.overrides(module, {owner}, name)]
        return [each for each in found if each.symbol != scope.symbol]

    def overrides(self, module: Module, owners: Collection[str], name: str) -> list[Definition]:
        """The methods of that name in the subclasses of these types, and such fields in this file."""
        found = [
            _guessed(each)
            for each in self._guesser.named(module, name)
            if each.owner not in owners
            and any(base in owners for _, base in self._lineage(each.module, each.owner))
        ]
        for type_ in module.file.symbols:
            if type_.kind is SymbolKind.TYPE and type_.own_name not in owners:
                steps = tuple(module.defining_steps(type_, name))
                if steps and any(base in owners for _, base in self._lineage(module, type_.own_name)):
                    found.append(Definition(module, f"{type_.own_name}.{name}", type_, steps, guessed=True))
        return found[:_MAX_OVERRIDES]

    def _member(
        self, module: Module, owner: str, name: str, inherited: bool = False, with_setters: bool = True
    ) -> list[Definition]:
        """A member of a type, or else of the nearest of its bases that has one.

        A method that sets a field hides nothing, so the search goes on to where the field is declared.
        """
        setters: list[Definition] = []
        for home, type_name in self._lineage(module, owner):
            if inherited and (home, type_name) == (module, owner):
                continue
            found = self._members_in(home, type_name, name, with_setters)
            if not home.flow.needs_imports and not any(each.is_function for each in found):
                # A type's members may be spread over several files.
                with_owner = set(self._codebase.mentioning(type_name, home.path))
                paths = [path for path in self._codebase.mentioning(name, home.path) if path in with_owner]
                for other in self._modules(paths[:_MAX_FILES]):
                    found += self._members_in(other, type_name, name, with_setters)
            if any(each.is_function or not is_a_function(each.symbol) for each in found):
                return setters + found
            setters += found
        return setters

    def _find_lineage(self, module: Module, owner: str) -> list[tuple[Module, str]]:
        """The type and its bases, the nearest first."""
        lineage = [(module, owner)]
        for home, name in lineage:
            for type_ in home.symbols_named(name):
                if type_.kind is SymbolKind.TYPE:
                    bases = self._bases(home, type_)
                    lineage += [base for base in bases if base not in lineage and len(lineage) < _MAX_BASES]
        return lineage

    def _bases(self, module: Module, type_: Symbol) -> Iterator[tuple[Module, str]]:
        scope = module.scope(type_)
        # Ruby's `include` and PHP's `use` stand in the body.
        steps = [scope.root, *(step for step in scope.steps if step.first_word in ("include", "use"))]
        for mention in (each for step in steps for each in step.mentions if each.start > type_.name_range[0]):
            if mention.receiver:
                entries = module.imports_of(mention.receiver[0])
                found = [inner for each in entries for inner in self._imported(module, each, mention.name)]
            else:
                found = self.visible(module, type_, mention.name)
            yield from ((each.module, each.symbol.own_name) for each in found if each.is_type and each.symbol)

    def _members_in(self, module: Module, owner: str, name: str, with_setters: bool) -> list[Definition]:
        symbols = module.symbols_named(name)
        found = [of_symbol(module, symbol) for symbol in symbols if module.owner_name(symbol) == owner]
        for type_ in module.symbols_named(owner):
            if type_.kind is SymbolKind.TYPE and (steps := module.defining_steps(type_, name)):
                found.append(Definition(module, f"{owner}.{name}", type_, tuple(steps)))
        if with_setters and not any(each.is_function for each in found):
            found += setters_of_field(module, owner, name)
        return found

    def _qualified(
        self, mention: Mention, module: Module, scope: Scope, imports: Sequence[Import], guess: bool
    ) -> list[Definition]:
        """A member of a module, of a named type, or of an object whose type is not known."""
        name, receiver = mention.name.lstrip("$"), mention.receiver
        head, last = receiver[0], receiver[-1]
        if head and not _is_variable(head, scope, imports) and head not in scope.selves:
            owners = [*self.visible(module, scope.symbol, last, imports)] if len(receiver) == 1 else []
            entries = [each for each in imports if head in each.names] or module.imports_of(head)
            for entry in entries if len(receiver) > 1 else ():
                # The import is a module, as in `shop.Cart.total`, or an object, as in `app.db.save`.
                owners += self._imported(
                    module, replace(entry, source=f"{entry.source}/{receiver[-2]}"), last
                )
                owners += self._imported(module, entry, entry.original)
            types = [each for each in owners if each.is_type and each.symbol]
            found = [inner for each in types for inner in self._static(each, name)]
            for entry in entries if not found else ():
                found += self._imported(module, replace(entry, source=f"{entry.source}/{last}"), name)
            if not (found or owners or entries):
                in_module = [
                    p for p in self._codebase.mentioning(name, module.path) if module_name(p) == last
                ]
                found = [each for other in self._modules(in_module) for each in at_top_level(name, other)]
            if found or (entries and all(each.imported for each in owners)):
                return found
        return self._guesses(mention, module, scope) if guess else []

    def _guesses(self, mention: Mention, module: Module, scope: Scope) -> list[Definition]:
        name = mention.name.lstrip("$")
        guesses = self._guesser.methods(mention, module, scope)
        overrides = self.overrides(module, {each.owner for each in guesses}, name) if guesses else []
        return [*map(_guessed, guesses), *overrides]

    def _static(self, type_: Definition, name: str) -> list[Definition]:
        assert type_.symbol is not None
        found = self.member(type_.module, type_.symbol.own_name, name)
        if not found and has_word(type_.module, type_.module.scope(type_.symbol).root, name):
            # It is an entry of an object, or of an enumeration, where its position is its value.
            return [_all_of(type_)]
        return found or (self.constructors(type_) if name == "new" else [])


@lru_cache(maxsize=16_384)
def _words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))


def _all_of(type_: Definition) -> Definition:
    return replace(type_, steps=tuple(type_.module.scope(type_.symbol).steps))


def _is_alias_or_error(type_: Scope) -> bool:
    """Whether it stands for another type, or is an error, whose bases decide what catches it."""
    text = type_.source.text[type_.root.start : type_.root.end]
    return not re.search(r"[{:\n]", text) or re.match(r".*(?:Error|Exception)\b", text) is not None


def _is_variable(name: str, scope: Scope, imports: Sequence[Import]) -> bool:
    return name in scope.declared and not any(name in each.names for each in imports)


def _is_overwritten(mention: Mention, scope: Scope) -> bool:
    """Whether a plain `=` follows, so that the former value does not matter."""
    return re.match(r"\s*(?:=(?!=)|:)", scope.source.text[mention.end : mention.end + 8]) is not None and (
        mention.use is Use.MUTATE
    )
