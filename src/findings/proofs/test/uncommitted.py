"""Which uncommitted files can affect a test, and so make its result provisional."""

import re

from findings.proofs.test.test_paths import belongs_to_tests, is_program, is_prose
from findings.proofs.test.test_source import as_source
from findings.proofs.test.used_by_tests import module_names, references, refers_to
from findings.repo.checkout import Checkout

# In these languages a file runs only if another file names it, with the exceptions in the second pattern.
_IMPORTED_BY_NAME = re.compile(r"\.(?:py|[cm]?[jt]sx?|rs|rb|php|sh)$")
_LOADED_BY_TOOLS = re.compile(r"(?:^|/)(?:__init__\.py|build\.rs|[^/]*\.config\.\w+)$")
_MOST_NAMES = 500
"""With more new files than this, they are taken to be in use without a search."""


def uncommitted_inputs(checkout: Checkout, command: str) -> frozenset[str]:
    """Edits of tracked files, and new program files if the test can reach any of them.

    Prose, stray scripts, and the reports and caches that test runs leave behind do not count.
    """
    named = references(command)
    edited = {
        path for path in checkout.differing - checkout.untracked if not is_prose(path) or path in command
    }
    new = set(filter(is_program, checkout.untracked))
    reached = any(_is_loaded_without_import(path) or refers_to(named, path) for path in new)
    if new and (reached or _is_imported(checkout, new)):
        return frozenset(edited | new)
    return frozenset(edited)


def _is_loaded_without_import(path: str) -> bool:
    return belongs_to_tests(path) or bool(_LOADED_BY_TOOLS.search(path)) or not _IMPORTED_BY_NAME.search(path)


def _is_imported(checkout: Checkout, paths: set[str]) -> bool:
    """Whether a tracked file refers to any of these files."""
    names = sorted({name for path in paths for name in module_names(path)})
    if len(names) > _MOST_NAMES:
        return True
    listed = checkout.repo.ask("grep", "-lzIwF", *(f"-e{name}" for name in names)) or ""
    for file in filter(None, listed.split("\0")):
        source = None if is_prose(file) else as_source(file, checkout.tree.read(file))
        named = references(source.text) if source else set()
        if any(refers_to(named, path) for path in paths):
            return True
    return False
