"""`import --pr`: the review comments of a GitHub pull request, as findings."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import closing

from msgspec.structs import asdict, replace

from findings.actions.pull_request.checkout import by_source, looking_at, obtain, remote_url
from findings.forges import github
from findings.forges.api import RefusedError
from findings.forges.forge import PullRequest
from findings.forges.github import GitHub, ReviewComment
from findings.intake.quotes import place_quote
from findings.intake.record import record
from findings.model.draft import Draft, Place
from findings.model.errors import FindingsError
from findings.model.events import Addressed
from findings.model.finding import Reported
from findings.model.vocabulary import ACTIVE
from findings.query.present import Presenter
from findings.query.select import anywhere
from findings.run.pipeline import evaluate
from findings.workspace.workspace import Workspace

_HIDDEN = re.compile(r"<!--.*?-->", re.DOTALL)


def import_review_comments(
    ws: Workspace, number: int, *, authors: Sequence[str] = ()
) -> list[Reported | FindingsError]:
    """Records the comment that starts each review thread, once, on the code that its author saw.

    With `authors`, only theirs. A resolved thread marks its finding as addressed, which closes nothing.
    """
    site = github.site(remote_url(ws.repo))
    if site is None:
        raise FindingsError(
            "Review comments come from GitHub, but nothing names a repository there.",
            "Set GITHUB_REPOSITORY, and GITHUB_API_URL for GitHub Enterprise.",
        )
    with closing(GitHub(site, ws.warn)) as forge:
        comments = [each for each in forge.review_comments(number) if _is_wanted(each, authors)]
        if not comments:
            return []
        resolved, pull = _resolved(ws, forge, number), _pull_request(forge, number)
    head = pull.head if pull and obtain(ws.repo, pull.head, pull.head_ref) else None
    merge = pull.merged_as if pull and obtain(ws.repo, pull.merged_as) else None

    known = by_source(ws, "recorded")
    fresh = _record(ws, [each for each in comments if _source(each) not in known], number, head)
    ids = {each.id: known[_source(each)].subject for each in comments if _source(each) in known}
    ids |= {key: each.id for key, each in fresh.items() if isinstance(each, Reported)}
    ids = _surviving(ws, ids)
    _carry(ws, ids.values(), head, number)
    if merge:
        _carry(ws, ids.values(), merge, None)
    _address(ws, number, {key: finding for key, finding in ids.items() if key in resolved}, resolved)
    refusals = [each for each in fresh.values() if isinstance(each, FindingsError)]
    return [*_reported(ws, ids, fresh), *refusals]


def _source(comment: ReviewComment) -> str:
    return f"github:review-comment/{comment.id}"


def _text(comment: ReviewComment) -> str:
    return _HIDDEN.sub("", comment.body or "").strip()


def _is_wanted(comment: ReviewComment, authors: Sequence[str]) -> bool:
    def plain(login: str) -> str:
        return login.strip().lower().removeprefix("@").removesuffix("[bot]")

    text = _text(comment)
    starts_thread = comment.in_reply_to_id is None and bool(text) and not text.startswith("/findings ")
    return starts_thread and (not authors or plain(comment.author) in map(plain, authors))


def _resolved(ws: Workspace, forge: GitHub, number: int) -> dict[int, str | None]:
    try:
        return forge.resolved_threads(number)
    except RefusedError as refusal:
        ws.warn(f"No thread counts as resolved: {refusal.message}")
        return {}


def _pull_request(forge: GitHub, number: int) -> PullRequest | None:
    try:
        return forge.pull_request(number)
    except RefusedError:
        return None


def _record(
    ws: Workspace, comments: list[ReviewComment], number: int, head: str | None
) -> dict[int, Reported | FindingsError]:
    """By the comment's id. Where its commit is no longer to be had, on the pull request's latest code."""
    commits = dict.fromkeys(each.original_commit_id for each in comments)
    present = {commit for commit in commits if obtain(ws.repo, commit)}
    groups: defaultdict[str | None, list[ReviewComment]] = defaultdict(list)
    for comment in comments:
        groups[comment.original_commit_id if comment.original_commit_id in present else head].append(comment)
    results: dict[int, Reported | FindingsError] = {}
    for commit, group in groups.items():
        there = looking_at(ws, commit, number)
        drafts = [_draft(there, comment, number) for comment in group]
        for comment, draft, result in zip(group, drafts, record(there, drafts), strict=True):
            # Such as a blank line. The comment is worth more than its exact place.
            if isinstance(result, FindingsError) and draft.place:
                [result] = record(there, [replace(draft, place=Place(comment.path))])
            results[comment.id] = result
    return results


def _draft(ws: Workspace, comment: ReviewComment, number: int) -> Draft:
    place = _place(ws, comment)
    evidence = f"Review comment on {comment.path} in pull request {number}. {comment.html_url}"
    if comment.diff_hunk and not (place and place.start_line):
        evidence += "\n\n" + "\n".join(comment.diff_hunk.splitlines()[-20:])
    return Draft(
        condition=_text(comment),
        place=place,
        evidence=evidence,
        agent=comment.author,
        source=_source(comment),
    )


def _place(ws: Workspace, comment: ReviewComment) -> Place | None:
    """Its lines; or the whole file, for a comment on that or on lines which are not in this version."""
    if comment.path not in ws.snapshot.tree.blobs:
        return None
    whole = Place(comment.path)
    if comment.subject_type == "file" or comment.side == "LEFT":
        return whole
    last = comment.original_line or comment.line
    first = comment.original_start_line if comment.original_line else comment.start_line
    first = first if first and last and first <= last and comment.start_side != "LEFT" else last
    if last and comment.original_commit_id == ws.snapshot.checkout.head:
        return Place(comment.path, first, last)
    # The hunk ends at the comment's last line.
    lines = [line[1:] for line in (comment.diff_hunk or "").split("\n") if line.startswith(("+", " "))]
    quote = "\n".join(lines[first - last - 1 if first and last else -1 :])
    try:
        source = ws.snapshot.locator.source(comment.path) or ""
        return place_quote(source, Place(comment.path, comment.start_line or comment.line or first), quote)
    except FindingsError:
        current = comment.line and (comment.commit_id == ws.snapshot.checkout.head or not lines)
        return Place(comment.path, comment.start_line or comment.line, comment.line) if current else whole


def _surviving(ws: Workspace, ids: dict[int, str]) -> dict[int, str]:
    """After merges, and without what `undo` retracted."""
    merged = ws.store.log.merges().into
    ids = {key: merged.get(finding, finding) for key, finding in ids.items()}
    records = ws.snapshot.findings.records(set(ids.values()))
    return {key: finding for key, finding in ids.items() if finding in records}


def _carry(ws: Workspace, ids: Collection[str], commit: str | None, number: int | None) -> None:
    """Follows the findings to a later version, which a force-push or a squash may have cut off."""
    there = looking_at(ws, commit, number)
    statuses = [
        replace(each, elsewhere=False, reviews=each.record.reviews) if each.elsewhere else each
        for each in there.snapshot.findings.anywhere(ids).values()
    ]
    changes = there.changes()
    changes.observe(evaluate(there.snapshot, statuses))
    changes.commit()


def _address(ws: Workspace, number: int, ids: dict[int, str], resolvers: dict[int, str | None]) -> None:
    done = by_source(ws, "addressed")
    events = [
        Addressed(
            subject=finding,
            source=source,
            actor=resolvers[key] or "",
            work_tree=ws.snapshot.work_tree,
            pull_request=number,
            note=ws.keep_text("Its review thread was resolved."),
        )
        for key, finding in ids.items()
        if (source := f"github:resolved-thread/{key}") not in done
        and anywhere(ws, [finding])[0].state(ws.snapshot.today) in ACTIVE
    ]
    changes = ws.changes()
    changes.add(events)
    changes.commit()


def _reported(
    ws: Workspace, ids: dict[int, str], fresh: dict[int, Reported | FindingsError]
) -> list[Reported]:
    statuses = {each.record.id: each for each in anywhere(ws, list(ids.values()))}
    presenter = Presenter(ws.snapshot, statuses.values())
    reported = []
    for key, finding in ids.items():
        first = fresh.get(key)
        created, similar = (first.created, first.similar) if isinstance(first, Reported) else (False, ())
        reported.append(
            Reported(**asdict(presenter.finding(statuses[finding])), created=created, similar=similar)
        )
    return reported
