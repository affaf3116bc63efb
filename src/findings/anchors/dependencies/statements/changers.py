"""Which steps of a scope can change each variable."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from findings.anchors.dependencies.statements.scope import SELF, Scope
from findings.anchors.dependencies.statements.steps import Step, Use

_TITLED_CALL = re.compile(r"""[\w$.]+(?<!\.use)[(\s]\s*["'`]""")


class _Changer(NamedTuple):
    step: Step
    only_in_a_loop: bool
    """It is merely handed the variable, which counts if a loop brings it before the flagged code again."""


class Changers:
    """The steps that can change a variable before the flagged code reads it."""

    def __init__(
        self, scope: Scope, flagged: Sequence[Step], before: Collection[Step], in_loop: Collection[Step]
    ) -> None:
        self._scope = scope
        self._index = _index(scope)
        self._before = before
        self._in_loop = in_loop
        self._in_closure = any(step.closure is not None for step in flagged)

    def of(self, variable: str) -> list[Step]:
        scope = self._scope
        # A field or a global keeps its value until the next call.
        lasts = self._in_closure or (scope.is_function and variable not in scope.declared)
        steps = [
            step
            for step in self._changing(variable)
            if lasts or self._is_earlier(step) or step.closure or step.node_type in scope.flow.closures
        ]
        if variable == SELF:
            fields = (each for each in self._index if each.startswith(SELF))
            steps += [step for field in fields for step in self._changing(field) if self._is_earlier(step)]
            steps.sort(key=lambda step: step.start)
        return steps

    def _changing(self, variable: str) -> list[Step]:
        changers = self._index.get(variable, ())
        return [step for step, only_in_a_loop in changers if not only_in_a_loop or step in self._in_loop]

    def _is_earlier(self, step: Step) -> bool:
        return step in self._before or step in self._in_loop


@lru_cache(maxsize=64)
def _index(scope: Scope) -> dict[str, list[_Changer]]:
    """It does not depend on what is flagged, so all the findings in a scope share it."""
    aliases, results_of = _aliases(scope, through_calls=False), _aliases(scope, through_calls=True)
    index: dict[str, list[_Changer]] = defaultdict(list)
    for step in scope.steps:
        uses = {each.use for each in step.mentions}
        reaches = aliases if scope.is_action(step) or Use.ASSIGN in uses else {}
        reaches = results_of if Use.MUTATE in uses else reaches
        is_registration = not scope.is_function and defines_callback(step, scope.source.text)
        changed = _with_aliases(frozenset() if is_registration else scope.touches(step), reaches)
        handed = _with_aliases(scope.reads(step) & scope.declared if step.calls else frozenset(), reaches)
        for variable in changed | handed:
            index[variable].append(_Changer(step, variable not in changed))
    return index


def _with_aliases(variables: frozenset[str], aliases: dict[str, set[str]]) -> frozenset[str]:
    return variables.union(*(aliases.get(variable, ()) for variable in variables))


def _aliases(scope: Scope, *, through_calls: bool) -> dict[str, set[str]]:
    """For each variable, those whose object it may be, or be a part of."""
    aliases: dict[str, set[str]] = defaultdict(set)
    for step in scope.steps:
        if step.assigns and (through_calls or not step.calls):
            sources = _with_aliases(scope.reads(step), aliases)
            for variable in scope.writes(step) & scope.declared:
                aliases[variable] |= sources
    return aliases


def defines_callback(step: Step, text: str) -> bool:
    """Whether it only registers a function under a title, as `app.get("/cart", …)` does."""
    has_callback = any(child.embedded for child in step.children)
    return has_callback and _TITLED_CALL.match(text, step.start) is not None
