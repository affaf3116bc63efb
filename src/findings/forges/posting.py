"""Our own comments. Each starts with a hidden marker, by which it is found again."""

import time
from collections.abc import Sequence
from typing import Literal

from findings.forges.api import RETRY_SECONDS, RefusedError, UnansweredError
from findings.forges.forge import Comment, Forge

SUMMARY = "<!-- findings:summary -->"

Posted = Literal["created", "updated", "unchanged"]


def answer_marker(comment: Comment) -> str:
    return f"<!-- findings:answer {comment.id} -->"


def own_comment(forge: Forge, comments: Sequence[Comment], marker: str) -> Comment | None:
    """Anyone can paste a marker, and another job under our account can quote one."""
    marked = (each for each in comments if each.body.startswith(marker))
    return next(filter(forge.is_own, marked), None)


def room(forge: Forge, marker: str) -> int:
    """The bytes that are left for the text."""
    return forge.comment_bytes - len(marker) - 1


def post(forge: Forge, number: int, marker: str, text: str) -> Posted:
    """Makes our one comment with that marker say this."""
    body = f"{marker}\n{text}".strip()
    failed_before = False
    for seconds in (*RETRY_SECONDS, None):
        # Read anew each time: a request that ended in a server error may have made the comment.
        comment = own_comment(forge, forge.comments(number), marker)
        if comment and comment.body.replace("\r\n", "\n").strip() == body:
            return "created" if failed_before else "unchanged"
        if comment and _update(forge, number, comment, body):
            return "updated"
        try:
            forge.create_comment(number, body)
        except UnansweredError:
            if seconds is None:
                raise
            failed_before = True
            time.sleep(seconds)
        else:
            break
    return "created"


def _update(forge: Forge, number: int, comment: Comment, body: str) -> bool:
    """False if somebody has just deleted it."""
    try:
        forge.update_comment(number, comment, body)
    except RefusedError as refusal:
        if refusal.status == 404 and all(each.id != comment.id for each in forge.comments(number)):
            return False
        raise
    return True
