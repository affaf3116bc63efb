"""Which commands `proofs.allow` lets run although nobody has trusted them in this clone."""

import re
from collections.abc import Sequence

from findings.model.errors import FindingsError
from findings.process.command import is_assignment, split

# Words that do more than select tests: an option, a file of options (`@args`), a toolchain (`+nightly`),
# or a place outside the repository.
_MORE_THAN_A_NAME = re.compile(
    r"\s*[-@+/\\~]|[A-Za-z]:[/\\]|[A-Za-z][\w+.-]*://|(?:data|file|node|npm):(?!:)"
)
_SEPARATOR = re.compile(r"[/\\]|::")


def allows(entries: Sequence[str], command: str) -> bool:
    """Whether the command is an entry, word for word, followed only by names of tests."""
    words = _words(command)
    for entry in map(_words, entries):
        if entry and words[: len(entry)] == entry and all(map(_only_selects, words[len(entry) :])):
            return True
    return False


def _words(command: str) -> list[str]:
    try:
        return split(command)
    except FindingsError:
        return []


def _only_selects(word: str) -> bool:
    # `NAME=value` is an option to make and to env.
    if _MORE_THAN_A_NAME.match(word) or is_assignment(word):
        return False
    return ".." not in _SEPARATOR.split(word)
