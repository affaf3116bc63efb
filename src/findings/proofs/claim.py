"""What every kind of proof is given, and what it answers."""

from typing import Generic, TypeVar

from msgspec import Struct

from findings.model.anchor import Anchor, Sighting
from findings.model.bodies import Ref
from findings.model.cause import Cause
from findings.model.events import Reviewed
from findings.model.vocabulary import Verdict

P = TypeVar("P")


class Claim(Struct, Generic[P], frozen=True, kw_only=True):
    finding: str
    proof: P
    condition: str = ""
    verdict: Verdict | None = None
    """The last verdict that was `holds` or `gone`. None when the proof is being attached."""
    sighting: Sighting | None = None
    """Where the code is now. None for a finding without an anchor."""
    held: Anchor | None = None
    """The code as it last held."""
    held_commit: str | None = None
    """The commit at which it last held. This clone may lack it."""
    memo: Ref | None = None
    """What this proof left at its last run."""
    failures: frozenset[str] = frozenset()
    """The tests, as `Outcome.failed` named them, that are known to fail on code with the condition."""


class Outcome(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    cause: Cause
    why: str
    """One sentence that a person can act on."""
    anchor: Anchor | None = None
    """Set when the proof knows better than the sighting where the code is."""
    local: bool = False
    """An `unknown` that is this machine's doing: not trusted, cannot start, timed out."""
    back: bool = False
    """An `unknown` for deleted code that stands in the tree again. It ends the finding's closure."""
    silenced: bool = False
    nearby: bool = False
    """Code near the finding has changed, but nothing that it depends on."""
    review: Reviewed | None = None
    """The review that gave the verdict."""
    memo: Ref | None = None
    """None keeps the last one."""
    output: str | None = None
    """Bounded and masked."""
    failed: str | None = None
    """A digest of the test that was just seen failing on code with the condition."""
    carried: bool = False
    """Nothing ran and no report was read: the verdict follows from earlier ones."""
