"""The account "deleted": the flagged code is nowhere in the tree, and is not merely out of sight.

The locator looks for lost code only in files of the same language. This module looks in every kind of
text file, and in the places that git does not list. It compares words alone, so it needs no grammar and
sees through formatting, quoting and a notebook's JSON.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import islice
from pathlib import Path, PurePosixPath

from msgspec import Struct

from findings.anchors.locator import Locator
from findings.model.anchor import Anchor
from findings.model.cache import Cache
from findings.model.cause import Cause
from findings.model.globs import is_under
from findings.model.ids import digest
from findings.model.tree import Tree
from findings.proofs.lost_code import NO_WORDS, LostCode, WordIndex, Wording
from findings.repo.checkout import Checkout
from findings.syntax.languages import language_of, module_name
from findings.syntax.source import Source
from findings.text.decoding import decode, file_name, is_binary

MAX_SEARCHED_BYTES = 5_000_000
MAX_HIDDEN_FILES = 20_000
_SHORTEST_PHRASE = 6
"""A phrase with fewer characters turns up in any file by chance."""
_INSTALLED = frozenset({"node_modules", "site-packages", "__pycache__", ".git"})
"""Folders that a tool fills. Nobody moves code into them."""


class Objection(Struct, frozen=True):
    """A reason not to call the code deleted."""

    cause: Cause
    why: str
    local: bool = False
    """It rests on a file that only this machine has."""
    has_copy: bool = False
    """The code stands in the tree, at another path."""


class Deletions:
    """Answers for one version of the code."""

    def __init__(self, checkout: Checkout, locator: Locator, store: Cache | None = None) -> None:
        self._checkout = checkout
        self._tree = checkout.tree
        self._history = checkout.history
        self._locator = locator
        self._cache = store
        self._wordings: dict[str, Wording] = {}
        self._changed_after = cache(self._find_changed_after)
        self._commit_time = cache(self._find_commit_time)
        self._is_ignored = cache(self._find_is_ignored)
        self._symbol_names = cache(self._find_symbol_names)
        self._newly_named = cache(self._find_newly_named)
        self._index = lru_cache(maxsize=8)(self._index_files)
        self._lost_code = lru_cache(maxsize=4)(self._read_lost_code)
        self._unfollowed = cache(self._find_unfollowed)
        self._hidden_wording = lru_cache(maxsize=256)(self._read_hidden)

    def objection(
        self, held: Anchor, commit: str | None, explained: Callable[[str], bool] = lambda path: False
    ) -> Objection | None:
        """Why the code, which the locator has lost, may not have been deleted. None if it was.

        `commit` is the one at which it held. `explained` names the files in which the caller's own proof
        has accounted for every copy.
        """
        code = self._lost_code(held)
        return (
            self.original_elsewhere(held, commit, explained)
            or self._imported_twin(held, commit, code)
            or self._hidden_copy(held, commit, code)
        )

    def original_elsewhere(
        self, held: Anchor, commit: str | None, explained: Callable[[str], bool]
    ) -> Objection | None:
        """The same, for code that the locator has found in another file, where it may be a look-alike."""
        code = self._lost_code(held)
        changed = self._locator.changed_since(held, commit)
        moved = (path for path in self._paths_by_blob.get(held.blob, ()) if path in changed)
        possible = self._index(changed).may_hold(code).union(filter(self._is_searched, moved))
        others = [path for path in sorted(possible) if path != held.path and not explained(path)]
        return self._path_out_of_sight(held.path, code) or self._copy(held, commit, code, others)

    def _index_files(self, paths: tuple[str, ...]) -> WordIndex:
        return WordIndex({path: self._wording(self._tree, path) for path in filter(self._is_searched, paths)})

    @cached_property
    def _paths_by_blob(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path, blob in self._tree.blobs.items():
            paths.setdefault(blob, []).append(path)
        return paths

    def may_be_back(self, held: Anchor, since: str | None) -> list[str]:
        """The files that hold the deleted code again, among those that changed after the commit `since`."""
        # The cache names the last commit at which no file did, so that no version is searched twice.
        key = f"deleted:{digest(held.code, held.span, since)}"
        searched = self._cache.get_many([key]).get(key, b"").decode() if self._cache is not None else ""
        changed = self._changed_after(searched or since)
        if changed is None:
            changed = list(filter(self._is_searched, self._locator.changed_since(held, None)))
        code = self._lost_code(held) if changed else None
        found = [path for path in changed if code and code.is_in(self._wording(self._tree, path))]
        head = self._checkout.head
        if changed and not found and head and not self._checkout.differing and self._cache is not None:
            self._cache.put_many({key: head.encode()})
        return found

    def _path_out_of_sight(self, path: str, code: LostCode) -> Objection | None:
        if path in self._tree.blobs:
            return None
        for entry, kind in self._unfollowed(self._checkout.head).items():
            if is_under(path, entry):
                return _out_of_sight(f"{entry} has become a {kind}")
        file = self._checkout.repo.root / path
        if self._checkout.is_work_tree and file.is_file():
            wording = self._hidden_wording(file)
            if not (wording.text and code.flagged.text) or code.is_in(wording):
                return _out_of_sight(f"{path} is still on disk, but git does not list it")
        elif self._is_ignored(path):
            return _out_of_sight(f"{path} has left the repository, and git now ignores that path")
        return None

    def _copy(self, held: Anchor, commit: str | None, code: LostCode, paths: list[str]) -> Objection | None:
        """A copy in a changed file. One that stood there beside the flagged code is other code."""
        for path in paths:
            now = self._wording(self._tree, path)
            copied = self._tree.blobs[path] == held.blob
            if not copied and code.has_symbol_in(now):
                # A whole symbol may have been copied first, and deleted many commits later.
                copied = not code.has_symbol_in(self._wording(self._tree_at(commit), path))
            if not copied and (count := code.count_in(now)):
                beside = self._history.last_with(held.path, held.blob)
                copied = count > code.count_in(self._wording(beside, path))
            if copied:
                why = f"The code has left its place, but it stands in {path}."
                return Objection(Cause.NOT_COVERED, why, has_copy=True)
        return None

    def _imported_twin(self, held: Anchor, commit: str | None, code: LostCode) -> Objection | None:
        """Another copy of the symbol, which a changed file has begun to use in its place."""
        names = (held.symbol or "").split(".")
        if not held.symbol or held.symbol in self._symbol_names(held.path):
            return None
        changed = self._locator.changed_since(held, commit)
        users = set().union(*map(self._index(changed).having, names))
        # The file itself may re-export the twin with a wildcard, which does not name the symbol.
        if held.path in changed and self._is_searched(held.path):
            users.add(held.path)
        for path in filter(language_of, sorted(users)):
            for twin in self._newly_named(path, commit):
                wording = self._wording(self._tree, twin)
                if twin not in (path, held.path) and wording.has_word(names[-1]) and code.is_in(wording):
                    why = f"The code has left its place, but {path} refers to its copy in {twin}."
                    return Objection(Cause.NEW_MATCH, why)
        return None

    def _find_symbol_names(self, path: str) -> frozenset[str]:
        return frozenset(symbol.name for symbol in self._locator.symbols(path))

    def _find_newly_named(self, path: str, commit: str | None) -> list[str]:
        """The files whose module name stands in a phrase, such as an import, that the file has gained."""
        now, before = self._wording(self._tree, path), self._wording(self._tree_at(commit), path)
        new_words = {word for triple in now.triples - before.triples for word in triple}
        return [one for word in sorted(new_words) for one in self._files_by_module.get(word, ())]

    @cached_property
    def _files_by_module(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for path in filter(language_of, self._tree.blobs):
            files.setdefault(module_name(path), []).append(path)
        return files

    def _hidden_copy(self, held: Anchor, commit: str | None, code: LostCode) -> Objection | None:
        """A copy in an ignored file or in another repository, written after the code held."""
        earlier = self._tree_at(commit)
        if held.path not in self._tree.blobs and earlier:
            before = self._unfollowed(commit)
            for entry, kind in self._unfollowed(self._checkout.head).items():
                is_empty = not any((self._checkout.repo.root / entry).glob("*"))
                if kind == "submodule" and entry not in before and is_empty:
                    return _out_of_sight(f"the new submodule {entry} is not checked out")
        suffix = PurePosixPath(held.path).suffix
        for file, written in self._hidden_files.get(suffix, ()):
            if written >= self._commit_time(commit):
                wording = self._hidden_wording(file)
                if code.has_symbol_in(wording) if code.symbol.triples else code.is_in(wording):
                    name = file_name(os.fsencode(file.relative_to(self._checkout.repo.root).as_posix()))
                    why = f"The code has left its place, but it stands in {name}, which git does not list."
                    return Objection(Cause.NOT_COVERED, why, local=True)
        return None

    @cached_property
    def _hidden_files(self) -> dict[str, list[tuple[Path, float]]]:
        """The files on disk that the tree lacks, by suffix, each with the time at which it got there."""
        if not self._checkout.is_work_tree:
            return {}
        repo = self._checkout.repo
        others = ("ls-files", "-z", "--others", "--exclude-standard")
        ignored = repo.run(*others, "--ignored", "--directory").split(b"\0")
        nested = [entry for entry in repo.run(*others).split(b"\0") if entry.endswith(b"/")]
        unfollowed = self._unfollowed(self._checkout.head)
        submodules = [os.fsencode(entry) for entry, kind in unfollowed.items() if kind == "submodule"]
        tops = [repo.root / os.fsdecode(entry) for entry in (*ignored, *nested, *submodules) if entry]
        files: dict[str, list[tuple[Path, float]]] = {}
        for file in islice((file for top in tops for file in _files_under(top)), MAX_HIDDEN_FILES):
            with suppress(OSError):
                files.setdefault(file.suffix, []).append((file, file.stat().st_ctime))
        return files

    def _read_lost_code(self, held: Anchor) -> LostCode:
        excerpt = self._locator.excerpt(held)
        if excerpt is None:
            return LostCode(NO_WORDS, NO_WORDS)
        source = Source(held.path, excerpt.text)
        first = min(max(excerpt.start_line - excerpt.first_line + 1, 1), source.line_count)
        last = min(max(excerpt.end_line - excerpt.first_line + 1, first), source.line_count)
        start, end = source.range_of(first, last)
        # A comment after the code may be dropped when the code moves.
        ends = source.tokens(start, end).ends
        flagged = Wording.of(source.text[start : ends[-1] if ends else end])
        if len(flagged.text.strip()) < _SHORTEST_PHRASE or len(flagged.text.split()) < 2:
            start, end = source.range_of(max(first - 1, 1), min(last + 1, source.line_count))
            flagged = Wording.of(source.text[start:end])
        is_telling = len(flagged.text.strip()) >= _SHORTEST_PHRASE
        symbol = Wording.of(excerpt.text) if held.symbol else NO_WORDS
        return LostCode(flagged if is_telling else NO_WORDS, symbol, (held.symbol or "").rpartition(".")[2])

    def _is_searched(self, path: str) -> bool:
        """Rules' examples and saved reports quote flagged code, and are no copy of it."""
        is_quote = is_under(path, ".findings") or path.endswith((".sarif", ".sarif.json"))
        return path in self._tree.blobs and not is_quote

    def _wording(self, tree: Tree | None, path: str) -> Wording:
        blob = tree.blobs.get(path) if tree else None
        if tree is None or blob is None:
            return NO_WORDS
        if blob not in self._wordings:
            self._wordings[blob] = _wording_of(tree.read(path))
        return self._wordings[blob]

    def _read_hidden(self, file: Path) -> Wording:
        try:
            is_small = file.is_file() and file.stat().st_size <= MAX_SEARCHED_BYTES
            return _wording_of(file.read_bytes() if is_small else None)
        except OSError:
            return NO_WORDS

    def _tree_at(self, commit: str | None) -> Tree | None:
        return self._history.tree_at(commit) if commit else None

    def _find_changed_after(self, commit: str | None) -> list[str] | None:
        earlier = self._tree_at(commit)
        if earlier is None:
            return None
        changed = self._tree.blobs.items() - earlier.blobs.items()
        return sorted(path for path, _ in changed if self._is_searched(path))

    def _find_commit_time(self, commit: str | None) -> int:
        """0 for a commit that this clone lacks."""
        answer = self._checkout.repo.ask("rev-list", "-1", "--timestamp", commit, "--") if commit else None
        return int(answer.split()[0]) if answer else 0

    def _find_is_ignored(self, path: str) -> bool:
        # `check-ignore` refuses the literal pathspecs that our other calls use.
        arguments = ("--no-literal-pathspecs", "check-ignore", "-q", "--no-index", "--", f"./{path}")
        return self._checkout.repo.ask(*arguments) is not None

    def _find_unfollowed(self, commit: str | None) -> dict[str, str]:
        """A commit's submodules and links, by path. A tree lists nothing behind them."""
        listing = self._checkout.repo.ask("ls-tree", "-r", "-z", "--full-tree", commit) if commit else ""
        rows = (row.partition("\t") for row in (listing or "").split("\0"))
        kinds = {"160000": "submodule", "120000": "link"}
        return {path: kinds[head[:6]] for head, _, path in rows if head[:6] in kinds}


def _out_of_sight(reason: str) -> Objection:
    return Objection(Cause.NOT_COVERED, f"The code may only be out of sight: {reason}.")


def _wording_of(data: bytes | None) -> Wording:
    if data is None or len(data) > MAX_SEARCHED_BYTES or is_binary(data):
        return NO_WORDS
    return Wording.of(decode(data))


def _files_under(top: Path) -> Iterator[Path]:
    if top.is_symlink() or top.name in _INSTALLED:
        return
    if top.is_file():
        yield top
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(set(subfolders) - _INSTALLED)
        yield from (Path(folder, name) for name in sorted(names))
