"""What is followed, what is refused, and files as they really come."""

import pytest

from tests.anchors.trees import follow, line_of, place

BILL = """def bill(account, limit):
    rows = load_rows(account, limit)
    if not rows:
        raise NothingToBill(account.name)
    charge_card(account, sum_prices(rows), retries=3)
    notify(account, rows)
"""
RESTOCK = """def restock(warehouse):
    stock = count_shelves(warehouse)
    reorder(warehouse, stock)
"""
SHOP = f"{BILL}\n\n{RESTOCK}"
CHARGE = "    charge_card(account, sum_prices(rows), retries=3)\n"


def charge_after(after, before=SHOP):
    before = before if isinstance(before, dict) else {"shop.py": before}
    return follow(before, after if isinstance(after, dict) else {"shop.py": after}, "shop.py", 5)


def indented(text):
    return "".join(f"    {line}" for line in text.splitlines(keepends=True))


@pytest.mark.parametrize(
    ("after", "symbol", "evidence"),
    [
        (SHOP.replace("limit):", "limit, *, dry=False):"), "bill", "the same symbol"),
        (
            f"class Till:\n{indented(BILL.replace('(account, limit):', '(self, account, limit):'))}",
            "Till.bill",
            "tokens",
        ),
        (SHOP.replace(CHARGE, f"    with lock:\n    {CHARGE}"), "bill", "the same symbol"),
        (
            SHOP.replace(CHARGE, "    pay(account, rows)\n") + f"def pay(account, rows):\n{CHARGE}",
            "pay",
            "extracted",
        ),
        (RESTOCK + BILL.partition("\n")[2], "restock", "tokens"),
    ],
    ids=["signature", "into a class", "wrapped", "extracted", "inlined"],
)
def test_a_move_is_followed_and_explained(after, symbol, evidence):
    sighting = charge_after(after)
    assert (place(sighting), sighting.anchor.symbol) == (("shop.py", line_of(after, "charge_card")), symbol)
    assert evidence in sighting.how and 0.5 < sighting.confidence <= 1


def test_a_function_is_followed_into_its_caller():
    steps = "".join(f"    step_{number}(warehouse, ledger[{number}])\n" for number in range(12))
    caller = f"def close_month(account, limit):\n{steps}"
    after = caller + BILL.partition("\n")[2]
    sighting = charge_after(after, f"{BILL}{caller}    bill(account, limit)\n")
    assert place(sighting) == ("shop.py", line_of(after, "charge_card"))
    assert "inlined into close_month" in sighting.how


def test_two_equally_good_candidates_mean_lost():
    sighting = charge_after({"shop.py": RESTOCK, "a.py": BILL, "b.py": BILL})
    assert sighting.anchor is None and {each.path for each in sighting.candidates} == {"a.py", "b.py"}


def test_a_copy_does_not_steal_from_its_edited_original():
    after = SHOP.replace("retries=3", "retries=5") + BILL.replace("def bill", "def bill_again")
    assert place(charge_after(after)) == ("shop.py", 5)


@pytest.mark.parametrize("deleted", [BILL, CHARGE], ids=["function", "line"])
def test_deleted_code_does_not_jump_to_a_lookalike_that_grew(deleted):
    lookalike = BILL.replace("def bill", "def bill_again")
    grown = lookalike + "    write_audit_record(account, rows, reason='billed a second time this month')\n"
    assert charge_after(SHOP.replace(deleted, "") + grown, SHOP + lookalike).anchor is None


def test_top_level_code_and_plain_text_are_followed():
    settings = "import os\n\nDEBUG = os.environ.get('DEBUG', 'on')\nPORT = 80\n"
    assert place(
        follow({"a.py": settings}, {"a.py": f"X = 1\n{settings}".replace("'on'", "'yes'")}, "a.py", 3)
    ) == ("a.py", 4)
    page = "Welcome\n\nWe keep your data for ever.\n\nContact us by post.\n"
    assert place(follow({"a.txt": page}, {"docs/b.txt": f"Privacy\n\n{page}"}, "a.txt", 3)) == (
        "docs/b.txt",
        5,
    )


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("latin-1"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("    ", "\t").encode(),
    ],
    ids=["CRLF", "BOM", "Latin-1", "UTF-16", "tabs"],
)
def test_another_way_of_saving_is_no_change(save):
    text = SHOP.replace("rows", "größen")
    [plain, saved] = [
        follow({"größe.py": text}, {"größe.py": data}, "größe.py", 5) for data in (text, save(text))
    ]
    assert (saved.anchor.location, saved.anchor.fingerprint) == (
        plain.anchor.location,
        plain.anchor.fingerprint,
    )
    assert place(follow({"größe.py": save(text)}, {"neu.py": save(f"\n{text}")}, "größe.py", 5)) == (
        "neu.py",
        6,
    )


@pytest.mark.parametrize(
    ("after", "readable"),
    [
        (f"{RESTOCK}\n<<<<<<< HEAD\nA = 1\n=======\nA = 2\n>>>>>>> topic\n\n{BILL}", True),
        (SHOP.replace("reorder(warehouse, stock)", "reorder(warehouse, stock"), True),
        (SHOP.replace("if not rows:", "if not rows"), False),
        (SHOP.replace(CHARGE, f"<<<<<<< HEAD\n{CHARGE}=======\n    pass\n>>>>>>> topic\n"), False),
    ],
)
def test_damage_is_followed_and_only_its_own_symbol_is_unreadable(after, readable):
    sighting = charge_after(after)
    assert (place(sighting), sighting.readable) == (("shop.py", line_of(after, "charge_card")), readable)


@pytest.mark.parametrize(
    "data",
    [
        bytes(range(256)) * 40,
        "x=f(1);" * 20_000,
        "x = 1\n" * 400_000,
        "".join(f"{' ' * depth}if x:\n" for depth in range(600)),
        "(" * 5000,
    ],
    ids=["binary", "minified", "huge", "indented", "bracketed"],
)
def test_a_file_past_a_limit_is_never_taken_for_a_fix(data):
    sighting = charge_after({"shop.py": data})
    assert (sighting.anchor, sighting.readable) == (None, False)
    assert place(follow({"a.py": data}, {"b.py": data}, "a.py", 1)) == ("b.py", 1)


def test_small_steps_add_up_and_many_commits_may_pass_between_runs(project):
    project.commit({"shop.py": SHOP})
    finding, text = project.add("shop.py:5"), SHOP
    words = [
        "bill",
        "load_rows",
        "NothingToBill",
        "charge_card",
        "sum_prices",
        "notify",
        "rows",
        "account",
        "limit",
        "retries",
    ]
    for number, word in enumerate(words):
        text = text.replace(word, f"name{number}")
        project.commit({f"shop{number - 1 if number else ''}.py": None, f"shop{number}.py": text})
        if number % 2:
            project.revalidate()
    assert project.show(finding)["location"] == {
        "path": "shop9.py",
        "start_line": 5,
        "end_line": 5,
        "symbol": "name0",
    }


def test_a_deleted_idiom_does_not_land_on_another_functions_new_copy():
    def function(name, *calls):
        steps = "".join(f"\terr = {call}(p)\n\tif err != nil {{\n\t\treturn err\n\t}}\n" for call in calls)
        return f"func {name}(p string) (err error) {{\n{steps}\treturn nil\n}}\n"

    before = {"a.go": function("Read", "fetch", "decode"), "b.go": function("Load", "open", "parse")}
    after = {"a.go": function("Read", "decode"), "b.go": function("Load", "open", "lock", "parse", "check")}
    assert place(follow(before, after, "a.go", 4)) is None
