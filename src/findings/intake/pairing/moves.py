"""Pairs the results that have vanished with new ones that are the same code in another place or form."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache

from findings.intake.pairing.matching import pair
from findings.intake.pairing.sides import NewResult, OldResult
from findings.model.anchor import Anchor
from findings.proofs.scanner.changes import CodeChanges
from findings.proofs.scanner.messages import gist, package_of
from findings.workspace.snapshot import Snapshot

ALIKE = 0.6
"""The similarity of the flagged lines from which code that is connected to the old counts as the same."""
SAME = 0.95
"""The similarity from which it counts as the same anywhere."""
_MOST_PAIRS = 20_000
"""For one rule. Beyond that, a vanished result is compared only with those in its file or with its tokens."""
_MOST_TRIED = 50
_LINES_COMPARED = 3
_CHARACTERS_COMPARED = 300
_SHORTEST_COPY = 25
"""A shorter line that recurs is more likely a habit than a copy."""

Score = tuple[float, ...]


class Moves:
    def __init__(self, snapshot: Snapshot, is_looked_for: Callable[[OldResult], bool]) -> None:
        """`is_looked_for` tells whether the report would have had the finding's result in its old place."""
        self._locator = snapshot.locator
        self._changes = CodeChanges(snapshot)
        self._is_looked_for = is_looked_for
        self._lines = cache(self._read_lines)

    def match(self, old: Sequence[OldResult], new: Sequence[NewResult]) -> None:
        """The best pairs are made first. A further result that fits a finding names it as its origin."""
        unmatched: defaultdict[Hashable, list[NewResult]] = defaultdict(list)
        for result in new:
            if result.known is None and result.anchor and not package_of(result.message):
                unmatched[result.rule].append(result)
        known: defaultdict[Hashable, list[OldResult]] = defaultdict(list)
        for each in old:
            if each.rule in unmatched and each.finding.held:
                known[each.rule].append(each)
        for rule, findings in known.items():
            self._match_rule(findings, unmatched[rule])

    def _match_rule(self, old: list[OldResult], new: list[NewResult]) -> None:
        disturbed = [each for each in old if not each.is_closed and _is_disturbed(each)]
        vanished = Counter(area for each in disturbed if each.result is None for area in _areas(each))
        appeared = Counter(area for each in new for area in _areas(each))
        scored = []
        for finding, result in _candidates(disturbed, new):
            in_symbol, in_file = (
                finding.result is None and vanished[then] == appeared[now] == 1
                for then, now in zip(_areas(finding), _areas(result), strict=True)
            )
            if score := self._score(finding, result, is_only_pair=in_symbol, is_only_in_file=in_file):
                scored.append((score, finding, result))
        scored.sort(key=lambda each: each[0], reverse=True)
        for _, finding, result in scored:
            if finding.result is None and result.known is None:
                pair(finding, result)
        for _, finding, result in scored:
            if result.known is None and result.origin is None:
                result.origin = finding.finding.id
        self._match_copies(old, [each for each in new if each.known is None and each.origin is None])

    def _score(
        self, old: OldResult, new: NewResult, *, is_only_pair: bool, is_only_in_file: bool
    ) -> Score | None:
        """None if the result is not the finding's.

        The flags tell whether nothing else of the rule has vanished or appeared in their symbols, and files.
        """
        from rapidfuzz.distance import Indel

        then, now = old.finding.held, new.anchor
        assert then and now
        similarity = Indel.normalized_similarity(self._lines(then), self._lines(now))
        has_same_words = old.message == new.message
        has_same_gist = gist(old.message or "") == gist(new.message)
        in_same_symbol = now.symbol is not None and _symbol(old) == _symbol(new)
        is_connected = in_same_symbol or self._leads_to(old, now)
        if (
            in_same_symbol
            and is_only_pair
            and has_same_gist
            and self._is_heading(then)
            and self._is_heading(now)
        ):
            # A result about a whole function stays with it, although the search may end on an overload.
            fits = True
        elif old.result is None and old.anchor and old.anchor.flagged == then.flagged:
            # Its code seems to be still there. Only a look-alike can have misled the search.
            fits = self._is_looked_for(old) and has_same_words and then.flagged == now.flagged
            fits = fits and (is_connected or (similarity >= SAME and not old.is_hidden))
        elif is_connected:
            is_rewritten = in_same_symbol and not old.anchor and has_same_gist
            is_clear = is_only_pair or then.flagged == now.flagged or not old.is_hidden
            fits = similarity >= ALIKE or (is_rewritten and is_clear)
        elif is_only_in_file and has_same_words and not old.is_hidden and self._took_its_place(old, now):
            fits = True
        else:
            fits = similarity >= SAME and has_same_words and (not old.is_hidden or _is_same_code(then, now))
        if not fits or (old.is_about_file and not has_same_words):
            return None
        return (
            in_same_symbol,
            has_same_words,
            similarity,
            then.path == now.path,
            -abs(then.start_line - now.start_line),
        )

    def _is_heading(self, anchor: Anchor) -> bool:
        """Whether the flagged lines name the symbol that holds them, as its first line does."""
        return (anchor.symbol or "").rpartition(".")[2] in re.findall(r"\w+", self._lines(anchor))

    def _took_its_place(self, old: OldResult, now: Anchor) -> bool:
        """Whether the finding's symbol is gone, and a new one of the same file has the flagged tokens."""
        then = old.finding.held
        if old.finding.seen or not (then and then.symbol and now.symbol):
            return False
        if (then.path, then.flagged) != (now.path, now.flagged):
            return False
        before = self._changes.data(then)
        return before is not None and now.symbol.rpartition(".")[2].encode() not in before

    def _leads_to(self, old: OldResult, now: Anchor) -> bool:
        """Whether the search for the code ended there, or its old symbol has begun to call that one."""
        finding = old.finding
        for place in finding.sighting.candidates if finding.sighting else ():
            if (
                place.path == now.path
                and place.start_line <= now.end_line
                and now.start_line <= place.end_line
            ):
                return True
        if not (now.symbol and finding.held and finding.seen):
            return False
        parts = now.symbol.split(".")
        name = parts[-2] if len(parts) > 1 and parts[-1] in ("__init__", "constructor") else parts[-1]
        before, after = (self._locator.excerpt(each) for each in (finding.held, finding.seen))
        mention = re.compile(rf"\b{re.escape(name)}\b")
        return bool(before and after and len(mention.findall(after.text)) > len(mention.findall(before.text)))

    def _match_copies(self, old: list[OldResult], new: list[NewResult]) -> None:
        """A copy of deleted code brings its finding back. A copy of living code names it as its origin."""
        by_tokens: defaultdict[str, list[OldResult]] = defaultdict(list)
        for each in old if new else ():
            if anchor := _last_code(each):
                by_tokens[anchor.flagged].append(each)
        for result in new:
            assert result.anchor
            for each in by_tokens.get(result.anchor.flagged, ())[:_MOST_TRIED]:
                then = _last_code(each)
                assert then
                if each.is_closed and each.result is None and not each.finding.seen:
                    if _is_same_code(then, result.anchor):
                        pair(each, result)
                        break
                elif each.result and result.origin is None and self._is_copy(then, result.anchor):
                    result.origin = each.finding.id

    def _is_copy(self, original: Anchor, other: Anchor) -> bool:
        if _is_same_code(original, other):
            return True
        lines = self._lines(other)
        return len(lines) >= _SHORTEST_COPY and lines == self._lines(original)

    def _read_lines(self, anchor: Anchor) -> str:
        """The first flagged lines, without their layout."""
        lines = self._changes.lines(anchor)[:_LINES_COMPARED]
        return " ".join(" ".join(lines).split())[:_CHARACTERS_COMPARED] or anchor.flagged


def _last_code(old: OldResult) -> Anchor | None:
    return old.result.anchor if old.result else old.finding.held


def _is_same_code(one: Anchor, other: Anchor) -> bool:
    """The same whole symbol or file. A single statement could be anybody's."""
    return one.fingerprint == other.fingerprint and (one.symbol is not None or one.blob == other.blob)


def _is_disturbed(old: OldResult) -> bool:
    then, now = old.finding.held, old.anchor
    if then is None or now is None:
        return True
    has_left = (then.path, then.symbol) != (now.path, now.symbol)
    return then.fingerprint != now.fingerprint or (old.result is None and (has_left or then.blob != now.blob))


def _symbol(side: OldResult | NewResult) -> Hashable:
    """For a finding: the symbol that held its code, under the name that it has today."""
    anchor = side.anchor if isinstance(side, NewResult) else side.finding.seen or side.finding.held
    return anchor and (anchor.path, anchor.symbol)


def _areas(side: OldResult | NewResult) -> tuple[Hashable, Hashable]:
    return _symbol(side), side.path


def _candidates(old: list[OldResult], new: list[NewResult]) -> Iterator[tuple[OldResult, NewResult]]:
    if len(old) * len(new) <= _MOST_PAIRS:
        yield from ((finding, result) for finding in old for result in new)
        return
    near: defaultdict[Hashable, list[NewResult]] = defaultdict(list)
    for result in new:
        assert result.anchor
        for key in (_symbol(result), result.anchor.flagged, result.path):
            near[key].append(result)
    for finding in old:
        assert finding.finding.held
        keys = _symbol(finding), finding.finding.held.flagged, finding.path
        results = dict.fromkeys(result for key in keys for result in near.get(key, ())[:_MOST_TRIED])
        yield from ((finding, result) for result in results)
