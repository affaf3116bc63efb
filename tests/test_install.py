import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.support.project import ROOT, Project

SOURCES = ("pyproject.toml", "README.md", ".gitignore", "src", "rules")


@pytest.mark.parametrize("route", ["wheel", "git URL"])
def test_an_installed_copy_works_outside_the_checkout_with_its_rules_and_templates(tmp_path, shop, route):
    source = Project.init(tmp_path / "source")
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source.path / name)
    source.commit()
    requirement = f"git+{source.path.as_uri()}"
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    if route == "wheel":
        subprocess.run([*pip, "wheel", *offline, "--wheel-dir", tmp_path, source.path], check=True)
        [requirement] = tmp_path.glob("review_findings-*.whl")
    subprocess.run(
        [*pip, "install", *offline, "--no-compile", "--target", tmp_path / "site", requirement], check=True
    )
    shutil.rmtree(source.path)

    # Without `site`, the editable install of this checkout cannot stand in for the copy.
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    for arguments in (
        ("add", "cart.py:8", "--rule", "python-eval", "--condition", "Input reaches eval"),
        ("report", "--output", tmp_path / "report.html"),
        ("init", "--ci", "gitlab", "--agents"),
    ):
        command = [sys.executable, "-S", tmp_path / "site/bin/findings", *arguments]
        done = subprocess.run(
            command, cwd=shop.path, env=os.environ | {"PYTHONPATH": path}, capture_output=True
        )
        assert done.returncode == 0, done.stderr
    assert "Input reaches eval" in (tmp_path / "report.html").read_text()
