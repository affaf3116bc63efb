"""`summary --post`: one comment on the pull request, kept up to date."""

import os
from functools import partial
from pathlib import Path
from typing import Literal

from findings.actions.pull_request.checkout import number_of, remote_url
from findings.forges import posting, registry
from findings.forges.api import RefusedError
from findings.forges.forge import Forge
from findings.formats.write.markdown import Link, relative_link
from findings.formats.write.summary import Summary, render
from findings.workspace.workspace import Workspace

_STEP_SUMMARY_BYTES = 1024 * 1024
"""GitHub drops a larger one whole."""


def code_link(ws: Workspace) -> Link:
    """To the forge's copy of the summarized commit, where the forge is known."""
    found, head = registry.find(remote_url(ws.repo)), ws.snapshot.checkout.head
    return partial(found[0].link, found[1], head) if found and head else relative_link


def post_summary(
    ws: Workspace, summary: Summary, *, pull_request: int | None = None
) -> posting.Posted | Literal["refused"]:
    """Creates or updates our comment. A token that may not write gives a warning, as a fork's job has one."""
    number = number_of(pull_request)
    kind, site = registry.require(remote_url(ws.repo))
    instead = " It is in the job's summary." if _write_step_summary(ws, summary) else ""
    try:
        with kind.connect(site, ws.warn) as forge:
            return post_to(forge, ws, summary, number)
    except RefusedError as refusal:
        if not refusal.is_for_want_of_rights:
            raise
        ws.warn(f"The summary was not posted, since the token may not write. {refusal.message}{instead}")
        return "refused"


def post_to(forge: Forge, ws: Workspace, summary: Summary, number: int) -> posting.Posted:
    text = render(summary, code_link(ws), max_bytes=posting.room(forge, posting.SUMMARY), replies=True)
    return posting.post(forge, number, posting.SUMMARY, text)


def _write_step_summary(ws: Workspace, summary: Summary) -> bool:
    if not (name := os.environ.get("GITHUB_STEP_SUMMARY")):
        return False
    try:
        with Path(name).open("ab") as file:
            room = _STEP_SUMMARY_BYTES - file.tell() - 2
            text = f"\n{render(summary, code_link(ws), max_bytes=room)}\n".encode()
            return len(text) <= room + 2 and bool(file.write(text))
    except OSError as error:
        ws.warn(f"The job's summary {name} cannot be written: {error.strerror}.")
        return False
