"""`summary --post`: one comment on the pull request, kept up to date."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec import Struct

from findings.actions.pull_request.checkout import remote_url
from findings.actions.pull_request.summary import Assessment
from findings.actions.pull_request.thread_links import address_resolved, link_threads
from findings.actions.pull_request.threads import ThreadCounts, sync_threads
from findings.forges import markers, posting, registry
from findings.forges.api import RefusedError
from findings.forges.forge import Forge
from findings.formats.write.markdown import Link, relative_link
from findings.formats.write.summary import render
from findings.workspace.workspace import Workspace

_JOB_SUMMARY_BYTES = 1024 * 1024
"""A runner drops a larger summary whole."""


class Posting(Struct, frozen=True):
    assessment: Assessment
    summary: posting.Posted | Literal["refused"] | None = None
    threads: ThreadCounts | None = None


def code_link(ws: Workspace) -> Link:
    """Links to the forge's copy of the workspace's commit, if the forge is known."""
    found, head = registry.find(remote_url(ws.repo)), ws.checkout.head
    return partial(found[0].link, found[1], head) if found and head else relative_link


def post_summary(assess: Callable[[], Assessment], number: int, *, threads: bool = False) -> Posting:
    """Creates or updates our comment. A read-only token, such as a fork's, gives only a warning."""
    assessment = assess()
    ws, posted = assessment.ws, None
    registry.require(remote_url(ws.repo))
    instead = " It is in the job's summary." if _write_job_summary(assessment) else ""
    try:
        with registry.connect(remote_url(ws.repo), ws.warn) as forge:
            if not threads:
                return Posting(assessment, post_to(forge, assessment, number))
            links = link_threads(ws, forge, forge.threads(number), assessment.findings.values())
            if address_resolved(ws, forge, number, [link for link in links if link.is_managed(ws)]):
                assessment = assess()
            posted = post_to(forge, assessment, number)
            return Posting(
                assessment, posted, sync_threads(forge, assessment, forge.pull_request(number), links)
            )
    except RefusedError as refusal:
        if not refusal.lacks_permission:
            raise
        if posted:
            ws.warn(f"The threads were not posted, since the token may not write them. {refusal.message}")
        else:
            ws.warn(f"The summary was not posted, since the token may not write. {refusal.message}{instead}")
        return Posting(assessment, posted or "refused")


def post_to(forge: Forge, assessment: Assessment, number: int) -> posting.Posted:
    room = posting.room(forge, markers.SUMMARY)
    text = render(assessment.summary, code_link(assessment.ws), max_bytes=room)
    return posting.post(forge, number, markers.SUMMARY, text)


def _write_job_summary(assessment: Assessment) -> bool:
    ws, name = assessment.ws, assessment.ws.job.summary_file
    if name is None:
        return False
    try:
        with Path(name).open("ab") as file:
            room = _JOB_SUMMARY_BYTES - file.tell()
            text = f"\n{render(assessment.summary, code_link(ws), max_bytes=room - 2)}\n".encode()
            if len(text) > room:
                return False
            file.write(text)
    except OSError as error:
        ws.warn(f"The job's summary {name} cannot be written: {error.strerror}.")
        return False
    return True
