"""Finds a match that hides behind an alias, a variable or another spelling.

The changed lines are spelt out again in several ways, and the rule is run on each. A rewriting that
is wrong can only make a person look; it never closes a finding.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from msgspec.structs import replace

from findings.proofs.rule.bindings import EVERY_NAME, Binding
from findings.proofs.rule.call_links import Links
from findings.proofs.rule.diff import CodeDiff
from findings.proofs.rule.doubts import calls
from findings.proofs.rule.doubts.renames import renamed, renames
from findings.proofs.rule.files import words
from findings.rules.definition import Rule
from findings.rules.matching import Searchable
from findings.rules.prefilter import needs
from findings.syntax.languages import BY_NAME, module_name
from findings.syntax.symbols import Symbol

_Rewriting = tuple[str, Callable[[str], str], set[int]]
"""Its phrase, what it makes of a line, and the lines that it is for."""

_MAX_BINDINGS = 24
_ALIAS_DEPTH = 3
_FREE = r"(?<![\w$.])"
_DOTTED = r"[\w$]+(?:\.[\w$]+)*"
_GLOBALS = ("builtins", "__builtins__", "window", "globalThis", "global")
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
        (r"^(\s*(?:(?:const|let|var) )?[\w$.]+): [^=]+ = ", r"\1 = "),
        (r"\*\*dict\(([^()]*)\)", r"\1"),
        (rf"{_FREE}(?:{'|'.join(_GLOBALS)}|javax?(?:\.[a-z]+)+)\.", ""),
    )
)


def find_disguise(rule: Rule, change: CodeDiff, links: Links) -> str | None:
    """How the rule still matches the new code, as a phrase, or None if it does not."""
    code = change.code
    for path, lines, passed in _new_code(change, links):
        if lines and (language := rule.query.language_for(path)):
            source = code.searchable(path, language)
            names = [
                *passed,
                *code.visible(path, lines),
                *_foreign_aliases(rule, language, change, path, lines),
            ]
            rewritings = chain(
                _rewritings(rule, source, set(lines), names), _former_names(rule, change, set(lines))
            )
            if how := _disguise(rule, source, rewritings, code.symbols(path)):
                return how
    return None


def _new_code(change: CodeDiff, links: Links) -> Iterator[tuple[str, list[int], list[Binding]]]:
    """The lines of the helpers and those that were written, each with the values that the other passes."""
    code = change.code
    if change.path not in code.tree.blobs:
        return
    results: list[Binding] = []
    for path, helper in links.helpers():
        lines = list(range(helper.start_line + 1, helper.end_line + 1))
        call = helper.own_name, code.lines(path, helper.start_line, helper.end_line), change.after.text
        yield path, lines, list(calls.arguments(*call))
        for result in calls.results(*call):
            results += (
                replace(result, value=value) for value in _spelt_out(result, code.visible(path, lines))
            )
    yield change.path, list(change.written), results


def _former_names(rule: Rule, change: CodeDiff, lines: set[int]) -> Iterator[_Rewriting]:
    for old, new in islice(renames(change, words(rule.query.config)), _MAX_BINDINGS):
        yield f"with `{old}` renamed to `{new}`", partial(renamed, new, old), lines


def _foreign_aliases(
    rule: Rule, language: str, change: CodeDiff, path: str, lines: list[int]
) -> Iterator[Binding]:
    """Names for what the rule looks for, given in another file that changed."""
    code, sought = change.code, _words(rule, language)
    used = change.new_words.intersection(words(code.lines(path, min(lines), max(lines))))
    for other in change.changed_code:
        if other != path and used & code.assigned(other) and sought & code.words(other):
            for binding in code.visible(other, []):
                if (name := binding.name.rpartition(".")[2]) in used:
                    yield from (
                        Binding(one, binding.value, 0, 0) for one in (name, f"{module_name(other)}.{name}")
                    )


def _disguise(
    rule: Rule, source: Searchable, rewritings: Iterable[_Rewriting], symbols: Sequence[Symbol]
) -> str | None:
    for how, rewrite, where in rewritings:
        rewritten = {
            number: rewrite(source.lines[number - 1]) for number in where if 0 < number <= len(source.lines)
        }
        if any(text != source.lines[number - 1] for number, text in rewritten.items()):
            base = _without_others(source, where, symbols)
            text = "\n".join(rewritten.get(number, line) for number, line in enumerate(base.lines, 1))
            hits = Searchable(text, source.language).read(rule).hits
            if hits and len(hits) > len(base.read(rule).hits):
                return how
    return None


def _without_others(source: Searchable, lines: set[int], symbols: Sequence[Symbol]) -> Searchable:
    """The file with the symbols blanked that hold none of the lines: it is parsed for each rewriting."""
    kept = source.lines.copy()
    for symbol in symbols:
        first, last = symbol.start_line, symbol.end_line
        if not any(first <= line <= last for line in lines):
            kept[first - 1 : last] = [""] * (last - first + 1)
    smaller = Searchable("\n".join(kept), source.language)
    return source if smaller.trouble else smaller


def _has_match(rule: Rule, language: str, value: str) -> bool:
    """Copying such a value would only count a known match twice."""
    return bool(Searchable(value, language).read(rule).hits)


def _rewritings(
    rule: Rule, source: Searchable, lines: set[int], names: Sequence[Binding]
) -> Iterator[_Rewriting]:
    lines = lines.difference(*(name.lines for name in names if name.imported))
    changed = "\n".join(text for number, text in enumerate(source.lines, 1) if number in lines)
    yield "in another spelling", _respell, lines
    for quote, in_json in (("'", "'"), ('"', '\\"')):
        if in_json in rule.query.config and BY_NAME[source.language].lexicon.either_quote:
            yield "with other quotes", partial(_QUOTE.sub, quote), lines
    if "comment" not in rule.query.config:
        yield "once its comments are left out", partial(_COMMENT.sub, ""), lines
    used = [name for name in names if _matters(name, changed, rule)]
    for name in used[:_MAX_BINDINGS]:
        if name.name == EVERY_NAME:
            yield f"through the names of `{name.value}`", partial(_qualify, rule, source, name), lines
        else:
            for value in _spelt_out(name, names):
                if _has_match(rule, source.language, value):
                    break
                yield (
                    f"through `{name.name}`",
                    partial(_substitute, name.name, value),
                    lines - set(name.lines),
                )
    with_values = lines.union(*(name.lines for name in used if not name.imported))
    for word in sorted(_words(rule, source.language)):
        yield f"with `{word}` passed on as a value", partial(_call, word), with_values


def _matters(name: Binding, changed: str, rule: Rule) -> bool:
    if name.name != EVERY_NAME and not (name.name in changed and _use(name.name).search(changed)):
        return False
    parts = name.value.split(".")[-2:]
    return not name.imported or any(part in rule.query.config or part in _GLOBALS for part in parts)


def _words(rule: Rule, language: str) -> set[str]:
    return {word for choice in needs(rule.query.config, language) for text in choice for word in words(text)}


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
    for word in _words(rule, source.language) - set(module.value.split(".")):
        line = _use(word).sub(f"{module.value}.{word}", line)
    return line


def _call(word: str, line: str) -> str:
    return re.sub(rf"(?<![\w$]){re.escape(word)}(?=\s*(?:[,;)\]}}]|$))", f"{word}(x)", _respell(line))
