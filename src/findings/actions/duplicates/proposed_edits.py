"""An agent's `edit`. It waits for a person if it could hide the finding or weaken its proof."""

from collections.abc import Iterator, Mapping

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from findings.actions.decide.edit import edit
from findings.actions.decide.propose import may_decide
from findings.intake.parse_place import parse_place
from findings.intake.validate import checked_proof, checked_wording, choose_proof, places_and_watch
from findings.model.draft import Place
from findings.model.errors import FindingsError
from findings.model.events import EditProposed
from findings.model.finding import Finding
from findings.model.status import FindingStatus
from findings.model.vocabulary import Severity
from findings.query.present import present
from findings.query.select import anywhere, last_path
from findings.text.storable import storable
from findings.workspace.workspace import Workspace


class EditOptions(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The arguments of `edit` that an agent can give. In a stored proposal, paths start at the root."""

    at: str | None = None
    quote: str | None = None
    condition: str | None = None
    rule: str | None = None
    pattern: str | None = None
    test: str | None = None
    expect: str | None = None
    manual: str | None = None
    title: str | None = None
    evidence: str | None = None
    severity: Severity | None = None
    category: str | None = None
    tags: tuple[str, ...] | None = None
    watch: tuple[str, ...] | None = None
    also: tuple[str, ...] | None = None


def edit_or_propose(
    ws: Workspace, finding: str, options: EditOptions, *, note: str | None = None
) -> tuple[Finding, bool]:
    """Returns the finding, and whether the edit was applied."""
    [status] = anywhere(ws, [finding])
    finding = status.record.id
    risks = [] if may_decide(ws, status, dismissing=True) else list(_risks(ws, status, options))
    if not risks:
        return edit(ws, finding, **asdict(options)), True
    stored = ws.store.bodies.put(_checked(ws, status, options))
    changes = ws.changes()
    changes.add([EditProposed(subject=finding, changes=stored, note=ws.keep_text(note))])
    changes.commit()
    ws.warn(f"The edit waits for a person in `findings review`, because it {' and '.join(risks)}.")
    return present(ws.snapshot, anywhere(ws, [finding]))[0], False


def settle_edit(ws: Workspace, finding: Finding, *, confirm: bool) -> Finding:
    """Makes the edit that is proposed for the finding, or turns it down."""
    if confirm and finding.proposed_edit:
        edit(ws, finding.id, **asdict(_runnable(ws, finding.proposed_edit.changes)))
    changes = ws.changes()
    changes.add([EditProposed(subject=finding.id)])
    changes.commit()
    return present(ws.snapshot, anywhere(ws, [finding.id]))[0]


def _risks(ws: Workspace, status: FindingStatus, options: EditOptions) -> Iterator[str]:
    record = status.record
    if options.severity and options.severity.rank < record.severity.rank:
        yield "lowers the severity"
    if options.condition is not None:
        yield "changes the condition"
    if options.at is not None or options.quote is not None or (options.also is not None and record.also):
        yield "changes which code the finding is about"
    is_manual = ws.snapshot.proof(record.proof).asks is not None
    gives_proof = any(
        each is not None for each in (options.rule, options.pattern, options.test, options.expect)
    )
    if options.manual is not None or (gives_proof and not is_manual):
        yield "replaces the proof"
    if options.watch is not None and not set(record.watch) <= set(options.watch):
        yield "stops watching files"
    # A gate can select by tags and by category.
    own_tags = {tag for tag in record.tags if not tag.startswith(("project:", "branch:", "track:"))}
    drops_tags = options.tags is not None and not own_tags <= set(options.tags)
    if drops_tags or (record.category and options.category not in (None, record.category)):
        yield "removes a label"


def _checked(ws: Workspace, status: FindingStatus, options: EditOptions) -> dict[str, object]:
    """The options as they are stored. The agent learns of a mistake now, and not the person later."""
    if status.record.redacted:
        raise FindingsError(
            f"{status.record.id} was redacted, and stores no text any more.", "Record a new one."
        )
    if options.condition is not None:
        checked_wording(options.condition, options.title, options.evidence or "")
    place = parse_place(ws, options.at) if options.at else None
    further, watch = places_and_watch(ws, options.also or (), options.watch or ())
    for each in filter(None, (place, *further)):
        ws.snapshot.locator.anchor(each)
    if proof := choose_proof(
        rule=options.rule, pattern=options.pattern, test=options.test, manual=options.manual, expect=None
    ):
        checked_proof(ws, proof, place.path if place else last_path(status))
    options = replace(
        options,
        at=_typed(place) if place else None,
        also=tuple(map(_typed, further)) if further or options.also is not None else None,
        watch=None if options.watch is None else watch,
    )
    return {
        name: storable(value) if isinstance(value, str) else list(map(storable, value))
        for name, value in asdict(options).items()
        if value is not None
    }


def _typed(place: Place) -> str:
    if place.symbol:
        return f"{place.path}::{place.symbol}"
    return f"{place.path}:{place.start_line}-{place.end_line}" if place.start_line else place.path


def _runnable(ws: Workspace, stored: Mapping[str, object]) -> EditOptions:
    """The stored options, with paths that mean the same in any folder."""
    try:
        options = msgspec.convert(stored, EditOptions)
    except msgspec.ValidationError as error:
        raise FindingsError(f"The proposed edit cannot be made: {error}.", "Reject it.") from None
    root = "" if ws.folder == ws.repo.root else f"{ws.repo.root}/"
    return replace(
        options,
        at=options.at and root + options.at,
        also=options.also and tuple(root + each for each in options.also),
        watch=options.watch and tuple(root + each for each in options.watch),
    )
