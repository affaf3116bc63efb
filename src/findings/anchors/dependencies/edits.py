"""A quick way to tell that a change cannot have reached flagged code, without analysing that code again.

It applies when only functions were edited, added or removed. Such a function matters if it is a part, sets
a field or a global variable that a part names, has a name that a part mentions, or calls the flagged code.
"""

from collections.abc import Callable, Container, Iterator, Mapping
from functools import cache

from msgspec import Struct

from findings.anchors.code.enclosing import Unit, fingerprinted
from findings.anchors.dependencies.names.codebase import Codebase
from findings.anchors.dependencies.names.module import Module
from findings.anchors.dependencies.stored import Dependencies, Part, Role
from findings.anchors.stored.bodies import Code
from findings.anchors.stored.outline import words_of
from findings.model.bodies import Bodies
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol

Words = frozenset[bytes]
ReadBlob = Callable[[str], bytes | None]


class _EditedFunction(Struct, frozen=True):
    """One version of it."""

    own_name: Words
    names: frozenset[str]
    """Of the function and of the symbols in it, with their fingerprints."""
    offers: Words
    """The names whose meaning or value it can change."""
    words: Words


class _OneFile:
    """A tree of an earlier version of one file."""

    def __init__(self, path: str, blob: str, read_blob: ReadBlob) -> None:
        self.blobs = {path: blob}
        self._read_blob = read_blob

    def read(self, path: str) -> bytes | None:
        return self._read_blob(self.blobs[path])


class Edits:
    """Between earlier versions of files and today's. Each version is compared once."""

    def __init__(self, today: Codebase, bodies: Bodies, read_blob: ReadBlob) -> None:
        self._today = today
        self._bodies = bodies
        self._read_blob = read_blob
        self._in_file = cache(self._find_in_file)

    def spare(self, dependencies: Dependencies, before: Mapping[str, str], condition: str) -> bool:
        """Whether the dependencies are certain to be as they were when their files had these blobs."""
        now, paths = self._today.tree.blobs, {part.path for part in dependencies.parts}
        if not paths <= before.keys():
            return False
        edits = [self._in_file(path, before[path]) for path in paths if before[path] != now.get(path)]
        parts = [part for part in dependencies.parts if part.role is not Role.CALLER]
        codes = [code for part in parts if (code := self._code_of(part, before[part.path]))]
        if None in edits or len(codes) < len(parts) or not all(part.digests for part in parts):
            return False
        if not any(edits):
            return True
        names = {part.name for part in dependencies.parts}
        names |= {part.digests.tokens for part in dependencies.parts if part.digests}
        mentioned = _words(condition, *(code.text for code in codes))
        # A part such as a whole class has functions in it.
        inside = _words(*(code.text for code in codes if code.kind is not SymbolKind.FUNCTION))
        used_by = self._names_of_flagged(parts[0], codes[0])
        return not any(
            each.names & names or each.own_name & inside or each.offers & mentioned or each.words & used_by
            for functions in edits
            for each in functions or ()
        )

    def _code_of(self, part: Part, blob: str) -> Code | None:
        """For a part that was too long to be stored whole, all of its file is taken."""
        code = self._bodies.get(part.code, Code)
        if code is None or not part.is_cut:
            return code
        file = self._earlier(part.path, blob).file(part.path)
        return Code(text=file.text) if file else None

    def _earlier(self, path: str, blob: str) -> Codebase:
        return (
            self._today
            if self._today.tree.blobs.get(path) == blob
            else Codebase(_OneFile(path, blob, self._read_blob))
        )

    def _names_of_flagged(self, part: Part, code: Code) -> Words:
        """A function is used by its name, a constructor by its class's, and other code by the names in it."""
        module, own_name = self._today.module(part.path), part.name.rpartition(".")[2]
        if module is None or code.kind is not SymbolKind.FUNCTION:
            return _words(part.name, code.text)
        return _words(part.name if own_name in module.flow.constructors else own_name)

    def _find_in_file(self, path: str, blob: str) -> list[_EditedFunction] | None:
        """None if anything but functions has changed, or if that is not known."""
        old, new = self._earlier(path, blob).module(path), self._today.module(path)
        if old is None or new is None or old.file.structure.errors or new.file.structure.errors:
            return None
        before, after = _functions(old), _functions(new)
        kept = {name for name in before if len(before[name]) == len(after.get(name, ()))}
        shared = {text for text, _ in _gaps(old)} & {text for text, _ in _gaps(new)}
        if _frame(old, kept, shared) != _frame(new, kept, shared) and _frame(old, kept) != _frame(new, kept):
            return None
        edited = []
        for name in before.keys() | after.keys():
            versions = [(old, before.get(name, [])), (new, after.get(name, []))]
            texts = [[_text(module, each) for each in symbols] for module, symbols in versions]
            if texts[0] == texts[1]:
                continue
            prints = [[_fingerprint(module, each) for each in symbols] for module, symbols in versions]
            if prints[0] != prints[1]:
                for module, symbols in versions:
                    if name not in kept and any(_runs_unnamed(module, each) for each in symbols):
                        return None
                    edited += [_edited(module, each, is_kept=name in kept) for each in symbols]
        return edited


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


def _edited(module: Module, function: Symbol, *, is_kept: bool) -> _EditedFunction:
    file, scope = module.file, module.scope(function)
    inside = [each for each in file.symbols if function.start <= each.start < function.end]
    words = _words(file.text[function.start : function.end])
    changed = {variable for step in scope.steps for variable in scope.modifies(step)} - scope.declared
    # A constructor also checks fields, and a language without constructors sets them in literals.
    may_set_any = module.is_constructor(function) or not module.flow.constructors
    return _EditedFunction(
        own_name=_words(function.own_name),
        names=frozenset(name for each in inside for name in (each.name, _fingerprint(module, each))),
        offers=words if may_set_any else _words(*changed, "" if is_kept else function.own_name),
        words=words,
    )


def _words(*texts: str) -> Words:
    return frozenset(words_of(" ".join(texts)))
