"""`recall`, the second level of memory: a ranked search over findings, dismissals, notes and facts."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from findings.actions.remember.search_results import SearchResult, finding_results, note_result
from findings.intake.validate import checked_agent
from findings.memory.entries import fresh_index
from findings.memory.ranking import Scored, WordQuery
from findings.model.errors import FindingsError
from findings.model.memory import NOISE, Filters, IndexEntry, Kind, Tier, project_of
from findings.model.status import FindingStatus
from findings.model.time import parse_moment, stamp
from findings.model.vocabulary import UNKNOWN_AGENT, State
from findings.query.select import last_path, path_filter
from findings.store.search_index import Index
from findings.store.search_log import LoggedSearch, Searches
from findings.text.decoding import well_formed
from findings.text.storable import storable
from findings.workspace.workspace import Workspace

DEFAULT_LIMIT = 10
ENOUGH = 3
"""With fewer results above the threshold, the memory has no more to give."""
L3 = "The memory has no more on this. Go to L3: read the code, and what else is outside the store."

_WEAKEST = 0.5
"""The share of the threshold that a result needs to be shown at all."""
_MOST_RESULTS = 1_000_000
_LOGGED_QUERY = 2000
_LARGEST_CHUNK = 2000


class Recall(Struct, frozen=True, kw_only=True):
    results: list[SearchResult]
    mode: str
    """`words`, `semantic`, or `recent` without a query."""
    threshold: float
    above_threshold: int
    next_page: int | None
    hint: str | None
    """Points to L3 when fewer than three results pass the threshold."""


class _Asked(Struct, frozen=True):
    query: str
    filters: Filters
    limit: int
    agent: str | None


class _Hit(Struct, frozen=True):
    score: float
    entry: IndexEntry
    status: FindingStatus | None


def recall(
    ws: Workspace,
    query: str | None = None,
    *,
    kinds: Sequence[Kind] = (),
    tiers: Sequence[Tier] = (),
    by: Sequence[str] = (),
    tags: Sequence[str] = (),
    paths: Sequence[str] = (),
    since: str | None = None,
    include_noise: bool = False,
    limit: int = DEFAULT_LIMIT,
    page: int = 1,
    threshold: float | None = None,
    semantic: bool | None = None,
    agent: str | None = None,
) -> Recall:
    """Searches the memory; without a query, it gives the most recent records.

    `agent` is the caller, and `by` selects by who recorded. Where fewer than three results pass the
    threshold, near misses fill those places, marked `weak`.
    """
    started = time.perf_counter()
    query = well_formed(query or "").strip()
    threshold = ws.config.recall.threshold if threshold is None else threshold
    _check(limit, page, threshold)
    filters = Filters(
        kinds=tuple(map(Kind.parse, kinds)),
        tiers=tuple(map(Tier.parse, tiers)),
        agents=tuple(map(checked_agent, by)),
        tags=tuple(map(storable, tags)),
        paths=tuple(well_formed(ws.path(each)) for each in paths),
        since=stamp(parse_moment(since, ws.now)) if since else None,
        include_noise=include_noise,
    )
    if NOISE.intersection(filters.kinds) and not (filters.admits_cold or filters.tiers):
        ws.warn("Prompts and hook events are cold by default, and are found only with --include-noise.")
    mode, ranked = _ranked(ws, fresh_index(ws.store), query, filters, threshold * _WEAKEST, semantic)
    end = page * limit
    passing, weak = _take(
        _visible(ws, ranked, filters.kinds, paths, end + 1), threshold, max(end + 1, ENOUGH)
    )
    enough = len(passing) >= ENOUGH or not query
    shown = (passing + weak)[end - limit : end] if enough or page == 1 else []
    results = _results(ws, shown, threshold)
    answer = Recall(
        results=results,
        mode=mode,
        threshold=threshold,
        above_threshold=sum(not result.weak for result in results) if query else 0,
        next_page=page + 1 if enough and len(passing) > end else None,
        hint=None if enough else L3,
    )
    # Counted from the first page, so that a page past the end does not count as a miss.
    passed = min(len(passing), end) if query else 0
    _log(ws, _Asked(query, filters, limit, agent), answer, passed, time.perf_counter() - started)
    return answer


def look_up(
    ws: Workspace, query: str | None, *, kinds: Sequence[Kind] = (), paths: Sequence[str] = (), limit: int
) -> list[SearchResult]:
    """A search by words for the program's own use. It gives all near misses too, and leaves no telemetry.

    `paths` start at the root of the repository.
    """
    threshold, filters = ws.config.recall.threshold, Filters(kinds=tuple(kinds), paths=tuple(paths))
    least = threshold * _WEAKEST
    _, ranked = _ranked(ws, fresh_index(ws.store), (query or "").strip(), filters, least, semantic=False)
    hits = _visible(ws, ranked, kinds, [str(ws.repo.root / path) for path in paths], limit)
    return _results(ws, list(islice(hits, limit)), threshold)


def _check(limit: int, page: int, threshold: float) -> None:
    if limit < 1 or page < 1 or limit * page > _MOST_RESULTS:
        raise FindingsError(
            f"There is no page {page} of {limit} results.",
            f"--page and --limit must be at least 1, and their product at most {_MOST_RESULTS:,}.",
        )
    if not 0 <= threshold <= 1:
        raise FindingsError(f"--threshold must be between 0 and 1, got {threshold}.")


def _ranked(
    ws: Workspace, index: Index, query: str, filters: Filters, least: float, semantic: bool | None
) -> tuple[str, Iterator[Scored]]:
    if not query:
        return "recent", ((1.0, entry) for entry in index.recent(filters))
    if semantic or (semantic is None and ws.config.recall.semantic):
        try:
            return "semantic", _by_meaning(ws, index, query, filters, least)
        except FindingsError as error:
            if semantic:
                raise
            # The config is shared, and a colleague without the model should still get an answer.
            ws.warn(f"{error} Searching by words instead.")
    return "words", WordQuery(index, query, filters).ranked(least)


def _by_meaning(ws: Workspace, index: Index, query: str, filters: Filters, least: float) -> Iterator[Scored]:
    try:
        from findings.memory import embedding, semantic
    except ImportError as error:
        raise FindingsError(
            f"Semantic search needs the extra `semantic` ({error}).",
            "In a clone of findings, run `pip install '.[semantic]'`.",
        ) from None
    embedder = embedding.load(ws.config.recall.model, ws.repo.root)
    return semantic.ranked(index, embedder, query, filters, least, partial(ws.progress, "Embedding"))


def _visible(
    ws: Workspace, ranked: Iterator[Scored], kinds: Sequence[Kind], paths: Sequence[str], size: int
) -> Iterator[_Hit]:
    """The entries that belong to this checkout and fit the filters that the index cannot apply."""
    fits = path_filter(ws, paths) if paths else None
    while chunk := list(islice(ranked, size)):
        ids = {entry.id for _, entry in chunk if entry.kind is Kind.FINDING}
        statuses = ws.snapshot.findings.statuses(ids) if ids else {}
        for score, entry in chunk:
            hit = _Hit(round(score, 4), entry, statuses.get(entry.id))
            is_in_checkout = hit.status is not None or entry.id not in ids
            if is_in_checkout and _fits(ws, hit, kinds, fits):
                yield hit
        size = min(2 * size, _LARGEST_CHUNK)


def _fits(ws: Workspace, hit: _Hit, kinds: Sequence[Kind], fits: Callable[[str], bool] | None) -> bool:
    if hit.status is None:
        return fits is None or any(fits(path) for path, _ in hit.entry.files)
    kind = Kind.DISMISSAL if hit.status.state(ws.snapshot.today) is State.DISMISSED else Kind.FINDING
    path = last_path(hit.status)
    return (not kinds or kind in kinds) and (fits is None or (path is not None and fits(path)))


def _take(hits: Iterator[_Hit], threshold: float, wanted: int) -> tuple[list[_Hit], list[_Hit]]:
    """Up to `wanted` hits that pass the threshold, and enough weak ones to make three results."""
    passing: list[_Hit] = []
    weak: list[_Hit] = []
    for hit in hits:
        if hit.score < threshold and len(passing) + len(weak) >= ENOUGH:
            break
        (passing if hit.score >= threshold else weak).append(hit)
        if len(passing) == wanted:
            break
    return passing, weak


def _results(ws: Workspace, hits: Sequence[_Hit], threshold: float) -> list[SearchResult]:
    statuses = [hit.status for hit in hits if hit.status]
    findings = {result.id: result for result in finding_results(ws.snapshot, statuses)} if statuses else {}
    return [
        replace(
            findings.get(hit.entry.id) or note_result(ws, hit.entry),
            score=hit.score,
            weak=hit.score < threshold,
        )
        for hit in hits
    ]


def _log(ws: Workspace, asked: _Asked, answer: Recall, passed: int, elapsed: float) -> None:
    query, results, caller = asked.query, answer.results, checked_agent(asked.agent)
    search = LoggedSearch(
        at=stamp(ws.now),
        query=storable(query[: 2 * _LOGGED_QUERY])[:_LOGGED_QUERY],
        filters=asked.filters,
        mode=answer.mode,
        elapsed_ms=round(1000 * elapsed, 2),
        result_limit=asked.limit,
        threshold=answer.threshold,
        results=len(results),
        above_threshold=passed,
        overflowed=bool(query and answer.next_page),
        top_score=results[0].score if results and query else None,
        agents=sorted({result.agent for result in results}),
        projects=sorted({project for result in results if (project := project_of(result.tags))}),
        kinds=sorted({result.kind.value for result in results}),
        hit_agents=sorted({result.agent for result in results if query and not result.weak}),
        stale=[result.id for result in results if result.history],
        caller=None if caller == UNKNOWN_AGENT else caller,
    )
    Searches(ws.store.database).append(search)
