"""Finds the repository's files behind the paths and URIs of a report."""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from urllib.parse import unquote

from msgspec import Struct

from findings.model.errors import FindingsError
from findings.model.globs import is_under
from findings.text.printable import one_line
from findings.workspace.workspace import Workspace

_FILE_URI = re.compile(r"^file:(?://(?:localhost)?(?=/)|/(?=/))?", re.IGNORECASE)
_DRIVE = re.compile(r"^/?([A-Za-z]):/")
_LONGEST = 4096


class _Shift(Struct, frozen=True, order=True):
    """How the report's root differs from ours. Each part is empty or ends in a slash."""

    strip: str = ""
    add: str = ""


class ReportPaths:
    """All paths of one run have one root, so a stray one is not taken for a file of the same name."""

    def __init__(self, ws: Workspace, spelled: Collection[str], source_root: str | None = None) -> None:
        self._ws = ws
        self._blobs = ws.snapshot.tree.blobs
        self._root = f"{ws.repo.root.as_posix().rstrip('/')}/"
        self._given = self._given_shift(source_root) if source_root else None
        self._forms = {each: _forms(each) for each in spelled}
        self._rivals: list[str] = []
        self.files: dict[str, str] = {}
        """The path from the root, for each spelling that has a file."""
        absolute = {each for each, forms in self._forms.items() if forms[0].startswith("/")}
        if absolute:
            self._place_absolute(absolute)
        if relative := self._forms.keys() - absolute:
            self._place_relative(relative)

    def _given_shift(self, folder: str) -> _Shift:
        """A folder of this repository is where paths start. Any other is the root of another checkout."""
        try:
            inside = self._ws.path(folder)
            if not _DRIVE.match(folder.replace("\\", "/")) and (self._ws.repo.root / inside).is_dir():
                return _Shift(add=_as_prefix(inside))
        except (FindingsError, OSError):
            pass
        form = _forms(folder)[0]
        if not form.startswith(("/", "..")):
            raise FindingsError(
                f"--source-root {folder} is no folder.",
                "Name the folder in which the tool ran: one of this repository, or another checkout's root.",
            )
        return _Shift(strip=_as_prefix(posixpath.normpath(posixpath.join(self._ws.folder.as_posix(), form))))

    def _place_absolute(self, spelled: set[str]) -> None:
        given = self._given or _Shift()
        if given.strip:
            self.files |= self._shifted(spelled, given)
            return
        for each in spelled:
            real = (self._file(form, _Shift(self._root)) or self._linked(form) for form in self._forms[each])
            if file := next(filter(None, real), None):
                self.files[each] = file
        if not any(each in self.files or self._is_ignored(each) for each in spelled):
            # Of two roots that explain as much, the higher leaves more of each path to match.
            shifts = self._votes(spelled, given.add)
            if best := min(shifts, key=lambda each: (-shifts[each], len(each.strip)), default=None):
                self._adopt(spelled, best)

    def _place_relative(self, spelled: set[str]) -> None:
        if self._given:
            self.files |= self._shifted(spelled, _Shift(add=self._given.add))
            return
        bases = dict.fromkeys((_Shift(add=_as_prefix(self._ws.path("."))), _Shift()))
        placed = max((self._shifted(spelled, base) for base in bases), key=len)
        strays = [each for each in spelled - placed.keys() if not self._is_ignored(each)]
        shifts = self._votes(spelled, "") if strays else {}
        most = max(shifts.values(), default=0)
        best = sorted(shift for shift, votes in shifts.items() if votes == most)
        if most > len(spelled) - len(strays) and placed.keys() <= self._shifted(spelled, best[0]).keys():
            if len(best) == 1 or not any(each.add for each in best):
                self._adopt(spelled, best[0])
                return
            self._rivals = [each.add or "./" for each in best]
        self.files |= placed

    def _adopt(self, spelled: set[str], shift: _Shift) -> None:
        self.files |= self._shifted(spelled, shift)
        theirs = f"{one_line(shift.strip, 200)} in the report" if shift.strip else "the report's root"
        ours = shift.add or "the repository's root"
        self._ws.warn(f"Took {theirs} for {ours}; if that is wrong, `undo` it and give --source-root.")

    def _votes(self, spelled: set[str], add: str) -> dict[_Shift, int]:
        """How many of the paths each shift would place."""
        votes: defaultdict[_Shift, int] = defaultdict(int)
        for each in spelled:
            for shift in {shift for form in self._forms[each] for shift in self._shifts(form, add)}:
                votes[shift] += 1
        return votes

    def _shifts(self, form: str, add: str) -> Iterator[_Shift]:
        if form.startswith("../"):
            return
        for slash in re.finditer("/", form):
            if self._file(form, shift := _Shift(form[: slash.end()], add)):
                yield shift
        if not form.startswith("/"):
            for path in self._by_name.get(form.rpartition("/")[2], ()):
                if path.endswith(f"/{form}"):
                    yield _Shift(add=path.removesuffix(form))

    def _shifted(self, spelled: set[str], shift: _Shift) -> dict[str, str]:
        files = ((each, self._file(form, shift)) for each in spelled for form in reversed(self._forms[each]))
        return {each: file for each, file in files if file}

    def _file(self, form: str, shift: _Shift) -> str | None:
        if not form.startswith(shift.strip):
            return None
        path = posixpath.normpath(shift.add + form[len(shift.strip) :])
        if path in self._blobs:
            return path
        # Windows ignores letter case, and macOS takes accents apart.
        return self._folded.get(_fold(path)) if _DRIVE.match(form) or not path.isascii() else None

    def _linked(self, form: str) -> str | None:
        return self._file(os.path.realpath(form), _Shift(self._root)) if os.path.exists(form) else None  # noqa: PTH110

    def _is_ignored(self, spelled: str) -> bool:
        """Whether it names something in this checkout that is no file of git's."""
        folders = (self._ws.folder.as_posix(), self._root)
        paths = (
            posixpath.normpath(posixpath.join(at, form)) for at in folders for form in self._forms[spelled]
        )
        return any(is_under(path, self._root[:-1]) and os.path.lexists(path) for path in paths)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._blobs:
            paths[path.rpartition("/")[2]].append(path)
        return paths

    @cached_property
    def _folded(self) -> dict[str, str | None]:
        paths: dict[str, str | None] = {}
        for path in self._blobs:
            paths[_fold(path)] = None if _fold(path) in paths else path
        return paths

    def why_not(self, spelled: str) -> str:
        """For a spelling that has no file."""
        if self._is_ignored(spelled):
            return "It is a folder, a link, or a file that git ignores."
        if self._rivals:
            return f"It can be in {' or '.join(self._rivals[:3])}; give --source-root."
        return "There is no such file in the repository."

    def may_be(self, spelled: str) -> list[str]:
        """The files that a spelling stands for: its own, or all of its name if it cannot be placed."""
        if spelled in self.files:
            return [self.files[spelled]]
        names = (
            () if self._is_ignored(spelled) else (form.rpartition("/")[2] for form in self._forms[spelled])
        )
        return [path for name in names for path in self._by_name.get(name, ())]


def _forms(spelled: str) -> list[str]:
    """What it can mean, the likeliest first. Some tools don't encode their URIs, so `%20` can be itself."""
    path = _FILE_URI.sub("", spelled.strip()[:_LONGEST]).replace("\0", "?")
    path = path.encode(errors="replace").decode()
    decoded = unquote(path).replace("\0", "?")
    forms = (decoded, path) if path != spelled.strip() else (path, decoded)
    slashed = [_DRIVE.sub(lambda drive: f"/{drive[1].lower()}:/", form.replace("\\", "/")) for form in forms]
    return list(dict.fromkeys(map(posixpath.normpath, (*slashed, *forms))))


def _as_prefix(folder: str) -> str:
    return f"{folder.rstrip('/')}/" if folder else ""


def _fold(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
