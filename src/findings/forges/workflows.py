"""GitHub Actions and the runners that copy it: their variables, and our workflow files for them."""

import os
import re
from pathlib import Path
from typing import Any

import msgspec

from findings.forges.forge import as_number
from findings.repo.ci import CiJob

HANDOVER_ARTIFACT = "findings-handover"

_PULL_REF = re.compile(r"refs/pull/([0-9]{1,9})/(merge|head)")
_QUEUE_REF = re.compile(r"refs/heads/gh-readonly-queue/.+/pr-([0-9]{1,9})-[0-9a-f]+")


def job() -> CiJob:
    ref, event = os.environ.get("GITHUB_REF", ""), _event()
    pull, queued = _PULL_REF.fullmatch(ref), _QUEUE_REF.fullmatch(ref)
    checked_out = int(match[1]) if (match := pull or queued) else None
    is_merged_pull = pull is not None and pull[2] == "merge"
    default_branch = _part(event, "repository", "default_branch")
    return CiJob(
        pull_request=checked_out,
        discussed_pull_request=checked_out or _discussed(event),
        base_branch=os.environ.get("GITHUB_BASE_REF") or None,
        head_branch=os.environ.get("GITHUB_HEAD_REF") or None,
        annotates_head=is_merged_pull,
        commit=os.environ.get("GITHUB_SHA"),
        branch=ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None,
        default_branch=default_branch if isinstance(default_branch, str) else None,
        user=os.environ.get("GITHUB_ACTOR") or None,
        summary_file=os.environ.get("GITHUB_STEP_SUMMARY") or None,
        # Actions are Node programs, so a runner behind a private certificate authority has this variable.
        certificates_file=_existing(os.environ.get("NODE_EXTRA_CA_CERTS")) if ref else None,
    )


def _existing(path: str | None) -> str | None:
    """A job in a container inherits the variable, but not always the file."""
    return path if path and Path(path).is_file() else None


def _discussed(event: object) -> int | None:
    is_on_pull_request = _part(event, "issue", "pull_request") is not None
    return (
        as_number(_part(event, "pull_request", "number"))
        or (as_number(_part(event, "issue", "number")) if is_on_pull_request else None)
        or as_number(_part(event, "workflow_run", "pull_requests", 0, "number"))
    )


def _event() -> object:
    """The event that started the job, or None."""
    try:
        return msgspec.json.decode(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    except (KeyError, OSError, ValueError):
        return None


def _part(event: Any, *keys: str | int) -> object:
    try:
        for key in keys:
            event = event[key]
    except (LookupError, TypeError):
        return None
    return event


def templates(folder: str, prefix: str) -> dict[str, str]:
    """The action is the same on every forge. The two workflows are each forge's own."""
    return {
        f"{folder}/actions/findings/action.yml": "action.yml",
        f"{folder}/workflows/findings.yml": f"{prefix}-workflow.yml",
        f"{folder}/workflows/findings-replies.yml": f"{prefix}-replies.yml",
    }
