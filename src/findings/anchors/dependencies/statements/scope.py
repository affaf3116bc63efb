"""The steps of one function, class or file, and the variables that they share."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

from findings.anchors.dependencies.statements.step_reader import StepReader
from findings.anchors.dependencies.statements.steps import Mention, Range, Shape, Step, Use
from findings.syntax.languages.language import Flow
from findings.syntax.naming import SymbolKind
from findings.syntax.source import Source
from findings.syntax.symbols import Symbol

SELF = "."
"""The variable for the object that a method belongs to. A field's variable is this and the field's name."""
_MUTATOR = re.compile(
    r"(?:append|add|extend|insert|update|push|put|pop|remove|delete|discard|clear|set|sort|reverse)(?![a-z])"
    r"|setdefault",
    re.IGNORECASE,
)
"""How the methods that change a collection begin, in most languages."""
_BACKGROUND = re.compile(r"[ \t]*&")


class Scope:
    def __init__(self, source: Source, flow: Flow, symbol: Symbol | None, reader: StepReader) -> None:
        self.source = source
        self.flow = flow
        self.symbol = symbol
        self.is_function = symbol is not None and symbol.kind is SymbolKind.FUNCTION
        self.root = reader.root
        self.steps = list(self.root.subtree())
        self.selves = flow.selves | {reader.receiver_name} - {""}
        self._outer_names = reader.outer_names
        self._closure_parents = reader.closure_parents
        self._reads: dict[Step, frozenset[str]] = {}
        self._handed: dict[Step, frozenset[str]] = {}
        self._writes: dict[Step, frozenset[str]] = {}

    @cached_property
    def parameters(self) -> list[str]:
        steps = (step for step in self.root.children if step.shape is Shape.PARAMETER)
        return [each.name for step in steps for each in step.mentions if each.use is Use.DECLARE]

    @cached_property
    def declared(self) -> frozenset[str]:
        """The names and the variables that the scope introduces."""
        mentions = (each for step in self.steps for each in step.mentions)
        return frozenset(
            name
            for each in mentions
            if self._declares(each)
            for name in (each.name, f"{each.name} {each.closure}")
        )

    @cached_property
    def locals(self) -> frozenset[str]:
        """The names that no code outside the scope can see, so that any other name would do as well."""
        if any(map(self.reflects, self.steps)):
            return frozenset()
        mentions = (each for step in self.steps for each in step.mentions if self._declares(each))
        names = {each.name for each in mentions if self.is_function or each.closure} - self.flow.selves
        return frozenset(name for name in names if not name.lstrip("$")[:1].isupper())

    @cached_property
    def calling_steps(self) -> int:
        """How many steps outside nested functions make a call."""
        return sum(step.calls and step.closure is None for step in self.steps)

    @cached_property
    def read_anywhere(self) -> frozenset[str]:
        return frozenset().union(*map(self.reads, self.steps))

    @cached_property
    def reading_unset(self) -> frozenset[Step]:
        """The steps that read a local variable before any other step sets it, and so may fail."""
        found, written = set(), set[str]()
        for step in self.steps:
            written |= self.writes(step)
            if step.closure is None and not self.reads(step) & self.declared <= written:
                found.add(step)
        return frozenset(found)

    def reflects(self, step: Step) -> bool:
        """Whether it can read any local variable without mentioning it."""
        return any(each.name in self.flow.reflections and not each.receiver for each in step.mentions)

    def _declares(self, mention: Mention) -> bool:
        is_outer = bool(mention.receiver) or mention.name[0] == "@" or mention.name in self._outer_names
        return mention.use is Use.DECLARE and not is_outer

    def variable(self, mention: Mention) -> str | None:
        """The variable that a mention stands for. None for a member of another object than `self`."""
        name, receiver = mention.name, mention.receiver
        if receiver:
            return SELF + name.lstrip("$") if len(receiver) == 1 and receiver[0] in self.selves else None
        if name in self.selves:
            return SELF
        closure = mention.closure
        while closure:
            if (own := f"{name} {closure}") in self.declared:
                return own
            closure = self._closure_parents[closure]
        is_field = self.is_function and self.flow.implicit_self and name not in self.declared
        return SELF + name.lstrip("@") if is_field or name[0] == "@" else name

    def reads(self, step: Step) -> frozenset[str]:
        if step not in self._reads:
            self._reads[step] = self._variables(step, lambda each: each.use is not Use.DECLARE)
            if self.reflects(step):
                self._reads[step] |= self.declared
        return self._reads[step]

    def writes(self, step: Step) -> frozenset[str]:
        if step not in self._writes:
            self._writes[step] = self._variables(step, lambda each: each.use is not Use.READ)
        return self._writes[step]

    def giving_value(self, mention: Mention) -> list[Step]:
        """The steps whose value a local variable can have where it is mentioned.

        A plain assignment that always runs just before hides the others, except those in nested functions.
        """
        writers = self._writers.get(self.variable(mention) or "", [])
        earlier = [step for step in writers if step.end <= mention.start]
        if earlier and mention.closure is None and self._always_replaces(earlier[-1], mention):
            last = earlier[-1]
            return [
                step
                for step in writers
                if step is last or step.closure or step.start <= mention.start < step.end
            ]
        return writers

    def _always_replaces(self, assignment: Step, mention: Mention) -> bool:
        siblings = assignment.parent.children if assignment.parent else []
        replaces = re.compile(rf"{re.escape(mention.name)}\s*=(?![=~])")
        return (
            # In a shell, an assignment before a command, in a pipe or in the background does not last.
            (assignment.node_type in self.flow.assignments or assignment.node_type in self.flow.declarations)
            and not _BACKGROUND.match(self.source.text, assignment.end)
            and not (assignment.embedded or self._jumps_freely)
            and replaces.match(self.source.text, assignment.start) is not None
            and any(
                each.start <= mention.start < each.end
                and each.block == assignment.block
                and not each.children
                for each in siblings
            )
        )

    @cached_property
    def _jumps_freely(self) -> bool:
        return any("goto" in step.exit_words for step in self.steps)

    @cached_property
    def _writers(self) -> dict[str, list[Step]]:
        writers: dict[str, list[Step]] = {}
        for step in self.steps[1:]:
            for variable in self.writes(step):
                writers.setdefault(variable, []).append(step)
        return writers

    def touches(self, step: Step) -> frozenset[str]:
        """What a step may change: what it assigns, and what it hands to a call whose result it drops."""
        if not self.is_action(step) or step.exit_words:
            return self.writes(step)
        if step not in self._handed:
            self._handed[step] = self._variables(step, lambda each: not each.called and self._is_state(each))
        return self._handed[step]

    def modifies(self, step: Step) -> frozenset[str]:
        """What a step is known to change: what it assigns, and the collections that it alters."""
        objects = {each.receiver for each in step.mentions if each.called and _MUTATOR.match(each.name)}
        return self.writes(step) | self._variables(step, lambda each: (*each.receiver, each.name) in objects)

    def _is_state(self, mention: Mention) -> bool:
        is_field = bool(mention.receiver) or mention.name[0] == "@"
        return is_field or mention.name in self.declared or self.variable(mention) != mention.name

    def _variables(self, step: Step, wanted: Callable[[Mention], bool]) -> frozenset[str]:
        found = set()
        for index, mention in enumerate(step.mentions):
            variable = self.variable(mention) if wanted(mention) else None
            following = step.mentions[index + 1 : index + 2]
            # In `self.total`, only the field is meant.
            if variable and not (variable == SELF and following and following[0].receiver == (mention.name,)):
                found.add(variable)
        return frozenset(found)

    def is_action(self, step: Step) -> bool:
        """Whether it is a simple statement that assigns nothing, and so is there for its effect."""
        if step.shape is not Shape.PLAIN or step.assigns or step.is_import or step is self.root:
            return False
        is_definition = any(each.use is Use.DECLARE for each in step.mentions) and not step.calls
        return (step.calls or bool(step.mentions) or step.first_word == "assert") and not is_definition

    def only_annotates(self, step: Step) -> bool:
        """Whether it is like `size: int`, and gives the name no value."""
        if not step.annotations or step.shape is not Shape.PLAIN or len(step.mentions) != 1:
            return False
        name, (start, end) = step.mentions[0], step.annotations[-1]
        rest = self.source.text[end : step.end]
        return name.use is Use.DECLARE and name.end <= start and not rest.strip(" ;")

    def steps_in(self, extent: Range) -> list[Step]:
        """The steps that have some of their own text in the range."""
        (start, end), source, ranges = extent, self.source, self._own_ranges
        first = bisect_right(self._furthest_ends, start)
        overlapping = ranges[first : bisect_left(ranges, (end,))]
        found = {at for a, b, at in overlapping if _has_code(source.text, max(a, start), min(b, end), source)}
        return [self.steps[at] for at in sorted(found)]

    @cached_property
    def _own_ranges(self) -> list[tuple[int, int, int]]:
        """In order, each with the index of its step."""
        return sorted((*each, at) for at, step in enumerate(self.steps) for each in step.own_ranges())

    @cached_property
    def _furthest_ends(self) -> list[int]:
        return list(accumulate((end for _, end, _ in self._own_ranges), max))


def _has_code(text: str, start: int, end: int, source: Source) -> bool:
    return bool(text[start:end].strip(" \t\n;{}")) and len(source.tokens(start, end)) > 0
