"""A finding in one checkout."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from findings.model.events import Addressed, Observed, Reviewed
from findings.model.record import FindingRecord
from findings.model.state import in_force, state_of
from findings.model.vocabulary import State


class FindingStatus(Struct, frozen=True, kw_only=True, gc=False):
    record: FindingRecord
    counted: Sequence[Observed] = ()
    """The observations of the log that count here, oldest first."""
    lineage: Sequence[Observed] = ()
    """The last of `counted` and those that led to it. Just after a merge, it omits the other side's."""
    provisional: Observed | None = None
    settled: bool = False
    """The last of `counted` is on an ancestor of HEAD, so every clone at this commit sees it."""
    doubtful: bool = False
    """The clone is shallow, and cannot tell whether a closure of the finding is in its history."""
    elsewhere: bool = False
    """The finding doesn't belong to this checkout. The status is that of its last observation anywhere."""
    reviews: Sequence[Reviewed] = ()
    """The reviews that can apply here. A bound review applies only where its commit counts."""
    address: Addressed | None = None
    """An `address` in this work tree or pull request that no proof in the log has answered."""
    by_content: bool = False
    """Which observations count also depends on the files in this checkout or in its recent commits."""
    abridged: bool = False
    """The status lacks the observations that have no bearing on its state. `Projection.in_full` has them."""

    @property
    def history(self) -> Sequence[Observed]:
        return [*self.counted, self.provisional] if self.provisional else self.lineage

    @property
    def latest(self) -> Observed:
        return self.provisional or self.counted[-1]

    @property
    def path(self) -> str | None:
        """Where its code is, or was when it was lost."""
        latest = self.latest
        anchor = latest.seen or latest.held
        return anchor.path if anchor else None

    @property
    def past(self) -> Sequence[Observed]:
        """The observations that the next run continues from. The provisional one, if there is no other."""
        return self.counted or ([self.provisional] if self.provisional else ())

    @property
    def addressed(self) -> bool:
        if self.address is None:
            return False
        answer = self.provisional
        return not (answer and answer.proved and answer.clock >= self.address.clock)

    def state(self, today: date) -> State:
        return state_of(
            self.history,
            dismissed=in_force(self.record.dismissal, today),
            addressed=self.addressed,
            doubtful=self.doubtful,
        )
