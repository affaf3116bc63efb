"""Which findings fail a run."""

from collections.abc import Iterable, Sequence
from typing import Self

from msgspec import Struct

from findings.config.config import GateConfig
from findings.config.dismissals import gravest_severity
from findings.model.errors import FindingsError
from findings.model.stale import has_stale_dismissal
from findings.model.state import last_decided, was_resolved
from findings.model.status import FindingStatus
from findings.model.vocabulary import ACTIVE, Severity, State, Verdict
from findings.run.base_branch import BaseComparison
from findings.workspace.snapshot import Snapshot

_OTHER_WORDS = ("new", "stale", "none")


class Gate(Struct, frozen=True):
    states: frozenset[State]
    new: bool
    stale: bool
    min_severity: Severity

    @classmethod
    def of(
        cls,
        config: GateConfig,
        fail_on: str | Sequence[str] | None,
        min_severity: Severity | None,
        has_base: bool,
    ) -> Self:
        """The arguments outrank the config."""
        given = fail_on or config.fail_on
        listed = given if isinstance(given, str) else ",".join(given)
        words = {word.strip().lower() for word in listed.split(",") if word.strip()}
        if fail_on and "new" in words and not has_base:
            raise FindingsError(
                "`--fail-on new` needs a base to compare with.", "Add --base, such as origin/main."
            )
        if "none" in words and len(words) > 1:
            raise FindingsError(
                f"`none` cannot be combined with other words for the gate, got {listed!r}.",
                "Give one or the other.",
            )
        try:
            states = frozenset(State(word) for word in words.difference(_OTHER_WORDS))
        except ValueError:
            choices = ", ".join([*State, *_OTHER_WORDS])
            raise FindingsError(f"The gate cannot fail on {listed!r}.", f"Use any of: {choices}.") from None
        return cls(
            states, "new" in words, "stale" in words, Severity.parse(min_severity or config.min_severity)
        )

    def failing(
        self, snapshot: Snapshot, statuses: Iterable[FindingStatus], comparison: BaseComparison | None
    ) -> set[str]:
        """The ids that fail the gate. With a base, only what differs from the base counts."""
        if not (self.states or self.new or self.stale):
            return set()
        today, policy = snapshot.today, snapshot.config.dismissals
        new = set(comparison.new if comparison and self.new else ())
        stale = set(comparison.stale if comparison else ())

        def fits(status: FindingStatus) -> bool:
            finding = status.record.id
            if comparison is None:
                return status.state(today) in self.states or (
                    self.stale and has_stale_dismissal(status, today)
                )
            states = {status.state(today)}
            # Saying "fixed", or resolving its thread, must not let a regression through.
            is_clear_on_base = comparison.differing.get(finding) not in ACTIVE
            if State.PENDING in states and is_clear_on_base and _has_relapsed(status):
                states.add(State.REAPPEARED)
            has_changed = finding in comparison.differing and bool(states & self.states)
            return has_changed or finding in new or (self.stale and finding in stale)

        failing = set(comparison.unapproved if comparison else ())
        for status in filter(fits, statuses):
            record = status.record
            severity = gravest_severity(record) if policy.covers(record) else record.severity
            if severity.rank >= self.min_severity.rank:
                failing.add(record.id)
        return failing


def _has_relapsed(status: FindingStatus) -> bool:
    """Whether the finding has held since it was last resolved."""
    decided = last_decided(status.history)
    return decided is not None and decided.verdict is Verdict.HOLDS and was_resolved(status.history)
