"""Checks what a reporter gives, and puts it in the form that is stored."""

from collections.abc import Iterable, Sequence

from findings.intake.parse_place import parse_place
from findings.model import globs
from findings.model.draft import Place
from findings.model.errors import FindingsError
from findings.model.events import Wording
from findings.model.proof import DEFAULT_PROOF, ManualProof, Proof, RuleProof, TestProof
from findings.model.time import parse_period
from findings.model.vocabulary import UNKNOWN_AGENT
from findings.text.decoding import well_formed
from findings.text.storable import storable
from findings.workspace.workspace import Workspace

MAX_TEXT = 100_000
MAX_FURTHER_PLACES = 20


def choose_proof(
    *, rule: str | None, pattern: str | None, test: str | None, manual: str | None, expect: str | None
) -> Proof | None:
    given = {"--rule": rule, "--pattern": pattern, "--test": test, "--manual": manual}
    named = [flag for flag, value in given.items() if value is not None]
    if len(named) > 1:
        raise FindingsError(f"A finding has one proof, but {' and '.join(named)} were given.", "Choose one.")
    if named and not (given[named[0]] or "").strip():
        raise FindingsError(f"{named[0]} is empty.", "Give it a value, or leave it out.")
    if expect is not None and test is None:
        raise FindingsError("--expect needs --test.", "It gives the text that the failing test must print.")
    if test is not None:
        return TestProof(test, expect or None)
    if manual is not None:
        return ManualProof(manual)
    return RuleProof(rule, pattern) if named else None


def checked_proof(ws: Workspace, proof: Proof | None, path: str | None) -> Proof:
    if proof is None:
        return DEFAULT_PROOF
    checked: Proof = ws.snapshot.prover(proof).validate(proof, path)
    return checked


def checked_wording(condition: str, title: str | None, evidence: str) -> Wording:
    if not condition.strip():
        raise FindingsError(
            "The condition is empty.", "Say what is wrong, in words that can be true or false."
        )
    for name, text in (("condition", condition), ("title", title or ""), ("evidence", evidence)):
        if len(text) > MAX_TEXT:
            raise FindingsError(f"The {name} is longer than {MAX_TEXT:,} characters.", "Shorten it.")
    return Wording(storable(condition), storable(title or ""), storable(evidence))


def checked_agent(agent: str | None) -> str:
    return " ".join(storable(agent or "").split()) or UNKNOWN_AGENT


def checked_period(period: str | None) -> str | None:
    if period:
        parse_period(period)
    return period and period.strip().lower()


def require_few_places(places: Sequence[Place]) -> None:
    if len(places) > MAX_FURTHER_PLACES:
        raise FindingsError(
            f"A finding can have {MAX_FURTHER_PLACES} further places, but {len(places):,} were given.",
            "Split it into several findings, or use --watch for whole files.",
        )


def places_and_watch(
    ws: Workspace, also: Iterable[str], watch: Sequence[str]
) -> tuple[tuple[Place, ...], tuple[str, ...]]:
    """Reads `--also` and `--watch` as typed. A watched `FILE::symbol` is a further place."""
    typed = [*also, *(each for each in watch if "::" in each)]
    places = tuple(parse_place(ws, each) for each in typed if each.strip())
    return places, watch_patterns(ws, (each for each in watch if "::" not in each))


def watch_patterns(ws: Workspace, typed: Iterable[str]) -> tuple[str, ...]:
    """The patterns from the root. One without a folder, such as `*.sql`, fits at any depth."""
    patterns = []
    for each in filter(str.strip, typed):
        anywhere = "/" not in each and ("*" in each or "?" in each) and ws.folder == ws.repo.root
        pattern = each if anywhere else ws.path(each) or "**"
        if not any(map(globs.matcher((pattern,)), ws.snapshot.tree.blobs)):
            ws.warn(f"--watch {each} matches no file yet.")
        patterns.append(well_formed(pattern))
    return tuple(patterns)
