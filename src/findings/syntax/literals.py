"""One spelling for the strings and numbers that formatters respell."""

import re

from findings.syntax.lexicon import Lexicon

_QUOTED = re.compile(r"""([A-Za-z]{0,2})("{3}|'{3}|["'`])([\s\S]*)\2""")
_FIELD = re.compile(r"\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}")
_TEMPLATE_FIELD = re.compile(rf"\${_FIELD.pattern}")
_FIELD_LAYOUT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|\s+|,(?=\s*[)\]}])""")
_HEX_ESCAPE = re.compile(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})")
_EXPANDS = re.compile(r"\$[\w{]|\#[{@$]")
_DECIMAL = re.compile(r"(\d*)\.(\d*?)0*(e\d*|j|)")


def plain_string(literal: str, lexicon: Lexicon) -> str:
    """The literal with its prefix and one opening double quote, whichever quotes it was written in."""
    parts = _QUOTED.fullmatch(literal) if lexicon.either_quote else None
    if parts is None:
        return literal
    prefix, quote, content = parts.groups()
    if prefix:
        prefix = "".join(sorted(prefix.lower().replace("u", "")))
    if quote == "`":
        return "`" + _TEMPLATE_FIELD.sub(_plain_field, content)
    if "f" in prefix:
        content = _FIELD.sub(_plain_field, content)
    if "\\" in content and "r" not in prefix:
        content = content.replace("\\'", "'").replace('\\"', '"')
        content = _HEX_ESCAPE.sub(lambda escape: escape[0].lower(), content)
    # In Ruby and PHP only double quotes interpolate, so there the choice is more than style.
    if quote == "'" and not (lexicon.python or lexicon.binding) and _EXPANDS.search(content):
        return f"'{content}"
    return f'{prefix}"{content}'


def _plain_field(field: re.Match[str]) -> str:
    if field[0].startswith("{{"):
        return field[0]
    return _FIELD_LAYOUT.sub(lambda part: f'"{part[1][1:-1]}"' if part[1] else "", field[0])


def plain_number(literal: str) -> str:
    literal = literal.lower()
    if parts := _DECIMAL.fullmatch(literal):
        return f"{parts[1] or 0}.{parts[2] or 0}{parts[3]}"
    return literal
