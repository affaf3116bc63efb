"""A small program with three bugs, and their fixes."""

from tests.support.project import PYTHON

CART = """
    class Cart:
        def __init__(self):
            self.items = []

        def discount(self, formula, total):
            if not formula:
                return 0
            amount = eval(formula)
            return min(amount, total)

        def save(self, database, user):
            rows = [(user.id, item.sku, item.count) for item in self.items]
            database.insert_many("cart_items", rows)
            return len(rows)


    def shipping(weight, express):
        price = 4 + weight * 2
        if express:
            price = price - 10
        return price
"""
TEST = """
    from cart import shipping


    def test_express_costs_more():
        assert shipping(1, True) > shipping(1, False)
"""
FILES = {"cart.py": CART, "test_cart.py": TEST, ".gitignore": "__pycache__/\n"}
TEST_COMMAND = f"{PYTHON} -m pytest -q -p no:cacheprovider test_cart.py"

EVAL = ("cart.py:8", "--pattern", "eval($X)")
SAVE = ("cart.py:13", "--manual", "Are the rows validated first?")
SHIPPING = ("cart.py:20", "--test", TEST_COMMAND)

FIX_EVAL = ("cart.py", "eval(formula)", "float(formula)")
FIX_SAVE = ("cart.py", '"cart_items", rows)', '"cart_items", validated(rows))')
FIX_SHIPPING = ("cart.py", "price - 10", "price + 10")


def apply(project, fix, *, commit=True):
    project.replace(*fix)
    return project.commit() if commit else None


def undo(project, fix):
    path, old, new = fix
    return apply(project, (path, new, old))
