"""The code that now stands in a match's place, with all that it depends on.

It starts from the lines that were written, and adds the definition of each name in them, then of each name
in those, and so on. A name that the flagged code already had leads only to definitions that have changed.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec import Struct

from findings.anchors.dependencies.names.definitions import Definition
from findings.anchors.dependencies.names.module import Module
from findings.anchors.dependencies.statements.steps import Mention, Shape, Step, Use
from findings.proofs.code_text import Range, Token, words
from findings.proofs.rule.changed_code import ChangedCode
from findings.proofs.rule.diff import SELF, CodeDiff, count_words
from findings.proofs.rule.files import CodeFile
from findings.rules.engine import Match
from findings.syntax.languages import BY_NAME, rule_languages_of
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol

MAX_STEPS = 6
MAX_STEPS_INTO_OLD_CODE = 2
MAX_FILES = 100
_MAX_FILES_FOR_A_CONSTANT = 24
_SHARE_OF_WORDS = 0.6
"""A new function with this share of a lost symbol's words may be its successor."""


class _Target(NamedTuple):
    """What a name stands for."""

    name: str
    file: CodeFile
    extent: Range
    symbol: Symbol | None = None
    imported: frozenset[str] | None = None
    is_local: bool = False


class ReachedCode(Struct, frozen=True, dict=True):
    file: CodeFile
    extent: Range
    name: str = ""
    """The name that led here. Empty for the finding's own code."""
    symbol: Symbol | None = None
    """Set if the piece is a whole function."""
    imported: frozenset[str] | None = None
    """Set if the piece is an import: the words that are about this name, and not about others in a list."""
    steps: int = 0
    """How many definitions lie on the way here."""
    old_steps: int = 0
    """How many of those have not changed."""
    by_new_name: bool = True
    """The way here starts at a name that the flagged code did not have."""

    @property
    def text(self) -> str:
        return self.file.text[slice(*self.extent)]

    @cached_property
    def tokens(self) -> list[Token]:
        tokens = self.file.tokens_in(self.extent)
        if self.imported is not None:
            return [token for token in tokens if self.imported.issuperset(words(token.text))]
        # To define a function is not to use it.
        start, end = self.symbol.name_range if self.symbol else (0, 0)
        return [token for token in tokens if not start <= token.start < end]

    @property
    def names(self) -> set[str]:
        found = (word for token in self.tokens if not token.is_prose for word in words(token.text))
        return {word for word in found if not word[0].isdigit()} - SELF

    @property
    def where(self) -> str:
        """For a sentence."""
        return f"`{self.name}` in {self.file.path}" if self.name else "the new code"


class Reach:
    def __init__(self, diff: CodeDiff) -> None:
        self._diff = diff
        self._files = diff.files

    @cached_property
    def pieces(self) -> list[ReachedCode]:
        """The nearest come first."""
        diff = self._diff
        pieces = list(self._starts())
        seen = {(piece.file.path, piece.extent, piece.imported) for piece in pieces}

        paths = {piece.file.path for piece in pieces}

        def add(source: ReachedCode, targets: Iterable[_Target]) -> None:
            for target in targets if len(paths) <= MAX_FILES else ():
                key = target.file.path, target.extent, target.imported
                if key not in seen and (piece := self._piece(source, target)):
                    seen.add(key)
                    pieces.append(piece)
                    paths.add(piece.file.path)
                    if len(paths) > MAX_FILES:
                        break

        old_uses = _uses_in(diff.held_lines)
        for piece in list(pieces):
            add(piece, self._new_targets(piece, frozenset(_uses_in(piece.text) - old_uses)))
        if diff.seen is None:
            add(ReachedCode(diff.file, diff.extent), self._replacements())
        starts = sum(piece.steps == 0 for piece in pieces)
        symbol = ReachedCode(diff.file, diff.extent, by_new_name=False)
        add(symbol, self._changed_for_symbol())
        index = starts
        while index < len(pieces):
            piece, index = pieces[index], index + 1
            if piece.steps >= MAX_STEPS or piece.imported is not None:
                continue
            if piece.by_new_name:
                add(piece, self._targets(piece, piece.names))
            else:
                add(piece, self._changed_definitions(piece.names))
        return pieces

    @property
    def is_cut_short(self) -> bool:
        """Whether it leads into so many files that not all of them were read."""
        return len(self._by_path) > MAX_FILES

    def piece_with(self, match: Match) -> ReachedCode | None:
        """The nearest piece, outside the finding's own symbol, that holds the match."""
        pieces = self._by_path.get(match.path)
        if not pieces or self._diff.contains(match):
            return None
        start = pieces[0].file.range_of_hit(match.hit)[0]
        return next((piece for piece in pieces if piece.extent[0] <= start < piece.extent[1]), None)

    def names(self, match: Match) -> bool:
        """Whether the new code itself names the function or the variable that holds the match."""
        piece = self.piece_with(match)
        return piece is not None and piece.by_new_name and piece.steps == 1

    @cached_property
    def _by_path(self) -> dict[str, list[ReachedCode]]:
        by_path = defaultdict(list)
        for piece in self.pieces:
            by_path[piece.file.path].append(piece)
        return by_path

    def _starts(self) -> Iterator[ReachedCode]:
        diff = self._diff
        if diff.seen:
            yield from (ReachedCode(diff.file, extent) for extent in diff.written)
            if former := diff.left_behind:
                file, symbol = former
                for extent in diff.written_in(file, file.lines_around((symbol.start, symbol.end))):
                    yield ReachedCode(file, extent)
            return
        # The symbol is lost, so any new function that is like it may be what it became.
        old_words = set(words(diff.before))
        enough = max(_SHARE_OF_WORDS * len(old_words), 1)
        for path in self._with_own(self._index.paths):
            if len(old_words & self._files.words(path)) >= enough:
                file = diff.open(path)
                for symbol in diff.new_functions(file):
                    if len(old_words.intersection(words(file.text[symbol.start : symbol.end]))) >= enough:
                        yield ReachedCode(
                            file, (symbol.start, symbol.end), symbol.own_name, symbol, by_new_name=False
                        )

    def _piece(self, source: ReachedCode, target: _Target) -> ReachedCode | None:
        diff = self._diff
        if (
            target.file.path == diff.path
            and target.symbol
            and diff.seen
            and target.symbol.name == diff.seen.symbol
        ):
            return None
        is_old = not target.is_local and not diff.is_new(target.file, target.extent, target.symbol)
        old_steps = source.old_steps + (is_old and target.imported is None)
        if old_steps > MAX_STEPS_INTO_OLD_CODE:
            return None
        name, file, extent, symbol, imported, _ = target
        return ReachedCode(
            file, extent, name, symbol, imported, source.steps + 1, old_steps, source.by_new_name
        )

    def _changed_for_symbol(self) -> list[_Target]:
        """What has changed among the definitions that the symbol names. Its findings share the answer."""
        diff, meanings = self._diff, self._files.meanings
        key = diff.path, diff.language, diff.extent, diff.held.path, diff.held.blob, diff.changed_files
        if key not in meanings:
            meanings[key] = list(self._changed_definitions(set(count_words(diff.after))))
        return meanings[key]

    def _replacements(self) -> Iterator[_Target]:
        """What the lost symbol's name stands for in its file today, such as an import or an alias."""
        diff = self._diff
        name = (diff.held.symbol or "").rpartition(".")[2]
        if name in self._files.words(diff.path) and (module := self._files.module(diff.file)):
            for definition in self._files.definitions.visible(module, None, name):
                if definition.module.path != diff.path or not definition.is_function:
                    yield from self._targets_of(name, definition)

    def _new_targets(self, piece: ReachedCode, uses: frozenset[tuple[str, str]]) -> list[_Target]:
        """One edit is often made at many places in a file, so the answer is kept if no variable is in it."""
        diff = self._diff
        names = piece.names & {name for _, name in uses}
        is_own = piece.file.path == diff.path and diff.extent[0] < piece.extent[0] < diff.extent[1]
        in_symbol, in_piece = count_words(diff.after), words(piece.text)
        if not is_own or any(in_symbol[name] > in_piece.count(name) for name in names):
            return list(self._targets(piece, names))
        owner = ((diff.seen and diff.seen.symbol) or "").rpartition(".")[0]
        key = diff.path, diff.held.blob, diff.commit, owner, uses, frozenset(names)
        if key in self._files.meanings:
            return self._files.meanings[key]
        targets = list(self._targets(piece, names))
        if not any(target.is_local for target in targets):
            self._files.meanings[key] = targets
        return targets

    def _targets(self, piece: ReachedCode, names: set[str]) -> Iterator[_Target]:
        """What the names in the piece stand for. Those that cannot be resolved are sought in the change."""
        unresolved = set(names)
        if names and (module := self._files.module(piece.file)):
            around = piece.symbol or piece.file.symbol_around(piece.extent[1] - 1, piece.extent[1] - 1)
            scope = module.scope(around)
            imports = module.imports_inside(scope)
            for mention in (one for step in scope.steps_in(piece.extent) for one in step.mentions):
                name = "".join(words(mention.name)[:1])
                if name not in names:
                    continue
                definitions = self._files.definitions.of(mention, module, scope, imports)
                is_local = scope.is_function and not mention.receiver and mention.name in scope.declared
                if is_local or any(not (one.imported or one.guessed) for one in definitions):
                    unresolved.discard(name)
                yield from (target for one in definitions for target in self._targets_of(name, one))
                if is_local and piece.symbol is None and mention.use in (Use.READ, Use.MUTATE):
                    yield from self._feeders(name, mention, module, around, piece)
        yield from self._changed_definitions(unresolved)
        yield from self._new_types(unresolved)
        yield from self._changed_settings(unresolved, piece.text)
        yield from self._constants(unresolved)

    def _targets_of(self, name: str, definition: Definition) -> Iterator[_Target]:
        # The scripts of an HTML page are a module that has no blob of its own.
        file = self._diff.open(definition.module.path) if definition.module.file.blob else self._diff.file
        if entry := definition.imported:
            items = map(words, re.split(r"[,\n{}]", file.text[slice(*entry.extent)]))
            beside = (word for item in items if name in item for word in item)
            own = frozenset([*entry.names, entry.original, *words(entry.source), *beside])
            yield _Target(name, file, entry.extent, imported=own)
        elif definition.steps:
            yield from (_Target(name, file, _own_extent(step)) for step in definition.steps)
        elif symbol := definition.symbol:
            yield _Target(name, file, (symbol.start, symbol.end), symbol)
        if not definition.imported:
            yield from _implicit_parts(name, file)

    def _feeders(
        self, name: str, mention: Mention, module: Module, function: Symbol | None, piece: ReachedCode
    ) -> Iterator[_Target]:
        """The statements that give a local variable its value. For a parameter, the calls do too."""
        scope = module.scope(function)
        for step in scope.giving_value(mention):
            yield _Target(name, piece.file, _own_extent(step), is_local=True)
        if function and mention.name in scope.parameters and piece.steps == 0:
            changed = self._files.changed_code(self._diff.changed_files, self._diff.language)
            for path in self._with_own(changed.mentioning(function.own_name)):
                if function.own_name in self._files.words(path):
                    caller = self._diff.open(path)
                    for call in caller.all_calls_of(function.own_name):
                        if caller.path != piece.file.path or call[0] != function.name_range[0]:
                            yield _Target(name, caller, call)

    def _changed_definitions(self, names: set[str]) -> Iterator[_Target]:
        """New or edited functions and constants with those names, whether or not an import leads there."""
        diff = self._diff
        for path in self._with_own(self._index.defining(names)):
            if wanted := names & self._files.words(path):
                file = diff.open(path)
                for name in sorted(wanted):
                    for extent, symbol in file.definitions.get(name, ()):
                        if diff.is_new(file, extent, symbol):
                            yield _Target(name, file, extent, symbol)

    def _new_types(self, names: set[str]) -> Iterator[_Target]:
        """Types and type aliases that came with the change."""
        diff = self._diff
        for path in self._with_own(self._index.defining(names)):
            if wanted := names & self._files.words(path):
                file = diff.open(path)
                for symbol in file.symbols:
                    extent = symbol.start, symbol.end
                    if symbol.kind is SymbolKind.TYPE and symbol.own_name in wanted:
                        header = file.text[slice(*file.lines_around(symbol.name_range))]
                        if not diff.had(path, header) and diff.is_new(file, extent, symbol):
                            yield _Target(symbol.own_name, file, extent)

    def _constants(self, names: set[str]) -> Iterator[_Target]:
        """Constants anywhere in the tree, since no import leads from `settings.VERIFY` to its value."""
        for name in sorted(filter(str.isupper, names)):
            for path in self._files.codebase.mentioning(name, self._diff.path)[:_MAX_FILES_FOR_A_CONSTANT]:
                file = self._diff.open(path)
                yield from (_Target(name, file, *found) for found in file.definitions.get(name, ()))

    def _changed_settings(self, names: set[str], code: str) -> Iterator[_Target]:
        """A changed settings file that has a name as a key, or a changed file that the code names."""
        for path in _settings_among(self._diff.changed_files):
            script = posixpath.basename(path)
            if script in names or ("." in script and script in code):
                file = self._diff.open(path)
                yield _Target(script, file, (0, len(file.text)))
            present = self._files.words(path)
            # A compiler's flag `-DNAME=value` defines a macro.
            for name in sorted(one for one in names if one in present or f"D{one}" in present):
                file = self._diff.open(path)
                for key in re.finditer(rf"""(?:(?<![\w`])|-D){name}["']?[ \t]*[:=]|&{name}\b""", file.text):
                    yield _Target(name, file, (key.start(), file.lines_around(key.span())[1]))

    def new_code_with(self, word: str) -> list[str]:
        """The finding's file, and those in its language that have the word and may have new code."""
        return self._with_own(self._index.mentioning(word))

    def _with_own(self, paths: Iterable[str]) -> list[str]:
        own = self._diff.path
        return list(dict.fromkeys([own, *paths] if own in self._files.tree.blobs else paths))

    @cached_property
    def _index(self) -> ChangedCode:
        """The files in the finding's language that may have new code."""
        diff = self._diff
        return self._files.changed_code(
            self._files.rewritten_since(diff.held, diff.changed_files), diff.language
        )


def _implicit_parts(name: str, file: CodeFile) -> Iterator[_Target]:
    """If the name is a type's: its bases, and the methods that run without being named, like `__call__`."""
    if name[0].isupper():
        for symbol in file.symbols:
            if symbol.kind is SymbolKind.TYPE and symbol.own_name == name:
                yield _Target(name, file, file.lines_around(symbol.name_range))
            elif re.search(rf"(?:^|\.){name}\.(?:__|operator\b|invoke$)", symbol.name):
                yield _Target(name, file, (symbol.start, symbol.end), symbol)


def _uses_in(text: str) -> set[tuple[str, str]]:
    """Each name with its qualifier, because `get(url)` is another use than `requests.get(url)`."""
    chains = (words(chain) for chain in re.findall(r"\w+(?:\s*(?:\.|::|->)\s*\w+)*", text))
    return {use for chain in chains for use in zip(["", *chain], chain, strict=False)}


def _own_extent(step: Step) -> Range:
    """Of a block, that is its header."""
    whole = step.start, step.end
    return whole if step.shape is Shape.PLAIN and step.assigns else next(step.own_ranges(), whole)


@lru_cache(maxsize=16)
def _settings_among(paths: tuple[str, ...]) -> list[str]:
    return list(filter(_holds_settings, paths))


def _holds_settings(path: str) -> bool:
    languages = rule_languages_of(path)
    return not path.startswith(".findings/") and (not languages or BY_NAME[languages[0]].is_data)
