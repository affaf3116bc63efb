"""What made the old code match, and whether that lives on in the new code.

An ingredient is a part of the old match without which the rule does not match: `eval` in `eval(text)`, or
`shell` and `True` in `run(command, shell=True)`. It is found by experiment, so every rule has them. An
ingredient lives on if the new code has it, or has anything that could take its place in the old match.
"""

import json
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING

from findings.proofs.code_text import WORD, Range, Token, words
from findings.proofs.rule.account.old_match import Edit, OldMatch
from findings.proofs.rule.account.remains import Remains
from findings.proofs.rule.account.slots import (
    LITERAL,
    is_known,
    member_after,
    new_option,
    unknown_receiver,
    values_in_place_of,
)
from findings.proofs.rule.files import node_range
from findings.proofs.rule.reach import ReachedCode
from findings.rules.definition import Query
from findings.rules.matching import squeezed
from findings.syntax.languages import rule_syntax
from findings.text.printable import one_line
from findings.text.secrets import mask

if TYPE_CHECKING:
    from ast_grep_py import SgNode

PLACEHOLDER = "zqz"
"""A name that no rule is about."""
QUALIFIERS = (".", "?.", "::", "->")
_QUALIFIED = re.compile(r"(?:\.|->|[\w>]::)\s*\Z")
"""What stands before a member. A `::` with nothing before it only names the global scope."""
_MAX_STAND_INS = 400
_KEY = re.compile(r"""["'][\w.-]+["']""")
"""A name in quotes by which a value is looked up, as in `environ["PASSWORD"]`. It is not the value."""
_LONGEST_QUOTE = 40
_SHORTEST_PART = 2
_VARIABLE_PART = re.compile(r"""^\w*["'`]+|["'`]+$|[$#]?\{[^{}]*\}|\$\w+|%\w""")
_ESCAPE = re.compile(r"\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}")
_OPPOSITES = {"==": "!=", "!=": "==", "===": "!==", "!==": "==="}
_SAME_VALUE = {"true": "1", "false": "0"}
_PUNCTUATION = frozenset({*"()[]{},;:=", *QUALIFIERS, ":=", "=>", "new", "await", "as"})
"""Tokens that the same code can be written without."""


class Ingredient(ABC):
    def __init__(self, old: OldMatch, extent: Range) -> None:
        self.old = old
        self.extent = extent
        self.text = old.source.text[slice(*extent)]

    @property
    @abstractmethod
    def name(self) -> str:
        """For a sentence. It quotes the code only where the rule does, because code can hold secrets."""

    @abstractmethod
    def found_in(self, remains: Remains) -> ReachedCode | None:
        """Where it lives on."""

    def whereabouts(self, remains: Remains) -> str | None:
        """A clause that says how it lives on, or may. None if it is gone."""
        piece = self.found_in(remains)
        return f"{self.name} is in {piece.where}" if piece else None

    def _first_stand_in(self, candidates: dict[str, ReachedCode]) -> ReachedCode | None:
        """With too many to try, one of them may well fit."""
        if len(candidates) > _MAX_STAND_INS:
            return next(iter(candidates.values()))
        fits = self.old.survives([self._edits(text) for text in candidates])
        return next((piece for piece, fit in zip(candidates.values(), fits, strict=True) if fit), None)

    def _edits(self, text: str) -> list[Edit]:
        return [(self.extent, text)]

    @property
    def value(self) -> Range:
        """The literal that it is, or that it stands in."""
        return self.extent

    def _is_overwritten(self, remains: Remains) -> bool:
        """Whether a harmless literal has taken its place, as in `shell=False`."""
        values = list(map(_unescaped, values_in_place_of(self.old, self.value, remains)))
        own = self.text.lower()
        is_same = any(
            own in value.lower() or value == _SAME_VALUE.get(own) or _is_same(value, own) for value in values
        )
        if is_same or not values or not all(map(LITERAL.fullmatch, values)):
            return False
        return not any(self.old.survives([[(self.value, value)] for value in values]))


class Word(Ingredient):
    """A name, a keyword, a number, or a word inside a string."""

    def __init__(self, old: OldMatch, extent: Range, token: Token) -> None:
        super().__init__(old, extent)
        self.token = token

    @property
    def name(self) -> str:
        return f"`{self.text}`" if self.is_in_rule else "the flagged text"

    @property
    def value(self) -> Range:
        return self.token.start, self.token.end

    def whereabouts(self, remains: Remains) -> str | None:
        if found := super().whereabouts(remains):
            return found
        unknown = None
        if LITERAL.fullmatch(self.token.text) and not self.old.builder(self.token):
            values = values_in_place_of(self.old, self.value, remains)
            unknown = next((value for value in values if not is_known(value, remains)), None)
        elif self.old.lexicon.commands and self.old.source.text.endswith("-", 0, self.extent[0]):
            unknown = new_option(self.old, remains)
        elif member := member_after(self.old, self.extent):
            unknown = unknown_receiver(member, remains)
        if unknown is None:
            return None
        quoted = one_line(mask(unknown), _LONGEST_QUOTE)
        return f"`{quoted}` has taken the place of {self.name}, and may be the same"

    @property
    def is_in_match(self) -> bool:
        return self.old.extent[0] <= self.extent[0] < self.old.extent[1]

    @property
    def is_in_rule(self) -> bool:
        return self.text.lower() in rule_words(self.old.rule.query)

    def found_in(self, remains: Remains) -> ReachedCode | None:
        if self._is_overwritten(remains):
            return None
        own = self.text.lower()
        is_boolean = own in _SAME_VALUE
        ignores_case = (
            is_boolean or self.token.is_string or rule_syntax(self.old.source.language).ignores_case
        )
        others: dict[str, ReachedCode] = {}
        for piece, token in remains.tokens:
            if self.token.is_string or not token.is_prose:
                for word in words(_unescaped(token.text) if token.is_string else token.text):
                    if _is_same(word, self.text) or (
                        word.lower() == own and (token.is_string or ignores_case)
                    ):
                        return piece
                    if word == _SAME_VALUE.get(own) and remains.follows(piece, token, ("=", ":")):
                        return piece
                    if self._could_stand_in(word):
                        others.setdefault(word, piece)
        return (
            self._first_stand_in(others)
            or self._without_qualifier(remains)
            or self._in_two_halves(remains)
            or remains.renamed(self.text)
        )

    def _in_two_halves(self, remains: Remains) -> ReachedCode | None:
        """A macro or a lookup can put `strcpy` together from `str` and `cpy`."""
        found = {
            word: piece for piece, token in remains.tokens if not token.is_prose for word in words(token.text)
        }
        for cut in range(_SHORTEST_PART, len(self.text) - _SHORTEST_PART + 1):
            if self.text[:cut] in found and self.text[cut:] in found:
                return found[self.text[cut:]]
        return None

    def _could_stand_in(self, word: str) -> bool:
        """Trying every word would be slow. A rule that spells out the old word spells out its equals too."""
        lowered = word.lower()
        is_named = any(len(one) > 1 and one in lowered for one in rule_words(self.old.rule.query))
        return is_named or not self.is_in_rule or (word[0].isdigit() and self.text[0].isdigit())

    def _edits(self, text: str) -> list[Edit]:
        return self.old.replacing(self.text, text)

    def _without_qualifier(self, remains: Remains) -> ReachedCode | None:
        """`os` lives on in a bare `system(...)`, which a wildcard import can supply."""
        member = member_after(self.old, self.extent)
        if member is None or any(piece.symbol and piece.name == member for piece, _ in remains.tokens):
            return None
        for piece, token in remains.tokens:
            if token.text == member and not _QUALIFIED.search(
                piece.file.text, max(token.start - 40, 0), token.start
            ):
                return piece
        return None


class Operator(Ingredient):
    """An operator or a keyword of the matched expression itself, such as `==` or `assert`."""

    @property
    def name(self) -> str:
        return f"`{self.text}`"

    def found_in(self, remains: Remains) -> ReachedCode | None:
        forms = {self.text} if self.text.endswith("=") else {self.text, f"{self.text}="}
        found = (piece for piece, token in remains.tokens if forms.intersection(_spellings(token)))
        return next(found, None) or self._turned_round(remains)

    def _turned_round(self, remains: Remains) -> ReachedCode | None:
        """The same comparison with the opposite sign, as when the branches of an `if` change places."""
        opposite = _OPPOSITES.get(self.text)
        if opposite is None or self.old.node is None:
            return None
        texts = ((piece.file.text[start:end], piece) for piece, (start, end) in remains.nodes)
        return self._first_stand_in(
            {text.replace(opposite, self.text): piece for text, piece in texts if opposite in text}
        )

    def _edits(self, text: str) -> list[Edit]:
        return [(self.old.extent, text)]


class Form(Ingredient):
    """A part that matters for its form and not for any word: a string with a variable, an empty block."""

    def __init__(self, old: OldMatch, extent: Range, kind: str) -> None:
        super().__init__(old, extent)
        self.kind = kind

    @property
    def name(self) -> str:
        return f"the flagged {self.kind.replace('_', ' ')}"

    @cached_property
    def fixed_parts(self) -> list[str]:
        """If it is a string that is built from variables: the text between those, which any builder needs."""
        found = (one for one in self.old.tokens if self.extent[0] <= one.start < self.extent[1])
        strings = [one.text for one in found if one.is_string and self.old.builder(one)]
        parts = (part.strip() for text in strings for part in _VARIABLE_PART.split(text))
        return [part for part in parts if len(part) >= _SHORTEST_PART and self.extent != self.old.extent]

    def found_in(self, remains: Remains) -> ReachedCode | None:
        if self._is_overwritten(remains):
            return None
        for piece, token in remains.tokens:
            if token.is_string and any(part in token.text for part in self.fixed_parts):
                return piece
        own = squeezed(self.text)
        candidates: dict[str, ReachedCode] = {}
        for piece, (start, end) in remains.nodes if self.old.node else remains.token_ranges:
            text = piece.file.text[start:end]
            if squeezed(text) == own:
                return piece
            if not (_KEY.fullmatch(text) and piece.file.text[start - 1 : start] in ("[", "(")):
                candidates.setdefault(text, piece)
        # Where there is no code, nothing can stand for a value but the value itself.
        has_code = self.old.node or (self.old.language and self.old.language.flow)
        return self._first_stand_in(candidates) if has_code else None


def ingredients_of(old: OldMatch, before: str, after: str) -> Iterator[Ingredient]:
    """The cheapest to find come first. `before` and `after` are the old symbol and the new one."""
    named = rule_words(old.rule.query)
    vanished = {word for word in set(words(before)) - set(words(after)) if word.lower() in named}
    candidates = _words_in(old, vanished)
    found: list[Ingredient] = []
    for is_in_rule in (True, False):
        batch = [word for word in candidates if word.is_in_rule is is_in_rule]
        results = old.survives([old.replacing(word.text, PLACEHOLDER) for word in batch])
        essential = [word for word, result in zip(batch, results, strict=True) if result is False]
        found += essential
        yield from (word for word in _without_builders(essential) if not _is_tag(word, essential))
    if old.node:
        parts = [*_operators(old, old.node), *_forms(old, old.node.named_children(), found)]
    else:
        parts = list(_parts_of_text(old, found))
    yield from parts
    # A rule that reads the node's text, as one for a bare `except:` does, is about the form of all of it.
    is_about_text = old.node and "regex" in json.loads(old.rule.query.config)["rule"]
    if not found and not any(isinstance(part, Form) or not is_about_text for part in parts):
        yield Form(old, old.extent, old.node.kind() if old.node else "text")


def _words_in(old: OldMatch, vanished: set[str]) -> list[Word]:
    """The words of the match, and those of `vanished` around it. Each comes once."""
    text = old.source.text
    keywords = (
        {node_range(child) for child in old.node.children() if not child.is_named()} if old.node else ()
    )
    found: dict[str, Word] = {}
    around: dict[str, Word] = {}
    for token in (one for one in old.tokens if (one.start, one.end) not in keywords):
        for word in WORD.finditer(text, token.start, token.end):
            is_inside = word.start() < old.extent[1] and old.extent[0] < word.end()
            is_string_prefix = word.start() == token.start and text.startswith(("'", '"'), word.end())
            if (is_inside or word[0] in vanished) and word[0] not in _PUNCTUATION and not is_string_prefix:
                (found if is_inside else around).setdefault(word[0], Word(old, word.span(), token))
    return list((around | found).values())


def _without_builders(essential: Sequence[Word]) -> Iterator[Word]:
    """Leaves out `Sprintf` in `Sprintf("SELECT %s", key)`: a string can be put together in any other way."""
    built = [
        extent for word in essential if word.token.is_string and (extent := word.old.builder(word.token))
    ]
    for word in essential:
        if word.token.is_string or not any(start <= word.extent[0] < end for start, end in built):
            yield word


def _is_tag(word: Word, essential: Sequence[Word]) -> bool:
    """`div` in `<div onclick=…>`, if the attribute is an ingredient too: any element can carry that."""
    return word.old.is_element and word.extent[0] == word.old.extent[0] + 1 and len(essential) > 1


def _operators(old: OldMatch, node: "SgNode") -> Iterator[Operator]:
    for child in () if old.is_element else node.children():
        text = child.text()
        is_named = text in old.rule.query.config.replace("\\", "")
        if not child.is_named() and text and text not in _PUNCTUATION and is_named:
            yield Operator(old, node_range(child))


def _forms(old: OldMatch, nodes: list["SgNode"], found: list[Ingredient]) -> Iterator[Form]:
    """The largest parts that hold no other ingredient, and that the rule cannot do without."""
    deeper, tried = [], []
    for node in nodes:
        start, end = node_range(node)
        has_ingredient = any(start <= one.extent[0] < end for one in found)
        if WORD.fullmatch(node.text()):
            continue  # It has been tried as a word.
        if _is_block(node):
            tried.append((node, [((end - 1, end), f"\n{PLACEHOLDER}();\n}}")]))
        elif not has_ingredient and node.text()[:1] != "(" and "comment" not in node.kind():
            tried.append((node, [((start, end), PLACEHOLDER)]))
        elif "string" not in node.kind():
            deeper += node.named_children()
    for (node, _), result in zip(tried, old.survives([edits for _, edits in tried]), strict=True):
        if result is False:
            yield Form(old, node_range(node), node.kind())
        elif result is None or _is_block(node):
            deeper += node.named_children()
    if deeper:
        yield from _forms(old, deeper, found)


def _parts_of_text(old: OldMatch, found: list[Ingredient]) -> Iterator[Ingredient]:
    """The tokens that a regular expression cannot do without, although it names no word in them."""
    tokens = [
        token
        for token in old.tokens
        if token.start < old.extent[1] and old.extent[0] < token.end and token.text not in _PUNCTUATION
        if not any(token.start <= one.extent[0] < token.end for one in found)
    ]
    for token, result in zip(
        tokens, old.survives([[((one.start, one.end), "")] for one in tokens]), strict=True
    ):
        if not result:
            extent = token.start, token.end
            yield Form(old, extent, "value") if words(token.text) else Operator(old, extent)


def _is_same(word: str, other: str) -> bool:
    """Whether the word is the other, its built-in twin, the same in wide letters, or the same number."""
    if word in (other, f"_{other}", f"__builtin_{other}"):
        return True
    if not word.isascii() and unicodedata.normalize("NFKC", word) == other:
        return True
    return not _numbers(word).isdisjoint(_numbers(other))


def _unescaped(string: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[0][2:], 16)), string)


def _numbers(word: str) -> set[int]:
    """The values that it may have: a leading zero means base 8 in some languages."""
    values = set()
    for base in (0, 8 if word.startswith("0") else 10) if word[:1].isdigit() else ():
        with suppress(ValueError):
            values.add(int(word.rstrip("uUlL"), base))
    return values


def _is_block(node: "SgNode") -> bool:
    return re.search("block|body|compound", node.kind()) is not None and node.text().endswith("}")


def _spellings(token: Token) -> list[str]:
    """A string may hold code that runs."""
    is_code = token.is_string and not token.is_prose
    return re.findall(r"\w+|[^\w\s]+", token.text) if is_code else [token.text]


@cache
def rule_words(query: Query) -> frozenset[str]:
    """The words of the rule's patterns and regular expressions, in lower case."""
    texts = [query.regex, *_matching_texts(json.loads(query.config or "{}"))]
    return frozenset(word for text in texts for word in words(re.sub(r"\\.|\$+[A-Z_]+\b", " ", text).lower()))


def _matching_texts(part: object, key: str = "") -> Iterator[str]:
    if isinstance(part, dict):
        yield from (text for key, value in part.items() for text in _matching_texts(value, key))
    elif isinstance(part, list):
        yield from (text for item in part for text in _matching_texts(item))
    elif isinstance(part, str) and key in ("pattern", "context", "regex"):
        yield part
