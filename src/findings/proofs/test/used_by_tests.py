"""Finds test code that is not named like test code, by looking at which files refer to it.

Examples are an `expected.txt` that a test reads, and a `check.py` that the Makefile starts.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Set
from functools import cache

from findings.proofs.test.test_paths import belongs_to_tests, is_named_like_code, is_program, is_prose, stem
from findings.syntax.source import Source

_FILE_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)+")
_IMPORT = re.compile(
    r"^[ \t]*(?:from \S+ import \([^)]*|(?:from|import|use|using|#include|(?:pub )?mod)\b.*)"
    r"|\b(?:require\w*|import\w*)[ \t(].*|\bfrom[ \t]*[\"'].*| -[mp] \S+",
    re.MULTILINE,
)
_WORD = re.compile(r"[\w-]+")
_CLASS_NAME = re.compile(r"\b[A-Z]\w+")
_QUOTED = re.compile(r"[\"'/]([\w-]+)[\"']")
_CHECKING_NAME = re.compile(
    r"(?:^|[/_.-])(?:checks?|verify|repro|smoke|harness|expected|golden|baseline|fixtures?|mocks?|fakes?|stubs?)"
    r"(?:[/_.-]|$)",
    re.IGNORECASE,
)
_CHECKING_CODE = re.compile(r"\bassert|\b(?:pytest|unittest|mock|monkeypatch|jest|sinon)\b|\bexpect\(")


def references(text: str) -> set[str]:
    """The names of the files and modules that a text may load."""
    imported = {word for line in _IMPORT.findall(text) for word in _WORD.findall(line)}
    return imported.union(_FILE_NAME.findall(text), _CLASS_NAME.findall(text))


def module_names(path: str) -> set[str]:
    """The names by which a program file is imported: its stem, or its folder's name if it stands for that."""
    folder = path.rpartition("/")[0].rpartition("/")[2]
    if folder and stem(path) in ("__init__", "index", "mod"):
        return {stem(path), folder}
    return {stem(path)}


def refers_to(names: Set[str], path: str) -> bool:
    """A program file can be imported. Any other file is opened by its whole name."""
    return path.rpartition("/")[2] in names or (is_program(path) and not names.isdisjoint(module_names(path)))


def has_checking_name(path: str) -> bool:
    return _CHECKING_NAME.search(path) is not None


def used_only_by_tests(
    paths: Collection[str],
    read: Callable[[str], Source | None],
    *,
    command: str,
    tests: Collection[str],
    anchored: Collection[str],
) -> set[str]:
    """The files that test code refers to, that no other code refers to, and that serve to check something.

    `tests` are the files that are already known to hold or start the tests.
    """

    @cache
    def text_of(path: str) -> str:
        source = read(path)
        return source.text if source else ""

    @cache
    def names_in(path: str) -> set[str]:
        return references(text_of(path))

    def serves_a_check(path: str) -> bool:
        if has_checking_name(path) or (is_program(path) and _CHECKING_CODE.search(text_of(path))):
            return True
        # Without an anchor, any file that a test uses may be the code under test.
        if not anchored:
            return False
        # A program file that calls the project's code may be an entry point, and so the place of a real fix.
        # A package's own file runs with every import from that package.
        is_entry = stem(path) == "__init__" or not modules.isdisjoint(names_in(path) - module_names(path))
        return not is_program(path) or path.endswith(".sh") or not is_entry

    def is_used_by_code(path: str) -> bool:
        name = path.rpartition("/")[2]
        if is_program(path):
            users = named_by[name].union(*(named_by[module] for module in module_names(path)))
        elif has_checking_name(path):
            return False  # A program that names expected output only writes it.
        else:
            # The code may add the extension itself, as it often does for a template.
            users = named_by[name] | quoted_by[stem(path)]
        return bool(users - found - {path})

    others = {path for path in paths if is_named_like_code(path) and not is_prose(path)}
    others -= {*tests, *anchored}
    programs = set(filter(is_program, others)).union(anchored)
    modules = {name for path in programs for name in module_names(path)}
    named_by: dict[str, set[str]] = defaultdict(set)
    quoted_by: dict[str, set[str]] = defaultdict(set)
    for path in programs:
        for name in names_in(path):
            named_by[name].add(path)
        for name in _QUOTED.findall(text_of(path)):
            quoted_by[name].add(path)

    found: set[str] = set()
    new = {*tests, *filter(belongs_to_tests, paths)}.difference(anchored)
    used = references(command)
    while True:
        for path in new:
            used.update(names_in(path), _QUOTED.findall(text_of(path)))
        candidates = (path for path in others - found if refers_to(used, path))
        new = {path for path in candidates if not is_used_by_code(path) and serves_a_check(path)}
        if not new:
            return found
        found |= new
