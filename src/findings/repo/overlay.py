"""Versions of the code that exist only in memory, as an editor's unsaved text does."""

import hashlib
from collections.abc import Mapping

from findings.model.tree import Tree
from findings.repo.checkout import Checkout
from findings.text.decoding import decode


class OverlayTree:
    """A tree in which some files have other text. Without a tree beneath, it has only those files."""

    def __init__(self, beneath: Tree | None, texts: Mapping[str, str]) -> None:
        self._beneath = beneath
        self._contents = {path: text.encode(errors="replace") for path, text in texts.items()}
        own = {path: _blob_id(content) for path, content in self._contents.items()}
        self.blobs: Mapping[str, str] = {**(beneath.blobs if beneath else {}), **own}

    def read(self, path: str) -> bytes | None:
        if path in self._contents:
            return self._contents[path]
        return self._beneath.read(path) if self._beneath else None


def _blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()


class UnsavedCheckout(Checkout):
    """The work tree with an editor's text in place of some files. That text counts as uncommitted."""

    def __init__(self, saved: Checkout, texts: Mapping[str, str]) -> None:
        super().__init__(saved.repo, saved.objects, None, None, saved.job)
        on_disk = self.tree
        unsaved = {
            path: text
            for path, text in texts.items()
            if path in on_disk.blobs and decode(on_disk.read(path) or b"") != text
        }
        self._unsaved = frozenset(unsaved)
        self.tree = OverlayTree(on_disk, unsaved)

    @property
    def differing(self) -> frozenset[str]:
        return super().differing | self._unsaved
