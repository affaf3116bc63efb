"""Recognises a test that failed only because the code lacks a module, function or file that it uses.

Any test of something new fails like that on old code, whether or not it can see the condition.
"""

import re
from collections.abc import Collection

_NO_NAME = re.compile(
    r"name '(\w+)' is not defined|ReferenceError: (\w+)|\b(\w*)\)? is not a (?:function|constructor)"
    r"|(?<!'NoneType' object) (?:has no|does not have the) attribute '(\w+)'"
    r"|unexpected keyword argument '(\w+)'|undefined method [`'](\w+)"
)
_NOT_LOADED = re.compile(
    r"\b(?:ImportError|ModuleNotFoundError|IndentationError|NoSuchMethodError|NoClassDefFoundError)\b"
    r"|No module named|Cannot find (?:module|package)|does not provide an export"
    r"|positional arguments? but|required (?:positional|keyword-only) argument"
    r"|SyntaxError: (?:invalid syntax|expected|unexpected|unterminated|unmatched|.* was never closed)"
    r"|command not found|No rule to make target|Missing script"
    r"|ERROR collecting|\[build failed\]|could not compile"
)
_NO_FILE = re.compile(r"^.*no such file.*$", re.IGNORECASE | re.MULTILINE)
# What JavaScript's messages say in place of the name in the source.
_UNNAMED = ("", "default", "value")


def lacks_anything(reason: str) -> bool:
    return bool(_NOT_LOADED.search(reason) or _NO_NAME.search(reason))


def lacks_what_is_new(reason: str, test_words: Collection[str], new_files: Collection[str]) -> bool:
    """A missing name that no test mentions is the old code's own bug, and so a real failure."""
    names = {"".join(groups) for groups in _NO_NAME.findall(reason)}
    unopened = "\n".join(_NO_FILE.findall(reason))
    return (
        _NOT_LOADED.search(reason) is not None
        or any(name in test_words or name in _UNNAMED for name in names)
        or any(file in unopened for file in new_files)
    )
