"""Flags a line, edits the files, and says what the edit is to the finding."""

from findings.anchors.dependencies.reader import DependencyReader
from findings.anchors.locator import Locator
from findings.model.bodies import MemoryBodies
from findings.model.draft import Place
from tests.anchors.trees import MemoryTree

MARK = "FLAG"
"""The flagged line has this in a comment."""


def anchor_in(tree, bodies):
    [(path, line)] = [
        (path, number)
        for path, data in tree.files.items()
        for number, text in enumerate(data.decode().split("\n"), 1)
        if MARK in text
    ]
    return Locator(tree, bodies).anchor(Place(path, line, line))


def read(files, bodies, condition=""):
    tree = MemoryTree(files)
    reader = DependencyReader(tree, bodies)
    return reader, reader.read(anchor_in(tree, bodies), condition)


def edited(files, edit):
    """`edit` is `old ==> new`, or several of those joined by ` &&& `. Every occurrence is replaced."""
    for replacement in edit.split(" &&& "):
        old, new = (side.strip().replace("\\n", "\n") for side in replacement.split("==>"))
        assert any(old in text for text in files.values()), old
        files = {path: text.replace(old, new) for path, text in files.items()}
    return files


def changes(files, edit, condition="", strict=False):
    bodies = MemoryBodies()
    _, before = read(files, bodies, condition)
    reader, after = read(edited(files, edit), bodies, condition)
    return reader.changes(before, after, strict=strict)


def effect(found):
    """The role of the first change that counts; otherwise "nearby" or "none"."""
    if not found:
        return "none"
    return found[0].role.value if found[0].counts else "nearby"
