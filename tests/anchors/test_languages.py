"""The same refactors in every language."""

from dataclasses import dataclass

import pytest

from findings.syntax.languages import LANGUAGES
from tests.anchors.trees import follow, line_of, place

BODY = ("rows = load_rows(account, limit)", "charge_card(account, sum_prices(rows))", "notify(account, rows)")
OTHER = ("stock = count_shelves(warehouse)", "reorder(warehouse, stock)")


@dataclass(frozen=True)
class Dialect:
    header: str
    declare: str = ""
    end: str = ";"
    close: str = "}"
    top: str = ""
    bottom: str = ""
    sigil: str = ""

    def function(self, name, parameter, body):
        lines = [self.header.replace("NAME", name).replace("PARAMETER", parameter)]
        lines += [f"    {self.statement(each)}{self.end}" for each in body]
        return "\n".join([*lines, self.close, ""])

    def statement(self, text):
        if self.sigil == "shell":
            text = text.replace("(", " ").replace(")", "").replace(",", "")
            return text.replace(" = ", "=$(") + ")" if " = " in text else text
        for name in ("rows", "account", "limit", "stock", "warehouse") if self.sigil else ():
            text = text.replace(name, f"${name}").replace("_$", "_")
        return self.declare + text if " = " in text else text

    def file(self, *functions):
        return self.top + "\n".join(functions) + self.bottom


SCRIPT = Dialect("export function NAME(PARAMETER) {", "const ")
IN_CLASS = Dialect("void NAME(Party PARAMETER) {", "var ", top="class Shop {\n", bottom="}\n")
DIALECTS = {
    "py": Dialect("def NAME(PARAMETER):", end="", close=""),
    "js": SCRIPT,
    "ts": Dialect("export const NAME = (PARAMETER: Party): void => {", "const "),
    "tsx": SCRIPT,
    "go": Dialect("func NAME(PARAMETER Party) {", "var ", end="", top="package shop\n\n"),
    "rs": Dialect("fn NAME(PARAMETER: &Party) {", "let "),
    "java": IN_CLASS,
    "kt": Dialect("fun NAME(PARAMETER: Party) {", "val ", end=""),
    "c": Dialect("void NAME(int PARAMETER) {", "int "),
    "cpp": Dialect("void Shop::NAME(Party& PARAMETER) {", "auto "),
    "cs": IN_CLASS,
    "rb": Dialect("def NAME(PARAMETER)", end="", close="end"),
    "php": Dialect("function NAME($PARAMETER) {", top="<?php\n", sigil="$"),
    "sh": Dialect("NAME() {", end="", sigil="shell"),
}
DATA = {
    "yaml": "log:\n  level: info\nserver:\n  host: shop\n  debug: true\n",
    "json": '{"log": {\n"level": "info"},\n"server": {\n"host": "shop",\n"debug": true\n}}\n',
    "toml": '[log]\nlevel = "info"\n[server]\nhost = "shop"\ndebug = true\n',
}


def test_every_language_is_here():
    assert len(DIALECTS) + len(DATA) == len(LANGUAGES)


@pytest.mark.parametrize("suffix", DIALECTS)
def test_a_line_is_followed_and_never_jumps_to_a_lookalike(suffix):
    dialect, main, other = DIALECTS[suffix], f"shop.{suffix}", f"lib/stock.{suffix}"
    bill, restock = dialect.function("bill", "account", BODY), dialect.function("restock", "warehouse", OTHER)
    before = {main: dialect.file(bill, restock)}
    line = line_of(before[main], "charge_card")
    renamed = bill.replace("bill", "settle").replace("account", "customer")
    extracted = (
        dialect.function("bill", "account", (BODY[0], "take_payment(account)", BODY[2])),
        dialect.function("take_payment", "account", BODY[1:2]),
    )
    refactors = {
        "reordered": {main: dialect.file(restock, bill)},
        "laid out anew": {main: before[main].replace("    ", "\t").replace("\n", "\n\n")},
        "renamed": {main: dialect.file(restock, renamed)},
        "edited": {main: before[main].replace("sum_prices", "sum_net_prices")},
        "file moved": {other: before[main]},
        "split and renamed": {main: dialect.file(restock), other: dialect.file(renamed)},
        "extracted": {main: dialect.file(*extracted, restock)},
    }
    for name, after in refactors.items():
        [expected] = [
            (path, line_of(text, "charge_card")) for path, text in after.items() if "charge_" in text
        ]
        assert place(follow(before, after, main, line)) == expected, name

    lookalike = dialect.file(bill)
    assert place(follow(before, before | {other: lookalike}, main, line)) == (main, line)
    after = {main: dialect.file(restock), other: dialect.file(bill, restock)}
    assert place(follow(before | {other: lookalike}, after, main, line)) is None


@pytest.mark.parametrize("suffix", DATA)
def test_a_key_is_followed_by_its_path(suffix):
    path, text = f"config.{suffix}", DATA[suffix]
    after = "\n\n" + text.replace("true", "false").replace("level", "debug")
    sighting = follow({path: text}, {path: after}, path, 5)
    assert (place(sighting), sighting.anchor.symbol) == ((path, 7), "server.debug")
