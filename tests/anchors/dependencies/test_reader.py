"""What the reader offers besides the plain comparison: conditions, strictness, baselines and display."""

import pytest

from findings.anchors.dependencies.display import source_pairs, unified_diff
from findings.anchors.dependencies.names.codebase import Codebase
from findings.anchors.dependencies.reader import DependencyReader
from findings.anchors.locator import Locator
from findings.model.bodies import MemoryBodies
from findings.model.draft import Place
from tests.anchors.dependencies.changes import anchor_in, changes, edited, effect, read
from tests.anchors.trees import MemoryHistory, MemoryTree

SHOP = {
    "shop.py": """\
from text import clean

LIMIT = 3


def audit_order(order):
    return 1


class Shop:
    def greet(self, name: str, verbose=False) -> Optional[str]:
        retries = 2
        shown: str = clean(name)[:LIMIT]
        send(shown)  # FLAG
        trace("done")
""",
    "text.py": """\
def clean(text):
    return inner(text)


def inner(text):
    return text.strip()
""",
    "mail.py": "class Mailer:\n    def deliver(self):\n        return 5\n",
}


@pytest.mark.parametrize(
    ("condition", "edit", "expected"),
    [
        ("It is wrong", "Optional[str] ==> str", "nearby"),
        ("It is Optional although it never returns None", "Optional[str] ==> str", "guards"),
        ("The annotation is wrong", "name: str ==> name: bytes", "feeds"),
        ("It is wrong", "shown ==> label", "nearby"),
        ("`shown` hides a builtin", "shown ==> label", "flagged"),
        ("The variable name misleads", "shown ==> label", "flagged"),
        ("It is wrong", "retries = 2 ==> retries = 3", "nearby"),
        ("It ignores retries", "retries = 2 ==> retries = 3", "named"),
        ("It is wrong", "return 1 ==> return 2", "none"),
        ("audit_order does not see it", "return 1 ==> return 2", "named"),
        ("Mailer.deliver drops it", "return 5 ==> return 6", "named"),
        ("It is lost, because deliver in mail.py drops it", "return 5 ==> return 6", "named"),
    ],
)
def test_what_the_condition_names_counts(condition, edit, expected):
    assert effect(changes(SHOP, edit, condition)) == expected


def test_an_annotation_counts_where_it_is_flagged():
    files = edited(SHOP, "# FLAG ==> # sent &&& [:LIMIT] ==> [:LIMIT]  # FLAG")
    assert effect(changes(files, "shown: str ==> shown: bytes")) == "flagged"


@pytest.mark.parametrize(
    ("edit", "counts"),
    [
        ("Optional[str] ==> str", True),
        ("retries = 2 ==> retries  =  2", True),
        ("return inner(text) ==> return inner(text)  # safe", True),
        ("LIMIT = 3 ==> LIMIT: int = 3", True),
        ("return 1 ==> return 2", False),
    ],
)
def test_in_strict_mode_any_text_of_a_part_counts(edit, counts):
    assert any(change.counts for change in changes(SHOP, edit, strict=True)) == counts


def test_a_change_names_its_symbol_and_has_a_diff_without_the_old_files():
    bodies = MemoryBodies()
    _, before = read(SHOP, bodies)
    reader, after = read(edited(SHOP, "return inner(text) ==> return escape(text)"), bodies)
    [change] = reader.changes(before, after)
    assert change.describe() == "`clean` (text.py), which it calls, has changed"
    assert unified_diff(source_pairs([change], bodies)) == (
        "--- a/text.py\n+++ b/text.py\n@@ -1,2 +1,2 @@ clean\n"
        " def clean(text):\n-    return inner(text)\n+    return escape(text)\n"
    )


def test_the_parts_are_listed_with_their_places_and_files():
    bodies = MemoryBodies()
    _, dependencies = read(SHOP, bodies)
    listed = {(each.role, each.path, each.name, each.line) for each in dependencies.parts}
    assert listed == {
        ("flagged", "shop.py", "Shop.greet", 11),
        ("callee", "text.py", "clean", 1),
        ("feeds", "shop.py", "LIMIT", 3),
        ("guards", "shop.py", "Shop", 10),
    }
    assert dependencies.is_current(MemoryTree(edited(SHOP, "return 5 ==> return 6")))
    assert not dependencies.is_current(MemoryTree(edited(SHOP, "strip ==> lstrip")))


def test_a_secret_in_a_dependency_is_not_stored_but_its_change_counts():
    files = {"a.py": 'API_TOKEN = "abcdef123456"\n\n\ndef call():\n    send(API_TOKEN)  # FLAG\n'}
    bodies = MemoryBodies()
    bodies.put(read(files, bodies)[1])
    assert not any(b"abcdef123456" in raw for raw in bodies.pending.values())
    assert effect(changes(files, "abcdef123456 ==> fedcba654321")) == "feeds"


@pytest.mark.parametrize("with_history", [True, False])
@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ("Optional[str] ==> str &&& LIMIT = 3 ==> import os\\n\\nLIMIT = 3", "nearby"),
        ("retries = 2 ==> check()", "guards"),
        ("LIMIT = 3 ==> LIMIT = 4", "feeds"),
        ("return inner(text) ==> return escape(text)", "callee"),
        ("return 1 ==> return 2", "none"),
    ],
)
def test_an_anchor_without_dependencies_gets_a_baseline(edit, expected, with_history):
    bodies, old, new = MemoryBodies(), MemoryTree(SHOP), MemoryTree(edited(SHOP, edit))
    then, now = anchor_in(old, bodies), anchor_in(new, bodies)
    reader = DependencyReader(new, bodies, MemoryHistory(old) if with_history else None)
    assert effect(reader.changes(reader.baseline(then, "old", now), reader.read(now))) == expected


@pytest.mark.parametrize(
    ("files", "edit", "expected"),
    [
        ({"a.yaml": "a:\n  b: 1  # FLAG\n  c: 2\n"}, "b: 1 ==> b: 3", "flagged"),
        ({"a.yaml": "a:\n  b: 1  # FLAG\n  c: 2\n"}, "c: 2 ==> c: 3", "none"),
        ({"a.txt": "one\ntwo FLAG\n"}, "two ==> three", "flagged"),
        ({"a.py": "def f():\n    # FLAG: check\n    g(1)\n"}, "g(1) ==> g(2)", "flagged"),
        ({"a.py": "def f():\n    g(1)  # FLAG\n    x = = 1\n    y = 2\n"}, "y = 2 ==> y = 3", "flagged"),
    ],
)
def test_where_nothing_can_be_worked_out_every_token_of_the_symbol_counts(files, edit, expected):
    assert effect(changes(files, edit)) == expected


@pytest.mark.parametrize("place", [Place("shop.py"), Place("shop.py", symbol="Shop")])
def test_a_flagged_file_or_class_depends_on_what_any_of_it_calls(place):
    bodies, versions = MemoryBodies(), []
    for files in (SHOP, edited(SHOP, "return inner(text) ==> return escape(text)")):
        tree = MemoryTree(files)
        reader = DependencyReader(tree, bodies)
        versions.append(reader.read(Locator(tree, bodies).anchor(place)))
    assert effect(reader.changes(*versions)) == "callee"


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r\n")]
)
def test_saving_a_callee_in_another_encoding_is_no_change(encoding, line_end):
    files, bodies = edited(SHOP, 'return inner(text) ==> return inner(text, "café")'), MemoryBodies()
    _, before = read(files, bodies)
    tree = MemoryTree({**files, "text.py": files["text.py"].replace("\n", line_end).encode(encoding)})
    reader = DependencyReader(tree, bodies)
    assert reader.changes(before, reader.read(anchor_in(MemoryTree(files), bodies))) == []


def test_words_added_to_a_flagged_comment_count():
    files = {"shop.py": "def save():\n    # FLAG: check the owner\n    write()\n"}
    assert effect(changes(files, "the owner ==> the owner (done)")) == "flagged"


@pytest.mark.parametrize(("count", "expected"), [(200, "nearby"), (400, "flagged")])
def test_in_a_very_long_function_every_token_counts(count, expected):
    filler = "".join(f"    size_{n} = {n}\n" for n in range(count))
    files = {"shop.py": f"def save(text):\n    write(text)  # FLAG\n{filler}"}
    assert effect(changes(files, "size_7 = 7 ==> size_7 = 8")) == expected


@pytest.mark.parametrize(
    ("value", "count", "expected"), [("read", 200, "none"), ("read", 400, "flagged"), ("", 400, "none")]
)
def test_in_a_very_long_script_every_token_counts(value, count, expected):
    filler = "".join(f"size_{n} = {value}({n})\n" for n in range(count))
    files = {"shop.py": f"write(text)  # FLAG\n{filler}"}
    assert effect(changes(files, "(7) ==> (8)")) == expected
    assert effect(changes(files, "write(text) ==> write(other)")) == "flagged"


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        ("text = 2", ["text = 2"]),
        ("text += 2", ["text = 1", "text += 2"]),
        ("if c: text = 2", ["text = 1", "text = 2"]),
    ],
)
def test_only_a_plain_assignment_that_always_runs_hides_the_earlier_ones(between, expected):
    code = f"def save():\n    text = 1\n    {between}\n    write(text)\n"
    module = Codebase(MemoryTree({"shop.py": code})).module("shop.py")
    scope = module.scope(module.file.symbols[0])
    found = scope.giving_value(scope.steps[-1].mentions[-1])
    assert [code[step.start : step.end] for step in found] == expected


@pytest.mark.parametrize(
    ("between", "hides"),
    [("run=echo", True), ("run=echo true", False), ("run=echo | cat", False), ("run=echo &", False)],
)
def test_a_shells_assignment_hides_the_earlier_ones_only_if_it_lasts(between, hides):
    code = f"save() {{\n  run=eval\n  {between}\n  echo $run\n}}\n"
    module = Codebase(MemoryTree({"save.sh": code})).module("save.sh")
    scope = module.scope(module.file.symbols[0])
    found = scope.giving_value(scope.steps[-1].mentions[-1])
    assert ("run=eval" not in [code[step.start : step.end] for step in found]) == hides


@pytest.mark.parametrize(
    "definition",
    [
        "LIMIT = 3",
        "def other():\n    pass\n\n\nLIMIT = 3",
        "class Other: pass\nif True:\n    LIMIT = 3",
        "import os; LIMIT = 3",
        "from os import (\n    sep,\n); LIMIT = 3",
        "def other(\n    size,\n):\n    pass\n(LIMIT) = 3",
        "try:\n    def\tLIMIT(): return 3\nfinally:\n    pass",
        "async def \\\n  LIMIT(): return 3",
    ],
)
def test_a_definition_is_found_however_its_file_is_laid_out(definition):
    files = {"shop.py": "from limits import LIMIT\n\ndef save():\n    write(LIMIT)  # FLAG\n"}
    assert effect(changes(files | {"limits.py": definition + "\n"}, "3 ==> 4")) in ("feeds", "callee")
