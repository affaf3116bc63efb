"""`summary --post --threads`: one thread for each finding in the diff, kept in step with the finding."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from findings.actions.pull_request.checkout import require_head
from findings.actions.pull_request.diff import CommitDiff
from findings.actions.pull_request.summary import Assessment
from findings.actions.pull_request.thread_links import LinkedThread, likeness
from findings.forges import markers, posting
from findings.forges.api import RefusedError
from findings.forges.forge import Forge, NewThread, PullRequest
from findings.formats.write import thread as thread_text
from findings.formats.write.summary import related
from findings.model.finding import Explained, Finding
from findings.model.vocabulary import ACTIVE
from findings.text.printable import counted
from findings.workspace.workspace import Workspace


class ThreadCounts(Struct, frozen=True, kw_only=True):
    started: int = 0
    closed: int = 0
    reopened: int = 0
    only_in_summary: int = 0
    """New or reappeared findings that lie outside the diff, or past the limit for one run."""


def sync_threads(
    forge: Forge, assessment: Assessment, pull: PullRequest, links: Sequence[LinkedThread]
) -> ThreadCounts:
    ws = assessment.ws
    if not _is_about_head(ws, pull):
        ws.warn(
            f"No thread was changed, since the pull request's latest commit is {pull.head[:12]} "
            "and this summary is about another commit."
        )
        return ThreadCounts()
    closed, reopened = report_states(forge, assessment, pull, links)

    summary, threaded = assessment.summary, {link.finding for link in links}
    new = set(assessment.comparison.new if assessment.comparison else ())
    wanted = [*summary.reappeared, *summary.new, *(each for each in summary.waiting if each.id in new)]
    wanted += summary.open if summary.base is None else ()
    wanted = [each for each in wanted if each.id not in threaded]
    placed = list(_place(assessment, pull, wanted)) if wanted else []
    limit = ws.config.threads.max_per_run
    if len(placed) > limit:
        ws.warn(f"One run starts at most {counted(limit, 'thread')}; {len(placed) - limit:,} more must wait.")
    started = posting.start_threads(forge, pull, placed[:limit], ws.warn) if placed[:limit] else 0
    return ThreadCounts(
        started=started, closed=closed, reopened=reopened, only_in_summary=len(wanted) - started
    )


def _is_about_head(ws: Workspace, pull: PullRequest) -> bool:
    """A job for an earlier push, such as one that is run again, must not undo what a later job did."""
    checked = ws.checkout.head
    return pull.head in (checked, ws.repo.commit(f"{checked}^2"))


def report_states(
    forge: Forge, assessment: Assessment, pull: PullRequest, links: Iterable[LinkedThread]
) -> tuple[int, int]:
    """Closes and reopens threads as their findings require, and returns the two counts."""
    ws, closed, reopened = assessment.ws, 0, 0
    for link in links:
        finding = assessment.findings.get(link.finding)
        if finding is None or not link.is_managed(ws) or _rests_on_uncommitted_code(assessment, finding):
            continue
        is_closed = finding.state not in ACTIVE
        if finding.state == link.reported or not (is_closed or link.is_reported_closed):
            continue
        # The reply comes last because it marks the work as done: a run that dies before it is repeated.
        is_in_step = link.thread.resolved == is_closed or _resolve(ws, forge, pull, link, is_closed)
        state = finding.state if is_in_step or is_closed else markers.LEFT_RESOLVED
        text = thread_text.new_state(finding, _commit_that_changed(assessment, finding, pull))
        posting.reply(forge, pull.number, link.thread, markers.state(link.thread.first, state), text)
        closed += is_closed
        reopened += not is_closed
    return closed, reopened


def _resolve(ws: Workspace, forge: Forge, pull: PullRequest, link: LinkedThread, resolved: bool) -> bool:
    try:
        return forge.resolve(pull.number, link.thread, resolved)
    except RefusedError as refusal:
        if not refusal.lacks_permission:
            raise
        ws.warn(f"The token may not resolve or reopen the thread of {link.finding}. {refusal.message}")
        return False


def _commit_that_changed(assessment: Assessment, finding: Finding, pull: PullRequest) -> str:
    """The pull request's head, unless an earlier commit of it is known to be responsible."""
    listed = next((each for each in assessment.summary.findings if each.id == finding.id), None)
    change = listed.changed_by if isinstance(listed, Explained) else None
    if change is None:
        return pull.head
    # The job's merge commit, or a commit that a rebase has replaced, means nothing to a reader.
    is_in_pull = assessment.ws.repo.ask("merge-base", "--is-ancestor", change.commit, pull.head) is not None
    return change.commit if is_in_pull else pull.head


def _rests_on_uncommitted_code(assessment: Assessment, finding: Finding) -> bool:
    """A thread names a commit, so it must report only what is true of that commit."""
    if finding.dismissal is None and finding.state not in ACTIVE and finding.provisional:
        return True
    return finding.location is not None and finding.location.path in assessment.ws.checkout.differing


def _place(assessment: Assessment, pull: PullRequest, findings: list[Finding]) -> Iterator[NewThread]:
    """A thread for each finding that has a line in the pull request's diff. An added line is preferred."""
    ws = assessment.ws
    require_head(ws.repo, pull)
    base = assessment.summary.base or f"origin/{pull.base_branch}"
    fork = ws.repo.ask("merge-base", "--end-of-options", base, pull.head)
    if fork is None:
        ws.warn(f"No thread was started, since this clone lacks the history of {base}. Fetch all of it.")
        return
    # The job may have checked a merge commit, whose lines are not those of the head.
    merge = CommitDiff(ws.repo, pull.head, str(ws.checkout.head))
    diff = CommitDiff(ws.repo, fork, pull.head)
    for finding in findings:
        place = finding.location
        if place is None or _rests_on_uncommitted_code(assessment, finding):
            continue
        merged = merge.file(place.path)
        file = diff.file(merged.old_path)
        checked = range(place.start_line, place.end_line + 1)
        shown = list(
            filter(file.is_shown, (merged.old_line(at) for at in checked if not merged.is_added(at)))
        )
        if shown:
            line = next(filter(file.is_added, shown), shown[0])
            yield NewThread(
                body=f"{markers.thread(finding.id, likeness(finding))}\n{_opening(assessment, finding)}",
                path=merged.old_path,
                line=line,
                old_path=file.old_path,
                old_line=None if file.is_added(line) else file.old_line(line),
            )


def _opening(assessment: Assessment, finding: Finding) -> str:
    snapshot, proof = assessment.ws.snapshot, finding.proof
    fix = ""
    if proof.rule_id and not proof.reported_by:
        rule = snapshot.rules.current_id(proof.rule_id)
        fix = next((each.note for each in snapshot.rules.rules() if each.id == rule), "")
    return thread_text.opening(
        finding,
        fix=fix,
        next_step=snapshot.prover(proof).next_step(proof, finding.id),
        related=related(finding, assessment.summary),
    )
