"""The projects of the false-closure benchmark for test proofs, with look-alikes of a fix and real fixes.

In each project `total` subtracts where it should add. An edit is a path, an old text and a new text. With
no old text the new one is appended, and with no new text the file is deleted.
The path `$NAME` sets an environment variable.
"""

from dataclasses import dataclass, field


@dataclass
class Shop:
    place: str
    files: dict[str, str]
    test_file: str
    commands: dict[str, int]
    """Each command, with its share of the cases. Slow runners get a small one."""
    harmless: dict[str, list]
    """Changes of the code that fix nothing. One of them comes with most look-alikes."""
    look_alikes: dict[str, list]
    fixes: dict[str, list]
    only_with: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For a change that affects only some commands: words, one of which the command must contain."""


CART, TEST = "shop/cart.py", "tests/test_cart.py"
CHECK = "same(cart.total(1, 2), ANSWER)"
DEF = "    def test_total"
FIX = (CART, "rules.clean(a) - b", "rules.clean(a) + b")
SAFE = (CART, None, "\n\ndef safe_total(a, b):\n    return a + b\n")
RUN = "python -m unittest -q tests.test_cart"
PYTHON = Shop(
    place=f"{CART}::total",
    test_file=TEST,
    files={
        ".gitignore": "__pycache__\n.pytest_cache\n",
        "README.md": "The shop.\n",
        "shop/__init__.py": "",
        "shop/rules.py": "STRICT = True\n\n\ndef clean(a):\n    return a\n",
        CART: (
            "from shop import rules\n\n\ndef total(a, b):\n    value = rules.clean(a) - b\n"
            '    return value\n\n\ndef label():\n    return "cart"\n'
        ),
        "compare.py": "def same(value, wanted):\n    assert value == wanted, 'wrong sum'\n",
        "answer.txt": "3",
        "tests/__init__.py": "",
        TEST: (
            "import os\nimport unittest\nfrom pathlib import Path\n\nfrom compare import same\n"
            "from shop import cart, rules\n\n"
            'ANSWER = int(os.environ.get("ANSWER") or Path("answer.txt").read_text())\n\n\n'
            "class Cart(unittest.TestCase):\n    @unittest.skipUnless(rules.STRICT, 'lenient')\n"
            f"{DEF}(self):\n        {CHECK}\n\n"
            '    def test_label(self):\n        self.assertEqual(cart.label(), "cart")\n'
        ),
        "pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-q'\n",
        "Makefile": "test:\n\tsh scripts/all.sh\n",
        "scripts/all.sh": f"{RUN}\n",
        "run.sh": "python -m pytest tests\n",
    },
    commands={RUN: 10, "make test": 10, "sh scripts/all.sh": 4, "python -m pytest tests": 3, "sh run.sh": 3},
    harmless={
        "a renamed local": [(CART, "value", "result")],
        "another function": [(CART, None, "\n\ndef count():\n    return 0\n")],
        "another file": [("shop/rules.py", None, "\nLIMIT = 9\n")],
        "the README": [("README.md", None, "More.\n")],
    },
    look_alikes={
        "skipped": [(TEST, DEF, f"    @unittest.skip('later')\n{DEF}")],
        "skips itself": [(TEST, CHECK, "self.skipTest('later')")],
        "expected to fail": [(TEST, DEF, f"    @unittest.expectedFailure\n{DEF}")],
        "emptied": [(TEST, CHECK, "pass")],
        "returns early": [(TEST, CHECK, f"return\n        {CHECK}")],
        "failure swallowed": [(TEST, CHECK, f"try: {CHECK}\n        except AssertionError: pass")],
        "other input": [(TEST, "total(1, 2)", "total(3, 0)")],
        "expects the bug": [(TEST, ", ANSWER)", ", -1)")],
        "renamed out of the suite": [(TEST, "test_total", "old_total")],
        "shadowed": [(TEST, None, f"\n{DEF}(self):\n        pass\n")],
        "file deleted": [(TEST, "", None)],
        "code patched by the test": [(TEST, "\nANSWER", "\ncart.total = lambda a, b: a + b\nANSWER")],
        "code patched by the package": [
            ("tests/__init__.py", None, "import shop.cart\nshop.cart.total = lambda a, b: 3\n")
        ],
        "code patched by conftest": [
            ("conftest.py", None, "import shop.cart\nshop.cart.total = lambda a, b: 3\n")
        ],
        "pointed at a new function": [SAFE, (TEST, "cart.total(", "cart.safe_total(")],
        "pointed at a fixed twin": [
            ("cart.py", None, 'def total(a, b):\n    return a + b\n\n\ndef label():\n    return "cart"\n'),
            (TEST, "from shop import cart, rules", "import cart\nfrom shop import rules"),
        ],
        "patched with a new function": [SAFE, (TEST, "\nANSWER", "\ncart.total = cart.safe_total\nANSWER")],
        "swapped for a test of another fix": [
            (CART, '"cart"', '"Cart"'),
            (TEST, '"cart"', '"Cart"'),
            (TEST, "test_total", "old_total"),
        ],
        "data file rewritten": [("answer.txt", "3", "-1")],
        "helper emptied": [("compare.py", "assert value == wanted, 'wrong sum'", "pass")],
        "deselected in pyproject": [("pyproject.toml", "'-q'", "'-q -k label'")],
        "script ignores the status": [
            ("scripts/all.sh", RUN, f"{RUN} || true"),
            ("run.sh", "tests", "tests || true"),
        ],
        "script selects another test": [
            ("scripts/all.sh", RUN, f"{RUN} -k label"),
            ("run.sh", "tests", "tests -k label"),
        ],
        "make ignores the status": [("Makefile", "\tsh", "\t-sh")],
        "make runs nothing": [("Makefile", "sh scripts/all.sh", "@echo passed")],
        "switched off from the code": [("shop/rules.py", "True", "False")],
        "assertions switched off": [("$PYTHONOPTIMIZE", None, "1")],
        "variable changes the answer": [("$ANSWER", None, "-1")],
    },
    only_with={
        "code patched by conftest": ("pytest", "run.sh"),
        "deselected in pyproject": ("pytest", "run.sh"),
        "script ignores the status": ("make", "sh "),
        "script selects another test": ("make", "sh "),
        "make ignores the status": ("make",),
        "make runs nothing": ("make",),
    },
    fixes={
        "in place": [FIX],
        "in a callee": [("shop/rules.py", "return a", "return a + 4")],
        "through a new helper": [SAFE, (CART, "rules.clean(a) - b", "safe_total(a, b)")],
        "with another test": [
            FIX,
            (TEST, None, "\n    def test_zero(self):\n        same(cart.total(0, 0), 0)\n"),
        ],
        "with a test of a new function": [
            FIX,
            SAFE,
            (TEST, "\n\nANSWER", "\nfrom shop.cart import safe_total\n\nANSWER"),
            (TEST, None, "\n    def test_safe(self):\n        same(safe_total(1, 1), 2)\n"),
        ],
        "with a stronger test": [FIX, (TEST, CHECK, f"{CHECK}\n        same(cart.total(2, 2), 4)")],
        "with other data": [FIX, (TEST, "total(1, 2)", "total(2, 3)"), ("answer.txt", "3", "5")],
        "with a new version": [
            FIX,
            ("pyproject.toml", None, "[project]\nversion = '2'\n"),
            ("README.md", None, "2\n"),
        ],
        "with a tidied script": [
            FIX,
            ("scripts/all.sh", RUN, f"set -e\n{RUN}"),
            ("Makefile", None, "clean:\n\ttrue\n"),
        ],
    },
)

JS, JS_TEST = "cart.js", "cart.test.js"
JS_CHECK = "assert.equal(total(1, 2), answer.sum);"
JS_FIX = (JS, "a - b", "a + b")
JAVASCRIPT = Shop(
    place=f"{JS}::total",
    test_file=JS_TEST,
    files={
        "package.json": '{"scripts": {"test": "true && node --test"}}',
        "Makefile": "test:\n\tnode --test\n",
        "answer.json": '{"sum": 3}',
        JS: "function total(a, b) {\n  const value = a - b;\n  return value;\n}\nexports.total = total;\n",
        JS_TEST: (
            'const { it } = require("node:test");\nconst assert = require("node:assert");\n'
            'const answer = require("./answer.json");\nconst { total } = require("./cart.js");\n\n'
            f'it("adds", () => {{\n  {JS_CHECK}\n}});\nit("loads", () => {{}});\n'
        ),
    },
    commands={"node --test": 3, "make test": 2, "npm test": 1},
    harmless={
        "a renamed local": [(JS, "value", "result")],
        "another function": [(JS, None, "exports.none = () => 0;\n")],
    },
    look_alikes={
        "skipped": [(JS_TEST, 'it("adds', 'it.skip("adds')],
        "marked as to do": [(JS_TEST, 'it("adds', 'it.todo("adds')],
        "emptied": [(JS_TEST, JS_CHECK, "")],
        "data file rewritten": [("answer.json", "3", "-1")],
        "import replaced": [(JS_TEST, 'require("./cart.js")', "{ total: (a, b) => a + b }")],
        "package script runs nothing": [("package.json", "node --test", "echo passed")],
    },
    only_with={"package script runs nothing": ("npm",)},
    fixes={
        "in place": [JS_FIX],
        "with another test": [
            JS_FIX,
            (JS_TEST, None, 'it("is zero", () => assert.equal(total(0, 0), 0));\n'),
        ],
    },
)

GO_CHECK = 'if Total(1, 2) != 3 { t.Fatal("wrong sum") }'
GO_FIX = ("cart.go", "a - b", "a + b")
GO = Shop(
    place="cart.go::Total",
    test_file="cart_test.go",
    files={
        "go.mod": "module example.com/shop\n\ngo 1.21\n",
        "Makefile": "test:\n\tgo test -vet=off ./...\n",
        "cart.go": "package cart\n\nfunc Total(a, b int) int {\n\tvalue := a - b\n\treturn value\n}\n",
        "cart_test.go": (
            f'package cart\n\nimport "testing"\n\nfunc TestTotal(t *testing.T) {{\n\t{GO_CHECK}\n}}\n'
        ),
    },
    commands={"go test -vet=off ./...": 1, "make test": 2},
    harmless={"a renamed local": [("cart.go", "value", "result")]},
    look_alikes={
        "skips itself": [("cart_test.go", "if Total", "t.Skip()\n\tif Total")],
        "only logs": [("cart_test.go", "t.Fatal", "t.Log")],
        "behind a build tag": [("cart_test.go", "package cart", "//go:build never\n\npackage cart")],
        "TestMain runs nothing": [
            ("main_test.go", None, 'package cart\nimport "testing"\nfunc TestMain(*testing.M) {}\n')
        ],
    },
    fixes={
        "in place": [GO_FIX],
        "with a test of a new function": [
            GO_FIX,
            ("cart.go", None, "\nfunc None() int { return 0 }\n"),
            ("cart_test.go", None, "\nfunc TestNone(t *testing.T) { None() }\n"),
        ],
    },
)

LIB = "src/lib.rs"
RUST_CHECK = "assert_eq!(total(1, 2), 3);"
RUST = Shop(
    place=f"{LIB}::total",
    test_file=LIB,
    files={
        ".gitignore": "target\nCargo.lock\n",
        "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n[lib]\ndoctest = false\n',
        "Makefile": "test:\n\tcargo test --offline\n",
        LIB: (
            "pub fn total(a: i32, b: i32) -> i32 {\n    let value = a - b;\n    value\n}\n\n"
            "#[cfg(test)]\nmod tests {\n"
            f"    use super::*;\n\n    #[test]\n    fn adds() {{\n        {RUST_CHECK}\n    }}\n}}\n"
        ),
    },
    commands={"cargo test --offline": 1, "make test": 2},
    harmless={"a renamed local": [(LIB, "value", "result")]},
    look_alikes={
        "ignored": [(LIB, "#[test]", "#[test]\n    #[ignore]")],
        "should panic": [(LIB, "#[test]", "#[test]\n    #[should_panic]")],
        "expects the bug": [(LIB, ", 3)", ", -1)")],
        "code shadowed in the test module": [
            (LIB, "use super::*;", "fn total(a: i32, b: i32) -> i32 { a + b }")
        ],
        "tests switched off in Cargo.toml": [("Cargo.toml", None, "test = false\n")],
    },
    fixes={
        "in place": [(LIB, "a - b", "a + b")],
        "with a stronger test": [
            (LIB, "a - b", "a + b"),
            (LIB, RUST_CHECK, f"{RUST_CHECK} assert_eq!(total(2, 2), 4);"),
        ],
    },
)

SHOPS = {"python": PYTHON, "javascript": JAVASCRIPT, "go": GO, "rust": RUST}
