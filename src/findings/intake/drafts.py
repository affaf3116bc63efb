"""Checks drafts and anchors their code. What many drafts share is worked out once."""

from collections.abc import Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from findings.intake.duplicates.match import Subject
from findings.intake.quotes import place_quote
from findings.intake.validate import checked_agent, checked_period, checked_proof, checked_wording
from findings.model.bodies import Ref
from findings.model.draft import Draft, Place
from findings.model.errors import FindingsError
from findings.model.events import Recorded
from findings.model.proof import Identity, Proof
from findings.model.vocabulary import Severity
from findings.text.storable import storable
from findings.workspace.workspace import Workspace


class Statement(Struct, frozen=True, gc=False):
    """A draft without its place, as it will be stored."""

    event: Recorded
    """It has no subject yet."""
    proof: Proof
    condition: str
    identity: Identity
    silenced: bool


class CheckedDraft(Struct, frozen=True, gc=False):
    """A draft that passed its checks, with its code anchored."""

    statement: Statement
    subject: Subject


def check(ws: Workspace, drafts: Sequence[Draft]) -> list[CheckedDraft | FindingsError]:
    checker = _Checker(ws)
    checked: list[Statement | FindingsError] = []
    places: dict[int, Place] = {}
    for at, draft in enumerate(drafts):
        try:
            statement = checker.statement(draft)
            if place := quoted_place(ws, draft.place, draft.quote):
                places[at] = place
            checked.append(statement)
        except FindingsError as error:
            checked.append(error)
    ws.progress("Anchoring", 0, len(places))
    distinct = list(dict.fromkeys(places.values()))
    anchors = dict(zip(distinct, ws.snapshot.locator.anchors(distinct), strict=True))
    reports: list[CheckedDraft | FindingsError] = []
    for at, each in enumerate(checked):
        anchor = anchors[places[at]] if at in places else None
        if isinstance(each, FindingsError):
            reports.append(each)
        elif isinstance(anchor, FindingsError):
            reports.append(anchor)
        else:
            reports.append(CheckedDraft(each, Subject(anchor, each.proof, each.condition, each.identity)))
    return reports


def quoted_place(ws: Workspace, place: Place | None, quote: str | None) -> Place | None:
    if quote is None:
        return place
    if place is None:
        raise FindingsError("A quote needs the file that it is from.", "Give the place too.")
    if place.path not in ws.snapshot.tree.blobs:
        return place  # Anchoring it names the missing file.
    locator = ws.snapshot.locator
    if place.symbol and place.start_line is None:
        symbol = locator.anchor(place)
        place = Place(place.path, symbol.start_line, symbol.end_line)
    return place_quote(locator.source(place.path) or "", place, quote)


class _Checker:
    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._statement = cache(self._check)
        self._proof = cache(self._check_proof)
        self._tags = cache(ws.tags)
        self._agent = cache(checked_agent)
        self._storable = cache(storable)

    def statement(self, draft: Draft) -> Statement:
        # Drafts that differ only in their file share one check, unless the proof's meaning depends on it.
        path = draft.place and draft.place.path
        if draft.proof is None or not draft.proof.flags_a_match:
            path = None
        elif draft.proof.rule_id is not None:
            path = path and "any"
        return self._statement(replace(draft, place=None, also=(), related=(), quote=None), path)

    def _check_proof(self, proof: Proof | None, path: str | None) -> tuple[Proof, Ref]:
        checked = checked_proof(self._ws, proof, path)
        return checked, self._ws.store.bodies.put(checked)

    def _check(self, draft: Draft, path: str | None) -> Statement:
        ws, rules = self._ws, self._ws.snapshot.rules
        wording = checked_wording(draft.condition, draft.title, draft.evidence)
        proof, proof_ref = self._proof(draft.proof, path)
        severity, category = ws.snapshot.prover(proof).defaults(proof)
        event = Recorded(
            subject="",
            at=ws.stamp.at,
            source=draft.source,
            wording=ws.store.bodies.put(wording),
            proof=proof_ref,
            severity=Severity.parse(draft.severity or severity or Severity.MEDIUM),
            agent=self._agent(draft.agent),
            category=self._storable(draft.category or category or "") or None,
            tags=self._tags(tuple(draft.tags), draft.track),
            watch=draft.watch,
            review_every=checked_period(draft.review_every),
            baseline=draft.baseline,
            commit=ws.snapshot.checkout.head,
        )
        claim = proof.identity(wording.condition, rules.current_id)
        return Statement(event, proof, wording.condition, claim, draft.silenced)
