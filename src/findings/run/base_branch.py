"""The base of a branch: what it has of the findings, so that the branch is blamed only for what it did."""

from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from findings.config.config import Config
from findings.config.loading import load_config
from findings.model import globs
from findings.model.errors import FindingsError
from findings.model.events import Observed
from findings.model.record import FindingRecord
from findings.model.status import FindingStatus
from findings.model.vocabulary import State
from findings.proofs.prover import MayRun
from findings.repo.fork_point import find_fork
from findings.repo.trees import CommitTree
from findings.run.gate import Gate
from findings.run.pipeline import evaluate
from findings.workspace.changes import Changes, Update
from findings.workspace.workspace import Workspace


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


class BaseCheck(Struct, frozen=True):
    updates: list[Update]
    """For the branch."""
    on_base: dict[str, FindingStatus | None]
    """The status on the base of each finding that the branch may affect. None if the base lacks it."""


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
    """The commit at which a branch left its base. The base's config applies on both sides."""

    def __init__(self, ws: Workspace, ref: str) -> None:
        self.ref = ref
        fork = find_fork(ws.repo, ref, ws.checkout.head)
        self.commit = fork.commit
        self.branch = ws.at(ws.checkout, config=_config_at(ws, fork.tip, ref))
        """The workspace for the branch's side."""
        self.snapshot = self.branch.at(ws.checkout_of(fork.commit, fork.branch)).snapshot
        then, now = self.snapshot.tree.blobs, ws.checkout.tree.blobs
        self.touched = frozenset(path for path in then.keys() | now.keys() if then.get(path) != now.get(path))

    def may_affect(self, status: FindingStatus) -> bool:
        """Whether the branch can have any bearing on the finding."""
        snapshot, record, touched = self.branch.snapshot, status.record, self.touched
        if status.address or self.saw_birth_of(status):
            return True
        anchors = (anchor for each in status.history for anchor in (each.seen, each.held) if anchor)
        return bool(touched) and (
            self._runs_command(status)
            or any(anchor.path in touched or anchor.path not in snapshot.tree.blobs for anchor in anchors)
            or any(self._is_on_branch(each) for each in status.counted[-1:])
            or (bool(record.watch) and any(map(globs.matcher(record.watch), touched)))
            or snapshot.basis(record.proof) != self.snapshot.basis(record.proof)
        )

    def saw_birth_of(self, status: FindingStatus) -> bool:
        """Whether the finding was first recorded on this branch."""
        return not status.counted or self._is_on_branch(status.record.observations[0])

    def _is_on_branch(self, observed: Observed) -> bool:
        checkout = self.branch.snapshot.checkout
        if observed.commit in self._commits:
            return True
        if checkout.pull_request is not None and observed.pull_request == checkout.pull_request:
            return True
        return observed.commit in self._rewritten

    @cached_property
    def _commits(self) -> frozenset[str]:
        return self._beyond_base([str(self.branch.snapshot.checkout.head)])

    @cached_property
    def _rewritten(self) -> frozenset[str]:
        """What the branch held before an amend or a rebase."""
        branch = self.branch.snapshot.checkout.branch
        tips = branch and self.branch.repo.ask("rev-list", "--walk-reflogs", f"refs/heads/{branch}", "--")
        return self._beyond_base(tips.split()) if tips else frozenset()

    def _beyond_base(self, tips: list[str]) -> frozenset[str]:
        revisions = "\n".join([*tips, f"^{self.commit}"]).encode()
        return frozenset(self.branch.repo.run("rev-list", "--stdin", stdin=revisions).decode().split())

    def check(self, updates: list[Update], changes: Changes, may_run: MayRun | None) -> BaseCheck:
        """Runs the proofs on the base's code, whether or not anybody did before.

        What that shows about the base is added to `changes`, and the branch is then decided anew.
        """
        here = {update.id: update.after for update in updates}
        wanted = {finding for finding, status in here.items() if self._matters(status)}
        statuses = self.snapshot.findings.statuses(wanted).values() if wanted else ()
        there = evaluate(self.snapshot, statuses, may_run)
        on_base = dict.fromkeys(wanted) | {update.id: update.after for update in there}
        if news := [update for update in there if self._is_news(update, here[update.id])]:
            changes.add([event for update in news for event in update.events])
            informed = changes.preview().statuses({update.id for update in news})
            again = {each.id: each for each in evaluate(self.branch.snapshot, informed.values(), may_run)}
            updates = [
                replace(again[each.id], before=each.before) if each.id in again else each for each in updates
            ]
        return BaseCheck(updates, on_base)

    def _runs_command(self, status: FindingStatus) -> bool:
        return self.snapshot.proof(status.record.proof).runs is not None

    def _matters(self, status: FindingStatus) -> bool:
        # A test that is known to pass on the base, and passes here, is not run a second time.
        if self._runs_command(status) and status.latest.state is State.RESOLVED:
            there = self.snapshot.findings.see([status.record]).get(status.record.id)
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
        return state is State.REAPPEARED and was is not state and self._runs_command(here)

    def compare(self, statuses: Iterable[FindingStatus], check: BaseCheck) -> BaseComparison:
        today, on_base = self.snapshot.today, check.on_base
        differing: dict[str, State | None] = {}
        opened = []
        for status in statuses:
            if (finding := status.record.id) in on_base:
                there, state = on_base[finding], status.state(today)
                if there is None or there.state(today) is not state:
                    differing[finding] = there.state(today) if there else None
                if state is State.OPEN and status.latest.anchor:
                    opened.append(status)
        old = self._on_old_code([each for each in opened if on_base[each.record.id] is None])
        new = (each.record.id for each in opened if _is_absent(on_base[each.record.id]))
        return BaseComparison(
            ref=self.ref,
            commit=self.commit,
            touched=tuple(sorted(self.touched)),
            differing={finding: state for finding, state in differing.items() if finding not in old},
            new=tuple(finding for finding in new if finding not in old),
        )

    def _on_old_code(self, statuses: list[FindingStatus]) -> set[str]:
        """Those recorded on code that the branch only moved or renamed, or in a file not yet committed."""
        anchors = {each.record.id: anchor for each in statuses if (anchor := each.latest.anchor)}
        sightings = self.snapshot.locator.locate([(anchor, None) for anchor in anchors.values()])
        return {
            finding
            for (finding, anchor), sighting in zip(anchors.items(), sightings, strict=True)
            if sighting.anchor and sighting.anchor.flagged == anchor.flagged
        }


def _is_absent(there: FindingStatus | None) -> bool:
    return there is None or there.latest.anchor is None or there.latest.state is State.RESOLVED


def _config_at(ws: Workspace, commit: str, ref: str) -> Config:
    try:
        return load_config(CommitTree(ws.repo, ws.objects, commit).read)
    except FindingsError as error:
        raise FindingsError(f"On the base {ref}: {error.message}", error.hint) from None
