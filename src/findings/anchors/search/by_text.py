"""Finds code that has no name, or a window on a long symbol, by its own tokens and its neighbours'."""

from collections import Counter

from msgspec.structs import replace

from findings.anchors.code.files import File
from findings.anchors.code.old_code import OldCode
from findings.anchors.compare.clause_list import ClauseList, clauses_of, occurrences_in
from findings.anchors.compare.map_range import VersionPair
from findings.anchors.compare.similarity import Terms, terms
from findings.anchors.search.budget import WorkBudget
from findings.anchors.search.result import Found, describe_tokens
from findings.syntax.clauses import Passage, Span

_COMMON = 200
"""A clause that occurs more often than this says nothing about where the code is."""
_SLACK = 12
"""How many clauses are compared on either side of the place where the old text seems to be."""
_LONG_SCOPE = 120
"""In a scope with more clauses, single words are used to narrow the search too."""
_SMALL_ENOUGH = 20_000
"""With no hint of a place, two passages are still aligned if they have fewer pairs of clauses than this."""


def find_by_text(old: OldCode, file: File, start: int, end: int, budget: WorkBudget) -> Found | None:
    """Looks for the flagged range between two offsets of a file."""
    scope = file.passage(start, end, old.code.comments)
    found = _find_stored_text(old, file, scope, budget)
    return _extend_to_end(old, found, scope) if found and old.code.cut_lines else found


def _extend_to_end(old: OldCode, found: Found, scope: Passage) -> Found:
    """Only the start of a very long range is stored. It ends with its statement, or keeps its length."""
    file, tokens = found.file, scope.tokens
    first_clause = next((first for first, _ in old.passage.clauses if first >= old.span[0]), 0)
    is_one_statement = old.passage.statement_ends(first_clause)[-1] >= old.span[1]
    if is_one_statement:
        start = tokens.span(found.start, found.end)[0]
        first = next((first for first, _ in scope.clauses if first >= start), start)
        end = tokens.ends[scope.statement_ends(first)[-1] - 1]
    else:
        length = old.anchor.end_line - old.anchor.start_line
        line = min(file.line_of(found.start) + length, file.line_count)
        end = min(file.range_of(line, line)[1], tokens.ends[-1])
    return replace(found, end=max(end, found.start + 1))


def _find_stored_text(old: OldCode, file: File, scope: Passage, budget: WorkBudget) -> Found | None:
    stored, span = old.with_neighbours
    first, last = old.tokens.trimmed(0, len(old.tokens))
    lead = old.span[0] - first  # The stored tokens before the flagged range.
    copies = occurrences_in(old.tokens.words[first:last], scope)
    budget.spend(len(copies))
    nth, count = (0, 1) if old.code.kind else old.context.copy

    def in_copy(start: int) -> Found:
        return _found(file, scope, (start + lead, start + lead + span[1] - span[0]), 1.0)

    if len(copies) == count == 1 and not old.context.repeats:
        return in_copy(copies[0])
    regions = _likely_regions(clauses_of(stored), clauses_of(scope))
    if len(regions) > 1 and len(copies) == count > nth:
        return in_copy(copies[nth])
    if len(regions) != 1:
        return None
    region = scope if regions[0] == (0, len(scope.words)) else scope.part(*regions[0])
    budget.spend_on_alignment(stored, region)
    mapped = VersionPair(stored, region).map(span)
    if mapped is None:
        return None
    then, now, length = span[0] - lead, mapped.span[0] - lead, last - first
    if len(copies) < count and regions[0][0] + now in copies:
        # One of several equal copies was deleted. Only its neighbours can show that it was another one.
        old_sides = _terms_beside(stored, (then, then + length))
        new_sides = _terms_beside(region, (now, now + length))
        if old_sides[0] != new_sides[0] and old_sides[1] != new_sides[1]:
            return None
    return _found(file, region, mapped.span, mapped.similarity)


def _terms_beside(passage: Passage, span: Span) -> tuple[Terms, Terms]:
    """The six terms before a span, and the six after it."""
    words = passage.words
    return terms(words[max(span[0] - 30, 0) : span[0]])[-6:], terms(words[span[1] : span[1] + 30])[:6]


def _found(file: File, passage: Passage, span: Span, similarity: float) -> Found:
    start, end = passage.tokens.starts[span[0]], passage.tokens.ends[span[1] - 1]
    how = describe_tokens(similarity)
    if similarity == 1:
        return Found(file, start, end, how)
    return Found(file, start, end, f"{how} among the same neighbours", 0.5 + 0.45 * similarity)


def _likely_regions(old: ClauseList, new: ClauseList) -> list[Span]:
    """The span of new tokens in which the most old clauses occur together. Several spans mean a tie."""
    everything = [(0, len(new.words))]
    reach = len(old.clauses) + _SLACK
    if len(new.clauses) <= 2 * reach:
        return everything
    votes = _votes(old, [new.by_key.get(key, []) for key in old.keys])
    if not votes and len(new.clauses) > _LONG_SCOPE:
        # Every clause was edited, but each may have kept its rarest word.
        rarest = [_places_of_rarest_word(old.words_of(clause), new) for clause in range(len(old.clauses))]
        votes = _votes(old, rarest)
    if not votes:
        return everything if len(old.clauses) * len(new.clauses) < _SMALL_ENOUGH else []
    # Inserted and deleted clauses spread the votes for one place over offsets that lie close together.
    totals = {offset: votes[offset] + sum(votes.get(offset + d, 0) for d in range(-4, 5)) for offset in votes}
    most = max(totals.values())
    regions: list[Span] = []
    previous = None
    for offset in sorted(offset for offset, total in totals.items() if total == most):
        if previous is None or offset - previous > _SLACK:
            clauses = new.clauses[max(offset - _SLACK, 0) : offset + reach]
            regions.append((clauses[0][0], min(clauses[-1][1] + 2, len(new.words))))
        previous = offset
    return regions


def _places_of_rarest_word(words: list[str], new: ClauseList) -> list[int]:
    return min((new.by_word[word] for word in words if word in new.by_word), key=len, default=[])


def _votes(old: ClauseList, places_of_clauses: list[list[int]]) -> Counter[int]:
    """Each old clause votes for the offsets of its places. A longer or rarer clause has more weight."""
    votes: Counter[int] = Counter()
    for clause, places in enumerate(places_of_clauses):
        if 0 < len(places) <= _COMMON:
            weight = 1000 * min(len(old.terms[clause]), 8) // len(places)
            votes.update({place - clause: weight for place in places})
    return votes
