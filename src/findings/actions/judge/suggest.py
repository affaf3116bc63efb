"""`suggest`: has the judge turn a prose finding into a rule, which needs no model from then on."""

from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from findings.actions.decide.edit import edit
from findings.actions.decide.review import give_verdict
from findings.actions.judge.material import Material
from findings.actions.judge.session import JudgeOptions, JudgeSession, Usage
from findings.judge.prompts import rule_question
from findings.judge.rule_drafts import DraftedRule, RuleCase
from findings.model.anchor import Anchor, Location
from findings.model.errors import FindingsError
from findings.model.events import Edited
from findings.model.finding import Finding
from findings.model.proof import RuleProof
from findings.model.state import last_decided
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict
from findings.query.present import present
from findings.query.select import by_ids
from findings.rules.loading import OWN_FOLDER
from findings.rules.samples import Sample
from findings.run.pipeline import evaluate
from findings.syntax.languages import rule_languages_of
from findings.text.decoding import decode
from findings.workspace.workspace import Workspace


class Suggestion(Struct, frozen=True, kw_only=True):
    finding: Finding
    rule: str | None = None
    """The id of the verified rule. None if no draft passed."""
    definition: str | None = None
    """The rule's file."""
    matches: tuple[Location, ...] = ()
    """Its other matches, which may be the same bug."""
    turned_down: tuple[str, ...] = ()
    """Why each draft that failed did so."""
    saved: str | None = None
    """With `accept`: the path of the rule's file."""
    usage: Usage


def suggest(ws: Workspace, finding: str, *, accept: bool = False) -> Suggestion:
    """Has the config's judge draft a rule, and verifies it. With `accept`, it becomes the finding's proof."""
    return suggest_with(ws, finding, JudgeOptions(), accept=accept)


def suggest_with(ws: Workspace, finding: str, options: JudgeOptions, *, accept: bool = False) -> Suggestion:
    session = JudgeSession(ws, options)
    [status] = by_ids(ws, [finding])
    if not ws.snapshot.proof(status.record.proof).asks:
        raise FindingsError(f"{status.record.id} has a proof that needs no review already.")
    status = evaluate(ws.snapshot, [status])[0].after
    case = _case(ws, status)
    session.recall_answers([status.record])
    usage = session.settle([case])
    _, drafted, problems = case.progress(session.answers)
    result = Suggestion(finding=present(ws.snapshot, [status])[0], turned_down=tuple(problems), usage=usage)
    if drafted is None:
        return result
    others = _other_matches(ws, drafted, status.latest.anchor)
    result = replace(result, rule=drafted.rule.id, definition=drafted.text, matches=others)
    if not accept or session.writes_nothing:
        return result
    path = f"{OWN_FOLDER}/{drafted.rule.id}.yml"
    return replace(result, saved=path, finding=_accept(ws, status, drafted, path))


def _case(ws: Workspace, status: FindingStatus) -> RuleCase:
    record, held, material = status.record, status.latest.last_held, Material(ws)
    language = next(iter(rule_languages_of(held.path)), None) if held else None
    if held is None or language is None:
        raise FindingsError(f"{record.id} is not on code in a language that rules can read.")
    shown, flagged = material.finding(record, held.location), material.source(held)
    if shown is None or flagged is None:
        raise FindingsError(
            f"The code of {record.id} is excluded, ignored or redacted, and so is never sent."
        )
    decided = last_decided(status.history)
    fixed = decided.seen if decided and decided.verdict is Verdict.GONE else None
    # A fix elsewhere leaves the flagged symbol as it was, and no rule on that symbol can see it.
    if fixed and fixed.fingerprint == held.fingerprint:
        raise FindingsError(
            f"{record.id} was fixed outside its own code, so a rule cannot tell the two apart."
        )
    fields = {"id": f"finding-{record.id[2:]}", "language": language, "condition": shown.condition}
    fields |= {"severity": record.severity.value} | ({"category": record.category} if record.category else {})
    fixed_source = material.source(fixed) if fixed else None
    return RuleCase(
        question=partial(rule_question, shown, language, flagged, fixed_source, limit=material.limit),
        fields=fields,
        taken_ids={rule.id for rule in ws.snapshot.rules.rules()} | _rule_files(ws),
        flagged=_sample(ws, held),
        fixed=_sample(ws, fixed) if fixed else None,
    )


def _rule_files(ws: Workspace) -> set[str]:
    return {file.stem for file in (ws.repo.root / OWN_FOLDER).glob("*.yml")}


def _sample(ws: Workspace, anchor: Anchor) -> Sample:
    snapshot = ws.snapshot
    is_here = snapshot.tree.blobs.get(anchor.path) == anchor.blob
    data = snapshot.tree.read(anchor.path) if is_here else snapshot.checkout.history.read_blob(anchor.blob)
    text = None if data is None else decode(data)
    return Sample(anchor, text, snapshot.locator.excerpt(anchor), None, frozenset())


def _other_matches(ws: Workspace, drafted: DraftedRule, own: Anchor | None) -> tuple[Location, ...]:
    places = []
    for match in ws.snapshot.engine.search([drafted.rule]).matches:
        hit = match.hit
        is_own = (
            own
            and own.path == match.path
            and hit.start_line <= own.end_line
            and own.start_line <= hit.end_line
        )
        if not is_own:
            places.append(Location(match.path, hit.start_line, hit.end_line, ".".join(hit.scope) or None))
    return tuple(places)


def _accept(ws: Workspace, status: FindingStatus, drafted: DraftedRule, path: str) -> Finding:
    file = ws.repo.root / ws.path(ws.repo.root / path)
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("x", encoding="utf-8") as stream:
        stream.write(drafted.text)
    with_rule = ws.at(ws.checkout_of(None))
    try:
        if status.latest.verdict is not Verdict.GONE:
            return edit(with_rule, status.record.id, rule=drafted.rule.id)
        return _guard_fix(with_rule, status.record.id, drafted.rule.id)
    except FindingsError:
        file.unlink()
        raise


def _guard_fix(ws: Workspace, finding: str, rule: str) -> Finding:
    """Gives a resolved finding its rule. A review is about one proof, so the closure is recorded again."""
    proof = RuleProof(rule=rule)
    changes = ws.changes()
    changes.add(
        [Edited(subject=finding, proof=ws.store.bodies.put(ws.snapshot.prover(proof).validate(proof, "any")))]
    )
    statuses = list(changes.preview().statuses([finding]).values())
    note = f"The rule {rule} matches the code that held, and not its fix."
    [update] = give_verdict(ws, changes, statuses, Verdict.GONE, note=note)
    changes.commit()
    return present(ws.snapshot, [update.after])[0]
