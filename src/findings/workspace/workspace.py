"""Everything that one command works with: the repository, the store, the config, and who acts."""

import os
import secrets
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Self

from findings.config.config import Config
from findings.config.loading import load_config
from findings.model.bodies import Ref
from findings.model.errors import FindingsError
from findings.model.events import Event
from findings.model.ids import canonical_prefix, only_match, short_id
from findings.model.time import stamp
from findings.repo.checkout import Checkout
from findings.repo.git import Repo
from findings.repo.objects import Objects
from findings.store.log import Stamp
from findings.store.store import Store
from findings.text.decoding import well_formed
from findings.text.secrets import mask
from findings.workspace.snapshot import Snapshot

Warn = Callable[[str], None]
Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is finished, and how much there is."""

_CONTEXT_TAGS = ("project:", "track:", "branch:")


class Workspace:
    """It sees the work tree as it was when first asked, so it serves one command only."""

    def __init__(
        self,
        folder: str | os.PathLike[str] = ".",
        *,
        db: str | os.PathLike[str] | None = None,
        actor: str | None = None,
        by_agent: bool = False,
        warn: Warn | None = None,
        progress: Progress | None = None,
        now: datetime | None = None,
    ) -> None:
        self.folder = Path(folder).resolve()
        self.repo = Repo(self.folder)
        self.objects = Objects(self.repo)
        named = db or os.environ.get("FINDINGS_DB")
        self.db_path = (
            self.folder / Path(named).expanduser()
            if named
            else self.repo.common_dir / "findings" / "findings.db"
        )
        self.by_agent = by_agent
        self.warn: Warn = warn or (lambda message: None)
        self.progress: Progress = progress or (lambda task, done, total: None)
        self.now = now or datetime.now(UTC)
        self.batch = short_id("B", secrets.token_hex(16))
        self._actor = actor

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.objects.close()
        if "store" in vars(self):
            self.store.close()

    @cached_property
    def store(self) -> Store:
        return Store(self.db_path)

    @cached_property
    def config(self) -> Config:
        """That of the work tree. Under `--base` it is assigned the base's before anything reads it."""
        return load_config(self._read_file)

    def _read_file(self, path: str) -> bytes | None:
        try:
            return (self.repo.root / self.path(self.repo.root / path)).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise FindingsError(f"{path} cannot be read: {error.strerror}.") from None

    @cached_property
    def snapshot(self) -> Snapshot:
        """The findings as the work tree sees them."""
        return self.view_of(Checkout(self.repo, self.objects))

    def view_of(self, checkout: Checkout) -> Snapshot:
        config = self.config  # A wrong one must stop the command before the store is created.
        return Snapshot(checkout, self.store, config, self.now)

    @cached_property
    def stamp(self) -> Stamp:
        return Stamp(well_formed(self._actor or self.repo.user), stamp(self.now), self.batch)

    def append(self, events: Sequence[Event]) -> list[Event]:
        return self.store.log.append(events, self.stamp)

    def keep_text(self, text: str | None) -> Ref | None:
        """A body for somebody's free text, masked; None for a blank."""
        return self.store.bodies.put(storable(text)) if text and text.strip() else None

    def resolve_ids(self, typed: Iterable[str]) -> list[str]:
        """Whole ids for prefixes. The id of a merged finding gives the finding that it became."""
        log = self.store.log
        merged = log.merges().into
        found = []
        for text in typed:
            matches = {
                merged.get(each, each) for each in log.ids_starting(canonical_prefix(well_formed(text)))
            }
            found.append(only_match(text, matches if len(matches) < 2 else log.records(matches)))
        return list(dict.fromkeys(found))

    def path(self, typed: str | os.PathLike[str]) -> str:
        """A path as typed in the current folder, from the root. Links are followed, but not out of it."""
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
        context = (self._project, track and storable(track), self.snapshot.checkout.branch)
        return (
            *dict.fromkeys(tag for tag in own if tag and not tag.lower().startswith(_CONTEXT_TAGS)),
            *(name + value for name, value in zip(_CONTEXT_TAGS, context, strict=True) if value),
        )

    @cached_property
    def _project(self) -> str:
        return well_formed(self.repo.project)


def storable(text: str) -> str:
    """Somebody's text as it may be stored."""
    return mask(well_formed(text).replace("\r\n", "\n").strip())
