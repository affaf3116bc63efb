"""What a CI job's environment says about the checkout, where git cannot."""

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
    annotates_head: bool = False
    """The job checks a merge commit, but the forge shows its annotations on the pull request's head."""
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
