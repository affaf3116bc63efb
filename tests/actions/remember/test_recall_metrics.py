import json
import re
import sqlite3
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from findings.actions.remember.note import note
from findings.actions.remember.recall import recall
from findings.actions.remember.recall_metrics import recall_metrics
from findings.actions.track.add import add
from findings.model.time import stamp
from findings.workspace.workspace import Workspace
from tests.support.memory import rows
from tests.support.project import ROOT
from tests.support.shop import FIX_SAVE, apply

START = datetime(2026, 1, 1, tzinfo=UTC)


def on(shop, day, action, *arguments, **keywords):
    with Workspace(shop.path, now=START + timedelta(days=day)) as ws:
        return action(ws, *arguments, **keywords)


@pytest.fixture
def finding(shop):
    """Twenty days with five records and seven searches."""
    report = {"place": "cart.py:13", "condition": "Rows are unchecked"}
    found = on(shop, 0, add, **report, agent="ana")
    for number in range(3):
        on(shop, 0, note, f"Cache note {number}", agent="ana")
    on(shop, 12, note, "Chatter", source="PostToolUse")
    on(shop, 0, recall, "cache", agent="ana")
    on(shop, 1, recall, "cache", agent="bo", limit=2)
    on(shop, 2, recall, "zeppelin", agent="bo")
    on(shop, 2.01, add, **report, agent="bo")
    on(shop, 3, add, **report, agent="ana")
    on(shop, 3, recall, "zeppelin", agent="ana")
    apply(shop, FIX_SAVE)
    on(shop, 11, recall, "rows")
    on(shop, 12, recall, "rows unchecked", agent="bo")
    on(shop, 13, recall, kinds=["durable"], agent="bo")
    return found.id


def test_the_figures_are_those_of_the_scripted_history(shop, finding):
    metrics = on(shop, 20, recall_metrics)
    assert (metrics.searches, metrics.search_rate, metrics.capture_rate) == (7, 7 / 20, 5 / 20)
    assert (metrics.hit_rate, metrics.cross_agent_reads, metrics.warning) == (4 / 6, 2, None)
    assert [(each.query, each.times) for each in metrics.misses + metrics.floods] == [
        ("zeppelin", 2),
        ("cache", 1),
    ]
    assert [(each.id, each.times) for each in metrics.stale_results] == [(finding, 2)]
    assert [(each.id, each.agent) for each in metrics.raised_again] == [(finding, "ana")]

    late = on(shop, 20, recall_metrics, START + timedelta(days=10))
    assert (late.searches, late.search_rate, late.capture_rate, late.hit_rate) == (3, 0.3, 0.1, 1)
    assert "under two weeks" in late.warning
    assert shop.run("metrics", "--json").json["recall"]["cross_agent_reads"] == 2
    assert "zeppelin (2 times)" in shop.run("metrics").out


@pytest.mark.parametrize("since", [None, START + timedelta(days=2)])
def test_the_reference_sql_of_the_docs_gives_the_same_figures(shop, finding, since):
    metrics = msgspec.to_builtins(on(shop, 20, recall_metrics, since))
    page = (ROOT / "docs" / "agents.md").read_text(encoding="utf-8")
    queries = dict(re.findall(r"^-- (\w+)\n(.*?;)$", page, re.MULTILINE | re.DOTALL))
    assert queries.keys() == metrics.keys() - {"captures", "days", "warning"}
    times = {"since": stamp(since) if since else "", "now": stamp(START + timedelta(days=20))}
    for key, sql in queries.items():
        found = rows(shop, sql, times)
        if isinstance(metrics[key], list):
            assert found == metrics[key], key
        else:
            assert list(found[0].values()) == [pytest.approx(metrics[key], abs=1e-4)], key


def test_without_data_there_are_no_rates(project):
    metrics = on(project, 0, recall_metrics)
    assert (metrics.searches, metrics.search_rate, metrics.capture_rate, metrics.hit_rate) == (
        0,
        None,
        None,
        None,
    )


def test_each_search_appends_one_row_that_cannot_be_changed(project):
    project.run("note", "Cache note", "--agent", "ana")
    project.run("recall", "cache", "ghp_" + "a1" * 18, "--by", "ana", "--limit", 4, "--agent", "bo")
    [row] = rows(project, "SELECT * FROM search_events")
    assert (row["query"], row["caller"], row["result_limit"], row["results"]) == ("cache MASKED", "bo", 4, 1)
    lists = [json.loads(row[key]) for key in ("filters", "agents", "projects", "kinds")]
    assert lists == [{"agents": ["ana"]}, ["ana"], ["shop"], ["durable"]]
    assert row["elapsed_ms"] > 0
    assert 0 < row["top_score"] < 1
    for change in ("DELETE FROM search_events", "UPDATE search_events SET query = ''"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            rows(project, change)


def test_a_page_past_the_end_is_no_miss(project):
    project.run("note", "Cache note")
    assert "Nothing was found" in project.run("recall", "cache", "--page", 2).out
    metrics = on(project, 0, recall_metrics)
    assert (metrics.hit_rate, metrics.misses) == (1, [])
