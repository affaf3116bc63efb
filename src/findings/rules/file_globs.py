"""A rule's `files` and `ignores`. ast-grep and `.gitignore` give the same glob different meanings."""

import re
from fnmatch import translate
from functools import lru_cache

from msgspec import Struct

from findings.model.errors import FindingsError
from findings.model.globs import matcher

MAX_ALTERNATIVES = 1000
_ANY_CASE = "(?i)"
"""Stands before a stored glob that is `caseInsensitive`."""


class GlobOptions(Struct, rename="camel"):
    """ast-grep's long form of a glob."""

    glob: str
    case_insensitive: bool = False


def read_globs(given: str | list[str | GlobOptions] | None) -> tuple[str, ...]:
    """The globs as a `Query` stores them."""
    globs = []
    for one in [given] if isinstance(given, str) else given or []:
        options = GlobOptions(one) if isinstance(one, str) else one
        prefix = _ANY_CASE if options.case_insensitive else ""
        globs += [prefix + re.sub(r"^\./", "/", glob) for glob in _expand_braces(options.glob)]
    return tuple(globs)


@lru_cache(maxsize=64)
def fits(globs: tuple[str, ...], path: str, only_as_ast_grep: bool = False) -> bool:
    """Whether a glob fits the path in ast-grep's meaning or, unless that is ruled out, in `.gitignore`'s.

    The answers are kept because many rules leave out the same files, and are asked about each in a row.
    """
    if only_as_ast_grep:
        return _fits_as_ast_grep(globs, path)
    any_case = tuple(glob.removeprefix(_ANY_CASE).lower() for glob in globs if glob.startswith(_ANY_CASE))
    if matcher(globs)(path) or (any_case and matcher(any_case)(path.lower())):
        return True
    # ast-grep has no `!`, so a list with one can only mean what it means in `.gitignore`.
    return not any(glob.startswith("!") for glob in globs) and _fits_as_ast_grep(globs, path)


def _fits_as_ast_grep(globs: tuple[str, ...], path: str) -> bool:
    return any(_expression(glob).match(path) for glob in globs)


@lru_cache(maxsize=4096)
def _expression(glob: str) -> re.Pattern[str]:
    """In ast-grep a glob covers the whole path from the root, and `*` crosses folders."""
    flags = re.IGNORECASE if glob.startswith(_ANY_CASE) else re.NOFLAG
    glob = glob.removeprefix(_ANY_CASE).removeprefix("/").replace("[^", "[!")
    # `**/` stands for any number of folders, which may be none.
    choices = _expand_braces(re.sub(r"(?<![^/])\*\*/", "{,*/}", glob))
    return re.compile("|".join(map(translate, choices)), flags)


def _expand_braces(glob: str) -> list[str]:
    expanded = [glob]
    while braces := re.search(r"\{[^{}]*\}", expanded[0]):
        if len(expanded) > MAX_ALTERNATIVES:
            raise FindingsError(f"the glob {glob!r} has more than {MAX_ALTERNATIVES:,} alternatives.")
        choices = braces[0][1:-1].split(",")
        expanded = [one.replace(braces[0], choice, 1) for one in expanded for choice in choices]
    return expanded
