"""Counts how often two remarks on the same code are taken for one problem, on model-labelled pairs.

    python -m tests.bench.rewording [PAIRS] [--fit]

It measures the project's own short remarks, and the real review comments in the file PAIRS if that is given.
`--fit` derives the weights and the thresholds from PAIRS and the tuning remarks. It needs numpy.
"""

import json
import sys
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import yaml

from findings.intake.duplicates.gist import code_words, gist
from findings.intake.duplicates.likeness import Evidence, Likeness, evidence, likeness, may_be_another_problem

FALSE_MERGES = 0.01
AT_LEAST_PERHAPS = 0.95
"""Well above what is wanted of other projects' comments, which will be recognised less often."""
HARD = ("martian same-file", "aacr overlap")
"""The groups of different problems that are each held to `FALSE_MERGES`."""
FIT_WEIGHTS = {
    "martian same": 1,
    "martian same-pr": 0.3,
    "aacr overlap": 3,
    "tuning same": 0.3,
    "tuning different": 0.3,
}
"""How much a pair of each group counts in the fit. The other groups count twice."""


class Pair(NamedTuple):
    group: str
    project: str
    same: bool
    known: str
    reported: str
    code: str = ""

    @property
    def compared(self):
        return gist(self.known), gist(self.reported), code_words(self.code)


def own_pairs(name):
    """Every pair of remarks on one line, from the `tuning` or the `unseen` set."""
    for line in yaml.safe_load(Path(__file__).with_name(f"rewording_{name}.yaml").read_bytes()):
        remarks = [(number, text) for number, problem in enumerate(line["problems"]) for text in problem]
        for (one, known), (other, reported) in combinations(remarks, 2):
            group = f"{name} {'same' if one == other else 'different'}"
            yield Pair(group, name, one == other, known, reported, line["code"])


def real_pairs(path):
    for line in Path(path).read_text(encoding="utf-8").splitlines():
        pair = json.loads(line)
        group = f"{pair['source']} {pair['kind']}".replace("martian near", "martian same-file")
        yield Pair(group, pair["project"], pair["same"], pair["a"]["text"], pair["b"]["text"])


def outcomes(pairs):
    """For each group, how many pairs have each outcome."""
    counts = defaultdict(Counter)
    for pair in pairs:
        counts[pair.group][likeness(*pair.compared)[0]] += 1
    return counts


def report(counts):
    print(f"{'pairs':20} {'n':>4} {'the same':>14} {'at least perhaps':>18}")
    for group, count in sorted(counts.items()):
        total, same = count.total(), count[Likeness.SAME]
        linked = same + count[Likeness.PERHAPS]
        print(f"{group:20} {total:4} {same:7} {same / total:6.1%} {linked:11} {linked / total:6.1%}")


def fitted(pairs):
    """The weights and the intercept of a logistic regression, by Newton's method with a small penalty."""
    import numpy as np

    rows = np.array([[*evidence(*pair.compared), 1] for pair in pairs])
    labels = np.array([pair.same for pair in pairs])
    counts = np.array([FIT_WEIGHTS.get(pair.group, 2) for pair in pairs])
    penalty = np.diag([1 / 3] * len(Evidence._fields) + [0])
    weights = np.zeros(rows.shape[1])
    for _ in range(20):
        chance = 1 / (1 + np.exp(-rows @ weights))
        curvature = rows.T * (counts * chance * (1 - chance)) @ rows + penalty
        weights -= np.linalg.solve(curvature, rows.T @ (counts * (chance - labels)) + penalty @ weights)
    return weights


def thresholds(scored):
    """The lowest that keeps to `FALSE_MERGES`, and the highest that reaches `AT_LEAST_PERHAPS`."""
    limits = []
    for group in HARD:
        wrong = sorted((points for pair, points in scored if pair.group == group), reverse=True)
        limits.append(wrong[int(FALSE_MERGES * len(wrong))])
    right = sorted((points for pair, points in scored if pair.group == "martian same"), reverse=True)
    return max(limits), right[int(AT_LEAST_PERHAPS * len(right))]


def judged(scored, same_above, perhaps_from, counts):
    for pair, points in scored:
        is_same = points > same_above and not may_be_another_problem(*pair.compared)
        counts[pair.group][Likeness.SAME if is_same else Likeness(points >= perhaps_from)] += 1


def fit(real):
    """Cross-validates in two folds, because only two projects have many rewordings."""
    tuning = list(own_pairs("tuning"))
    projects = sorted({pair.project for pair in real})
    rewordings = Counter(pair.project for pair in real if pair.same)
    projects.sort(key=lambda project: -rewordings[project])
    scored, nested = [], defaultdict(Counter)
    for fold in (projects[0::2], projects[1::2]):
        training = [pair for pair in real if pair.project not in fold]
        weights = fitted(training + tuning)
        points = {pair: weights @ [*evidence(*pair.compared), 1] for pair in real}
        held_out = [(pair, points[pair]) for pair in real if pair.project in fold]
        judged(held_out, *thresholds([(pair, points[pair]) for pair in training]), nested)
        scored += held_out
    print("Weights and thresholds from the other projects:")
    report(nested)
    pooled = defaultdict(Counter)
    same_above, perhaps_from = thresholds(scored)
    judged(scored, same_above, perhaps_from, pooled)
    print("\nWeights from the other projects, and thresholds from all those scores:")
    report(pooled)
    *weights, intercept = fitted(real + tuning)
    print("\nWEIGHTS =", Evidence(*(round(float(each), 1) for each in weights)))
    print(f"SAME_FROM = {same_above - intercept:.2f}\nPERHAPS_FROM = {perhaps_from - intercept:.2f}")


if __name__ == "__main__":
    real = [pair for path in sys.argv[1:] if path != "--fit" for pair in real_pairs(path)]
    if "--fit" in sys.argv:
        fit(real)
    else:
        report(outcomes([*own_pairs("tuning"), *own_pairs("unseen"), *real]))
