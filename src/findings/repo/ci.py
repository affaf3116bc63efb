"""What a CI job's environment says about the checkout, where git cannot."""

import json
import os
import re
from pathlib import Path

from msgspec import Struct


class CiJob(Struct, frozen=True, kw_only=True):
    """Each forge reads this from its own variables. Outside a job, every field is empty."""

    pull_request: int | None = None
    """The pull request whose code the job has checked out."""
    discussed_pull_request: int | None = None
    """The pull request that the job is about, whatever it has checked out."""
    base_branch: str | None = None
    """The branch that the pull request is to be merged into."""
    head_branch: str | None = None
    """The branch that the pull request comes from."""
    on_merge_commit: bool = False
    """The job checks the pull request merged into its base, as a merge queue also does."""
    annotates_head: bool = False
    """The forge shows the job's annotations on the pull request's head, not on the merge commit."""
    commit: str | None = None
    branch: str | None = None
    default_branch: str | None = None
    user: str | None = None
    """The login of the person who started the job."""
    summary_file: str | None = None
    """Markdown that is appended to this file appears on the job's page."""
    certificates_file: str | None = None
    """The certificate authorities that the runner trusts for the forge."""

    def branch_at(self, head: str | None) -> str | None:
        """The job's branch, unless the job is for another commit than `head`."""
        return self.branch if self.commit in (None, head) else None


NO_JOB = CiJob()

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


def job_from_environment() -> CiJob:
    return CiJob(
        pull_request=pull_request(),
        on_merge_commit=builds_merge_commit(),
        commit=os.environ.get("CI_COMMIT_SHA") or os.environ.get("GITHUB_SHA"),
        branch=branch(os.environ.get("CI_COMMIT_SHA") or os.environ.get("GITHUB_SHA")),
        default_branch=default_branch(),
    )
