"""The records of the agents' memory."""

from msgspec import Struct

from findings.model.vocabulary import Choice


class Kind(Choice):
    """The kinds of record in the memory. All but `finding` and `dismissal` are notes."""

    DURABLE = "durable"
    FACT = "fact"
    DISPATCH_SUMMARY = "dispatch-summary"
    PROMPT = "prompt"
    HOOK_EVENT = "hook-event"
    FINDING = "finding"
    DISMISSAL = "dismissal"


NOISE = frozenset({Kind.PROMPT, Kind.HOOK_EVENT})
"""These stay in the clone that captured them."""


class Tier(Choice):
    DURABLE = "durable"
    WARM = "warm"
    COLD = "cold"


class Note(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A note, or one value of a fact, as it is stored. Fields are only ever added."""

    kind: Kind
    tier: Tier
    text: str
    agent: str
    tags: tuple[str, ...] = ()
    key: str | None = None
    """The key of a fact. Its value is `text`."""
    source: str | None = None
    reason: str = ""
    """Why it has this kind."""
    files: tuple[tuple[str, str], ...] = ()
    """The path and the blob of each file that it is about."""


class IndexEntry(Struct, frozen=True, kw_only=True, gc=False):
    """A finding, a note or a fact in the search index. It is the same for every checkout."""

    id: str
    kind: Kind
    """Never `dismissal`: that depends on the checkout and the date."""
    tier: Tier
    agent: str
    at: str
    tags: tuple[str, ...]
    text: str
    files: tuple[tuple[str, str], ...] = ()
    """As in a note. A finding has every path that it was seen at, without a blob."""
    dismissible: bool = False
    """A finding that some checkout may see as dismissed."""
    words: str
    """Its search terms, each between spaces."""


class Filters(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A record must fit every field that is given, and any one value of each."""

    kinds: tuple[Kind, ...] = ()
    tiers: tuple[Tier, ...] = ()
    agents: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    """From the repository's root."""
    since: str | None = None
    include_noise: bool = False

    @property
    def admits_cold(self) -> bool:
        return self.include_noise or Tier.COLD in self.tiers


def project_of(tags: tuple[str, ...]) -> str | None:
    return next((tag.removeprefix("project:") for tag in tags if tag.startswith("project:")), None)
