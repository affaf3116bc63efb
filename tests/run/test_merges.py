"""A run merges two ids for one match, but never two findings that it has only followed to one place."""

from tests.support.team import run


def test_two_findings_whose_code_becomes_one_helper_stay_two(project):
    body = "    amount = eval(decode(formula, order.charset), order.names)\n    return amount\n"
    call = "    return compute(order, formula)\n"
    headers = [f"def {name}(order, formula):\n" for name in ("refund", "charge", "compute")]
    project.commit({"a.py": headers[0] + body + headers[1] + body})
    dismissed, active = (project.add(f"a.py:{line}", "--pattern", "eval($$$)") for line in (2, 5))
    project.run("dismiss", dismissed, "--reason", "false-positive")
    project.commit({"a.py": headers[0] + call + headers[1] + call + headers[2] + body})
    for _ in range(2):
        assert run(project) == {dismissed: "dismissed", active: "open"}
    assert {each["location"]["start_line"] for each in project.findings("list", "--all")} == {6}
