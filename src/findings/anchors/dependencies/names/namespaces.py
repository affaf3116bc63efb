"""What one file, class or function defines under a name, without a look at any other file."""

import re
from collections.abc import Collection
from functools import lru_cache

from findings.anchors.dependencies.names.definition import Definition, of_symbol
from findings.anchors.dependencies.names.module import Module
from findings.anchors.dependencies.names.setters import setters_of_global
from findings.anchors.dependencies.statements.steps import Step
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol

_EXPORTS = ("module.exports", "export default")


@lru_cache(256)
def in_scope(module: Module, owner: Symbol | None, name: str) -> list[Definition]:
    """What a file's top level, a class or a function defines under the name."""
    symbols = (each for each in module.symbols_named(name) if module.file.parent_of(each) == owner)
    found = [of_symbol(module, each) for each in symbols if owner or not module.owner_name(each)]
    if not (found and is_a_function(owner)) and (steps := module.defining_steps(owner, name)):
        found.append(Definition(module, name, owner, tuple(steps)))
        if owner is None:
            found += setters_of_global(module, name)
    return found


def at_top_level(name: str, module: Module) -> list[Definition]:
    """What other files can see of this one under the name. A namespace hides nothing."""
    found = [each for each in in_scope(module, None, name) if not is_require(each)]
    for symbol in module.symbols_named(name) if not found else ():
        parent = module.file.parent_of(symbol)
        is_exported = parent is not None and parent.name in ("module.exports", "exports", "default")
        is_type = symbol.kind is SymbolKind.TYPE
        if (
            parent
            and parent.kind is SymbolKind.TYPE
            and (is_exported or is_type or not module.owner_name(symbol))
        ):
            found.append(of_symbol(module, symbol))
    return found


def exported_object(key: str, module: Module) -> list[Definition]:
    """A statement such as `module.exports = {limit: 1}`, if it has the key."""
    if not any(start in module.file.text for start in _EXPORTS):
        return []
    steps = [
        step
        for step in module.scope(None).root.children
        if module.file.text.startswith(_EXPORTS, step.start) and has_word(module, step, key)
    ]
    return [Definition(module, key, None, tuple(steps))] if steps else []


def imported_member(name: str, imported: Collection[str], module: Module) -> list[Definition]:
    """A member of a class that is imported with its members, as by Java's `import static`."""
    owners = (each for each in module.file.symbols if each.kind is SymbolKind.TYPE)
    return [found for each in owners if each.own_name in imported for found in in_scope(module, each, name)]


def default_export(name: str, module: Module) -> list[Definition]:
    exported = re.search(r"export default (?:async )?(?:function |class )?([\w$]+)", module.file.text)
    return in_scope(module, None, "default") or (in_scope(module, None, exported[1]) if exported else [])


def has_word(module: Module, step: Step, word: str) -> bool:
    return any(word in module.file.tokens(start, end).words for start, end in step.own_ranges())


def is_require(definition: Definition) -> bool:
    return any(list(definition.module.imports_in(step)) for step in definition.steps)


def is_a_function(symbol: Symbol | None) -> bool:
    return symbol is not None and symbol.kind is SymbolKind.FUNCTION
