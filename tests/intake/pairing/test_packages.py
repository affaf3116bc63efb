"""Results about a package or a whole file. The messages are worded as the real tools word them."""

import pytest

from tests.support.scanners import imported, result, sarif
from tests.support.team import states

AT_START = {"startColumn": 1, "endLine": 1, "endColumn": 1}
WORDINGS = {
    "trivy": "Package: {}\nInstalled Version: {}\nVulnerability ADV-1\nSeverity: HIGH\nFixed Version: ",
    "grype": "A high vulnerability in python package: {}, version {} was found at: /deps.lock",
    "osv-scanner": "Package '{}@{}' is vulnerable to 'ADV-1'.",
    "another": "{} {} is vulnerable",
}


def advisory(package, version="1.0", path="deps.lock", tool="trivy", **more):
    return result(path, 1, "ADV-1", WORDINGS[tool].format(package, version), AT_START, **more)


def take(project, *results, options=("--scope", "."), **run):
    return imported(project, sarif(*results, **run), *options)


@pytest.mark.parametrize("tool", WORDINGS)
def test_a_package_keeps_its_finding_and_its_dismissal_to_itself(project, tool):
    def scan(**packages):
        project.commit({"deps.lock": "".join(f"{name}=={version}\n" for name, version in packages.items())})
        vulnerable = [
            advisory(name, version, tool=tool) for name, version in packages.items() if version < "9"
        ]
        answer = take(project, *vulnerable)
        assert take(project, *vulnerable)["batch"] is None
        return answer["created"]

    alpha, beta = scan(alpha="1.0", beta="2.0")
    project.run("dismiss", alpha, "--reason", "accepted-risk")
    assert scan(aardvark="9.0", beta="2.1", alpha="1.0") == []
    [delta] = scan(delta="3.0", alpha="9.1", beta="2.1")
    assert states(project) == {alpha: "dismissed", beta: "open", delta: "open"}
    assert scan(delta="3.0", beta="9.0") == []
    assert (states(project)[beta], states(project)[delta]) == ("resolved", "open")
    assert scan(beta="2.0") == [] and states(project)[beta] == "reappeared"


def test_two_versions_of_one_package_are_two_findings(project):
    project.commit({"deps.lock": "alpha 1.0\nalpha 2.0\n"})
    old, new = take(project, advisory("alpha", "1.0"), advisory("alpha", "2.0"))["created"]
    project.commit({"deps.lock": "alpha 2.0\n"})
    take(project, advisory("alpha", "2.0"))
    assert states(project) == {old: "resolved", new: "open"}


def test_an_images_results_resolve_only_by_a_report_on_that_image(project):
    project.commit({"Dockerfile": "FROM debian\n"})
    system, library = advisory("libfoo", path="library/shop"), advisory("x", path="usr/lib/x/METADATA")
    first, second = take(project, system, library)["created"]
    [other] = take(project, advisory("libbar", path="library/other"))["created"]
    take(project)
    assert set(states(project).values()) == {"open"}
    take(project, system)
    assert states(project) == {first: "open", second: "resolved", other: "open"}


def test_a_clean_report_resolves_the_findings_of_the_image_that_it_names(project):
    project.commit({"Dockerfile": "FROM debian\n"})
    [finding] = take(project, advisory("a", path="shop"), properties={"imageName": "shop:1"})["created"]
    [other] = take(project, advisory("a", path="mail"), properties={"imageName": "mail:1"})["created"]
    take(project)
    assert states(project) == {finding: "open", other: "open"}
    take(project, properties={"imageName": "shop:2"})
    assert states(project) == {finding: "resolved", other: "open"}


def test_a_file_inside_an_image_is_not_taken_for_one_of_the_repository_by_its_tail(project):
    project.commit({"app/package.json": "{}\n"})
    message = (
        "A low vulnerability in npm package: a, version 1 was found in image mail:1 at: /app/package.json"
    )
    [finding] = take(project, result("mail/app/package.json", 1, "ADV-1", message, AT_START))["findings"]
    assert (finding["location"], finding["proof"]["target"]) == (None, "mail/app/package.json")


def test_a_secret_in_the_history_stays_one_finding_after_it_leaves_the_file(project):
    message = f"api-key has detected secret for file a.py at commit {'1a' * 20}."
    secret = result("a.py", 1, "api-key", message, {"snippet": {"text": "abc123"}})
    project.commit({"a.py": "KEY = 'abc123'\n"})
    [finding] = take(project, secret)["created"]
    for files in ({"a.py": "import os\n"}, {"a.py": None}):
        project.commit(files)
        take(project, secret)
        assert states(project) == {finding: "open"}


def test_a_result_about_the_whole_file_survives_a_new_first_line_and_is_fixed_by_one(project):
    project.commit({"a.py": "import os\n"})
    lacking = "a.py:1:0: C0114: Missing module docstring (missing-module-docstring)"
    [finding] = imported(project, lacking)["created"]
    project.commit({"a.py": "import abc\nimport os\n"})
    assert imported(project, lacking)["created"] == []
    project.commit({"a.py": '"""A."""\nimport abc\nimport os\n'})
    imported(project, "Your code has been rated at 10.00/10", "--scope", ".")
    assert states(project) == {finding: "resolved"}


def test_severity_and_message_follow_the_scanner_until_a_person_edits_them(project):
    def said(text, level):
        [found] = take(project, result("deps.lock", 1, "ADV-1", text, level=level))["findings"]
        return found

    project.commit({"deps.lock": "alpha==1.0\n"})
    finding = said("alpha is vulnerable, no fix yet", "note")["id"]
    project.run("dismiss", finding, "--reason", "accepted-risk")
    found = said("alpha is vulnerable, fixed in 1.1", "error")
    assert (found["id"], found["severity"], found["dismissal"]["stale"]) == (finding, "high", True)
    assert found["condition"].endswith("fixed in 1.1")
    assert any("severity to high" in each["text"] for each in project.show(finding)["history"])
    project.run("edit", finding, "--severity", "info", "--condition", "Only the tests use alpha")
    found = said("alpha is vulnerable, fixed in 1.2", "warning")
    assert (found["id"], found["severity"], found["condition"]) == (
        finding,
        "info",
        "Only the tests use alpha",
    )
