"""Runs a rule on code that a finding once flagged."""

from collections.abc import Collection, Iterator

from findings.model.anchor import Anchor, Excerpt
from findings.proofs.rule.definition import Rule
from findings.proofs.rule.languages import language_of
from findings.proofs.rule.matching import Hit, Searchable

# What a method needs around it to parse, each on the method's own first line.
_HOLDERS = {
    "javascript": "class C { %s\n}",
    "typescript": "class C { %s\n}",
    "tsx": "class C { %s\n}",
    "java": "class C { %s\n}",
    "csharp": "class C { %s\n}",
    "php": "<?php class C { %s\n}",
}


def matches_sample(
    rule: Rule, anchor: Anchor, excerpt: Excerpt | None, file: str | None, texts: Collection[str] = ()
) -> bool:
    """Whether the rule matches the anchor's lines, in the `file` if history has it, else in the excerpt.

    `texts` are the checksums of what a rule matched there before. Where several matches shared the
    lines, each of them must still be found.
    """
    hits = next(filter(None, _hits(rule, anchor, excerpt, file)), [])
    return bool(hits) and (len(texts) < 2 or len(hits) >= len(texts))


def _hits(rule: Rule, anchor: Anchor, excerpt: Excerpt | None, file: str | None) -> Iterator[list[Hit]]:
    language = rule.query.language_for(anchor.path)
    if language is None:
        # The file may have been renamed into the rule's reach since.
        language = language_of(anchor.path) or ""
        language = language if language in rule.languages else "".join(rule.languages[:1])
    if file is not None:
        yield _on_lines(rule, file, language, anchor.start_line, anchor.end_line)
    elif excerpt:
        first, last = excerpt.start_line - excerpt.first_line + 1, excerpt.end_line - excerpt.first_line + 1
        for text in _readings(excerpt.text, language):
            yield _on_lines(rule, text, language, first, last)


def _readings(text: str, language: str) -> Iterator[str]:
    yield f"<?php {text}" if language == "php" and "<?" not in text else text
    if language in _HOLDERS:
        yield _HOLDERS[language] % text


def _on_lines(rule: Rule, text: str, language: str, first: int, last: int) -> list[Hit]:
    hits = Searchable(text, language).read(rule).hits
    return [hit for hit in hits if hit.start_line <= last and first <= hit.end_line]
