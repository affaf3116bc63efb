"""Runs a rule on code that a finding once flagged."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from findings.model.anchor import Anchor, Excerpt
from findings.rules.definition import Query, Rule
from findings.rules.matching import Hit, Searchable
from findings.rules.validation import fault
from findings.syntax.languages import rule_syntax


class Sample(Struct, frozen=True):
    anchor: Anchor
    file: str | None
    """The whole file, where history has it."""
    excerpt: Excerpt | None
    former: Query | None
    """The rule as it was when it flagged the code."""
    texts: frozenset[str]
    """The checksums of what it matched."""

    def is_matched_by(self, rule: Rule) -> bool | None:
        """None when too little of the code is left to tell: not even the former rule matches it."""
        former = replace(rule, query=self.former) if self.former and not fault(self.former) else None
        before = {hit.text for hit in self._hits(former)} if former else set()
        # Other matches on the same lines must not pass for the finding's own.
        neighbours = before - self.texts if before & self.texts else set()
        hits = [hit for hit in self._hits(rule) if hit.text not in neighbours]
        if hits and len(hits) >= len(self.texts):
            return True
        return False if self.file is not None or before else None

    def _hits(self, rule: Rule) -> list[Hit]:
        language = self._language(rule)
        for text, first, last in self._readings(language):
            hits = Searchable(text, language).read(rule).hits
            if found := [hit for hit in hits if hit.start_line <= last and first <= hit.end_line]:
                return found
        return []

    def _language(self, rule: Rule) -> str:
        # The file may since have been renamed into the rule's reach.
        return rule.query.language_by_name(self.anchor.path) or "".join(rule.languages[:1])

    def _readings(self, language: str) -> Iterator[tuple[str, int, int]]:
        """Texts that hold the code, each with its first and last line there."""
        if self.file is not None:
            yield self.file, self.anchor.start_line, self.anchor.end_line
        elif excerpt := self.excerpt:
            lines = excerpt.start_line - excerpt.first_line + 1, excerpt.end_line - excerpt.first_line + 1
            yield from ((text, *lines) for text in standalone_forms(excerpt.text, language))


def standalone_forms(code: str, language: str) -> Iterator[str]:
    """The ways in which a function or a method may parse without its file. The lines keep their numbers."""
    syntax = rule_syntax(language)
    yield code if code.startswith(syntax.file_start.strip()) else syntax.file_start + code
    if syntax.method_holder:
        yield syntax.method_holder % code
