"""Plays a scripted quarter through the real commands, and photographs its report.

python -m tests.bench.report_picture docs/images/report.png [FOLDER TO KEEP THE REPOSITORY IN]
"""

import os
import random
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.browser import launch
from tests.support.timeline import Timeline

DAYS = 90
REFACTORING_DAY = 50
# The rule, its category and severity, the flagged line, and its fix.
BUGS = [
    ("python-eval", "security", "critical", "eval({0})", "float({0})"),
    (
        "python-request-without-timeout",
        "reliability",
        "medium",
        "requests.get({0})",
        "requests.get({0}, timeout=5)",
    ),
    ("python-unsafe-yaml", "security", "high", "yaml.load({0})", "yaml.safe_load({0})"),
    (None, "validation", "low", "database.insert({0})", "database.insert(validated({0}))"),
]
CONDITIONS = {
    "python-eval": "A request's text is evaluated as code",
    "python-request-without-timeout": "The request can hang for ever",
    "python-unsafe-yaml": "Uploaded YAML can build any object",
    None: "The row is stored without validation",
}
NOUNS = ("cart", "coupon", "invoice", "order", "parcel", "price", "refund", "stock", "tax", "user", "voucher")
VERBS = ("load", "check", "import", "renew", "quote", "sync")


class Story:
    def __init__(self, folder):
        self.team = Timeline.init(folder)
        self.random = random.Random(7)
        self.names = [f"{verb}_{noun}" for noun in NOUNS for verb in VERBS]
        self.random.shuffle(self.names)
        self.package = "shop"
        self.bugs = {}

    def play(self):
        for self.team.day in range(0, DAYS, 2):
            for _ in range(self.random.choice((1, 1, 2)) if self.team.day else 8):
                if self.names:
                    self.report(self.names.pop())
            if self.team.day == REFACTORING_DAY:
                self.team.git("mv", "shop", "store")
                self.package = "store"
                self.team.commit()
            if self.team.day > 4:
                self.work()
        self.team.day = DAYS

    def report(self, name):
        bug = rule, category, severity, flagged, _ = self.random.choices(BUGS, (2, 6, 3, 3))[0]
        self.write(name, flagged)
        proof = ("--rule", rule) if rule else ("--manual", "Is the row validated first?")
        agent = self.random.choice(("lint-bot", "security-bot")) if rule else "review-bot"
        labels = ("--agent", agent, "--category", category, "--severity", severity)
        finding = self.team.add(f"{self.package}/{name}.py:6", *proof, *labels, condition=CONDITIONS[rule])
        self.bugs[finding] = name, bug

    def work(self):
        run, chance = self.team.run, self.random.random
        for finding, now in sorted(self.team.revalidate().items(), key=lambda each: self.bugs[each[0]][0]):
            name, (rule, _, _, flagged, fix) = self.bugs[finding]
            shaky = rule == "python-request-without-timeout"
            if now["state"] == "pending-revalidation" and chance() < 0.15:
                run("review", finding, "--verdict", "gone")
            elif now["state"] == "resolved" and rule and chance() < 0.012:
                self.write(name, flagged)
            elif now["state"] == "resolved" and shaky and chance() < 0.025:
                run("reopen", finding, "--note", "The retry loop around it still waits for ever")
            elif now["state"] in ("open", "reappeared") and chance() < 0.09:
                self.write(name, fix)
            elif now["state"] == "open" and chance() < (0.01 if rule else 0.06):
                reason = self.random.choice(("false-positive", "missing-context", "accepted-risk"))
                run("dismiss", finding, "--reason", reason)
        self.team.revalidate()
        if self.team.day % 14 == 0:
            run("review", "--audit", 1, "--rule", "python-eval", stdin="gone\n\n")

    def write(self, name, call):
        verb, noun = name.split("_")
        source = f"""
            import requests, yaml


            def {name}(request, database):
                {noun} = request.form["{noun}"]
                result = {call.format(noun)}
                database.log("{verb}", {noun}, result)
                return result
        """
        self.team.commit({f"{self.package}/{name}.py": source})


def main(picture, folder):
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "maintainer", f"GIT_{role}_EMAIL": "maintainer@example.com"}
    os.environ["GIT_CONFIG_GLOBAL"] = os.devnull
    story = Story(folder / "shop")
    story.play()
    story.team.run("report", "--output", folder / "report.html")
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1200, "height": 1010})
        page.goto((folder / "report.html").as_uri())
        page.screenshot(path=picture)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(sys.argv[2] if len(sys.argv) > 2 else scratch).resolve())
