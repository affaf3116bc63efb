import pytest

from tests.support.project import PYTHON
from tests.support.shop import EVAL, FIX_EVAL, SAVE, apply, undo
from tests.support.team import REF, install_hook, kept_bytes, query, states, sync

# Nothing that the masking would recognise.
SECRET = "tiger4lily9meadow"
VAULT = f"""
    def connect(host, retries):
        session = open_session(host)
        session.login("admin", "{SECRET}")
        for attempt in range(retries):
            session.ping(attempt, timeout=None)
        return session
"""
LOGIN = "vault.py:3"
PING = "vault.py:5"


def holds(clone, text=SECRET):
    return text.encode() in kept_bytes(clone)


@pytest.fixture
def first(team):
    clone = team.clone("first")
    clone.commit({"vault.py": VAULT})
    clone.git("push", "-q")
    return clone


@pytest.fixture
def second(team, first):
    return team.clone("second")


def test_it_leaves_the_file_the_remotes_history_and_other_clones(team, first, second):
    finding = first.add(LOGIN, "--evidence", "Seen by Mallory", condition=f"{SECRET} is in the source")
    kept = first.add(*EVAL)
    sync(first)
    sync(second)
    second.run("dismiss", finding, "--reason", "accepted-risk", "--note", "Told Mallory")
    second.run("recall", "source")
    assert holds(first) and holds(second) and SECRET in team.history()

    assert first.run("redact", finding, "--json").json["erased_from"] == ["origin"]
    assert not holds(first) and SECRET not in team.history()
    sync(second)
    sync(first)
    for clone in (first, second, team.synced_clone("third")):
        assert states(clone, "revalidate") == {finding: "dismissed", kept: "open"}
        assert clone.show(finding)["condition"] == "[redacted]"
        assert not holds(clone) and not holds(clone, "Mallory")
        assert "warning" not in clone.run("doctor").out
    assert "Mallory" not in team.history()


def test_a_clone_that_never_heard_of_it_cannot_bring_it_back_for_long(team, first, second):
    finding = first.add(LOGIN)
    sync(first)
    sync(second)
    first.run("redact", finding)
    team.remote.git("update-ref", "-d", REF)
    sync(second)
    assert SECRET in team.history()
    assert sync(first)["rewritten"]
    sync(second)
    assert SECRET not in team.history() and not holds(first) and not holds(second)


def test_a_neighbour_loses_the_line_and_is_still_followed(team, first, second):
    finding, neighbour = first.add(LOGIN), first.add(PING, condition="It waits for ever")
    sync(first)
    first.run("redact", finding)
    sync(second)
    second.git("mv", "vault.py", "network.py")
    second.replace("network.py", "    return session", "    session.mark_ready()\n    return session")
    second.commit()
    location = second.revalidate()[neighbour]["location"]
    assert (location["path"], location["start_line"]) == ("network.py", 5)
    second.add("network.py::connect", condition="It is too long")
    sync(second)
    sync(first)
    assert second.show(neighbour)["condition"] == "It waits for ever"
    assert holds(first, "mark_ready")
    assert SECRET not in team.history() and not holds(first) and not holds(second)


def test_later_runs_do_not_store_the_code_again(first):
    finding = first.add(LOGIN, "--pattern", f'$S.login($U, "{SECRET}")')
    first.run("redact", finding)
    first.replace("vault.py", "retries):\n    session", "retries):\n    log(host)\n    session")
    first.revalidate()
    first.commit()
    assert first.state_after_run(finding) == "pending-revalidation"
    assert not holds(first) and not holds(first, "open_session")


def test_a_finding_with_a_rule_is_still_proved(first):
    finding = first.add("cart.py:8", "--rule", "python-eval")
    first.run("redact", finding)
    apply(first, FIX_EVAL)
    assert first.state_after_run(finding) == "resolved"
    undo(first, FIX_EVAL)
    assert first.state_after_run(finding) == "reappeared"
    assert not holds(first, "eval(formula)")


def test_other_matches_of_the_same_line_still_resolve_and_reappear(first):
    twin = "def tax(formula, total):\n    amount = eval(formula)\n    return amount * total\n"
    first.commit({"tax.py": twin})
    finding, other = (first.add(place, "--rule", "python-eval") for place in ("cart.py:8", "tax.py:2"))
    first.run("redact", finding)
    first.commit({"tax.py": twin.replace("total", "base")})
    assert first.state_after_run(other) == "open"
    first.commit({"tax.py": twin.replace("eval", "float")})
    assert first.state_after_run(other) == "resolved"
    first.commit({"tax.py": twin})
    assert first.state_after_run(other) == "reappeared"


def test_shared_words_stay_with_the_other_finding_which_is_named(first):
    finding, other = first.add(LOGIN, condition="Same words"), first.add(*SAVE, condition="Same words")
    result = first.run("redact", finding, "--json")
    assert (result.json["same_text"], other in result.err) == ([other], True)
    assert [first.show(each)["condition"] for each in (finding, other)] == ["[redacted]", "Same words"]
    first.run("redact", other)
    assert not holds(first, "Same words")


@pytest.mark.parametrize("when", ["before", "after"])
def test_the_same_sentence_can_be_recorded_again_in_any_clone(team, first, second, when):
    finding = first.add(LOGIN, condition="A common sentence")
    sync(first)
    sync(second)
    first.run("redact", finding, *(["--no-sync"] if when == "before" else []))
    again = second.add(*SAVE, condition="A common sentence")
    for clone in (second, first, second):
        sync(clone)
    for clone in (first, second, team.synced_clone("third")):
        assert clone.show(again)["condition"] == "A common sentence"
        assert not holds(clone)


def test_a_line_that_many_files_have_stays_in_other_findings(first):
    idiom = "def read{}(file):\n    content = file.read()\n    return content\n"
    first.commit({f"reader{number}.py": idiom.format(number) for number in range(4)})
    finding = first.add("reader0.py:2")
    first.add("reader1.py:3")
    first.run("redact", finding)
    assert holds(first, "content = file.read()") and not holds(first, "read0(file)")


def test_a_test_command_its_output_and_its_trust_go(first):
    finding = first.add("cart.py:20", "--test", f"{PYTHON} -c \"print('{SECRET}'); raise SystemExit(1)\"")
    assert holds(first)
    first.run("redact", finding)
    first.revalidate()
    assert not holds(first)
    assert query(first, "SELECT * FROM trusted_commands") == []


def test_uncommitted_versions_and_earlier_wordings_go(first):
    first.write({"draft.py": 'KEY = unlock("first7draft7value")\n'})
    finding = first.add("draft.py:1", condition="The earlier wording")
    first.replace("draft.py", "first7", "second7")
    first.revalidate()
    first.run("edit", finding, "--condition", "The later wording")
    first.run("redact", finding)
    assert not holds(first, "7draft7value") and not holds(first, "r wording")


def test_merged_and_retracted_findings_go(first):
    survivor, duplicate = first.add(*SAVE), first.add(LOGIN)
    first.run("merge", duplicate, "--into", survivor)
    assert first.run("redact", survivor, "--json").json["redacted"] == sorted([survivor, duplicate])
    junk = first.run("add", "--condition", "Said by Mallory", "--json").json
    first.run("undo", junk["batch"])
    first.run("redact", junk["findings"][0]["id"])
    assert not holds(first) and not holds(first, "Mallory")


@pytest.mark.parametrize("kind", ["durable", "prompt"])
def test_a_note_goes(team, first, kind):
    note = first.run("note", f"Log in with {SECRET}", "--kind", kind, "--json").json["results"][0]["id"]
    first.run("recall", "log", "--include-noise")
    sync(first)
    first.run("redact", note[:8].upper())
    assert first.run("recall", "log", "--include-noise", "--json").json["results"] == []
    assert not holds(first)
    assert kind == "prompt" or SECRET not in team.history()


def test_a_fact_goes_and_its_key_takes_a_new_value(first):
    first.run("fact", "set", "door", SECRET)
    [fact] = first.run("recall", "door", "--json").json["results"]
    first.run("redact", fact["id"])
    first.run("fact", "get", "door", code=1)
    first.run("fact", "set", "door", "ask the porter")
    assert first.run("fact", "get", "door").out == "ask the porter\n"
    assert not holds(first)


def test_a_remote_that_refuses_the_rewrite_is_named_until_it_allows_it(team, first):
    finding = first.add(LOGIN)
    sync(first)
    install_hook(team.remote.path, "pre-receive", "exit 1")
    result = first.run("redact", finding)
    assert "STILL on origin" in result.out and "forced push" in result.err
    first.run("sync", "--pull-only")
    assert not holds(first)
    assert "has not reached the remote" in first.run("doctor").out
    install_hook(team.remote.path, "pre-receive", "exit 0")
    sync(first)
    assert SECRET not in team.history()


def test_what_was_never_shared_needs_no_rewrite(team, first):
    first.add(*EVAL)
    sync(first)
    first.run("redact", first.add(LOGIN, condition=f"Has {SECRET}"))
    assert not sync(first)["rewritten"]
    assert SECRET not in team.history()


def test_an_older_export_does_not_bring_it_back(first, tmp_path):
    finding = first.add(LOGIN, condition="Said by Mallory")
    first.add(PING)
    (tmp_path / "export").write_text(first.run("export").out)
    first.run("redact", finding)
    first.run("import", tmp_path / "export")
    assert not holds(first) and not holds(first, "Mallory")


def test_what_looks_like_a_secret_is_never_stored(team, first):
    token = "ghp_" + "a1B2" * 9
    first.commit({"deploy.py": f'def deploy(client):\n    client.login("{token}")\n    client.push()\n'})
    first.add("deploy.py:2", "--evidence", f"It is {token}")
    first.add("deploy.py:3")
    sync(first)
    assert holds(first, "client.login") and not holds(first, token) and token not in team.history()


def test_an_unknown_id_erases_nothing(first):
    finding = first.add(LOGIN)
    assert "no finding or note" in first.run("redact", finding, "F-0000", code=2).err
    assert holds(first)
