"""Guesses the type of an object from the classes that are named where it gets its value."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec.structs import replace

from findings.anchors.dependencies.names.definition import Definition
from findings.anchors.dependencies.names.definitions import Definitions
from findings.anchors.dependencies.names.module import Module
from findings.anchors.dependencies.names.namespaces import is_a_function
from findings.anchors.dependencies.statements.scope import SELF, Scope
from findings.anchors.dependencies.statements.steps import Mention, Step, Use
from findings.syntax.symbols import Symbol

_KEPT = 1024
_MAX_TYPES = 8
_MAX_TYPE_HOPS = 2
_HOLDS_CLASS = re.compile(r"cl(?:as)?s|factory|type")
_TYPE_NAME = re.compile(r"\b_*[A-Z]\w*|(?<=struct )\w+|\b\w+_t\b")


class ObjectTypes:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._types_of = lru_cache(_KEPT)(self._find_types)

    def members(self, mention: Mention, module: Module, scope: Scope) -> list[Definition]:
        """The methods and the declared fields that a mention such as `cart.total` can stand for."""
        types = self._types_of(mention.receiver, module, scope)
        found = self._members_of(types, mention.name.lstrip("$"), module)
        for name in () if found else scope.flow.missing_members:
            found += self._members_of(types, name, module)
        return [each for each in found if each.is_function or not is_a_function(each.symbol)]

    def _members_of(self, types: Sequence[Definition], name: str, seen_from: Module) -> list[Definition]:
        """The members of that name in types that an object may have, and in their subclasses."""
        found = [
            each for type_ in types for each in self._definitions.member(type_.module, _own_name(type_), name)
        ]
        if any(each.is_function for each in found):
            found += self._definitions.overrides(seen_from, set(map(_own_name, types)), name)
        return [replace(each, guessed=True) for each in found]

    def _find_types(
        self, chain: tuple[str, ...], module: Module, scope: Scope, hops: int = 0
    ) -> list[Definition]:
        """The types that are named where a variable or a member, such as `a.b`, gets its value."""
        *owner, name = chain
        if not chain[0] or name in scope.selves or hops > _MAX_TYPE_HOPS:
            return []
        if len(owner) == 1 and owner[0] in scope.selves:
            sources = self._definitions.own_member(module, scope, name)
        elif owner:
            types = self._types_of(tuple(owner), module, scope, hops)
            sources = [
                each
                for type_ in types
                for each in self._definitions.member(type_.module, _own_name(type_), name)
            ]
        elif name in scope.declared:
            steps = tuple(step for step in scope.steps if _declares(step, name))
            sources = [Definition(module, name, scope.symbol, steps)]
        else:
            sources = self._definitions.visible(module, scope.symbol, name)
        found = [each for source in sources for each in self._types_in(source, hops)]
        if not found and name in scope.declared:
            # A variable `response` probably holds a `Response`.
            found = self._types_named(name.title().replace("_", ""), module, scope.symbol)
        return list(dict.fromkeys(found))[:_MAX_TYPES]

    def _types_in(self, source: Definition, hops: int) -> list[Definition]:
        """The types that a definition names. Failing that, those of the values that it is made from."""
        if source.is_type:
            return [source]
        if source.imported:
            return []
        module, scope = source.module, source.module.scope(source.symbol)
        steps = source.steps or (scope.root,)
        text = " ".join(module.file.text[slice(*each)] for step in steps for each in step.own_ranges())
        words = dict.fromkeys(_TYPE_NAME.findall(text))
        if found := [each for word in words for each in self._types_named(word, module, source.symbol)]:
            return found
        chains = (_chain(each) for step in steps for each in _values(step, module) if not each.called)
        return [each for chain in chains for each in self._types_of(chain, module, scope, hops + 1)]

    def _types_named(self, name: str, module: Module, inside: Symbol | None) -> list[Definition]:
        return [each for each in self._definitions.visible(module, inside, name) if each.is_type]

    def special_methods(self, step: Step, module: Module, scope: Scope) -> Iterator[Definition]:
        """What a step runs without naming it: `__getitem__`, or the constructor of a class in a variable."""
        if not scope.flow.special_methods or not step.mentions:
            return
        text = " ".join(module.file.text[slice(*each)] for each in step.own_ranges())
        names = [name for name, pattern in scope.flow.special_methods.items() if re.search(pattern, text)]
        for mention in _values(step, module) if names else ():
            if scope.variable(mention) == SELF:
                found = [each for name in names for each in self._definitions.own_member(module, scope, name)]
            else:
                types = self._types_of(_chain(mention), module, scope)
                found = [each for name in names for each in self._members_of(types, name, module)]
                if mention.called and _HOLDS_CLASS.search(mention.name):
                    found += [each for type_ in types for each in self._definitions.constructors(type_)]
            yield from (replace(each, guessed=True) for each in found if each.is_function)


def _own_name(type_: Definition) -> str:
    return type_.name.rpartition(".")[2]


def _chain(mention: Mention) -> tuple[str, ...]:
    return (*mention.receiver, mention.name)


def _values(step: Step, module: Module) -> Iterator[Mention]:
    """The mentions whose value is used: in `a.b.c`, only the last."""
    text = module.file.text
    used = (each for each in step.mentions if each.use is not Use.DECLARE)
    return (each for each in used if not text.startswith(".", each.end))


def _declares(step: Step, name: str) -> bool:
    return any(each.name == name and each.use is Use.DECLARE for each in step.mentions)
