"""`replies`: applies the `/findings` commands in a pull request's comments, each once, and answers them."""

import sqlite3
from collections.abc import Callable, Sequence
from datetime import datetime

from msgspec import Struct

from findings.actions.decide.dismiss import dismiss, reopen
from findings.actions.decide.review import address, review
from findings.actions.pull_request.checkout import (
    by_source,
    looking_at,
    number_of,
    obtain,
    remote_url,
    reply_source,
)
from findings.actions.pull_request.post import post_to
from findings.actions.pull_request.summary import summarize
from findings.forges import posting, registry
from findings.forges.forge import Comment, Forge, PullRequest
from findings.forges.reply import Reply, command_lines, parse
from findings.formats.write.markdown import literal, prose
from findings.model.errors import FindingsError
from findings.model.events import Event
from findings.model.finding import Finding
from findings.model.vocabulary import ACTIVE, State
from findings.query.present import present
from findings.query.select import anywhere, last_path
from findings.workspace.workspace import Workspace

_DECISIONS = ("dismissed", "reopened", "reviewed", "addressed")
_MAX_COMMANDS = 50
"""Of one comment, so that the answer fits in one."""


class Answer(Struct, frozen=True, kw_only=True):
    """What became of one command."""

    comment: int
    author: str
    command: str
    applied: bool
    text: str
    finding: str | None = None


def apply_replies(ws: Workspace, *, pull_request: int | None = None, sync: bool = False) -> list[Answer]:
    """Applies and answers the commands that have no answer yet, and updates a summary that was posted.

    They are about the pull request's latest commit, whatever is checked out. With `sync`, the decisions
    are shared before they are answered, so that a job which dies loses none.
    """
    number = number_of(pull_request)
    kind, site = registry.require(remote_url(ws.repo))
    with kind.connect(site, ws.warn) as forge:
        comments = forge.comments(number)
        waiting = [
            each
            for each in comments
            if command_lines(each.body)
            and not posting.own_comment(forge, comments, posting.answer_marker(each))
        ]
        if not waiting:
            return []
        pull = forge.pull_request(number)
        if not obtain(ws.repo, pull.head, pull.head_ref):
            raise FindingsError(
                f"The code of pull request {number} cannot be fetched.",
                f"Run `git fetch origin {pull.head_ref}` to see why.",
            )
        share = _sharing(ws) if sync else lambda: None
        share()
        answers = {comment: _handle(ws, forge, pull, comment) for comment in waiting}
        share()
        for comment, given in answers.items():
            posting.post(forge, number, posting.answer_marker(comment), _markdown(comment, given))
        flat = [answer for given in answers.values() for answer in given]
        if any(each.applied for each in flat) and posting.own_comment(forge, comments, posting.SUMMARY):
            _refresh_summary(ws, forge, pull)
        return flat


def _sharing(ws: Workspace) -> Callable[[], object]:
    from findings.actions.share.sync import sync

    return lambda: sync(ws)


def _handle(ws: Workspace, forge: Forge, pull: PullRequest, comment: Comment) -> list[Answer]:
    def answer(line: str, text: str, finding: str | None = None) -> Answer:
        applied = finding is not None
        return Answer(
            comment=comment.id,
            author=comment.author,
            command=line,
            applied=applied,
            text=text,
            finding=finding,
        )

    lines = command_lines(comment.body)
    if not forge.may_write(comment):
        return [answer(lines[0], "Only those who may write to this repository can decide on findings.")]
    if len(lines) > _MAX_COMMANDS:
        return [answer(lines[0], f"A comment can hold {_MAX_COMMANDS} commands; split this one.")]
    done = by_source(ws, *_DECISIONS)
    answers = []
    there = looking_at(ws, pull.head, pull.number, actor=comment.author)
    for position, line in enumerate(lines, 1):
        source = reply_source(pull.number, comment.id, position)
        try:
            finding = _apply(there, parse(line), comment, source, done.get(source))
        except FindingsError as error:
            if _is_about_the_store(error):
                raise
            answers.append(answer(line, str(error)))
        else:
            answers.append(answer(line, f"{finding.id} is now {finding.state}. {finding.why}", finding.id))
    return answers


def _is_about_the_store(error: FindingsError) -> bool:
    """Such a failure passes, and an answer would use the command up."""
    return isinstance(error.__cause__, sqlite3.Error)


def _apply(ws: Workspace, reply: Reply, comment: Comment, source: str, earlier: Event | None) -> Finding:
    """`earlier` is its event, if a run has applied it and failed before it could answer."""
    [status] = anywhere(ws, [earlier.subject if earlier else reply.finding])
    finding, state = status.record.id, status.state(ws.snapshot.today)
    if earlier:
        return present(ws.snapshot, [status])[0]
    if reply.reason:
        return dismiss(ws, finding, reason=reply.reason, note=reply.note, source=source)[0]
    if reply.verb == "fixed":
        if state not in ACTIVE:
            raise FindingsError(f"{finding} is {state} already.")
        return address(ws, finding, note=reply.note, source=source)[0]
    if reply.verdict or state is State.RESOLVED:
        _require_seen(ws, last_path(status), comment)
    if reply.verdict:
        return review(ws, finding, verdict=reply.verdict, note=reply.note, source=source)[0]
    if state in ACTIVE and not status.record.proposal:
        raise FindingsError(f"{finding} is {state}, so there is nothing to reopen.")
    return reopen(ws, finding, note=reply.note, source=source)[0]


def _require_seen(ws: Workspace, path: str | None, comment: Comment) -> None:
    """A verdict is about the code that its author saw, and a reply may wait until the next push."""
    try:
        written = datetime.fromisoformat(comment.created_at).timestamp()
    except ValueError:
        return
    paths = [path] if path else []
    changed = ws.repo.ask("log", "-1", "--format=%ct", str(ws.snapshot.checkout.head), "--", *paths)
    if changed and int(changed) > written:
        raise FindingsError(
            "Its code has changed since this reply was written.", "Look at it again, and repeat the reply."
        )


def _markdown(comment: Comment, answers: Sequence[Answer]) -> str:
    lines = [f"Answer to {literal(comment.author)}:", ""]
    for each in answers:
        outcome = "✅ Applied" if each.applied else "❌ Not applied"
        lines.append(
            f"- {outcome}: <code>{prose(each.command.replace('`', ''), 60)}</code>. {prose(each.text)}"
        )
    if any(each.applied for each in answers):
        lines += ["", "<sub>The gate takes this into account at its next run.</sub>"]
    return "\n".join(lines)


def _refresh_summary(ws: Workspace, forge: Forge, pull: PullRequest) -> None:
    there = looking_at(ws, pull.head, pull.number)
    try:
        summary = summarize(
            there, base=f"origin/{pull.base_branch}", pull_request=pull.number, commit=pull.head
        )
    except FindingsError as error:
        ws.warn(f"The summary was not updated. {error}")
    else:
        post_to(forge, there, summary, pull.number)
