"""What a CI job's environment says about the checkout, where git cannot."""

import json
import os
import re
from pathlib import Path

_PULL_REF = re.compile(r"refs/pull/(\d{1,9})/(merge|head)")


def pull_request() -> int | None:
    if match := _PULL_REF.fullmatch(os.environ.get("GITHUB_REF", "")):
        return int(match[1])
    number = os.environ.get("CI_MERGE_REQUEST_IID", "")
    return int(number) if re.fullmatch(r"\d{1,9}", number, re.ASCII) else None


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
    if name := os.environ.get("CI_DEFAULT_BRANCH"):
        return name
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        return str(event["repository"]["default_branch"])
    except (KeyError, OSError, TypeError, ValueError):
        return None
