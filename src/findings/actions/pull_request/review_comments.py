"""`import --pr`: the review comments of a pull request, as findings."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec.structs import asdict, replace

from findings.actions.pull_request.checkout import by_source, looking_at, obtain, remote_url
from findings.actions.pull_request.thread_links import address_resolved, import_source, link_threads
from findings.forges import markers, registry
from findings.forges.api import RefusedError
from findings.forges.forge import Forge, PullRequest, Thread
from findings.intake.quotes import place_quote
from findings.intake.record import record
from findings.model.draft import Draft, Place
from findings.model.errors import FindingsError
from findings.model.finding import Reported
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
    with registry.connect(remote_url(ws.repo), ws.warn) as forge:
        threads = [each for each in forge.threads(number) if _is_wanted(each, authors)]
        if not threads:
            return []
        pull = _pull_request(forge, number)
        head = pull.head if pull and obtain(ws.repo, pull.head, pull.head_ref) else None
        merge = pull.merged_as if pull and obtain(ws.repo, pull.merged_as) else None

        known = by_source(ws, "recorded")
        by_key = {import_source(forge, thread): thread for thread in threads}
        fresh = _record(ws, {key: each for key, each in by_key.items() if key not in known}, number, head)
        ids = {key: known[key].subject for key in by_key if key in known}
        ids |= {key: each.id for key, each in fresh.items() if isinstance(each, Reported)}
        ids = _surviving(ws, ids)
        _carry(ws, ids.values(), head, number)
        if merge:
            _carry(ws, ids.values(), merge, None)
        address_resolved(ws, forge, number, link_threads(ws, forge, threads))
    refusals = [each for each in fresh.values() if isinstance(each, FindingsError)]
    return [*_reported(ws, ids, fresh), *refusals]


def _text(thread: Thread) -> str:
    return _HIDDEN.sub("", thread.first.body).strip()


def _is_wanted(thread: Thread, authors: Sequence[str]) -> bool:
    def plain(login: str) -> str:
        return login.strip().lower().removeprefix("@").removesuffix("[bot]")

    # Whichever account posted it, a thread with our marker repeats a finding that exists.
    text = _text(thread)
    if not text or text.startswith("/findings ") or markers.is_marked(thread.first.body):
        return False
    return not authors or plain(thread.first.author) in map(plain, authors)


def _pull_request(forge: Forge, number: int) -> PullRequest | None:
    try:
        return forge.pull_request(number)
    except RefusedError:
        return None


def _record(
    ws: Workspace, threads: dict[str, Thread], number: int, head: str | None
) -> dict[str, Reported | FindingsError]:
    """Records each thread on its own commit, or on the latest code if that commit cannot be fetched."""
    present = {commit for commit in {each.commit for each in threads.values()} if obtain(ws.repo, commit)}
    groups: defaultdict[str | None, list[str]] = defaultdict(list)
    for source, thread in threads.items():
        groups[thread.commit if thread.commit in present else head].append(source)
    results: dict[str, Reported | FindingsError] = {}
    for commit, sources in groups.items():
        there = looking_at(ws, commit, number)
        drafts = [_draft(there, threads[source], source, number) for source in sources]
        for source, draft, result in zip(sources, drafts, record(there, drafts), strict=True):
            # A blank line, for example, is refused. The comment is worth more than its exact place.
            if isinstance(result, FindingsError) and draft.place:
                [result] = record(there, [replace(draft, place=Place(draft.place.path))])
            results[source] = result
    return results


def _draft(ws: Workspace, thread: Thread, source: str, number: int) -> Draft:
    place = _place(ws, thread)
    evidence = f"Review comment on {thread.path} in pull request {number}. {thread.url}"
    if thread.hunk and not (place and place.start_line):
        evidence += "\n\n" + "\n".join(thread.hunk.splitlines()[-20:])
    return Draft(
        condition=_text(thread), place=place, evidence=evidence, agent=thread.first.author, source=source
    )


def _place(ws: Workspace, thread: Thread) -> Place | None:
    """The commented lines, or the whole file if the comment is on the file or its lines are not here."""
    path, lines, head = thread.path, thread.lines, ws.checkout.head
    if path not in ws.snapshot.tree.blobs:
        return None
    if lines is None:
        return Place(path)
    if lines.commit == head:
        return Place(path, lines.first, lines.last)
    hunk = [line[1:] for line in thread.hunk.split("\n") if line.startswith(("+", " "))]
    quote = "\n".join(hunk[lines.first - lines.last - 1 :])
    current = thread.current_lines
    try:
        return place_quote(
            ws.snapshot.locator.source(path) or "", Place(path, (current or lines).first), quote
        )
    except FindingsError:
        if current and (current.commit == head or not hunk):
            return Place(path, current.first, current.last)
        return Place(path)


def _surviving(ws: Workspace, ids: dict[str, str]) -> dict[str, str]:
    """The ids after merges, without the findings that `undo` retracted."""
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


def _reported(
    ws: Workspace, ids: dict[str, str], fresh: dict[str, Reported | FindingsError]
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
