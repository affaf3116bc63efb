"""`export`, and the `import` of one."""

import os

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from findings.actions.share.redact import finish
from findings.formats.read.documents import NOTHING_IMPORTED
from findings.formats.read.export import VERSION, Export
from findings.intake.scanner.results import Imported
from findings.model.errors import FindingsError
from findings.model.finding import Finding, Reported
from findings.query.present import present
from findings.store.sync import backup, exchange
from findings.store.sync.validate import FlawError
from findings.text.printable import counted
from findings.workspace.workspace import Workspace


class Exported(Struct, frozen=True, kw_only=True):
    findings: list[Finding]
    """As this checkout sees them, for people and scripts. `import` reads only the log."""
    log: Export


def export(ws: Workspace) -> Exported:
    """Every finding, note and fact, of every branch, with its history."""
    bundle, provisional = backup.whole(ws.store, ws.snapshot.work_tree)
    log = Export(
        clone=ws.store.clone,
        events={key: raw.decode() for key, raw in bundle.events.items()},
        bodies={ref: raw.decode() for ref, raw in sorted(bundle.bodies.items())},
        provisional=[raw.decode() for raw in provisional],
    )
    return Exported(findings=present(ws.snapshot, ws.snapshot.findings.statuses().values()), log=log)


def export_to(ws: Workspace, file: str | os.PathLike[str]) -> None:
    """Writes every finding, note and fact, with its history, to a file that `import_report` reads."""
    (ws.folder / file).write_bytes(msgspec.json.encode({"version": VERSION, **asdict(export(ws))}))


def restore(ws: Workspace, log: Export) -> Imported:
    """Takes the union with this store, all or nothing."""
    ws.config  # noqa: B018 (a wrong one must stop the command before anything is written)
    store = ws.store
    with store.database.writing():
        known = set(store.log.ids_starting("F-"))
        if log.clone and not store.log.clock():
            # An empty store becomes the exported one: some events count only in the clone that made them.
            store.set_setting("clone", log.clone)
        events, bodies = (
            {key: raw.encode() for key, raw in each.items()} for each in (log.events, log.bodies)
        )
        ingested = exchange.ingest(store, events, bodies)
        if ingested.set_aside:
            raise FindingsError(f"The export is damaged. {ingested.set_aside[0]}", NOTHING_IMPORTED)
        try:
            backup.restore_provisional(store, ws.snapshot.work_tree, map(str.encode, log.provisional), known)
        except FlawError as flaw:
            raise FindingsError(
                f"The export is damaged: a provisional event {flaw}.", NOTHING_IMPORTED
            ) from None
    if ingested.redactions:
        finish(ws)
    if ingested.newer:
        ws.warn(
            f"A newer release wrote {counted(ingested.newer, 'event')}, which this one keeps but cannot read."
        )
    findings = present(ws.snapshot, ws.snapshot.findings.statuses().values())
    return Imported(
        findings=[Reported(**asdict(each), created=each.id not in known) for each in findings],
        events=ingested.events,
    )
