"""The base of a branch: what it has of the findings, so that the branch is blamed only for what it did."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from findings.config.loading import load_config
from findings.model import globs
from findings.model.errors import FindingsError
from findings.model.events import Event, Observed
from findings.model.ids import digest
from findings.model.standing import Standing
from findings.model.vocabulary import State
from findings.repo.checkout import Checkout
from findings.repo.git import Repo
from findings.repo.trees import CommitTree
from findings.tracker.deciding import Step
from findings.tracker.evaluation import evaluate, has_test
from findings.tracker.workspace import Workspace


class Base:
    """Make it before anything reads the workspace's config, which it replaces with the base's."""

    def __init__(self, ws: Workspace, ref: str) -> None:
        self._ws = ws
        self.ref = ref
        tip = _find_tip(ws.repo, ref)
        self.commit = _fork_point(ws.repo, ref, tip)
        ws.config = load_config(CommitTree(ws.repo, ws.objects, tip).read)
        branch = _remote_and_branch(ws.repo, ref)[1] if tip == self.commit else None
        self.view = ws.view_of(Checkout(ws.repo, ws.objects, self.commit, branch))
        then, now = self.view.tree.blobs, ws.view.tree.blobs
        self.touched = frozenset(path for path in then.keys() | now.keys() if then.get(path) != now.get(path))
        self.checked: set[str] = set()
        self.steps: dict[str, Step] = {}

    def may_affect(self, standing: Standing) -> bool:
        """Whether the branch's changes can have any bearing on the finding."""
        view, record, touched = self._ws.view, standing.record, self.touched
        if not touched:
            return False
        anchors = (anchor for each in standing.history for anchor in (each.seen, each.held) if anchor)
        return (
            has_test(view, standing)
            or any(anchor.path in touched or anchor.path not in view.tree.blobs for anchor in anchors)
            or (bool(record.watch) and any(map(globs.matcher(record.watch), touched)))
            or view.basis(record.proof) != self.view.basis(record.proof)
        )

    def check(self, ids: Collection[str], jobs: int | None = None) -> list[Step]:
        """Runs the proofs of those findings on the base's code, whether or not anybody did before."""
        steps = (
            evaluate(self._ws, self.view, self.view.standings(set(ids)).values(), jobs=jobs) if ids else []
        )
        self.checked.update(ids)
        self.steps |= {step.after.record.id: step for step in steps}
        return steps

    def state(self, finding: str) -> State | None:
        """None if the base doesn't have it. It must have been checked."""
        step = self.steps.get(finding)
        return step.after.state(self.view.today) if step else None

    def lacks_code_of(self, standing: Standing) -> bool:
        step = self.steps.get(standing.record.id)
        if standing.latest.anchor is None:
            return False
        return step is None or step.after.latest.anchor is None or step.after.latest.state is State.RESOLVED

    def closures(self, steps: Sequence[Step]) -> list[Step]:
        """The fixes that the base has and no run has seen. Undoing one is a regression."""
        return [step for step in steps if step.events and step.after.latest.state is State.RESOLVED]

    def assumed(self, steps: Sequence[Step]) -> list[Event]:
        """The steps' observations as if they had been appended, for a run that writes nothing."""
        clock = self._ws.store.log.clock() + 1
        observations = (event for step in steps for event in step.events if isinstance(event, Observed))
        return [replace(each, id=digest(each.subject, clock), clock=clock) for each in observations]


def _remote_and_branch(repo: Repo, ref: str) -> tuple[str, str]:
    name = ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")
    remote, _, branch = name.partition("/")
    return (
        (remote, branch)
        if branch and (remote == "origin" or f"remote.{remote}.url" in repo.settings)
        else ("origin", name)
    )


def _find_tip(repo: Repo, ref: str) -> str:
    remote, branch = _remote_and_branch(repo, ref)
    if tip := repo.commit(ref) or repo.commit(f"refs/remotes/{remote}/{branch}"):
        return tip
    is_commit = len(ref) >= 40 and ref.isalnum()
    refspec = ref if is_commit else f"+refs/heads/{branch}:refs/remotes/{remote}/{branch}"
    deepen = "--unshallow " if repo.shallow else ""
    raise FindingsError(
        f"This clone doesn't have the base {ref}.", f"Run `git fetch {deepen}{remote} {refspec}`."
    )


def _fork_point(repo: Repo, ref: str, tip: str) -> str:
    if commit := repo.ask("merge-base", tip, "HEAD"):
        return commit
    # A shallow clone hides a merge commit's parents from git's walks, but the commit still names them.
    header = (repo.ask("cat-file", "commit", "HEAD") or "").partition("\n\n")[0]
    if f"parent {tip}" in header.splitlines():
        return tip
    hint = (
        f"Run `git fetch --unshallow {_remote_and_branch(repo, ref)[0]}`."
        if repo.shallow
        else "Check --base."
    )
    raise FindingsError(f"HEAD and {ref} have no common commit in this clone.", hint)
