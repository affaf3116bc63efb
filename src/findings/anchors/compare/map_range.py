"""Carries a flagged range from one version of some code into another."""

from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from findings.anchors.compare.align_blocks import BlockPairs
from findings.anchors.compare.align_clauses import Alignment, Side, pair_tokens
from findings.anchors.compare.similarity import occurrences, ratio, terms, with_new_names
from findings.syntax.clauses import Passage, Span
from findings.syntax.punctuation import MARKS

_KEPT = 0.4
"""The least likeness of an edited range to what it was."""
_REWRITTEN = 0.25
"""The same, for a statement that still stands between the same neighbours."""


class Image(Struct, frozen=True):
    """Where a range went, as a span of the new tokens."""

    span: Span
    likeness: float
    """Of the new tokens to the flagged ones; 1 when they are the same."""
    in_place: bool = False
    """The range is a block that kept its header or its body, whatever became of the other."""


class VersionPair:
    """Two versions of a symbol, or of a stretch of a file. It serves every finding in them."""

    def __init__(self, old: Passage, new: Passage, renamed: Mapping[str, str] | None = None) -> None:
        self.old = old
        self.new = new
        self.words = with_new_names(
            [renamed.get(word, word) for word in old.words] if renamed else old.words, new.words
        )
        self.clauses = Alignment(Side(self.words, old.clauses), Side(new.words, new.clauses))

    @cached_property
    def blocks(self) -> BlockPairs:
        return BlockPairs(self.old, self.new, self.clauses)

    def image(self, span: Span) -> Image | None:
        flagged = self.clauses.old.across(*span)
        if not flagged:
            return self._punctuation(span)
        first, last = self.old.clauses[flagged[0]]
        head = flagged[0] + (len(flagged) > 1 and self.words[first : last + 1] == ["else", "if"])
        if (parts := self._block_parts(span, head)) is not None:
            return self._block(span, head, parts)
        return self._run(span, flagged) or self._relocated(span)

    def _judged(self, old: Span, new: Span, in_place: bool = False) -> Image:
        new = self.new.tokens.trimmed(*new)
        before, after = self.words[slice(*old)], self.new.words[slice(*new)]
        if self.old.words[slice(*old)] == after:
            return Image(new, 1.0, in_place)
        return Image(new, 0.99 * ratio(terms(before), terms(after)), in_place)

    def _punctuation(self, span: Span) -> Image | None:
        """A range such as a lone brace keeps its distance from a clause beside it."""
        earlier = self.clauses.old.across(0, span[0])
        for clause, edge in ((len(earlier) - 1, 1), (len(earlier), 0)):
            if clause in self.clauses.pairs:
                shift = self.new.clauses[self.clauses.pairs[clause]][edge] - self.old.clauses[clause][edge]
                moved = span[0] + shift, span[1] + shift
                if moved[0] >= 0 and self.new.words[slice(*moved)] == self.words[slice(*span)]:
                    return Image(moved, 1.0)
        return None

    def _block_parts(self, span: Span, head: int) -> int | None:
        """If the range is one compound statement: how many of its parts are flagged, or 0 for all."""
        first = self.old.clauses[head][0]
        if first < span[0] or not self.old.opens_block(first):
            return None
        ends = self.old.statement_ends(first)
        for count, end in reversed(list(enumerate(ends, 1))):
            end = self.old.tokens.trimmed(first, end)[1]
            # A range of whole lines may take in the `else {` that shares a line with its last brace.
            if end <= span[1] and not any(self.old.starts_line(i) for i in range(end, span[1])):
                return 0 if count == len(ends) and self.blocks.old[head].kind != "handler" else count
        return None

    def _block(self, span: Span, head: int, parts: int) -> Image | None:
        partner = self.blocks.pairs.get(head)
        if partner is None:
            return None
        first = self.new.clauses[partner][0]
        ends = self.new.statement_ends(first)
        last = ends[min(parts, len(ends)) - 1]
        # What was flagged around the statement, such as the `} else` before an `if`, stays flagged.
        start = self.old.clauses[head][0]
        end = self.old.statement_ends(start)[parts - 1]
        before, after = self.words[span[0] : start], self.words[end : span[1]]
        if before and self.new.words[first - len(before) : first] == before:
            first -= len(before)
        if after and self.new.words[last : last + len(after)] == after:
            last += len(after)
        old, new = self.blocks.old[head], self.blocks.new[partner]
        image = self._judged(
            span, (first, last), self.clauses.likeness(head, partner) >= 0.7 or old.body == new.body
        )
        own_part = 0.95 * ratio(old.header + old.body, new.header + new.body)
        return (
            replace(image, likeness=max(image.likeness, own_part))
            if len(ends) > 1 and end == self.old.statement_ends(start)[0]
            else image
        )

    def _partner(self, clause: int) -> int | None:
        """A header goes where its block went, since its body tells twins apart."""
        partner = self.clauses.pairs.get(clause)
        if not self.old.opens_block(self.old.clauses[clause][0]):
            return partner
        if clause in self.blocks.pairs:
            return self.blocks.pairs[clause]
        return None if partner in self.blocks.pairs.values() else partner

    @staticmethod
    def _weight(side: Side, clause: int) -> int:
        return len(side.terms[clause]) + 1

    def _run(self, span: Span, flagged: range) -> Image | None:
        """Any other range: a line, a part of one, or several statements."""
        pairs = {old: new for old in flagged if (new := self._partner(old)) is not None}
        least = _KEPT
        if not pairs and flagged[0] in self.clauses.replaced:
            pairs, least = {flagged[0]: self.clauses.replaced[flagged[0]]}, _REWRITTEN
        parts = [part for old, new in self._together(pairs, flagged) if (part := self._part(span, old, new))]
        if not parts:
            return None
        first, last = min(part[0] for part in parts), max(part[1] for part in parts)
        image = self._judged(span, self._with_edges(span, flagged, (first, last)))
        return image if image.likeness >= least else None

    def _together(self, pairs: dict[int, int], flagged: range) -> list[tuple[int, int]]:
        """The heaviest group of pairs that other old code does not part."""
        groups: list[list[tuple[int, int]]] = []
        for old, new in sorted(pairs.items(), key=lambda pair: pair[1]):
            between = range(groups[-1][-1][1] + 1, new) if groups else range(0)
            foreign = sum(self.clauses.origins.get(clause, flagged[0]) not in flagged for clause in between)
            if not groups or foreign > 1 + len(flagged) // 4 or len(between) > 20 + 2 * len(flagged):
                groups.append([])
            groups[-1].append((old, new))
        return max(
            groups, key=lambda group: sum(self._weight(self.clauses.old, old) for old, _ in group), default=[]
        )

    def _part(self, span: Span, old: int, new: int) -> Span | None:
        """Where the flagged part of one clause is in its partner."""
        before, after = self.old.clauses[old], self.new.clauses[new]
        first, last = max(span[0], before[0]), min(span[1], before[1])
        if (first, last) == before:
            return after
        part = self.words[first:last]
        then, now = (
            occurrences(part, self.words[slice(*before)]),
            occurrences(part, self.new.words[slice(*after)]),
        )
        if len(then) == len(now):
            start = after[0] + now[then.index(first - before[0])]
            return start, start + len(part)
        tokens = pair_tokens(self.words, before, self.new.words, after)
        kept = [index for index in range(first, last) if index in tokens]
        # What took the place of the range's edges belongs to it, up to the next token that stayed.
        low = tokens[first - 1] + 1 if first - 1 in tokens else after[0] if first == before[0] else None
        high = tokens[last] if last in tokens else after[1] if last == before[1] else None
        if not terms([self.words[index] for index in kept]):
            return (low, high) if low is not None and high is not None and low < high else None
        start, end = min(tokens[index] for index in kept), max(tokens[index] for index in kept) + 1
        if kept[0] != first and low is not None and 0 < start - low <= len(part):
            start = low
        if kept[-1] != last - 1 and high is not None and 0 < high - end <= len(part):
            end = high
        return start, end

    def _with_edges(self, span: Span, flagged: range, image: Span) -> Span:
        """Adds the braces and semicolons that were flagged beside the clauses, and rewritten edge clauses."""
        first, last = image
        replaced, words = self.clauses.replaced, self.new.words
        start, end = self.old.clauses[flagged[0]][0], self.old.clauses[flagged[-1]][1]
        if len(flagged) > 1 and start >= span[0] and flagged[0] in replaced:
            first = min(first, self.new.clauses[replaced[flagged[0]]][0])
        if len(flagged) > 1 and end <= span[1] and flagged[-1] in replaced:
            last = max(last, self.new.clauses[replaced[flagged[-1]]][1])
        for word in reversed(self.words[span[0] : start]):
            first -= first > 0 and words[first - 1] == word and word not in MARKS
        for word in self.words[end : span[1]]:
            last += last < len(words) and words[last] == word
        return first, last

    def _relocated(self, span: Span) -> Image | None:
        """The very same tokens in a clause that is new or edited, as when an expression gets a variable."""
        part = self.words[slice(*span)]
        if len(terms(part)) < 2:
            return None
        then, now = occurrences(part, self.words), occurrences(part, self.new.words)
        fresh = [start for start in now if not self._was_there(start, len(part))]
        if len(fresh) != 1 or len(now) < len(then):
            return None
        return self._judged(span, (fresh[0], fresh[0] + len(part)))

    def _was_there(self, start: int, length: int) -> bool:
        clause = self.clauses.new.across(start, start + length)[0]
        origin = self.clauses.origins.get(clause)
        if origin is None:
            return False
        first = self.old.clauses[origin][0]
        nearby = self.words[first : self.old.clauses[origin][1] + length - 1]
        return bool(occurrences(self.new.words[start : start + length], nearby))
