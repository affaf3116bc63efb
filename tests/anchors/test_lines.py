"""Single lines, expressions and blocks through edits. A `§` marks where the finding is, before and after."""

import re

import pytest

from findings.anchors.locator import Locator
from findings.model.bodies import MemoryBodies
from findings.model.draft import Place
from tests.anchors.trees import MemoryHistory, MemoryTree


def marked_lines(text):
    lines = [number for number, line in enumerate(text.split("\n"), 1) if "§" in line]
    return (lines[0], lines[-1]) if lines else None


def followed(path, before, after):
    """The lines found with history and without. `«` and `»` narrow the finding to a part of its line."""
    first, last = marked_lines(before)
    row = before.split("\n")[first - 1].replace("§", "")
    columns = {"start_column": row.index("«"), "end_column": row.index("»") - 1} if "«" in row else {}
    old, new = (MemoryTree({path: re.sub("[§«»]", "", text)}) for text in (before, after))
    bodies = MemoryBodies()
    anchor = Locator(old, bodies).anchor(Place(path, first, last, **columns))
    for history in (MemoryHistory(old), None):
        [sighting] = Locator(new, bodies, history).locate([(anchor, "old")])
        yield sighting.anchor and (sighting.anchor.start_line, sighting.anchor.end_line)


CASES = {
    "a condition moves into a variable": (
        "a.go",
        "func send(m Mail) {\n\tlog(m)\n§\tif tooLarge(m.Body, limit) {\n\t\tdrop(m)\n\t}\n}\n",
        "func send(m Mail) {\n§\tbig := strict && m.From != owner && tooLarge(m.Body, limit) || m.Spam > 3\n"
        "\tlog(m)\n\tif big {\n\t\tdrop(m)\n\t}\n}\n",
    ),
    "an argument moves into a variable": (
        "a.py",
        "def run(text):\n    start()\n§    show(«eval(text)», 1)\n",
        "def run(text):\n§    text_value = eval(text)\n    start()\n    show(text_value, 1)\n",
    ),
    "a condition moves into a new method": (
        "a.js",
        "function pay(u) {\n§  if (u.age > 17 && u.card.valid) {\n    charge(u)\n  }\n}\n",
        "function pay(u) {\n  if (allowed(u)) {\n    charge(u)\n  }\n}\n"
        "function allowed(u) {\n§  return u.age > 17 && u.card.valid\n}\n",
    ),
    "a header is rewritten above the same body": (
        "a.py",
        "def pay(u):\n    log(u)\n§    if u.age > 17:\n"
        "        charge_card(u, total_price(u.cart))\n    end(u)\n",
        "def pay(u):\n    log(u)\n§    if permitted:\n"
        "        charge_card(u, total_price(u.cart))\n    end(u)\n",
    ),
    "a unique statement moves to another method": (
        "a.py",
        "class A:\n    def open(self):\n§        self.file = connect(self.path)\n        self.n = 0\n"
        "    def read(self):\n        return self.file.get()\n",
        "class A:\n    def open(self):\n        self.n = 0\n"
        "    def read(self):\n§        self.file = connect(self.path)\n        return self.file.get()\n",
    ),
    "an edited copy is put above the original": (
        "a.py",
        "def f(rows):\n    start()\n§    total = 0\n    for row in rows:\n        total += row.price\n",
        "def f(rows):\n    start()\n    if rows.net:\n        total = 0\n        for row in rows:\n"
        "            total += row.net_price\n        return total\n"
        "§    total = 0\n    for row in rows:\n        total += row.price\n",
    ),
    "a short line moves with its guard": (
        "a.go",
        "func f(u User) error {\n\tif u.Banned(today) {\n§\t\treturn nil\n\t}\n\tload(u, cache, true)\n"
        "\tif u.Orders.Empty() {\n\t\treturn nil\n\t}\n\treturn bill(u)\n}\n",
        "func f(u User) error {\n\tif closed() {\n\t\treturn nil\n\t}\n\tload(u, cache, true)\n"
        "\tif u.Orders.Empty() {\n\t\treturn nil\n\t}\n\ttrace(u)\n"
        "\tif u.Banned(today) {\n§\t\treturn nil\n\t}\n\treturn bill(u)\n}\n",
    ),
    "a short line leaves its function with its guard": (
        "a.py",
        "def send(r):\n    for hook in r.event_hooks['sent']:\n§        hook(r)\n    return post(r)\n"
        "def post(r):\n    return r.socket.write()\n",
        "def send(r):\n    return post(r)\n"
        "def post(r):\n    for hook in r.event_hooks['sent']:\n§        hook(r)\n"
        "    return r.socket.write()\n",
    ),
    "a short line is deleted with its guard": (
        "a.py",
        "def f(key):\n    rows = load(key, 1)\n    if not rows.any():\n"
        "§        return None\n    finish(rows, 2)\n",
        "def f(key):\n    rows = load(key, 1)\n    with Timer(clock) as t:\n        mark(t)\n"
        "        return t\n    pause()\n    finish(rows, 2)\n",
    ),
    "an assignment gets a new value": (
        "a.py",
        "def f(jar):\n§    stale = []\n    for c in jar:\n        stale.append(c)\n    drop(jar, stale)\n",
        "def f(jar):\n    lock(jar)\n"
        "§    stale = [c for c in jar.cookies if c.age > limit]\n    drop(jar, stale)\n",
    ),
    "nested conditions are merged": (
        "A.java",
        "class A { void f() {\n if (id == null) {\n§  if (strictMode) {\n   fail(id);\n§  }\n }\n} }\n",
        "class A { void f() {\n§ if (id == null && strictMode) {\n  fail(id);\n§ }\n} }\n",
    ),
    "a try keeps only its handler": (
        "a.py",
        "def f(p):\n    a(p)\n§    try:\n        x = cached(p)\n    except PatternError as e:\n"
        "§        raise BadPattern(p, 'cannot compile') from e\n    return x\n",
        "def f(p):\n§    try:\n        return re.build(p.text, FLAGS)\n    except PatternError as e:\n"
        "§        raise BadPattern(p, 'cannot compile') from e\n",
    ),
    "a class's first statement has a common value": (
        "a.py",
        'class A:\n    """Doc."""\n\n§    types = «{}»\n    suffixes = {}\n',
        '# Edited.\nclass A:\n    """Doc."""\n\n§    types = {}\n    suffixes = {}\n',
    ),
    "a class's first statement is edited": (
        "a.py",
        "class A:\n§    types = «{}»\n    suffixes = {}\n    ops = None\n",
        "class A:\n§    types: dict = {}\n    suffixes = {}\n    ops = None\n",
    ),
    "a secret is repeated in its file": (
        "a.py",
        'import os\n§PASSWORD_FIELD = «"password"»\nprint("password")\n',
        '# Edited.\nimport os\n§PASSWORD_FIELD = "password"\nprint("password")\n',
    ),
    "an assignment keeps its value under another guard, and loses its type": (
        "a.py",
        "def echo(message):\n    if is_odd(message):\n§        out: Union[str, bytes, None] = str(message)\n"
        "    else:\n        out = message\n    write(out)\n",
        "def echo(message):\n    match message:\n        case str():\n            out = message\n"
        "        case _:\n§            out = str(message)\n    write(out)\n",
    ),
    "an assignment goes to its own name, and not to the next clause in order": (
        "a.py",
        'def flush(self):\n    if self.done:\n        lines = []\n§    self.buffer = ""\n    return lines\n',
        "def flush(self):\n    lines = join(self.parts)\n§    self.buffer = []\n    self.cr = False\n"
        "    return lines\n",
    ),
    "a deleted line does not go to one that shares only its brackets": (
        "a.py",
        "def feed(self, text):\n    log(text)\n§    text = text[i + 1 :]\n    return text\n",
        "def feed(self, text):\n    log(text)\n    self.rows = []\n    self.done()\n    return text\n",
    ),
    "an edited return is not taken by a deleted one that resembles it more": (
        "a.py",
        "def parse(self):\n    if self.raw:\n        return loads(self.content.decode(), **options)\n"
        "§    return loads(self.text, **options)\n",
        "def parse(self):\n§    return loads(self.content, **options)\n",
    ),
    "a secret's function is edited": (
        "a.py",
        'def login(db):\n§    password = «"hunter2-tulip"»\n    db.open(password)\n',
        'def login(db):\n    db.reset()\n§    password = "hunter2-tulip"\n    db.open(password)\n',
    ),
    "one of two secrets with the same name": (
        "a.py",
        'def f(live):\n    password = "hunter2-tulip"\n    if live:\n'
        '§        password = «"swordfish-9-oak"»\n',
        'def f(live):\n    password = "hunter2-tulip"\n    log(live)\n    if live:\n'
        '§        password = "swordfish-9-oak"\n',
    ),
    "a secret moves into a helper": (
        "a.py",
        'def login(db):\n§    password = «"hunter2-tulip"»\n    db.open(password)\n',
        'def login(db):\n    db.open(key())\ndef key():\n§    password = "hunter2-tulip"\n'
        "    return password\n",
    ),
}


@pytest.mark.parametrize(("path", "before", "after"), CASES.values(), ids=CASES)
def test_the_finding_is_at_the_mark(path, before, after):
    assert list(followed(path, before, after)) == [marked_lines(after)] * 2


@pytest.mark.parametrize(
    "kept",
    [("", None, ""), ("", "§ log(); ", ""), (None, "§", "")],
    ids=["deleted", "edited", "another one deleted"],
)
def test_one_of_three_equal_methods_with_one_name_is_not_taken_for_another(kept):
    def source(starts):
        blocks = []
        for number, start in enumerate(starts):
            method = (
                "" if start is None else f"    fn send(&self) {{\n{start}push(self.queue, LIMIT);\n    }}\n"
            )
            blocks.append(f"impl Sink for Pipe<T{number}> {{\n    fn id(&self) {{ {number} }}\n{method}}}\n")
        return "".join(blocks)

    after = source(kept)
    assert list(followed("a.rs", source(("", "§", "")), after)) == [marked_lines(after)] * 2


def test_methods_that_two_classes_rename_alike_stay_in_their_class():
    method = "    def send_one(self, request):\n        reply = self.pool.handle(request, retries=2)\n"
    end = "        return decode(reply, request.charset)\n"
    before = f"class Plain:\n{method}{end}class Pooled:\n{method}§{end}"
    after = before.replace("send_one", "deliver").replace("retries=2", "retries=2, timeout=request.timeout")
    assert list(followed("a.py", before, after)) == [marked_lines(after)] * 2


def test_a_short_method_that_is_renamed_and_edited_is_known_by_its_place():
    before = "class A {\n void open() { a(); }\n§ int size() { return items.count + spare.count; }\n"
    before += " void close() { b(); }\n}\n"
    after = before.replace("size", "length").replace("spare.count", "spare.count - removed")
    assert list(followed("A.java", before, after)) == [marked_lines(after)] * 2
