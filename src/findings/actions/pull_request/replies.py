"""`replies`: applies each `/findings` command in a pull request's comments once, and answers it."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from findings.actions.decide.dismiss import dismiss, reopen
from findings.actions.decide.review import address, review
from findings.actions.pull_request.checkout import by_source, looking_at, number_of, remote_url, require_head
from findings.actions.pull_request.fork_findings import fetch_if_unknown
from findings.actions.pull_request.post import post_to
from findings.actions.pull_request.summary import assess
from findings.actions.pull_request.thread_links import LinkedThread, address_resolved, link_threads
from findings.actions.pull_request.threads import report_states
from findings.forges import markers, posting, registry
from findings.forges.api import ForgeError
from findings.forges.forge import Comment, Forge, PullRequest, Thread
from findings.forges.reply import Reply, command_lines, parse
from findings.formats.write.markdown import literal, prose
from findings.model.errors import FindingsError
from findings.model.events import Event
from findings.model.finding import Finding
from findings.model.vocabulary import ACTIVE, State
from findings.query.present import present
from findings.query.select import anywhere, last_path
from findings.run.branch_commits import reply_prefix
from findings.workspace.workspace import Workspace

_DECISIONS = ("dismissed", "reopened", "reviewed", "addressed", "proposed")
_MAX_COMMANDS = 50
"""The limit for one comment, so that the answer fits in one comment too."""


class Answer(Struct, frozen=True, kw_only=True):
    """What became of one command."""

    comment: int
    author: str
    command: str
    applied: bool
    text: str
    finding: str | None = None


class _Request(Struct, frozen=True):
    """A comment with commands that we have not answered."""

    comment: Comment
    thread: Thread | None
    finding: str | None
    """The finding that a command without an id is about."""


def apply_replies(ws: Workspace, *, pull_request: int | None = None, sync: bool = False) -> list[Answer]:
    """Applies and answers the commands that have no answer yet, and updates the summary and the threads.

    The commands are about the pull request's latest commit, whatever is checked out. With `sync`, the
    decisions are shared before they are answered, so that a job which dies loses none.
    """
    number = number_of(ws, pull_request)
    with registry.connect(remote_url(ws.repo), ws.warn) as forge:
        comments, threads = forge.comments(number) + forge.reviews(number), forge.threads(number)
        has_commands = any(_unanswered(forge, comments, threads, []))
        if not has_commands and not any(thread.resolved for thread in threads):
            return []
        pull = forge.pull_request(number)
        require_head(ws.repo, pull)
        _share(ws, sync)
        links = link_threads(ws, forge, threads)
        managed = [link for link in links if link.is_managed(ws)]
        addressed = address_resolved(looking_at(ws, pull.head, number), forge, number, managed)
        requests = list(_unanswered(forge, comments, threads, links))
        answers = [_handle(ws, forge, pull, request) for request in requests]
        _share(ws, sync)

        every_answer = [answer for given in answers for answer in given]
        decided = {answer.finding for answer in every_answer if answer.applied}
        for request, given in zip(requests, answers, strict=True):
            _post_answer(forge, number, request, _markdown(request.comment, given))
        if (decided or addressed) and posting.own_comments(forge, comments, markers.SUMMARY):
            _refresh(ws, forge, pull, decided)
        return every_answer


def _share(ws: Workspace, wanted: bool) -> None:
    if wanted:
        from findings.actions.share.sync import sync

        sync(ws)


def _unanswered(
    forge: Forge, conversation: list[Comment], threads: list[Thread], links: list[LinkedThread]
) -> Iterator[_Request]:
    places: dict[Comment, Thread | None] = dict.fromkeys(conversation)
    places |= {comment: thread for thread in threads for comment in thread.comments}
    for comment in sorted(places, key=lambda each: each.created_at):
        if command_lines(comment.body) and not posting.own_comments(forge, places, markers.answer(comment)):
            # Some forges show two threads on one line as one, and a reply there is ambiguous.
            findings = {link.finding for link in links if comment in link.thread.comments}
            yield _Request(comment, places[comment], findings.pop() if len(findings) == 1 else None)


def _handle(ws: Workspace, forge: Forge, pull: PullRequest, request: _Request) -> list[Answer]:
    comment = request.comment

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
        source = f"{reply_prefix(pull.number)}{comment.key}/{position}"
        try:
            reply = parse(line, request.finding)
            fetch_if_unknown(looking_at(ws, pull.head, pull.number), forge, pull, reply.finding)
            finding = _apply(there, reply, comment, source, done.get(source))
        except FindingsError as error:
            # An answer would use the command up, although the next run may succeed.
            if isinstance(error, ForgeError) or isinstance(error.__cause__, sqlite3.Error):
                raise
            answers.append(answer(line, str(error)))
        else:
            answers.append(answer(line, _outcome(finding, comment), finding.id))
    return answers


def _outcome(finding: Finding, comment: Comment) -> str:
    if finding.proposal and finding.proposal.by == comment.author:
        return f"{finding.id} stays {finding.state} until another person gives the same command."
    return f"{finding.id} is now {finding.state}. {finding.why}"


def _apply(ws: Workspace, reply: Reply, comment: Comment, source: str, earlier: Event | None) -> Finding:
    """`earlier` is the command's event, if a run has applied it and then failed before it could answer."""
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
    """A verdict is about the code that its author saw, but a reply may wait until the next push."""
    try:
        written = datetime.fromisoformat(comment.created_at).timestamp()
    except ValueError:
        return
    paths = [path] if path else []
    changed = ws.repo.ask("log", "-1", "--format=%ct", str(ws.checkout.head), "--", *paths)
    if changed and int(changed) > written:
        raise FindingsError(
            "The finding's code has changed since this reply was written.",
            "Look at the code again, and repeat the reply.",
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


def _post_answer(forge: Forge, number: int, request: _Request, text: str) -> None:
    marker = markers.answer(request.comment)
    if request.thread:
        posting.reply(forge, number, request.thread, marker, text)
    else:
        posting.post(forge, number, marker, text)


def _refresh(ws: Workspace, forge: Forge, pull: PullRequest, decided: set[str | None]) -> None:
    """Updates the summary, and the threads of the findings that the replies decided on."""
    try:
        assessment = assess(ws, base=f"origin/{pull.base_branch}", pull_request=pull.number, commit=pull.head)
    except FindingsError as error:
        ws.warn(f"The summary was not updated. {error}")
        return
    post_to(forge, assessment, pull.number)
    links = link_threads(ws, forge, forge.threads(pull.number))
    report_states(forge, assessment, pull, [link for link in links if link.finding in decided])
