"""The rules that apply to one version of a repository."""

import difflib
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

import msgspec

from findings.model.cache import Cache
from findings.model.errors import FindingsError
from findings.model.ids import digest
from findings.model.proof import RuleProof
from findings.model.tree import Tree
from findings.rules.definition import Rule, pattern_rule, query_digest
from findings.rules.loading import LoadedRules, load
from findings.rules.validation import fault
from findings.syntax.languages import rule_languages_of
from findings.text.decoding import well_formed


class RuleBook:
    """Nothing is read until a rule is asked for."""

    def __init__(
        self,
        tree: Tree,
        folders: Sequence[str] = (),
        aliases: Mapping[str, str] | None = None,
        disabled: Sequence[str] = (),
        cache: Cache | None = None,
    ) -> None:
        self._cache = cache
        self._tree = tree
        self._folders = folders
        self._aliases = aliases or {}
        self._disabled = disabled
        self._digests: dict[RuleProof, str] = {}

    def rules(self) -> list[Rule]:
        """The rules that are valid and enabled, sorted by id."""
        return [rule for rule in self._enabled() if not fault(rule.query)]

    def problems(self) -> list[str]:
        """Each broken rule or rule file, with its place and the cause."""
        return self._loaded.problems + [_problem(rule) for rule in self._enabled() if fault(rule.query)]

    def current_id(self, rule_id: str) -> str:
        """The id after every renaming that the aliases declare."""
        seen = set()
        while rule_id in self._aliases and rule_id not in seen:
            seen.add(rule_id)
            rule_id = self._aliases[rule_id]
        return rule_id

    def resolve(self, proof: RuleProof, path: str | None = None) -> Rule:
        """The rule that the proof names. A pattern is read in the language of `path`."""
        if proof.rule is None:
            return _for_pattern(well_formed(proof.pattern or ""), path)
        rule_id = self.current_id(proof.rule)
        if problem := self._loaded.broken.get(rule_id):
            raise FindingsError(f"The rule {rule_id} is invalid: {problem}")
        rule = self._loaded.rules.get(rule_id)
        if rule is None:
            raise FindingsError(f"There is no rule {rule_id}.", self._hint_for_unknown(rule_id))
        if self._is_disabled(rule):
            raise FindingsError(f"The rule {rule_id} is disabled.", "Enable it, or choose another proof.")
        if fault(rule.query):
            raise FindingsError(f"The rule {rule_id} is invalid: {_problem(rule)}")
        return rule

    def digest(self, proof: RuleProof) -> str:
        """Changes whenever the rule's meaning or availability does."""
        if proof not in self._digests:
            self._digests[proof] = self._digest(proof)
        return self._digests[proof]

    def _digest(self, proof: RuleProof) -> str:
        if proof.rule is None:
            return digest("pattern", proof.pattern)
        rule_id = self.current_id(proof.rule)
        rule = self._loaded.rules.get(rule_id)
        if rule is None:
            return digest("unavailable", self._loaded.broken.get(rule_id))
        # An upgrade that only widens a built-in rule must not have every finding proved again.
        return digest(rule.id, rule.widens or query_digest(rule.query), self._is_disabled(rule))

    @cached_property
    def _loaded(self) -> LoadedRules:
        loaded = load(self._tree, self._folders, self._cache)
        for former in self._aliases:
            rule = loaded.rules.get(self.current_id(former))
            if rule and rule.id != former:
                loaded.rules[rule.id] = msgspec.structs.replace(rule, former_ids=(*rule.former_ids, former))
        return loaded

    def _enabled(self) -> list[Rule]:
        return [
            rule
            for rule_id, rule in sorted(self._loaded.rules.items())
            if not self._is_disabled(rule) and self.current_id(rule_id) == rule_id
        ]

    def _is_disabled(self, rule: Rule) -> bool:
        return rule.off or any(fnmatchcase(rule.id, glob) for glob in self._disabled)

    def _hint_for_unknown(self, rule_id: str) -> str:
        if self._loaded.problems:
            return f"It may be in a file that cannot be read: {self._loaded.problems[0]}"
        if close := difflib.get_close_matches(rule_id.lower(), self._loaded.rules, 1, 0.8):
            return f"Did you mean {close[0]}? If it was renamed, declare an alias in the config."
        return "`findings rules list` shows the rules. If it was renamed, declare an alias in the config."


def _problem(rule: Rule) -> str:
    return f"{rule.origin}, rule {rule.id}: {fault(rule.query)}."


def _for_pattern(pattern: str, path: str | None) -> Rule:
    if path is None:
        raise FindingsError(
            "A pattern needs a location, because it is read in the language of the file.",
            "Give one, such as cart.py:12.",
        )
    languages = rule_languages_of(path)
    if not languages:
        raise FindingsError(f"Patterns cannot parse the language of {path}.", "Use a `regex` rule.")
    # A pattern on a `.h` file is read as C, which is the last of its languages. Stored memos rely on that.
    rule = pattern_rule(pattern, languages[-1])
    if problem := fault(rule.query):
        raise FindingsError(f"The pattern is invalid: {problem}.", "Write one whole expression or statement.")
    return rule
