"""Times the default search at 100,000 records: 20,000 findings, 60,000 notes and 20,000 hook events.

python -m tests.bench.recall_speed [FOLDER]

Words follow Zipf's law, with those of the labelled records as the commonest. A FOLDER keeps the store for
another run.
"""

import random
import re
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from statistics import median, quantiles

from findings.actions.remember.recall import recall
from findings.intake.record import record
from findings.model.draft import Draft, Place
from findings.model.events import Noted
from findings.model.ids import short_id
from findings.model.memory import Filters, Kind, Note, Tier
from findings.store.search_index import Index, LocalNote, LocalNotes
from findings.workspace.workspace import Workspace
from tests.bench.recall_quality import DATA
from tests.support.project import Project

FILES, FUNCTIONS, NOTES, HOOK_EVENTS = 400, 50, 60_000, 20_000


def vocabulary(rng):
    real = sorted(set(re.findall(r"[^\W\d]{4,}", " ".join(DATA["records"].values()).lower())))
    rng.shuffle(real)
    return real + ["".join(rng.choices("bcdfghklmnprstvaeiou", k=8)) for _ in range(30_000)]


def fill(folder, sentence):
    source = "".join(f"def step_{n}(order):\n    return order.total * {n}\n" for n in range(FUNCTIONS))
    project = Project.init(folder)
    project.git("config", "user.name", "bench")
    project.git("config", "user.email", "bench@example.com")
    project.commit({f"shop/part_{n}.py": f"PART = {n}\n{source}" for n in range(FILES)})
    places = [
        Place(f"shop/part_{n}.py", 3 + 2 * f, 3 + 2 * f) for n in range(FILES) for f in range(FUNCTIONS)
    ]
    with Workspace(folder) as ws:
        record(ws, [Draft(condition=sentence(), place=place) for place in places])

        def made(kind, tier):
            return Note(kind=kind, tier=tier, text=sentence(), agent="bench", tags=ws.tags(()))

        bodies = (ws.store.bodies.put(made(Kind.DURABLE, Tier.DURABLE)) for _ in range(NOTES))
        changes = ws.changes()
        changes.add([Noted(subject=short_id("N", ref), record=ref) for ref in bodies])
        changes.commit()
        with ws.store.database.writing():
            for n in range(HOOK_EVENTS):
                local = LocalNote(short_id("N", n), ws.stamp.at, 0, made(Kind.HOOK_EVENT, Tier.COLD))
                LocalNotes(ws.store.database).add(local)


def timed(ws, query):
    """Wall-clock and CPU milliseconds of the whole call, with the write to `search_events`."""
    wall, cpu = time.perf_counter(), time.process_time()
    recall(ws, query)
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def timed_anew(folder, query):
    """As the command and the MCP server search: the store is opened, and git is asked about the checkout."""
    with Workspace(folder) as ws:
        return timed(ws, query)


def report(title, times):
    columns = (
        f"{median(each):5.1f} {quantiles(each, n=20)[-1]:5.1f} {max(each):5.1f}"
        for each in zip(*times, strict=True)
    )
    print(f"{title:42} {'  |  '.join(columns)}")


def main(folder):
    rng = random.Random(8)
    words = vocabulary(rng)
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def sentence(length=20):
        return " ".join(rng.choices(words, cum_weights=weights, k=length))

    if not (folder / ".git").exists():
        fill(folder, sentence)
    rng.seed(9)
    sets = {
        "the labelled queries": [query for group in DATA["queries"].values() for query in group],
        "1 to 6 words, drawn as in the records": [sentence(rng.randint(1, 6)) for _ in range(100)],
        "2 to 6 of the 20 commonest words": [" ".join(rng.sample(words[:20], 2 + n % 5)) for n in range(30)],
        "20 words": [sentence() for _ in range(30)],
        "no query": [""] * 20,
    }
    with Workspace(folder) as ws:
        print(
            "First search, with what the index lacked: {:.0f} ms, CPU {:.0f} ms".format(*timed(ws, words[0]))
        )
        indexed = Index(ws.store.database).count_fitting(Filters(include_noise=True))
        if indexed != FILES * FUNCTIONS + NOTES + HOOK_EVENTS:
            sys.exit(f"{folder} holds {indexed:,} records. Name a new folder.")
        print(f"{'ms: median, 95th percentile, worst':42} {'wall clock':17}  |  CPU")
        for title, queries in sets.items():
            report(title, [timed(ws, query) for query in queries])
    report(
        "the labelled queries, in a new workspace",
        [timed_anew(folder, q) for q in sets["the labelled queries"]],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
