"""Which steps of a scope can run before or after which others."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from operator import attrgetter

from findings.anchors.dependencies.statements.scope import Scope
from findings.anchors.dependencies.statements.steps import Shape, Step

_ARMS = (Shape.BRANCH, Shape.CASE)
_FALLS_THROUGH = ("fallthrough", ";&", ";;&")
_CONSTANT = r"""(?:-?\d[\w.]*|"[^"$#]*"|'[^']*'|:\w+|[A-Z][A-Z\d_]+|\w+(?:(?:\.|::)\w+)+)"""
_CONSTANT_LABEL = re.compile(rf"\s*(?:(?:case|when)\s+)?{_CONSTANT}(?:\s*[,|]\s*{_CONSTANT})*[\s:=>),;-]*")
_SHELL_LABEL = re.compile(r"\s*[\w.-]+(?:\s*\|\s*[\w.-]+)*\)[\s;]*")


class Order:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._flow = scope.flow
        self._constants = cache(self._read_constants)
        self._has_handler = cache(lambda step: any(child.shape is Shape.HANDLER for child in step.children))

    def before(self, steps: Sequence[Step]) -> set[Step]:
        """The steps on the way to these. Of a block that leaves the function, that is only its exit."""
        found: set[Step] = set()
        for step, parent in _with_parents(steps):
            found.add(parent)
            earlier = parent.children[: parent.children.index(step)]
            entered = self._falling_into(step, earlier)
            siblings = [other for other in earlier if other in entered or not self._exclusive(step, other)]
            found.update(self._reaching(siblings, step.block))
        return found

    def in_loop_with(self, steps: Sequence[Step]) -> set[Step]:
        """The steps that can run before these in an earlier turn of a loop."""
        if any("goto" in step.exit_words or "retry" in step.exit_words for step in self._scope.steps):
            return set(self._scope.steps)
        found: set[Step] = set()
        for step, parent in _with_parents(steps):
            if step.repeats:
                found.update(self._reaching(parent.children, step.block))
        return found

    def after(self, steps: Sequence[Step]) -> set[Step]:
        found = {step for step in self._scope.steps if step.closure is not None}
        for start in steps:
            for step, parent in _with_parents([start]):
                later = parent.children[0 if step.repeats else parent.children.index(step) + 1 :]
                falls = step.shape is Shape.CASE and self._falls_through(step)
                for other in later:
                    if other not in found and (falls or not self._exclusive(step, other)):
                        found.update(other.subtree())
                if self._leaves([other for other in parent.children if other.block == step.block]):
                    break
        return found

    def _reaching(self, steps: Sequence[Step], own_block: int | None) -> Iterator[Step]:
        waiting = [(steps, own_block)]
        while waiting:
            siblings, kept = waiting.pop()
            for block, members in groupby(siblings, attrgetter("block")):
                group = list(members)
                if block != kept and self._leaves(group):
                    yield group[-1]
                else:
                    yield from group
                    waiting += [(step.children, None) for step in group]

    def _leaves(self, block: Sequence[Step]) -> bool:
        """Whether every way through the block leaves the function."""
        if not self.is_final(block[-1]) or block[-1].embedded:
            return False
        return not any(inner.exit_words & self._flow.jumps for step in block for inner in step.subtree())

    def is_final(self, step: Step) -> bool:
        """Whether it leaves the function whenever it runs, and no handler can go on after it."""
        if step.shape is not Shape.PLAIN or step.first_word not in self._flow.exits:
            return False
        return not any(map(self._has_handler, step.ancestors()))

    def _exclusive(self, step: Step, sibling: Step) -> bool:
        is_choice = step.parent is not None and step.parent.node_type in self._flow.choices
        return is_choice and step is not sibling and (step.shape in _ARMS or sibling.shape in _ARMS)

    def _falling_into(self, case: Step, earlier: Sequence[Step]) -> list[Step]:
        found = []
        for other in reversed(earlier):
            if case.shape is not Shape.CASE or not self._falls_through(other):
                break
            found.append(other)
        return found

    def _falls_through(self, case: Step) -> bool:
        last = case
        while last.children and (last is case or last.node_type in self._flow.blocks):
            last = last.children[-1]
        if case.node_type in self._flow.open_cases:
            return last.shape is not Shape.PLAIN or last.first_word not in self._flow.exits | self._flow.jumps
        return case.last_word in _FALLS_THROUGH or last.first_word in _FALLS_THROUGH

    def rivals(self, arm: Step) -> list[Step]:
        """The other branches and cases whose conditions decide whether this one runs."""
        if arm.shape not in _ARMS or arm.parent is None:
            return []
        siblings = arm.parent.children
        position = siblings.index(arm)
        others = siblings if arm.first_word == "default" else siblings[:position]
        values = self._constants(arm)
        rivals = [other for other in others if other.shape in _ARMS and other is not arm]
        if values:
            rivals = [other for other in rivals if (self._constants(other) or values) & values]
        return rivals + self._falling_into(arm, siblings[:position])

    def _read_constants(self, case: Step) -> set[str]:
        """The values of a case, if they are all constants. Two cases with different ones never compete."""
        text = self._scope.source.text
        label = " ".join(text[start:end] for start, end in case.own_ranges())
        if case.shape is not Shape.CASE:
            return set()
        if _CONSTANT_LABEL.fullmatch(label):
            return set(re.findall(_CONSTANT, label))
        return set(re.findall(r"[\w.-]+", label)) if _SHELL_LABEL.fullmatch(label) else set()

    def deciding(self, step: Step) -> Iterator[Step]:
        """For a handler, the steps that it guards: any of them may throw."""
        if step.shape is Shape.HANDLER and step.parent:
            for guarded in step.parent.children:
                if guarded.shape not in (Shape.HANDLER, Shape.BRANCH):
                    yield from guarded.subtree()

    def handlers_around(self, steps: Sequence[Step]) -> Iterator[Step]:
        for _, parent in _with_parents(steps):
            for child in parent.children:
                if child.shape is Shape.HANDLER:
                    yield from child.subtree()


def _with_parents(steps: Iterable[Step]) -> Iterator[tuple[Step, Step]]:
    """The steps and all their ancestors, each once and with its parent."""
    seen = set()
    for step in steps:
        while step.parent and step not in seen:
            seen.add(step)
            yield step, step.parent
            step = step.parent
