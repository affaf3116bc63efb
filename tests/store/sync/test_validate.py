"""Whatever the remote's log holds, reading it gives a result or a clear report."""

import json
import random

import pytest

from findings.model.ids import content_id
from tests.support.project import Project
from tests.support.shop import EVAL, FILES, FIX_EVAL, SAVE, apply, undo
from tests.support.team import REF, Team, event_ids, sync

ODD_VALUES = (
    *(
        None,
        True,
        0,
        -1,
        1,
        2,
        2**31,
        2**63,
        10**30,
        1.5,
        [],
        {},
        [[]],
        [1, 0],
        ["a", None],
        {"kind": "rule"},
    ),
    *(
        "",
        " ",
        "x" * 3000,
        "\0",
        "\x1b[2J",
        "\ud800",
        "é😀",
        "../../up",
        "/root",
        "--help",
        "*[",
        "F-",
        "F-zzzz",
    ),
    *("0" * 40, "@" + "0" * 32, "gone", "unknown", "merged", "retracted", "redacted", "person", "9999-99-99"),
    *("0000-00-00T00:00:00Z", "2020-01-01T00:00:00Z", "1d"),
)
READERS = (
    *(("list", "--all"), ("revalidate", "--fail-on", "none"), ("metrics",), ("recall", "wrong"), ("brief",)),
    *(("export",), ("sync",), ("doctor",)),
)


@pytest.fixture(scope="module")
def lived(tmp_path_factory):
    """A team whose log has events of most kinds, its lines, and their ids."""
    folder = tmp_path_factory.mktemp("lived")
    source = Project.init(folder / "source")
    source.commit(FILES)
    team = Team(folder, source)
    author = team.clone("author")
    rule, manual, other = author.add(*EVAL), author.add(*SAVE, "--watch", "*.py"), author.add("cart.py:18")
    for change in (apply, undo):
        change(author, FIX_EVAL)
        author.revalidate()
    author.run("review", manual, "--verdict", "holds", "--note", "Seen")
    author.run("address", manual)
    author.run("edit", manual, "--severity", "high", "--at", "cart.py:12")
    author.run("dismiss", rule, "--reason", "accepted-risk", "--until", "30d")
    author.run("reopen", rule)
    author.run("merge", other, "--into", manual)
    author.run("note", "Prices are wrong on Sundays", "--kind", "lesson", code=None)
    author.run("fact", "set", "currency", "EUR")
    author.replace("cart.py", "amount = ", "amount = 1 + ")
    author.commit()
    author.git("push", "-q")
    sync(author)
    files = team.remote.git("ls-tree", "-r", "--name-only", REF, "log").split()
    lines = [line.encode() for file in files for line in team.remote.git("show", f"{REF}:{file}").split("\n")]
    return team, lines, event_ids(author)


def garbled(chance, line):
    at, end = sorted(chance.choices(range(len(line)), k=2))
    return chance.choice(
        [
            line[:at],
            line[at:],
            line[:at] + line[end:],
            line[:at] + chance.randbytes(3) + line[at:],
            b"[" * 9000,
        ]
    )


def changed(chance, value):
    """With one part left out, or replaced by an odd value."""
    if not (value and isinstance(value, dict | list)) or chance.random() < 0.1:
        return chance.choice(ODD_VALUES)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value = value.copy()
    if chance.random() < 0.2:
        del value[key]
    else:
        value[key] = changed(chance, value[key])
    return value


def with_own_hash(mark, raw):
    return mark + content_id(raw).encode() + b" " + raw


def variants(chance, lines):
    """Lines whose ids are right. A changed body comes with new versions of all that leads to it."""
    for line in chance.choices(lines, k=60):
        key, _, raw = line.partition(b" ")
        new = with_own_hash(key[:-32], json.dumps(changed(chance, json.loads(raw))).encode())
        while True:
            yield new
            naming = [each for each in lines if key[:1] == b"@" and key in each[33:]]
            if not naming:
                break
            parent, _, raw = chance.choice(naming).partition(b" ")
            key, new = parent, with_own_hash(parent[:-32], raw.replace(key, new[:33]))


@pytest.mark.parametrize("seed", range(6))
def test_any_log_gives_a_result_or_a_report_and_the_intact_events_load(lived, tmp_path, seed):
    (original, lines, intact), chance = lived, random.Random(seed)
    team = Team(tmp_path, original.remote)
    team.remote.git("fetch", "-q", original.remote.path, f"{REF}:{REF}")
    junk = [garbled(chance, each) for each in chance.choices(lines, k=20)]
    junk += [with_own_hash(b"", garbled(chance, each[33:])) for each in chance.choices(lines, k=20)]
    mixed = [*lines, *junk, *variants(chance, lines)]
    chance.shuffle(mixed)
    team.tamper(lambda _: b"\n".join(mixed))

    clone = team.clone("reader")
    result = clone.run("sync", "--json")
    assert "set aside" in result.err
    assert not intact & {each["id"] for each in result.json["set_aside"]}
    assert event_ids(clone) > intact
    for command in READERS:
        assert "\x1b" not in clone.run(*command).out
    for finding in clone.findings("list", "--all"):
        clone.run("show", finding["id"])
