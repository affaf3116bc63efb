"""Picks the steps of a scope that could affect some of them, or be affected by them."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from findings.anchors.dependencies.statements.changers import Changers, defines_callback
from findings.anchors.dependencies.statements.order import Order
from findings.anchors.dependencies.statements.scope import SELF, Scope
from findings.anchors.dependencies.statements.steps import Shape, Step, Use
from findings.anchors.dependencies.stored import Role

_MAX_FLAGGED = 200
"""Where more steps are flagged, all of their scope counts."""


class Slice:
    """Some steps of a scope, each with its role. With a step come the headers of the blocks around it."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.roles: dict[Step, Role] = {}
        self.bare_exits: set[Step] = set()
        """Exits of which only the keyword matters, and not what they return or raise."""
        self._order = Order(scope)
        self._with_headers: set[Step] = set()

    @classmethod
    def whole(cls, scope: Scope, role: Role) -> "Slice":
        chosen = cls(scope)
        chosen.roles = dict.fromkeys(scope.steps, role)
        return chosen

    def steps(self) -> list[Step]:
        """In the order of the source."""
        return [step for step in self.scope.steps if step in self.roles]

    def add(self, step: Step, role: Role) -> list[Step]:
        """Returns the steps that are new to the slice."""
        new = [step] if step not in self.roles or step in self.bare_exits else []
        self.bare_exits.discard(step)
        new += [inner for child in step.children if child.embedded for inner in child.subtree()]
        new = [each for each in new if each is step or each not in self.roles]
        self.roles.update(dict.fromkeys(new, role))
        return new + self.add_headers(step, Role.GUARDS if role is Role.FLAGGED else role)

    def add_headers(self, step: Step, role: Role) -> list[Step]:
        new = []
        while step.parent and step not in self._with_headers:
            self._with_headers.add(step)
            for header in (step.parent, *self._order.rivals(step)):
                if header not in self.roles:
                    self.roles[header] = role
                    new.append(header)
            step = step.parent
        return new


def slice_around(scope: Scope, flagged: Sequence[Step], named: Collection[str]) -> Slice:
    """All that the flagged steps depend on. `named` are the words by which the condition names code."""
    is_signature = any(
        step is scope.root or step.shape in (Shape.PARAMETER, Shape.RESULT) for step in flagged
    )
    if is_signature or len(flagged) > _MAX_FLAGGED:
        chosen = Slice.whole(scope, Role.USES)
        chosen.roles.update(dict.fromkeys(flagged, Role.FLAGGED))
        return chosen
    slicer = _Slicer(scope, flagged)
    slicer.add_feeds()
    slicer.add_guards()
    slicer.add_uses()
    for step in scope.steps:
        if any(each.name.lstrip("$@") in named for each in step.mentions):
            slicer.chosen.add(step, Role.NAMED)
    return slicer.chosen


def slice_feeding(scope: Scope, steps: Sequence[Step]) -> Slice:
    """The steps, with what gives them their values and what rejects some of those."""
    slicer = _Slicer(scope, steps)
    slicer.add_feeds()
    if scope.is_function:
        slicer.add_validations()
    return slicer.chosen


def guards_of(scope: Scope, step: Step) -> list[Step]:
    """The checks and the exits on the way to a step."""
    slicer = _Slicer(scope, [step])
    slicer.add_guards()
    return slicer.chosen.steps()


class _Slicer:
    def __init__(self, scope: Scope, flagged: Sequence[Step]) -> None:
        self._scope = scope
        self._flagged = flagged
        self._order = order = Order(scope)
        self.chosen = Slice(scope)
        self._before = order.before(flagged)
        self._in_loop = order.in_loop_with(flagged)
        self._needed: set[str] = set()
        self._changers = Changers(scope, flagged, self._before, self._in_loop)

    def add_feeds(self) -> None:
        new = [each for step in self._flagged for each in self.chosen.add(step, Role.FLAGGED)]
        self.chosen.roles.update(dict.fromkeys(self._flagged, Role.FLAGGED))
        self._close([step for step in new if self.chosen.roles[step] is Role.FLAGGED], Role.FEEDS)
        self._close(new, Role.GUARDS)

    def _close(self, steps: Iterable[Step], role: Role) -> None:
        """Adds whatever gives the steps their values, and so on."""
        waiting = list(steps)
        while waiting:
            step = waiting.pop()
            for variable in self._inputs(step) - self._needed:
                self._needed.add(variable)
                for changer in self._changers.of(variable):
                    waiting += self.chosen.add(changer, role)
            for other in self._order.deciding(step):
                waiting += self.chosen.add(other, role)

    def _inputs(self, step: Step) -> frozenset[str]:
        scope = self._scope
        reads = scope.reads(step)
        # A method, or a field that may be a property, can read any other field.
        members = (each for each in reads - scope.writes(step) if each.startswith(SELF))
        return reads if all(map(self._changers.of, members)) else reads | {SELF}

    def add_validations(self) -> None:
        """Adds the exits whose conditions read the values that are needed."""
        for step in self._scope.steps:
            conditions = (each for each in (step, *step.ancestors()) if each is not self._scope.root)
            if step.exit_words and any(self._scope.reads(each) & self._needed for each in conditions):
                self._add_exit(step)

    def add_guards(self) -> None:
        scope, chosen, order = self._scope, self.chosen, self._order
        closures = {each.closure for step in self._flagged for each in (step, *step.ancestors())}
        receivers = [step for step in scope.root.children if _is_receiver(step, scope)]
        for step in (*receivers, *order.handlers_around(self._flagged)):
            chosen.roles.setdefault(step, Role.GUARDS)
        on_the_way = [step for step in scope.steps if step.closure in closures]
        for step in on_the_way:
            if (step in self._before or step in self._in_loop) and self._may_skip(step):
                self._add_exit(step)
        for step in on_the_way:
            is_check = step in self._before and self._may_check(step) and step not in chosen.bare_exits
            if is_check or self._calls_itself(step):
                self._close(chosen.add(step, Role.GUARDS), Role.GUARDS)

    def _may_skip(self, step: Step) -> bool:
        """Whether it can keep the flagged code from running. A jump out of an earlier loop cannot."""
        if step.exit_words & self._scope.flow.exits or "goto" in step.exit_words:
            return True
        return bool(step.exit_words) and any(
            (each.repeats or each.shape is Shape.CASE) and each.parent in self.chosen.roles
            for each in (step, *step.ancestors())
        )

    def _add_exit(self, step: Step) -> None:
        chosen = self.chosen
        if step in chosen.roles:
            return
        if self._order.is_final(step):
            chosen.roles[step] = Role.GUARDS
            chosen.bare_exits.add(step)
            self._close(chosen.add_headers(step, Role.GUARDS), Role.GUARDS)
        else:
            self._close(chosen.add(step, Role.GUARDS), Role.GUARDS)

    def _may_check(self, step: Step) -> bool:
        """Whether it may be a check, or set up one, although it shares no name with the flagged code."""
        scope = self._scope
        if not scope.is_function and step.closure is None:
            # Most of a file's top level defines things. There, only commands guard other commands.
            is_command = scope.is_action(step) and not defines_callback(step, scope.source.text)
            return (is_command or step.first_word in scope.flow.modes) and any(
                each.calls or each.closure or scope.is_action(each) for each in self._flagged
            )
        sets_global = any(
            not each.startswith(SELF) and each not in scope.declared for each in scope.writes(step)
        )
        may_stop = step.shape is Shape.HANDLER or step.first_word == "while" or step in scope.reading_unset
        return step.calls or scope.is_action(step) or sets_global or may_stop or self._drops_its_value(step)

    def _drops_its_value(self, step: Step) -> bool:
        """Whether nothing reads what it declares, so that it is there for its effect, as a lock guard is."""
        scope = self._scope
        uses_a_name = any(each.use is Use.READ for each in step.mentions)
        if step.shape is not Shape.PLAIN or not step.assigns or not uses_a_name:
            return False
        declared = scope.writes(step)
        return declared <= scope.declared and declared.isdisjoint(scope.read_anywhere)

    def _calls_itself(self, step: Step) -> bool:
        scope = self._scope
        name = scope.symbol.own_name if scope.symbol and scope.is_function else None
        return any(each.name == name and each.called and scope.variable(each) for each in step.mentions)

    def add_uses(self) -> None:
        scope, chosen = self._scope, self.chosen
        results: set[str] = set()
        users = list(self._flagged)
        for step in self._flagged:
            results |= scope.touches(step)
            if scope.is_action(step) and not step.exit_words:
                # After `lock.acquire()`, what happens to `lock` matters, wherever it is defined.
                results |= {each.receiver[0] for each in step.mentions if each.called and each.receiver}
            self._add_exit_after(step)
            for inner in (step, *step.ancestors()):
                if inner.embedded and inner.parent:
                    results |= scope.writes(inner.parent)
                    self._add_all(_other_callbacks(inner))
            self._add_all(step.children)
        after = self._order.after(self._flagged)
        for step in scope.steps:
            if step in after and not results.isdisjoint(scope.reads(step) | scope.writes(step)):
                chosen.add(step, Role.USES)
                self._add_all(step.children)
                results |= scope.modifies(step) & scope.declared
                users.append(step)
        self._add_exits_before(max((step.start for step in users), default=0), after)
        is_returned = any(step.first_word == "return" or step is scope.steps[-1] for step in users)
        self._add_all(step for step in scope.root.children if step.shape is Shape.RESULT and is_returned)

    def _add_exits_before(self, last_use: int, after: Collection[Step]) -> None:
        """An exit between the flagged code and a use can skip that use, such as the closing of a file."""
        chosen = self.chosen
        for step in self._scope.steps:
            is_between = step in after and step.start < last_use and step.closure is None
            if is_between and self._may_skip(step) and step not in chosen.roles:
                chosen.roles[step] = Role.USES
                chosen.bare_exits.add(step)
                chosen.add_headers(step, Role.USES)

    def _add_exit_after(self, flagged: Step) -> None:
        """The exit that ends the flagged step's block. A missing `return` or `break` is a common finding."""
        if flagged.parent is None or flagged.parent is self._scope.root:
            return
        last = [step for step in flagged.parent.children if step.block == flagged.block][-1]
        if last.first_word in last.exit_words and last not in self.chosen.roles:
            self.chosen.roles[last] = Role.USES
            self.chosen.bare_exits.add(last)

    def _add_all(self, steps: Iterable[Step]) -> None:
        for step in steps:
            for inner in step.subtree():
                self.chosen.roles.setdefault(inner, Role.USES)
                self.chosen.bare_exits.discard(inner)


def _is_receiver(step: Step, scope: Scope) -> bool:
    """Whether it declares the method's object, which Go and Rust take by value or by reference."""
    return step.shape is Shape.PARAMETER and step.first_word in scope.selves


def _other_callbacks(step: Step) -> Iterator[Step]:
    """Those of the same statement, such as the handler in `.then(…).catch(…)`."""
    siblings = step.parent.children if step.parent else []
    return (other for other in siblings if other.embedded and other.block != step.block)
