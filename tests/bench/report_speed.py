"""Times `metrics`, `report` and the report's page on many findings.

python -m tests.bench.report_speed [FINDINGS]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.browser import launch
from tests.support.project import FINDINGS, Project

PER_FILE = 20
FIXED_SHARE = 0.2

# Each action is timed up to the end of the layout that it causes.
TIMED = """(script) => {
    const start = performance.now();
    const search = document.getElementById("search");
    if (script.click) document.querySelector(script.click).click();
    else { search.value = script.search; search.dispatchEvent(new Event("input", { bubbles: true })); }
    document.body.offsetHeight;
    return performance.now() - start;
}"""


def module(file, parser):
    return "\n\n".join(
        f"def read_{file}_{at}(text):\n    limit = {file * PER_FILE + at}\n"
        f"    value = {parser}(text)\n    return min(value, limit)\n"
        for at in range(PER_FILE)
    )


def build(folder, count):
    project, files = Project.init(folder), range(count // PER_FILE)
    project.commit({f"m{file}.py": module(file, "eval") for file in files})
    drafts = (
        {
            "condition": f"The text that read_{file}_{at} gets is evaluated as code",
            "agent": f"bot-{at % 4}",
            "location": {"path": f"m{file}.py", "start_line": 6 * at + 3},
            "proof": {"kind": "rule", "rule": "python-eval"},
        }
        for file in files
        for at in range(PER_FILE)
    )
    project.run("import", "-", stdin="\n".join(map(json.dumps, drafts)))
    project.commit({f"m{file}.py": module(file, "float") for file in files[: int(len(files) * FIXED_SHARE)]})
    project.revalidate()


def time_command(folder, *arguments):
    start = time.perf_counter()
    subprocess.run([*FINDINGS, *arguments], cwd=folder, check=True, capture_output=True)
    print(f"findings {arguments[0]}: {time.perf_counter() - start:.2f} s")


def time_page(file):
    print(f"page size: {file.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.goto(file.as_uri())
        loaded = page.evaluate("performance.getEntriesByType('navigation')[0].domComplete")
        print(f"load: {loaded:.0f} ms ({page.get_by_role('status').inner_text()})")
        for name, action in (
            ("first search", {"search": "read_7"}),
            ("later search", {"search": "read_42_1 evaluated"}),
            ("opening a finding", {"click": ".finding button"}),
        ):
            print(f"{name}: {page.evaluate(TIMED, action):.0f} ms")


if __name__ == "__main__":
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "maintainer", f"GIT_{role}_EMAIL": "maintainer@example.com"}
    with tempfile.TemporaryDirectory() as scratch:
        build(scratch, int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
        time_command(scratch, "metrics", "--by", "agent")
        time_command(scratch, "report", "--output", "report.html")
        time_page(Path(scratch, "report.html"))
