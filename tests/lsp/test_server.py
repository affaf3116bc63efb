"""The language server, through a real client."""

import asyncio
import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.project import ROOT
from tests.support.proving import require, use_runners
from tests.support.shop import EVAL, FIX_EVAL, FIX_SAVE, SAVE, apply

editor_in = pytest.importorskip("tests.support.editor", reason="the extra `lsp` is missing").editor_in


def play(project, scene, **options):
    async def run():
        async with editor_in(project.path, **options) as editor:
            await scene(editor)

    asyncio.run(run())


def lines(diagnostics):
    return {each.code: each.range.start.line + 1 for each in diagnostics}


def test_marks_follow_unsaved_text_and_looking_writes_nothing(shop):
    rule, prose = shop.add(*EVAL, "--severity", "high"), shop.add(*SAVE, "--also", "cart.py::shipping")
    text, stored = shop.read("cart.py"), shop.store.read_bytes()
    discount = text[text.index("    def discount") : text.index("    def save")]

    async def scene(editor):
        first, second, further = await editor.open("cart.py")
        assert (first.code, first.severity, first.range.start.character) == (rule, 1, 17)
        assert second.related_information[0].location.range.start.line == further.range.start.line == 16
        assert lines(await editor.type("cart.py", "# One.\n# Two.\n" + text))[rule] == 10
        assert rule in lines(await editor.type("cart.py", text.replace("eval(formula)", "eval(formula")))
        assert lines(await editor.type("cart.py", text.replace(*FIX_EVAL[1:]))).keys() == {prose}
        assert rule not in lines(await editor.type("cart.py", text.replace(discount, "")))
        moved = text.replace(discount, "").replace("\n\ndef shipping", f"\n{discount}\ndef shipping")
        diagnostics = await editor.type("cart.py", moved)
        assert [(each.code, each.range.start.line + 1) for each in diagnostics[:2]] == [
            (prose, 7),
            (rule, 13),
        ]
        hover = await editor.hover("cart.py", 7)
        assert all(each in hover for each in ("Something is wrong here", "It was reported", "Last change"))

    play(shop, scene)
    assert shop.store.read_bytes() == stored


def test_undoing_a_fix_warns_at_once_and_names_its_commit(shop):
    findings = {shop.add(*EVAL): FIX_EVAL, shop.add(*SAVE): FIX_SAVE}
    commits = {finding: apply(shop, fix) for finding, fix in findings.items()}
    shop.commit({"later.txt": ""})
    shop.revalidate()
    shop.run("review", "--state", "pending", "--verdict", "gone")

    async def scene(editor):
        assert await editor.open("cart.py") == []
        for finding, (_, old, new) in findings.items():
            [warning] = await editor.type("cart.py", shop.read("cart.py").replace(new, old))
            assert warning.code == finding and f"undoes the fix of {commits[finding][:7]}" in warning.message
        assert await editor.type("cart.py", shop.read("cart.py") + "other = eval(text)\n") == []

    play(shop, scene)


def test_code_actions_decide_and_record(shop):
    rule, prose = shop.add(*EVAL), shop.add(*SAVE)

    async def scene(editor):
        await editor.open("cart.py")
        assert len(await editor.actions("cart.py", 8)) == 8
        await editor.choose("cart.py", 8, "dismiss as accepted-risk", "Only staff write formulas")
        await editor.diagnostics("cart.py", lambda found: lines(found).keys() == {prose})
        assert "accepted-risk" in await editor.hover("cart.py", 8)
        await editor.choose("cart.py", 13, "address")
        assert shop.show(prose)["state"] == "pending-revalidation"
        await editor.choose("cart.py", 13, "it is gone")
        await editor.type("cart.py", "# Not saved.\n" + shop.read("cart.py"))
        new = await editor.choose("cart.py", 21, "Record", "Express is cheaper")
        assert shop.revalidate()[new]["location"]["start_line"] == 20

    play(shop, scene)
    assert shop.show(rule)["dismissal"]["note"] == "Only staff write formulas"
    assert shop.show(prose)["state"] == "resolved"


def test_it_notices_other_processes_and_outlasts_a_busy_store(shop, tmp_path):
    (tmp_path / "loose.py").write_text("eval(x)\n")

    async def scene(editor):
        assert await editor.open(tmp_path / "loose.py") == await editor.open("cart.py") == []
        assert not shop.store.exists()
        shop.git("switch", "-qc", "topic")
        apply(shop, ("cart.py", "self.items = []", "self.items = list()"))
        finding = shop.add(*EVAL)
        await editor.diagnostics("cart.py", lambda found: finding in lines(found))
        with closing(sqlite3.connect(shop.store, isolation_level=None)) as other:
            other.execute("BEGIN EXCLUSIVE")
            shop.commit()
            await asyncio.sleep(0.7)
            assert lines(await editor.type("cart.py", "\n" + shop.read("cart.py"))) == {finding: 9}
        shop.run("dismiss", finding, "--reason", "false-positive")
        await editor.diagnostics("cart.py", lambda found: not found)

    play(shop, scene)


def test_after_a_pause_unsaved_text_gets_the_verdict_of_a_run(shop):
    finding, text = shop.add(*EVAL), shop.read("cart.py")

    async def scene(editor):
        await editor.open("cart.py")
        await editor.type("cart.py", text.replace("eval(formula)", "eval(formula)  # findings: ignore"))
        await editor.diagnostics("cart.py", lambda found: not found)
        await editor.type("cart.py", text.replace("amount = eval(", "run = eval\n        amount = run("))
        [mark] = await editor.diagnostics("cart.py", lambda found: found)
        assert (mark.code, mark.data["state"]) == (finding, "pending-revalidation")

    play(shop, scene)


def test_the_marks_come_once_a_bad_config_is_mended_and_a_legacy_encoding_is_no_edit(project):
    text = 'def greet(name):\n    return "Привет, " + name\n'
    project.commit({"greet.py": text.encode("cp1251")})
    finding = project.add("greet.py:2")
    project.write({".findings/config.yaml": "gate: ["})

    async def scene(editor):
        opening = asyncio.create_task(editor.open("greet.py", text))
        assert "config.yaml" in await editor.messages.get()
        project.write({".findings/config.yaml": None})
        [mark] = await opening
        assert (mark.code, mark.data["state"]) == (finding, "open")

    play(project, scene)


@pytest.mark.parametrize(("encoding", "column"), [("utf-16", 12), ("utf-8", 15)])
def test_positions_are_right_for_any_characters_and_line_ends(project, encoding, column):
    project.commit({"odd.py": "# a\u2028b\r\n\x0c\r\nx = ('😀é', eval(y))\r\n".encode()})
    project.add("odd.py:3", "--pattern", "eval($X)")

    async def scene(editor):
        [found] = await editor.open("odd.py")
        assert (found.range.start.line, found.range.start.character) == (2, column)
        assert found.range.end.character == column + len("eval(y)")

    play(project, scene, encoding=encoding)


def test_the_documented_neovim_setup_follows_and_dismisses_a_finding(shop, tmp_path, monkeypatch):
    use_runners(monkeypatch)
    require("nvim")
    finding = shop.add(*EVAL)
    [setup] = re.findall(r"```lua\n(.*?)```", (ROOT / "docs/editor.md").read_text(), re.DOTALL)
    script = tmp_path / "check.lua"
    script.write_text(
        setup
        + """
        vim.cmd.edit("cart.py")
        local function line()
          local found = vim.diagnostic.get(0)[1]
          return found and found.lnum + 1
        end
        vim.wait(60000, line)
        vim.api.nvim_buf_set_lines(0, 0, 0, false, { "# Not saved." })
        vim.wait(60000, function() return line() == 9 end)
        local seen = { vim.diagnostic.get(0)[1].code, line() }
        vim.api.nvim_win_set_cursor(0, { 9, 20 })
        local function is_wanted(action) return action.title:find("accepted") end
        vim.lsp.buf.code_action({ apply = true, filter = is_wanted })
        vim.wait(60000, function() return not line() end)
        io.stdout:write(vim.json.encode(seen))
        """
    )
    homes = {f"XDG_{name}_HOME": str(tmp_path / name) for name in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["nvim", "--clean", "--headless", "-c", f"luafile {script}", "-c", "qa!"],
        cwd=shop.path,
        env=os.environ | homes | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=150,
    )
    assert json.loads(done.stdout or "null") == [finding, 9], done.stderr
    assert shop.show(finding)["dismissal"]["reason"] == "accepted-risk"
