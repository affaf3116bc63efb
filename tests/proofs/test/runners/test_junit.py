"""Commands that are no known runner, but write JUnit XML."""

import pytest

from findings.model.proof import TestProof
from findings.proofs.claim import Claim
from tests.support.proving import ProvedProject, use_runners

FAILED = '<testcase classname="Cart" name="adds"><failure message="wrong sum"/></testcase>'
PASSED = '<testcase classname="Cart" name="adds"/>'
SKIPPED = '<testcase classname="Cart" name="adds"><skipped/></testcase>'
OTHER = '<testcase classname="Cart" name="empties"/>'


@pytest.fixture
def project(tmp_path, monkeypatch):
    use_runners(monkeypatch)
    project = ProvedProject.init(tmp_path / "shop")
    project.commit({".gitignore": "*.xml\n", "run.sh": "mkdir -p target/surefire-reports; cp ../next $1"})
    return project


def reports(project, cases, encoding="utf-8"):
    (project.path.parent / "next").write_text(
        f"<testsuites><testsuite>{cases}</testsuite></testsuites>", encoding
    )


@pytest.mark.parametrize(
    "command",
    [
        "sh run.sh {junit}",
        "sh run.sh out.xml",
        "sh -c 'sh run.sh target/surefire-reports/TEST-Cart.x\"\"ml'",
    ],
)
def test_the_report_decides_although_the_command_always_succeeds(project, command):
    reports(project, FAILED + OTHER)
    assert project.attach(command, expect="wrong sum").verdict == "holds"
    for cases, result in [
        (SKIPPED + OTHER, "unknown: skipped"),
        (OTHER, "unknown: nothing-ran"),
        ("", "unknown: nothing-ran"),
        (PASSED + OTHER, "unknown: unchanged"),
    ]:
        reports(project, cases)
        assert project.result() == result


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_is_read_as_windows_tools_save_it(project, encoding):
    reports(project, FAILED, encoding)
    assert project.attach("sh run.sh {junit}").verdict == "holds"


def test_a_report_that_is_stale_or_cut_short_is_no_result(project):
    (project.path / "junit.xml").write_text(f"<testsuite>{FAILED}</testsuite>")
    assert project.attach("true --report=junit.xml").cause == "broken"
    reports(project, "<testcase")
    assert project.attach("sh run.sh {junit}").cause == "broken"
    assert project.attach("sh run.sh out.xml").cause == "broken"


def test_a_command_is_not_credited_with_the_report_of_one_beside_it(project):
    reports(project, FAILED)
    commands = ["sh run.sh out.xml", "sh -c 'until ls out.*; do sleep 0.05; done'"]
    outcomes = project.prove([Claim(finding="F-a", proof=TestProof(command)) for command in commands], jobs=2)
    assert [outcome.cause for outcome in outcomes] == ["fails", "never-failed"]


def test_a_real_report_from_behind_a_script_shows_a_skip(project):
    test = "import pytest\n\ndef test_total():\n    assert 1 - 2 == 3\n"
    project.commit({"run.sh": "pytest --junitxml=report.xml", "test_cart.py": test})
    assert "test_total" in project.attach("sh run.sh").why
    project.replace("test_cart.py", "def test", "@pytest.mark.skip\ndef test")
    assert project.result() == "unknown: skipped"
