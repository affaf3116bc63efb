"""Masks what looks like a secret, before it is stored."""

import re

MASK = "MASKED"

_TOKENS = re.compile(
    r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|gl(?:pat|cbt|dt|rt)-[\w-]{16,}"
    r"|(?:AKIA|ASIA)[0-9A-Z]{16}|xox[abeprs]-[\w-]{10,}|sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}"
    r"|AIza[\w-]{35}|npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|hf_[A-Za-z0-9]{30,}"
    r"|eyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8,})"
)
_TOKEN_HINTS = (
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glcbt-", "gldt-", "glrt-", "AKIA"),
    *("ASIA", "xox", "sk-", "k_live_", "k_test_", "AIza", "npm_", "pypi-", "hf_", "eyJ"),
)
_PRIVATE_KEY = re.compile(r"(PRIVATE KEY(?: BLOCK)?-----)(.{1,20000}?)(?=-----END|\Z)", re.DOTALL)
_KEY_LINE = re.compile(r"(?<!\\)[A-Za-z0-9+/=]{16,}")
_NAME = r"(?:password|passwd|passphrase|secret|token|api[_-]?key|access[_-]?key|private[_-]?key)\w{0,20}"
_ASSIGNED = r"""["']?[ \t]*(?::[ \t]*\w+[ \t]*=|:=|=>|[:=])[ \t]*"""
_NAME_HINTS = ("passw", "passphrase", "secret", "token", "_key", "-key", "apikey", "sskey", "tekey")
_VALUES = (
    (_NAME_HINTS, re.compile(rf"""({_NAME}{_ASSIGNED}[bru]?["'])[^"'\s\\{{}}]{{8,}}(?=["'])""", re.I)),
    # An unquoted value is masked only if it has a digit. Otherwise it is more likely a variable's name.
    (_NAME_HINTS, re.compile(rf"({_NAME}(?:=|: ))(?=[\w+/=-]{{0,200}}\d)[\w+/=-]{{12,}}(?=\s|$)", re.I)),
    (("bearer ", "basic "), re.compile(r"(\b(?:Bearer|Basic) )(?=[\w.+/=-]{0,200}[\d=])[\w.+/=-]{16,}")),
    (("://",), re.compile(r"(://[^\s/:@]{1,100}:)[^\s/@{}$]{3,200}(?=@)")),
)
"""The expressions are slow, so each runs only on the lines that have one of its hints, in any case."""


def mask(text: str) -> str:
    """The text with secrets replaced. Lines and quotes stay, so masked source still parses."""
    if any(map(text.__contains__, _TOKEN_HINTS)):
        text = _TOKENS.sub(MASK, text)
    lowered = text.lower()
    if "PRIVATE KEY" in text:
        text = _PRIVATE_KEY.sub(lambda match: match[1] + _KEY_LINE.sub(MASK, match[2]), text)
    for hints, pattern in _VALUES:
        if present := [hint for hint in hints if hint in lowered]:
            lines, lowered_lines = text.split("\n"), lowered.split("\n")
            for at in {at for hint in present for at, line in enumerate(lowered_lines) if hint in line}:
                lines[at] = pattern.sub(rf"\g<1>{MASK}", lines[at])
            text = "\n".join(lines)
    return text
