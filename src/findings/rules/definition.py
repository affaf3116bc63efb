"""A rule, and how one is read from a YAML document."""

import difflib
import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import msgspec
from msgspec import Struct

from findings.model.errors import FindingsError
from findings.model.globs import matcher
from findings.model.ids import digest
from findings.model.vocabulary import Severity
from findings.rules.embedded import is_embedded
from findings.rules.file_globs import GlobOptions, fits, read_globs
from findings.syntax.languages import rule_language_named, rule_languages_of, rule_syntax

BUILT_IN = "built-in"
METAVARIABLE = re.compile(r"\${1,3}([A-Z_][A-Z_0-9]*)")

_AST_GREP_SEVERITIES = {
    "hint": Severity.INFO,
    "warning": Severity.MEDIUM,
    "error": Severity.HIGH,
    "off": Severity.INFO,
}
_RULE_KEYS = ("pattern", "kind", "inside", "has", "precedes", "follows", "all", "any", "not", "matches")
_AST_GREP_ONLY_KEYS = ("fix", "rewriters", "url", "labels")


class Query(Struct, frozen=True, kw_only=True, omit_defaults=True, cache_hash=True):
    """Everything that decides where a rule matches. Memos store it."""

    languages: tuple[str, ...] = ()
    """Empty for a regular expression that serves any file."""
    config: str = ""
    """ast-grep's `rule`, `constraints`, `utils` and `transform`, as JSON."""
    regex: str = ""
    files: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()
    language_globs: tuple[tuple[str, str], ...] = ()
    """Files that are in a language although their names don't say so: the glob, then the language."""

    ast_grep_globs: bool = False
    """`files` and `ignores` have ast-grep's meaning alone, because an `sgconfig.yml` names the rule."""

    def language_for(self, path: str) -> str | None:
        """The language in which the rule reads the file ("" for plain text), or None if it leaves it out."""
        return self.language_by_name(path) if self.admits(path) else None

    def language_by_name(self, path: str) -> str | None:
        """The same as `language_for`, whatever `files` and `ignores` say."""
        if not self.languages:
            return ""
        declared = [language for glob, language in self.language_globs if fits((glob,), path)]
        possible = declared[:1] or list(rule_languages_of(path))
        if self.config:
            possible += [language for language in self.languages if is_embedded(path, language)]
        return next((language for language in possible if language in self.languages), None)

    def admits(self, path: str) -> bool:
        """Whether `files` and `ignores` let the rule look at the file."""
        if self.files and not fits(self.files, path, self.ast_grep_globs):
            return False
        return not (self.ignores and fits(self.ignores, path, self.ast_grep_globs))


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
    widens: str = ""
    """Of a built-in rule: the digest of a released form of it, all of whose matches it still has."""

    @property
    def languages(self) -> tuple[str, ...]:
        return self.query.languages

    @property
    def name(self) -> str:
        """What a sentence calls the rule after "the": `rule ID`, or `pattern`."""
        return f"rule {self.id}" if self.origin else "pattern"

    @property
    def variables(self) -> tuple[str, ...]:
        """The metavariables in the condition that a match fills in. Any other `$NAME` is plain text."""
        return _variables(self.condition, self.query.config)

    def covers(self, path: str) -> bool:
        return self.query.language_for(path) is not None


@cache
def _variables(condition: str, config: str) -> tuple[str, ...]:
    names = METAVARIABLE.findall(condition)
    return tuple(name for name in names if re.search(rf'[$"]{name}(?![A-Z_0-9])', config))


@cache
def query_digest(query: Query) -> str:
    """Memos store it, and a change makes every finding of the rule be proved again.

    It leaves out `ast_grep_globs`, which format 1 lacks, so that an upgrade changes no digest.
    """
    return digest(msgspec.json.encode(msgspec.structs.replace(query, ast_grep_globs=False)).decode())


class _Document(Struct, kw_only=True):
    id: str
    language: str | list[str] = []
    rule: dict[str, Any] | None = None
    regex: str | None = None
    constraints: dict[str, Any] | None = None
    utils: dict[str, Any] | None = None
    transform: dict[str, Any] | None = None
    files: str | list[str | GlobOptions] | None = None
    ignores: str | list[str | GlobOptions] | None = None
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
    ast_grep_globs: bool = False,
) -> Rule:
    """`shared_utils` holds the utility rules of an `sgconfig.yml`, by language and id."""
    document = _document(raw)
    metadata = document.metadata or {}
    metadata_texts = {key: value for key, value in metadata.items() if isinstance(value, str)}
    condition = (
        document.condition or metadata_texts.get("condition") or document.message or f"{document.id} matches"
    )
    severity = (document.severity or "medium").strip().lower()
    # Other tools put their own severity words in `metadata`, so an unknown one there is no error.
    if severity != "off" and metadata_texts.get("severity", "").lower() in tuple(Severity):
        severity = metadata_texts["severity"].lower()
    query = _query(document, shared_utils, language_globs)
    # This refuses an invalid glob. The built-in rules have none, and the library is slow to import.
    for globs in filter(None, (query.files, query.ignores)) if origin != BUILT_IN else ():
        matcher(globs)
    return Rule(
        id=document.id,
        query=msgspec.structs.replace(query, ast_grep_globs=ast_grep_globs),
        condition=" ".join(condition.split()),
        note=(document.note or "").strip(),
        severity=_AST_GREP_SEVERITIES.get(severity) or Severity.parse(severity),
        category=document.category or metadata_texts.get("category"),
        origin=origin,
        examples=document.examples or _examples(metadata.get("examples")),
        off=severity == "off",
        widens=metadata_texts.get("widens", "") if origin == BUILT_IN else "",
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
    if context and re.fullmatch(r"[\w$.:]+\(.*\)", pattern.strip(), re.S):
        # On its own, a call parses as a conversion in Go and as a declaration in C and C++.
        rule = {"pattern": {"context": context % pattern, "selector": "call_expression"}}
    query = Query(languages=(language,), config=json.dumps({"rule": rule}, sort_keys=True))
    return Rule(id=f"{language} pattern {pattern}", query=query, condition=f"The code matches {pattern}")


def _document(raw: object) -> _Document:
    if not isinstance(raw, dict):
        raise FindingsError("it is not a YAML mapping.", "A rule has the keys `id`, `language` and `rule`.")
    for key in raw:
        _refuse_misplaced_key(str(key))
    try:
        document = msgspec.convert(raw, _Document)
    except msgspec.ValidationError as error:
        raise FindingsError(f"{str(error).replace('`$.', '`')}.") from None
    if not re.fullmatch(r"\S(.*\S)?", document.id):
        raise FindingsError("its `id` is empty, or has white space around it.")
    return document


def _refuse_misplaced_key(key: str) -> None:
    """ast-grep-py ignores a key that it doesn't know, and the rule then silently means something else."""
    known = (*_Document.__struct_fields__, *_AST_GREP_ONLY_KEYS)
    if key in _RULE_KEYS:
        raise FindingsError(f"`{key}` stands outside `rule`.", "Indent it under `rule:`.")
    if key not in known and (close := difflib.get_close_matches(key.lower(), known, 1, 0.75)):
        raise FindingsError(f"`{key}` is not a key of a rule.", f"Did you mean `{close[0]}`?")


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
        files=read_globs(document.files),
        ignores=read_globs(document.ignores),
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
            old = json.dumps(name)
            new = json.dumps(f"{re.sub(r'[^A-Za-z0-9]', '_', name)}_{digest(name)[:4]}")
            config = config.replace(f'"matches": {old}', f'"matches": {new}')
            config = config.replace(f"{old}: {{", f"{new}: {{")
    return config
