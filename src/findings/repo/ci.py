"""What a CI job's environment says about the checkout, where git cannot."""

import json
import os
import re
from pathlib import Path

_PULL_REF = re.compile(r"refs/pull/([0-9]{1,9})/(?:merge|head)")
_QUEUE_REF = re.compile(r"refs/heads/gh-readonly-queue/.+/pr-([0-9]{1,9})-[0-9a-f]+")


def pull_request() -> int | None:
    """The one whose code the job has checked out."""
    ref = os.environ.get("GITHUB_REF", "")
    if match := _PULL_REF.fullmatch(ref) or _QUEUE_REF.fullmatch(ref):
        return int(match[1])
    return _number(os.environ.get("CI_MERGE_REQUEST_IID"))


def discussed_pull_request() -> int | None:
    """The one that the job is about, whatever it has checked out."""
    return (
        pull_request()
        or _number(_event("pull_request", "number"))
        or _number(_event("issue", "number") if _event("issue", "pull_request") is not None else None)
        or _number(_event("workflow_run", "pull_requests", 0, "number"))
        or _number(os.environ.get("CI_OPEN_MERGE_REQUESTS", "").partition("!")[2])
    )


def base_branch() -> str | None:
    """The branch that the job's pull request is to be merged into."""
    return os.environ.get("GITHUB_BASE_REF") or os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME") or None


def builds_merge_commit() -> bool:
    """Whether the job checks a pull request merged into its base, in a merge queue too."""
    ref = os.environ.get("GITHUB_REF", "")
    return (
        (ref.startswith("refs/pull/") and ref.endswith("/merge"))
        or ref.startswith("refs/heads/gh-readonly-queue/")
        or os.environ.get("CI_MERGE_REQUEST_EVENT_TYPE") in ("merged_result", "merge_train")
    )


def branch(head: str | None) -> str | None:
    """The branch that a job runs for, if `head` is the job's commit."""
    if os.environ.get("CI_COMMIT_SHA", head) == head and (name := os.environ.get("CI_COMMIT_BRANCH")):
        return name
    ref = os.environ.get("GITHUB_REF", "")
    if os.environ.get("GITHUB_SHA", head) == head and ref.startswith("refs/heads/"):
        return ref.removeprefix("refs/heads/")
    return None


def default_branch() -> str | None:
    name = os.environ.get("CI_DEFAULT_BRANCH") or _event("repository", "default_branch")
    return name if isinstance(name, str) else None


def _number(value: object) -> int | None:
    return int(str(value)) if re.fullmatch(r"[0-9]{1,9}", str(value)) else None


def _event(*keys: str | int) -> object:
    """A part of the event that started a job on GitHub."""
    try:
        part = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        for key in keys:
            part = part[key]
    except (LookupError, OSError, TypeError, ValueError):
        return None
    return part
