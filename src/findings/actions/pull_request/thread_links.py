"""Which finding each thread of a pull request is about, and what has happened in the thread."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from findings.actions.pull_request.checkout import by_source
from findings.forges import markers
from findings.forges.forge import Forge, Thread
from findings.model.events import Addressed
from findings.model.finding import Finding
from findings.model.ids import digest
from findings.model.vocabulary import ACTIVE, State
from findings.workspace.workspace import Workspace


class LinkedThread(Struct, frozen=True, kw_only=True):
    thread: Thread
    finding: str
    is_ours: bool
    """False for a thread that `import --pr` brought in."""
    reported: str
    """The finding's state, as our last reply in the thread gave it."""

    @property
    def is_reported_closed(self) -> bool:
        return self.reported in (State.RESOLVED, State.DISMISSED)

    @property
    def claims_fix(self) -> bool:
        """Whether somebody resolved the thread while it showed the finding as active."""
        return self.thread.resolved and not self.is_reported_closed and self.reported != markers.LEFT_RESOLVED

    def is_managed(self, ws: Workspace) -> bool:
        return self.is_ours or ws.config.threads.imported


def likeness(finding: Finding) -> str:
    """Stays the same when a job that shares no store with the last one records the finding under a new id."""
    return digest(finding.location and finding.location.path, finding.condition, finding.proof.describe())


def import_source(forge: Forge, thread: Thread) -> str:
    return f"{forge.name.lower()}:review-comment/{thread.first.id}"


def link_threads(
    ws: Workspace, forge: Forge, threads: Sequence[Thread], findings: Iterable[Finding] = ()
) -> list[LinkedThread]:
    """Leaves out the threads that are about no finding.

    A thread of ours whose id is not among `findings` goes to a like finding that has no thread.
    """
    imported = by_source(ws, "recorded") if threads else {}
    merged = ws.store.log.merges().into
    named: list[tuple[Thread, str, str | None]] = []
    for thread in threads:
        marker = markers.THREAD.match(thread.first.body)
        if marker and forge.is_own(thread.first.author):
            named.append((thread, merged.get(marker["finding"], marker["finding"]), marker["likeness"]))
        elif event := imported.get(import_source(forge, thread)):
            named.append((thread, merged.get(event.subject, event.subject), None))

    present = {each.id: each for each in findings}
    taken = {finding for _, finding, _ in named}
    spare = {each.id: likeness(each) for each in present.values() if each.id not in taken}
    links = []
    for thread, finding, wanted in named:
        if finding not in present:
            finding = next((other for other, has in spare.items() if has == wanted), finding)
            spare.pop(finding, None)
        reported = _reported_state(forge, thread)
        links.append(LinkedThread(thread=thread, finding=finding, is_ours=bool(wanted), reported=reported))
    return links


def _reported_state(forge: Forge, thread: Thread) -> str:
    for comment in reversed(thread.comments):
        marker = markers.STATE.match(comment.body)
        if marker and marker["thread"] == thread.first.key and forge.is_own(comment.author):
            return marker["state"]
    return State.OPEN


def address_resolved(ws: Workspace, forge: Forge, number: int, links: Iterable[LinkedThread]) -> int:
    """Records each thread that a person resolved as `address`, once, and returns how many there were."""
    by_hand = [link for link in links if link.claims_fix]
    if not by_hand:
        return 0
    done = by_source(ws, "addressed")
    statuses = ws.snapshot.findings.anywhere({link.finding for link in by_hand})
    events = []
    for link in by_hand:
        source = f"{forge.name.lower()}:resolved-thread/{link.thread.first.id}"
        status = statuses.get(link.finding)
        if source not in done and status and status.state(ws.snapshot.today) in ACTIVE:
            event = Addressed(
                subject=link.finding,
                source=source,
                actor=link.thread.resolved_by or "",
                work_tree=ws.snapshot.work_tree,
                pull_request=number,
                note=ws.keep_text("Its review thread was resolved."),
            )
            events.append(event)
    changes = ws.changes()
    changes.add(events)
    changes.commit()
    return len(events)
