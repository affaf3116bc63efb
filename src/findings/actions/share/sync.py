"""`sync`: shares the log through a git remote."""

from pathlib import Path, PurePosixPath

from msgspec import Struct

from findings.model.time import stamp
from findings.repo import mirror
from findings.repo.bare import GitError, MirrorError, discard
from findings.repo.history_fetch import fetch_history
from findings.repo.mirror import Mirror
from findings.repo.remote import Remote, remote_names, without_credentials
from findings.repo.shallow import history_folder
from findings.run.settle import settle
from findings.store import erasure
from findings.store.sync import exchange
from findings.store.sync.exchange import Flaw
from findings.store.sync.remote import Sync, set_aside
from findings.text.printable import counted
from findings.workspace.workspace import Workspace

LAST_SYNC = "last_sync"
_FLAWS_NAMED = 5


class Synced(Struct, frozen=True, kw_only=True):
    remote: str
    ref: str
    received: int
    """Events that were new to this clone."""
    sent: int
    """Events that were new to the remote."""
    rewritten: bool
    """The ref's history was replaced, to erase what was redacted."""
    uncommitted: list[str]
    """The findings that stay in this clone until their code is committed."""
    set_aside: list[Flaw]


def sync(ws: Workspace, *, remote: str | None = None, pull_only: bool = False) -> Synced:
    """Fetches the other clones' events, takes the union, and pushes what the remote lacks.

    `remote` is a remote's name or a URL. Whoever can read it can then read the findings and their code.
    """
    chosen = Remote.choose(ws.repo, ws.config.sync.remote if remote is None else remote, ws.config.sync.ref)
    reported = set(set_aside(ws.store))
    with mirror.exclusive(ws.repo) as folder:
        try:
            done = _pull(ws, folder, chosen)
            _warn(ws, done, [flaw for flaw in done.flaws if flaw not in reported])
            if ws.repo.shallow and ws.config.sync.history:
                _fetch_history(ws, chosen)
            if not pull_only:
                settle(ws)
                ws.progress("Pushing", 0, 1)
                done.push()
        finally:
            clear_leftovers(ws, folder)
    ws.store.set_setting(LAST_SYNC, stamp(ws.now))
    return Synced(
        remote=chosen.name,
        ref=chosen.ref,
        received=done.received,
        sent=done.sent,
        rewritten=done.rewritten,
        uncommitted=sorted(exchange.unsettled(ws.store)),
        set_aside=done.flaws,
    )


def _pull(ws: Workspace, folder: Path, remote: Remote) -> Sync:
    ws.progress("Fetching", 0, 1)
    copy = Mirror(ws.repo, folder, remote)
    done = Sync(ws.store, copy, remote, ws.progress)
    try:
        done.pull()
    except MirrorError:
        if copy.is_new:
            raise
        discard(folder)
        return _pull(ws, folder, remote)
    return done


def _fetch_history(ws: Workspace, log_remote: Remote) -> None:
    """A failure is only a warning, because the clone can still say pending where it cannot tell."""
    head, paths = ws.checkout.head, ws.store.observed_paths()
    if head is None or not paths:
        return
    remote = "origin" if "origin" in remote_names(ws.repo) else log_remote.target
    suffixes = {PurePosixPath(path).suffix for path in paths}
    ws.progress("Fetching history", 0, 1)
    try:
        fetch_history(ws.repo, head, remote, lambda path: PurePosixPath(path).suffix in suffixes)
    except (GitError, MirrorError) as error:
        discard(history_folder(ws.repo))
        ws.warn(
            f"The history of this shallow clone could not be fetched from {without_credentials(remote)}: "
            f"{error.message.rstrip('.')}. A regression may be reported as pending."
        )


def clear_leftovers(ws: Workspace, folder: Path) -> None:
    """Removes redacted text from the mirror and from free space. The caller must hold the mirror's lock."""
    if erasure.has_leftovers(ws.store):
        discard(folder)
        erasure.compact(ws.store)


def _warn(ws: Workspace, done: Sync, flaws: list[Flaw]) -> None:
    for flaw in flaws[:_FLAWS_NAMED]:
        ws.warn(f"{flaw} It was set aside.")
    if len(flaws) > _FLAWS_NAMED:
        ws.warn(f"{len(flaws) - _FLAWS_NAMED:,} more were set aside; `--json` lists them all.")
    if done.newer:
        ws.warn(
            f"A newer release wrote {counted(done.newer, 'event')}, which this one keeps and passes on "
            "but cannot read. Upgrade findings."
        )
