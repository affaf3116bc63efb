"""What a scanner's message is about."""

import re
from collections.abc import Container
from functools import lru_cache

_PACKAGE = re.compile(
    r"^Package: (\S+)"  # Trivy
    r"|^Package '(.+?)(?:@[^@']*)?' is vulnerable"  # osv-scanner
    r"|^A \w+ vulnerability in \S+ package: (.+?), version "  # Grype
    r"|^The path .+ reports (\S+) at version "  # older versions of Grype
)
_COMMIT = re.compile(r" at commit [0-9a-f]{7,}\.?$")
# Numbers, versions and severities, but not a commit's id.
_CHANGEABLE = re.compile(
    r"(?<![a-z\d])(?![0-9a-f]{12})(?:v?\d(?:[\w.+~:-]*\w)?|(?:critical|high|medium|moderate|low)\b)"
)
_UNUSED = re.compile(r"unused|(?:never|not) (?:used|read|accessed)", re.IGNORECASE)
_QUOTED = re.compile(r"""(?:[`'"‘]|import )\.*(?:\w+\.)*(\w+)""")
_NAME = re.compile(r"[@\w](?:[\w@./-]*\w)?")


def package_of(message: str) -> str | None:
    match = _PACKAGE.match(message)
    return match[match.lastindex or 0] if match else None


def unused_name(message: str) -> str | None:
    """The name that the message calls unused."""
    quoted = _QUOTED.search(message) if _UNUSED.search(message) else None
    return quoted[1] if quoted else None


def names_a_commit(message: str) -> bool:
    """A search of the history, such as gitleaks', gives the place that the code had in that commit."""
    return bool(_COMMIT.search(message))


@lru_cache(4096)
def gist(message: str) -> str:
    """The package that the message is about, or else the message without its numbers."""
    return package_of(message) or _CHANGEABLE.sub("#", " ".join(message.lower().split())).rstrip(".")


def names_in(text: str) -> list[str]:
    return _NAME.findall(text.lower())


def have_one_subject(old: str, new: str, file_names: Container[str], *, strictly: bool) -> bool:
    """Whether two messages of one rule about one file are about the same thing in it.

    `file_names` are the names that stand in the file. Unless `strictly`, a rewording may name none of them.
    """
    if gist(old) == gist(new):
        return True
    if package_of(old) and package_of(new):
        return False
    before, after = names_in(gist(old)), names_in(gist(new))
    named = [{name for name in names if name in file_names} for names in (before, after)]
    # One name in place of another is another subject, however much else is alike.
    is_swap = len(before) == len(after) and sum(a != b for a, b in zip(before, after, strict=True)) == 1
    if is_swap or named[0] != named[1]:
        return False
    return bool(named[0]) or (not strictly and before[:1] == after[:1])
