"""Names that a rule spells out, and that the change only replaced with others."""

import re
from collections.abc import Collection, Iterator

from findings.proofs.rule.diff import CodeDiff
from findings.proofs.rule.files import words
from findings.rules.matching import squeezed

_HEADER = re.compile(r"\A.*?\(.*?[:{][ \t]*$", re.DOTALL | re.MULTILINE)
_DECLARED = re.compile(
    r"^([\w \t,<>\[\]*&:]+)=(?!=)|\bas[ \t]+(\w+)|\bfor\b([^\n]*?)(?:\b(?:in|of)\b|:)", re.MULTILINE
)


def renames(change: CodeDiff, sought: Collection[str]) -> Iterator[tuple[str, str]]:
    """The old name and the new, of the variables and functions that `sought` names."""
    lost = set(words(change.held_lines)).intersection(sought).difference(words(change.after.text))
    if not lost:
        return
    before, after = _variables(change.before), _variables(change.after.text)
    for old in sorted(lost):
        for new in sorted(change.new_words):
            if (old in before and new in after - before) or _is_same_function(change, old, new):
                yield old, new


def renamed(name: str, to: str, text: str) -> str:
    return re.sub(rf"(?<![\w$]){re.escape(name)}(?![\w$])", lambda _: to, text)


def _variables(symbol: str) -> set[str]:
    """Its parameters and what it assigns, with some types and keywords among them."""
    declarations = [*_HEADER.findall(symbol), *map("".join, _DECLARED.findall(symbol))]
    return {word for text in declarations for word in words(text)}


def _is_same_function(change: CodeDiff, old: str, new: str) -> bool:
    code = change.code
    return any(
        squeezed(renamed(new, old, code.lines(path, symbol.start_line, symbol.end_line)))
        in squeezed(change.former_text(path) or "")
        for path in change.changed_code
        if new in code.words(path)
        for symbol in code.symbols(path)
        if symbol.own_name == new
    )
