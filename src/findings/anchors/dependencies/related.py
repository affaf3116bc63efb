"""The code outside the flagged symbol that has to do with it."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from findings.anchors.code.enclosing import unit_at
from findings.anchors.dependencies.condition import Condition
from findings.anchors.dependencies.names.codebase import Codebase
from findings.anchors.dependencies.names.definition import Definition, of_symbol
from findings.anchors.dependencies.names.definitions import Definitions, Effort
from findings.anchors.dependencies.names.module import Module
from findings.anchors.dependencies.names.namespaces import in_scope
from findings.anchors.dependencies.names.object_types import ObjectTypes
from findings.anchors.dependencies.slicing import Slice, guards_of, slice_feeding
from findings.anchors.dependencies.statements.scope import Scope
from findings.anchors.dependencies.statements.steps import Shape, Step
from findings.anchors.dependencies.stored import Role
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol

MAX_CALLERS = 12
_KEPT = 256
_KEPT_STEPS = 4096
_MAX_FILES = 16
_RARE = 8
"""A word that no more files have is taken to mean one thing in all of them."""
_ACCESS_SETTING = re.compile(
    r"permission|authenticat|authori[sz]|login|throttl|csrf|middleware", re.IGNORECASE
)
"""In the name of a field that a framework reads, such as `permission_classes`."""
_MAX_LINKS = 4
"""How far a chain of constants is followed."""


def slice_of(definition: Definition) -> Slice:
    """The steps of a definition that matter to its users."""
    module, symbol = definition.module, definition.symbol
    if definition.steps and symbol and _is_ordinary_method(module, symbol, definition.name):
        chosen = Slice(module.scope(symbol))
        for step in definition.steps:
            chosen.add(step, Role.FEEDS)
        return chosen
    if definition.steps:
        return slice_feeding(module.scope(symbol), definition.steps)
    including = (symbol.start, symbol.end) if definition.is_type and symbol else None
    return Slice.whole(module.scope(symbol, including), Role.CALLEE)


def _is_ordinary_method(module: Module, symbol: Symbol, name: str) -> bool:
    """Of such a method, only the statements that set a field count. Of a constructor, their inputs do too."""
    return symbol.kind is SymbolKind.FUNCTION and name == symbol.name and not module.is_constructor(symbol)


class Related:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._definitions = Definitions(codebase)
        self._objects = ObjectTypes(self._definitions)
        self._of_step = lru_cache(_KEPT_STEPS)(self._find_of_step)
        self.used_in = lru_cache(_KEPT)(self._find_used_in)

    def used_by(
        self, module: Module, scope: Scope, steps: Iterable[Step], effort: Effort = Effort.GUESSES
    ) -> list[tuple[str, Definition]]:
        """What the names in the steps stand for, each with the name that led to it."""
        return list(
            dict.fromkeys(each for step in steps for each in self._of_step(module, scope, step, effort))
        )

    def _find_of_step(
        self, module: Module, scope: Scope, step: Step, effort: Effort
    ) -> list[tuple[str, Definition]]:
        if step.is_import:
            return []
        imports, guess = module.imports_inside(scope), effort is Effort.GUESSES
        found = []
        for mention in step.mentions:
            definitions = self._definitions.of(mention, module, scope, imports, effort)
            if guess and mention.receiver and all(each.guessed for each in definitions):
                definitions = definitions + self._objects.members(mention, module, scope)
            found += [(mention.name, each) for each in definitions]
        special = self._objects.special_methods(step, module, scope) if guess else ()
        return found + [("", each) for each in special]

    def _find_used_in(self, definition: Definition) -> list[tuple[str, Definition]]:
        module = definition.module
        if definition.entry:
            used = self.used_by(module, module.scope(definition.symbol), definition.steps, Effort.SETTERS)
            words = module.file.tokens(*definition.entry).words
            return [(name, each) for name, each in used if name in words]
        chosen = slice_of(definition)
        effort = Effort.DECLARATIONS if definition.is_function else Effort.SETTERS
        return self.used_by(module, chosen.scope, chosen.steps(), effort)

    def with_inputs(self, definitions: Iterable[Definition]) -> list[Definition]:
        """The definitions with what they are made of. Of a function, that is its constants and imports."""
        waiting = [(each, each.is_function, 0) for each in dict.fromkeys(definitions)]
        seen = {each for each, _, _ in waiting}
        for definition, is_in_callee, links in waiting:
            if definition.imported or definition.guessed or links >= _MAX_LINKS:
                continue
            for _, used in self.used_in(definition):
                is_constant = bool(used.steps) and not used.module.scope(used.symbol).is_function
                if used not in seen and (is_constant or used.imported or not is_in_callee):
                    seen.add(used)
                    waiting.append((used, is_in_callee or used.is_function, links + 1))
        return [each for each, _, _ in waiting]

    def shared_callees(self, module: Module, scope: Scope, callees: Iterable[Definition]) -> list[Definition]:
        """The functions that the scope calls anywhere, and that those callees call too."""
        bodies = (each.module.scope(each.symbol) for each in callees if each.is_function)
        inner = (each for body in bodies for step in body.steps for each in step.mentions)
        names = {each.name for each in inner if each.called or each.receiver}
        steps = (step for step in scope.steps if any(each.name in names for each in step.mentions))
        return [
            each for name, each in self.used_by(module, scope, steps) if name in names and each.is_function
        ]

    def class_guards(self, module: Module, owner: Symbol | None) -> Iterator[Definition]:
        """A class's decorators and bases, the commands and access settings in its body, and their callees."""
        if owner and owner.kind is SymbolKind.TYPE:
            scope = module.scope(owner)
            commands = [
                step
                for step in scope.root.children
                if scope.is_action(step) or any(map(_ACCESS_SETTING.search, scope.writes(step)))
            ]
            yield Definition(module, owner.name, owner, (scope.root, *commands))
            yield from (each for _, each in self.used_by(module, scope, commands) if each.is_function)

    def outer_guards(self, module: Module, symbol: Symbol) -> Iterator[Definition]:
        """What guards the definition of a symbol, and its file's modes, such as `set -u`."""
        inner: Symbol | None = symbol
        while inner:
            owner = module.file.parent_of(inner)
            scope = module.scope(owner)
            around = [step for step in scope.steps if step.start <= inner.start < step.end]
            steps = [step for step in around if step.shape is not Shape.PLAIN]
            if scope.is_function:
                steps += guards_of(scope, around[-1])
            elif owner is None:
                steps += [step for step in scope.root.children if step.first_word in module.flow.modes]
            if steps:
                yield Definition(module, owner.name if owner else "", owner, tuple(steps))
            inner = owner

    def readers(self, module: Module, scope: Scope, flagged: Iterable[Step]) -> Iterator[Definition]:
        """The statements in the file's functions that read what flagged code outside a function defines."""
        steps = (step for step in flagged if step.closure is None and step.shape is Shape.PLAIN)
        names = {name.lstrip("$") for step in steps for name in scope.writes(step)}
        for symbol in module.file.symbols if names else ():
            text = module.file.text[symbol.start : symbol.end]
            if symbol.kind is SymbolKind.FUNCTION and any(name in text for name in names):
                inner = module.scope(symbol)
                reading = [
                    step
                    for step in inner.steps
                    if any(each.name in names and each.name not in inner.declared for each in step.mentions)
                ]
                if reading:
                    yield Definition(module, symbol.name, symbol, tuple(reading))

    def named(self, condition: Condition, module: Module, inside: Symbol | None) -> Iterator[Definition]:
        """The symbols and constants that the condition names."""
        owners = {owner for owner, _ in condition.members}
        for word in sorted(condition.words):
            qualifiers = {owner for owner, member in condition.members if member == word}
            is_code = word in condition.code_words or bool(qualifiers)
            found = self._called(word, is_code, condition, module)
            if qualified := [each for each in found if qualifiers.intersection(each.name.split("."))]:
                found = qualified
            for each in found[:_RARE]:
                is_around = each.module.path == module.path and _holds(each.symbol, inside) and not each.steps
                if not is_around and not (each.is_type and word in owners):
                    yield each

    def _called(self, word: str, is_code: bool, condition: Condition, module: Module) -> list[Definition]:
        """An ordinary word names only a function, and only one that is at hand or has a rare name."""
        paths = self._codebase.having(word, module.path)
        named_files = list(filter(condition.names_file, paths)) if condition.paths else []
        nearest = self._codebase.mentioning(word, module.path) if is_code or len(paths) <= _RARE else []
        for group in (named_files, [module.path], nearest[:_MAX_FILES]):
            found = []
            for other in filter(None, map(self._codebase.module, group)):
                symbols = [of_symbol(other, each) for each in other.symbols_named(word)]
                if is_code:
                    found += symbols or in_scope(other, None, word)
                else:
                    found += [each for each in symbols if each.is_function]
            if found:
                return found if is_code or len(found) == 1 else []
        return []

    def callers(self, module: Module, symbol: Symbol) -> Iterator[tuple[Module, Symbol | None, int, int]]:
        """The symbols and statements that call the function, each with its range. The nearest come first."""
        owner = module.owner_name(symbol)
        is_constructor = symbol.own_name in module.flow.constructors
        name = owner if is_constructor and owner else symbol.own_name
        paths = self._codebase.mentioning(name, module.path)
        if owner and len(paths) > _RARE:
            with_owner = set(self._codebase.mentioning(owner, module.path))
            paths = [path for path in paths if path in with_owner]
        # Where a call needs no brackets, any use of the name may be one.
        bracket = r"(?![\w$])" if module.flow.bare_calls else r"\s*\("
        call = re.compile(rf"{re.escape(name)}(?<![\w$]{re.escape(name)}){bracket}")
        seen = {(module.path, symbol.start)}
        for other in (module, *filter(None, map(self._codebase.module, paths[:_MAX_FILES]))):
            namesakes = other.symbols_named(name)
            if (
                other.path != module.path
                and not owner
                and any(not other.owner_name(each) for each in namesakes)
            ):
                continue
            definitions = {each.name_range[1] for each in namesakes}
            for found in call.finditer(other.file.text):
                if found.start() + len(name) not in definitions:
                    unit = unit_at(other.file, *found.span())
                    if (other.path, unit.start) not in seen and name in _words(other, unit.start, unit.end):
                        seen.add((other.path, unit.start))
                        yield other, unit.symbol, unit.start, unit.end


def _words(module: Module, start: int, end: int) -> str:
    """The code of a range without its comments."""
    return " ".join(module.file.tokens(start, end).words)


def _holds(outer: Symbol | None, inner: Symbol | None) -> bool:
    return outer is not None and inner is not None and outer.start <= inner.start and inner.end <= outer.end
