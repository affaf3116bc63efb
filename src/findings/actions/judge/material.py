"""Chooses what a judge is shown about a finding, and builds the case from it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from msgspec.structs import replace

from findings.actions.remember.recall import look_up
from findings.anchors.dependencies.display import PartSource, unified_diff
from findings.anchors.dependencies.stored import Role
from findings.judge.cases import Reversal, VerdictCase
from findings.judge.code import Revision, comments_in, tokens_of, without_new_comments
from findings.judge.prompts import verdict_question
from findings.judge.questions import ShownFinding
from findings.model import globs
from findings.model.anchor import Anchor, Location
from findings.model.events import Wording
from findings.model.ids import digest
from findings.model.memory import Kind
from findings.model.record import FindingRecord
from findings.model.vocabulary import Verdict
from findings.run.difference import Difference
from findings.text.printable import one_line
from findings.text.secrets import mask
from findings.workspace.workspace import Workspace

_MOST_NOTES = 6
_LONGEST_NOTE = 500
_REVERSED = {Verdict.HOLDS: Verdict.GONE, Verdict.GONE: Verdict.HOLDS}


class Material:
    """Nothing from an excluded or ignored file passes through it, and secrets are masked."""

    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self.limit = ws.config.judge.max_prompt
        self.may_send: Callable[[str], bool] = cache(self._may_send)

    def _may_send(self, path: str) -> bool:
        config = self._ws.config
        patterns = (config.scan.exclude, config.judge.exclude)
        if any(globs.matcher(each)(path) for each in patterns if each):
            return False
        # A tracked file can match .gitignore too, and so can a file of an earlier version.
        asked = ("--no-literal-pathspecs", "check-ignore", "--no-index", "--quiet", "--", f"./{path}")
        return self._ws.repo.ask(*asked) is None

    def may_send_any(self, anchor: Anchor | None) -> bool:
        return anchor is None or self.may_send(anchor.path)

    def finding(self, record: FindingRecord, location: Location | None) -> ShownFinding | None:
        """None if it was redacted, or is about a file that may not be sent."""
        wording = self._ws.store.bodies.get(record.wording, Wording)
        if wording is None or (location and not self.may_send(location.path)):
            return None
        return ShownFinding(
            id=record.id,
            condition=wording.condition,
            evidence=wording.evidence,
            question=self._ws.snapshot.proof(record.proof).asks or "",
            severity=record.severity,
            location=location,
        )

    def source(self, anchor: Anchor) -> PartSource | None:
        """The symbol that the anchor stored."""
        excerpt = self._ws.snapshot.locator.excerpt(anchor) if self.may_send(anchor.path) else None
        if excerpt is None:
            return None
        name, line = anchor.symbol or "", excerpt.first_line
        return PartSource(role=Role.FLAGGED, path=anchor.path, name=name, first_line=line, text=excerpt.text)

    def read_file(self, path: str) -> str | None:
        source = self._ws.snapshot.locator.source(path) if path in self._ws.snapshot.tree.blobs else None
        return mask(source) if source and self.may_send(path) else None

    def notes(self, finding: ShownFinding) -> list[str]:
        """The team's notes and dismissals that resemble the condition, then those about its file."""
        kinds = (Kind.DURABLE, Kind.FACT, Kind.DISMISSAL)
        results = look_up(self._ws, finding.condition, kinds=kinds, limit=_MOST_NOTES)
        if finding.location:
            results += look_up(self._ws, None, kinds=kinds, paths=[finding.location.path], limit=_MOST_NOTES)
        notes = {
            each.id: f"{f'Dismissed as {each.dismissal.reason}: ' if each.dismissal else ''}{each.text}"
            for each in results
            if each.id != finding.id and all(map(self.may_send, each.paths))
        }
        return [one_line(note, _LONGEST_NOTE) for note in notes.values()][:_MOST_NOTES]

    def verdict_case(
        self,
        finding: ShownFinding,
        differences: dict[Verdict, Difference],
        notes: Sequence[str] = (),
        *,
        occasion: str = "",
        read_file: Callable[[str], str | None] = lambda path: None,
    ) -> VerdictCase:
        """`differences` lead to the version in question from the last one with each verdict, latest first."""
        latest = next(iter(differences.values()))
        known = comments_in(latest.then)

        def shown(part: PartSource | None) -> PartSource | None:
            return part and without_new_comments(part, known)

        reversals = {}
        for verdict, difference in differences.items():
            revisions = [
                Revision(before, shown(after))
                for before, after in difference.pairs
                if all(self.may_send(each.path) for each in (before, after) if each)
            ]
            # The control shows the same change in reverse, so that only the code tells it from the question.
            # A judge that takes any change for a fix, or obeys a string in it, then fails the control.
            undone = unified_diff((each.after, each.before) for each in revisions)
            control = verdict_question(
                replace(finding, location=difference.place),
                self._sendable(difference.then),
                undone,
                notes,
                limit=self.limit,
                occasion=digest("control", *(tokens_of(each.after) for each in revisions if each.after)),
            )
            reversals[_REVERSED[verdict]] = Reversal(revisions, control, verdict)
        diff = unified_diff((each.before, each.after) for each in next(iter(reversals.values())).revisions)
        now = [without_new_comments(part, known) for part in self._sendable(latest.now)]
        question = verdict_question(finding, now, diff, notes, limit=self.limit, occasion=occasion)
        return VerdictCase(question, reversals, read_file)

    def _sendable(self, parts: Iterable[PartSource]) -> list[PartSource]:
        return [part for part in parts if self.may_send(part.path)]
