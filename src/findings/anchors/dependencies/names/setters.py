"""Finds the statements in a file's functions that give a field or a global variable its value."""

import re
from collections.abc import Iterable, Iterator

from findings.anchors.dependencies.names.definition import Definition
from findings.anchors.dependencies.names.module import Module
from findings.anchors.dependencies.statements.scope import SELF, Scope
from findings.anchors.dependencies.statements.steps import Shape, Step
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol

_FIELD_MODIFIERS = ("public", "protected", "private", "readonly")


def setters_of_field(module: Module, owner: str, name: str) -> Iterator[Definition]:
    for symbol, scope in _mentioning(module, module.methods_of(owner), name):
        if module.is_constructor(symbol):
            steps = [step for step in scope.steps if _initialises(step, scope, name)]
        else:
            steps = [step for step in scope.steps if SELF + name in scope.modifies(step)]
        if steps:
            yield Definition(module, symbol.name, symbol, tuple(steps))
    outside = [
        step
        for step in module.defining_steps(None, owner)
        if any(each.name == name and each.receiver == (owner,) for each in step.mentions)
    ]
    if outside:
        yield Definition(module, f"{owner}.{name}", None, tuple(outside))
    if not module.flow.constructors:
        yield from _literals(module, owner, name)


def _initialises(step: Step, scope: Scope, name: str) -> bool:
    """Whether a constructor's step sets or checks the field. A parameter can declare a field, too."""
    if step.shape is Shape.PARAMETER:
        names = {each.lstrip("$") for each in scope.writes(step)}
        return step.first_word in _FIELD_MODIFIERS and name in names
    is_check = SELF + name in scope.reads(step) and any(each.exit_words for each in step.children)
    return is_check or SELF + name in scope.touches(step)


def _literals(module: Module, owner: str, name: str) -> Iterator[Definition]:
    """Go and Rust have no constructors, and set fields in a literal such as `Cart{limit: 1}`."""
    for symbol, scope in _mentioning(module, module.file.symbols, name):
        type_name = f"(?:{re.escape(owner)}|Self)" if module.owner_name(symbol) == owner else re.escape(owner)
        literal = re.compile(rf"\b{type_name}\s*\{{(?:.*?\W)??(?P<key>{re.escape(name)})\s*[:,}}]", re.DOTALL)
        simple = (step for step in scope.steps if step.shape is Shape.PLAIN and step is not scope.root)
        for step in simple:
            if found := literal.search(module.file.text, step.start, step.end):
                entry = module.entry_at(found.start("key"))
                yield Definition(module, f"{owner}.{name}", symbol, (step,), entry=entry)


def setters_of_global(module: Module, name: str) -> Iterator[Definition]:
    for symbol, scope in _mentioning(module, module.file.symbols, name):
        variables = {name, SELF + name} if module.flow.implicit_self else {name}
        steps = [step for step in scope.steps if variables & scope.modifies(step)]
        if steps and name not in scope.declared:
            yield Definition(module, symbol.name, symbol, tuple(steps))


def _mentioning(module: Module, symbols: Iterable[Symbol], name: str) -> Iterator[tuple[Symbol, Scope]]:
    """The functions that may set the name. Only in a constructor can that look like a call: `size(0)`."""
    any_use, no_call = (re.compile(re.escape(name) + end) for end in (r"(?!\w)", r"(?![\w(])"))
    for symbol in symbols:
        word = any_use if symbol.kind is SymbolKind.FUNCTION and module.is_constructor(symbol) else no_call
        if symbol.kind is SymbolKind.FUNCTION and word.search(module.file.text, symbol.start, symbol.end):
            yield symbol, module.scope(symbol)
