"""Times the import of 1,000 and of 10,000 findings in prose, and then of a second reviewer's rewordings.

python -m tests.bench.rewording_speed
"""

import json
import os
import random
import subprocess
import tempfile
from pathlib import Path

from tests.bench.rewording import own_pairs
from tests.support.project import FINDINGS, Project

FILES, FUNCTIONS = 10, 100
"""The same for both sizes, so that ten times as many findings crowd the same code."""


def cpu_seconds(project, file, agent):
    before = os.times()
    command = [*FINDINGS, "import", str(file), "--agent", agent]
    subprocess.run(command, cwd=project.path, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def review(size, words, seed):
    """Each finding has its own twelve words. Each seed leaves out other ones, and changes their order."""
    for number in range(size):
        own = random.Random(number).sample(words, 12)
        said = " ".join(random.Random(number + seed).sample(own, 10))
        function = number // FILES % FUNCTIONS
        location = {"path": f"part_{number % FILES}.py", "start_line": 3 * function + 2}
        yield {"condition": f"`step_{function}` {said}", "location": location}


def measure(size, words):
    with tempfile.TemporaryDirectory() as folder:
        project, file = Project.init(Path(folder, "repository")), Path(folder, "review.json")
        project.git("config", "user.name", "bench")
        project.git("config", "user.email", "bench@example.com")
        source = "".join(f"def step_{n}(order):\n    return order.total * {n}\n\n" for n in range(FUNCTIONS))
        project.commit({f"part_{n}.py": f"{source}PART = {n}\n" for n in range(FILES)})
        seconds = []
        for seed, agent in enumerate(("first", "second")):
            file.write_text(json.dumps(list(review(size, words, seed))))
            seconds.append(cpu_seconds(project, file, agent))
        return seconds


if __name__ == "__main__":
    vocabulary = sorted(
        {word for pair in own_pairs("tuning") for word in pair.known.split() if word.isalpha()}
    )
    small, large = measure(1_000, vocabulary), measure(10_000, vocabulary)
    for name, few, many in zip(("New findings", "Rewordings"), small, large, strict=True):
        print(f"{name}: {few:.1f} s for 1,000 and {many:.1f} s for 10,000, {many / few:.1f} times as long")
