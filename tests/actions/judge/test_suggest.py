"""`suggest` turns a prose finding into a verified rule."""

import pytest

FETCH = """
    def load(session, url):
        return session.fetch(url, verify=False)


    def ping(client):
        client.fetch("/ping", verify=False)
"""
GOOD = "id: unverified-fetch\nrule:\n  pattern: $S.fetch($$$, verify=False)"


def drafting(*rules, fixed="s.fetch(u)"):
    """A judge that gives the next draft each time that one is turned down."""
    examples = {"matching_example": "s.fetch(u, verify=False)", "fixed_example": fixed}
    return (
        f"rule = {rules!r}[min(request['prompt'].count('## An earlier draft'), {len(rules) - 1})]\n"
        f"print(json.dumps(dict(rule=rule, **{examples!r})))"
    )


@pytest.fixture
def finding(project):
    project.commit({"net.py": FETCH})
    return project.add("net.py:2", condition="Certificates are not checked")


def test_a_rule_is_previewed_accepted_and_then_needs_no_model(project, finding):
    project.use_judge(drafting("rule: [", "rule:\n  pattern: print($X)", GOOD))
    preview = project.run("suggest", finding, "--json").json
    assert (preview["rule"], len(preview["turned_down"])) == ("unverified-fetch", 2)
    assert [(each["path"], each["start_line"]) for each in preview["matches"]] == [("net.py", 6)]
    assert "does not match the flagged lines" in project.requests()[-1]["prompt"]
    assert project.git("status", "--porcelain") == ""

    [accepted] = project.findings("suggest", finding, "--accept")
    assert accepted["proof"] == {"kind": "rule", "rule": "unverified-fetch"}
    project.commit()
    project.run("rules", "test", "unverified-fetch")
    project.change(("net.py", "url, verify=False", "url"))
    assert project.state_after_run(finding) == "resolved"
    assert len(project.requests()) == 3


def test_an_example_that_is_indented_with_tabs_is_saved_as_a_block(project, finding):
    project.use_judge(drafting(GOOD, fixed="if u:\n\ts.fetch(u)\n"))
    definition = project.run("suggest", finding, "--json").json["definition"]
    assert "  - |\n    if u:\n        s.fetch(u)\n" in definition


@pytest.mark.parametrize(
    ("script", "said"),
    [
        (drafting("rule:\n  pattern: $S.fetch($$$)"), "also matches its own `fixed_example`"),
        (drafting("rule:\n  kind: no_such_kind"), "does not load"),
        (drafting("rule:\n  pattern: session.fetch(url, verify=False)"), "its own `matching_example`"),
        (drafting(GOOD, fixed=""), "shows nothing"),
    ],
)
def test_a_rule_that_fails_a_check_is_never_accepted(project, finding, script, said):
    project.use_judge(script)
    assert said in project.run("suggest", finding, "--accept", code=2).out
    assert project.show(finding)["proof"]["kind"] == "manual"
    assert not (project.path / ".findings/rules").exists()


def test_a_rule_must_not_match_the_real_fix_and_then_guards_it(project, finding):
    project.change(("net.py", "url, verify=False", "url, verify=True"))
    project.run("review", finding, "--verdict", "gone")
    project.use_judge(drafting("rule:\n  pattern: $S.fetch($$$, verify=$V)", GOOD))
    result = project.run("suggest", finding, "--accept", "--json").json
    assert result["turned_down"] == ["The rule also matches the code after its real fix."]
    project.commit()
    resolved = project.revalidate()[finding]
    assert (resolved["state"], resolved["unguarded"]) == ("resolved", False)
    project.change(("net.py", "url, verify=True", "url.strip(), verify=False"))
    assert project.state_after_run(finding) == "reappeared"
