import json
import subprocess
import sys

import pytest
import yaml

from findings.config.config import Config
from findings.config.loading import parse_config
from tests.support.project import ROOT
from tests.support.proving import require, use_runners

SOURCE = "git+https://git.example.com/tools/findings.git@v1"
GITHUB = [
    ".github/actions/findings/action.yml",
    ".github/workflows/findings.yml",
    ".github/workflows/findings-replies.yml",
]


def init(project, *options, code=0):
    return project.run("init", *options, "--json", code=code)


def test_the_starter_config_changes_nothing_and_is_never_replaced(shop):
    assert init(shop).json["written"] == [".findings/config.yaml"]
    assert parse_config(shop.read(".findings/config.yaml").encode(), "the starter") == Config()
    shop.write({".findings/config.yaml": "default_branch: trunk\n"})
    init(shop, "--ci", "github", "--source", SOURCE, "--force")
    assert shop.read(".findings/config.yaml") == "default_branch: trunk\n"
    assert 'branches: ["trunk"]' in shop.read(".github/workflows/findings.yml")


def test_the_generated_workflows_and_our_own_pass_actionlint(shop, monkeypatch):
    use_runners(monkeypatch)
    require("actionlint")
    init(shop, "--ci", "github", "--source", SOURCE)
    for folder in (shop.path, ROOT):
        workflows = sorted(folder.glob(".github/workflows/*.yml"))
        done = subprocess.run(["actionlint", *workflows], cwd=folder, capture_output=True, text=True)
        assert len(workflows) >= 2 and done.returncode == 0, done.stdout + done.stderr


def test_this_repository_uses_what_init_writes(shop):
    init(shop, "--ci", "github", "--source", ".")
    assert {path: shop.read(path) for path in GITHUB} == {path: (ROOT / path).read_text() for path in GITHUB}


def test_a_job_that_may_write_never_checks_out_the_pull_request(shop):
    init(shop, "--ci", "github", "--source", SOURCE)
    gate, replies = (yaml.safe_load(shop.read(path)) for path in GITHUB[1:])
    assert gate["permissions"] == replies["permissions"] == {}
    assert gate["jobs"]["gate"]["permissions"] == {"contents": "read"}
    assert (
        gate["jobs"]["report"]["steps"][0]["with"]["ref"] == "${{ github.event.repository.default_branch }}"
    )
    assert replies["jobs"]["replies"]["steps"][0]["with"] == gate["jobs"]["report"]["steps"][0]["with"]


def test_an_edited_workflow_is_kept_unless_forced(shop):
    options = ("--ci", "github", "--source", SOURCE)
    init(shop, *options)
    shop.write({GITHUB[1]: "name: Ours\n"})
    kept = init(shop, *options)
    assert kept.json["written"] == [] and "--force" in kept.err and shop.read(GITHUB[1]) == "name: Ours\n"
    assert init(shop, *options, "--force").json["written"] == [GITHUB[1]]


@pytest.mark.parametrize(
    ("remote", "upload"),
    [
        ("git@github.com:acme/shop.git", "v6"),
        ("git@github.com-work:acme/shop.git", "v6"),
        ("https://acme.ghe.com/acme/shop", "v6"),
        ("https://git.example.com/acme/shop", "v3.2.2"),
    ],
)
def test_enterprise_server_gets_the_artifact_actions_that_it_has(shop, remote, upload):
    shop.git("remote", "add", "origin", remote)
    init(shop, "--ci", "github", "--source", SOURCE)
    steps = yaml.safe_load(shop.read(GITHUB[0]))["runs"]["steps"]
    [step] = [each for each in steps if "upload-artifact" in each.get("uses", "")]
    assert step["uses"].endswith(upload) and ("overwrite" in step["with"]) == (upload == "v6")


@pytest.mark.parametrize("forge", ["gitea", "forgejo"])
def test_gitea_and_forgejo_get_workflows_in_their_own_folder(shop, forge):
    written = init(shop, "--ci", forge, "--source", SOURCE).json["written"]
    assert written[1:] == [path.replace("github", forge) for path in GITHUB]
    steps = yaml.safe_load(shop.read(written[2]))["jobs"]["gate"]["steps"]
    assert steps[-1]["uses"] == f"./.{forge}/actions/findings"


def test_only_the_step_that_asks_the_judge_gets_its_key(shop):
    shop.write({".findings/config.yaml": "judge: {tool: claude}"})
    for forge in ("github", "gitlab"):
        init(shop, "--ci", forge, "--source", SOURCE)
    steps = yaml.safe_load(shop.read(GITHUB[0]))["runs"]["steps"]
    [step] = [each for each in steps if "judge-key" in str(each)]
    assert list(step["env"]) == ["ANTHROPIC_API_KEY"] and step["run"].startswith("findings judge")
    jobs = yaml.safe_load(shop.read(GITHUB[1]))["jobs"]
    assert [name for name, job in jobs.items() if "secrets.ANTHROPIC_API_KEY" in str(job)] == ["report"]
    assert '\n      [ -z "$merge_request" ] || findings judge' in shop.read(".gitlab/findings.yml")


def test_with_the_generated_config_a_branch_that_adds_eval_fails(shop):
    init(shop, "--ci", "github", "--source", SOURCE)
    shop.commit()
    shop.git("switch", "-qc", "topic")
    shop.commit({"other.py": "value = eval(text)\n", ".findings/config.yaml": "scan: {exclude: [other.py]}"})
    shop.run("scan", "--base", "main")
    result = shop.run("revalidate", "--base", "main", "--changed", "--json", code=1).json
    assert [each["location"]["path"] for each in result["findings"] if each["id"] in result["failing"]] == [
        "other.py"
    ]


def test_without_an_address_the_jobs_install_a_wheel_from_the_repository(shop, tmp_path):
    source = init(shop, "--ci", "gitlab").json["source"]
    if not source.endswith(".whl"):
        pytest.skip("this checkout has an origin, from which the jobs install")
    assert json.dumps(source) in shop.read(".gitlab/findings.yml")
    target = tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", target, source], cwd=shop.path, check=True, capture_output=True)
    assert (target / "bin" / "findings").exists()
    # The current folder comes first on the path, so this runs the installed copy.
    scan = [sys.executable, "-m", "findings", "-C", shop.path, "scan", "--json"]
    found = json.loads(subprocess.run(scan, cwd=target, check=True, capture_output=True).stdout)["findings"]
    assert "python-eval" in [each["proof"]["rule"] for each in found]


def test_the_install_step_gives_python_its_library_folder(shop, tmp_path):
    """The stand-in for Python starts only with that folder, as on a self-hosted runner."""
    init(shop, "--ci", "github", "--source", SOURCE)
    [step] = [
        each for each in yaml.safe_load(shop.read(GITHUB[0]))["runs"]["steps"] if each.get("id") == "install"
    ]
    python = tmp_path / "python" / "bin" / "python"
    python.parent.mkdir(parents=True)
    python.write_text(
        f'#!/bin/sh\n[ "$LD_LIBRARY_PATH" = {tmp_path}/python/lib ] || exit 127\n'
        '[ "$1" = -I ] || exec echo "$@"\n'
        'mkdir -p "$4/bin" && cp "$0" "$4/bin/pip" && cp "$0" "$4/bin/findings"\n'
    )
    python.chmod(0o755)
    variables = {
        "PYTHON": python,
        "SOURCE": SOURCE,
        "RUNNER_TEMP": tmp_path,
        "GITHUB_PATH": tmp_path / "path",
    }
    subprocess.run(["bash", "-ec", step["run"]], env=variables, check=True, capture_output=True)
    command = [f"{(tmp_path / 'path').read_text().strip()}/findings", "two words"]
    assert subprocess.run(command, env={}, capture_output=True, text=True).stdout == "two words\n"


OWN_JOB = "unit: {stage: check, script: [make]}\nstages: [build, check]\n"
INCLUDE = "include: [{local: .gitlab/findings.yml}]\n"
FOR_MERGE_REQUESTS = "unit: {script: [make], rules: [{if: $CI_MERGE_REQUEST_IID}]}\n"


@pytest.mark.parametrize(
    ("files", "stage", "has_rules"),
    [
        ({".gitlab-ci.yml": OWN_JOB}, "check", False),
        ({".gitlab-ci.yml": "include: /ci/own.yml\n", "ci/own.yml": OWN_JOB}, "check", False),
        ({".gitlab-ci.yml": "include: [{project: acme/ci, file: all.yml}]\n"}, ".post", False),
        ({".gitlab-ci.yml": "unit: {script: [!reference [.a, b]]}\nstages: [test, ship]\n"}, "test", False),
        ({".gitlab-ci.yml": FOR_MERGE_REQUESTS}, "test", True),
        ({".gitlab-ci.yml": "workflow: {rules: [{if: $CI_MERGE_REQUEST_IID}]}\n"}, "test", False),
    ],
)
def test_the_gitlab_jobs_join_the_projects_pipeline_and_start_none(shop, files, stage, has_rules):
    shop.write(files)
    init(shop, "--ci", "gitlab", "--source", SOURCE)
    jobs = yaml.safe_load(shop.read(".gitlab/findings.yml"))
    assert (jobs[".findings"]["stage"], any("rules" in job for job in jobs.values())) == (stage, has_rules)


def test_the_gitlab_pipeline_passes_gitlab_ci_local(shop, monkeypatch, tmp_path):
    use_runners(monkeypatch)
    require("gitlab-ci-local")
    shop.write({".gitlab-ci.yml": INCLUDE + OWN_JOB})
    init(shop, "--ci", "gitlab", "--source", SOURCE)
    shop.commit()
    variables = ["--variable=CI_PIPELINE_SOURCE=merge_request_event", "--variable=CI_MERGE_REQUEST_IID=7"]
    command = ["gitlab-ci-local", "--list-csv", f"--home={tmp_path}", *variables]
    done = subprocess.run(command, cwd=shop.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    listed = {line.partition(";")[0] for line in done.stdout.splitlines()}
    assert {"findings-replies", "findings-gate", "findings-report"} <= listed


def test_an_existing_gitlab_pipeline_is_left_alone(shop):
    shop.write({".gitlab-ci.yml": "build: {script: [make]}\n"})
    assert "local: .gitlab/findings.yml" in init(shop, "--ci", "gitlab", "--source", SOURCE).err
    assert shop.read(".gitlab-ci.yml") == "build: {script: [make]}\n"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--ci", "jenkins"), "github, gitlab"),
        (("--force",), "--ci"),
        (("--ci", "github", "--source", "https://me:secret@example.com/x.whl"), "credentials"),
        (("--ci", "github", "--source", "https://example.com/${{github.token}}"), "escaping"),
        (("--ci", "github", "--source", "findings"), "neither a URL nor a path"),
        (("--ci", "github", "--source", "__pycache__"), "git ignores"),
    ],
)
def test_bad_options_write_nothing(shop, options, said):
    shop.write({"__pycache__/findings.whl": b""})
    assert said in init(shop, *options, code=2).err
    assert shop.git("status", "--porcelain") == ""


def test_a_file_in_the_way_stops_it_before_the_first_write(shop):
    shop.commit({".github": "a file\n"})
    assert ".github is in the way" in init(shop, "--ci", "github", "--source", SOURCE, code=2).err
    assert shop.git("status", "--porcelain") == ""
