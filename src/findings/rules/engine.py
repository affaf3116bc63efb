"""Searches a tree's files with rules."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache as remembered

import msgspec
from msgspec import Struct

from findings.model.cache import Cache
from findings.model.draft import Place
from findings.model.ids import digest
from findings.model.tree import Tree
from findings.rules.definition import Query, Rule, query_digest
from findings.rules.embedded import is_embedded
from findings.rules.matching import NOTHING, RUNAWAY, Hit, Reading, Searchable
from findings.syntax.languages import rule_languages_of
from findings.text.decoding import decode, is_binary
from findings.workers import meanwhile, spread

_REVISION = 2
"""Raised whenever the same rule would read the same file differently."""
_KEPT_READINGS = 300
"""The most that the cache keeps for one blob. Every edit of a rule leaves an old reading behind."""
_MANY_FILES = 100
"""With fewer files than this, starting workers takes longer than the search."""
_LARGE_TREE = 1_000
"""In a tree with fewer files, a search that finds most readings cached takes less time than a fork."""
_MISSING = "it cannot be read"
_ABANDONED = "the regular expression was given up after it ran away on another file"

_UNREAD = Reading(trouble=_MISSING)


class _Job(Struct, frozen=True):
    rule: Rule
    language: str
    key: str
    """Names the result among the readings of a blob."""


_Readings = dict[str, Reading]
_Task = tuple[str, list[_Job]]

_decode = msgspec.msgpack.Decoder(_Readings).decode
_encode = msgspec.msgpack.Encoder().encode


class Match(Struct, frozen=True, gc=False):
    rule: str
    path: str
    hit: Hit

    @property
    def place(self) -> Place:
        hit = self.hit
        return Place(self.path, hit.start_line, hit.end_line, None, hit.start_column, hit.end_column)

    @property
    def where(self) -> str:
        """The place, for a sentence. It names no line, so the sentence stays true when lines shift."""
        return f"`{'.'.join(self.hit.scope)}` in {self.path}" if self.hit.scope else self.path

    @property
    def silenced(self) -> bool:
        return self.hit.silenced


def position(match: Match) -> tuple[str, int, int]:
    return match.path, match.hit.start_line, match.hit.start_column


class RuleMatches(Struct, frozen=True):
    matches: list[Match]
    unreadable: dict[str, str]
    """Files that may hold more matches, each with a phrase such as "it has syntax errors"."""
    searched: int
    """How many files at least one rule covers."""


class Engine:
    """Remembers what it has read, so searching again costs next to nothing."""

    def __init__(self, tree: Tree, cache: Cache | None = None) -> None:
        self._tree = tree
        self._cache = cache
        self._readings: dict[str, _Readings] = {}
        self._runaways: set[Query] = set()
        self._ahead: Callable[[], dict[str, RuleMatches] | None] = lambda: None

    def search(self, rules: Sequence[Rule], paths: Iterable[str] | None = None) -> RuleMatches:
        """`paths` are files of the tree; None means all. The rules come from a `RuleBook`."""
        wanted = _plan(rules, sorted(self._tree.blobs if paths is None else set(paths)))
        matches: list[Match] = []
        unreadable = {}
        for rule, path, reading in self._notable(wanted):
            matches += (Match(rule.id, path, hit) for hit in reading.hits)
            if reading.trouble:
                unreadable[path] = reading.trouble
        return RuleMatches(sorted(matches, key=position), unreadable, len(wanted))

    @contextmanager
    def searching_ahead(self, rules: Sequence[Rule]) -> Iterator[None]:
        """Does the work of `search_each` on another core, while the block does something else."""
        worthwhile = bool(rules) and len(self._tree.blobs) >= _LARGE_TREE
        with meanwhile(lambda: self._search_each(rules), worthwhile=worthwhile) as self._ahead:
            yield

    def search_each(self, rules: Sequence[Rule]) -> dict[str, RuleMatches]:
        """The whole tree, with the results kept apart by rule id."""
        known = self._ahead() or {}
        return known | self._search_each([rule for rule in rules if rule.id not in known])

    def _search_each(self, rules: Sequence[Rule]) -> dict[str, RuleMatches]:
        wanted = _plan(rules, sorted(self._tree.blobs)) if rules else []
        searches = {rule.id: RuleMatches([], {}, len(wanted)) for rule in rules}
        for rule, path, reading in self._notable(wanted):
            searches[rule.id].matches.extend(Match(rule.id, path, hit) for hit in reading.hits)
            if reading.trouble:
                searches[rule.id].unreadable[path] = reading.trouble
        return searches

    def _notable(self, wanted: list[_Task]) -> Iterator[tuple[Rule, str, Reading]]:
        """The readings that have a match or trouble."""
        blobs = self._tree.blobs
        self._fill([task for task in wanted if task[0] in blobs])
        for path, jobs in wanted:
            known = self._readings[blobs[path]] if path in blobs else {}
            for job in jobs:
                reading = known.get(job.key, _UNREAD)
                if reading.hits or reading.trouble:
                    yield job.rule, path, reading

    def _fill(self, wanted: list[_Task]) -> None:
        blobs = self._tree.blobs
        self._recall({blobs[path] for path, _ in wanted} - self._readings.keys())
        tasks = []
        for path, jobs in wanted:
            known = self._readings[blobs[path]]
            if lacking := [job for job in jobs if job.key not in known]:
                tasks.append((path, lacking))
        results = spread(self._read, tasks, worthwhile=len(tasks) >= _MANY_FILES)
        for (path, _), readings in zip(tasks, results, strict=True):
            self._readings[blobs[path]] = self._readings[blobs[path]] | readings
        self._keep({blobs[path] for path, _ in tasks})

    def _read(self, task: _Task) -> _Readings:
        path, jobs = task
        data = self._tree.read(path)
        if data is None:
            return {job.key: _UNREAD for job in jobs}
        binary = is_binary(data)
        languages = {job.language for job in jobs if job.language or not binary}
        text = decode(data) if languages else ""
        texts = {language: Searchable.of_file(path, text, language) for language in languages}
        return {job.key: self._run(job.rule, texts.get(job.language)) for job in jobs}

    def _run(self, rule: Rule, source: Searchable | None) -> Reading:
        if source is None:
            return NOTHING
        if rule.query in self._runaways:
            return Reading(trouble=_ABANDONED)
        reading = source.read(rule)
        if reading.trouble == RUNAWAY:
            self._runaways.add(rule.query)
        return reading

    def _recall(self, blobs: set[str]) -> None:
        stored = self._cache.get_many(map(_cache_key, blobs)) if blobs and self._cache is not None else {}
        decode_once = remembered(_decode)  # Most files have no match, and so the same readings.
        for blob in blobs:
            try:
                self._readings[blob] = decode_once(raw) if (raw := stored.get(_cache_key(blob))) else {}
            except (msgspec.DecodeError, UnicodeDecodeError):
                self._readings[blob] = {}

    def _keep(self, blobs: set[str]) -> None:
        if blobs and self._cache is not None:
            self._cache.put_many(
                {_cache_key(blob): _encode(_lasting(self._readings[blob])) for blob in blobs}
            )


def _plan(rules: Sequence[Rule], paths: list[str]) -> list[_Task]:
    """The rules to run on each file. Files of one language share the choice, unless globs set languages."""
    by_languages: dict[tuple[str, ...], list[_Job]] = {}
    by_name = any(rule.query.language_globs for rule in rules)
    has_globs = any(rule.query.files or rule.query.ignores for rule in rules)
    tasks = []
    for path in paths:
        languages = rule_languages_of(path)
        if by_name or languages not in by_languages:
            by_languages[languages] = _jobs(rules, path)
        jobs = by_languages[languages]
        if has_globs:
            jobs = [job for job in jobs if job.rule.query.admits(path)]
        if jobs:
            tasks.append((path, jobs))
    return tasks


def _jobs(rules: Sequence[Rule], path: str) -> list[_Job]:
    return [
        _Job(rule, language, _reading_key(rule, language, is_embedded(path, language)))
        for rule in rules
        if (language := rule.query.language_by_name(path)) is not None
    ]


def _lasting(readings: _Readings) -> _Readings:
    """The readings worth caching: those that depend only on the file's content."""
    recent = list(readings.items())[-_KEPT_READINGS:]
    return {key: reading for key, reading in recent if reading.trouble not in (_MISSING, RUNAWAY, _ABANDONED)}


def _reading_key(rule: Rule, language: str, embedded: bool) -> str:
    # The ids count because comments silence a rule by them.
    condition = rule.condition if rule.variables else ""
    return _short_digest(query_digest(rule.query), rule.id, rule.former_ids, condition, language, embedded)


@remembered
def _short_digest(*parts: object) -> str:
    return digest(*parts)[:12]


def _cache_key(blob: str) -> str:
    return f"rules:{_engine_version()}:{blob}"


@remembered
def _engine_version() -> str:
    """Another release of ast-grep may match differently. Its file sizes stand in for its version number,
    which is slow to look up.
    """
    from importlib.util import find_spec
    from pathlib import Path

    spec = find_spec("ast_grep_py")
    files = Path(spec.origin).parent.glob("ast_grep_py.*") if spec and spec.origin else ()
    return digest(_REVISION, *sorted(file.stat().st_size for file in files))[:6]
