"""Ranks by meaning and by words together. It needs the extra `semantic`."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from findings.memory.embedding import Embedder, Vectors
from findings.memory.ranking import Scored, WordQuery
from findings.model.ids import digest
from findings.model.memory import Filters
from findings.store.search_index import Index

# Both were chosen on the queries of tests/bench/recall_quality.py.
_UNRELATED = 0.2
"""Up to this cosine, two texts count as not alike at all."""
_WORDS_SHARE = 0.7
_CHUNK = 256


def blend(words: float, cosine: float) -> float:
    """Combines both scores like independent probabilities, so that either alone can make a result pass."""
    meaning = min(1, max(0, (cosine - _UNRELATED) / (1 - _UNRELATED)))
    return 1 - (1 - _WORDS_SHARE * words) * (1 - meaning)


def ranked(
    index: Index,
    embedder: Embedder,
    query: str,
    filters: Filters,
    least: float,
    progress: Callable[[int, int], None],
) -> Iterator[Scored]:
    """The entries that score `least` or more, the best first, and among equals the latest."""
    entries = list(index.recent(filters))
    words, [asked] = WordQuery(index, query, filters), embedder.embed([query])
    cosines: list[float] = []
    for start in range(0, len(entries), _CHUNK):
        progress(start, len(entries))
        texts = [entry.text for entry in entries[start : start + _CHUNK]]
        cosines += (_vectors(index, embedder, texts) @ asked).tolist()
    passing = []
    for entry, cosine in zip(entries, cosines, strict=True):
        score = blend(words.score(entry.words), cosine)
        if score > 0 and score >= least:
            passing.append((score, entry))
    return iter(sorted(passing, key=lambda each: -each[0]))


def _vectors(index: Index, embedder: Embedder, texts: Sequence[str]) -> Vectors:
    """A text is embedded once, when a search first needs it."""
    keys = {text: digest(embedder.name, text) for text in texts}
    known = index.vectors(keys.values())
    if missing := [text for text, key in keys.items() if key not in known]:
        vectors = embedder.embed(missing).astype("<f2")
        made = {keys[text]: vector.tobytes() for text, vector in zip(missing, vectors, strict=True)}
        index.keep_vectors(made)
        known |= made
    joined = b"".join(known[keys[text]] for text in texts)
    return np.frombuffer(joined, "<f2").reshape(len(texts), -1).astype(np.float32)
