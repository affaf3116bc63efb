"""Writes our comments, each exactly once.

A request that ended in a server error may still have made its comment. So every attempt first reads
what is there.
"""

from collections.abc import Iterable, Sequence
from typing import Literal

from findings.forges.api import RefusedError, retrying
from findings.forges.forge import Comment, Forge, NewThread, PullRequest, Thread, Warn

Posted = Literal["created", "updated", "unchanged"]

_CANNOT_PLACE = (400, 422)
"""The statuses with which a forge refuses a line that is not in its own diff."""


def own_comments(forge: Forge, comments: Iterable[Comment], marker: str) -> list[Comment]:
    """Our account's comments that start with the marker. Another job of that account may quote one."""
    return [each for each in comments if each.body.startswith(marker) and forge.is_own(each.author)]


def room(forge: Forge, marker: str) -> int:
    """The bytes that are left for the text."""
    return forge.comment_bytes - len(marker) - 1


def post(forge: Forge, number: int, marker: str, text: str) -> Posted:
    """Creates or updates our one comment with that marker in the conversation."""
    body = f"{marker}\n{text}".strip()
    tried_to_create = False

    def attempt() -> Posted:
        nonlocal tried_to_create
        for comment in own_comments(forge, forge.comments(number), marker)[:1]:
            if comment.body.replace("\r\n", "\n").strip() == body:
                return "created" if tried_to_create else "unchanged"
            if _update(forge, number, comment, body):
                return "updated"
        tried_to_create = True
        forge.create_comment(number, body)
        return "created"

    return retrying(attempt)


def _update(forge: Forge, number: int, comment: Comment, body: str) -> bool:
    """Returns False if somebody has just deleted the comment."""
    try:
        forge.update_comment(number, comment, body)
    except RefusedError as refusal:
        if refusal.status == 404 and all(each.id != comment.id for each in forge.comments(number)):
            return False
        raise
    return True


def reply(forge: Forge, number: int, thread: Thread, marker: str, text: str) -> None:
    """Adds one reply to the thread, even if earlier replies have the same marker."""
    before = len(own_comments(forge, thread.comments, marker))
    is_first_attempt = True

    def attempt() -> None:
        nonlocal is_first_attempt
        current = thread
        if not is_first_attempt:
            current = next((each for each in forge.threads(number) if each.first == thread.first), thread)
        is_first_attempt = False
        if len(own_comments(forge, current.comments, marker)) == before:
            forge.reply(number, current, f"{marker}\n{text}")

    retrying(attempt)


def start_threads(forge: Forge, pull: PullRequest, threads: Sequence[NewThread], warn: Warn) -> int:
    """Starts the threads that do not exist yet, and returns how many of them the forge has accepted."""

    def attempt() -> None:
        firsts = [thread.first for thread in forge.threads(pull.number)]
        missing = [each for each in threads if not own_comments(forge, firsts, each.body.partition("\n")[0])]
        if missing:
            forge.start_threads(pull, missing)

    try:
        retrying(attempt)
    except RefusedError as refusal:
        if refusal.status not in _CANNOT_PLACE:
            raise
        if len(threads) == 1:
            warn(f"No thread was started at {threads[0].path}:{threads[0].line}. {refusal.message}")
            return 0
        # One bad line fails the whole request, and the answer does not say which line it was.
        half = len(threads) // 2
        return sum(start_threads(forge, pull, part, warn) for part in (threads[:half], threads[half:]))
    return len(threads)
