from tests.support.judges import FIX, JudgedProject


def test_a_judge_is_shown_by_name_and_its_verdicts_are_no_checks_by_a_person(tmp_path):
    project = JudgedProject.init(tmp_path / "site")
    project.use_judge(close="always")
    finding = project.flag()
    project.change(FIX)
    assert project.judge()["effect"] == "closed"
    project.change(("page.py", "html.escape(name.strip())", "name.lower()"))
    project.judge()
    assert project.state(finding) == "reappeared"

    metrics = project.run("metrics", "--json").json
    overall = metrics["overall"]
    assert (overall["recurrence"]["count"], overall["premature_closures"]["count"]) == (1, 0)
    assert overall["revalidation_accuracy"]["checked"]["count"] == 0
    assert [(each["name"], each["overturned"]) for each in metrics["judges"]] == [("judge.py", 0)]
    assert '<th scope="row">judge.py</th>' in project.run("report", "--output", "-").out
