"""Photographs the real output of `findings demo`, up to its first `show`.

python -m tests.bench.terminal_picture docs/images/demo.png
"""

import io
import os
import subprocess
import sys

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from tests.support.browser import launch
from tests.support.project import FINDINGS

PAGE = """<body style="margin: 0"><pre style="display: inline-block; margin: 0; padding: 18px 22px;
font: 14px/1.35 'DejaVu Sans Mono', monospace; color: {foreground}; background: {background}">{code}</pre>"""


def demo_as_html():
    coloured = os.environ | {"FORCE_COLOR": "1"}
    output = subprocess.run([*FINDINGS, "demo"], env=coloured, capture_output=True, text=True, check=True)
    text = Text.from_ansi(output.stdout)
    text = text[: text.plain.index("\n\n# The finding's history")]
    console = Console(file=io.StringIO(), record=True, width=120)
    console.print(text, end="")
    return console.export_html(theme=MONOKAI, code_format=PAGE, inline_styles=True)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1200, "height": 800})
        page.set_content(demo_as_html())
        page.locator("pre").screenshot(path=sys.argv[1])
