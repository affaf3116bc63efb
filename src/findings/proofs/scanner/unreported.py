"""What a scanner's report says about the known findings that it lacks."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct

from findings.model.anchor import Anchor
from findings.model.bodies import Ref
from findings.model.ids import digest
from findings.model.proof import ScannerProof
from findings.proofs import scanner
from findings.proofs.claim import Outcome
from findings.run.locate import LocatedFinding
from findings.run.prove import review_in_force
from findings.workspace.snapshot import Snapshot

_SHARED_SETTINGS = frozenset({"pyproject.toml", "setup.cfg", "tox.ini", "package.json"})


class Coverage(Struct, frozen=True, kw_only=True):
    """How far one tool's silence can be taken."""

    tool: str
    """As `scanner.tool_key` gives it."""
    covers: Callable[[str], bool]
    """Whether a successful run is known to have read that file. The root stands for no file."""
    ran: Callable[[str], bool]
    """False for a rule that is known not to have run."""
    settings: Ref


def settings_of(snapshot: Snapshot, tool: str, command: str = "") -> Ref:
    """A digest of the tool's command and of the files that look like its settings."""
    word = tool.partition(" ")[0]
    files = []
    for path, blob in snapshot.tree.blobs.items():
        name = path.rpartition("/")[2].lower()
        own = name.lstrip(".").startswith((f"{word}.", f"{word}rc", f"{word}ignore")) or name == f".{word}"
        if own or (name in _SHARED_SETTINGS and word.encode() in (snapshot.tree.read(path) or b"").lower()):
            files.append((path, blob))
    return snapshot.bodies.put(digest(command, *sorted(files)))


class Unreported:
    """Judges the findings of one tool that its report lacks."""

    def __init__(
        self, snapshot: Snapshot, coverage: Coverage, fired: Iterable[str], newborn: Iterable[LocatedFinding]
    ) -> None:
        self._snapshot = snapshot
        self._coverage = coverage
        self._fired = set(map(snapshot.rules.current_id, fired))
        self._sources = scanner.Sources(snapshot.tree, snapshot.checkout.history)
        self._new: defaultdict[tuple[str, str], list[Anchor]] = defaultdict(list)
        for case in newborn:
            if case.anchor and isinstance(case.proof, ScannerProof):
                for key in (case.anchor.flagged, case.anchor.path):
                    self._new[self._rule(case.proof), key].append(case.anchor)

    def _rule(self, proof: ScannerProof) -> str:
        return self._snapshot.rules.current_id(proof.rule)

    def judge(self, cases: Sequence[LocatedFinding]) -> Iterator[tuple[LocatedFinding, Outcome]]:
        covered = sorted(self._covered(cases), key=lambda each: each[1].file or ("", ""))
        # A rule that has fallen silent everywhere, unchanged files included, was not satisfied but removed.
        off = {
            self._rule(trace.proof) for _, trace in covered if trace.file and trace.was_reported_as_it_is
        } - self._fired
        for case, trace in covered:
            outcome = scanner.lacking(
                trace,
                self._sources,
                settings=self._coverage.settings,
                rule_seems_off=self._rule(trace.proof) in off,
                rival=self._rival(case, trace),
            )
            if outcome:
                yield case, outcome

    def _covered(self, cases: Sequence[LocatedFinding]) -> Iterator[tuple[LocatedFinding, scanner.Trace]]:
        coverage = self._coverage
        for case in cases:
            proof, status, anchor = case.proof, case.status, case.seen or case.held
            if not isinstance(proof, ScannerProof) or review_in_force(case):
                continue
            doubted = case.sighting.candidates if case.sighting else ()
            paths = [anchor.path if anchor else "", *(each.path for each in doubted)]
            if all(map(coverage.covers, paths)) and coverage.ran(self._rule(proof)):
                everywhere = [*status.record.observations, *filter(None, [status.provisional])]
                yield (
                    case,
                    scanner.Trace(proof, case.sighting, case.file(self._snapshot), status.past, everywhere),
                )

    def _rival(self, case: LocatedFinding, trace: scanner.Trace) -> Anchor | None:
        """A new result with the lost code's tokens, or where that code may be."""
        if case.anchor or case.held is None or case.sighting is None:
            return None
        rule = self._rule(trace.proof)
        rivals = self._new.get((rule, case.held.flagged), [])[:1] + [
            anchor
            for place in case.sighting.candidates
            for anchor in self._new.get((rule, place.path), ())
            if place.start_line <= anchor.end_line and anchor.start_line <= place.end_line
        ]
        return next(iter(rivals), None)
