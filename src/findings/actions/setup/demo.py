"""A story to play in a scratch repository: a refactor, a fix and a regression, then a prose finding."""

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
_ORDERS = """\
def quantity(text):
    return int(text)


def order(stock, item, text):
    stock[item] -= quantity(text)
"""
_TYPED_ORDERS = _ORDERS.replace("(stock, item, text)", "(stock: dict, item: str, text: str) -> None")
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
    """What has just happened in the repository, and the command to run next. `ID` is the newest finding's."""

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

    commit("Take orders", {"orders.py": _ORDERS})
    condition = ("--condition", "A negative quantity adds to the stock")
    yield Scene("Most remarks are prose, with no rule to check them.", ("add", "orders.py:6", *condition))
    commit("Add types", {"orders.py": _TYPED_ORDERS})
    yield Scene("Type annotations cannot affect it, so nobody is asked.", ("revalidate", "ID"))
    commit("Clamp quantities", {"orders.py": _TYPED_ORDERS.replace("int(text)", "max(int(text), 0)")})
    yield Scene("A function that it calls changes, so it needs a review.", ("revalidate", "ID"))
    yield Scene("The reviewer is shown that change, and its commit.", ("show", "ID"))
    yield Scene(
        "A person settles it, or a model through `findings judge`.", ("review", "ID", "--verdict", "gone")
    )
