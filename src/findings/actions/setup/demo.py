"""A story to play in a scratch repository: a refactor, a fix and a regression."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from findings.model.errors import FindingsError
from findings.repo.git import Repo

_CART = """\
class Cart:
    def discount(self, formula, total):
        if not formula:
            return 0
        amount = eval(formula)
        return min(amount, total)

    def count(self):
        return len(self.items)
"""
_SMALL_CART = """\
class Cart:
    def count(self):
        return len(self.items)
"""
_PRICING = '''\
"""Prices and rebates."""


def rebate(formula, total):
    if not formula:
        return 0
    amount = eval(formula)
    return min(amount, total)
'''
_COMMIT = (
    "-c",
    "user.name=demo",
    "-c",
    "user.email=demo@example.com",
    "commit",
    "--no-verify",
    "--no-gpg-sign",
)


class Scene(Struct, frozen=True):
    """What has just happened in the repository, and the command to run next. `ID` stands for the finding."""

    story: str
    command: tuple[str, ...]


def scenes(folder: Path) -> Iterator[Scene]:
    """Makes each commit just before it yields the scene that tells of it."""
    if folder.exists() and any(folder.iterdir()):
        raise FindingsError(f"{folder} is not empty.", "Name a new folder for the demo.")
    repo = Repo.create(folder)

    def commit(message: str, files: dict[str, str]) -> None:
        for name, text in files.items():
            (folder / name).write_text(text)
        repo.run("add", "--all")
        repo.run(*_COMMIT, "--message", message)

    commit("Add the cart", {"cart.py": _CART})
    condition = ("--condition", "A customer's formula reaches eval")
    yield Scene("A reviewer flags a line.", ("add", "cart.py:5", *condition, "--rule", "python-eval"))
    commit("Move pricing out", {"cart.py": _SMALL_CART, "pricing.py": _PRICING})
    yield Scene("The method gets a new name, and moves to another file.", ("revalidate",))
    commit("Parse the formula", {"pricing.py": _PRICING.replace("eval(", "float(")})
    yield Scene("A commit fixes it.", ("revalidate",))
    commit("Allow formulas again", {"pricing.py": _PRICING})
    yield Scene("A later commit undoes the fix.", ("revalidate",))
    yield Scene("The finding's history shows all of it.", ("show", "ID"))
