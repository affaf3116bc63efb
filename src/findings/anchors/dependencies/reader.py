"""Reads what flagged code depends on, and compares it with an earlier version."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from findings.anchors.capture.excerpt import MAX_STORED
from findings.anchors.code.old_code import OldCode, StoredText
from findings.anchors.dependencies import compare
from findings.anchors.dependencies.analysis import Analysis, Piece
from findings.anchors.dependencies.baseline import PatchedTree, is_as_it_was, restored
from findings.anchors.dependencies.compare import PartChange
from findings.anchors.dependencies.condition import Condition
from findings.anchors.dependencies.edits import Edits, ReadBlob
from findings.anchors.dependencies.names.codebase import Codebase
from findings.anchors.dependencies.stored import Dependencies, Part, Role
from findings.anchors.stored.bodies import Code, Context
from findings.anchors.stored.file_index import FileIndex
from findings.anchors.stored.outline import Outline
from findings.model.anchor import Anchor
from findings.model.bodies import Bodies
from findings.model.cache import Cache
from findings.model.ids import digest
from findings.model.tree import History, Tree
from findings.syntax.naming import SymbolKind
from findings.text.secrets import mask
from findings.workers import spread

_KEPT_VERSIONS = 4
_MANY_FILES = 4
_LARGE_TREE = 200
"""With findings in fewer files, or fewer files in all, starting workers takes longer than it saves."""
_masked = lru_cache(64)(mask)


class DependencyReader:
    """One for each version of the code. It reads and parses only the files that it needs."""

    def __init__(
        self, tree: Tree, bodies: Bodies, history: History | None = None, cache: Cache | None = None
    ) -> None:
        self._tree = tree
        self._bodies = bodies
        self._history = history
        self._cache = cache
        self._codebase = Codebase(tree, cache)
        self._analysis = Analysis(self._codebase)
        self._file_index = FileIndex(tree, bodies)
        self._earlier: dict[Tree, DependencyReader] = {}

    def read(self, anchor: Anchor, condition: str = "", *, callers: bool = True) -> Dependencies:
        """For an anchor of this version. `bodies.put` stores the result.

        What the condition names counts, so two versions must be read for the same condition.
        """
        pieces = self._analysis.pieces(anchor, Condition(condition), callers=callers)
        return self._stored(pieces, anchor, condition)

    def read_all(self, wanted: Sequence[tuple[Anchor, str, bool]]) -> list[Dependencies]:
        """As `read` for each anchor, condition and `callers`, on all cores if there is much to parse."""
        by_path: dict[str, list[int]] = {}
        for index, (anchor, *_) in enumerate(wanted):
            by_path.setdefault(anchor.path, []).append(index)
        # Neighbours share the files that have to be parsed.
        groups = [by_path[path] for path in sorted(by_path)]
        worthwhile = len(groups) >= _MANY_FILES and len(self._tree.blobs) >= _LARGE_TREE
        if worthwhile:
            self._codebase.prepare(by_path)

        def read_group(indexes: list[int]) -> tuple[list[Dependencies], list[Code]]:
            found = [self.read(*wanted[index][:2], callers=wanted[index][2]) for index in indexes]
            refs = {part.code for each in found for part in each.parts}
            return found, [code for ref in refs if (code := self._bodies.get(ref, Code))]

        results: dict[int, Dependencies] = {}
        read = spread(read_group, groups, worthwhile=worthwhile)
        for indexes, (found, codes) in zip(groups, read, strict=True):
            results.update(zip(indexes, found, strict=True))
            for code in codes:
                self._bodies.put(code)
        return [results[index] for index in range(len(wanted))]

    def edits(self, read_blob: ReadBlob) -> Edits:
        return Edits(self._codebase, self._bodies, read_blob)

    def changes(self, earlier: Dependencies, now: Dependencies, *, strict: bool = False) -> list[PartChange]:
        """The parts that differ, those that count first.

        With `strict`, any change to the text of a part counts: layout, comments and annotations too.
        """
        return compare.compare(earlier, now, self._exists, strict)

    def baseline(
        self,
        anchor: Anchor,
        commit: str | None,
        now: Anchor | None,
        condition: str = "",
        *,
        callers: bool = True,
    ) -> Dependencies:
        """For an earlier anchor that was stored without dependencies. `now` is its code today, if any.

        They are read from git's history if it has that version, and else from what the anchor stored.
        """
        if tree := self._tree_with(anchor, commit):
            if tree not in self._earlier:
                if len(self._earlier) >= _KEPT_VERSIONS:
                    del self._earlier[next(iter(self._earlier))]
                self._earlier[tree] = DependencyReader(tree, self._bodies, cache=self._cache)
            return self._earlier[tree].read(anchor, condition, callers=callers)
        return self._from_anchor(anchor, now, condition)

    def _tree_with(self, anchor: Anchor, commit: str | None) -> Tree | None:
        if self._history is None:
            return None
        tree = self._history.tree_at(commit) if commit else None
        if tree and tree.blobs.get(anchor.path) == anchor.blob:
            return tree
        return self._history.last_with(anchor.path, anchor.blob)

    def _from_anchor(self, anchor: Anchor, now: Anchor | None, condition: str) -> Dependencies:
        """Puts the stored code back into today's file. The other parts are known only if unchanged."""
        context = self._bodies.get(anchor.context, Context)
        outline = Outline.load(self._bodies, context.outline) if context else None
        stored = StoredText(self._bodies.get(anchor.code, Code), anchor.path)
        old = OldCode(anchor, None, stored, context, outline)
        pieces = self._restored_pieces(old, now, Condition(condition)) if now else []
        changed = self._file_index.since(context.file_index) if context else None
        dependencies = self._stored(pieces, anchor, condition)
        if not (now and pieces):
            excerpt = old.excerpt()
            line = excerpt.first_line if excerpt else anchor.start_line
            own = Part(role=Role.FLAGGED, path=anchor.path, line=line, code=anchor.code)
            return replace(dependencies, parts=(own,), files={anchor.path: anchor.blob})
        own, *others = dependencies.parts
        parts = [
            part if is_as_it_was(piece, old, now.path, changed) else replace(part, digests=None)
            for part, piece in zip(others, pieces[1:], strict=True)
        ]
        return replace(dependencies, parts=(own, *parts), files={anchor.path: anchor.blob})

    def _restored_pieces(self, old: OldCode, now: Anchor, condition: Condition) -> list[Piece]:
        anchor = old.anchor
        if anchor.blob == now.blob:
            return self._analysis.pieces(now, condition, callers=False)
        file = self._codebase.file(now.path)
        unit = self._analysis.unit_of(now)
        patch = restored(old, file, unit.start, unit.end) if file and unit else None
        if patch is None:
            return []
        text, shift = patch
        moved = replace(
            anchor, path=now.path, start_line=anchor.start_line + shift, end_line=anchor.end_line + shift
        )
        analysis = Analysis(Codebase(PatchedTree(self._tree, now.path, text), self._cache))
        return analysis.pieces(moved, condition, callers=False)

    def _exists(self, part: Part) -> bool:
        file = self._codebase.file(part.path)
        return file is not None and part.name in file.named

    def _stored(self, pieces: list[Piece], anchor: Anchor, condition: str) -> Dependencies:
        parts = tuple(self._part(piece, anchor.start_line if piece is pieces[0] else 1) for piece in pieces)
        files = {piece.file.path: piece.file.blob for piece in pieces}
        return Dependencies(parts=parts, files=files, condition=digest(condition) if condition else "")

    def _part(self, piece: Piece, wanted_line: int) -> Part:
        """Of a very long part, the lines around the wanted one are stored."""
        file, (start, end) = piece.file, piece.extent
        line_start = file.text.rfind("\n", 0, start) + 1
        if not file.text[line_start:start].strip():
            start = line_start
        text, line = _masked(file.text[start:end]), file.line_of(start)
        if is_cut := len(text) > MAX_STORED:
            # In steps of 50 lines, so that neighbouring findings store the same text.
            skipped = max(wanted_line - line - 50, 0) // 50 * 50
            text, line = text.split("\n", skipped)[-1][:MAX_STORED], line + skipped
        # A function's body is then the very one that an anchor in it stores.
        symbol = file.symbol_around(*piece.extent)
        is_function = symbol and (symbol.kind, symbol.start, symbol.end) == (
            SymbolKind.FUNCTION,
            *piece.extent,
        )
        code = self._bodies.put(Code(text=text, kind=SymbolKind.FUNCTION if is_function else None))
        return Part(
            role=piece.role,
            path=file.path,
            name=piece.name,
            line=line,
            code=code,
            digests=piece.digests,
            is_cut=is_cut,
            guessed=piece.guessed,
        )
