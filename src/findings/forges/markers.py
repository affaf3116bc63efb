"""The hidden first line of each comment that we write, by which the comment is found again.

Anyone can paste a marker, so a marker counts only in a comment of our own account.
"""

import re

from findings.forges.forge import Comment

SUMMARY = "<!-- findings:summary -->"
THREAD = re.compile(r"<!-- findings:thread (?P<finding>F-\w+) (?P<likeness>\w+) -->")
STATE = re.compile(r"<!-- findings:state (?P<thread>\w+) (?P<state>[\w-]+) -->")
LEFT_RESOLVED = "left-resolved"
"""Stands in for the state of a finding that is active again, in a thread that we could not reopen."""


def thread(finding: str, likeness: str) -> str:
    """`likeness` identifies the finding for a store that knows it under another id."""
    return f"<!-- findings:thread {finding} {likeness} -->"


def state(first: Comment, finding_state: str) -> str:
    """For a reply that reports a new state in the thread that starts with `first`."""
    return f"<!-- findings:state {first.key} {finding_state} -->"


def answer(command: Comment) -> str:
    return f"<!-- findings:answer {command.key} -->"


def is_marked(body: str) -> bool:
    return body.startswith("<!-- findings:")


def is_reply(body: str) -> bool:
    return is_marked(body) and not THREAD.match(body)
