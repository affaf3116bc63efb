"""What a scanner's report says about the known findings that it lacks."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct

from findings.model.anchor import Anchor
from findings.model.bodies import Ref
from findings.model.ids import digest
from findings.model.proof import ScannerProof
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import ProofContext
from findings.proofs.scanner.verdict import Sources, Trace, lacking, trace_of

_SHARED_SETTINGS = frozenset({"pyproject.toml", "setup.cfg", "tox.ini", "package.json"})


class Coverage(Struct, frozen=True, kw_only=True):
    """How far one tool's silence can be taken."""

    tool: str
    """As `tool_key` gives it."""
    covers: Callable[[str], bool]
    """Whether a successful run is known to have read that file. The root stands for no file."""
    ran: Callable[[str], bool]
    """False for a rule that is known not to have run."""
    settings: Ref


def settings_of(context: ProofContext, tool: str, command: str = "") -> Ref:
    """A digest of the tool's command and of the files that look like its settings."""
    word = tool.partition(" ")[0]
    files = []
    for path, blob in context.tree.blobs.items():
        name = path.rpartition("/")[2].lower()
        own = name.lstrip(".").startswith((f"{word}.", f"{word}rc", f"{word}ignore")) or name == f".{word}"
        if own or (name in _SHARED_SETTINGS and word.encode() in (context.tree.read(path) or b"").lower()):
            files.append((path, blob))
    return context.bodies.put(digest(command, *sorted(files)))


class Unreported:
    """Judges the findings of one tool that its report lacks."""

    def __init__(
        self,
        context: ProofContext,
        coverage: Coverage,
        fired: Iterable[str],
        newborn: Iterable[LocatedFinding],
    ) -> None:
        self._context = context
        self._coverage = coverage
        self._fired = set(map(context.rules.current_id, fired))
        self._sources = Sources(context.tree, context.checkout.history)
        self._new: defaultdict[tuple[str, str], list[Anchor]] = defaultdict(list)
        for finding in newborn:
            if finding.anchor and isinstance(finding.proof, ScannerProof):
                for key in (finding.anchor.flagged, finding.anchor.path):
                    self._new[self._rule(finding.proof), key].append(finding.anchor)

    def _rule(self, proof: ScannerProof) -> str:
        return self._context.rules.current_id(proof.rule)

    def judge(self, findings: Sequence[LocatedFinding]) -> Iterator[tuple[LocatedFinding, Outcome]]:
        covered = sorted(self._covered(findings), key=lambda each: each[1].file or ("", ""))
        # A rule that has fallen silent everywhere, unchanged files included, was not satisfied but removed.
        off = {
            self._rule(trace.proof) for _, trace in covered if trace.file and trace.was_reported_as_it_is
        } - self._fired
        for finding, trace in covered:
            outcome = lacking(
                trace,
                self._sources,
                settings=self._coverage.settings,
                rule_seems_off=self._rule(trace.proof) in off,
                rival=self._rival(finding, trace),
            )
            if outcome:
                yield finding, outcome

    def _covered(self, findings: Sequence[LocatedFinding]) -> Iterator[tuple[LocatedFinding, Trace]]:
        coverage = self._coverage
        for finding in findings:
            trace, anchor = trace_of(finding, self._context.tree), finding.seen or finding.held
            doubted = finding.sighting.candidates if finding.sighting else ()
            paths = [anchor.path if anchor else "", *(each.path for each in doubted)]
            if all(map(coverage.covers, paths)) and coverage.ran(self._rule(trace.proof)):
                yield finding, trace

    def _rival(self, finding: LocatedFinding, trace: Trace) -> Anchor | None:
        """A new result with the lost code's tokens, or where that code may be."""
        if finding.anchor or finding.held is None or finding.sighting is None:
            return None
        rule = self._rule(trace.proof)
        rivals = self._new.get((rule, finding.held.flagged), [])[:1] + [
            anchor
            for place in finding.sighting.candidates
            for anchor in self._new.get((rule, place.path), ())
            if place.start_line <= anchor.end_line and anchor.start_line <= place.end_line
        ]
        return next(iter(rivals), None)
