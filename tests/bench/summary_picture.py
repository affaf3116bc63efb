"""Plays a pull request through the real commands, and photographs its summary.

python -m tests.bench.summary_picture docs/images/summary.png

The machine needs a font with emoji.
"""

import os
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.browser import launch
from tests.support.markdown import to_html
from tests.support.project import Project
from tests.support.shop import FILES, FIX_EVAL, FIX_SAVE, FIX_SHIPPING, SAVE, SHIPPING, apply, undo

STYLE = """<meta charset="utf-8"><style>
body { font: 14px/1.5 sans-serif; color: #1f2328; margin: 16px }
table { border-collapse: collapse; width: 100% } td, th { border: 1px solid #d1d9e0; padding: 6px 13px }
code { background: #eff1f3; border-radius: 4px; padding: 1px 4px; white-space: nowrap } a { color: #0969da }
h4 { margin: 16px 0 8px } details { margin-top: 10px }
</style>"""
RATES = "import requests\n\n\ndef rates(url):\n    return requests.get(url).json()\n"


def pull_request(shop):
    shop.commit(FILES)
    shop.add("cart.py:8", "--rule", "python-eval", condition="A coupon's formula is run as code")
    shop.add(*SAVE, condition="Rows are stored without validation")
    shop.add(*SHIPPING, condition="Express shipping is cheaper than standard")
    shop.add("cart.py:3", "--severity", "low", condition="Callers can change `items` behind the cart's back")
    apply(shop, FIX_EVAL)
    shop.revalidate()
    shop.git("switch", "-q", "-c", "topic")
    undo(shop, FIX_EVAL)
    shop.git("commit", "-q", "--amend", "-m", "Allow formulas in coupons")
    apply(shop, FIX_SAVE)
    shop.git("commit", "-q", "--amend", "-m", "Check rows before saving")
    apply(shop, FIX_SHIPPING)
    shop.commit({"rates.py": RATES})
    shop.run("scan")
    shop.revalidate("--base", "main")
    return shop.run("summary", "--base", "main").out


def main(picture, folder):
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "maintainer", f"GIT_{role}_EMAIL": "maintainer@example.com"}
    os.environ["GIT_CONFIG_GLOBAL"] = os.devnull
    summary = pull_request(Project.init(folder / "shop"))
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 900, "height": 200})
        page.set_content(STYLE + to_html(summary))
        page.screenshot(path=picture, full_page=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
