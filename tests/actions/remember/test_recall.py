import sqlite3
from contextlib import closing

from tests.support.memory import note, recall, results, rows, texts
from tests.support.project import Project
from tests.support.shop import EVAL, FIX_EVAL, FIX_SAVE, SAVE, apply


def ids(project, *arguments):
    return [result["id"] for result in results(project, *arguments)]


def test_findings_dismissals_notes_and_facts_are_searched_together(shop):
    live = shop.add(*EVAL, "--agent", "ana", condition="The formula of a coupon reaches eval")
    dismissed = shop.add(*SAVE, condition="Rows are saved unchecked")
    shop.run("dismiss", dismissed, "--reason", "accepted-risk", "--note", "The coupon service checks them")
    kept = note(shop, "A coupon expires after a week", "--tag", "policy")["id"]
    shop.run("fact", "set", "coupon.limit", "3")
    found = {result["kind"]: result for result in results(shop, "coupons")}
    assert found.keys() == {"finding", "dismissal", "durable", "fact"}
    assert "accepted-risk: The coupon service" in found["dismissal"]["text"]
    assert ids(shop, "coupon", "--kind", "dismissal") == [dismissed]
    assert ids(shop, "coupon", "--kind", "finding") == ids(shop, "coupon", "--by", "ana") == [live]
    assert ids(shop, "--tag", "policy") == ids(shop, "--kind", "durable", "--since", "1d") == [kept]
    assert ids(shop, "--path", "cart.py") == [dismissed, live]
    assert ids(shop, "Cart.discount")[0] == ids(shop, live)[0] == live
    assert ids(shop, "--since", "2999-01-01") == []
    shop.run("reopen", dismissed)
    assert ids(shop, "--kind", "dismissal") == []


def test_noise_cannot_crowd_out_a_note(project):
    note(project, "The payment gateway needs a time-out, as the incident of March showed")
    for _ in range(5):
        note(project, "payment", "--source", "PostToolUse")
    for query in ((), ("payment",)):
        assert [each["kind"] for each in results(project, *query, "--limit", 2)] == ["durable"]
        assert [each["tier"] for each in results(project, *query, "--limit", 2, "--include-noise")] == [
            "cold"
        ] * 2


def test_pages_hold_each_result_once_and_few_results_point_to_l3(project):
    for number in range(5):
        note(project, f"Cache problem {number}" + " in redis" * (number < 2))
    pages = [recall(project, "cache", "--limit", 2, "--page", page) for page in (1, 2, 3)]
    assert [(page["next_page"], page["hint"]) for page in pages] == [(2, None), (3, None), (None, None)]
    assert len({result["id"] for page in pages for result in page["results"]}) == 5
    few = recall(project, "redis", "--limit", 1)
    assert (len(few["results"]), few["next_page"]) == (1, None)
    assert "L3" in few["hint"]
    assert "L3" in project.run("recall", "zeppelin").out


def test_the_threshold_is_configurable_and_near_misses_are_marked(project):
    note(project, "The payment gateway hangs")
    [passing] = results(project, "payment gateway refund")
    project.write({".findings/config.yaml": "recall: {threshold: 0.9}"})
    answer = recall(project, "payment gateway refund")
    assert not passing["weak"]
    assert (answer["above_threshold"], answer["results"]) == (0, [passing | {"weak": True}])
    for option in (("--threshold", "nan"), ("--limit", 0), ("--page", 10**30)):
        project.run("recall", "payment", *option, code=2)


def test_a_result_is_history_once_its_code_has_changed_but_not_when_it_moved(shop):
    changed = shop.add(*SAVE, condition="Risky rows")
    moved = shop.add(*EVAL, condition="Risky formula")

    def history():
        return {result["id"]: result["history"] for result in results(shop, "risky")}

    shop.replace("cart.py", "class Cart:", "# A comment.\nclass Cart:")
    assert history() == {changed: False, moved: False}
    apply(shop, FIX_SAVE)
    assert history() == {changed: True, moved: False}
    shop.revalidate()
    assert history() == {changed: True, moved: False}
    shop.run("review", changed, "--verdict", "holds")
    apply(shop, FIX_EVAL)
    shop.revalidate()
    assert history() == {changed: False, moved: True}


def test_a_dismissal_and_a_note_are_history_once_their_code_has_changed(shop):
    shop.run("dismiss", shop.add(*SAVE, condition="Odd rows"), "--reason", "false-positive")
    note(shop, "The rows are odd in cart.py.")
    note(shop, "Odd tests", "--path", "test_cart.py")
    assert [result["history"] for result in results(shop)] == [False] * 3
    apply(shop, FIX_SAVE, commit=False)
    assert [result["history"] for result in results(shop)] == [False, True, True]


def test_a_finding_of_another_branch_or_merged_or_retracted_does_not_come_back(shop):
    kept, merged = shop.add(*EVAL, condition="Risky one"), shop.add(*SAVE, condition="Risky two")
    junk = shop.run("add", "cart.py:20", "--condition", "Risky three", "--json").json["batch"]
    shop.git("switch", "-qc", "topic")
    shop.commit({"new.py": "def fresh():\n    return 1 / 0\n"})
    shop.add("new.py:2", condition="Risky four")
    assert len(ids(shop, "risky")) == 4
    shop.git("switch", "-q", "main")
    shop.run("merge", merged, "--into", kept)
    shop.run("undo", junk)
    assert ids(shop, "risky") == ids(shop) == [kept]
    shop.run("edit", kept, "--condition", "Harmless")
    assert (ids(shop, "one"), ids(shop, "two"), ids(shop, "harmless")) == ([], [kept], [kept])


def test_a_busy_store_answers_with_what_the_index_lacks(project):
    note(project, "First cache note")
    assert len(texts(project, "cache")) == 1
    note(project, "Second cache note")
    with closing(sqlite3.connect(project.store, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert len(texts(project, "cache")) == 2
    assert len(rows(project, "SELECT * FROM search_events")) == 1
    assert len(texts(project, "cache")) == 2


def test_a_read_only_store_answers(project):
    note(project, "First cache note")
    assert len(texts(project, "cache")) == 1
    note(project, "Second cache note")
    # Permissions don't bind root, but SQLite never writes to a file whose header has a later write version.
    data = bytearray(project.store.read_bytes())
    data[18] = 3
    project.store.write_bytes(data)
    assert len(texts(project, "cache")) == 2
    assert project.store.read_bytes() == data


def test_a_search_answers_when_its_record_cannot_be_written(project):
    note(project, "First cache note")
    rows(project, "DROP TABLE search_events")
    assert texts(project, "cache") == ["First cache note"]


def test_asking_for_a_cold_kind_names_the_flag_that_shows_it(project):
    note(project, "ran ls", "--source", "PostToolUse")
    quiet = project.run("recall", "--kind", "hook-event")
    assert "ran ls" not in quiet.out
    assert "--include-noise" in quiet.err
    noisy = project.run("recall", "--kind", "hook-event", "--include-noise")
    assert "ran ls" in noisy.out
    assert noisy.err == ""


def test_a_path_selects_by_where_the_code_is_now_from_any_folder(shop):
    finding = shop.add(*EVAL, condition="Risky formula")
    shop.commit({"año 1/notes.txt": "Text\n"})
    kept = note(shop, "Risky text", "--path", "año 1/notes.txt")["id"]
    assert ids(shop, "risky", "--path", "cart.py") == ids(shop, "--path", "c*.py") == [finding]
    assert ids(Project(shop.path / "año 1"), "--path", ".") == [kept]
    assert len(ids(shop, "--path", ".")) == 2
    shop.git("mv", "cart.py", "basket.py")
    for _ in ("uncommitted", "committed"):
        shop.revalidate()
        assert (ids(shop, "--path", "basket.py"), ids(shop, "--path", "cart.py")) == ([finding], [])
        shop.commit()
