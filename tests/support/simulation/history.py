"""Draws a team's history from a seed, plays it, and shrinks one that fails."""

import random
import tempfile
from dataclasses import dataclass, replace

from tests.support.simulation.oracle import WrongResultError
from tests.support.simulation.steps import STEPS, WEIGHTS
from tests.support.simulation.world import World

LENGTH = 22
_WORTH_A_RUN = ("land", "switch", "catch_up", "undo_fix", "revert", "stash_or_pop")
_SKEWS = (0, 0, 600, -600, 86_400, -86_400)


@dataclass(frozen=True)
class Script:
    skews: tuple[int, int]
    steps: tuple[tuple[str, str, int, int], ...]
    """Who acts, what they do, and the two numbers for the step's choices."""


@dataclass(frozen=True)
class Failure:
    error: WrongResultError
    transcript: list[str]

    def __str__(self):
        return "\n".join([str(self.error), *self.transcript])


def script_for(seed):
    chance = random.Random(seed)
    who, steps = "a", []

    def add(name):
        steps.append((who, name, chance.randrange(840), chance.randrange(840)))

    add("record")
    add("start_branch")
    add("write_bug")
    for name in chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=LENGTH):
        if chance.random() < 0.25:
            who = chance.choice("aabbw")
        add(name)
        if name in _WORTH_A_RUN and chance.random() < 0.5:
            add("run")
    for name in ("land", "run", "ci_job"):
        add(name)
    return Script((chance.choice(_SKEWS), chance.choice(_SKEWS)), tuple(steps))


def play(script):
    """The first wrong result, or None if the history holds."""
    with tempfile.TemporaryDirectory(prefix="findings-team-") as folder:
        world = World(folder, script.skews)
        world.transcript.clear()
        try:
            for who, name, which, how in script.steps:
                STEPS[name](world.desks.get(who, world.desks["a"]), which, how)
        except AssertionError as error:
            if not isinstance(error, WrongResultError):
                error = WrongResultError("Every command succeeds", error)
            return Failure(error, [line.replace(folder, ".") for line in world.transcript])
    return None


def shrink(script, failure):
    """Drops runs of steps, and then single ones, for as long as the same promise is broken."""
    size = len(script.steps) // 2
    while size:
        start = len(script.steps) - size
        while start >= 0:
            shorter = replace(script, steps=script.steps[:start] + script.steps[start + size :])
            again = play(shorter)
            if again and again.error.promise == failure.error.promise:
                script, failure = shorter, again
            start -= size
        size //= 2
    return script, failure
