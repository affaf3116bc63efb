"""Checks drafts and anchors their code. What many drafts share is worked out once."""

from collections.abc import Mapping, Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from findings.intake.duplicates.subject import Subject
from findings.intake.quotes import place_quote
from findings.intake.validate import (
    MAX_FURTHER_PLACES,
    checked_agent,
    checked_period,
    checked_proof,
    checked_wording,
    require_few_places,
)
from findings.model.anchor import Anchor
from findings.model.bodies import Ref
from findings.model.draft import Draft, Place, ReportEntry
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
    entry: ReportEntry | None = None


def check(ws: Workspace, drafts: Sequence[Draft]) -> list[CheckedDraft | FindingsError]:
    """For each draft, its checked form or the reason why it is refused."""
    checker = _Checker(ws)
    checked: list[tuple[Draft, Statement] | FindingsError] = []
    places: dict[Place, None] = {}
    for given in drafts:
        try:
            draft = _with_exact_places(ws, given)
            checked.append((draft, checker.statement(draft)))
        except FindingsError as error:
            checked.append(error)
        else:
            places |= dict.fromkeys(filter(None, (draft.place, *draft.also, *draft.related)))
    ws.progress("Anchoring", 0, len(places))
    anchors = dict(zip(places, ws.snapshot.locator.anchors(list(places)), strict=True))
    return [each if isinstance(each, FindingsError) else _anchored(*each, anchors) for each in checked]


def _with_exact_places(ws: Workspace, draft: Draft) -> Draft:
    if draft.quote is not None:
        draft = replace(draft, place=quoted_place(ws, draft.place, draft.quote))
    if symbols := [each.split("::", 1) for each in draft.watch if "::" in each]:
        also = (*draft.also, *(Place(path, symbol=symbol) for path, symbol in symbols))
        draft = replace(draft, also=also, watch=tuple(each for each in draft.watch if "::" not in each))
    require_few_places(draft.also)
    if len(draft.related) > MAX_FURTHER_PLACES:
        draft = replace(draft, related=draft.related[:MAX_FURTHER_PLACES])
    return draft


def _anchored(
    draft: Draft, statement: Statement, anchors: Mapping[Place, Anchor | FindingsError]
) -> CheckedDraft | FindingsError:
    anchor = anchors[draft.place] if draft.place else None
    if isinstance(anchor, FindingsError):
        return anchor
    if draft.also or draft.related:
        for place in draft.also:
            if isinstance(error := anchors[place], FindingsError):
                return error
        further = (anchors[place] for place in (*draft.also, *draft.related))
        also = dict.fromkeys(each for each in further if isinstance(each, Anchor) and each != anchor)
        statement = replace(statement, event=replace(statement.event, also=tuple(also)))
    return CheckedDraft(
        statement, Subject(anchor, statement.proof, statement.condition, statement.identity), draft.entry
    )


def quoted_place(ws: Workspace, place: Place | None, quote: str | None) -> Place | None:
    if quote is None:
        return place
    if place is None:
        raise FindingsError(
            "--quote needs a place.", "Give the file that the quote is from, such as cart.py."
        )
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
        return self._statement(replace(draft, place=None, also=(), related=(), quote=None, entry=None), path)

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
