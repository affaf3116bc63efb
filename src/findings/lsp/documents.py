"""The editor's open files, and when their marks are read anew."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from findings.lsp.buffer import MarkedBuffer
from findings.lsp.repository import Repository, Texts, with_line_feeds
from findings.model.errors import FindingsError
from findings.model.finding import ChangedBy

T = TypeVar("T")

_PAUSE_SECONDS = 1.0
"""When typing stops for this long, a run on the unsaved text replaces the quick estimates."""


@dataclass(eq=False)
class OpenFile:
    uri: str
    text: str
    """With line feeds for line ends."""
    repository: Repository | None = None
    """None for a file outside any repository."""
    path: str = ""
    buffer: MarkedBuffer | None = None
    fixes: dict[str, ChangedBy | None] = field(default_factory=dict)
    """The commit that fixed each finding whose fix the text undoes."""
    typed_at: float = 0

    @property
    def awaits_run(self) -> bool:
        has_paused = time.monotonic() - self.typed_at >= _PAUSE_SECONDS
        return has_paused and self.buffer is not None and self.buffer.needs_a_run


class OpenFiles:
    def __init__(
        self, db: Path | None, publish: Callable[[OpenFile], None], complain: Callable[[str], None]
    ) -> None:
        self._db = db
        self._publish = publish
        self._complain = complain
        self._open: dict[str, OpenFile] = {}
        self._repositories: dict[Path, Repository] = {}
        self._signatures: dict[Repository, object] = {}
        self._complaints: dict[Repository, str] = {}
        self._loading = asyncio.Lock()
        # One thread, since a store's connection belongs to the thread that opened it.
        self._worker = ThreadPoolExecutor(1)

    def get(self, uri: str) -> OpenFile | None:
        return self._open.get(uri)

    def in_worker(self, work: Callable[[], T]) -> Awaitable[T]:
        return asyncio.get_running_loop().run_in_executor(self._worker, work)

    def texts(self, repository: Repository) -> Texts:
        return {each.path: each.text for each in self._open.values() if each.repository is repository}

    async def open(self, uri: str, file: Path | None, text: str) -> None:
        document = self._open[uri] = OpenFile(uri, with_line_feeds(text))
        async with self._loading:
            try:
                found = await self.in_worker(lambda: Repository(file.parent, self._db)) if file else None
            except FindingsError:
                found = None
            if file and found and file.is_relative_to(found.root):
                document.repository = self._repositories.setdefault(found.root, found)
                document.path = file.relative_to(found.root).as_posix()
                repository = document.repository
                await self.in_worker(lambda: repository.note_encoding(document.path, document.text))
                self._signatures.pop(repository, None)
            else:
                self._publish(document)
        await self.refresh()

    def close(self, uri: str) -> None:
        if document := self._open.pop(uri, None):
            document.buffer = None
            self._publish(document)

    async def edit(self, uri: str, text: str) -> None:
        if document := self._open.get(uri):
            document.text, document.typed_at = with_line_feeds(text), time.monotonic()
            await self._update(document)

    async def refresh(self) -> None:
        """Reads the marks anew where the store, HEAD or a file has changed on disk, or typing has paused."""
        async with self._loading:
            for repository in list(self._repositories.values()):
                texts = self.texts(repository)
                signature = repository.signature(texts)
                paused = any(each.awaits_run for each in self._open.values() if each.repository is repository)
                if texts and (paused or signature != self._signatures.get(repository)):
                    self._signatures[repository] = signature
                    await self._load(repository, texts)

    async def _load(self, repository: Repository, texts: Texts) -> None:
        try:
            buffers = await self.in_worker(lambda: repository.marked(texts))
        except (FindingsError, OSError) as error:
            # The marks that are there go on following the text. The next refresh tries again.
            self._signatures.pop(repository, None)
            if self._complaints.get(repository) != str(error):
                self._complain(str(error))
            self._complaints[repository] = str(error)
            return
        self._complaints.pop(repository, None)
        for document in list(self._open.values()):
            if document.repository is repository and document.path in buffers:
                document.buffer = buffers[document.path]
                document.fixes.clear()
                await self._update(document)

    async def _update(self, document: OpenFile) -> None:
        buffer, repository = document.buffer, document.repository
        if buffer is None or repository is None:
            return
        buffer.edit(document.text)
        for finding in {
            each.mark.finding.id for each in buffer.shown if each.undoes_fix
        } - document.fixes.keys():
            document.fixes[finding] = await self._fixed_by(repository, finding)
        if self._open.get(document.uri) is document:
            self._publish(document)

    async def _fixed_by(self, repository: Repository, finding: str) -> ChangedBy | None:
        try:
            return await self.in_worker(lambda: repository.fixed_by(finding))
        except (FindingsError, OSError):
            return None
