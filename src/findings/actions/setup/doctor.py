"""`doctor`: checks what the other commands rely on, without the network."""

import os
import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import cache, partial
from typing import Literal

from msgspec import Struct

from findings.actions.share.sync import LAST_SYNC, clear_leftovers
from findings.config.loading import PATHS
from findings.model.errors import FindingsError
from findings.model.proof import AnyProof
from findings.model.time import parse_stamp
from findings.model.vocabulary import ACTIVE
from findings.query.present import last_seen
from findings.repo import mirror
from findings.repo.bare import discard
from findings.repo.remote import Remote, remote_names
from findings.repo.shallow import cut_points, history_folder
from findings.rules.book import RuleBook
from findings.run.gate import Gate
from findings.store import erasure, health
from findings.store.database import DamagedStoreError
from findings.store.redactions import Redactions
from findings.store.sync.remote import set_aside, unsent
from findings.text.printable import counted, one_line
from findings.workspace.workspace import Workspace

_LONG_AGO = timedelta(days=14)
_LISTED = 20

Status = Literal["ok", "warning", "problem", "skipped"]


class Check(Struct, frozen=True):
    name: str
    status: Status
    """A problem stops commands, or makes their results wrong. A warning limits what they can tell."""
    message: str
    hint: str | None = None
    details: tuple[str, ...] = ()


def doctor(ws: Workspace, *, rebuild: bool = False) -> list[Check]:
    """Checks the store, the config, rules, trust, the judge, the clone's depth, the last sync and branches.

    With `rebuild`, it rebuilds the derived tables. It never writes to a damaged store.
    """
    store = _run("store", lambda: _store(ws, rebuild))
    config = _run("config", lambda: _config(ws))
    broken = [each.name for each in (*store, *config) if each.status == "problem"]
    checks = [*store, *config]
    others = {"rules": _rules, "trust": _trust, "depth": _depth, "sync": _sync}
    for name, check in others.items():
        if broken and name != "depth":
            checks.append(Check(name, "skipped", f"Not checked until the {broken[0]} is repaired."))
        else:
            checks += _run(name, partial(check, ws))
    if not broken and ws.config.judge.is_set:
        checks += _run("judge", partial(_judge, ws))
    if not broken and ws.db_path.exists():
        checks += _run("branch", partial(_branches, ws))
    return checks


def _run(name: str, check: Callable[[], Iterator[Check]]) -> list[Check]:
    try:
        return list(check())
    except FindingsError as error:
        return [Check(name, "problem", error.message, error.hint)]


def _store(ws: Workspace, rebuild: bool) -> Iterator[Check]:
    path = ws.db_path
    if not path.exists():
        yield Check("store", "ok", f"There is no store yet; the first command creates {path}.")
        return
    try:
        found = health.examine(ws.store)
    except DamagedStoreError as error:
        yield Check("store", "problem", error.message, "To restore it:", _restoring(ws))
        return
    size = f"{counted(found.events, 'event')} and {counted(found.bodies, 'body', 'bodies')}"
    if rebuild:
        _rebuild(ws)
        yield Check("store", "ok", f"{path} is intact, with {size}. Its derived tables were rebuilt.")
    elif found.repairable:
        message = f"In {path}, {'; '.join(found.repairable)}."
        yield Check("store", "problem", message, "Run `findings doctor --rebuild`.")
        return
    else:
        yield Check("store", "ok", f"{path} is intact, with {size}.")
    if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        yield Check("store", "warning", "The store is read-only.", "Fix its permissions, or use --db.")
    if found.newer:
        message = f"A newer release wrote {counted(found.newer, 'event')}, which this one cannot read."
        yield Check("store", "warning", message, "Upgrade findings.")
    if found.missing_bodies:
        message = f"The store lacks {counted(found.missing_bodies, 'body', 'bodies')} of text or code."
        hint = "Once a clone that has them is synced, run `findings doctor --rebuild` and `findings sync`."
        yield Check("store", "warning", message, hint)
    if erasure.has_leftovers(ws.store):
        message = "A redaction was interrupted, so erased text may be left in free space."
        yield Check("store", "warning", message, "Run `findings doctor --rebuild`.")


def _restoring(ws: Workspace) -> tuple[str, ...]:
    path = shlex.quote(str(ws.db_path))
    return (
        f"1. Move it aside: `mv {path} {path}.damaged`.",
        "2. Run `findings sync` to restore it from the remote, or `findings import FILE` for an export.",
        "3. Run `findings trust` again for test commands. What was never synced or exported is not restored.",
    )


def _rebuild(ws: Workspace) -> None:
    health.rebuild(ws.store)
    with mirror.exclusive(ws.repo) as folder:
        discard(folder)
        discard(history_folder(ws.repo))
        clear_leftovers(ws, folder)


def _config(ws: Workspace) -> Iterator[Check]:
    Gate.of(ws.config.gate, None, None, True)
    found = [path for path in PATHS if (ws.repo.root / path).exists()]
    yield Check("config", "ok", f"{found[0]} is valid." if found else "No file, so the defaults apply.")
    if found[1:]:
        yield Check("config", "warning", f"{found[1]} is ignored.", f"Merge it into {found[0]}.")


def _proofs(ws: Workspace) -> dict[str, AnyProof]:
    """The proof of each finding in this checkout, by id."""
    statuses = ws.snapshot.findings.statuses() if ws.db_path.exists() else {}
    return {finding: ws.snapshot.proof(each.record.proof) for finding, each in sorted(statuses.items())}


def _rules(ws: Workspace) -> Iterator[Check]:
    config = ws.config.rules
    book = RuleBook(ws.checkout.tree, config.folders, config.aliases, config.disabled)
    if problems := book.problems():
        hint = "Their findings stay pending until the rules are fixed."
        yield Check("rules", "problem", "Some rules cannot be used.", hint, _listed(problems))
    else:
        yield Check("rules", "ok", f"{counted(len(book.rules()), 'rule')}, all valid.")
    usable = {rule.id for rule in book.rules()}
    used = Counter(proof.rule_id for proof in _proofs(ws).values() if proof.rule_id and not proof.reported_by)
    lost = [
        f"{rule}: {counted(n, 'finding')}" for rule, n in used.items() if book.current_id(rule) not in usable
    ]
    if lost:
        hint = "Enable the rule, declare its new id in `rules.aliases`, or `findings edit` the proof."
        yield Check(
            "rules", "warning", "Findings name rules that are missing or disabled.", hint, _listed(lost)
        )


def _trust(ws: Workspace) -> Iterator[Check]:
    waiting = [
        f"{finding}: {one_line(proof.runs)}"
        for finding, proof in _proofs(ws).items()
        if proof.runs and not ws.snapshot.trusts(proof.runs)
    ]
    if waiting:
        message = f"The tests of {counted(len(waiting), 'finding')} are not trusted here, and don't run."
        hint = "Read each command; then run `findings trust ID`, or add it to `proofs.allow`."
        yield Check("trust", "warning", message, hint, _listed(waiting))
    else:
        yield Check("trust", "ok", "No test command waits to be trusted.")


def _judge(ws: Workspace) -> Iterator[Check]:
    from findings.judge.registry import backend_for

    backend = backend_for(ws.config.judge, ws.repo.root)
    backend.check()
    yield Check("judge", "ok", f"The judge {one_line(backend.judge.name)} is set up. No call was made to it.")


def _depth(ws: Workspace) -> Iterator[Check]:
    head = ws.checkout.head
    if not ws.repo.shallow or head is None:
        yield Check("depth", "ok", "The clone has its whole history.")
    elif cut_points(ws.objects.deepened.repo, head):
        message = "The clone is shallow, so a regression may be reported as pending."
        yield Check("depth", "warning", message, "Run `findings sync`, or `git fetch --unshallow`.")
    else:
        yield Check("depth", "ok", "The clone is shallow, but `findings sync` has fetched its commits.")


def _branches(ws: Workspace) -> Iterator[Check]:
    """Names the active findings whose branch is gone. Only the forge knows what became of a pull request."""
    findings = ws.snapshot.findings
    away = findings.elsewhere(findings.statuses().values())
    if not away:
        return
    active = [each for each in away if each.state(ws.snapshot.today) in ACTIVE]
    is_abandoned = cache(partial(_is_abandoned, ws, ws.repo.branch_names()))
    abandoned = [
        f"{each.record.id}: last seen {last_seen(each.latest)}"
        for each in active
        if each.latest.pull_request is None and is_abandoned(each.latest.branch, each.latest.commit)
    ]
    if abandoned:
        message = f"The branch of {counted(len(abandoned), 'finding')} is gone, and the code is not here."
        hint = (
            "See `findings list --elsewhere`. Dismiss a finding whose code was dropped, or fetch its branch."
        )
        yield Check("branch", "warning", message, hint, _listed(sorted(abandoned)))
    else:
        yield Check("branch", "ok", f"Not in this checkout: {counted(len(away), 'finding')}, none abandoned.")


def _is_abandoned(ws: Workspace, branches: set[str], branch: str | None, commit: str | None) -> bool:
    """A branch that was renamed still has the commit."""
    if branch in branches and branch != ws.checkout.branch:
        return False
    if commit is None:
        return True
    beyond_head = ws.repo.ask("rev-list", "-1", commit, "^HEAD", "--")
    holders = ws.repo.ask("for-each-ref", "--count=1", f"--contains={commit}", "refs/heads", "refs/remotes")
    return not (beyond_head and holders)


def _sync(ws: Workspace) -> Iterator[Check]:
    config = ws.config.sync
    last = ws.store.setting(LAST_SYNC) if ws.db_path.exists() else None
    if config.remote is not None or remote_names(ws.repo) == ["origin"]:
        Remote.choose(ws.repo, config.remote, config.ref)
    if last is None:
        if config.remote is None and not remote_names(ws.repo):
            yield Check("sync", "ok", "There is no remote, so the findings stay in this clone.")
        else:
            yield Check("sync", "warning", "This clone has never synced.", "Run `findings sync`.")
        return
    waiting = unsent(ws.store).events
    message = f"The last sync was at {last}; {counted(len(waiting), 'event')} to send."
    if not waiting.keys().isdisjoint(Redactions.read(ws.store.database).events):
        yield Check("sync", "warning", "A redaction has not reached the remote.", "Run `findings sync`.")
    elif ws.now - parse_stamp(last) > _LONG_AGO:
        yield Check("sync", "warning", message, "Run `findings sync`.")
    else:
        yield Check("sync", "ok", message)
    if flaws := set_aside(ws.store):
        message = f"The last sync set aside {counted(len(flaws), 'line')} of the remote's log."
        hint = "A sync from a clone that has the original events restores them."
        yield Check("sync", "warning", message, hint, _listed([str(flaw) for flaw in flaws]))


def _listed(lines: list[str]) -> tuple[str, ...]:
    rest = [f"… and {len(lines) - _LISTED:,} more"] if lines[_LISTED:] else []
    return (*lines[:_LISTED], *rest)
