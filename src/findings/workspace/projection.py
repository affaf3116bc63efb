"""Reads the state of findings, as one checkout sees it."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from findings.model.events import Event, Observed
from findings.model.ids import digest
from findings.model.record import FindingRecord
from findings.model.state import chain_to
from findings.model.status import FindingStatus
from findings.model.visibility import origins_of
from findings.proofs.prover import Progress
from findings.store.store import Store
from findings.workspace.catch_up import CatchUp, CaughtUp
from findings.workspace.saved_projection import ProjectionSlot, RestRule
from findings.workspace.viewpoint import SnapshotParts, Viewpoints

Statuses = dict[str, FindingStatus]
"""By the finding's id."""
Assumed = Callable[[Collection[str] | None], Sequence[Event]]
"""Gives the events that are not stored yet and bear on the findings with these ids, or on any."""


@dataclass(frozen=True, eq=False)
class Projection:
    """Each call reads the store anew. Where `ids` is None, it is about all findings."""

    store: Store
    work_tree: str
    viewpoints: Viewpoints
    shallow: bool
    slot: ProjectionSlot
    progress: Progress
    assumed: Assumed | None = None
    assumed_provisional: Mapping[str, Observed | None] = field(default_factory=dict)

    @classmethod
    def of(cls, snapshot: SnapshotParts, progress: Progress) -> "Projection":
        store, checkout, repo = snapshot.store, snapshot.checkout, snapshot.checkout.repo
        # A commit borrows the projection of the work tree, which is likely to be near it.
        name = os.path.relpath(repo.git_dir, repo.common_dir)
        slot = ProjectionSlot(store.cache, digest(name), writable=checkout.is_work_tree)
        return cls(store, snapshot.work_tree, Viewpoints(snapshot), repo.shallow, slot, progress)

    def assuming(self, events: Assumed, provisional: Mapping[str, Observed | None]) -> "Projection":
        """The state as it would be with these writes. None drops a provisional observation."""
        return replace(self, assumed=events, assumed_provisional=provisional)

    def records(self, ids: Collection[str] | None = None) -> dict[str, FindingRecord]:
        """All that is known of the findings, on any branch."""
        return self.store.log.records(ids, self.assumed(ids) if self.assumed else ())

    def statuses(self, ids: Collection[str] | None = None) -> Statuses:
        """The findings that belong to this checkout, with their whole history."""
        return self.see(self.records(ids).values())

    def overview(self, in_path: Callable[[str], bool] | None = None) -> list[FindingStatus]:
        """The findings that belong to this checkout, by id. It is quicker, as some may be `abridged`."""
        return self.caught_up().overview(in_path)

    def caught_up(self, rule: RestRule | None = None) -> CaughtUp:
        """Brings the saved projection up to date. With a `rule`, all that may need work is read in full."""
        # What a clone with a cut-off history sees depends on more than the projection keeps.
        if self.assumed or self._is_cut_off():
            records = self.records()
            statuses = self.see(records.values())
            absent = [record for finding, record in records.items() if finding not in statuses]
            return CaughtUp(statuses, {}, absent, self.store.log)
        return CatchUp(
            self.store.log, self.slot, self.viewpoints, self.provisional(), rule, self.progress
        ).run()

    def _is_cut_off(self) -> bool:
        if not self.shallow:
            return False
        with self.viewpoints.asking_about(()) as viewpoint:
            return viewpoint.ancestry.is_cut_off

    def in_full(self, statuses: Sequence[FindingStatus]) -> list[FindingStatus]:
        """The same findings, with the whole history of those that were abridged."""
        abridged = {each.record.id for each in statuses if each.abridged}
        whole = self.statuses(abridged).values() if abridged else ()
        return [*(each for each in statuses if not each.abridged), *whole]

    def anywhere(self, ids: Collection[str]) -> Statuses:
        """As `statuses`, but a finding of another branch is given too, as it was last seen there."""
        records = self.records(ids)
        statuses = self.see(records.values())
        absent = [record for finding, record in records.items() if finding not in statuses]
        return statuses | {status.record.id: status for status in self.as_last_seen(absent)}

    def elsewhere(self, here: Collection[FindingStatus]) -> list[FindingStatus]:
        """All findings but those that are `here`, each as it was last seen."""
        if len(here) == self.store.log.count("recorded"):
            return []
        ids = self.store.recorded_ids().difference(status.record.id for status in here)
        return self.as_last_seen(self.records(ids).values()) if ids else []

    def as_last_seen(self, records: Collection[FindingRecord]) -> list[FindingStatus]:
        statuses = []
        uncommitted = self.store.provisional_everywhere() if records else {}
        for record in records:
            if record.observations:
                chain = chain_to(record.observations[-1], record.observations)
                statuses.append(FindingStatus(record=record, counted=chain, lineage=chain, elsewhere=True))
            elif seen := uncommitted.get(record.id):
                statuses.append(FindingStatus(record=record, provisional=seen[-1], elsewhere=True))
        return statuses

    def see(self, records: Collection[FindingRecord]) -> Statuses:
        """As `statuses`, for records that the caller has read already."""
        provisional = self.provisional()
        with self.viewpoints.asking_about(commit for commit, _ in origins_of(records)) as viewpoint:
            seen = (viewpoint.see(record, provisional.get(record.id)) for record in records)
            return {status.record.id: status for status in seen if status}

    def provisional(self) -> dict[str, Observed]:
        """This work tree's observations of uncommitted code, by finding."""
        stored = self.store.log.provisional(self.work_tree)
        return {finding: each for finding, each in (stored | dict(self.assumed_provisional)).items() if each}
