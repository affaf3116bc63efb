import sqlite3
from contextlib import closing

import pytest

from tests.support.memory import note, texts

FIRST, SECOND = "The worker retries forever", "Slow queries block the pool"


def index_as_version_1(project, row):
    """Does what a search by the first release does: it adds an entry with its own stems, and counts it."""
    with closing(sqlite3.connect(project.store)) as db, db:
        number = db.execute(
            "INSERT INTO memory_entries VALUES (NULL, ?, ?, 'durable', 'a', ?, '[]', ?, '[]', 0, ?)", row
        ).lastrowid
        db.execute("INSERT INTO memory_words (rowid, words) VALUES (?, ?)", (number, row[-1]))
        for source in ("events", "local_notes"):
            end = f"SELECT coalesce(max(seq), 0) FROM {source}"
            db.execute(f"INSERT OR REPLACE INTO memory_progress VALUES (?, ({end}))", (source,))


@pytest.mark.parametrize("kind", ["durable", "prompt"], ids=["shared", "local"])
def test_entries_that_the_first_release_indexed_are_found_before_and_after_the_upgrade(project, kind):
    for text, old_words, query in ((FIRST, " _ retr ", "retry"), (SECOND, " _ quer ", "query")):
        kept = note(project, text, "--kind", kind, "--tier", "durable")
        index_as_version_1(project, (kept["id"], kind, kept["at"], text, old_words))
        assert texts(project, query) == [text]
    assert sorted(texts(project)) == [SECOND, FIRST]
