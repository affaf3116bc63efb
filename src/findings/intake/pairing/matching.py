"""Pairs a report's results with the known findings, one to one, before anything is recorded."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import islice

from findings.intake.duplicates.subject import exact_place, same_code
from findings.intake.pairing.sides import NewResult, OldResult
from findings.model.vocabulary import Verdict
from findings.proofs.scanner.messages import gist, have_one_subject, names_in
from findings.workspace.snapshot import Snapshot

Side = NewResult | OldResult

_MOST_TRIED = 200
"""How many findings are compared with one result. A minified file has thousands on one line."""
_LINES_A_BUCKET = 4
_MANIFEST = re.compile(
    r"lock\b|requirements[^/]*\.(?:txt|in)$|(?:^|/)(?:package\.json|go\.mod|pom\.xml|Gemfile|Cargo\.toml)$"
)
_SOURCE_CODE = re.compile(r"\.(?:py|[jt]sx?|go|rs|java|c|cc|cpp|h|rb|cs|kt|php)$")


class Matcher:
    """Sets `NewResult.known` and `OldResult.result` for the results that have stayed with their code."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._blobs = snapshot.tree.blobs
        source = snapshot.locator.source
        self._names = lru_cache(8)(lambda path: frozenset(names_in(source(path) or "")))

    def match(self, old: Sequence[OldResult], new: Sequence[NewResult]) -> None:
        """A finding that holds keeps its result ahead of a lost one, and that ahead of a resolved one."""
        ranks: defaultdict[int, list[OldResult]] = defaultdict(list)
        for each in sorted(old, key=_file_order):
            holds = each.finding.status.latest.verdict is Verdict.HOLDS
            ranks[2 if each.is_closed else 0 if holds else 1].append(each)
        # One package may be there in two versions, which only the words tell apart.
        about = (each for rank in (0, 1) for each in ranks[rank] if each.is_about_file and not each.memo.text)
        about_file = (each for each in new if each.entry.is_about_file)
        self._pair(about, about_file, lambda side: (side.path, side.message))
        for _, findings in sorted(ranks.items()):
            self._match_rank(findings, new)

    def _match_rank(self, old: list[OldResult], new: Sequence[NewResult]) -> None:
        placed = [each for each in old if each.anchor or each.finding.sighting is None]
        twins = [each for each in placed if each.memo.text]
        self._pair(twins, new, lambda side: (_place(side), side.message, _columns_text(side)))
        self._pair(placed, new, lambda side: (_place(side), side.message))

        about = [each for each in old if each.is_about_file]
        # A result whose file is unknown or has become unreadable can still be recognised by its words.
        self._pair(about, (each for each in new if each.entry.is_about_file), _subject)
        self._pair(old, (each for each in new if each.anchor is None), _subject)
        self._pair((each for each in about if each.finding.held is None), new, _subject)
        self._pair(about, (each for each in new if each.entry.is_about_file), _target, self._is_same_problem)

        self._pair(placed, new, _place, self._is_same_problem)
        self._pair_overlapping(placed, new, lambda old, new: old.message == new.message)
        self._pair_overlapping(placed, new, self._is_same_problem)

        homeless = [each for each in about if each.path and each.path not in self._blobs]
        self._pair(homeless, new, lambda side: side.message, _has_found_its_file)

    def _pair(
        self,
        old: Iterable[OldResult],
        new: Iterable[NewResult],
        key: Callable[[Side], Hashable],
        fits: Callable[[OldResult, NewResult], bool] = lambda old, new: True,
    ) -> None:
        """Pairs those of one rule that have the same key, in the order of the file."""
        waiting: defaultdict[Hashable, deque[OldResult]] = defaultdict(deque)
        for each in old:
            if each.result is None:
                waiting[each.rule, key(each)].append(each)
        for result in new if waiting else ():
            queue = None if result.known else waiting.get((result.rule, key(result)))
            if queue and (
                finding := next((each for each in islice(queue, _MOST_TRIED) if fits(each, result)), None)
            ):
                queue.remove(finding)
                pair(finding, result)

    def _pair_overlapping(
        self, old: list[OldResult], new: Iterable[NewResult], fits: Callable[[OldResult, NewResult], bool]
    ) -> None:
        near: defaultdict[Hashable, list[OldResult]] = defaultdict(list)
        for each in old:
            for key in _buckets(each) if each.result is None else ():
                near[key].append(each)
        for result in new if near else ():
            keys = () if result.known else _buckets(result)
            candidates = [
                each
                for key in keys
                for each in near.get(key, ())[:_MOST_TRIED]
                if each.result is None and same_code(each.anchor, result.anchor) and fits(each, result)
            ]
            if candidates:
                pair(min(candidates, key=lambda each: _distance(each, result)), result)

    def _is_same_problem(self, old: OldResult, new: NewResult) -> bool:
        """On source code a rule says one thing in changing words. About a package, the words are all."""
        is_manifest = _MANIFEST.search(new.path) and not _SOURCE_CODE.search(new.path)
        if old.message is None or not (new.entry.is_about_file or is_manifest):
            return True
        return have_one_subject(old.message, new.message, self._names(new.path), strictly=old.is_hidden)


def pair(old: OldResult, new: NewResult) -> None:
    old.result, new.known = new, old


def _file_order(old: OldResult) -> tuple[object, ...]:
    anchor, birth = old.anchor, old.finding.status.record.birth
    return (anchor.start_line, anchor.span[0]) if anchor else (0, 0), birth.order


def _place(side: Side) -> Hashable:
    return exact_place(side.anchor) or side.path


def _columns_text(side: Side) -> str:
    return side.memo.text if isinstance(side, OldResult) else side.entry.text


def _target(side: Side) -> str:
    """A jar that is still vulnerable after an upgrade has another version in its name."""
    has_file = side.anchor or (isinstance(side, OldResult) and side.finding.held)
    return side.path if has_file or not side.path.endswith((".jar", ".whl", "/METADATA")) else gist(side.path)


def _subject(side: Side) -> Hashable:
    return _target(side), gist(side.message or "")


def _has_found_its_file(old: OldResult, new: NewResult) -> bool:
    """The finding's file was renamed, or an earlier report did not say which folder it is in."""
    if old.finding.held:
        return new.entry.is_about_file and new.anchor is not None and not old.is_hidden
    return new.anchor is not None and (new.path.endswith(f"/{old.path}") or old.path.endswith(f"/{new.path}"))


def _buckets(side: Side) -> list[Hashable]:
    if (anchor := side.anchor) is None:
        return []
    first, last = anchor.start_line // _LINES_A_BUCKET, anchor.end_line // _LINES_A_BUCKET
    return [(side.rule, anchor.path, bucket) for bucket in range(first, last + 1)]


def _distance(old: OldResult, new: NewResult) -> tuple[int, int]:
    assert old.anchor and new.anchor
    return abs(old.anchor.start_line - new.anchor.start_line), abs(old.anchor.span[0] - new.anchor.span[0])
