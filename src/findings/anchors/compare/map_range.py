"""Maps a flagged range from one version of some code to another."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from findings.anchors.compare.align_blocks import BlockPairs
from findings.anchors.compare.align_clauses import Alignment, pair_tokens
from findings.anchors.compare.clause_list import ClauseList, clauses_of
from findings.anchors.compare.expressions import moved_expression, value_of
from findings.anchors.compare.masked import unmasked
from findings.anchors.compare.place_clause import ClausePlacer
from findings.anchors.compare.similarity import occurrences, ratio, terms, with_new_names
from findings.syntax.clauses import Passage, Span
from findings.syntax.punctuation import MARKS
from findings.text.secrets import MASK

_MAX_COMPANY = 3
"""How many clauses on each side of a range are counted as having moved with it."""
_KEPT = 0.4
"""The least similarity at which an edited range still counts as the flagged code."""
_SAME_VALUE = 0.8
"""The least similarity of a clause that has the old condition or value, unchanged."""
_REWRITTEN = 0.25
"""The least similarity for a statement that is alone between the same neighbours as before."""


class MappedRange(Struct, frozen=True):
    """Where a range went, as a span of the new tokens."""

    span: Span
    similarity: float
    """Of the new tokens to the flagged ones. Only the same tokens give 1."""
    in_place: bool = False
    """The range is a block that kept its header or its body, whatever became of the other."""


class VersionPair:
    """Two aligned versions of a symbol, or of a part of a file. All the findings in them share it."""

    def __init__(self, old: Passage, new: Passage, renamed: Mapping[str, str] | None = None) -> None:
        self.old = old
        self.new = new
        words = unmasked(clauses_of(old), clauses_of(new)) if MASK in old.text else old.words
        if renamed:
            words = [renamed.get(word, word) for word in words]
        self.words = with_new_names(words, new.words)
        """The old tokens, with the new names of whatever was renamed."""
        before = clauses_of(old) if self.words is old.words else ClauseList(self.words, old.clauses)
        self.clauses = Alignment(before, clauses_of(new))
        self._placer = ClausePlacer(old, new, self.clauses)

    @property
    def blocks(self) -> BlockPairs:
        return self._placer.blocks

    def map(self, span: Span) -> MappedRange | None:
        """Where a span of the old tokens went. None if it is not in the new version."""
        flagged = self.clauses.old.across(*span)
        if not flagged:
            return self._map_punctuation(span)
        first, last = self.old.clauses[flagged[0]]
        head = flagged[0]
        if len(flagged) > 1 and self.words[first : last + 1] == ["else", "if"]:
            head += 1
        if (parts := self._flagged_branches(span, head)) is not None:
            return self._map_block(span, head, parts)
        mapped = self._map_clauses(span, flagged)
        if mapped and mapped.similarity >= _SAME_VALUE:
            return mapped
        return self._map_expression(span, flagged) or mapped

    def company(self, old: Span, new: Span) -> int:
        """Counts the terms in the unbroken run of equal clauses around a range and its new place.

        A clause that is repeated there, such as Go's `if err != nil`, is an idiom and counts for nothing.
        """
        clauses = self.clauses
        olds, news = clauses.old.across(*old), clauses.new.across(*new)
        if not olds or not news or not clauses.are_equal(olds[0], news[0]):
            return 0
        count = sum(len(clauses.old.terms[clause]) for clause in olds) - len(terms(self.words[slice(*old)]))
        for then, now, step in ((olds[0], news[0], -1), (olds[-1], news[-1], 1)):
            for distance in range(1, _MAX_COMPANY + 1):
                if not clauses.are_equal(then + step * distance, now + step * distance):
                    break
                if len(clauses.new.by_key[clauses.new.keys[now + step * distance]]) == 1:
                    count += len(clauses.old.terms[then + step * distance])
        return count

    def _rated(self, old: Span, new: Span, in_place: bool = False) -> MappedRange:
        new = self.new.tokens.trimmed(*new)
        before, after = self.words[slice(*old)], self.new.words[slice(*new)]
        if self.old.words[slice(*old)] == after:
            return MappedRange(new, 1.0, in_place)
        return MappedRange(new, 0.99 * ratio(terms(before), terms(after)), in_place)

    def _map_punctuation(self, span: Span) -> MappedRange | None:
        """Maps a range without a clause, such as a lone brace, by its distance from the next clause."""
        earlier = self.clauses.old.across(0, span[0])
        for clause, edge in ((len(earlier) - 1, 1), (len(earlier), 0)):
            if clause in self.clauses.pairs:
                shift = self.new.clauses[self.clauses.pairs[clause]][edge] - self.old.clauses[clause][edge]
                moved = span[0] + shift, span[1] + shift
                if moved[0] >= 0 and self.new.words[slice(*moved)] == self.words[slice(*span)]:
                    return MappedRange(moved, 1.0)
        return None

    def _flagged_branches(self, span: Span, head: int) -> int | None:
        """If the range is one compound statement: how many of its branches are flagged, or 0 for all."""
        first = self.old.clauses[head][0]
        if first < span[0] or not self.old.opens_block(first):
            return None
        ends = self.old.statement_ends(first)
        for count, end in reversed(list(enumerate(ends, 1))):
            end = self.old.tokens.trimmed(first, end)[1]
            # A range of whole lines may take in the `else {` that shares a line with its last brace.
            if end <= span[1] and not any(self.old.starts_line(i) for i in range(end, span[1])):
                return 0 if count == len(ends) and self.blocks.old.by_head[head].kind != "handler" else count
        return None

    def _map_block(self, span: Span, head: int, parts: int) -> MappedRange | None:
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
        old, new = self.blocks.old.by_head[head], self.blocks.new.by_head[partner]
        in_place = self.clauses.similarity(head, partner) >= 0.7 or old.body == new.body
        mapped = self._rated(span, (first, last), in_place)
        if len(ends) > 1 and end == self.old.statement_ends(start)[0]:
            # The statement has gained a branch, which should not count against the flagged one.
            first_branch = 0.95 * ratio(old.header + old.body, new.header + new.body)
            return replace(mapped, similarity=max(mapped.similarity, first_branch))
        return mapped

    def _map_clauses(self, span: Span, flagged: range) -> MappedRange | None:
        """Maps a range that is not a block: a line, a part of a line, or several statements."""
        pairs = {old: new for old in flagged if (new := self._placer.partner(old)) is not None}
        least = _KEPT
        if not pairs and flagged[0] in self.clauses.replaced:
            pairs, least = {flagged[0]: self.clauses.replaced[flagged[0]]}, _REWRITTEN
        parts = [
            part
            for old, new in self._largest_group(pairs, flagged)
            if (part := self._map_part(span, old, new))
        ]
        if not parts:
            return None
        first, last = min(part[0] for part in parts), max(part[1] for part in parts)
        mapped = self._rated(span, self._with_edges(span, flagged, (first, last)))
        if mapped.similarity >= least:
            return mapped
        start, end = self.old.clauses[flagged[0]]
        is_one_clause = len(flagged) == 1 and span[0] <= start and end <= span[1]
        return mapped if is_one_clause and self._placer.kept_its_role(flagged[0], pairs[flagged[0]]) else None

    def _largest_group(self, pairs: dict[int, int], flagged: range) -> list[tuple[int, int]]:
        """The flagged clauses may have been split up. Returns the largest group that stayed together."""
        groups: list[list[tuple[int, int]]] = []
        for old, new in sorted(pairs.items(), key=lambda pair: pair[1]):
            between = range(groups[-1][-1][1] + 1, new) if groups else range(0)
            foreign = sum(self.clauses.origins.get(clause, flagged[0]) not in flagged for clause in between)
            if not groups or foreign > 1 + len(flagged) // 4 or len(between) > 20 + 2 * len(flagged):
                groups.append([])
            groups[-1].append((old, new))
        old_terms = self.clauses.old.terms
        return max(groups, key=lambda group: sum(len(old_terms[old]) + 1 for old, _ in group), default=[])

    def _map_part(self, span: Span, old: int, new: int) -> Span | None:
        """Where the flagged part of one clause is in its partner."""
        before, after = self.old.clauses[old], self.new.clauses[new]
        first, last = max(span[0], before[0]), min(span[1], before[1])
        if (first, last) == before:
            return after
        part = self.words[first:last]
        then = occurrences(part, self.words[slice(*before)])
        now = occurrences(part, self.new.words[slice(*after)])
        if len(then) == len(now):
            start = after[0] + now[then.index(first - before[0])]
            return start, start + len(part)
        tokens = pair_tokens(self.words, before, self.new.words, after)
        kept = [index for index in range(first, last) if index in tokens]
        # Tokens that replaced the range's edges belong to it, up to the nearest token that stayed.
        low = after[0] if first == before[0] else None
        if first - 1 in tokens:
            low = tokens[first - 1] + 1
        high = tokens.get(last, after[1] if last == before[1] else None)
        if not terms([self.words[index] for index in kept]):
            return (low, high) if low is not None and high is not None and low < high else None
        start, end = min(tokens[index] for index in kept), max(tokens[index] for index in kept) + 1
        if kept[0] != first and low is not None and 0 < start - low <= len(part):
            start = low
        if kept[-1] != last - 1 and high is not None and 0 < high - end <= len(part):
            end = high
        return start, end

    def _with_edges(self, span: Span, flagged: range, mapped: Span) -> Span:
        """Extends a mapped range to its rewritten first or last clause, and to its flagged punctuation."""
        first, last = mapped
        replaced, words = self.clauses.replaced, self.new.words
        start, end = self.old.clauses[flagged[0]][0], self.old.clauses[flagged[-1]][1]
        if len(flagged) > 1 and start >= span[0] and flagged[0] in replaced:
            first = min(first, self.new.clauses[replaced[flagged[0]]][0])
        if len(flagged) > 1 and end <= span[1] and flagged[-1] in replaced:
            last = max(last, self.new.clauses[replaced[flagged[-1]]][1])
        for word in reversed(self.words[span[0] : start]):
            if first > 0 and words[first - 1] == word and word not in MARKS:
                first -= 1
        for word in self.words[end : span[1]]:
            if last < len(words) and words[last] == word:
                last += 1
        return first, last

    def _map_expression(self, span: Span, flagged: range) -> MappedRange | None:
        """Maps a flagged expression, or the value in a flagged clause, that moved to another clause."""
        if moved := moved_expression(self.clauses, span):
            return self._rated(span, moved)
        first, last = self.old.clauses[flagged[0]]
        if len(flagged) > 1 or first < span[0] or span[1] < last:
            return None
        value = value_of(self.words, (first, last))
        moved = moved_expression(self.clauses, value) if value else None
        if moved is None:
            return None
        around = self.clauses.new.across(*moved)
        mapped = self._rated(span, (self.new.clauses[around[0]][0], self.new.clauses[around[-1]][1]))
        return replace(mapped, similarity=max(mapped.similarity, _SAME_VALUE))
