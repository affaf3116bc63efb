"""The quick check may say that edits spare a finding only where the whole analysis sees no change."""

import pytest

from findings.anchors.dependencies.reader import DependencyReader
from findings.model.bodies import MemoryBodies
from tests.anchors.dependencies.changes import anchor_in, edited, read
from tests.anchors.dependencies.test_languages import CASES
from tests.anchors.trees import MemoryTree

SHOP = {
    "shop.py": """\
LIMIT = 3


class Shop:
    def send(self, text):
        post(self.address, text[:LIMIT])  # FLAG

    def count(self):
        return 1


def post(address, text):
    return 2
"""
}


def edits_since(files, reader):
    earlier = MemoryTree(files)
    return reader.edits({blob: earlier.read(path) for path, blob in earlier.blobs.items()}.get)


def is_spared(files, edit, condition=""):
    bodies = MemoryBodies()
    _, before = read(files, bodies, condition)
    reader = DependencyReader(MemoryTree(edited(files, edit)), bodies)
    return edits_since(files, reader).spare(before, MemoryTree(files).blobs, condition)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ("return 1 ==> return 5", True),
        ("LIMIT = 3 ==> # Short.\\nLIMIT = 3", True),
        ("return 2 ==> return 2\\n\\n\\ndef other():\\n    return 3", True),
        ("return 2 ==> return 5", False),
        ("LIMIT = 3 ==> LIMIT = 4", False),
        ("return 1 ==> self.address = None", False),
        ("return 1 ==> global LIMIT; LIMIT = 9", False),
        ("return 1 ==> self.send('x')", False),
        ("def count ==> def address", False),
        ("def count ==> def __init__", False),
        ("class Shop: ==> class Shop(Admin):", False),
    ],
)
def test_only_edits_of_unrelated_functions_spare_a_finding(edit, expected):
    assert is_spared(SHOP, edit) == expected


FAMILY = {
    "page.py": "from base import Base\nfrom extra import *\n\nclass Page(Base):\n    def show(self, text):\n"
    "        return open(self.clean(text))  # FLAG\n",
    "base.py": "from middle import Middle\n\nclass Base(Middle):\n    def size(self):\n        return 1\n",
    "middle.py": "import root\n\nclass Middle(root.Safe):\n    pass\n",
    "root.py": "class Safe:\n    def clean(self, x):\n        return 2\n"
    "class Raw:\n    def clean(self, x): ...\n",
    "extra.py": "import os\n\ndef unused(rows):\n    return 3\n",
}


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ("return 3 ==> return 4", True),
        ("import os ==> import os, sys\\nWIDTH = 5", True),
        ("return 1 ==> return 5", True),
        ("def size ==> def clean", False),
        ("from middle import Middle ==> from root import Raw as Middle", False),
        ("(root.Safe) ==> (root.Raw)", False),
        ("def unused ==> def open", False),
        ("import os ==> open = print", False),
        ("def unused ==> def check_owner", False),
        ("return 3 ==> return rows.show(3)", False),
    ],
)
def test_a_file_that_is_not_depended_on_yet_can_begin_to_matter(edit, expected):
    assert is_spared(FAMILY, edit, "There is no `check_owner`") == expected


def test_an_edit_inside_a_class_that_the_condition_names_spares_nothing():
    files = SHOP | {"mail.py": "class MailQueue:\n    def deliver(self):\n        return 7\n"}
    assert not is_spared(files, "return 7 ==> return 8", "MailQueue drops it")


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ("return 'last' ==> return 8", False),
        ("def deliver(self):\\n        return 'last' ==> ", False),
        ("# Old ==> # New", True),
    ],
)
def test_a_part_that_was_too_long_to_store_is_spared_only_if_it_is_unchanged(edit, expected):
    methods = "".join(f"    def send_{n}(self):\n        return '{'x' * 900}'\n" for n in range(30))
    mail = f"# Old\nclass MailQueue:\n{methods}    def deliver(self):\n        return 'last'\n"
    assert is_spared(SHOP | {"mail.py": mail}, edit, "MailQueue drops it") == expected


def test_no_edit_with_an_effect_spares_a_finding_in_any_language():
    def stays_in_place(files, edit):
        """The prover asks only about unchanged flagged code, and about the files that it depends on."""
        bodies, changed = MemoryBodies(), edited(files, edit)
        old, new = (anchor_in(MemoryTree(each), bodies) for each in (files, changed))
        watched = read(files, bodies)[1].files
        return old.fingerprint == new.fingerprint and any(files[path] != changed[path] for path in watched)

    cases = [(files, edit) for _, files, effect, edit in CASES if effect != "none"]
    asked = [case for case in cases if stays_in_place(*case)]
    assert len(asked) > 100
    assert [edit for files, edit in asked if is_spared(files, edit)] == []
