"""Everything that one command works with: the repository, the store, the config, and who acts."""

import os
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Self

from findings.config.config import Config
from findings.config.loading import load_config
from findings.forges.registry import current_job
from findings.model.bodies import Ref
from findings.model.errors import FindingsError
from findings.model.ids import canonical_prefix, only_match, short_id
from findings.model.time import stamp
from findings.proofs.prover import Progress
from findings.repo.checkout import Checkout
from findings.repo.ci import CiJob
from findings.repo.git import Repo
from findings.repo.objects import Objects
from findings.store.log import Stamp
from findings.store.store import Store
from findings.text.decoding import well_formed
from findings.text.storable import storable
from findings.workspace.changes import Changes
from findings.workspace.snapshot import Snapshot

Warn = Callable[[str], None]

_CONTEXT_TAGS = ("project:", "track:", "branch:")


def ignore(*_: object) -> None:
    """Takes warnings and progress that nobody is shown."""


@dataclass(frozen=True, eq=False)
class Workspace:
    """It sees the work tree as it was when first asked, so it serves one command only.

    It never changes. `at` gives a workspace for another version of the code.
    """

    start: str | os.PathLike[str] = "."
    """The folder that the command runs in."""
    _: KW_ONLY
    db: str | os.PathLike[str] | None = None
    actor: str | None = None
    by_agent: bool = False
    only_reads: bool = False
    """Not even a cache is written."""
    warn: Warn = ignore
    progress: Progress = ignore
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    batch: str = field(default_factory=lambda: short_id("B", os.urandom(16).hex()))
    _parent: "Workspace | None" = None
    _checkout: Checkout | None = None
    _config: Config | None = None

    def __post_init__(self) -> None:
        _ = self.repo  # Outside a repository, this raises the error that says so.

    def at(
        self, checkout: Checkout, *, config: Config | None = None, actor: str | None = None
    ) -> "Workspace":
        """A workspace for that version of the code, which shares this one's store and batch."""
        return replace(
            self, _parent=self, _checkout=checkout, _config=config or self._config, actor=actor or self.actor
        )

    def as_agent(self, name: str) -> "Workspace":
        """The same workspace, in which that agent acts."""
        return replace(self, _parent=self, actor=name, by_agent=True)

    def checkout_of(
        self, commit: str | None, branch: str | None = None, *, job: CiJob | None = None
    ) -> Checkout:
        """A commit as if `branch` were checked out there, or for None the work tree.

        The CI job's pull request applies only to the work tree, unless `job` says otherwise.
        """
        own = self.job if commit is None else CiJob(default_branch=self.job.default_branch)
        return Checkout(self.repo, self.objects, commit, branch, job or own)

    def changes(self, *, dry_run: bool = False) -> Changes:
        """The only way to write to the log."""
        return Changes(self.store, lambda: self.stamp, lambda: self.snapshot, dry_run=dry_run)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.objects.close()
        if "store" in vars(self):
            self.store.close()

    @cached_property
    def folder(self) -> Path:
        return Path(self.start).resolve()

    @cached_property
    def repo(self) -> Repo:
        return self._parent.repo if self._parent else Repo(self.folder)

    @cached_property
    def job(self) -> CiJob:
        return self._parent.job if self._parent else current_job()

    @cached_property
    def objects(self) -> Objects:
        return self._parent.objects if self._parent else Objects(self.repo)

    @cached_property
    def db_path(self) -> Path:
        if named := self.db or os.environ.get("FINDINGS_DB"):
            return self.folder / Path(named).expanduser()
        return self.repo.common_dir / "findings" / "findings.db"

    @cached_property
    def store(self) -> Store:
        if self._parent:
            return self._parent.store
        return Store.open(self.db_path, self.repo.common_dir / "findings", keep_cache=not self.only_reads)

    @cached_property
    def checkout(self) -> Checkout:
        return self._checkout or (self._parent.checkout if self._parent else self.checkout_of(None))

    @cached_property
    def config(self) -> Config:
        """The work tree's config, unless `at` was given another."""
        if self._config is not None:
            return self._config
        return self._parent.config if self._parent else load_config(self._read_file)

    def _read_file(self, path: str) -> bytes | None:
        try:
            return (self.repo.root / self.path(self.repo.root / path)).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise FindingsError(f"{path} cannot be read: {error.strerror}.") from None

    @cached_property
    def snapshot(self) -> Snapshot:
        if self._parent and (self._parent._checkout, self._parent._config) == (self._checkout, self._config):
            return self._parent.snapshot
        config = self.config  # An invalid config must stop the command before the store is created.
        return Snapshot(self.checkout, self.store, config, self.now, self.progress)

    @cached_property
    def stamp(self) -> Stamp:
        return Stamp(well_formed(self.actor or self.repo.user_or(self.job.user)), stamp(self.now), self.batch)

    def keep_text(self, text: str | None) -> Ref | None:
        """A body for somebody's free text, with secrets masked. Blank text gives None."""
        return self.store.bodies.put(storable(text)) if text and text.strip() else None

    def resolve_ids(self, typed: Iterable[str]) -> list[str]:
        """Whole ids for prefixes. The id of a merged finding gives the finding that it became."""
        log = self.store.log
        merged = log.merges().into
        found = []
        for text in typed:
            starting = log.ids_starting(canonical_prefix(well_formed(text)))
            matches = {merged.get(each, each) for each in starting}
            # Among several matches, those that were retracted don't count.
            found.append(only_match(text, matches if len(matches) < 2 else log.records(matches)))
        return list(dict.fromkeys(found))

    def path(self, typed: str | os.PathLike[str]) -> str:
        """Turns a path from the current folder into one from the root. Links may not lead out of it."""
        text = os.fspath(typed)
        if "\\" in text and not os.path.lexists(self.folder / text):
            text = text.replace("\\", "/")
        try:
            relative = Path(os.path.realpath(self.folder / text)).relative_to(self.repo.root)
        except ValueError:
            raise FindingsError(
                f"{text} is, or links to, a place outside the repository {self.repo.root}.",
                "Name a file inside it.",
            ) from None
        return "/".join(relative.parts)

    def tags(self, given: Iterable[str], track: str | None = None) -> tuple[str, ...]:
        """The given tags, with `project:`, `track:` and `branch:` taken from the real context alone."""
        own = (storable(tag) for tag in given)
        context = (self._project, track and storable(track), self.checkout.branch)
        return (
            *dict.fromkeys(tag for tag in own if tag and not tag.lower().startswith(_CONTEXT_TAGS)),
            *(name + value for name, value in zip(_CONTEXT_TAGS, context, strict=True) if value),
        )

    @cached_property
    def _project(self) -> str:
        return well_formed(self.repo.project)
