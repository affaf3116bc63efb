"""Strips what review bots wrap around a comment, so that only their own statement is compared."""

import html
import re

_LONGEST = 20_000
_FENCED = re.compile(r"^[ \t>]*(`{3,}|~{3,})[^`\n]*$.*?(?:^[ \t>]*\1|\Z)", re.DOTALL | re.MULTILINE)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(sub|sup|picture)>.*?(?:</\1>|\Z)", re.DOTALL)
_FOLD = re.compile(r"(</?details\b[^<>]*>)", re.IGNORECASE)
_IMAGE_OR_ADDRESS = re.compile(r"!\[[^\[\]]*\]\([^()]*\)|(?<=\])\([^()\s]*\)|(?<![`'\"])https?://\S+")
_CODE_OR_TAG = re.compile(r"(`[^`\n]+`)|</?[a-z][a-z\d]*(?:\s[^<>]*)?/?>")
_FOR_AGENTS = re.compile(
    r"^\W*(?:prompt|instructions?) (?:for|to)\b.{0,30}\b(?:ai|agents?|llms?)\b.*", re.I | re.M
)
_LABEL = (
    r"(?:potential |possible )?(?:issue|bug(?:_risk)?)|(?:refactor |committable )?suggestion|nit(?:pick)?"
    r"|logic|style|syntax|warning|caution|note|important|critical|major|minor|trivial|high|medium|low|p\d"
    r"|severity|priority|confidence|risk"
)
_LEADING_LABELS = re.compile(rf"^(?:[\W_]*+(?:{_LABEL})(?![a-z\d]))++(?:[\W_]*?[:|\]][*_]*|[\W_]*+$)", re.I)
_FOOTER = re.compile(
    r"[\W_]*(?:(?:was|is) this (?:\w+ )?(?:helpful|useful)|useful\?|did we get this right|react with"
    r"|fix in \w+|(?:generated|powered|spotted|reviewed) (?:by|with)|\w+ uses ai\b"
    r"|suggested (?:change|fix)\W*$)",
    re.I,
)


def statement(comment: str) -> str:
    """The comment without badges, labels, folded sections, code blocks, prompts for agents and footers."""
    text = _HIDDEN.sub(" ", _FENCED.sub(" ", comment[:_LONGEST].replace("\r\n", "\n")))
    # Some bots fold the whole comment, and then the folded text is all that there is.
    return _prose(_outside_folds(text)) or _prose(text)


def _outside_folds(text: str) -> str:
    depth, kept = 0, []
    for piece in _FOLD.split(text):
        if _FOLD.fullmatch(piece):
            depth = max(0, depth - 1) if piece.startswith("</") else depth + 1
        elif depth == 0:
            kept.append(piece)
    return "\n".join(kept)


def _prose(text: str) -> str:
    text = _CODE_OR_TAG.sub(lambda match: match[1] or " ", _IMAGE_OR_ADDRESS.sub(" ", text))
    lines = []
    for line in html.unescape(text).split("\n"):
        if _FOR_AGENTS.match(line):
            break
        line = _LEADING_LABELS.sub("", line)
        if re.search(r"[^\W_]", line) and not _FOOTER.match(line):
            lines.append(line.strip())
    return "\n".join(lines)


def headline(comment: str) -> str:
    """The first line of the statement, without the marks of a heading or of bold type."""
    line = (statement(comment) or comment).partition("\n")[0]
    return re.sub(r"^#+ +|\*\*(.+?)\*\*", lambda match: match[1] or "", line)
