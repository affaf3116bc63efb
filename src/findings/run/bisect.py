"""Finds the commit that gave a finding its state, by proving the finding on earlier commits."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from msgspec.structs import replace

from findings.model.events import Observed
from findings.model.finding import ChangedBy
from findings.model.status import FindingStatus
from findings.model.vocabulary import State, Verdict
from findings.proofs.prover import MayRun
from findings.repo.git import Repo
from findings.run.locate import locate
from findings.run.prove import prove
from findings.text.storable import storable
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace

_MOST_COMMITS = 100_000
_KEPT_SNAPSHOTS = 16
_TRANSITIONS = {
    State.RESOLVED: ((Verdict.HOLDS,), Verdict.GONE),
    State.REAPPEARED: ((Verdict.GONE,), Verdict.HOLDS),
    State.PENDING: ((Verdict.HOLDS, Verdict.GONE), Verdict.UNKNOWN),
}
"""For each state that a commit can cause: the verdicts that can precede it, and the one that begins it."""


class Bisector:
    """One serves many findings, which then share the commits that it has read."""

    def __init__(self, ws: Workspace, may_run: MayRun | None = None) -> None:
        """Without `may_run`, a test's commit is only named if there is no other to choose from."""
        self._ws = ws
        self._may_run = may_run
        self._snapshot_at = lru_cache(_KEPT_SNAPSHOTS)(self._read_snapshot)
        self._commits_between = cache(lambda good, bad: _CommitRange(ws.repo, good, bad))

    def changed_by(self, status: FindingStatus) -> ChangedBy | None:
        """None if no commit did it, as with an uncommitted edit, or if the history is not here."""
        ws, proof = self._ws, self._ws.snapshot.proof(status.record.proof)
        if ws.repo.shallow or ws.checkout.head is None or status.elsewhere or not proof.is_supported:
            return None
        transition = _last_transition(status.history, status.state(ws.snapshot.today))
        if transition is None:
            return None
        past, after = transition
        wanted = after.verdict
        commits = self._commits_between(past[-1].commit, self._in_history(after.commit))
        is_by_proof = wanted is not Verdict.UNKNOWN and after is not status.provisional and not after.review
        if is_by_proof and not proof.asks and commits.only():
            return self._describe(commits.only())
        if proof.runs and not after.review and self._may_run is None:
            return None

        then = replace(status, counted=past, lineage=past, provisional=None, address=None)
        # A review or a report cannot be repeated on each commit. There, the first change is responsible.
        is_repeatable = wanted is not Verdict.UNKNOWN and not (
            after.review or proof.reported_by or proof.asks
        )

        def has_happened(commit: str) -> bool:
            snapshot = self._snapshot_at(commit)
            [finding] = locate(snapshot, [then])
            verdict = prove(snapshot, [finding], self._may_run)[finding.id].verdict
            return verdict is wanted if is_repeatable else verdict is not past[-1].verdict

        return self._describe(commits.first_where(cache(has_happened)))

    def fixed_by(self, status: FindingStatus) -> ChangedBy | None:
        """The commit that last resolved the finding, whatever its state is now."""
        closures = [at for at, each in enumerate(status.counted) if each.verdict is Verdict.GONE]
        past = status.counted[: closures[-1] + 1] if closures else ()
        resolved = replace(status, counted=past, lineage=past, provisional=None, doubtful=False)
        return self.changed_by(resolved) if past else None

    def _in_history(self, commit: str | None) -> str:
        """The commit itself, or HEAD if it was rewritten since."""
        head = str(self._ws.checkout.head)
        if commit is None or self._ws.repo.ask("merge-base", "--is-ancestor", commit, head) is None:
            return head
        return commit

    def _read_snapshot(self, commit: str) -> Snapshot:
        return self._ws.at(self._ws.checkout_of(commit)).snapshot

    def _describe(self, commit: str | None) -> ChangedBy | None:
        if commit is None:
            return None
        fields = self._ws.repo.run("log", "-1", "--no-show-signature", "--format=%an%x00%s", commit, "--")
        author, _, subject = fields.decode(errors="replace").partition("\0")
        return ChangedBy(commit=commit, author=storable(author), subject=storable(subject))


def _last_transition(history: Sequence[Observed], state: State) -> tuple[Sequence[Observed], Observed] | None:
    """The observations before the finding came into this state, and the one that brought it there."""
    if state not in _TRANSITIONS:
        return None
    earlier, beginning = _TRANSITIONS[state]
    end = max((at + 1 for at, each in enumerate(history) if each.verdict in earlier), default=0)
    after = next((each for each in history[end:] if each.verdict is beginning), None)
    return (history[:end], after) if end and after else None


class _CommitRange:
    """The commits that `bad` has and `good` lacks. If this clone lacks `good`, that is all of `bad`'s."""

    def __init__(self, repo: Repo, good: str | None, bad: str) -> None:
        self._bad = bad
        excluded = [f"^{good}"] if good and repo.commit(good) else []
        listing = repo.run(
            "rev-list", "--parents", "--topo-order", f"--max-count={_MOST_COMMITS}", bad, *excluded, "--"
        )
        self._parents = {
            commit: parents for commit, *parents in map(str.split, listing.decode().splitlines())
        }
        self._from_good = {good}
        for commit, parents in reversed(self._parents.items()):
            if not self._from_good.isdisjoint(parents):
                self._from_good.add(commit)

    def only(self) -> str | None:
        return self._bad if list(self._parents) == [self._bad] else None

    def first_where(self, has_happened: Callable[[str], bool]) -> str | None:
        """A commit at which it has happened, although it has not in the commit's parent."""
        return self._search(self._bad, has_happened) if has_happened(self._bad) else None

    def _search(self, tip: str, has_happened: Callable[[str], bool]) -> str | None:
        line = self._line_to(tip)
        if has_happened(line[0]):
            return None
        found = line[bisect_left(line, True, lo=1, hi=len(line) - 1, key=has_happened)]
        # A merge usually only brings in a commit of its other side.
        for parent in self._parents[found]:
            if parent not in line and has_happened(parent) and (inner := self._search(parent, has_happened)):
                return inner
        return found

    def _line_to(self, tip: str) -> list[str]:
        """One line of history up to the tip, from the last commit before the range. It prefers `good`'s."""
        line = [tip]
        while parents := self._parents.get(line[-1]):
            line.append(next((each for each in parents if each in self._from_good), parents[0]))
        return line[::-1]
