import os
import re
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from findings.config.config import Config
from findings.config.loading import parse_config
from tests.support.project import ROOT, Project

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def test_the_first_ten_minutes_run_as_they_stand(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = "".join(blocks("docs/getting-started.md", "sh"))
    done = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Moved from cart.py") == 2
    assert "open -> resolved" in done.stdout and "open -> pending-revalidation" in done.stdout
    assert done.stdout.endswith("The gate failed.\n")
    assert [each["state"] for each in Project(tmp_path).findings("list")] == ["reappeared"] * 2


def test_the_python_example_runs(shop, monkeypatch, capsys):
    monkeypatch.chdir(shop.path)
    exec(blocks("docs/python-api.md", "python")[0], {})
    assert "open cart.py:8" in capsys.readouterr().out


def test_ci_runs_the_test_command_of_the_readme():
    command = blocks("README.md", "sh")[-1].strip().rpartition("&& ")[2]
    assert command.startswith("pytest") and command in (ROOT / ".ci/run").read_text().splitlines()


def test_the_config_reference_gives_every_key_with_its_default():
    [reference, *_] = blocks("docs/config.md", "yaml")
    assert parse_config(reference.encode(), "the reference") == Config()
    for section, values in msgspec.to_builtins(Config()).items():
        for key in (section, *(values if isinstance(values, dict) else ())):
            assert re.search(rf"^ *{key}:", reference, re.MULTILINE), key


def test_the_examples_of_config_are_valid():
    examples = [
        text for page in PAGES for text in blocks(page, "yaml") if text.startswith("# .findings/config")
    ]
    assert len(examples) >= 4
    for text in examples:
        assert parse_config(text.encode(), "the example") != Config()


def test_the_native_example_imports(shop):
    [example] = [text for text in blocks("docs/import-formats.md", "yaml") if text.startswith("- condition")]
    located, unplaced = shop.findings("import", "-", stdin=example)
    assert (located["location"]["start_line"], unplaced["location"]) == (8, None)


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        file = page.parent / target if target else page
        assert file.exists(), target
        assert not heading or heading in headings(file), heading
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text()
