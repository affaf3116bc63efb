"""The programs that the benchmark changes: generated ones, or the files of a folder."""

import re
from pathlib import Path

from tests.bench.closures.dialects import fill, indented

_VERBS = "load save parse send build merge read write find sort count apply render fetch close split"
_NOUNS = (
    "order cart price user token page record image route batch queue ticket stock label report entry "
    "invoice parcel account session header column folder message vendor coupon refund review"
)


def generated(dialect, rng):
    """A few functions with a few statements each. They share some callees, so that a rule matches twice."""

    def name():
        return f"{rng.choice(_VERBS.split())}_{rng.choice(_NOUNS.split())}_{rng.choice(_NOUNS.split())}"

    owners = [f"{noun.title()}Service{dialect.dot}" for noun in rng.sample(_NOUNS.split(), 2)]
    callees = [rng.choice(["", *owners] if dialect.dot else [""]) + name() for _ in range(6)]

    def function():
        parameters = rng.sample(_NOUNS.split(), rng.randint(1, 3))
        known, statements = list(parameters), []

        def call():
            used = rng.sample(known, rng.randint(1, min(2, len(known))))
            return dialect.calling(rng.choice(callees), *map(dialect.using, used))

        for _ in range(rng.randint(2, 5)):
            form = rng.random()
            if form < 0.5:
                variable = "_".join(rng.sample(_NOUNS.split(), 2))
                statements.append(dialect.assigning(variable, dialect.value_of(call())))
                known.append(variable)
            elif form < 0.8:
                statements.append(call() + dialect.end)
            else:
                body = indented([call() + dialect.end])
                statements.append(fill(dialect.branch, name=dialect.using(known[-1]), body=body).rstrip())
        return dialect.defining(name(), parameters, *statements, dialect.returning(dialect.using(known[-1])))

    return fill(dialect.file, stem="Main__N", code="\n".join(function() for _ in range(rng.randint(3, 6))))


def source_files(folder, dialect):
    """Files of ordinary size, without tests: those repeat a few calls endlessly."""
    return [
        file
        for file in sorted(Path(folder).rglob(f"*{dialect.suffix}"))
        if file.is_file()
        and 2_000 < file.stat().st_size < 20_000
        and not re.search(r"test|tst|vendor|\.min\.|\.d\.ts", str(file.relative_to(folder)), re.I)
    ]
