"""Recognises a test that failed only because the code lacks a module, function or file that the test uses.

Any test of something new fails like that on old code, whether or not it can see the condition.
"""

import re
from collections.abc import Collection

# Each alternative captures the name that is missing, or the function that was called in the wrong way.
_NO_NAME = re.compile(
    r"name '(\w+)' is not defined|ReferenceError: (\w+)|\b(\w*)\)? is not a (?:function|constructor)"
    r"|(?<!'NoneType' object) (?:has no|does not have the) attribute '(\w+)'"
    r"|unexpected keyword argument '(\w+)'|undefined method [`'](\w+)"
)
_NOT_IMPORTED_OR_CALLABLE = re.compile(
    r"cannot import name '(\w+)'|No module named '?(?:\w+\.)*(\w+)"
    r"|Cannot find (?:module|package) '[^']*?(\w+)'"
    r"|(\w+)(?:\.__init__)?\(\) (?:takes .* positional arguments? but|missing \d+ required)"
)
_NOT_LOADED = re.compile(
    r"\b(?:IndentationError|NoSuchMethodError|NoClassDefFoundError)\b|does not provide an export"
    r"|SyntaxError: (?:invalid syntax|expected|unexpected|unterminated|unmatched|.* was never closed)"
    r"|command not found|No rule to make target|Missing script"
    r"|ERROR collecting|\[build failed\]|could not compile"
    r"|undefined reference to|error: implicit declaration|error: cannot find symbol"
)
_NO_FILE = re.compile(r"^.*no such file.*$", re.IGNORECASE | re.MULTILINE)
# What JavaScript's messages say in place of the name in the source.
_UNNAMED = ("", "default", "value")


def lacks_anything(reason: str) -> bool:
    return any(pattern.search(reason) for pattern in (_NOT_LOADED, _NO_NAME, _NOT_IMPORTED_OR_CALLABLE))


def lacks_what_is_new(
    reason: str, *, test_words: Collection[str], old_code_words: Collection[str], new_files: Collection[str]
) -> bool:
    """Whether the test asked the old code for something that only came later.

    A missing name is the old code's own bug, and so a real failure, if no test mentions it or if it is
    among `old_code_words`, the names that the old code itself relied on.
    """
    asked_for = {name for name in _captured(_NO_NAME, reason) if name in test_words or name in _UNNAMED}
    asked_for |= _captured(_NOT_IMPORTED_OR_CALLABLE, reason)
    unopened = "\n".join(_NO_FILE.findall(reason))
    return (
        _NOT_LOADED.search(reason) is not None
        or any(name not in old_code_words for name in asked_for)
        or any(file in unopened for file in new_files)
    )


def _captured(pattern: re.Pattern[str], text: str) -> set[str]:
    return {"".join(groups) for groups in pattern.findall(text)}
