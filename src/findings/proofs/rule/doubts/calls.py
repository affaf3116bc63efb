"""What a call hands to a helper and gets back, as if both were variables. It reads text, in any language."""

import re
from collections.abc import Iterator

from findings.proofs.rule.bindings import Binding
from findings.proofs.rule.diff import SELF
from findings.proofs.rule.files import words

_TOKEN = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|[()\[\]{},;\n]""")
_KEYWORD = re.compile(r"(\w+)\s*=(?!=)\s*(.*)", re.DOTALL)


def arguments(name: str, definition: str, caller: str) -> Iterator[Binding]:
    """Each parameter of the function, bound to what the caller passes for it."""
    header = next(_calls(name, definition), ("", []))[1]
    # The name stands before or after the type, and binding a type's words too does no harm.
    parameters = [words(re.split("[:=]", text)[0]) for text in header if text not in SELF]
    for _, values in _calls(name, caller):
        for position, value in enumerate(values):
            if keyword := _KEYWORD.fullmatch(value):
                yield Binding(keyword[1], keyword[2], 0, 0)
            elif position < len(parameters):
                yield from (Binding(word, value, 0, 0) for word in parameters[position])


def results(name: str, definition: str, caller: str) -> Iterator[Binding]:
    """Each call of the function, as it is written, bound to what the function returns."""
    for found in re.finditer(r"\breturn[ \t]+", definition):
        value = definition[found.end() : next(_breaks(definition, found.end()), len(definition))]
        yield from (Binding(call, value.strip(), 0, 0) for call, _ in _calls(name, caller))


def _calls(name: str, text: str) -> Iterator[tuple[str, list[str]]]:
    """The whole text of each, and the items between its brackets."""
    for found in re.finditer(rf"(?<![\w$.])(?:[\w$]+\.)*{re.escape(name)}(?:\s*=\s*(?:async\s*)?)?\(", text):
        items, start = [], found.end()
        for end in _breaks(text, start):
            if text[end] in ",)":
                items.append(text[start:end].strip())
                start = end + 1
            if text[end] == ")":
                yield text[found.start() : start], items
                break


def _breaks(text: str, start: int) -> Iterator[int]:
    """Where a separator or a closing bracket stands outside the brackets and strings that open on the way."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] in "([{":
            depth += 1
        elif depth and token[0] in ")]}":
            depth -= 1
        elif not depth and len(token[0]) == 1:
            yield token.start()
