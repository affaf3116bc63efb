"""Compares search by words with semantic search on model-labelled queries, at each threshold.

python -m tests.bench.recall_quality [MODEL...]
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import mean

import yaml

from findings.actions.remember.note import note
from findings.actions.remember.recall import recall
from findings.config.recall import RecallConfig
from findings.model.memory import Kind
from findings.workspace.workspace import Workspace
from tests.support.project import Project

DATA = yaml.safe_load(Path(__file__).with_name("recall_queries.yaml").read_text(encoding="utf-8"))
THRESHOLDS = [step / 100 for step in range(20, 70, 5)]


def answers(model=None):
    """For each query: its group, the records that answer it, and every (record, score) that came back."""
    with tempfile.TemporaryDirectory() as folder:
        project = Project.init(folder)
        if model:
            project.write({".findings/config.yaml": json.dumps({"recall": {"model": model}})})
        with Workspace(folder, actor="bench") as ws:
            names = {note(ws, text, kind=Kind.DURABLE).id: name for name, text in DATA["records"].items()}

            def ask(query):
                results = recall(ws, query, threshold=0, limit=len(names), semantic=bool(model)).results
                return [(names[result.id], result.score) for result in results]

            return [
                (group, set(wanted), ask(query))
                for group, queries in DATA["queries"].items()
                for query, wanted in queries.items()
            ]


def figures(rows, threshold):
    """Precision, recall and F1 of the results that pass, and the share of the misses that stay quiet."""
    passed = [(wanted, {name for name, score in found if score >= threshold}) for _, wanted, found in rows]
    right = sum(len(wanted & got) for wanted, got in passed)
    precision = right / max(1, sum(len(got) for _, got in passed))
    found = right / sum(len(wanted) for wanted, _ in passed)
    quiet = mean(not got for wanted, got in passed if not wanted)
    return precision, found, 2 * precision * found / (precision + found or 1), quiet


def reciprocal_rank(wanted, found):
    return next((1 / rank for rank, (name, _) in enumerate(found, 1) if name in wanted), 0)


def report(title, rows):
    print(f"\n{title}\n  {'queries':18}  n   MRR  answered at {RecallConfig().threshold}")
    for group in [*dict.fromkeys(group for group, wanted, _ in rows if wanted), "all"]:
        chosen = [(wanted, found) for each, wanted, found in rows if wanted and group in (each, "all")]
        answered = sum(
            any(name in wanted and score >= RecallConfig().threshold for name, score in found)
            for wanted, found in chosen
        )
        print(
            f"  {group:18} {len(chosen):2}  {mean(reciprocal_rank(*each) for each in chosen):.2f}  {answered}"
        )
    print("  threshold  precision  recall    F1  quiet misses")
    for threshold in THRESHOLDS:
        print("  {:9.2f}  {:9.2f}  {:6.2f}  {:4.2f}  {:12.2f}".format(threshold, *figures(rows, threshold)))


if __name__ == "__main__":
    report("Words", answers())
    for model in sys.argv[1:]:
        report(f"Words and {model}", answers(model))
