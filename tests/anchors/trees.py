"""Trees in memory, and a way to follow one line from one of them to the next."""

import hashlib

from findings.anchors.locator import Locator
from findings.model.bodies import MemoryBodies
from findings.model.draft import Place


class MemoryTree:
    def __init__(self, files):
        self.files = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
        self.blobs = {path: hashlib.sha1(data).hexdigest() for path, data in self.files.items()}

    def read(self, path):
        return self.files.get(path)


class MemoryHistory:
    """One earlier tree, which every commit names."""

    def __init__(self, tree):
        self.tree = tree
        self.paths = {blob: path for path, blob in tree.blobs.items()}

    def tree_at(self, commit):
        return self.tree

    def read_blob(self, blob):
        return self.tree.read(self.paths.get(blob))


def follow(before, after, path, line):
    """The sighting of one line, which must be the same with history and without."""
    old, bodies = MemoryTree(before), MemoryBodies()
    anchor = Locator(old, bodies).anchor(Place(path, line, line))
    [known], [unknown] = (
        Locator(MemoryTree(after), bodies, history).locate([(anchor, "old")])
        for history in (MemoryHistory(old), None)
    )
    assert place(known) == place(unknown)
    return known


def place(sighting):
    return sighting.anchor and (sighting.anchor.path, sighting.anchor.start_line)


def line_of(text, needle):
    [line] = [number for number, each in enumerate(text.split("\n"), 1) if needle in each]
    return line
