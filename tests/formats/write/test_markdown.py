"""Users' text in a comment, as a Markdown renderer reads it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from findings.formats.write.markdown import code_block, literal, prose
from findings.text.printable import printable
from tests.support.markdown import Rendered
from tests.support.shop import FIX_SAVE, SAVE

ZERO_WIDTH_SPACE = "\u200b"
TRICKS = [
    "@team/security look",
    "a | b \\| c",
    "<img src=x onerror=alert(1)></details>",
    "<!-- findings:summary -->",
    "[click](https://example.com) ![](//example.com/pixel)",
    "**bold** _slanted_ ~~struck~~ &amp;",
    "Fixes #12, !3 and GH-4 :tada:",
    "first\n/merge\n\n# Heading",
    "first\r::error::boom",
    "ends in a backslash\\",
]
PIECES = st.lists(st.sampled_from([*"`*_~[]()<>|\\&#@!$:/ \n-", "a", "1", "<b>", "&lt;", "http://x"])).map(
    "".join
)


def shown(rendered):
    return " ".join(rendered.text.replace(ZERO_WIDTH_SPACE, "").split())


@given(PIECES)
def test_any_text_shows_as_typed_in_one_cell(text):
    rendered = Rendered(f"| head |\n| --- |\n| ({literal(text)}) |")
    assert rendered.tags == ["table", "thead", "tr", "th", "tbody", "tr", "td"]
    assert shown(rendered) == f"head ({printable(' '.join(text.split()))})"


@given(PIECES)
def test_prose_adds_only_code(text):
    assert set(Rendered(f"({prose(text)})").tags) <= {"p", "code"}


@given(PIECES)
def test_a_code_block_shows_as_typed_from_one_line_of_markdown(text):
    markdown = code_block(text)
    assert "\n" not in markdown and "@" not in markdown
    assert (Rendered(markdown).tags, Rendered(markdown).text.rstrip("\n")) == (
        ["pre"],
        printable(text).rstrip("\n"),
    )


@pytest.mark.parametrize("format", ["markdown", "text", "github", "gitlab"])
def test_a_summary_gives_the_whole_condition(shop, format):
    shop.add(*SAVE, condition="The rows are stored " + "again and " * 20 + "never validated")
    assert "never validated" in shop.run("summary", "--format", format).out


def test_a_summary_names_the_dismissals_that_a_finding_resembles(shop):
    old = shop.add("cart.py:8", condition="The formula from the customer reaches eval")
    shop.run("dismiss", old, "--reason", "false-positive", "--note", "Only staff write formulas")
    reworded = "A crafted formula from a customer runs code through eval"
    shop.add("cart.py:8", "--severity", "high", condition=reworded)
    shop.add("cart.py:13", "--new", condition=reworded)
    text = shown(Rendered(shop.run("summary").out))
    assert "Perhaps dismissed before (1)" in text and f"Perhaps the same as {old}" in text
    assert f"Like {old} at cart.py:8, which Developer dismissed as false-positive: Only staff" in text


def test_a_summary_shows_what_made_a_finding_pending(shop):
    shop.add(*SAVE)
    shop.replace(*FIX_SAVE)
    commit = shop.commit(message="Validate the rows")
    text = shown(Rendered(shop.run("summary").out))
    assert f"Changed by Developer in {commit[:7]}: Validate the rows" in text
    assert '+ database.insert_many("cart_items", validated(rows))' in text


def test_backticks_are_set_as_code():
    assert prose("Use `a | b` here") == "Use <code>a &#124; b</code> here"


@pytest.mark.parametrize("command", [("summary",), ("list", "--all", "--format", "markdown")])
def test_no_text_changes_the_structure_or_reaches_anybody(shop, command):
    def render(texts, store):
        for text in texts:
            shop.add(*SAVE, "--new", "--db", store, condition=text)
            dismissed = shop.add(*SAVE, "--new", "--db", store)
            shop.run("dismiss", dismissed, "--reason", "accepted-risk", "--note", text, "--db", store)
        return shop.run(*command, "--db", store).out

    markdown = render(TRICKS, shop.path.parent / "tricks.db")
    tricky, plain = (
        Rendered(markdown),
        Rendered(render(["Plain"] * len(TRICKS), shop.path.parent / "plain.db")),
    )
    assert tricky.tags == plain.tags and not tricky.comments
    assert not re.search(r"^\s*(/|::)", markdown, re.MULTILINE)
    assert not re.search(r"[@#!]\w|GH-\d|://|:tada:", tricky.text)
    assert all(text in shown(tricky) for text in TRICKS if text.isprintable())


def test_an_odd_path_stays_one_link(project):
    path = "odd (copy)/a|b [1].py"
    project.commit({path: "total = 1\n"})
    project.add(f"{path}:1")
    markdown = project.run("list", "--format", "markdown").out
    assert "(odd%20%28copy%29/a%7Cb%20%5B1%5D.py#L1)" in markdown
    assert Rendered(markdown).tags.count("td") == 4 and f"{path}:1" in Rendered(markdown).text
