"""Completes anchors with their context, searching the tree once for the twins of them all."""

from collections.abc import Sequence

from msgspec.structs import replace

from findings.anchors.capture.build import Taken
from findings.anchors.code.lookalikes import TwinFinder
from findings.anchors.code.old_code import OldCode
from findings.anchors.stored.bodies import Twins
from findings.anchors.stored.file_index import Inventory
from findings.model.anchor import Anchor
from findings.model.bodies import Bodies, Ref

_NO_TWINS = Twins()


class Contexts:
    def __init__(self, bodies: Bodies, inventory: Inventory, twins: TwinFinder) -> None:
        self._bodies = bodies
        self._inventory = inventory
        self._twins = twins
        self._searched: dict[tuple[frozenset[str], Ref], frozenset[str]] = {}

    def complete(self, pending: Sequence[tuple[Taken, OldCode | None]]) -> list[Anchor]:
        """A renewed anchor comes with its trail: for it, only the files changed since then are searched."""
        searches = [self._to_search(taken, trail) for taken, trail in pending]
        phrases = {phrase for taken, _ in pending for phrase in taken.phrases}
        survey = self._twins.survey(phrases, frozenset().union(*set(searches)))
        found: dict[object, Twins] = {}
        anchors = []
        for (taken, trail), paths in zip(pending, searches, strict=True):
            key = taken.anchor.path, taken.phrases, trail and trail.anchor.context
            if key not in found:
                found[key] = survey.twins(
                    taken.phrases, taken.anchor.path, paths, self._still_known(trail, paths)
                )
            anchors.append(
                replace(taken.anchor, context=self._bodies.put(replace(taken.context, twins=found[key])))
            )
        return anchors

    def carried_over(self, taken: Taken, trail: OldCode) -> Anchor:
        """Without a search: the earlier twins stay, with the inventory of the files that they were among."""
        if not trail.context.inventory:
            return self.complete([(taken, None)])[0]
        context = replace(taken.context, twins=trail.context.twins, inventory=trail.context.inventory)
        return replace(taken.anchor, context=self._bodies.put(context))

    def _to_search(self, taken: Taken, trail: OldCode | None) -> frozenset[str]:
        if not taken.phrases:
            return frozenset()
        scope = self._twins.scope(taken.anchor.path)
        difference = self._inventory.since(trail.context.inventory) if trail else None
        if trail is None or difference is None:
            return scope
        key = scope, trail.context.inventory
        if key not in self._searched:
            self._searched[key] = scope & difference.paths
        return self._searched[key]

    def _still_known(self, trail: OldCode | None, searched: frozenset[str]) -> Twins:
        if trail is None:
            return _NO_TWINS
        paths, twins = self._inventory.paths, trail.context.twins
        files = {
            key: lacked for key, lacked in twins.files.items() if key in paths and paths[key] not in searched
        }
        return Twins(files, twins.others)
