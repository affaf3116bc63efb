import subprocess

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
    ],
)
def test_bad_options_write_nothing(shop, options, said):
    assert said in init(shop, *options, code=2).err
    assert shop.git("status", "--porcelain") == ""


def test_a_file_in_the_way_stops_it_before_the_first_write(shop):
    shop.commit({".github": "a file\n"})
    assert ".github is in the way" in init(shop, "--ci", "github", "--source", SOURCE, code=2).err
    assert shop.git("status", "--porcelain") == ""
