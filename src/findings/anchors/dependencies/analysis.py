"""Works out what the code at an anchor depends on, in one version of a repository."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from posixpath import dirname, join, normpath

from msgspec import Struct
from msgspec.structs import replace

from findings.anchors.code.enclosing import Unit, fingerprint_of, fingerprinted, unit_at
from findings.anchors.code.files import File
from findings.anchors.dependencies.condition import Condition
from findings.anchors.dependencies.names.codebase import Codebase
from findings.anchors.dependencies.names.definition import Definition
from findings.anchors.dependencies.names.module import Import, Module
from findings.anchors.dependencies.related import MAX_CALLERS, Related, slice_of
from findings.anchors.dependencies.slicing import Slice, slice_around
from findings.anchors.dependencies.spelling import Spelling
from findings.anchors.dependencies.statements.scope import Scope
from findings.anchors.dependencies.statements.steps import Range, Shape, Step
from findings.anchors.dependencies.stored import Digests, Role
from findings.model.anchor import Anchor
from findings.model.ids import digest
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol

_KEPT = 512
_MAX_SLICED_STEPS = 300
"""In a longer function every token counts, because slicing it for each of its findings takes too long. So it
does in a class or a file with more statements that make calls."""
_PARAGRAPH = 15
"""At most so many lines before and after flagged text are near it."""


class Piece(Struct, frozen=True, kw_only=True):
    """A part as it stands in its file, before it is stored."""

    role: Role
    file: File
    name: str
    extent: Range
    digests: Digests
    guessed: bool = False


class Analysis:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._related = Related(codebase)
        self._piece = lru_cache(_KEPT)(self._find_piece)
        self._body = lru_cache(4 * _KEPT)(self._body_digest)
        self._surroundings = lru_cache(8)(self._find_surroundings)
        self._callers = lru_cache(_KEPT)(self._find_callers)

    def pieces(self, anchor: Anchor, condition: Condition, *, callers: bool) -> list[Piece]:
        """The anchor's own symbol or statement comes first. The anchor must be one of this version."""
        file = self._codebase.file(anchor.path)
        if file is None:
            return []
        unit, flagged = _flagged_code(file, anchor)
        module = self._codebase.module(anchor.path)
        if module is None:
            return [
                _unanalysed(file, anchor, unit) if unit.symbol or file.is_opaque else _lines(file, anchor)
            ]
        own, found, direct = self._analyse(module, anchor, unit, flagged, condition)
        pieces = [own]
        for definition, role in found.items():
            piece = replace(self._piece(definition, definition in direct), role=role)
            start, end = piece.extent
            is_flagged = flagged is not None and flagged[0] <= start and end <= flagged[1]
            is_itself = definition.is_function and piece.extent == own.extent
            if piece.file.path != anchor.path or not (is_flagged or is_itself):
                pieces.append(piece)
            if data := self._imported_data(definition):
                pieces.append(_whole(Role.FEEDS, data, Unit(0, len(data.text))))
        if callers and unit.symbol and unit.symbol.kind is SymbolKind.FUNCTION:
            named = {(piece.file.path, piece.extent) for piece in pieces if piece.role is Role.NAMED}
            found_callers = self._callers(module, unit.symbol)
            pieces += [each for each in found_callers if (each.file.path, each.extent) not in named]
        return pieces

    def _imported_data(self, definition: Definition) -> File | None:
        """The file of an import such as `./limits.json`."""
        if definition.imported is None:
            return None
        path = normpath(join(dirname(definition.module.path), definition.imported.source.strip("\"'")))
        file = self._codebase.file(path) if path in self._codebase.tree.blobs else None
        return file if file and file.language and file.language.is_data else None

    def _find_callers(self, module: Module, function: Symbol) -> list[Piece]:
        callers = islice(self._related.callers(module, function), MAX_CALLERS)
        return [
            _whole(Role.CALLER, other.file, Unit(start, end, symbol)) for other, symbol, start, end in callers
        ]

    def _find_piece(self, definition: Definition, is_direct: bool) -> Piece:
        """In what the flagged code itself calls, even a callee's new name counts."""
        if definition.imported:
            return _import_piece(definition, definition.imported)
        callees = {} if is_direct else self._callee_names(self._related.used_in(definition))
        return _piece_of(definition, callees)

    def _callee_names(self, used: Iterable[tuple[str, Definition]], depth: int = 0) -> dict[str, str]:
        """For each function that is called, a name made from its body, which a rename leaves alone."""
        bodies: dict[str, set[str]] = {}
        for name, definition in used:
            if definition.is_function:
                bodies.setdefault(name, set()).add(self._body(definition, depth))
        return {name: f"f{digest(*sorted(each))}_" for name, each in bodies.items()}

    def _body_digest(self, function: Definition, depth: int) -> str:
        """With a `depth`, it also stays the same when the function's own callees are renamed."""
        callees = self._callee_names(self._related.used_in(function), depth - 1) if depth else {}
        return Spelling(slice_of(function), callees=callees).renamed()

    def unit_of(self, anchor: Anchor) -> Unit | None:
        file = self._codebase.file(anchor.path)
        return _flagged_code(file, anchor)[0] if file else None

    def _analyse(
        self,
        module: Module,
        anchor: Anchor,
        unit: Unit,
        flagged: Range | None,
        condition: Condition,
    ) -> tuple[Piece, dict[Definition, Role], set[Definition]]:
        """The flagged symbol, all that it depends on, and the functions that the flagged steps call."""
        file, related, scope = module.file, self._related, _scope_of(module, unit)
        own = _unanalysed(file, anchor, unit)
        is_too_long = (len(scope.steps) if scope.is_function else scope.calling_steps) > _MAX_SLICED_STEPS
        if is_too_long and not (scope.is_function or unit.symbol):
            unit = Unit.of(unit.owner) if unit.owner else Unit(0, len(file.text))
            own, scope = _whole(Role.FLAGGED, file, unit), _scope_of(module, unit)
        steps = tuple(scope.steps_in(flagged)) if flagged and not is_too_long else ()
        is_sliced = bool(steps) and file.is_readable(unit.start, unit.end)
        named = condition.code_words | (condition.words & {name.lstrip("$") for name in scope.locals})
        chosen, around, direct = self._surroundings(
            module, unit, steps if is_sliced else (), frozenset() if is_too_long else frozenset(named)
        )
        found = dict(around)
        for definition in related.named(condition, module, unit.symbol or unit.owner):
            found.setdefault(definition, Role.NAMED)

        if flagged is None:
            words = digest(own.digests.tokens, _line_tokens(file, anchor))
            own = replace(own, digests=replace(own.digests, tokens=words, relevant=words))
        elif is_sliced:
            callees = self._callee_names(related.used_by(module, scope, chosen.steps()), depth=1)
            spelling = Spelling(chosen, condition, flagged, callees)
            extent = own.extent if unit.symbol else _extent(chosen, own.extent)
            tokens = own.digests.tokens if extent == own.extent else _tokens(file, Unit(*extent))
            digests = spelling.digests(digest(file.text[slice(*extent)]), tokens, with_roles=True)
            own = replace(own, extent=extent, digests=digests)
        return own, found, direct

    def _find_surroundings(
        self, module: Module, unit: Unit, flagged: Sequence[Step], named: frozenset[str]
    ) -> tuple[Slice, dict[Definition, Role], set[Definition]]:
        """The slice, what it depends on outside the unit, and the functions that the flagged steps call.

        Without flagged steps, all of the unit is taken.
        """
        related, scope = self._related, _scope_of(module, unit)
        steps = flagged or scope.steps_in((unit.start, unit.end))
        chosen = slice_around(scope, steps, named)
        inputs = [step for step in scope.steps if _is_input(chosen, step)]
        used = [each for _, each in related.used_by(module, scope, inputs)]
        if scope.is_function:
            used += related.shared_callees(module, scope, used)

        found: dict[Definition, Role] = {}
        for definition in related.with_inputs(used):
            found[definition] = Role.CALLEE if definition.is_function else Role.FEEDS
        owner = module.file.parent_of(unit.symbol) if unit.symbol else unit.owner
        found |= dict.fromkeys(related.class_guards(module, owner), Role.GUARDS)
        if unit.symbol:
            found |= dict.fromkeys(related.outer_guards(module, unit.symbol), Role.GUARDS)
        if not scope.is_function:
            found |= dict.fromkeys(related.readers(module, scope, steps), Role.USES)
        return chosen, found, {each for _, each in related.used_by(module, scope, steps) if each.is_function}


def _scope_of(module: Module, unit: Unit) -> Scope:
    is_function = unit.symbol is not None and unit.symbol.kind is SymbolKind.FUNCTION
    return module.scope(unit.symbol or unit.owner, None if is_function else (unit.start, unit.end))


def _is_input(chosen: Slice, step: Step) -> bool:
    """Whether the functions that the step calls could affect the flagged code."""
    role = chosen.roles.get(step)
    return role in (Role.FLAGGED, Role.FEEDS, Role.GUARDS) and step not in chosen.bare_exits


def _flagged_code(file: File, anchor: Anchor) -> tuple[Unit, Range | None]:
    """The anchor's unit and its flagged characters. There are none if only comments are flagged."""
    everything = 0, len(file.text)
    if file.is_opaque or anchor.flagged == digest(anchor.fingerprint, "file"):
        return Unit(*everything), everything
    start, end = file.range_of(*_line_numbers(file, anchor))
    text = file.text[start:end]
    start, end = start + len(text) - len(text.lstrip()), start + len(text.rstrip())
    around = unit_at(file, start, max(start + 1, end))
    # Columns may have narrowed the lines to a symbol inside them.
    namesakes = [Unit.of(file.symbols[position]) for position in file.named.get(anchor.symbol or "", ())]
    statements = [unit_at(file, a, b) for a, b in file.structure.statements if start <= a and b <= end]
    first, last = anchor.span
    for unit in (around, *(each for each in namesakes if each.start < end and start < each.end), *statements):
        words, _ = fingerprinted(file, unit)
        if first < last <= len(words) and fingerprint_of(words[first:last]) == anchor.flagged:
            tokens = file.tokens(unit.start, unit.end)
            return unit, (tokens.starts[first], tokens.ends[last - 1])
    is_comment = (
        fingerprint_of(file.tokens(around.start, around.end, True).words[first:last]) == anchor.flagged
    )
    # The hashes fit nothing if the file was read as plain text when the anchor was made.
    return around, None if is_comment else (start, end)


def _unanalysed(file: File, anchor: Anchor, unit: Unit) -> Piece:
    """Every token of the unit counts."""
    text = file.blob if file.is_opaque else digest(file.text[unit.start : unit.end])
    digests = Digests(text=text, tokens=anchor.fingerprint, relevant=anchor.fingerprint)
    return Piece(
        role=Role.FLAGGED, file=file, name=anchor.symbol or "", extent=(unit.start, unit.end), digests=digests
    )


def _lines(file: File, anchor: Anchor) -> Piece:
    """In plain text, the flagged lines count from end to end. The rest of their paragraph is nearby."""
    first, last = _line_numbers(file, anchor)
    flagged = _line_tokens(file, anchor)
    top, bottom = first, last
    while top > max(first - _PARAGRAPH, 1) and file.text[slice(*file.range_of(top - 1, top - 1))].strip():
        top -= 1
    end = min(last + _PARAGRAPH, file.line_count)
    while bottom < end and file.text[slice(*file.range_of(bottom + 1, bottom + 1))].strip():
        bottom += 1
    piece = _whole(Role.FLAGGED, file, Unit(*file.range_of(top, bottom)))
    digests = replace(piece.digests, tokens=digest(piece.digests.tokens, flagged), relevant=flagged)
    return replace(piece, digests=digests)


def _line_numbers(file: File, anchor: Anchor) -> tuple[int, int]:
    return min(anchor.start_line, file.line_count), min(anchor.end_line, file.line_count)


def _line_tokens(file: File, anchor: Anchor) -> str:
    """A digest of the flagged lines from end to end, with their comments."""
    return fingerprint_of(file.tokens(*file.range_of(*_line_numbers(file, anchor)), True).words)


def _whole(role: Role, file: File, unit: Unit) -> Piece:
    tokens = _tokens(file, unit)
    digests = Digests(text=digest(file.text[unit.start : unit.end]), tokens=tokens, relevant=tokens)
    return Piece(role=role, file=file, name=unit.name or "", extent=(unit.start, unit.end), digests=digests)


def _tokens(file: File, unit: Unit) -> str:
    return fingerprinted(file, unit)[1]


def _import_piece(definition: Definition, entry: Import) -> Piece:
    origin = digest(*entry.words, entry.original)
    # Where an import only passes a name on, what it leads to is compared instead.
    digests = Digests(text=origin, tokens=origin, relevant="" if definition.guessed else origin)
    return Piece(
        role=Role.FEEDS,
        file=definition.module.file,
        name=definition.name,
        extent=entry.extent,
        digests=digests,
        guessed=definition.guessed,
    )


def _piece_of(definition: Definition, callees: Mapping[str, str]) -> Piece:
    file, symbol = definition.module.file, definition.symbol
    if definition.entry:
        return replace(_whole(Role.FEEDS, file, Unit(*definition.entry)), name=definition.name)
    chosen = slice_of(definition)
    unit = Unit.of(symbol) if symbol else Unit(0, 0)
    if definition.steps and not chosen.scope.is_function:
        first = definition.steps[0]
        is_header = first is chosen.scope.root and symbol is not None
        unit = Unit(*_extent(chosen, (first.start, _header_end(first) if is_header else first.end)))
    piece = _whole(Role.FEEDS, file, unit)
    piece = replace(piece, name=definition.name, guessed=definition.guessed)
    if not file.is_readable(unit.start, unit.end):
        return piece
    digests = Spelling(chosen, callees=callees).digests(piece.digests.text, piece.digests.tokens)
    return replace(piece, digests=digests)


def _header_end(type_: Step) -> int:
    """Where the body of a class starts. The body is the last and largest of its holes."""
    start, _ = max(type_.holes, key=lambda hole: (hole[1], -hole[0]))
    return start if len(type_.holes) > 1 else type_.end


def _extent(chosen: Slice, least: Range) -> Range:
    """From the first to the last of the chosen statements of a class or a file."""
    steps = [step for step in chosen.scope.root.children if step in chosen.roles]
    ranges = [least, *((step.start, step.end) for step in steps if step.shape is not Shape.RESULT)]
    return min(start for start, _ in ranges), max(end for _, end in ranges)
