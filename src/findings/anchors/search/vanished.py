"""The symbols that disappeared from a file under their old names. They compete for the new symbols."""

from collections import Counter
from functools import cached_property

from findings.anchors.code.files import File
from findings.anchors.compare.clause_list import terms_of
from findings.anchors.compare.similarity import ratio
from findings.anchors.compare.word_index import WordIndex
from findings.anchors.search.budget import WorkBudget
from findings.anchors.search.shortlist import MAX_IN_FILE, contents_of
from findings.anchors.stored.outline import Outline, OutlineEntry

SAME_BODY = 4
_SAME_NAME = 2
_SAME_PARAMETERS = 1


def _claim_keys(entry: OutlineEntry) -> dict[int, tuple[int | None, ...]]:
    """For each strength of claim, from the strongest down: what two entries must share to have it."""
    body, name, parameters = entry.content, entry.name, entry.signature
    return {
        SAME_BODY + _SAME_NAME + _SAME_PARAMETERS: (body, name, parameters),
        SAME_BODY + _SAME_NAME: (body, name),
        SAME_BODY: (body,),
        _SAME_NAME + _SAME_PARAMETERS: (None, name, parameters),
        _SAME_NAME: (None, name),
    }


def claim(old: OutlineEntry, new: OutlineEntry) -> int:
    """How strongly the hashes suggest that the old symbol became the new one. 0 means not at all."""
    strength = SAME_BODY if old.content == new.content else 0
    if old.name == new.name:
        strength += _SAME_NAME + _SAME_PARAMETERS * (old.signature == new.signature)
    return strength


def symbol_similarity(old: File, before: int, new: File, after: int, budget: WorkBudget) -> float:
    """Compares two symbols, given by their positions in an old and a new file."""
    then, now = old.symbols[before], new.symbols[after]
    if then.kind is not now.kind or not 1 / 3 < (then.end - then.start) / (now.end - now.start) < 3:
        return 0.0
    passages = old.passage(then.start, then.end, False), new.passage(now.start, now.end, False)
    budget.spend(len(passages[1].words))
    return 0.99 * ratio(*map(terms_of, passages))


class VanishedSymbols:
    """Worked out once for each pair of versions of a file. `source` is the old file, if git has it."""

    def __init__(self, then: Outline, now: Outline | None, source: File | None, budget: WorkBudget) -> None:
        self._then = then
        self._now = now
        self._source = source
        self._budget = budget
        self._similar: dict[tuple[str, int], list[tuple[float, int]]] = {}

    @cached_property
    def positions(self) -> frozenset[int]:
        entries = enumerate(self._then.entries)
        return frozenset(position for position, entry in entries if entry.name and not self._survives(entry))

    def _survives(self, entry: OutlineEntry) -> bool:
        now, name = self._now, entry.full_name
        if now is None:
            return False
        is_only_one = len(now.by_name.get(name, ())) == len(self._then.by_name[name]) == 1
        return is_only_one or entry.identity in now.identities

    @cached_property
    def _claim_counts(self) -> Counter[tuple[int | None, ...]]:
        entries = (self._then.entries[position] for position in self.positions)
        return Counter(key for entry in entries for key in _claim_keys(entry).values())

    def strongest_claim(self, new: OutlineEntry, ignored: int | None) -> int:
        """The strongest claim on a new symbol by a vanished one, other than the one at `ignored`."""
        own = {}
        if ignored is not None and ignored in self.positions:
            own = _claim_keys(self._then.entries[ignored])
        for strength, key in _claim_keys(new).items():
            if self._claim_counts[key] > (own.get(strength) == key):
                return strength
        return 0

    @cached_property
    def by_content(self) -> dict[int, list[int]]:
        """The positions of the symbols whose own name is nowhere in the file any more, by their body."""
        groups: dict[int, list[int]] = {}
        for position in sorted(self.positions):
            entry = self._then.entries[position]
            if self._now is None or entry.name not in self._now.by_own_name:
                groups.setdefault(entry.content, []).append(position)
        return groups

    def best_similarity(self, file: File, position: int, strength: int, ignored: int | None) -> float:
        """How similar a new symbol is to the best vanished one whose claim on it has this strength."""
        entry = file.outline.entries[position]
        return max(
            (
                similarity
                for similarity, rival in self._similar_to(file, position)
                if rival != ignored and claim(self._then.entries[rival], entry) == strength
            ),
            default=0.0,
        )

    def _similar_to(self, file: File, position: int) -> list[tuple[float, int]]:
        source, key = self._source, (file.path, position)
        if source is None:
            return []
        if key not in self._similar:
            rivals = self._index.shortlist(contents_of(file).symbol_vocabulary(position), MAX_IN_FILE)
            self._similar[key] = [
                (symbol_similarity(source, rival, file, position, self._budget), rival) for rival in rivals
            ]
        return self._similar[key]

    @cached_property
    def _index(self) -> WordIndex[int]:
        assert self._source is not None
        positions = sorted(p for p in self.positions if p < len(self._source.symbols))
        return WordIndex(positions, contents_of(self._source).symbol_vocabulary)
