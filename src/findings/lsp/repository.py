"""One repository that has files open in the editor. Its methods take time, so a worker thread calls them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from encodings.aliases import aliases
from pathlib import Path

from findings.config import loading
from findings.lsp.buffer import MarkedBuffer
from findings.lsp.marks import read_marks
from findings.model.finding import ChangedBy
from findings.repo.overlay import UnsavedCheckout
from findings.run.bisect import Bisector
from findings.text.decoding import decode
from findings.workspace.workspace import Workspace, ignore

Texts = Mapping[str, str]
"""The editor's text of each open file, by its path from the root."""


class Repository:
    def __init__(self, folder: Path, db: Path | None) -> None:
        """Raises `FindingsError` if the folder is in no repository."""
        with Workspace(folder, db=db) as ws:
            self.root, self._db = ws.repo.root, ws.db_path
            self._watched = [ws.db_path, *(ws.repo.git_dir / name for name in ("HEAD", "index", "logs/HEAD"))]
        self._watched += [self.root / path for path in loading.PATHS]
        self._encodings: dict[str, str] = {}

    def note_encoding(self, path: str, text: str) -> None:
        """Notes the encoding in which the editor has read a file, if its text differs from a run's.

        A run reads each legacy encoding as Windows-1252. The editor's text is converted to match, because
        otherwise an untouched file would count as edited.
        """
        self._encodings.pop(path, None)
        with suppress(OSError):
            data = (self.root / path).read_bytes()
            for encoding in sorted(set(aliases.values())) if decode(data) != text else ():
                with suppress(LookupError, UnicodeError):
                    if with_line_feeds(data.decode(encoding)) == text:
                        self._encodings[path] = encoding
                        return

    def _as_a_run_reads(self, path: str, text: str) -> str:
        encoding = self._encodings.get(path)
        return decode(text.encode(encoding, "replace")) if encoding else text

    def signature(self, paths: Iterable[str]) -> list[tuple[int, int] | None]:
        """Changes with the store, with HEAD, and when the config or an open file is saved."""
        return [_stamp(file) for file in (*self._watched, *(self.root / path for path in sorted(paths)))]

    def marked(self, texts: Texts) -> dict[str, MarkedBuffer]:
        marks = {}
        if self._db.exists():
            with self.workspace(texts, only_reads=True) as ws:
                marks = dict(read_marks(ws.snapshot, set(texts)))
        return {path: MarkedBuffer(path, text, marks.get(path, [])) for path, text in texts.items()}

    def fixed_by(self, finding: str) -> ChangedBy | None:
        with Workspace(self.root, db=self._db, only_reads=True) as ws:
            status = ws.snapshot.findings.statuses([finding]).get(finding)
            return Bisector(ws).fixed_by(status) if status else None

    @contextmanager
    def workspace(
        self, texts: Texts, *, only_reads: bool = False, warn: Callable[[str], None] = ignore
    ) -> Iterator[Workspace]:
        """It sees the code as the editor shows it."""
        texts = {path: self._as_a_run_reads(path, text) for path, text in texts.items()}
        with Workspace(self.root, db=self._db, only_reads=only_reads, warn=warn) as saved:
            yield saved.at(UnsavedCheckout(saved.checkout, texts))


def _stamp(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def with_line_feeds(text: str) -> str:
    """The protocol ends lines at these three, and at nothing else."""
    return text.replace("\r\n", "\n").replace("\r", "\n")
