import json

import pytest

from tests.support.memory import note, results, texts
from tests.support.project import Project

TOKEN = "ghp_" + "a1" * 18


@pytest.mark.parametrize(
    ("options", "kind", "tier", "shared"),
    [
        ((), "durable", "durable", True),
        (("--kind", "Dispatch_Summary"), "dispatch-summary", "warm", True),
        (("--kind", "fact", "--source", "PostToolUse"), "fact", "warm", True),
        (("--source", "UserPromptSubmit"), "prompt", "cold", False),
        (("--source", "PostToolUse", "--tier", "warm"), "hook-event", "warm", False),
        (("--tier", "cold"), "durable", "cold", True),
    ],
)
def test_a_kind_has_a_default_tier_and_a_given_one_is_kept(project, options, kind, tier, shared):
    kept = note(project, "Prices are cents", *options)
    assert (kept["kind"], kept["tier"], kept["shared"]) == (kind, tier, shared)
    [found] = results(project, "cents", "--include-noise")
    assert (found["id"], found["kind"], found["tier"]) == (kept["id"], kind, tier)


def test_the_agent_and_the_context_tags_come_from_the_real_context(project):
    tags = ("--tag", "money", "--tag", "Project:other", "--tag", "branch:x", "--tag", "track:y")
    kept = note(project, "Prices are cents", "--agent", "  ", "--track", "billing", *tags)
    assert kept["agent"] == "unknown-agent"
    assert kept["tags"] == ["money", "project:shop", "track:billing", "branch:main"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_hook_pipes_its_json_and_nothing_is_printed(project, encoding):
    payload = {"hook_event_name": "UserPromptSubmit", "prompt": f"Añade {TOKEN}"}
    assert (
        project.run("note", "--quiet", stdin=json.dumps(payload, ensure_ascii=False).encode(encoding)).out
        == ""
    )
    assert texts(project, "--include-noise") == ["Añade MASKED"]
    assert TOKEN.encode() not in project.store.read_bytes()


def test_a_long_hook_event_is_cut_and_a_bad_note_is_refused(project):
    assert len(note(project, "x " * 200_000, "--source", "PostToolUse")["text"]) <= 10_000
    assert "longer than" in project.run("note", "x" * 200_000, code=2).err
    assert "empty" in project.run("note", " ", code=2).err
    assert "not a kind of note" in project.run("note", "x", "--kind", "finding", code=2).err
    assert "Unknown tier" in project.run("note", "x", "--tier", "hot", code=2).err
    assert texts(project) == []


def test_the_same_note_twice_is_one(project):
    first, second = note(project, "Prices are cents"), note(project, "Prices are cents")
    assert (first["created"], second["created"], second["id"]) == (True, False, first["id"])
    assert texts(project) == ["Prices are cents"]


def test_a_fact_is_exact_and_keeps_its_earlier_values(project):
    project.run("fact", "set", "db.port", "5432", "--agent", "ana")
    project.run("fact", "set", "db.port", " 5433", "--agent", "bo")
    assert project.run("fact", "get", "db.port").out == " 5433\n"
    fact = project.run("fact", "get", "db.port", "--json").json["fact"]
    assert (fact["project"], fact["agent"]) == ("shop", "bo")
    assert [(each["value"], each["agent"]) for each in fact["history"]] == [("5432", "ana")]
    assert "ana in shop recorded: 5432" in project.run("fact", "get", "db.port", "--history").out
    assert texts(project, "db port") == ["db.port =  5433"]
    for near in ("db", "DB.PORT", "db.por%"):
        assert project.run("fact", "get", near, code=1).out == ""
    project.run("fact", "set", " ", "x", code=2)


def test_undo_takes_back_a_note_and_brings_back_a_facts_earlier_value(project):
    project.run("fact", "set", "port", "1")
    commands = (("fact", "set", "port", "2"), ("note", "Junk"))
    batches = [project.run(*command, "--json").json["batch"] for command in commands]
    assert texts(project) == ["Junk", "port = 2"]
    for batch in batches:
        project.run("undo", batch)
    assert texts(project) == ["port = 1"]
    assert project.run("fact", "get", "port").out == "1\n"


@pytest.mark.parametrize("kind", ["durable", "prompt"])
def test_redaction_leaves_no_word_in_the_index(project, kind):
    kept = note(project, "The door code is zq7xv9zq", "--kind", kind)
    note(project, "The door sticks")
    assert len(texts(project, "door", "--include-noise")) == 2
    project.run("redact", kept["id"])
    assert b"zq7xv9zq" not in project.store.read_bytes()
    assert texts(project, "door", "--include-noise") == ["The door sticks"]


def test_notes_and_facts_reach_other_clones_and_noise_does_not(shop, tmp_path):
    remote = Project.init(tmp_path / "shop.git", "--bare")
    shop.git("remote", "add", "origin", remote.path)
    shop.git("push", "-q", "origin", "main")
    note(shop, "Prices are cents")
    note(shop, "My private prompt", "--kind", "prompt", "--tier", "durable")
    shop.run("fact", "set", "port", "1")
    shop.run("sync")
    other = remote.clone(tmp_path / "other")
    other.run("sync")
    assert texts(other, "--include-noise") == ["port = 1", "Prices are cents"]
    assert "private prompt" not in shop.run("export").out
    assert other.run("brief", "--json").json["last_sync"]
