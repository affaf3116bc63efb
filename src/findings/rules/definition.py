"""A rule, and how one is read from a YAML document."""

import difflib
import json
import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from findings.model.errors import FindingsError
from findings.model.globs import matcher
from findings.model.ids import digest
from findings.model.vocabulary import Severity
from findings.syntax.languages import rule_language_named, rule_languages_of, rule_syntax

BUILT_IN = "built-in"

_AST_GREP_SEVERITIES = {
    "hint": Severity.INFO,
    "warning": Severity.MEDIUM,
    "error": Severity.HIGH,
    "off": Severity.INFO,
}
_RULE_KEYS = ("pattern", "kind", "inside", "has", "precedes", "follows", "all", "any", "not", "matches")
_AST_GREP_ONLY_KEYS = ("fix", "rewriters", "url", "labels")


class Query(Struct, frozen=True, kw_only=True, omit_defaults=True, cache_hash=True):
    """All that decides where a rule matches. Memos store it."""

    languages: tuple[str, ...] = ()
    """None for a regular expression that serves any file."""
    config: str = ""
    """ast-grep's `rule`, `constraints`, `utils` and `transform`, as JSON."""
    regex: str = ""
    files: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()
    language_globs: tuple[tuple[str, str], ...] = ()
    """Files that are in a language although their names don't say so: the glob, then the language."""

    def language_for(self, path: str) -> str | None:
        """The language in which the rule reads the file ("" for plain text), or None if it leaves it out."""
        return self.language_by_name(path) if self.admits(path) else None

    def language_by_name(self, path: str) -> str | None:
        if not self.languages:
            return ""
        named = (language for glob, language in self.language_globs if _fits((glob,), path))
        possible = [language] if (language := next(named, None)) else rule_languages_of(path)
        return next((language for language in possible if language in self.languages), None)

    def admits(self, path: str) -> bool:
        """Whether `files` and `ignores` let the rule look at the file."""
        return (not self.files or _fits(self.files, path)) and not (
            self.ignores and _fits(self.ignores, path)
        )


class Examples(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    match: tuple[str, ...] = ()
    no_match: tuple[str, ...] = ()


class Rule(Struct, frozen=True, kw_only=True):
    id: str
    query: Query
    condition: str = ""
    note: str = ""
    severity: Severity = Severity.MEDIUM
    category: str | None = None
    origin: str = ""
    """The rule's file, or `built-in`. Empty for a finding's own pattern."""
    former_ids: tuple[str, ...] = ()
    examples: Examples = Examples()
    off: bool = False

    @property
    def languages(self) -> tuple[str, ...]:
        return self.query.languages

    @property
    def name(self) -> str:
        """As a sentence calls it, after "the"."""
        return f"rule {self.id}" if self.origin else "pattern"

    def covers(self, path: str) -> bool:
        return self.query.language_for(path) is not None


@cache
def query_digest(query: Query) -> str:
    return digest(msgspec.json.encode(query).decode())


class _Glob(Struct):
    glob: str


class _Document(Struct, kw_only=True):
    id: str
    language: str | list[str] = []
    rule: dict[str, Any] | None = None
    regex: str | None = None
    constraints: dict[str, Any] | None = None
    utils: dict[str, Any] | None = None
    transform: dict[str, Any] | None = None
    files: str | list[str | _Glob] | None = None
    ignores: str | list[str | _Glob] | None = None
    condition: str | None = None
    message: str | None = None
    note: str | None = None
    severity: str | None = None
    category: str | None = None
    metadata: dict[str, Any] | None = None
    examples: Examples | None = None


def read_rule(
    raw: object,
    origin: str,
    shared_utils: Mapping[str, Mapping[str, Any]],
    language_globs: tuple[tuple[str, str], ...] = (),
) -> Rule:
    """`shared_utils` holds the utility rules of an `sgconfig.yml`, by language and id."""
    document = _document(raw)
    metadata = document.metadata or {}
    said = {key: value for key, value in metadata.items() if isinstance(value, str)}
    condition = document.condition or said.get("condition") or document.message or f"{document.id} matches"
    severity = (document.severity or "medium").strip().lower()
    # Other tools keep words of their own in `metadata`, which are no mistake.
    if severity != "off" and said.get("severity", "").lower() in tuple(Severity):
        severity = said["severity"].lower()
    return Rule(
        id=document.id,
        query=_query(document, shared_utils, language_globs),
        condition=" ".join(condition.split()),
        note=(document.note or "").strip(),
        severity=_AST_GREP_SEVERITIES.get(severity) or Severity.parse(severity),
        category=document.category or said.get("category"),
        origin=origin,
        examples=document.examples or _examples(metadata.get("examples")),
        off=severity == "off",
    )


def _examples(given: object) -> Examples:
    try:
        return msgspec.convert(given, Examples)
    except msgspec.ValidationError:
        return Examples()


def pattern_rule(pattern: str, language: str) -> Rule:
    """The rule that a `--pattern` stands for."""
    rule: dict[str, Any] = {"pattern": pattern}
    context = rule_syntax(language).call_holder
    if context and re.fullmatch(r"[\w$.]+\(.*\)", pattern.strip(), re.S):
        # On its own, a call parses as a conversion in Go and as a macro in C, and then matches nothing.
        rule = {"pattern": {"context": context % pattern, "selector": "call_expression"}}
    query = Query(languages=(language,), config=json.dumps({"rule": rule}, sort_keys=True))
    return Rule(id=f"{language} pattern {pattern}", query=query, condition=f"The code matches {pattern}")


def _document(raw: object) -> _Document:
    if not isinstance(raw, dict):
        raise FindingsError("it is no mapping.", "A rule has the keys `id`, `language` and `rule`.")
    for key in raw:
        _refuse_slip(str(key))
    try:
        document = msgspec.convert(raw, _Document)
    except msgspec.ValidationError as error:
        raise FindingsError(f"{str(error).replace('`$.', '`')}.") from None
    if not re.fullmatch(r"\S(.*\S)?", document.id):
        raise FindingsError("its `id` is empty, or has white space around it.")
    return document


def _refuse_slip(key: str) -> None:
    """ast-grep-py passes over a key that it doesn't know, and the rule then silently means something else."""
    known = (*_Document.__struct_fields__, *_AST_GREP_ONLY_KEYS)
    if key in _RULE_KEYS:
        raise FindingsError(f"`{key}` stands outside `rule`.", "Indent it under `rule:`.")
    if key not in known and (close := difflib.get_close_matches(key.lower(), known, 1, 0.75)):
        raise FindingsError(f"`{key}` is no key of a rule.", f"Did you mean `{close[0]}`?")


def _query(
    document: _Document,
    shared_utils: Mapping[str, Mapping[str, Any]],
    language_globs: tuple[tuple[str, str], ...],
) -> Query:
    names = [document.language] if isinstance(document.language, str) else document.language
    rule, regex = document.rule, document.regex
    plain = [name.lower() for name in names] in ([], ["text"], ["regex"], ["generic"])
    if plain and rule and set(rule) == {"regex"} and regex is None:
        regex = str(rule["regex"])
        rule = None
    if bool(rule) == bool(regex):
        raise FindingsError("it needs either `rule` or `regex`.")
    if rule and plain:
        raise FindingsError("it names no `language`.", "Add one, such as `language: python`.")
    languages = () if plain else tuple(sorted({rule_language_named(name) for name in names}))
    return Query(
        languages=languages,
        config=_config(document, shared_utils.get(languages[0], {})) if rule else "",
        regex=regex or "",
        files=_read_globs(document.files),
        ignores=_read_globs(document.ignores),
        language_globs=language_globs if any(name in languages for _, name in language_globs) else (),
    )


def _config(document: _Document, shared: Mapping[str, Any]) -> str:
    parts = {
        "rule": document.rule,
        "constraints": document.constraints,
        "utils": dict(document.utils or {}),
        "transform": document.transform,
    }
    while True:
        try:
            text = json.dumps({key: part for key, part in parts.items() if part}, sort_keys=True)
        except (TypeError, ValueError):
            raise FindingsError("its `rule` has a key or a value that is not text.") from None
        utils = parts["utils"] or {}
        # Only the shared utilities that it uses, so that editing another one doesn't change this rule.
        used = [name for name in shared if name not in utils and f'"matches": {json.dumps(name)}' in text]
        if not used:
            return _with_plain_names(text, utils)
        parts["utils"] = utils | {name: shared[name] for name in used}


def _with_plain_names(config: str, utils: Iterable[str]) -> str:
    """Rules for earlier releases of ast-grep name their utilities with characters that are now reserved."""
    for name in map(str, utils):
        if not re.fullmatch(r"[\w-]+", name):
            old, new = (
                json.dumps(name),
                json.dumps(f"{re.sub(r'[^A-Za-z0-9]', '_', name)}_{digest(name)[:4]}"),
            )
            config = config.replace(f'"matches": {old}', f'"matches": {new}').replace(
                f"{old}: {{", f"{new}: {{"
            )
    return config


def _read_globs(given: str | list[str | _Glob] | None) -> tuple[str, ...]:
    listed = [given] if isinstance(given, str) else given or []
    globs = tuple(
        re.sub(r"^\./", "/", expanded)
        for glob in listed
        for expanded in _expand_braces(glob if isinstance(glob, str) else glob.glob)
    )
    if globs:
        matcher(globs)
    return globs


def _expand_braces(glob: str) -> list[str]:
    expanded = [glob]
    while braces := re.search(r"\{[^{}]*\}", expanded[0]):
        if len(expanded) > 1000:
            raise FindingsError(f"the glob {glob!r} has more than 1,000 alternatives.")
        choices = braces[0][1:-1].split(",")
        expanded = [one.replace(braces[0], choice, 1) for one in expanded for choice in choices]
    return expanded


@lru_cache(maxsize=64)
def _fits(globs: tuple[str, ...], path: str) -> bool:
    """Many rules leave out the same files, and are asked about each in a row."""
    return matcher(globs)(path)
