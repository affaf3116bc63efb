"""Finds a match that hides behind an alias, a variable or another spelling.

The changed lines are spelt out again in several ways, and the rule is run on each. A rewriting that
is wrong can only make a person look; it never closes a finding.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from findings.proofs.rule.bindings import EVERY_NAME, Binding
from findings.proofs.rule.definition import Rule
from findings.proofs.rule.literals import needs
from findings.proofs.rule.matching import Searchable

_Rewrite = Callable[[str], str]

_MAX_BINDINGS = 24
_ALIAS_DEPTH = 3
_FREE = r"(?<![\w$.])"
_DOTTED = r"[\w$]+(?:\.[\w$]+)*"
_QUOTE = re.compile("['\"]")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*|/\*.*?\*/")
_RESPELLINGS = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"""\bgetattr\(\s*({_DOTTED})\s*,\s*["'](\w+)["']\s*\)""", r"\1.\2"),
        (r"""(?<=[\w$)])\[\s*["'`](\w+)["'`]\s*\]""", r".\1"),
        (
            r"""\b(?:__import__|(?:importlib\.)?import_module|require)\(["'](?:node:)?([\w.]+)["']\)\.""",
            r"\1.",
        ),
        (rf"(?<![\w$)\]])\(\s*(?:0\s*,\s*)?({_DOTTED})\s*\)", r"\1"),
        (r"\(\s*\(([^(),]*)\)\s*([,)])", r"(\1\2"),
        (r"(?<=[\w$)])[?!]\.(?=[\w$])", "."),
        (r"(?<=[\w$)])\?\.\(", "("),
        (r"\.(?:call|apply)\(\s*[\w$]+\s*,\s*", "("),
        (rf"\b(?:functools\.)?partial\(\s*({_DOTTED})\s*,\s*", r"\1("),
        (r"""\*\*\{\s*["'](\w+)["']\s*:\s*([^{}]*)\}""", r"\1=\2"),
        (r"\*\*dict\(([^()]*)\)", r"\1"),
        (rf"{_FREE}(?:builtins|__builtins__|window|globalThis|global|javax?(?:\.[a-z]+)+)\.", ""),
    )
)


def disguise(rule: Rule, source: Searchable, lines: set[int], names: Sequence[Binding]) -> str | None:
    """How the rule comes to match those lines after all, as a phrase, or None if it does not."""
    hits = source.read(rule).hits
    plain = [name for name in names if name.imported or not _has_match(rule, source.language, name.value)]
    for how, rewrite, where in _rewritings(rule, source, lines, plain):
        rewritten = [
            rewrite(text) if number in where else text for number, text in enumerate(source.lines, 1)
        ]
        if rewritten != source.lines:
            variant = Searchable("\n".join(rewritten), source.language)
            if len(variant.read(rule).hits) > len(hits):
                return how
    return None


def _has_match(rule: Rule, language: str, value: str) -> bool:
    """Copying such a value would only count a known match twice."""
    return bool(Searchable(value, language).read(rule).hits)


def _rewritings(
    rule: Rule, source: Searchable, lines: set[int], names: Sequence[Binding]
) -> Iterator[tuple[str, _Rewrite, set[int]]]:
    """Each with its phrase, and the lines that it is for."""
    lines = lines.difference(*(name.lines for name in names if name.imported))
    changed = "\n".join(text for number, text in enumerate(source.lines, 1) if number in lines)
    yield "in another spelling", _respell, lines
    for quote in "'\"":
        yield "with other quotes", partial(_QUOTE.sub, quote), lines
    if "comment" not in rule.query.config:
        yield "once its comments are left out", partial(_COMMENT.sub, ""), lines
    used = [name for name in names if name.name == EVERY_NAME or _use(name.name).search(changed)]
    for name in used[:_MAX_BINDINGS]:
        if name.name == EVERY_NAME:
            yield f"through the names of `{name.value}`", partial(_qualify, rule, source, name), lines
        else:
            for value in _spelt_out(name, names):
                yield (
                    f"through `{name.name}`",
                    partial(_substitute, name.name, value),
                    lines - set(name.lines),
                )
    with_values = lines.union(*(name.lines for name in used if not name.imported))
    for word in sorted(_words(rule, source)):
        yield f"with `{word}` passed on as a value", partial(_call, word), with_values


def _words(rule: Rule, source: Searchable) -> set[str]:
    return {word for choice in needs(rule.query.config, source.language) for word in choice}


def _spelt_out(name: Binding, names: Sequence[Binding]) -> Iterator[str]:
    """The value, and what it stands for when it starts with another name."""
    value, seen = name.value, {name.name}
    for _ in range(_ALIAS_DEPTH):
        yield value
        further = next((one for one in names if one.name not in seen and _use(one.name).match(value)), None)
        if further is None:
            return
        seen.add(further.name)
        value = further.value + value[len(further.name) :]


def _use(name: str) -> re.Pattern[str]:
    return re.compile(rf"{_FREE}{re.escape(name)}(?![\w$]|\s*(?:=(?!=)|:=))")


def _respell(line: str) -> str:
    for pattern, replacement in _RESPELLINGS:
        line = pattern.sub(replacement, line)
    return line


def _substitute(name: str, value: str, line: str) -> str:
    if value.startswith("(") and value.endswith(")") and "," not in value:
        value = value[1:-1].strip()
    return _respell(_use(name).sub(lambda _: value, line))


def _qualify(rule: Rule, source: Searchable, module: Binding, line: str) -> str:
    for word in _words(rule, source) - set(module.value.split(".")):
        line = _use(word).sub(f"{module.value}.{word}", line)
    return line


def _call(word: str, line: str) -> str:
    return re.sub(rf"(?<![\w$]){re.escape(word)}(?=\s*(?:[,;)\]}}]|$))", f"{word}(x)", _respell(line))
