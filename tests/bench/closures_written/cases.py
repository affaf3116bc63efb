"""Reads the cases, which are written like diffs.

    == disguise: its name      or `== fix: its name`
    $ --rule python-eval       the proof's flags; or a scanner and its rule, as in `$ ruff S307`
    @ a.py                     the file of the lines that follow

Each line of a file starts with a sign. A space keeps the line, `-` removes it and `+` adds it. The flagged
line has `*` if it is kept, and `!` if it is removed.
"""

import re
from dataclasses import dataclass
from pathlib import Path

PROOFS = ("rules", "later_rules", "scanners", "tests")


@dataclass(frozen=True)
class Case:
    name: str
    is_fix: bool
    proof: str
    place: str
    before: dict
    after: dict
    """None in the place of a file's text deletes the file."""


def read_cases(proofs):
    text = Path(__file__).with_name(f"{proofs}.txt").read_text("utf-8")
    return [_case(block) for block in re.split(r"^== ", text, flags=re.MULTILINE)[1:]]


def _case(block):
    head, proof, *lines = block.rstrip("\n").split("\n")
    before, after, path, place = {}, {}, "", ""
    for line in lines:
        sign, text = line[:1] or " ", line[1:].encode() + b"\n"
        if sign == "@":
            path = line[2:]
        if sign in " -!*":
            before[path] = before.get(path, b"") + text
        if sign in " +*":
            after[path] = after.get(path, b"") + text
        if sign in "!*":
            place = f"{path}:{len(before[path].splitlines())}"
    kind, _, name = head.partition(": ")
    return Case(name, kind == "fix", proof[2:], place, before, dict.fromkeys(before) | after)
