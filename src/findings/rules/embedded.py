"""The scripts and styles inside an HTML file, which rules for their languages read as ast-grep does."""

import re

from findings.syntax.languages import rule_languages_of

EMBEDDED_LANGUAGES = ("javascript", "typescript", "tsx", "css")

_ELEMENT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?P<tag>script|style)(?P<attributes>\s[^<>]*)?>(?P<code>.*?)(?=</(?P=tag)|\Z)",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""(?<![\w-])(lang|type)\s*=\s*["']?([^\s"']+)""")
_SCRIPT_TYPE = re.compile(r"module|.*(?:java|ecma)script|text/(?:babel|jsx)")


def is_embedded(path: str, language: str) -> bool:
    """Whether code of that language is only a part of the file."""
    return language in EMBEDDED_LANGUAGES and "html" in rule_languages_of(path)


def embedded_code(page: str, language: str) -> str:
    """The page with all but the code of that language blanked, so that lines and columns stay."""
    parts, done = [], 0
    for element in _ELEMENT.finditer(page):
        if element["tag"] and _language(element) == language:
            parts += [_blanked(page[done : element.start("code")]), element["code"]]
            done = element.end("code")
            if language != "css" and done < len(page):
                # A semicolon in the place of the closing tag's `<` keeps two scripts on one line apart.
                parts.append(";")
                done += 1
    return "".join(parts)


def _language(element: re.Match[str]) -> str | None:
    attributes = dict(_ATTRIBUTE.findall((element["attributes"] or "").lower()))
    if name := attributes.get("lang"):
        return next(iter(rule_languages_of(f".{name}")), name)
    if element["tag"].lower() == "style":
        return "css"
    # Other types hold data or templates.
    return "javascript" if _SCRIPT_TYPE.fullmatch(attributes.get("type", "module")) else None


def _blanked(text: str) -> str:
    """Only the last line needs its width."""
    return "\n" * text.count("\n") + " " * (len(text) - text.rfind("\n") - 1)
