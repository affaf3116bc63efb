"""How well does a model settle prose findings on real history, once its answers have been checked?

    python -m tests.bench.judge_accuracy FOLDER --details FILE click=GIT_DIR httpx=GIT_DIR gin=GIT_DIR

Each change of judge_cases.yaml is played in a store of its own: `add` at the commit's parent, and then
`judge --questions` and `judge --answers` at the commit. For `suggest`, the rule is drafted before the fix and
committed, and `revalidate` then shows whether the fix resolves the finding.

The questions that have no answer yet are written to FOLDER, as NAME.jsonl. Have each file answered by a model
that sees nothing else, in NAME.answers.jsonl, and run the command again. No file has two questions about one
finding, so a model sees neither a question's control nor another version of its code.
"""

import argparse
import hashlib
import json
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import yaml

from tests.support.project import Project

FILE_BYTES = 340_000
CONFIG = "judge: {close: always}\n"
"""So that every `gone` that passes the checks is a closure."""


@dataclass(frozen=True)
class Change:
    repository: str
    commit: str
    place: str
    condition: str
    is_fix: bool
    wants_rule: bool = False


def read_changes(repository):
    for case in yaml.safe_load(Path(__file__).with_name("judge_cases.yaml").read_text())[repository]:
        yield Change(repository, *case["fix"].split(), case["condition"], True, case.get("rule", False))
        for other in case.get("others", ()):
            yield Change(repository, *other.split(), case["condition"], False)


def read_lines(path):
    return [json.loads(line) for line in path.read_text().split("\n") if line.strip()]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def blind_id(question):
    """Stands for the question's id, which names its finding. An answer counts only for this very prompt."""
    return hashlib.sha256(question["prompt"].encode()).hexdigest()[:12]


class Replay:
    """Plays changes in one clone, and collects the questions that `answers` leaves open."""

    def __init__(self, git_dir, folder, answers):
        self.project = Project(folder / "clone")
        Project(folder).git("clone", "-q", "--shared", "--no-checkout", git_dir, "clone")
        self.project.git("config", "user.name", "Benchmark")
        self.project.git("config", "user.email", "benchmark@example.com")
        self.file = folder / "exchange.jsonl"
        self.answers = answers
        self.unanswered = []

    def record(self, change):
        self.project.git("checkout", "-q", "-f", f"{change.commit}^")
        self.project.git("clean", "-q", "-f", "-d")
        self.project.store.unlink(missing_ok=True)
        self.project.write({".findings/config.yaml": CONFIG})
        return self.project.add(change.place, condition=change.condition)

    def exchange(self, *command):
        """One round of questions and answers. The command's output, or None if nothing could be answered."""
        self.project.run(*command, "--questions", self.file, code=None)
        questions = read_lines(self.file)
        self.file.unlink()
        missing = [each for each in questions if blind_id(each) not in self.answers]
        self.unanswered += missing
        if missing or not questions:
            return None
        write_lines(self.file, [self.answers[blind_id(each)] | {"id": each["id"]} for each in questions])
        return self.project.run(*command, "--answers", self.file, "--json", code=None).json

    def verdict(self, change):
        finding = self.record(change)
        self.project.git("checkout", "-q", change.commit)
        output = self.exchange("judge")
        if output is None:
            return {"outcome": "unanswered" if self.unanswered else "not asked"}
        [result] = output["results"]
        is_closed = self.project.show(finding)["state"] == "resolved"
        return result | {"outcome": _outcome(result, is_closed)}

    def rule(self, change):
        finding, drafts = self.record(change), 0
        while output := self.exchange("suggest", finding, "--accept"):
            drafts += 1
            if output["saved"]:
                self.project.commit()
                self.project.revalidate()
                self.project.git("cherry-pick", change.commit)
                state = self.project.state_after_run(finding)
                outcome = f"verified in draft {drafts}, and {state} after the fix"
                return {"outcome": outcome, "definition": output["definition"], "matches": output["matches"]}
        return {"outcome": "unanswered" if self.unanswered else "no draft passed"}


def _outcome(result, is_closed):
    if is_closed:
        return "closed"
    if result["failed_check"]:
        return f"{result['verdict']}, refused by the {result['failed_check']} check"
    return "unknown" if result["verdict"] == "unknown" else result["effect"]


def play(repository, git_dir, answers, journal):
    """Plays the cases that `journal` lacks, and those whose questions have been answered since."""
    known = read_journal(journal)
    with TemporaryDirectory() as folder:
        replay = Replay(git_dir, Path(folder), answers)
        for change in read_changes(repository):
            tasks = {"fixes" if change.is_fix else "other changes": replay.verdict}
            if change.wants_rule:
                tasks["rules"] = replay.rule
            for kind, task in tasks.items():
                row = known.get((kind, change.commit, change.condition))
                if row and not _can_go_on(row, answers):
                    continue
                replay.unanswered = []
                row = {"kind": kind, **vars(change), **task(change), "unanswered": replay.unanswered}
                with journal.open("a") as file:
                    file.write(json.dumps(row) + "\n")


def _can_go_on(row, answers):
    return bool(row["unanswered"]) and all(blind_id(each) in answers for each in row["unanswered"])


def read_journal(journal):
    """The latest row of each case."""
    return {(row["kind"], row["commit"], row["condition"]): row for row in read_lines(journal)}


def spread(questions):
    """Groups the questions into files, with those about one finding in different files."""
    by_finding = defaultdict(dict)
    for question in questions:
        by_finding[question["finding"]["condition"]][blind_id(question)] = question
    size = sum(len(json.dumps(each["prompt"])) for own in by_finding.values() for each in own.values())
    files = [[] for _ in range(max(size // FILE_BYTES + 1, *map(len, by_finding.values())))]
    random = Random(1)
    for own in by_finding.values():
        free = sorted(files, key=lambda file: sum(len(each["prompt"]) for each in file))
        for question in random.sample(list(own.values()), len(own)):
            # Other findings in the same function would show other versions of it too.
            free.sort(key=lambda file: sum(_symbol(each) == _symbol(question) for each in file))
            free.pop(0).append(question)
    return [sorted(file, key=blind_id) for file in files]


def _symbol(question):
    return (question["finding"]["location"] or {}).get("symbol")


def write_questions(folder, questions):
    for task in ("verdict", "rule"):
        own = [each for each in questions if each["task"] == task]
        for file in spread(own) if own else ():
            rows = [{"id": blind_id(each), "prompt": each["prompt"]} for each in file]
            name = hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:6]
            write_lines(folder / f"{task}-{name}.jsonl", rows)


def report(rows):
    for kind in ("fixes", "other changes", "rules"):
        outcomes = Counter(row["outcome"] for row in rows if row["kind"] == kind)
        print(f"{outcomes.total()} {kind}")
        for outcome, count in outcomes.most_common():
            print(f"  {count:3}  {outcome}")
    counts = Counter((row["kind"], row["outcome"]) for row in rows if row["kind"] != "rules")
    right = counts["fixes", "closed"] + counts["other changes", "upheld"]
    print(f"Settled rightly: {right} of {counts.total()}")
    print(f"False closures: {counts['other changes', 'closed']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("repositories", nargs="+", metavar="NAME=GIT_DIR")
    parser.add_argument(
        "--details",
        type=Path,
        required=True,
        help="each case's label and result; a later run resumes from it",
    )
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    options.details.touch()
    files = options.folder.glob("*.answers.jsonl")
    answers = {each["id"]: each for file in files for each in read_lines(file)}
    with ProcessPoolExecutor(len(options.repositories)) as pool:
        jobs = [
            pool.submit(play, name, Path(git_dir).resolve(), answers, options.details)
            for name, git_dir in (each.split("=", 1) for each in options.repositories)
        ]
    for job in jobs:
        job.result()
    rows = [row for _, row in sorted(read_journal(options.details).items())]
    write_questions(options.folder, [each for row in rows for each in row["unanswered"]])
    report(rows)


if __name__ == "__main__":
    main()
