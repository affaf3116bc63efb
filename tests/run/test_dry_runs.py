"""A dry run gives the result of the real one, and writes nothing."""

import pytest

from tests.support.shop import EVAL, FIX_EVAL, FIX_SAVE, SAVE, apply
from tests.support.team import event_ids

COMMANDS = [
    ("revalidate",),
    ("revalidate", "--base", "main"),
    ("review", "--state", "open", "--verdict", "gone"),
    ("dismiss", "--path", "cart.py", "--reason", "accepted-risk"),
    ("scan",),
]


def essentials(findings):
    return [(each["id"], each["state"], each["why"], each["location"]) for each in findings]


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_a_dry_run_shows_what_the_real_one_does(shop, command):
    shop.add(*EVAL)
    shop.add(*SAVE)
    shop.git("switch", "-qc", "topic")
    apply(shop, FIX_EVAL)
    apply(shop, FIX_SAVE)
    shop.commit({"more.py": "def run(text):\n    exec(text)\n"})
    before = event_ids(shop)
    previewed = shop.findings(*command, "--dry-run")
    assert event_ids(shop) == before
    assert previewed and essentials(previewed) == essentials(shop.findings(*command))
    assert event_ids(shop) != before
