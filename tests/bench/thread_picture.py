"""Plays a pull request on a real Gitea, and photographs the thread of its finding.

python -m tests.bench.thread_picture docs/images/thread.png

The machine needs a font with emoji.
"""

import os
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.browser import launch
from tests.support.gitea import Gitea, running
from tests.support.project import Project
from tests.support.shop import FILES

COUPONS = "def worth(code, total):\n    rate = eval(code)\n    return rate * total\n"


def pull_request(shop, gitea):
    shop.commit(FILES)
    gitea.host(shop)
    shop.git("switch", "-qc", "topic")
    for code in (COUPONS, COUPONS.replace("eval", "float")):
        shop.commit({"coupons.py": code})
        number = gitea.propose(shop)
        shop.run("scan", "coupons.py")
        shop.revalidate()
        shop.run("summary", "--base", "origin/main", "--post", "--threads", "--pr", number)


def main(picture, folder):
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "maintainer", f"GIT_{role}_EMAIL": "maintainer@example.com"}
    with running(folder) as server, sync_playwright() as playwright:
        gitea = Gitea(server)
        os.environ |= gitea.environment | {gitea.token_variable: gitea.token, "GIT_CONFIG_GLOBAL": os.devnull}
        pull_request(Project.init(folder / "shop"), gitea)
        server.ask("PATCH", gitea.api, {"private": False})
        page = launch(playwright).new_page(viewport={"width": 1280, "height": 1600})
        page.goto(f"{gitea.repository}/pulls/1")
        page.locator(".conversation-holder").screenshot(path=picture)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
