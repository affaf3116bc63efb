"""What the new code has in the very place where an ingredient stood."""

import re

from findings.proofs.code_text import Range, arguments_of, items_of, words
from findings.proofs.rule.account.old_match import OldMatch
from findings.proofs.rule.account.remains import Remains
from findings.proofs.rule.diff import SELF

LITERAL = re.compile(r"""-?\d[\w.]*|"[^"{$]*"|'[^'{$]*'|(?i:true|false|none|null|nil)""")
_KEY = re.compile(r"""(\w+)["']?\s*[=:]\s*$""")
_PLAIN_NAME = re.compile(r"[\w$@{}]+(?:(?:\.|::|->)\w+)*(?:\(.*\))?")
_MEMBER = re.compile(r"\s*(?:\.|::|\\)\s*(\w+)")
_OPTION = re.compile(r"(?<!\S)--?[A-Za-z][\w-]*")
_NEARBY = 100


def values_in_place_of(old: OldMatch, value: Range, remains: Remains) -> list[str]:
    """What the flagged lines now give to the key that had the value, or pass as the same argument."""
    text, now = old.source.text, remains.flagged_text
    if key := _KEY.search(text, max(value[0] - _NEARBY, old.extent[0]), value[0]):
        # The locator may have chosen another line that is like the old one, so the same opening comes first.
        opening = text[text.rfind("\n", 0, key.start()) + 1 : key.start()].lstrip()
        same_lines = [line for line in remains.written_lines if opening and line.startswith(opening + key[1])]
        now = "\n".join(same_lines) or now
        # A key without a value is JavaScript's short form, which passes a variable of that name.
        uses = re.finditer(rf"""\b{key[1]}\b["']?\s*(=>|[=:](?![=:]))?""", now)
        return [items_of(now[use.end() :].lstrip())[0] if use[1] else key[1] for use in uses]
    callee = re.search(r"(\w+)\(", old.text)
    arguments = arguments_of(old.text)
    if callee is None or text[slice(*value)] not in arguments:
        return []
    position = arguments.index(text[slice(*value)])
    calls = (arguments_of(now[call.start() :]) for call in re.finditer(rf"\b{callee[1]}\(", now))
    return [call[position] for call in calls if position < len(call)]


def is_known(value: str, remains: Remains) -> bool:
    """Whether the value is a literal, or a name whose definition has one."""
    if LITERAL.fullmatch(value):
        return True
    if not _PLAIN_NAME.fullmatch(value):
        return False
    definitions = remains.definitions_of(words(value.partition("(")[0])[-1])
    return any(LITERAL.fullmatch(token.text) for piece in definitions for token in piece.tokens)


def new_option(old: OldMatch, remains: Remains) -> str | None:
    """An option that a shell command has gained. Only the program knows that `--insecure` means `-k`."""
    had = _OPTION.findall(old.text)
    return next((option for option in _OPTION.findall(remains.flagged_text) if option not in had), None)


def member_after(old: OldMatch, qualifier: Range) -> str | None:
    """`get`, for the range of `requests` in `requests.get(url)`."""
    member = _MEMBER.match(old.source.text, qualifier[1])
    return member[1] if member else None


def unknown_receiver(member: str, remains: Remains) -> str | None:
    """An object on which the flagged lines now use the member, and that is made out of sight.

    That is a parameter or a field, unless its definition shows how it is made.
    """
    for use in re.finditer(rf"(\w+(?:(?:\??\.|->)\w+)*)\s*(?:\??\.|->)\s*{member}\b", remains.flagged_text):
        chain = words(use[1])
        is_made_here = any(_makes_an_object(piece.text) for piece in remains.definitions_of(chain[-1]))
        if (chain[0] in SELF or remains.is_variable(chain[0])) and not is_made_here:
            return use[1]
    return None


def _makes_an_object(definition: str) -> bool:
    return re.search(r"=\s*(?:new |&)?[\w.:]+\s*[({]|\)\s+as\s", definition) is not None
