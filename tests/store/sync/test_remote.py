import json
import os
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from findings.actions.decide.dismiss import dismiss
from findings.model.ids import content_id
from findings.model.vocabulary import Reason
from findings.store.sync.remote import PART_BYTES
from findings.store.sync.validate import LONGEST_LEAP
from findings.workspace.workspace import Workspace
from tests.support.project import FINDINGS, PYTHON, Project
from tests.support.shop import EVAL, FILES, FIX_EVAL, SAVE, apply
from tests.support.team import REF, Team, event_ids, install_hook, query, states, sync

FAILS = f"{PYTHON} -c \"open('ran', 'w'); raise SystemExit(1)\""


def line(**fields):
    raw = json.dumps(fields).encode()
    return content_id(raw).encode() + b" " + raw + b"\n"


def test_a_finding_reaches_another_clone_whole(first, second):
    finding = first.add(*EVAL)
    assert sync(first)["sent"] == 2
    assert sync(second)["received"] == 2
    assert second.show(finding) == first.show(finding)


def test_only_what_is_new_moves(team, first, second):
    first.add(*EVAL, condition="The first sentence")
    sync(first)
    tip = team.tip()
    sync(second)
    assert (sync(first)["sent"], sync(second)["received"], team.tip()) == (0, 0, tip)
    second.add(*SAVE, condition="The second sentence")
    sync(second)
    added = team.remote.git("diff", tip, REF)
    assert "The second sentence" in added
    assert "The first sentence" not in added


def test_the_work_tree_the_index_and_the_refs_stay_as_they_are(first):
    first.add(*EVAL)
    first.write({"staged.txt": "one", "cart.py": first.read("cart.py") + "# edited\n"})
    first.git("add", "staged.txt")

    def snapshot():
        files = (each for each in first.path.rglob("*") if each.is_file())
        return {each: each.read_bytes() for each in files if first.store.parent not in each.parents}

    before = snapshot()
    assert sync(first)["sent"] == 2
    assert snapshot() == before


def test_pull_only_pushes_nothing(team, first):
    first.add(*EVAL)
    assert sync(first, "--pull-only")["sent"] == 0
    assert not team.tip()


def test_two_clones_that_record_the_same_match_end_with_one_finding(first, second):
    rule = ("--rule", "python-eval")
    ids = {clone.findings("scan", *rule)[0]["id"] for clone in (first, second)}
    for clone in (first, second, first):
        sync(clone)
    assert len(ids) == 1
    assert states(first) == states(second) == dict.fromkeys(ids, "open")


def test_two_ids_for_one_match_become_one_and_both_still_work(first, second):
    one = first.add(*EVAL)
    second.replace("cart.py", "def discount", "def rebate")
    second.commit()
    other = second.add(*EVAL)
    second.git("push", "-q")
    first.git("pull", "-q")
    for clone in (first, second, first):
        sync(clone)
        clone.revalidate()
    assert one != other
    assert len(states(first)) == 1
    assert states(first) == states(second)
    assert first.show(one)["id"] == first.show(other)["id"]


@pytest.mark.parametrize("skew", [-3650, 3650])
def test_the_later_decision_wins_whatever_the_wall_clocks_say(first, second, skew):
    finding = first.add(*EVAL)
    sync(first)
    sync(second)
    with Workspace(second.path, now=datetime.now(UTC) + timedelta(days=skew)) as ws:
        dismiss(ws, finding, reason=Reason.ACCEPTED_RISK)
    sync(second)
    sync(first)
    assert states(first) == {finding: "dismissed"}
    first.run("reopen", finding)
    sync(first)
    sync(second)
    assert states(second) == {finding: "open"}


def test_a_command_that_arrives_does_not_run_until_it_is_trusted(first, second):
    finding = first.add("cart.py:20", "--test", FAILS)
    sync(first)
    sync(second)
    assert "not trusted" in second.revalidate()[finding]["why"]
    assert not (second.path / "ran").exists()
    sync(second)
    sync(first)
    assert states(first) == {finding: "open"}
    second.run("trust", finding)
    assert second.state_after_run(finding) == "open"
    assert (second.path / "ran").exists()


@pytest.mark.parametrize("proof", [EVAL[1:], SAVE[1:], ("--test", FAILS)], ids=["rule", "manual", "test"])
def test_a_finding_on_uncommitted_code_leaves_only_with_its_commit(team, first, second, proof):
    first.add(*SAVE)
    first.write({"draft.py": "def run(text):\n    return eval(text + 'unpublished')\n"})
    finding = first.add("draft.py:2", *proof, condition="Not for others yet")
    (first.path / "ran").unlink(missing_ok=True)
    assert sync(first)["uncommitted"] == [finding]
    assert not [word for word in (finding, "unpublished", "Not for others") if word in team.history()]
    first.commit()
    assert sync(first)["uncommitted"] == []
    assert not (first.path / "ran").exists()
    first.git("push", "-q")
    second.git("pull", "-q")
    sync(second)
    assert states(second)[finding] == "open"


def test_an_uncommitted_fix_and_its_code_stay_at_home(team, first, second):
    finding = first.add(*EVAL)
    apply(first, FIX_EVAL, commit=False)
    assert first.state_after_run(finding) == "resolved"
    sync(first)
    assert "float(formula)" not in team.history()
    sync(second)
    assert states(second) == {finding: "open"}


def test_a_failed_fetch_is_never_an_empty_store(team, first):
    shutil.rmtree(team.remote.path)
    result = first.run("sync", "--pull-only", "--json", code=2)
    assert (result.out, "could not be fetched" in result.err) == ("", True)
    assert query(first, "SELECT * FROM settings WHERE key = 'last_sync'") == []


def test_a_refused_push_says_why_and_keeps_what_was_fetched(team, first, second):
    finding = first.add(*EVAL)
    sync(first)
    install_hook(team.remote.path, "pre-receive", "echo read-only today >&2; exit 1")
    second.add(*SAVE)
    result = second.run("sync", code=2)
    assert "read-only today" in result.err
    assert "--pull-only" in result.err
    assert finding in states(second)


@pytest.mark.parametrize("damage", ["wiped", "rewound"])
def test_any_clone_heals_the_remote(team, first, second, damage):
    first.add(*EVAL)
    sync(first)
    earlier = team.tip()
    first.add(*SAVE)
    sync(first)
    sync(second)
    team.remote.git("update-ref", *(("-d", REF) if damage == "wiped" else (REF, earlier)))
    assert sync(second)["sent"] == (4 if damage == "wiped" else 2)
    assert team.synced_clone("third").findings("list") == first.findings("list")


@pytest.mark.parametrize("change", [(b'"severity":"high"', b'"severity":"info"'), (b"Grave", b"Small")])
def test_what_was_altered_is_set_aside_and_then_healed(team, first, second, change):
    altered = first.add(*EVAL, "--severity", "high", condition="Grave")
    intact = first.add(*SAVE)
    sync(first)
    team.tamper(lambda content: content.replace(*change))
    result = second.run("sync", "--json")
    assert "was altered" in result.err
    assert len(result.json["set_aside"]) == 1
    assert intact in states(second)
    assert change[1] not in second.store.read_bytes()
    sync(first)
    assert sync(second)["set_aside"] == []
    assert second.show(altered) == first.show(altered)
    assert team.clone("third").run("sync").err == ""


def test_an_intact_copy_makes_up_for_an_altered_one_in_another_part_of_a_long_log(team, first):
    finding = first.add(*EVAL, "--severity", "high")
    sync(first)
    team.tamper(lambda content: content.replace(b'"high"', b'"info"') + b" " * PART_BYTES)
    assert sync(first)["sent"] == 1
    team.tamper(lambda content: content if len(content) > PART_BYTES else content + b" " * PART_BYTES)
    newcomer = team.clone("newcomer")
    synced = sync(newcomer)
    assert (synced["set_aside"], synced["sent"]) == ([], 0)
    assert newcomer.show(finding)["severity"] == "high"


def test_in_a_long_log_the_order_of_lines_does_not_decide_which_clock_is_too_far_ahead(team, first, second):
    first.add(condition="The form is down")
    sync(first)
    event = json.loads(query(first, "SELECT raw FROM events ORDER BY clock DESC")[0][0])
    steps = [LONGEST_LEAP * 5, LONGEST_LEAP * 2, *range(1, 9_000), LONGEST_LEAP]
    raws = [json.dumps(event | {"clock": event["clock"] + step}).encode() for step in steps]
    lines = b"".join(b"%s %s\n" % (content_id(raw).encode(), raw) for raw in raws)
    team.tamper(lambda content: lines + content)
    assert "far ahead" in second.run("sync", "--pull-only").err
    assert event_ids(second) == event_ids(first) | set(map(content_id, raws[1:]))


def test_junk_is_reported_once_and_the_rest_loads(team, first, second):
    finding = first.add(*EVAL)
    sync(first)
    team.tamper(lambda content: b"\xff\x00 junk\n" + line(kind="dismissed", v=1) + content + b'{"cut')
    assert second.run("sync").err.count("set aside") == 3
    assert states(second) == {finding: "open"}
    tip = team.tip()
    again = second.run("sync")
    assert (again.err, "set 3 aside" in again.out, team.tip()) == ("", True, tip)
    assert "malformed" in second.run("doctor").out


def test_a_log_saved_with_other_line_ends_reads_the_same(team, first, second):
    first.add(*EVAL)
    sync(first)
    team.tamper(lambda content: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n\r\n"))
    assert sync(second)["set_aside"] == []
    assert event_ids(second) == event_ids(first)


def test_a_newer_format_is_kept_and_passed_on_with_its_bodies(team, first, second):
    finding = first.add(*EVAL)
    sync(first)
    body = line(words="from the future")
    future = line(v=2, kind="dismissed", subject=finding, clock=[7, 1], about=f"@{body[:32].decode()}")
    team.tamper(lambda content: content + future + b"@" + body)
    assert "newer release" in second.run("sync").err
    assert states(second) == {finding: "open"}
    team.remote.git("update-ref", "-d", REF)
    sync(second)
    assert future.decode() in team.history()
    assert "from the future" in team.history()


def test_the_log_can_live_on_a_branch_of_another_repository(team, first, second):
    private = Project.init(team.folder / "private.git", "--bare")
    private.git("config", "receive.denyNonFastForwards", "true")
    config = "sync:\n  remote: ../private.git\n  ref: refs/heads/findings\n"
    for clone, finding in ((first, EVAL), (second, SAVE)):
        clone.add(*finding)
        clone.write({".findings/config.yaml": config})
        sync(clone)
    sync(first)
    assert len(states(first)) == 2
    assert private.git("rev-list", "--count", "findings") == "2"
    assert not team.tip()


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        ("ref: refs/heads/main", "something other than a log"),
        ("ref: findings", "full name of a ref"),
        ("ref: 'refs/findings/*'", "full name of a ref"),
        ("remote: upstream", "This repository has origin"),
        ("remote: '--upload-pack=touch ./ran'", "There is no remote"),
    ],
)
def test_a_wrong_remote_or_ref_is_refused(team, first, config, complaint):
    first.add(*EVAL)
    first.write({".findings/config.yaml": f"sync:\n  {config}\n"})
    refs = team.remote.git("for-each-ref")
    assert complaint in first.run("sync", code=2).err
    assert team.remote.git("for-each-ref") == refs


def test_a_repository_without_a_remote_is_told_so(shop):
    assert "git remote add" in shop.run("sync", code=2).err


def test_a_sole_remote_needs_no_naming(team, first):
    first.git("remote", "rename", "origin", "company")
    assert sync(first)["remote"] == "company"


def test_it_needs_no_identity_and_no_signing_key(first, monkeypatch):
    first.add(*EVAL)
    for name in [name for name in os.environ if name.startswith(("GIT_AUTHOR", "GIT_COMMITTER"))]:
        monkeypatch.delenv(name)
    for setting in ("user.useConfigOnly", "commit.gpgsign", "push.gpgsign"):
        first.git("config", setting, "true")
    assert sync(first)["sent"] == 2


@pytest.mark.parametrize("hook", ["pre-push", "pre-commit"])
def test_it_runs_inside_a_hook_of_a_linked_work_tree(team, first, hook):
    finding = first.add(*EVAL)
    command = shlex.join(FINDINGS)
    install_hook(first.path / ".git", hook, f"echo >> ../calls; {command} revalidate && {command} sync")
    first.git("worktree", "add", "-q", "-b", "topic", team.folder / "linked")
    linked = Project(team.folder / "linked")
    linked.commit({"other.py": "x = 1\n"})
    linked.git("push", "-q", "origin", "topic")
    assert (team.folder / "calls").read_text() == "\n"
    assert linked.git("show", "--name-only", "--format=") == "other.py"
    assert finding in team.history()


@pytest.mark.parametrize("part", ["objects", "HEAD", "config", "packs", "lock"])
def test_a_broken_mirror_mends_itself(first, second, part):
    second.add(*SAVE)
    sync(second)
    sync(first)
    mirror = first.store.parent / "mirror.git"
    if part == "objects":
        shutil.rmtree(mirror / "objects")
    elif part == "packs":
        shutil.rmtree(mirror / "objects" / "pack")
    else:
        (mirror / {"lock": "refs/fetched/log.lock"}.get(part, part)).write_text("[junk")
    second.add(*EVAL)
    sync(second)
    assert sync(first)["received"] == 2


def test_a_repository_with_sha256_objects_syncs(tmp_path):
    source = Project.init(tmp_path / "source", "--object-format=sha256")
    source.commit(FILES)
    team = Team(tmp_path, source)
    first = team.clone("first")
    finding = first.add(*EVAL)
    sync(first)
    assert states(team.synced_clone("second")) == {finding: "open"}


def test_twenty_clones_syncing_at_once_lose_nothing(team):
    clones = [team.clone(f"clone-{number}") for number in range(20)]
    findings = {clone.add(condition=f"Problem {number}") for number, clone in enumerate(clones)}
    running = [
        subprocess.Popen([*FINDINGS, "sync"], cwd=clone.path, stdout=subprocess.DEVNULL) for clone in clones
    ]
    assert [each.wait() for each in running] == [0] * 20
    assert states(team.synced_clone("last")).keys() == findings
    assert team.remote.git("rev-list", "--count", REF) == "20"


def test_a_sync_waits_for_the_lock_that_the_first_release_takes(team, first):
    first.add(*EVAL)
    with closing(sqlite3.connect(first.store.with_name("mirror.lock"), isolation_level=None)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        waiting = subprocess.Popen([*FINDINGS, "sync"], cwd=first.path, stdout=subprocess.DEVNULL)
        with pytest.raises(subprocess.TimeoutExpired):
            waiting.wait(2)
        assert not team.tip()
    assert (waiting.wait(), bool(team.tip())) == (0, True)
