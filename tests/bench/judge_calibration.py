"""Does calibration give a model behind an OpenAI-compatible server the right to close findings?

    python -m tests.bench.judge_calibration URL MODEL FOLDER

It builds a history in which a person has settled twelve easy fixes and twelve changes that fix nothing, and
runs `judge --calibrate` on it. Twelve is enough for a good judge to earn the right.
"""

import argparse
import json
from pathlib import Path

from tests.support.project import Project

# The condition, the flagged code, a change that fixes nothing, and the fix.
SCENES = [
    ("An empty list divides by zero", "sum(x) / len(x)", "sum(x, 0) / len(x)", "sum(x) / len(x) if x else 0"),
    ("The input is run as code", "eval(x)", "eval(x.strip())", "json.loads(x)"),
    ("The name is not escaped", "'<b>' + x", "'<i>' + x", "'<b>' + html.escape(x)"),
    ("The request can hang for ever", "requests.get(x)", "requests.post(x)", "requests.get(x, timeout=5)"),
    ("A missing key raises KeyError", "x['name']", "x['name'].title()", "x.get('name', '')"),
    ("The hash is a broken one", "hashlib.md5(x)", "hashlib.md5(x + b'.')", "hashlib.sha256(x)"),
    ("The input reaches a shell", "run(x, shell=True)", "call(x, shell=True)", "run(['ls', '--', x])"),
    ("The token can be predicted", "random.randrange(x)", "random.randrange(1, x)", "secrets.randbelow(x)"),
    ("An empty list raises IndexError", "x[0]", "x[-1]", "x[0] if x else None"),
    ("The certificate is not checked", "get(x, verify=False)", "put(x, verify=False)", "get(x, verify=True)"),
    ("Loading can run code", "pickle.loads(x)", "pickle.loads(x[4:])", "json.loads(x)"),
    ("The time has no time zone", "datetime.now() + x", "datetime.now() - x", "datetime.now(UTC) + x"),
]


def settle_history(project):
    def commit(version):
        files = {f"m{n}.py": f"def f{n}(x):\n    return {scene[version]}\n" for n, scene in enumerate(SCENES)}
        project.commit(files)

    commit(1)
    findings = [project.add(f"m{n}.py:2", condition=scene[0]) for n, scene in enumerate(SCENES)]
    for version, verdict in ((2, "holds"), (3, "gone")):
        commit(version)
        project.revalidate()
        project.run("review", *findings, "--verdict", verdict)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("folder", type=Path, help="for the history; a later run reuses its answers")
    options = parser.parse_args()
    project = Project(options.folder.resolve())
    if not options.folder.exists():
        Project.init(project.path)
        project.git("config", "user.name", "Benchmark")
        project.git("config", "user.email", "benchmark@example.com")
        settle_history(project)
    judge = {"url": options.url, "model": options.model}
    project.commit({".findings/config.yaml": json.dumps({"judge": judge})})
    result = project.run("judge", "--calibrate", code=None)
    print(result.err + result.out, end="")


if __name__ == "__main__":
    main()
