"""Compares a branch's findings with those of its base, so that the branch is blamed only for what it did."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from findings.config.config import Config
from findings.config.loading import load_config
from findings.model.cause import Cause
from findings.model.errors import FindingsError
from findings.model.events import Merged
from findings.model.stale import has_stale_dismissal
from findings.model.state import in_force, last_decided, undismissed_state
from findings.model.status import FindingStatus
from findings.model.vocabulary import State, Verdict
from findings.proofs.prover import MayRun
from findings.repo.fork_point import find_fork
from findings.repo.trees import CommitTree
from findings.run.branch_commits import BranchCommits
from findings.run.dismissal_policy import objection, objection_to_alteration
from findings.run.pipeline import evaluate
from findings.run.skip import is_current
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
    """The open or pending findings that the base doesn't have."""
    stale: tuple[str, ...] = ()
    """The findings whose dismissal is stale here, but not on the base."""
    dismissed: tuple[str, ...] = ()
    """The findings that the branch dismissed or silenced."""
    unapproved: dict[str, str] = {}
    """What the base's dismissal policy objects to, for each finding that the branch closed against it."""


class BaseCheck(Struct, frozen=True):
    updates: list[Update]
    """The updates for the branch."""
    on_base: dict[str, FindingStatus | None]
    """The status on the base of each finding that the branch may affect. None if it is not recorded there."""
    inherited: set[str]
    """The findings that were first recorded on the branch, although the base has their problem too."""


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
        self.commits = BranchCommits(ws.checkout, fork.commit, ref)

    def may_affect(self, status: FindingStatus) -> bool:
        """Whether the branch can have any bearing on the finding."""
        dismissal = status.record.dismissal
        if (
            status.address
            or self.saw_birth_of(status)
            or self.commits.alterations(status.record)
            or (dismissal and self.commits.made_dismissal(dismissal))
        ):
            return True
        if any(self.commits.made_observation(each) for each in status.counted[-1:]):
            return True
        # If the last observation fits both sides, nothing that the finding depends on differs between them.
        return bool(self.touched) and (
            self._runs_command(status)
            or not is_current(self.branch.snapshot, status)
            or not is_current(self.snapshot, status)
        )

    def saw_birth_of(self, status: FindingStatus) -> bool:
        """Whether the finding was first recorded on this branch."""
        return not status.counted or self.commits.made_observation(status.record.observations[0])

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
        only_here = [
            status
            for finding, status in here.items()
            if finding in wanted and self._is_recorded_only_here(on_base[finding])
        ]
        return BaseCheck(updates, on_base, self._inherited(only_here, may_run))

    def _is_recorded_only_here(self, there: FindingStatus | None) -> bool:
        # An observation without an id is the one that this run has just made on the base.
        stored = (each for each in (there.counted if there else ()) if each.id)
        return all(map(self.commits.made_observation, stored))

    def _inherited(self, statuses: list[FindingStatus], may_run: MayRun | None) -> set[str]:
        """The findings on code that the base has too, unless their proof shows that it is harmless there.

        A scanner is not run on the base. Its finding can be the base's only if it is part of a baseline.
        """
        statuses = [each for each in statuses if each.latest.verdict is not Verdict.GONE]
        statuses = [each for each in statuses if each.record.birth.baseline or not self._is_scanners(each)]
        placed = [(each, anchor) for each in statuses if (anchor := each.latest.anchor)]
        sightings = self.snapshot.locator.locate([(anchor, None) for _, anchor in placed])
        on_old_code = [
            status
            for (status, anchor), sighting in zip(placed, sightings, strict=True)
            if sighting.anchor and sighting.anchor.flagged == anchor.flagged
        ]
        unplaced = [
            each
            for each in statuses
            if each.latest.seen is each.latest.held is None
            and (self._runs_command(each) or each.record.birth.baseline)
        ]
        candidates = [*on_old_code, *unplaced]
        adopted = {each.record.id for each in candidates if self._is_scanners(each)}
        proved = evaluate(
            self.snapshot, [each for each in candidates if each.record.id not in adopted], may_run
        )
        return adopted | {each.id for each in proved if not _shows_absence(each.after)}

    def _is_scanners(self, status: FindingStatus) -> bool:
        return bool(self.snapshot.proof(status.record.proof).reported_by)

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
        """Whether to record the base's result.

        It is needed for a fix that the branch undoes, and for a test that fails again on the base, which
        `summary` cannot find out by itself.
        """
        # A condition that the branch brought in is absent from the base too, but was never fixed there.
        if not there.events or self.saw_birth_of(here):
            return False
        was, state = there.before.latest.state, there.after.latest.state
        if state is State.RESOLVED:
            return here.latest.state is not State.RESOLVED
        return state is State.REAPPEARED and was is not state and self._runs_command(here)

    def compare(self, statuses: Iterable[FindingStatus], check: BaseCheck) -> BaseComparison:
        today = self.snapshot.today
        differing: dict[str, State | None] = {}
        new, stale, dismissed, unapproved = [], [], [], {}
        for status in statuses:
            finding = status.record.id
            if finding not in check.on_base:
                continue
            there, state = check.on_base[finding], status.state(today)
            is_inherited = finding in check.inherited and state is not State.REAPPEARED
            is_new = not is_inherited and self._is_absent(status, there)
            if is_new and state in (State.OPEN, State.PENDING):
                new.append(finding)
            state_there = there.state(today) if there else None
            if state_there is not state and not (is_inherited and state is State.OPEN):
                differing[finding] = state_there
            elif finding in new[-1:]:
                differing[finding] = None
            if has_stale_dismissal(status, today) and not (there and has_stale_dismissal(there, today)):
                stale.append(finding)
            is_dismissed_here = state is State.DISMISSED and self._dismissed_here(status, there)
            if is_dismissed_here:
                dismissed.append(finding)
            is_resolved_here = state is State.RESOLVED and (
                state_there is not state or self.saw_birth_of(status)
            )
            reason = self._objection(status) if is_dismissed_here or is_resolved_here else None
            if not (reason or is_dismissed_here or finding in new[-1:] or state is State.REAPPEARED):
                reason = self._objection_to_alterations(status, state)
            if reason:
                unapproved[finding] = reason
                self.branch.warn(f"{finding} breaks the dismissal policy of {self.ref}. {reason}")
        return BaseComparison(
            ref=self.ref,
            commit=self.commit,
            touched=tuple(sorted(self.touched)),
            differing=differing,
            new=tuple(new),
            stale=tuple(stale),
            dismissed=tuple(dismissed),
            unapproved=unapproved,
        )

    def _is_absent(self, status: FindingStatus, there: FindingStatus | None) -> bool:
        if there is None or self._is_recorded_only_here(there):
            return True
        state = undismissed_state(status.history)
        if there.latest.state is State.RESOLVED:
            return state is not State.RESOLVED
        return state is State.OPEN and there.latest.anchor is None and status.latest.anchor is not None

    def _dismissed_here(self, status: FindingStatus, there: FindingStatus | None) -> bool:
        dismissal = status.record.dismissal
        if dismissal is None or not in_force(dismissal, self.snapshot.today):
            return not self._is_silenced_on_base(status, there)
        # A dismissal holds on every branch. It is this branch's if it hides something that the branch did.
        hides_relapse = there and there.latest.state is State.RESOLVED is not status.latest.state
        return self.commits.made_dismissal(dismissal) or self.saw_birth_of(status) or bool(hides_relapse)

    def _is_silenced_on_base(self, status: FindingStatus, there: FindingStatus | None) -> bool:
        from findings.syntax.suppressions import silenced

        anchor, proof = status.latest.anchor, self.snapshot.proof(status.record.proof)
        if there and not self._is_recorded_only_here(there):
            return there.latest.silenced
        if anchor is None or anchor.path not in self.touched:
            return anchor is not None
        [sighting] = self.snapshot.locator.locate([(anchor, None)])
        old = sighting.anchor
        if old is None or old.flagged != anchor.flagged:
            return False
        text = self.snapshot.locator.source(old.path) or ""
        return silenced(text, old.start_line, old.end_line, proof.rule_id or "", proof.reported_by)

    def _objection(self, status: FindingStatus) -> str | None:
        """What the policy has against the way in which a dismissed or resolved finding was closed."""
        record, policy = status.record, self.branch.config.dismissals
        if not policy.covers(record):
            return None
        decided = last_decided(status.history)
        if decided and decided.verdict is Verdict.GONE:
            review = next((each for each in record.reviews if each.id == decided.review), None)
            return objection(policy, record, review) if review else None
        if record.dismissal and in_force(record.dismissal, self.snapshot.today):
            return objection(policy, record, record.dismissal)
        return "A comment silences it, but the policy asks for `findings dismiss`."

    def _objection_to_alterations(self, status: FindingStatus, state: State) -> str | None:
        """For a finding that the gate would not stop. A new proof hides nothing until it has closed it."""
        for event in self.commits.alterations(status.record):
            hides = (
                state is State.RESOLVED
                or isinstance(event, Merged)
                or (event.anchor is not None and self.commits.brought_in(status.record.events))
            )
            if hides and (
                reason := objection_to_alteration(self.branch.config.dismissals, status.record, event)
            ):
                return reason
        return None


def _shows_absence(status: FindingStatus) -> bool:
    """Whether the proof ran and did not find the problem. It may be too cautious to say `gone`."""
    return status.latest.verdict is Verdict.GONE or status.latest.cause == Cause.WITHHELD


def _config_at(ws: Workspace, commit: str, ref: str) -> Config:
    try:
        return load_config(CommitTree(ws.repo, ws.objects, commit).read)
    except FindingsError as error:
        raise FindingsError(f"On the base {ref}: {error.message}", error.hint) from None
