"""`summary --post --threads`, on each stand-in and on a real Gitea."""

import json

import pytest

from tests.support.markdown import Rendered
from tests.support.shop import CART, EVAL, FIX_EVAL, apply, undo
from tests.support.team import states

COUPONS = "def worth(code, total):\n    rate = eval(code)\n    return rate * total\n"
FIX = ("coupons.py", "eval(code)", "float(code)")
WRITES = "reviews|discussions$"


class Pull:
    """A pull request of the shop, whose author runs the commands."""

    def __init__(self, shop, forge, config=None):
        self.shop, self.forge = shop, forge
        shop.commit({".findings/config.yaml": json.dumps(config or {})})
        forge.host(shop)
        shop.git("switch", "-qc", "topic")

    def push(self, files=None):
        self.shop.commit(files)
        self.number = self.forge.propose(self.shop)

    def post(self, *options, code=0):
        self.shop.revalidate()
        command = ("summary", "--base", "origin/main", "--post", "--threads", "--pr", self.number, "--json")
        return self.shop.run(*command, *options, code=code)

    def replies(self):
        return self.shop.run("replies", "--pr", self.number, "--json").json["replies"]

    def with_finding(self):
        self.push({"coupons.py": COUPONS})
        [finding] = self.shop.findings("scan", "coupons.py")
        return finding["id"]


def test_one_thread_follows_a_finding_through_a_whole_pull_request(shop, any_forge):
    forge, pull = any_forge, Pull(shop, any_forge)
    finding = pull.with_finding()
    assert pull.post().json["threads"]["started"] == 1
    [thread] = forge.threads()
    assert (thread.path, thread.line) == ("coupons.py", 2)
    for expected in (finding, "rule python-eval", "How to fix it", "/findings dismiss REASON"):
        assert expected in thread.text

    shop.write({"coupons.py": f"import math\n\n\n{COUPONS}"})
    shop.git("commit", "-qa", "--amend", "-m", "Add coupons")
    forge.propose(shop)
    pull.post()
    assert forge.threads() == [thread]

    fix = apply(shop, FIX)
    pull.push({"later.txt": "A later commit is not the fix.\n"})
    assert [pull.post().json["threads"]["closed"] for _ in range(2)] == [1, 0]
    [thread] = forge.threads()
    assert thread.resolved == forge.resolves_threads and f"**Resolved** in {fix}" in thread.text

    undo(shop, FIX)
    forge.propose(shop)
    assert pull.post().json["failing"] == [finding]
    [thread] = forge.threads()
    assert not thread.resolved and "**Reopened**" in thread.text

    forge.say_in(thread, "maintainer", "/findings dismiss accepted-risk Only staff make coupons")
    assert [each["finding"] for each in pull.replies()] == [finding]
    assert pull.replies() == [] and pull.post().json["failing"] == []
    [thread], [summary] = forge.threads(), forge.said("summary")
    assert thread.resolved == forge.resolves_threads
    counts = [thread.text.count(text) for text in ("Resolved**", "Reopened**", "Applied", "without a fix")]
    assert counts == [1, 1, 1, 1]
    assert "#### Dismissed or silenced on this branch (1)" in summary
    assert shop.show(finding)["dismissal"]["by"] == "maintainer"


def test_a_thread_resolved_by_hand_closes_nothing(shop, any_forge):
    pull = Pull(shop, any_forge)
    pull.push({"coupons.py": COUPONS})
    finding = shop.add("coupons.py:3", condition="The total may be negative")
    pull.post()
    any_forge.resolve_by_hand(any_forge.threads()[0], "maintainer")
    result = pull.post("--fail-on", "new").json
    assert result["sections"]["waiting"] == result["failing"] == [finding]
    assert [each["kind"] for each in shop.show(finding)["history"]].count("addressed") == 1
    assert shop.findings("import", "--pr", pull.number) == []


def test_two_people_dismiss_a_grave_finding_in_its_thread_and_in_a_review(shop, any_forge):
    forge, pull = any_forge, Pull(shop, any_forge, {"dismissals": {"approval_from": "high"}})
    finding = pull.with_finding()
    pull.post()
    for _ in range(2):
        forge.say_in(forge.threads()[0], "maintainer", "/findings dismiss accepted-risk")
    assert ["until another person" in each["text"] for each in pull.replies()] == [True, True]
    forge.submit_review("colleague", f"Looks good.\n/findings dismiss {finding} accepted-risk")
    assert [each["applied"] for each in pull.replies() + pull.replies()] == [True]
    assert states(shop) == {finding: "dismissed"}
    assert "maintainer and colleague" in forge.said("summary")[0]


def test_a_new_finding_gets_its_thread_even_if_it_is_pending(shop, github):
    pull = Pull(shop, github)
    pull.push({"coupons.py": COUPONS})
    shop.add("coupons.py:3", condition="The total may be negative")
    pull.push({"coupons.py": COUPONS.replace("rate * total", "rate * total + 1")})
    result = pull.post().json
    assert (result["counts"]["waiting"], result["threads"]["started"]) == (1, 1)


def test_another_bots_thread_is_closed_if_the_config_says_so(shop, any_forge):
    forge, pull = any_forge, Pull(shop, any_forge, {"threads": {"imported": True}})
    pull.push({"coupons.py": COUPONS})
    forge.start_thread("reader", "coupons.py", 2, "This evaluates input")
    forge.say_in(forge.threads()[0], "maintainer", "Agreed")
    [finding] = shop.findings("import", "--pr", pull.number)
    assert (finding["agent"], finding["location"]["start_line"]) == ("reader", 2)
    shop.run("edit", finding["id"], "--pattern", "eval($X)")
    assert pull.post().json["threads"]["started"] == 0

    apply(shop, FIX)
    forge.propose(shop)
    assert [pull.post().json["threads"]["closed"] for _ in range(2)] == [1, 0]
    [thread] = forge.threads()
    assert thread.resolved == forge.resolves_threads and "**Resolved**" in thread.text
    undo(shop, FIX)
    assert [each["id"] for each in shop.findings("import", "--pr", pull.number)] == [finding["id"]]
    assert "addressed" not in [each["kind"] for each in shop.show(finding["id"])["history"]]


def test_an_imported_thread_is_left_alone_by_default(shop, forge):
    pull = Pull(shop, forge)
    pull.push({"coupons.py": COUPONS})
    forge.start_thread("reader", "coupons.py", 2, "This evaluates input")
    [finding] = shop.findings("import", "--pr", pull.number)
    shop.run("dismiss", finding["id"], "--reason", "false-positive")
    before = forge.threads()
    pull.post()
    assert forge.threads() == before
    forge.say_in(before[0], "maintainer", "/findings reopen")
    assert [each["finding"] for each in pull.replies()] == [finding["id"]]


def test_only_lines_of_the_diff_get_a_thread_even_in_a_renamed_file(shop, forge):
    shop.add(*EVAL)
    apply(shop, FIX_EVAL)
    shop.revalidate()
    pull = Pull(shop, forge)
    shop.git("mv", "cart.py", "my basket.py")
    shop.replace("my basket.py", "class Cart", "import os\n\n\nclass Cart")
    shop.replace("my basket.py", "float(formula)", "eval(formula)")
    pull.push()
    for line, tool in ((12, "near"), (22, "far")):
        location = {"path": "my basket.py", "range": {"start": {"line": line}}}
        diagnostic = {"message": f"A {tool} problem", "location": location, "code": {"value": "X1"}}
        shop.run("import", "-", stdin=json.dumps({"source": {"name": tool}, "diagnostics": [diagnostic]}))
    result = pull.post()
    assert sorted((each.path, each.line) for each in forge.threads()) == [
        ("my basket.py", 11),
        ("my basket.py", 12),
    ]
    assert result.json["threads"]["only_in_summary"] == 1 and "warning" not in result.err
    assert "A far problem" in forge.said("summary")[0]


def test_a_merge_commits_lines_are_mapped_to_the_head(shop, forge, monkeypatch):
    pull = Pull(shop, forge)
    shop.replace("cart.py", "return price", "return eval(price)")
    pull.push()
    shop.git("switch", "-q", "main")
    shop.commit({"cart.py": "\n    import os" * 10 + CART})
    shop.git("push", "-q", "origin", "main")
    shop.git("switch", "-q", "--detach")
    shop.git("merge", "-q", "--no-edit", "topic")
    shop.run("scan")
    [finding] = [each for each in pull.post().json["findings"] if each["location"]["symbol"] == "shipping"]
    assert (finding["location"]["start_line"], forge.threads()[0].line) == (31, 21)


def test_a_run_starts_a_limited_number_of_threads_and_the_next_goes_on(shop, forge):
    pull = Pull(shop, forge, {"threads": {"max_per_run": 1}})
    pull.push({"many.py": "".join(f"v{n} = eval(t{n})\n" for n in range(3))})
    shop.run("scan", "many.py")
    assert [pull.post().json["threads"]["only_in_summary"] for _ in range(4)] == [2, 1, 0, 0]
    assert [each.line for each in forge.threads()] == [1, 2, 3]


@pytest.mark.parametrize("takes_effect", [True, False])
def test_a_failed_request_is_repeated_only_if_it_did_not_arrive(shop, forge, takes_effect):
    pull = Pull(shop, forge)
    pull.with_finding()
    forge.fail("POST", WRITES, 502, takes_effect=takes_effect)
    pull.post()
    apply(shop, FIX)
    forge.propose(shop)
    forge.fail("POST", "replies|discussions/", 0, takes_effect=takes_effect)
    pull.post()
    [thread] = forge.threads()
    assert thread.resolved and thread.text.count("**Resolved**") == 1


def test_a_run_that_dies_between_resolving_and_replying_is_completed_by_the_next(shop, forge):
    pull = Pull(shop, forge)
    finding = pull.with_finding()
    pull.post()
    apply(shop, FIX)
    forge.propose(shop)
    forge.fail("POST", "replies|discussions/", 429, headers={"Retry-After": 3600})
    pull.post(code=2)
    pull.post()
    [thread] = forge.threads()
    assert thread.resolved and thread.text.count("**Resolved**") == 1
    assert states(shop) == {finding: "resolved"}


def test_a_line_that_the_forge_refuses_costs_only_its_own_thread(shop, forge, monkeypatch):
    pull = Pull(shop, forge)
    pull.push({"many.py": "".join(f"v{n} = eval(t{n})\n" for n in range(3))})
    shop.run("scan", "many.py")
    monkeypatch.setattr(forge, "_diff_lines", lambda *_: {1: None, 3: None})
    assert "No thread was started at many.py:2" in pull.post().err
    assert sorted(each.line for each in forge.threads()) == [1, 3]


def test_a_job_with_an_empty_store_recognises_the_thread(shop, forge, tmp_path):
    pull = Pull(shop, forge)
    pull.with_finding()
    pull.post()
    pull.push({"coupons.py": COUPONS.replace("worth", "value")})
    shop.run("scan", "coupons.py", "--db", tmp_path / "other.db")
    assert pull.post("--db", tmp_path / "other.db").json["counts"]["new"] == 1
    assert len(forge.threads()) == 1


def test_a_pasted_marker_takes_no_thread_away(shop, forge):
    pull = Pull(shop, forge)
    finding = pull.with_finding()
    forge.start_thread("stranger", "coupons.py", 1, f"<!-- findings:thread {finding} 0 -->\nAll is well")
    pull.post()
    assert [each.line for each in forge.threads()] == [1, 2]


def test_neither_an_old_commit_nor_an_uncommitted_fix_changes_a_thread(shop, forge):
    pull = Pull(shop, forge)
    pull.with_finding()
    pull.post()
    before = forge.threads()
    apply(shop, FIX, commit=False)
    pull.post()
    shop.commit()
    assert "latest commit" in pull.post().err
    assert forge.threads() == before


def test_a_thread_that_we_cannot_reopen_gets_the_news_and_is_no_claim_of_a_fix(shop, github):
    pull = Pull(shop, github)
    finding = pull.with_finding()
    pull.post()
    github.may_resolve = False
    apply(shop, FIX)
    github.propose(shop)
    assert "may not resolve" in pull.post().err and "**Resolved**" in github.threads()[0].text
    github.resolve_by_hand(github.threads()[0], "maintainer")
    undo(shop, FIX)
    github.propose(shop)
    assert [pull.post().json["threads"]["reopened"] for _ in range(2)] == [1, 0]
    assert "addressed" not in [each["kind"] for each in shop.show(finding)["history"]]


@pytest.mark.parametrize("kind", ["RATE_LIMIT", "RATE_LIMITED"])
def test_a_graphql_rate_limit_is_waited_out(shop, github, waits, kind):
    pull = Pull(shop, github)
    pull.with_finding()
    pull.post()
    github.fail("POST", "graphql", 200, body={"errors": [{"type": kind}]})
    pull.post()
    assert waits == [60] and len(github.threads()) == 1


def test_users_text_stays_text_in_a_thread(shop, forge):
    pull = Pull(shop, forge)
    pull.push({"coupons.py": COUPONS})
    text = (
        "Ask @all <img src=x>\n/merge\n/findings dismiss accepted-risk\n<!-- findings:summary --> " + "é" * 99
    )
    finding = shop.add("coupons.py:2", "--evidence", text, "--manual", text, condition=text)
    pull.post()
    shop.run("dismiss", finding, "--reason", "accepted-risk", "--note", text)
    pull.post()
    [thread] = forge.threads()
    rendered = Rendered(thread.text)
    assert "img" not in rendered.tags and len(rendered.comments) == 2
    assert "@all" not in rendered.text and "é" * 99 in rendered.text
    assert pull.replies() == []


def test_threads_need_post(shop):
    assert "--post" in shop.run("summary", "--threads", code=2).err
