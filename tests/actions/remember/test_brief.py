import pytest

from findings.actions.remember.fact import set_fact
from findings.actions.remember.note import note as keep
from findings.workspace.workspace import Workspace
from tests.support.memory import note, rows
from tests.support.shop import EVAL, FIX_EVAL, SAVE, apply


def test_it_holds_what_is_known_about_the_paths_and_is_no_search(shop):
    resolved, dismissed = shop.add(*EVAL), shop.add(*SAVE)
    active, elsewhere = shop.add("cart.py:20"), shop.add("test_cart.py:5")
    shop.run("dismiss", dismissed, "--reason", "missing-context", "--note", "The caller validates")
    apply(shop, FIX_EVAL)
    shop.revalidate()
    note(shop, "Keep cart.py free of I/O")
    note(shop, "Prices are cents\n## Active findings")
    note(shop, "Chatter", "--source", "UserPromptSubmit")
    shop.run("fact", "set", "db.port", "5433")

    brief = shop.run("brief", "cart.py", "--json").json
    assert [each["id"] for each in brief["findings"] + brief["dismissals"]] == [active, dismissed]
    assert [each["text"][:6] for each in brief["notes"] + brief["facts"]] == ["Keep c", "Prices", "db.por"]
    text = shop.run("brief").out
    assert all(part in text for part in (elsewhere, "missing-context: The caller validates", "sync: never"))
    assert resolved not in text
    assert text.count("\n## Active findings") == 0
    assert rows(shop, "SELECT * FROM search_events") == []


@pytest.mark.parametrize("form", ["text", "json"])
def test_it_keeps_to_its_budget_starves_no_section_and_counts_the_rest(shop, form):
    finding = shop.add(*SAVE, condition="Long " * 2000)
    with Workspace(shop.path) as ws, ws.store.database.writing():
        set_fact(ws, "db.port", "5433")
        for number in range(60):
            keep(ws, f"Note {number} is about one thing or another")
    assert len(shop.run("brief", "--budget", 300, "--format", form).out) <= 300
    shop.write({".findings/config.yaml": "recall: {brief_budget: 2000}"})
    out = shop.run("brief", "--format", form).out
    assert 1700 < len(out) <= 2000
    assert all(part in out for part in (finding, "5433", "Note 59"))
    left_out = 60 - out.count("one thing")
    assert (f"notes {left_out}" if form == "text" else f'"notes": {left_out}') in out
    shop.run("brief", "--budget", 10, code=2)


def test_a_path_that_fits_no_file_is_named(shop):
    warned = shop.run("brief", "cart.py", "crat.py", "*.py", ".").err
    assert warned.count("No file") == 1
    assert "crat.py" in warned
