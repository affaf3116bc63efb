"""The base of a branch: what it has of the findings, so that the branch is blamed only for what it did."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from findings.config.config import Config
from findings.config.loading import load_config
from findings.model import globs
from findings.model.errors import FindingsError
from findings.model.events import Event, Observed
from findings.model.ids import digest
from findings.model.record import FindingRecord
from findings.model.status import FindingStatus
from findings.model.vocabulary import State
from findings.repo.checkout import Checkout
from findings.repo.fork_point import find_fork
from findings.repo.trees import CommitTree
from findings.run.gate import Gate
from findings.run.observe import Update, keep
from findings.run.pipeline import has_test
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace

Evaluate = Callable[[Snapshot, Iterable[FindingStatus]], list[Update]]


class BaseComparison(Struct, frozen=True, kw_only=True):
    """How the checkout differs from its base."""

    ref: str
    commit: str
    touched: tuple[str, ...]
    """The paths that the branch changed."""
    differing: dict[str, State | None]
    """The state on the base, or None, of each finding that is in another state here."""
    new: tuple[str, ...]
    """The findings that are open on code that the base doesn't have."""


def failing(
    gate: Gate, states: Iterable[tuple[FindingRecord, State]], comparison: BaseComparison | None
) -> set[str]:
    """The ids that fail the gate. With a base, only what differs from it counts."""
    new = set(comparison.new if comparison else ())
    return {
        record.id
        for record, state in states
        if (comparison is None or record.id in new or record.id in comparison.differing)
        and gate.fits(state, record.severity, is_new=record.id in new)
    }


class Base:
    """Make it before anything reads the workspace's config or view: it puts the base's config there."""

    def __init__(self, ws: Workspace, ref: str, checkout: Checkout | None = None) -> None:
        self._ws = ws
        self.ref = ref
        checkout = checkout or Checkout(ws.repo, ws.objects)
        fork = find_fork(ws.repo, ref, checkout.head)
        self.commit = fork.commit
        ws.config = _config_at(ws, fork.tip, ref)
        ws.snapshot = ws.view_of(checkout)
        self.snapshot = ws.view_of(Checkout(ws.repo, ws.objects, fork.commit, fork.branch))
        then, now = self.snapshot.tree.blobs, ws.snapshot.tree.blobs
        self.touched = frozenset(path for path in then.keys() | now.keys() if then.get(path) != now.get(path))
        self._there: dict[str, FindingStatus | None] = {}

    def may_affect(self, status: FindingStatus) -> bool:
        """Whether the branch can have any bearing on the finding."""
        snapshot, record, touched = self._ws.snapshot, status.record, self.touched
        if status.address or self.saw_birth_of(status):
            return True
        anchors = (anchor for each in status.history for anchor in (each.seen, each.held) if anchor)
        return bool(touched) and (
            has_test(snapshot, status)
            or any(anchor.path in touched or anchor.path not in snapshot.tree.blobs for anchor in anchors)
            or any(self._is_on_branch(each) for each in status.counted[-1:])
            or (bool(record.watch) and any(map(globs.matcher(record.watch), touched)))
            or snapshot.basis(record.proof) != self.snapshot.basis(record.proof)
        )

    def saw_birth_of(self, status: FindingStatus) -> bool:
        """Whether the finding was first recorded on this branch."""
        return not status.counted or self._is_on_branch(status.record.observations[0])

    def _is_on_branch(self, observed: Observed) -> bool:
        checkout = self._ws.snapshot.checkout
        if observed.commit in self._commits:
            return True
        if checkout.pull_request is not None and observed.pull_request == checkout.pull_request:
            return True
        return observed.commit in self._rewritten

    @cached_property
    def _commits(self) -> frozenset[str]:
        return self._beyond_base([str(self._ws.snapshot.checkout.head)])

    @cached_property
    def _rewritten(self) -> frozenset[str]:
        """What the branch held before an amend or a rebase."""
        branch = self._ws.snapshot.checkout.branch
        tips = branch and self._ws.repo.ask("rev-list", "--walk-reflogs", f"refs/heads/{branch}", "--")
        return self._beyond_base(tips.split()) if tips else frozenset()

    def _beyond_base(self, tips: list[str]) -> frozenset[str]:
        revisions = "\n".join([*tips, f"^{self.commit}"]).encode()
        return frozenset(self._ws.repo.run("rev-list", "--stdin", stdin=revisions).decode().split())

    def check(self, steps: list[Update], evaluate: Evaluate, *, dry_run: bool) -> list[Update]:
        """Runs the proofs on the base's code, whether or not anybody did before.

        Returns the branch's steps, decided anew where the base turns out to have news for them.
        """
        ws, here = self._ws, {step.after.record.id: step.after for step in steps}
        wanted = {finding for finding, status in here.items() if self._matters(status)}
        there = evaluate(self.snapshot, self.snapshot.statuses(wanted).values()) if wanted else []
        self._there = dict.fromkeys(wanted) | {step.after.record.id: step.after for step in there}
        news = [step for step in there if self._is_news(step, here[step.after.record.id])]
        if not news:
            return steps
        if not dry_run:
            keep(ws, self.snapshot, news)
        informed = ws.snapshot.statuses(
            {step.after.record.id for step in news}, self._assumed(news) if dry_run else ()
        )
        again = {step.after.record.id: step for step in evaluate(ws.snapshot, informed.values())}
        return [
            replace(again[key], before=step.before) if (key := step.after.record.id) in again else step
            for step in steps
        ]

    def _matters(self, status: FindingStatus) -> bool:
        # A test that is known to pass on the base, and passes here, is not run a second time.
        if has_test(self._ws.snapshot, status) and status.latest.state is State.RESOLVED:
            there = self.snapshot.see([status.record]).get(status.record.id)
            if there and there.settled and there.latest.state is State.RESOLVED:
                return False
        return self.may_affect(status)

    def _is_news(self, there: Update, here: FindingStatus) -> bool:
        """A fix on the base that the branch undoes; or a test's relapse there, which `summary` cannot see."""
        # A condition that the branch brought in is absent from the base too, but was never fixed there.
        if not there.events or self.saw_birth_of(here):
            return False
        was, state = there.before.latest.state, there.after.latest.state
        if state is State.RESOLVED:
            return here.latest.state is not State.RESOLVED
        return state is State.REAPPEARED and was is not state and has_test(self._ws.snapshot, here)

    def _assumed(self, steps: Sequence[Update]) -> list[Event]:
        """The steps' observations as if they had been appended, for a run that writes nothing."""
        clock = self._ws.store.log.clock() + 1
        observations = (event for step in steps for event in step.events if isinstance(event, Observed))
        return [replace(each, id=digest(each.subject, clock), clock=clock) for each in observations]

    def compare(self, statuses: Iterable[FindingStatus]) -> BaseComparison:
        """After `check`."""
        today = self.snapshot.today
        differing: dict[str, State | None] = {}
        opened = []
        for status in statuses:
            if (finding := status.record.id) in self._there:
                there, state = self._there[finding], status.state(today)
                if there is None or there.state(today) is not state:
                    differing[finding] = there.state(today) if there else None
                if state is State.OPEN and status.latest.anchor:
                    opened.append(status)
        old = self._on_old_code([each for each in opened if self._there[each.record.id] is None])
        return BaseComparison(
            ref=self.ref,
            commit=self.commit,
            touched=tuple(sorted(self.touched)),
            differing={finding: state for finding, state in differing.items() if finding not in old},
            new=tuple(each.record.id for each in opened if each.record.id not in old and self._lacks(each)),
        )

    def _lacks(self, status: FindingStatus) -> bool:
        there = self._there[status.record.id]
        return there is None or there.latest.anchor is None or there.latest.state is State.RESOLVED

    def _on_old_code(self, statuses: list[FindingStatus]) -> set[str]:
        """Those recorded on code that the branch only moved or renamed, or in a file not yet committed."""
        anchors = {each.record.id: anchor for each in statuses if (anchor := each.latest.anchor)}
        sightings = self.snapshot.locator.locate([(anchor, None) for anchor in anchors.values()])
        return {
            finding
            for (finding, anchor), sighting in zip(anchors.items(), sightings, strict=True)
            if sighting.anchor and sighting.anchor.flagged == anchor.flagged
        }


def _config_at(ws: Workspace, commit: str, ref: str) -> Config:
    try:
        return load_config(CommitTree(ws.repo, ws.objects, commit).read)
    except FindingsError as error:
        raise FindingsError(f"On the base {ref}: {error.message}", error.hint) from None
