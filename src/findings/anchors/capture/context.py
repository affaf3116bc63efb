"""Completes drafts of anchors with their context. The tree is searched once for all their look-alikes."""

from collections.abc import Sequence

from msgspec.structs import replace

from findings.anchors.capture.build import AnchorDraft
from findings.anchors.code.lookalikes import LookalikeFinder
from findings.anchors.stored.bodies import Context, Lookalikes
from findings.anchors.stored.file_index import FileIndex
from findings.model.anchor import Anchor
from findings.model.bodies import Bodies, Ref

_NO_LOOKALIKES = Lookalikes()


class ContextWriter:
    def __init__(self, bodies: Bodies, file_index: FileIndex, lookalikes: LookalikeFinder) -> None:
        self._bodies = bodies
        self._file_index = file_index
        self._lookalikes = lookalikes
        self._changed_in_scope: dict[tuple[frozenset[str], Ref], frozenset[str]] = {}

    def complete(self, drafts: Sequence[tuple[AnchorDraft, Context | None]]) -> list[Anchor]:
        """Stores each draft's context.

        A draft that renews an anchor comes with that anchor's context. Then only the files that have
        changed since are searched, and the look-alikes in other files are kept.
        """
        searches = [self._files_to_search(draft, earlier) for draft, earlier in drafts]
        phrases = {phrase for draft, _ in drafts for phrase in draft.phrases}
        index = self._lookalikes.index(phrases, frozenset().union(*set(searches)))
        found: dict[object, Lookalikes] = {}
        anchors = []
        for (draft, earlier), paths in zip(drafts, searches, strict=True):
            known = self._unsearched_lookalikes(earlier, paths)
            key = draft.anchor.path, draft.phrases, paths, known.others, *known.files.items()
            if key not in found:
                found[key] = index.lookalikes(draft.phrases, draft.anchor.path, paths, known)
            anchors.append(self._with_context(draft, replace(draft.context, lookalikes=found[key])))
        return anchors

    def complete_without_search(self, draft: AnchorDraft, earlier: Context) -> Anchor:
        """Keeps the earlier look-alikes, together with the index of the files that they were found in."""
        if not earlier.file_index:
            return self.complete([(draft, None)])[0]
        context = replace(draft.context, lookalikes=earlier.lookalikes, file_index=earlier.file_index)
        return self._with_context(draft, context)

    def _with_context(self, draft: AnchorDraft, context: Context) -> Anchor:
        return replace(draft.anchor, context=self._bodies.put(context))

    def _files_to_search(self, draft: AnchorDraft, earlier: Context | None) -> frozenset[str]:
        if not draft.phrases:
            return frozenset()
        scope = self._lookalikes.scope(draft.anchor.path)
        if earlier is None or (changed := self._file_index.since(earlier.file_index)) is None:
            return scope
        key = scope, earlier.file_index
        if key not in self._changed_in_scope:
            self._changed_in_scope[key] = scope & changed.paths
        return self._changed_in_scope[key]

    def _unsearched_lookalikes(self, earlier: Context | None, searched: frozenset[str]) -> Lookalikes:
        """The earlier look-alikes in files that still exist and are not searched again."""
        if earlier is None:
            return _NO_LOOKALIKES
        paths, recorded = self._file_index.paths, earlier.lookalikes
        files = {
            key: lacked
            for key, lacked in recorded.files.items()
            if key in paths and paths[key] not in searched
        }
        return Lookalikes(files, recorded.others)
