"""The findings of one checkout, and the tools that read its code."""

import os
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from functools import cache, cached_property

from findings.anchors.locator import Locator
from findings.config.config import Config
from findings.model import globs
from findings.model.anchor import Anchor
from findings.model.bodies import Ref
from findings.model.events import Event, Observed
from findings.model.ids import digest
from findings.model.proof import ManualProof, Proof, RuleProof
from findings.model.record import FindingRecord, by_clock, fold_events
from findings.model.status import FindingStatus
from findings.model.visibility import Viewpoint
from findings.repo.ancestry import GitAncestry
from findings.repo.checkout import Checkout
from findings.rules.book import RuleBook
from findings.rules.engine import Engine
from findings.store.store import Store

REDACTED = "[redacted]"


class Snapshot:
    def __init__(self, checkout: Checkout, store: Store, config: Config, now: datetime) -> None:
        self.checkout = checkout
        self.tree = checkout.tree
        self.store = store
        self.bodies = store.bodies
        self.config = config
        self.now = now
        self.today = now.date()
        repo = checkout.repo
        place = os.path.relpath(repo.git_dir, repo.common_dir) if checkout.is_work_tree else checkout.head
        self.work_tree = digest(store.clone, place)
        self.locator = Locator(self.tree, self.bodies, checkout.history)
        self.proof = cache(self._proof)
        self.basis = cache(self._basis)
        self.watched = cache(self._watched)

    @cached_property
    def rules(self) -> RuleBook:
        rules = self.config.rules
        return RuleBook(self.tree, rules.folders, rules.aliases, rules.disabled, self.store.cache)

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.tree, self.store.cache)

    def statuses(
        self, ids: Collection[str] | None = None, assumed: Sequence[Event] = ()
    ) -> dict[str, FindingStatus]:
        """The findings that belong to this checkout, read anew. `assumed` events count as if appended."""
        records = self.store.log.records(ids)
        for event in assumed:
            if record := records.get(event.subject):
                events = sorted([*record.events, event], key=by_clock)
                pooled = frozenset(each.subject for each in record.observations)
                records[record.id] = fold_events(record.id, events, pooled) or record
        return self.see(records.values())

    def see(self, records: Collection[FindingRecord]) -> dict[str, FindingStatus]:
        provisional = self.provisional()
        commits = {each.commit: None for record in records for each in record.observations}
        commits |= {each.commit: None for record in records for each in record.reviews}
        commits |= {each.commit: None for each in provisional.values()}
        viewpoint = self.viewpoint(commits)
        seen = (viewpoint.see(record, provisional.get(record.id)) for record in records)
        return {status.record.id: status for status in seen if status}

    def in_full(self, statuses: Sequence[FindingStatus]) -> list[FindingStatus]:
        """With the abridged ones read anew."""
        abridged = {each.record.id for each in statuses if each.abridged}
        whole = self.statuses(abridged).values() if abridged else ()
        return [*(each for each in statuses if not each.abridged), *whole]

    def provisional(self) -> dict[str, Observed]:
        return self.store.log.provisional(self.work_tree)

    def viewpoint(self, commits: Iterable[str | None]) -> Viewpoint:
        """It can be asked about these commits only."""
        checkout, named = self.checkout, filter(None, dict.fromkeys(commits))
        return Viewpoint(
            ancestry=GitAncestry(checkout.repo, checkout.head, checkout.branch, named),
            code=_CodeHere(self),
            head_time=checkout.head_time,
            clone=self.store.clone,
            work_tree=self.work_tree,
            branch=checkout.branch,
            pull_request=checkout.pull_request,
            shallow_defaults=self._default_branches() if checkout.repo.shallow else frozenset(),
            on_merge_commit=checkout.on_merge_commit,
        )

    def _default_branches(self) -> frozenset[str]:
        name = self.config.default_branch or self.checkout.default_branch
        return frozenset([name] if name else ["main", "master"])

    def _proof(self, ref: Ref) -> Proof:
        return self.bodies.get(ref, Proof) or ManualProof(REDACTED)  # type: ignore[arg-type]

    def _basis(self, ref: Ref) -> str:
        """The digest of a rule proof's rule."""
        proof = self.proof(ref)
        return self.rules.digest(proof) if isinstance(proof, RuleProof) else ""

    def _watched(self, patterns: tuple[str, ...]) -> str:
        """A digest of the files that the patterns name, blind to line ends."""
        if not patterns:
            return ""
        paths = sorted(filter(globs.matcher(patterns), self.tree.blobs))
        return digest(*(digest(path, self.locator.source(path) or self.tree.blobs[path]) for path in paths))


class _CodeHere:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def has_version(self, anchor: Anchor) -> bool:
        return (
            self.has_file(anchor.path, anchor.blob) or self._snapshot.locator.find_version(anchor) is not None
        )

    def has_flagged(self, anchor: Anchor) -> bool:
        return self._snapshot.locator.find_flagged(anchor) is not None

    def has_file(self, path: str, blob: str) -> bool:
        return self._snapshot.tree.blobs.get(path) == blob
