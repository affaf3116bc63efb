import json
import shutil

import pytest

from findings.anchors.locator import Locator
from findings.model.bodies import MemoryBodies
from findings.model.draft import Place
from findings.proofs.deletion import Deletions
from findings.repo.checkout import Checkout
from findings.repo.ci import CiJob
from findings.repo.git import Repo
from findings.repo.objects import Objects
from tests.support.project import Project

CART = """\
def discount(formula, cart):
    total = cart.total()
    value = eval(formula)  # the customer's own
    return total - value
"""
OTHER = "def other(a):\n    return a + 1\n"
PATH = "shop/cart.py"


class Cache(dict):
    def get_many(self, keys):
        return {key: self[key] for key in keys if key in self}

    def put_many(self, items):
        self.update(items)


class Flagged:
    """The `eval` line of a committed file."""

    def __init__(self, project, files=None):
        self.project, self.bodies, self.cache = project, MemoryBodies(), Cache()
        self.commit = project.commit({PATH: f"{CART}\n\n{OTHER}", **(files or {})})
        self.anchor = self._ask(lambda _, locator: locator.anchor(Place(PATH, 3, 3)))

    def _ask(self, question):
        repo = Repo(self.project.path)
        objects = Objects(repo)
        try:
            checkout = Checkout(repo, objects, None, None, CiJob())
            locator = Locator(checkout.tree, self.bodies, checkout.history)
            return question(Deletions(checkout, locator, self.cache), locator)
        finally:
            objects.close()

    def why_not_deleted(self):
        objection = self._ask(lambda deletions, _: deletions.objection(self.anchor, self.commit))
        return objection and objection.why

    def back_in(self, since):
        return self._ask(lambda deletions, _: deletions.may_be_back(self.anchor, since))


@pytest.mark.parametrize(
    "files",
    [
        {PATH: None},
        {PATH: OTHER},
        {PATH: CART.replace("value = eval", "# value = eval")},
        {PATH: None, "NEWS.md": "`discount` no longer runs eval on the formula."},
        {PATH: None, "twin.py": f"import os\n{CART}"},
        {PATH: None, "report.sarif": json.dumps({"snippet": CART})},
    ],
    ids=["file", "function", "commented out", "mentioned", "older twin edited", "quoted by a report"],
)
def test_deleted_code_meets_no_objection(project, files):
    flagged = Flagged(project, {"twin.py": CART})
    project.commit(files)
    assert flagged.why_not_deleted() is None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("bin/discount", f"#!/usr/bin/env python3\n{CART}"),
        ("cart.py.j2", CART.replace("value", "rebate")),
        ("bin/discount", CART.replace("formula", "text")),
        ("cart.ipynb", json.dumps({"cells": [{"source": CART.splitlines(keepends=True)}]})),
        ("job.yml", "run: python -c 'value=eval( formula )'\n"),
        ("cart.txt", CART.replace("\n", "\r\n").encode("utf-16")),
    ],
    ids=["script", "template, edited", "parameter renamed", "notebook", "one line", "UTF-16"],
)
def test_code_that_moved_to_any_kind_of_text_file_is_not_deleted(project, path, text):
    flagged = Flagged(project)
    project.commit({PATH: OTHER, path: text})
    assert f"stands in {path}" in flagged.why_not_deleted()


def test_a_function_that_was_copied_in_an_earlier_commit_is_not_deleted(project):
    flagged = Flagged(project)
    project.commit({"bin/discount": CART})
    project.commit({PATH: OTHER})
    assert "bin/discount" in flagged.why_not_deleted()


@pytest.mark.parametrize(
    "files",
    [
        {PATH: "from lib.pricing import discount\n"},
        {PATH: "from lib.pricing import *\n"},
        {PATH: None, "web.py": "from lib.pricing import discount\n"},
    ],
    ids=["re-export", "wildcard", "the caller switches"],
)
def test_code_that_gave_way_to_its_twin_is_not_deleted(project, files):
    flagged = Flagged(project, {"lib/pricing.py": CART, "web.py": "from shop.cart import discount\n"})
    project.commit(files)
    assert "copy in lib/pricing.py" in flagged.why_not_deleted()


def test_an_ignored_file_is_out_of_sight_here_and_in_a_clone(project, tmp_path):
    flagged = Flagged(project)
    project.git("rm", "-q", "--cached", PATH)
    project.commit({".gitignore": "cart.py\n"})
    assert "still on disk" in flagged.why_not_deleted()
    flagged.project = project.clone(tmp_path / "clone")
    assert "ignores that path" in flagged.why_not_deleted()


def test_code_that_moved_to_an_ignored_folder_is_not_deleted(project):
    flagged = Flagged(project)
    project.commit({PATH: OTHER, ".gitignore": "local/\n", "local/deep/rules.py": CART})
    assert "local/deep/rules.py" in flagged.why_not_deleted()


def test_an_installed_copy_does_not_keep_the_code_alive(project):
    flagged = Flagged(project)
    project.commit({PATH: None, ".gitignore": ".venv/\n", ".venv/lib/site-packages/shop/cart.py": CART})
    assert flagged.why_not_deleted() is None


def test_a_folder_that_became_a_submodule_is_out_of_sight_even_if_not_checked_out(project):
    flagged = Flagged(project)
    project.git("rm", "-rq", "--cached", "shop")
    Project.init(project.path / "shop").commit()
    project.commit()
    shutil.rmtree(project.path / "shop")
    assert "shop has become a submodule" in flagged.why_not_deleted()


def test_a_file_that_became_a_link_is_out_of_sight(project):
    flagged = Flagged(project, {"lib/pricing.py": CART})
    (project.path / PATH).unlink()
    (project.path / PATH).symlink_to("../lib/pricing.py")
    project.commit()
    assert "has become a link" in flagged.why_not_deleted()


def test_deleted_code_is_noticed_when_it_returns_at_any_path(project):
    flagged = Flagged(project, {"twin.py": CART})
    deleted = project.commit({PATH: None})
    project.commit({"notes.txt": "Nothing of interest."})
    assert flagged.back_in(deleted) == []
    project.commit({"pricing.py": CART})
    assert flagged.back_in(deleted) == flagged.back_in(deleted) == ["pricing.py"]
