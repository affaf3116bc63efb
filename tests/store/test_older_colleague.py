"""A colleague who is still on the first release goes on syncing."""

import json

from tests.support.judges import honest_answer
from tests.support.release import Release
from tests.support.shop import EVAL, FIX_SAVE, SAVE, apply
from tests.support.team import event_ids, states, sync


def test_both_releases_keep_each_others_events_and_agree(first, second, tmp_path):
    (tmp_path / "release").mkdir()
    release = Release(tmp_path / "release")
    theirs = release.add(second, *EVAL)
    release.run(second, "sync")

    ours = first.add(*SAVE, "--also", "cart.py::shipping")
    first.add(*SAVE, "--same-as", ours, condition="The insert is not in a transaction")
    first.run("split", ours)
    apply(first, FIX_SAVE)
    first.git("push", "-q")
    first.run("judge", "--questions", tmp_path / "questions.jsonl")
    questions = map(json.loads, (tmp_path / "questions.jsonl").read_text().splitlines())
    answers = [honest_answer(each) for each in questions if each["task"] == "verdict"]
    first.run("judge", "--answers", "-", stdin=json.dumps(answers))
    sync(first)
    first.revalidate()
    sync(first)
    expected = states(first)
    assert set(expected.values()) == {"open"} and theirs in expected

    second.git("pull", "-q")
    assert release.run(second, "sync")["set_aside"] == []
    assert event_ids(second) == event_ids(first)
    assert {each["id"]: each["state"] for each in release.run(second, "list")["findings"]} == expected
    release.revalidate(second)
    release.run(second, "sync")
    sync(first)
    assert states(first, "revalidate") == expected
