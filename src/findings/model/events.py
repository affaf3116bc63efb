"""The immutable events of the log. Their encoding is the storage format: fields are only ever added."""

from functools import cache
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from findings.model.anchor import Anchor, FurtherPlace, Location
from findings.model.bodies import Ref
from findings.model.vocabulary import Reason, Severity, State, Verdict

FORMAT = 1

Day = Annotated[str, Meta(pattern=r"^\d{4}-\d\d-\d\d$")]


@cache
def _kind_of(event_type: type[Struct]) -> str:
    return str(event_type.__struct_config__.tag)


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind", gc=False):
    """The fields that every event has. `Changes` fills them in, except for `subject` and `source`."""

    id: str = ""
    """The hash of the encoded event. It is not itself encoded."""
    v: int = 0
    clock: Annotated[int, Meta(ge=0, le=2**53)] = 0
    at: str = ""
    """In UTC, such as `2025-01-31T09:30:00Z`."""
    actor: str = ""
    batch: str = ""
    subject: str
    """The id of the finding, the note, the fact or the batch that this is about."""
    source: str | None = None
    """The outside thing that caused it, such as a forge's comment, so that it is applied once."""

    @property
    def kind(self) -> str:
        return _kind_of(type(self))

    @property
    def order(self) -> tuple[int, str]:
        return self.clock, self.id


E = TypeVar("E", bound=Event)


class Wording(Struct, frozen=True, omit_defaults=True):
    """The body with a finding's free text."""

    condition: str
    title: str = ""
    evidence: str = ""


class Recorded(Event, frozen=True, kw_only=True, tag="recorded"):
    """A report of a finding. The first creates the finding, and a later one adds a reporter."""

    wording: Ref
    proof: Ref
    severity: Severity
    agent: str
    category: str | None = None
    tags: tuple[str, ...] = ()
    watch: tuple[str, ...] = ()
    also: tuple[Anchor, ...] = ()
    """Its further places."""
    review_every: str | None = None
    baseline: bool = False
    commit: str | None = None
    version: str | None = None
    """The version of the code that the reporter saw; see `Reviewed.version`."""
    grounds: Ref | None = None
    """What the finding depended on in that version."""
    origin: str | None = None
    """The finding whose code this one's was split or copied from."""
    distinct: bool = False
    """It was recorded beside a similar finding on purpose, so the two are never merged automatically."""
    perhaps: str | None = None
    """In a finding's first report: a known finding that may be the same problem."""
    anchor: Anchor | None = None
    """In a later report with other words: the code that it pointed at."""


class Move(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The body that explains how the code was found, or why it was not."""

    how: str
    confidence: float = 1.0
    candidates: tuple[Location, ...] = ()


class DismissalCheck(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """Whether what a finding depends on has changed since it was dismissed."""

    id: str
    """The id of the `Dismissed` event."""
    stale: bool = False
    files: dict[str, str] = {}
    """The blob of each file that the answer rests on."""
    read: Ref | None = None
    """The grounds as they were last read in full."""


class Observed(Event, frozen=True, kw_only=True, tag="observed"):
    """Where the code was in one version, and the verdict."""

    commit: str | None = None
    commit_time: int = 0
    """Only metrics and the first release read it. No state depends on it."""
    branch: str | None = None
    clone: str = ""
    pull_request: int | None = None
    after: str | None = None
    """The observation that this one continues."""

    verdict: Verdict
    cause: str
    """The value of a `Cause`. It is plain text, since a later release may store other causes."""
    why: Ref
    by: Literal["proof", "person", "agent"] = "proof"
    review: str | None = None
    """The `Reviewed` event that gave the verdict."""
    proved: bool = False
    """The proof really ran, or a review or a report was given; the verdict was not just carried on."""
    back: bool = False
    """The flagged code has returned after a `gone`, and the proof cannot tell."""
    overturns: bool = False
    """A person said that the closure before it came too early."""
    silenced: bool = False
    silence_refused: bool = False
    """The dismissal policy does not let the comment that silences it dismiss it."""
    nearby: bool = False
    """Code near the finding has changed since it was last judged, but nothing that it depends on."""
    was: State | None = None
    state: State | None = None
    """The state before and after the run, ignoring dismissals. Only the history and metrics use them."""

    anchor: Anchor | None = None
    remains: Anchor | None = None
    held: Anchor | None = None
    """The code as it last held, when the verdict is not `holds` or the code is lost."""
    held_commit: str | None = None
    blob: str | None = None
    """Without `anchor` and `remains`: the file now at the path where the code was lost, if any."""
    move: Ref | None = None

    proof: Ref | None = None
    basis: str = ""
    """The digest of a rule proof's rule."""
    watched: str = ""
    """A digest of the watched files."""
    pin: str | None = None
    """A digest of the place given by `edit --at`, if the anchor was followed from there."""
    also: tuple[FurtherPlace, ...] = ()
    also_pin: str | None = None
    """A digest of the further places as they were given, which `also` stems from."""
    dismissal: DismissalCheck | None = None
    memo: Ref | None = None
    """What the proof wants to know at its next run."""
    output: Ref | None = None
    provenance: Ref | None = None
    """On a first observation and on a closure: the commits and file versions that came before it."""

    @property
    def seen(self) -> Anchor | None:
        """The code that stands for the finding in this version."""
        return self.anchor or self.remains

    @property
    def file(self) -> tuple[str, str] | None:
        """The path and the blob of the file that was looked at."""
        if seen := self.seen:
            return seen.path, seen.blob
        return (self.held.path, self.blob) if self.held and self.blob else None

    @property
    def last_held(self) -> Anchor | None:
        return self.held or (self.anchor if self.verdict is Verdict.HOLDS else None)


class Failed(Event, frozen=True, kw_only=True, tag="failed"):
    """A test failed on code that had the condition. This counts on every branch, and for uncommitted code."""

    test: str
    """A digest of the command and of the test function's tokens."""
    commit: str | None = None
    output: Ref | None = None


class Reviewed(Event, frozen=True, kw_only=True, tag="reviewed"):
    """A verdict on one version of the code, by a person or by an agent that the config trusts."""

    verdict: Verdict
    version: str
    """A digest of the code's fingerprint, the watched files and the proof."""
    grounds: Ref | None = None
    """What the finding depended on in that version."""
    commit: str | None = None
    bound: bool = False
    """The fix is elsewhere than in the anchored code, so the verdict counts only where its commit does."""
    branch: str | None = None
    clone: str = ""
    pull_request: int | None = None
    was: State | None = None
    """The state that the reviewer saw."""
    note: Ref | None = None
    by_agent: bool = False
    judge: str | None = None
    """The key of the judge that gave it."""
    audit: bool = False


class Addressed(Event, frozen=True, kw_only=True, tag="addressed"):
    """Somebody believes that it is fixed. It counts in that work tree or that pull request."""

    work_tree: str
    pull_request: int | None = None
    note: Ref | None = None


class Dismissed(Event, frozen=True, kw_only=True, tag="dismissed"):
    reason: Reason
    note: Ref | None = None
    until: Day | None = None
    anchor: Anchor | None = None
    """The code that was judged."""
    watched: str = ""
    grounds: Ref | None = None
    """What the finding depended on then."""
    commit: str | None = None
    branch: str | None = None
    """With `commit`: where it was decided, so that a pull request's summary can show it."""
    by_agent: bool = False


class Reopened(Event, frozen=True, kw_only=True, tag="reopened"):
    """Ends a dismissal, or turns down a proposal. Reopening a resolved finding is a `Reviewed`."""

    note: Ref | None = None


class Proposed(Event, frozen=True, kw_only=True, tag="proposed"):
    """An agent's dismissal or verdict. It changes nothing until a person confirms it."""

    reason: Reason | None = None
    verdict: Verdict | None = None
    note: Ref | None = None
    approval: bool = False
    """It is a person's own decision, which the dismissal policy holds back until a second person agrees."""
    until: Day | None = None
    version: str | None = None
    """For a verdict: the version of the code that was judged."""
    judge: str | None = None
    """The key of the judge that made it."""


class Edited(Event, frozen=True, kw_only=True, tag="edited"):
    """An edit of a finding. A field that is None stays as it was."""

    wording: Ref | None = None
    proof: Ref | None = None
    severity: Severity | None = None
    agent: str | None = None
    category: str | None = None
    tags: tuple[str, ...] | None = None
    watch: tuple[str, ...] | None = None
    also: tuple[Anchor, ...] | None = None
    review_every: str | None = None
    anchor: Anchor | None = None
    version: str | None = None
    """The version of the code at which the finding held when it was edited."""
    grounds: Ref | None = None
    """What the finding depended on in that version."""
    scanner: str | None = None
    """The scanner whose report changed the severity or the wording. A person's edit outranks it."""


class Merged(Event, frozen=True, kw_only=True, tag="merged"):
    into: str
    same: bool = False
    """Two ids for one match of one rule: they share their observations and decisions too."""


class Compared(Event, frozen=True, kw_only=True, tag="compared"):
    """Somebody proposes that the finding is the same problem as `other`, or decides that it is not."""

    other: str
    different: bool = False
    note: Ref | None = None


class Split(Event, frozen=True, kw_only=True, tag="split"):
    """Some of the finding's reports were about another problem, which is now the finding `into`."""

    reports: tuple[str, ...]
    """The ids of their `Recorded` events."""
    into: str


class EditProposed(Event, frozen=True, kw_only=True, tag="edit-proposed"):
    """An agent's edit that waits for a person. Without `changes`, it ends the proposal before it."""

    changes: Ref | None = None
    note: Ref | None = None


class Answered(Event, frozen=True, kw_only=True, tag="answered"):
    """A judge's answer to one question. It changes nothing itself, but the question is not asked again."""

    question: str
    task: str
    judge: str
    """A digest of the judge's model or command."""
    answer: Ref


class Calibrated(Event, frozen=True, kw_only=True, tag="calibrated"):
    """A judge's checked verdict on a past version of the code, beside the verdict that is known."""

    judge: str
    version: str
    verdict: Verdict
    expected: Verdict
    decided: int
    """The clock of the observation that gave the known verdict."""


class Retracted(Event, frozen=True, kw_only=True, tag="retracted"):
    """Its subject is a batch: every event of that batch is to be ignored."""


class Redacted(Event, frozen=True, kw_only=True, tag="redacted"):
    """No clone may keep or pass on its subject's text and code, now or later."""

    marks: tuple[str, ...] = ()
    """Hashes of the flagged lines, by which copies of them are blanked in other bodies."""


class Noted(Event, frozen=True, kw_only=True, tag="noted"):
    """A note or a fact in the agents' memory."""

    record: Ref


AnyEvent = (
    Recorded
    | Observed
    | Failed
    | Reviewed
    | Addressed
    | Dismissed
    | Reopened
    | Proposed
    | Edited
    | Merged
    | Compared
    | Split
    | EditProposed
    | Answered
    | Calibrated
    | Retracted
    | Redacted
    | Noted
)

_decode = msgspec.json.Decoder(AnyEvent).decode
_encode = msgspec.json.Encoder().encode


def encode(event: Event) -> bytes:
    """One line of JSON. Events are passed on as these bytes, and never encoded a second time."""
    return _encode(msgspec.structs.replace(event, id="") if event.id else event)


def decode(event_id: str, raw: bytes | str) -> AnyEvent:
    """Raises `msgspec.DecodeError` unless the bytes are an event of a known kind."""
    event: AnyEvent = _decode(raw)
    msgspec.structs.force_setattr(event, "id", event_id)
    return event
