"""What is left of an earlier version when git does not have it: an anchor's own bodies."""

from collections.abc import Mapping

from findings.anchors.code.enclosing import unit_at
from findings.anchors.code.files import File
from findings.anchors.code.old_code import OldCode
from findings.anchors.dependencies.analysis import Piece
from findings.anchors.stored.file_index import TreeChange
from findings.anchors.stored.outline import statement_entry, symbol_entry
from findings.model.ids import digest
from findings.model.tree import Tree


class PatchedTree:
    """A tree in which one file has other content."""

    def __init__(self, tree: Tree, path: str, text: str) -> None:
        self._tree = tree
        self._path = path
        self._data = text.encode()
        self.blobs: Mapping[str, str] = {**tree.blobs, path: digest(text)}

    def read(self, path: str) -> bytes | None:
        return self._data if path == self._path else self._tree.read(path)


def restored(old: OldCode, file: File, start: int, end: int) -> tuple[str, int] | None:
    """Today's file with the stored code back in the range, and by how many lines that code has moved.

    None when not all of the code was stored.
    """
    excerpt = old.excerpt()
    if excerpt is None or old.code.partial or old.code.file:
        return None
    line_start = file.text.rfind("\n", 0, start) + 1
    if not file.text[line_start:start].strip():
        start = line_start
    first_line = excerpt.first_line + old.code.before.count("\n")
    return file.text[:start] + old.code.text + file.text[end:], file.line_of(start) - first_line


def is_as_it_was(piece: Piece, old: OldCode, own_path: str, changed: TreeChange | None) -> bool:
    """Whether the hashes that the anchor stored show that a part is unchanged."""
    file = piece.file
    if file.path != own_path:
        return changed is not None and file.path not in changed.paths
    if old.outline is None:
        return False
    known = set(old.outline.entries)
    start, end = piece.extent
    unit = unit_at(file, start, end)
    if unit.symbol and (unit.start, unit.end) == piece.extent:
        return symbol_entry(file, unit.symbol) in known
    statements = [(a, b) for a, b in file.structure.statements if a < end and start < b]
    owner = unit.owner.name if unit.owner else None
    return all(statement_entry(owner, file.text[a:b]) in known for a, b in statements)
