"""Which kinds of problem a reviewer's text names. The phrases are in problem_kinds.yaml."""

import re
from functools import cache
from pathlib import Path

import yaml

GENERAL = frozenset({"validation", "unhandled"})
"""Said of most problems in passing. They count only where no other kind is named."""

CONSEQUENCES = {
    "deserialization": ("code-injection",),
    "shell-injection": ("code-injection",),
    "off-by-one": ("bounds",),
    "bounds": ("empty",),
    "zero-division": ("empty",),
    "swallowed": ("empty",),
    "mutable-default": ("empty",),
    "backtracking": ("timeout",),
    "deadlock": ("timeout", "race"),
    "endless": ("timeout",),
    "status": ("swallowed",),
    "tls": ("plain-http",),
    "weak-hash": ("no-salt",),
    "weak-random": ("authorization",),
    "cancellation": ("timeout",),
    "blocking": ("timeout", "race"),
    "unclosed": ("memory", "reuse"),
    "queries-in-loop": ("reuse", "sequential"),
    "select-star": ("unused",),
    "lost-cause": ("swallowed",),
}
"""The kinds that, beside this one, are only its effect or its circumstance."""


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    table = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    shorthand = re.compile("|".join(table["shorthands"]))
    return {
        kind: re.compile(shorthand.sub(lambda m: table["shorthands"][m[0]], rf"\b(?:{'|'.join(phrases)})\b"))
        for kind, phrases in table["phrases"].items()
    }


def named_kinds(text: str) -> tuple[set[str], str]:
    """The kinds that a text in lower case names, and the text without the words that name them."""
    kinds: set[str] = set()
    naming: set[str] = set()
    for kind, pattern in _patterns().items():
        for phrase in pattern.findall(text):
            kinds.add(kind)
            # The middle of a long phrase is the reviewer's own words, such as the name of a variable.
            words = re.findall(r"\w+", phrase)
            naming.update(words if len(words) <= 3 else (words[0], words[-1]))
    return kinds, " ".join(word for word in re.findall(r"\w+", text) if word not in naming)
