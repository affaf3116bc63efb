"""The match as it held, and experiments on it: would the rule still match with one part replaced?"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, takewhile
from typing import TYPE_CHECKING

from findings.proofs.code_text import Range, Token, tokens_of
from findings.proofs.rule.diff import CodeDiff
from findings.proofs.rule.files import node_range
from findings.rules.definition import Rule
from findings.rules.matching import Searchable, checksum
from findings.rules.samples import standalone_forms
from findings.syntax.languages import BY_NAME, language_of, rule_syntax
from findings.syntax.source import lexicon_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Edit = tuple[Range, str]
INTERPOLATION = re.compile(
    r"""(?:^|["'][\s+\\]+)[a-zA-Z]?[fF$][a-zA-Z@]?["'].*\{|["`<].*(?:\$[{(a-zA-Z_]|#\{)""", re.DOTALL
)
_FORMAT_FIELD = re.compile(r"%[sdvq(]|\{\w*\}")
_SHORT_SYMBOL = 3_000
_LONGEST_BATCHED = 20_000


class OldMatch:
    def __init__(
        self, rule: Rule, path: str, source: Searchable, extent: Range, node: "SgNode | None"
    ) -> None:
        self.rule = rule
        self.source = source
        self.language = language_of(path)
        self.lexicon = lexicon_of(path)
        self.extent = extent
        self.node = node
        """None for a regular expression's match."""
        self.text = source.text[slice(*extent)]

    @cached_property
    def _all_tokens(self) -> list[Token]:
        return tokens_of(self.source.text, (0, len(self.source.text)), self.lexicon)

    @property
    def is_element(self) -> bool:
        return self.node is not None and self.node.kind().startswith("jsx_") and self.text.startswith("<")

    @cached_property
    def is_in_comment(self) -> bool:
        """Whether the match starts or ends in a comment, so that the rule is about comments."""
        edges = self.extent[0], self.extent[1] - 1
        return any(
            one.is_comment and one.start <= edge < one.end for one in self._all_tokens for edge in edges
        )

    @cached_property
    def tokens(self) -> list[Token]:
        """Of the whole old text."""
        return [token for token in self._all_tokens if self.is_in_comment or not token.is_comment]

    def builder(self, string: Token) -> Range | None:
        """The expression in the match that joins the string with variables, if there is one."""
        if INTERPOLATION.search(string.text):
            return string.start, string.end
        around: list[SgNode] = []
        node = self.node
        while node := next(
            (child for child in (node.named_children() if node else ()) if _holds(child, string)), None
        ):
            around.insert(0, node)
        around = [one for one in around if node_range(one) != (string.start, string.end)]
        if sums := list(takewhile(lambda one: re.search("binary|additive|concatenat", one.kind()), around)):
            return node_range(sums[-1])
        calls = (one for one in around if re.search(r"(?:call|invocation)(?:_expression)?$", one.kind()))
        call = next(calls, None) if _FORMAT_FIELD.search(string.text) else None
        return node_range(call) if call else None

    def replacing(self, word: str, other: str) -> list[Edit]:
        """Every occurrence is replaced, so that a variable which the rule names twice stays one variable."""
        pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        return [(found.span(), other) for found in pattern.finditer(self.source.text)]

    def survives(self, experiments: Sequence[Sequence[Edit]]) -> list[bool | None]:
        """For each list of edits, whether the rule matches here after them. None if they break the syntax."""
        edited = [self._edited(edits) for edits in experiments]
        results: list[bool | None] = [None if self._is_broken(one) else False for one, _ in edited]
        open_ones = [
            index
            for index, (one, _) in enumerate(edited)
            if results[index] is False and (self.node is None or one.may_match(self.rule.query))
        ]
        matched = self._matched_at([edited[index] for index in open_ones])
        for index, result in zip(open_ones, matched, strict=True):
            results[index] = result
        return results

    def _edited(self, edits: Sequence[Edit]) -> tuple[Searchable, int]:
        """The text, and where the match would start in it."""
        text, start = self.source.text, self.extent[0]
        for (first, last), new in sorted(edits, reverse=True):
            text = text[:first] + new + text[last:]
            if last <= self.extent[0]:
                start += len(new) - (last - first)
            elif first < self.extent[0]:
                start += min(len(new), self.extent[0] - first) - (self.extent[0] - first)
        return Searchable(text, self.source.language), start

    def _is_broken(self, edited: Searchable) -> bool:
        return self.node is not None and _errors(edited) > self._own_errors

    @cached_property
    def _own_errors(self) -> int:
        return _errors(self.source)

    def _matched_at(self, edited: list[tuple[Searchable, int]]) -> list[bool]:
        """ast-grep compiles the rule for each search, which takes longer than parsing a function.

        So the texts are searched as one, with the unedited text last to show that joining them does no harm.
        """
        if len(edited) > 2 and self._can_be_joined:
            opening = rule_syntax(self.source.language).file_start
            copies = [*edited, (self.source, self.extent[0])]
            texts = [one.text.removeprefix(opening) + "\n" for one, _ in copies]
            found = self._starts(Searchable(opening + "".join(texts), self.source.language))
            offsets = accumulate(map(len, texts), initial=0)
            results = [offset + start in found for offset, (_, start) in zip(offsets, copies, strict=False)]
            if results.pop():
                return results
        return [start in self._starts(one) for one, start in edited]

    @property
    def _can_be_joined(self) -> bool:
        is_code = self.node is not None and not BY_NAME[self.source.language].is_data
        return is_code and not self._own_errors and len(self.source.text) < _LONGEST_BATCHED

    def _starts(self, source: Searchable) -> set[int]:
        return {extent[0] for extent, _ in found_in(source, self.rule)}


def found_in(source: Searchable, rule: Rule) -> list[tuple[Range, "SgNode | None"]]:
    """The rule's matches, each with its node unless the rule is a regular expression."""
    if not rule.query.regex:
        return [(node_range(node), node) for node in source.nodes(rule.query)]
    try:
        return [(span, None) for span in source.spans(rule.query)]
    except (TimeoutError, MemoryError):
        return []


def old_matches(rule: Rule, diff: CodeDiff, checksums: frozenset[str]) -> list[OldMatch]:
    """The finding's matches in the smallest old text that has them. Empty if too little is on record."""
    fallback: list[OldMatch] = []
    for source, first, last in _old_texts(rule, diff):
        text = source.text
        found = {
            extent: OldMatch(rule, diff.file.path_for_syntax, source, extent, node)
            for extent, node in found_in(source, rule)
            if text.count("\n", 0, extent[0]) < last and first <= text.count("\n", 0, extent[1]) + 1
        }
        # A changed rule, or a masked secret, gives the same match another checksum.
        own = [one for one in found.values() if checksum(one.text) in checksums] or list(found.values())
        if len(own) >= len(checksums) and (rule.query.regex or not source.trouble):
            return own
        fallback = max(fallback, own, key=len)
    return fallback


def _old_texts(rule: Rule, diff: CodeDiff) -> Iterator[tuple[Searchable, int, int]]:
    """Texts that hold the flagged code, each with that code's first and last line in it."""
    held, language = diff.held, diff.language
    forms = standalone_forms(textwrap.dedent(diff.held_lines), language)
    texts = [(text, 1, text.count("\n") + 1) for text in forms]
    if excerpt := diff.held_excerpt:
        lines = excerpt.start_line - excerpt.first_line + 1, excerpt.end_line - excerpt.first_line + 1
        forms = iter([excerpt.text]) if rule.query.regex else standalone_forms(excerpt.text, language)
        whole_symbol = [(text, *lines) for text in forms]
        # The symbol shows the code as it really stood, but each experiment parses all of it.
        texts = [*whole_symbol, *texts] if len(excerpt.text) < _SHORT_SYMBOL else [*texts, *whole_symbol]
    yield from ((Searchable(text, language), first, last) for text, first, last in texts)
    if (whole := diff.held_file) is not None:
        yield Searchable.of_file(held.path, whole, language), held.start_line, held.end_line


def _holds(node: "SgNode", token: Token) -> bool:
    start, end = node_range(node)
    return start <= token.start and token.end <= end


def _errors(source: Searchable) -> int:
    return len(source.root.find_all(kind="ERROR")) if source.root else 1
