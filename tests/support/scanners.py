"""Real scanners, each with a file that has one problem for it, and reports written by hand."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

PYTHON_CODE = """
    def discount(formula, total):
        label = "größe 😀"; amount = eval(formula)
        return min(amount, total), label


    def untouched(text):
        return eval(text.strip())
"""
JAVASCRIPT_CODE = """
    export function discount(formula, total) {
      const label = "größe 😀"; const amount = eval(formula);
      return [Math.min(amount, total), label];
    }

    export function untouched(text) {
      return eval(text.trim());
    }
"""
SEMGREP_RULES = """
    rules:
      - {id: no-eval, pattern: eval(...), message: Input reaches eval, languages: [python], severity: ERROR}
"""
ESLINT_CONFIG = 'export default [{rules: {"no-eval": "error"}}];\n'


@dataclass(frozen=True)
class Scanner:
    name: str
    arguments: str
    file: str
    code: str
    silencer: str
    settings: dict

    @property
    def command(self):
        beside_python = str(Path(sys.executable).parent)
        program = shutil.which(self.name, path=beside_python) or shutil.which(self.name)
        if program is None:
            pytest.skip(f"{self.name} is not installed; .ci/install-scanners does that")
        formatter = Path(program).resolve().parents[2] / "@microsoft/eslint-formatter-sarif/sarif.js"
        return [program, *self.arguments.replace("{formatter}", str(formatter)).split()]

    def with_format(self, name):
        return replace(self, arguments=self.arguments.replace("sarif", name))

    def report(self, project, folder="."):
        done = subprocess.run(self.command, cwd=project.path / folder, capture_output=True)
        assert done.stdout, done.stderr
        return done.stdout


RUFF = Scanner(
    "ruff",
    "check --isolated --no-cache --select S307 --output-format sarif .",
    "my shop/größe.py",
    PYTHON_CODE,
    "  # noqa: S307",
    {},
)
SCANNERS = {
    "ruff": RUFF,
    "ruff-rdjson": Scanner(
        "ruff", RUFF.arguments.replace("sarif", "rdjson"), RUFF.file, PYTHON_CODE, RUFF.silencer, {}
    ),
    "bandit": Scanner("bandit", "-q -r -t B307 -f sarif .", RUFF.file, PYTHON_CODE, "  # nosec", {}),
    "semgrep": Scanner(
        "semgrep",
        "scan -q --config semgrep.yml --sarif --metrics off --disable-version-check .",
        RUFF.file,
        PYTHON_CODE,
        "  # nosemgrep",
        {"semgrep.yml": SEMGREP_RULES},
    ),
    "eslint": Scanner(
        "eslint",
        "--format {formatter} .",
        "my shop/größe.js",
        JAVASCRIPT_CODE,
        " // eslint-disable-line no-eval",
        {"eslint.config.mjs": ESLINT_CONFIG},
    ),
}


def result(path, line, rule="E1", text="Input reaches eval", region=(), **more):
    place = {"artifactLocation": {"uri": path}, "region": {"startLine": line, **dict(region)}}
    return {"ruleId": rule, "message": {"text": text}, "locations": [{"physicalLocation": place}], **more}


def sarif(*results, rules=(), **run):
    tool = {"driver": {"name": "lint", "rules": list(rules)}}
    return json.dumps({"version": "2.1.0", "runs": [{"tool": tool, "results": list(results), **run}]})


def imported(project, report, *options):
    return project.run("import", "-", "--json", *options, stdin=report).json


def states_by_line(project):
    """Of the findings that have a place."""
    findings = project.findings("list", "--all")
    return {each["location"]["start_line"]: each["state"] for each in findings if each["location"]}
