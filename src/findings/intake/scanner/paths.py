"""Finds the repository's files behind the paths and URIs of a report."""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from urllib.parse import unquote

from msgspec import Struct

from findings.formats.read.results import Region, ToolRun
from findings.intake.scanner.regions import ReportedFile
from findings.model.errors import FindingsError
from findings.model.globs import is_under
from findings.text.printable import one_line
from findings.workspace.workspace import Workspace

_FILE_URI = re.compile(r"^file:(?://(?:localhost)?(?=/)|/(?=/))?", re.IGNORECASE)
_DRIVE = re.compile(r"^/?([A-Za-z]):/")
_INSTALLED = re.compile(
    r"/(?:node_modules|site-packages|dist-packages|vendor|usr/(?:local/)?(?:include|lib|share))/|!/"
)
"""A file under such a folder is a dependency's, whatever its name."""
_LONGEST = 4096
_SNIPPETS_TRIED = 3
_COMMITS_SEARCHED = 100


class _Shift(Struct, frozen=True, order=True):
    """How the report's root differs from ours. Each part is empty or ends in a slash."""

    strip: str = ""
    add: str = ""


class ReportPaths:
    """All paths of one run have one root, so a stray path is not taken for a file of the same name."""

    def __init__(self, ws: Workspace, run: ToolRun, source_root: str | None = None) -> None:
        self._ws = ws
        self._blobs = ws.snapshot.tree.blobs
        self._root = f"{ws.repo.root.as_posix().rstrip('/')}/"
        self._given = self._given_shift(source_root) if source_root else None
        self._is_about_image = run.is_about_image
        self._quoted: defaultdict[str, list[Region]] = defaultdict(list)
        spelled = {*run.listed, *run.unread}
        further: set[str] = set()
        for result in (*run.results, *run.undecided):
            further.update(place.path for place in (*result.draft.also, *result.draft.related))
            if result.path:
                spelled.add(result.path)
                if result.region.snippet and len(self._quoted[result.path]) < _SNIPPETS_TRIED:
                    self._quoted[result.path].append(result.region)
        self._forms = {each: _forms(each) for each in spelled | further}
        self._has_snippet = cache(self._find_snippet)
        self._rivals: list[str] = []
        self._shifts_taken: list[_Shift] = []
        self.files: dict[str, str] = {}
        """The path from the root, for each spelling that has a file."""
        absolute = {each for each in spelled if self._forms[each][0].startswith("/")}
        if absolute:
            self._place_absolute(absolute)
        if relative := spelled - absolute:
            self._place_relative(relative)
        # Further places follow the results' root, and have no say in what it is.
        for shift in (*self._shifts_taken, _Shift(self._root), _Shift()):
            self.files |= self._shifted(further - spelled - self.files.keys(), shift)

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
                f"--source-root {folder} is not a folder.",
                "Name the folder in which the tool ran: one of this repository, or another checkout's root.",
            )
        return _Shift(strip=_as_prefix(posixpath.normpath(posixpath.join(self._ws.folder.as_posix(), form))))

    def _place_absolute(self, spelled: set[str]) -> None:
        given = self._given or _Shift()
        if given.strip:
            self._take(spelled, given)
            return
        for each in spelled:
            real = (self._file(form, _Shift(self._root)) or self._linked(form) for form in self._forms[each])
            if file := next(filter(None, real), None):
                self.files[each] = file
        if not any(each in self.files or self._forms[each][0].startswith(self._root) for each in spelled):
            # Of two roots that explain as many paths, the higher leaves more of each path to match.
            votes = self._votes(spelled, given.add)
            if best := max(votes, key=lambda each: (votes[each], -len(each.strip)), default=None):
                self._adopt(spelled, best)

    def _place_relative(self, spelled: set[str]) -> None:
        if self._given:
            self._take(spelled, _Shift(add=self._given.add))
            return
        bases = dict.fromkeys((_Shift(add=_as_prefix(self._ws.path("."))), _Shift()))
        base = max(bases, key=lambda each: self._support(self._shifted(spelled, each)))
        placed = self._shifted(spelled, base)
        ignored = {each for each in spelled - placed.keys() if self._is_ignored(each)}
        confirmed, fitting = self._support(placed)
        votes = self._votes(spelled, "") if fitting + len(ignored) < len(spelled) else {}
        most = max(votes.values(), default=(0, 0))
        best = sorted(shift for shift in votes if votes[shift] == most)
        unrefuted = {each for each, file in placed.items() if self._has_snippet(each, file) is not False}
        if most > (confirmed, fitting + len(ignored)) and (
            most[0] > confirmed or unrefuted <= self._shifted(spelled, best[0]).keys()
        ):
            if len(best) == 1 or not any(each.add for each in best):
                self._adopt(spelled, best[0])
                return
            self._rivals = [each.add or "./" for each in best]
            spelled = unrefuted
        self._take(spelled, base)

    def _take(self, spelled: set[str], shift: _Shift) -> None:
        self.files |= self._shifted(spelled, shift)
        self._shifts_taken.append(shift)

    def _adopt(self, spelled: set[str], shift: _Shift) -> None:
        self._take(spelled, shift)
        theirs = f"{one_line(shift.strip, 200)} in the report" if shift.strip else "the report's root"
        ours = shift.add or "the repository's root"
        self._ws.warn(f"Took {theirs} for {ours}; if that is wrong, `undo` it and give --source-root.")

    def _find_snippet(self, spelled: str, path: str) -> bool | None:
        """Whether the file has code that the report quotes from that path. None if it quotes none."""
        if spelled not in self._quoted:
            return None
        file = ReportedFile(path, self._ws.snapshot.tree.read(path) or b"")
        answers = {file.has(region) for region in self._quoted[spelled]} - {None}
        return any(answers) if answers else None

    def _support(self, files: dict[str, str]) -> tuple[int, int]:
        """How many of the files a snippet confirms, and how many none refutes."""
        answers = [self._has_snippet(spelled, file) for spelled, file in files.items()]
        return answers.count(True), len(answers) - answers.count(False)

    def _votes(self, spelled: set[str], add: str) -> dict[_Shift, tuple[int, int]]:
        """The support for each root under which the tails of some paths are files here."""
        files: defaultdict[_Shift, dict[str, str]] = defaultdict(dict)
        for each in () if self._is_about_image else spelled - self._deleted(spelled):
            for form in self._forms[each]:
                for shift, file in self._shifts(form, add):
                    files[shift][each] = file
        votes = {shift: self._support(own) for shift, own in files.items()}
        return {
            shift: votes[shift]
            for shift, own in files.items()
            if votes[shift][0] or (votes[shift][1] and self._is_likely_root(shift, own))
        }

    def _is_likely_root(self, shift: _Shift, files: dict[str, str]) -> bool:
        """Without a snippet to go by. A relative path that leads through other folders is seldom ours."""
        if _INSTALLED.search(f"/{shift.strip}"):
            return False
        if not shift.strip or shift.strip.startswith("/"):
            return True
        is_own_name = shift.strip.split("/")[-2] == self._ws.repo.root.name
        is_own_folder = (self._ws.repo.root / shift.strip.partition("/")[0]).is_dir()
        return is_own_name or (
            not is_own_folder and (len(files) > 1 or any("/" in each for each in files.values()))
        )

    def _deleted(self, spelled: set[str]) -> set[str]:
        """The spellings that name a file which the repository once had. They need no other root."""
        paths = {self._forms[each][0]: each for each in sorted(spelled)}
        asked = [path for path in paths if path not in self._blobs and not path.startswith(("/", ".."))]
        if not asked:
            return set()
        log = ("log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=D")
        listed = self._ws.repo.ask(*log, f"-{_COMMITS_SEARCHED}", "HEAD", "--", *asked[:_COMMITS_SEARCHED])
        names = {*(listed or "").split("\0"), *self._ws.checkout.differing}
        return {paths[path] for path in asked if path in names}

    def _shifts(self, form: str, add: str) -> Iterator[tuple[_Shift, str]]:
        if form.startswith("../"):
            return
        for slash in re.finditer("/", form):
            if file := self._file(form, shift := _Shift(form[: slash.end()], add)):
                yield shift, file
        if not form.startswith("/"):
            for path in self._by_name.get(form.rpartition("/")[2], ()):
                if path.endswith(f"/{form}"):
                    yield _Shift(add=path.removesuffix(form)), path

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
        """Whether it names something in this checkout that git does not list as a file."""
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

    def as_text(self, spelled: str) -> str:
        """For a spelling that has no file: its path from the root if it is under that, else as it is."""
        form = self._forms[spelled][0]
        for shift in (*self._shifts_taken, _Shift(self._root)):
            fits = form.startswith(shift.strip) if shift.strip else not form.startswith("/")
            if fits and "://" not in _FILE_URI.sub("", spelled):
                return shift.add + form.removeprefix(shift.strip)
        return unquote(_FILE_URI.sub("", spelled.strip()[:_LONGEST])).replace("\0", "?")

    def why_not(self, spelled: str) -> str:
        """Why the spelling has no file."""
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
    """The paths that it can mean, likeliest first. Some tools don't encode URIs, so `%20` can be itself."""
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
