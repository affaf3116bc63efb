"""Trees in memory, and a way to follow one place from one of them to the next."""

import hashlib

from findings.locate.locator import Locator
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
