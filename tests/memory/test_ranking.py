import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from findings.memory.entries import note_entry
from findings.memory.ranking import WordQuery
from findings.model.memory import Filters, Kind, Note, Tier
from findings.store.search_index import Index, LocalNote, LocalNotes
from findings.store.store import Store

AT = "2026-01-01T00:00:00Z"


def index_of(folder, texts, cold=()):
    store = Store(folder / "store.db")
    with store.database.writing():
        for number, text in enumerate([*texts, *cold]):
            tier = Tier.WARM if number < len(texts) else Tier.COLD
            note = Note(kind=Kind.PROMPT, tier=tier, text=text, agent="a")
            LocalNotes(store.database).add(LocalNote(f"N-{number}", AT, 0, note))
    index = Index(store.database)
    index.catch_up(lambda backlog: [note_entry(each.id, AT, each.note) for each in backlog.local_notes])
    return index


def search(index, query, least=0.01):
    return [(score, entry.text) for score, entry in WordQuery(index, query, Filters()).ranked(least)]


PAIRS = [
    ("validacion", "La validación falla"),
    ("CAFÉ", "the cafe module"),
    ("user by id", "getUserById returns null"),
    ("parse_http_response", "parseHTTPResponse is slow"),
    ("loadconfig", "load_config reads twice"),
    ("GitHub", "hosted on github"),
    ("timeout", "no time-out is set"),
    ("retries", "it is retrying forever"),
    ("filtered", "one filter"),
    ("sesiones", "la sesión caduca"),
    ("pagar", "los pagos"),
    ("traducción", "no están traducidos"),
    ("auth", "authentication is skipped"),
    ("Straße", "STRASSE"),
    ("缓存", "价格缓存没有失效"),
    ("what if", "what if"),
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return index_of(tmp_path_factory.mktemp("index"), [text for _, text in PAIRS])


@pytest.mark.parametrize(("query", "text"), PAIRS)
def test_other_spellings_of_a_word_find_it(index, query, text):
    assert [found for _, found in search(index, query, 0.9)] == [text]


@settings(max_examples=150)
@given(st.text() | st.lists(st.sampled_from([*'"*^:(){}-+_\0 ', "NEAR", "AND", "NOT", "cafe"])).map("".join))
def test_any_text_is_a_query(index, query):
    assert all(0 < score <= 1 for score, _ in search(index, query))


def test_a_rare_word_outweighs_a_common_one(tmp_path):
    index = index_of(tmp_path, ["deadlock found", *(f"order {n}" for n in range(20))])
    assert [text for _, text in search(index, "order deadlock", 0.5)] == ["deadlock found"]


def test_noise_changes_no_score(tmp_path):
    texts = ["payment hangs", "refund fails"]
    noisy = index_of(tmp_path / "noisy", texts, cold=["payment gateway"] * 300)
    assert search(noisy, "payment gateway") == search(index_of(tmp_path, texts), "payment gateway") != []


def test_reading_by_regions_finds_what_scoring_every_entry_finds(tmp_path):
    rng, words = random.Random(1), [f"w{n}" for n in range(14)]
    shares = [0.9 / (1 + n) for n in range(len(words))]
    texts = [
        " ".join(w for w, share in zip(words, shares, strict=True) if rng.random() < share)
        for _ in range(900)
    ]
    index = index_of(tmp_path, texts)
    entries = list(index.recent(Filters()))
    for size in range(1, 9):
        query = WordQuery(index, " ".join(rng.sample(words, size)), Filters())
        expected = {entry.id: score for entry in entries if (score := query.score(entry.words))}
        found = list(query.ranked(0))
        assert sorted(entry.id for _, entry in found) == sorted(expected)
        assert [score for score, _ in found] == sorted((score for score, _ in found), reverse=True)
        assert all(0.9 * expected[entry.id] - 1e-9 <= score <= expected[entry.id] for score, entry in found)
