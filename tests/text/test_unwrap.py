import pytest

from findings.text.unwrap import headline, statement

SAID = "`render` puts `<b>` around the title without escaping it."

WRAPPED = {
    "labels": f"_⚠️ Potential issue_ | _🟠 Major_\n\n{SAID}",
    "label in front": f"**logic:** {SAID}",
    "severity line": f"**Severity: High**\r\n\r\n{SAID}\r\n",
    "badge": f"![high](https://example.com/high.svg)\n\n{SAID}",
    "small badge": f"<sub><sub>![P1 Badge](https://example.com/p1)</sub></sub> {SAID}",
    "suggestion": f"{SAID}\n\n```suggestion\nreturn escape(title)\n```\n",
    "longer fence": f"{SAID}\n````diff\n```\n- old\n```\n````",
    "open fence": f"{SAID}\n~~~\nreturn escape(title)",
    "nested folds": f"{SAID}\n<details><summary>More</summary><details>a</details>b</details>",
    "all folded": f"<details open>\n\n{SAID}\n</details>",
    "prompt": f"{SAID}\n\n### 🤖 Prompt for AI Agents\nIn page.py, fix the title.",
    "hidden": f"<!-- fingerprint: 1234 -->{SAID}<!-- end",
    "footers": f"{SAID}\n\nUseful? React with 👍 / 👎.\n<a href='https://example.com'>Fix in Editor</a>",
}


@pytest.mark.parametrize("name", WRAPPED)
def test_what_a_bot_wraps_around_its_comment_is_stripped(name):
    assert statement(WRAPPED[name]) == SAID


@pytest.mark.parametrize(
    "text",
    [
        "High load makes the queue overflow",
        "Logic error in `List<int>` when a < b and c > d",
        "Notes are lost",
    ],
)
def test_plain_text_is_kept(text):
    assert statement(text) == text


@pytest.mark.parametrize(
    "comment",
    [
        "_⚠️ Potential issue_ | _🟠 Major_\n\n**Add a timeout.**\n\nThe call can hang.",
        "![high](high-priority.svg)\n\n### Add a timeout.",
    ],
)
def test_the_headline_is_the_first_line_that_the_bot_says_itself(comment):
    assert headline(comment) == "Add a timeout."
