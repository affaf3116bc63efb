"""Which findings fail a run."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct

from findings.config.config import GateConfig
from findings.model.errors import FindingsError
from findings.model.vocabulary import Severity, State


class Gate(Struct, frozen=True):
    states: frozenset[State]
    new: bool
    min_severity: Severity

    @classmethod
    def of(
        cls,
        config: GateConfig,
        fail_on: str | Sequence[str] | None,
        min_severity: Severity | None,
        has_base: bool,
    ) -> Self:
        """What is given outranks the config."""
        given = fail_on or config.fail_on
        listed = given if isinstance(given, str) else ",".join(given)
        words = {word.strip().lower() for word in listed.split(",") if word.strip()}
        if fail_on and "new" in words and not has_base:
            raise FindingsError(
                "`--fail-on new` needs a base to compare with.", "Add --base, such as origin/main."
            )
        if "none" in words and len(words) > 1:
            raise FindingsError(
                f"The gate cannot fail on none and on more ({listed}).", "Give one or the other."
            )
        try:
            states = frozenset(State(word) for word in words - {"new", "none"})
        except ValueError:
            choices = ", ".join([*State, "new", "none"])
            raise FindingsError(f"The gate cannot fail on {listed!r}.", f"Use any of: {choices}.") from None
        return cls(states, "new" in words, Severity.parse(min_severity or config.min_severity))

    def fits(self, state: State, severity: Severity, *, is_new: bool) -> bool:
        return (state in self.states or (self.new and is_new)) and severity.rank >= self.min_severity.rank
