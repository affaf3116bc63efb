"""Plays one case in a repository of its own."""

import json
import shlex
import subprocess
from dataclasses import replace

from tests.support.project import Project
from tests.support.scanners import SCANNERS


def play(case, folder):
    """The finding after the change."""
    project = Project.init(folder)
    project.write({".gitignore": "__pycache__/\n.pytest_cache/\n", **case.before})
    if not case.proof.startswith("--"):
        return _play_with_scanner(case, project)
    project.commit()
    [finding] = project.findings("add", case.place, "--condition", "It is unsafe", *shlex.split(case.proof))
    assert finding["state"] == "open", finding["why"]
    project.commit(case.after)
    return project.revalidate()[finding["id"]]


def _play_with_scanner(case, project):
    tool, rule = case.proof.split(" ", 1)
    arguments, settings = _set_up(tool, rule)
    command = replace(SCANNERS[tool], arguments=arguments).command

    def take_report():
        report = subprocess.run(command, cwd=project.path, capture_output=True).stdout
        return project.findings("import", "-", "--scope", ".", stdin=report)

    project.commit(settings)
    [finding] = take_report()
    project.commit(case.after)
    take_report()
    return project.show(finding["id"])


def _set_up(tool, rule):
    """The tool's arguments, and its files. Semgrep's `rule` is a pattern."""
    if tool == "semgrep":
        entry = {"id": "avoid", "pattern": rule, "message": "No", "languages": ["python"], "severity": "INFO"}
        return SCANNERS[tool].arguments, {"semgrep.yml": json.dumps({"rules": [entry]})}
    if tool == "eslint":
        config = f"export default {json.dumps([{'rules': {rule: 'error'}}])};\n"
        return SCANNERS[tool].arguments, {"eslint.config.mjs": config}
    if tool == "bandit":
        return f"-q -r -t {rule} -f sarif .", {}
    return f"check --no-cache --select {rule} --output-format sarif .", {}
