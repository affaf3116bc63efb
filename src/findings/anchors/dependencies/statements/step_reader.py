"""Turns a syntax tree into steps, by the language's row of the table."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from findings.anchors.dependencies.statements.steps import Mention, Range, Shape, Step, Use
from findings.syntax.languages.language import EVERY_CHILD, FIRST_CHILD, Flow

if TYPE_CHECKING:
    from tree_sitter import Node

# Most grammars give these fields and tokens the same names.
_BODY_FIELDS = frozenset({"body", "consequence", "alternative"})
_HEADER_FIELDS = frozenset({"name", "condition"})
_VALUE_FIELDS = frozenset({"value", "default_value", "right", "type", "size", "condition", "index"})
_RESULT_FIELDS = frozenset({"return_type", "result", "returns", "type"})
_BEFORE_BODY = frozenset({":", "->", "=>", "then", "else", ")"})
_LABEL_END = re.compile(r"\s*(?:=(?![=>])|:(?!:))")
_CALL_START = re.compile(r"\s*(?:!|\?\.|(?:::)?<[\w\s,.:<>\[\]?&*]*>)?\(")
_SUPER_CALL = re.compile(r"\bsuper\([^()]*\)\s*\Z")


class _Visit(Struct, frozen=True, gc=False):
    node: Node
    step: Step
    """The step that the node belongs to, or whose child it is."""
    use: Use = Use.READ
    closure: Range | None = None
    block: int | None = None
    """Set when the node is a statement."""
    depth: int = 0
    """How many nodes lie between the step's own node and this one."""
    repeats: bool = False
    shape: Shape | None = None


class StepReader:
    """Reads one range of a file. `skipped` are the sorted ranges of symbols that are read on their own."""

    def __init__(self, text: str, flow: Flow, extent: Range, skipped: Sequence[Range] = ()) -> None:
        self._text = text
        self._flow = flow
        self._shapes = {
            **dict.fromkeys(flow.handlers, Shape.HANDLER),
            **dict.fromkeys(flow.loops, Shape.LOOP),
            **dict.fromkeys(flow.cases, Shape.CASE),
            **dict.fromkeys(flow.choices, Shape.CHOICE),
            **dict.fromkeys(flow.branches, Shape.BRANCH),
        }
        self._extent = extent
        self._skipped = skipped
        self._name: Range | None = None
        self._definition: Node | None = None
        self._latest: Step | None = None
        self._chain: tuple[str, ...] = ()
        """The names of the member access that ends at the latest token."""
        self._receiver: tuple[str, ...] = ()
        self.root = Step("", Shape.PLAIN, *extent, None)
        self.outer_names: set[str] = set()
        self.closure_parents: dict[Range, Range | None] = {}
        self.receiver_name = ""
        """What a Go method calls the object that it belongs to."""

    def read(self, tree: Node, name: Range | None = None) -> None:
        """`name` is where the name stands, if the range is a symbol."""
        start, end = self._extent
        holder = tree.descendant_for_byte_range(start, end) or tree
        nodes = [holder]
        if name and (holder.start_byte < start or holder.type in self._flow.blocks):
            nodes = [child for child in holder.children if start < child.end_byte and child.start_byte < end]
        self._name = name
        if name:
            self.root.holes.append(name)
        stack = [_Visit(node, self.root) for node in reversed(nodes)]
        while stack:
            if inner := self._visit(stack.pop()):
                stack += reversed(inner)
        if name and self._flow.markers:
            self._find_markers()

    def _find_markers(self) -> None:
        root, markers = self.root, re.compile(self._flow.markers)
        for start, end in root.own_ranges():
            for found in markers.finditer(self._text, start, end):
                root.annotations.append(found.span())
                root.mentions = [
                    each for each in root.mentions if not found.start() <= each.start < found.end()
                ]

    def _visit(self, visit: _Visit) -> list[_Visit] | None:
        """Reads one node, and returns the visits of its children."""
        node, step, flow = visit.node, visit.step, self._flow
        kind, extent = node.type, node.byte_range
        if "comment" in kind or extent == self._name or extent[0] == extent[1]:
            return None
        if self._skipped and self._is_skipped(extent):
            step.holes.append(extent)
            return None
        if not node.is_named and kind not in flow.names:
            self._token(kind, step, visit)
            return None
        if kind in flow.annotations and not self._is_checked(node):
            step.annotations.append(self._with_mark(node))
            return None
        is_step = visit.block is not None or kind in self._shapes
        if kind == "heredoc_body" and node.is_extra and self._latest:
            # The text of a Ruby heredoc follows the statement that it belongs to.
            visit, is_step = replace(visit, step=self._latest, depth=2), True
        if is_step:
            visit = self._open(visit)
            node, step, kind = visit.node, visit.step, visit.node.type
        if kind == "call" and (value := self._cast_value(node)):
            step.annotations += [(node.start_byte, value.start_byte), (value.end_byte, node.end_byte)]
            return [replace(visit, node=value, block=None)]
        self._note(node, kind, step)
        if kind in flow.names and not (node.child_count and node.children[0].child_count):
            self._mention(node, visit)
        elif node.child_count:
            return self._children(visit, is_step)
        else:
            self._token(self._text[node.start_byte : node.end_byte], step, visit)
        return None

    def _is_checked(self, annotation: Node) -> bool:
        """Whether a library acts on the annotation, as FastAPI and Pydantic do."""
        pattern = self._flow.checked_annotations
        if not pattern:
            return False
        text = self._text[annotation.start_byte : annotation.end_byte]
        header = ""
        if self._name:
            header = self._text[self._extent[0] : self._text.find("\n", self._name[1])]
        return re.search(r"\w\(", text) is not None or re.search(pattern, f"{header}\n{text}") is not None

    def _cast_value(self, call: Node) -> Node | None:
        if not (self._flow.casts and call.child_count == 2):
            return None
        function, arguments = call.children
        is_cast = self._text[function.start_byte : function.end_byte] in self._flow.casts
        return arguments.named_child(1) if is_cast and arguments.named_child_count == 2 else None

    def _is_skipped(self, extent: Range) -> bool:
        index = bisect_right(self._skipped, (extent[0], len(self._text))) - 1
        return index >= 0 and extent[1] <= self._skipped[index][1]

    def _with_mark(self, annotation: Node) -> Range:
        mark = annotation.prev_sibling
        first = mark if mark and mark.type in (":", "->", "?") else annotation
        return first.start_byte, annotation.end_byte

    def _open(self, visit: _Visit) -> _Visit:
        node, parent = visit.node, visit.step
        parent.holes.append((node.start_byte, node.end_byte))
        if node.type == "expression_statement" and node.named_child_count == 1:
            node = node.named_children[0]
        step = self._add_step(node.type, visit.shape or self._shapes.get(node.type, Shape.PLAIN), node, visit)
        return _Visit(node, step, visit.use, visit.closure)

    def _add_step(self, node_type: str, shape: Shape, node: Node, visit: _Visit) -> Step:
        parent = visit.step
        step = self._latest = Step(node_type, shape, node.start_byte, node.end_byte, parent)
        step.block = node.start_byte if visit.block is None else visit.block
        step.closure = visit.closure
        step.embedded = parent is not self.root and (visit.depth > 1 or visit.closure != parent.closure)
        step.repeats = visit.repeats or (parent.shape is Shape.LOOP and shape is not Shape.BRANCH)
        parent.children.append(step)
        self._chain = self._receiver = ()
        return step

    def _note(self, node: Node, kind: str, step: Step) -> None:
        flow = self._flow
        step.calls |= kind in flow.calls
        step.is_import |= kind in flow.imports
        if kind in flow.outer_names:
            self.outer_names.update(re.findall(r"[\w$]+", self._text[node.start_byte : node.end_byte]))
        if pattern := flow.embedded_names.get(kind):
            for found in re.finditer(pattern, self._text[node.start_byte : node.end_byte]):
                use = Use.DECLARE if found.groupdict().get("declares") else Use.READ
                mention = Mention(found["name"], node.start_byte + found.start("name"), use)
                if owner := found.groupdict().get("object"):
                    mention.receiver = tuple(owner.split("."))
                mention.closure = step.closure
                step.mentions.append(mention)

    def _children(self, visit: _Visit, is_step: bool) -> list[_Visit]:
        node, step, flow = visit.node, visit.step, self._flow
        kind = node.type
        if kind in flow.closures and not self._is_definition(node):
            self.closure_parents[node.start_byte, node.end_byte] = visit.closure
            visit = replace(visit, closure=(node.start_byte, node.end_byte))
        if kind in flow.inline_closures:
            visit = replace(visit, repeats=True, depth=visit.depth + 1)
        if kind in flow.parameters and step is self.root and visit.closure is None and self._name:
            return list(self._parameters(visit))
        if kind in flow.blocks and not self._is_numbered(node):
            return list(self._statements(visit, is_step))
        if is_step and step.shape not in (Shape.PLAIN, Shape.PARAMETER, Shape.RESULT):
            return list(self._header_and_body(visit))
        return self._parts(visit)

    def _is_numbered(self, node: Node) -> bool:
        counter = self._flow.counter
        is_declaration = bool(counter) and node.type.endswith("declaration")
        return is_declaration and counter in self._text[node.start_byte : node.end_byte]

    def _is_definition(self, node: Node) -> bool:
        """Whether this function is the symbol that is being read, and not one that is nested in it."""
        if self._name and self._definition is None and node.end_byte > self._name[0]:
            self._definition = node
        return node == self._definition

    def _parameters(self, visit: _Visit) -> Iterator[_Visit]:
        node = visit.node
        self.root.holes.append((node.start_byte, node.end_byte))
        if node.parent and node.parent.child_by_field_name("receiver") == node:
            self.receiver_name = self._text[node.start_byte + 1 : node.end_byte].partition(" ")[0]
        step = self.root
        for child in node.named_children:
            if "comment" in child.type:
                continue
            # Kotlin's grammar puts a default value beside its parameter.
            is_default = child.prev_sibling is not None and child.prev_sibling.type == "="
            if is_default:
                step.end = child.end_byte
            else:
                step = self._add_step(child.type, Shape.PARAMETER, child, replace(visit, block=-1))
            yield _Visit(child, step, Use.READ if is_default else Use.DECLARE, depth=1)

    def _statements(self, visit: _Visit, is_step: bool) -> Iterator[_Visit]:
        node = visit.node
        if not is_step:
            visit.step.holes.append((node.start_byte, node.end_byte))
        for index, child in enumerate(node.children):
            if is_step and (not child.is_named or node.field_name_for_child(index) in _HEADER_FIELDS):
                yield replace(visit, node=child, depth=1)
            elif child.type in self._flow.blocks and node.named_child_count == 1:
                yield replace(visit, node=child, block=None)
            elif child.is_named:
                yield replace(visit, node=child, block=node.start_byte, use=Use.READ)

    def _header_and_body(self, visit: _Visit) -> Iterator[_Visit]:
        node, step = visit.node, visit.step
        openers = {")"} if step.shape is Shape.LOOP else _BEFORE_BODY
        in_body, owner = False, step
        for part, field in zip(self._parts(visit), _fields(node), strict=True):
            child = part.node
            if child.type == "else" and not child.is_named and step.shape is Shape.CHOICE:
                # This grammar has no node for an `else` branch.
                owner = self._add_step("else", Shape.BRANCH, child, visit)
                owner.end = step.end
                step.holes.append((owner.start, owner.end))
            is_statement = child.is_named and (in_body or field in _BODY_FIELDS)
            if is_statement and child.type not in self._flow.blocks:
                part = replace(part, block=owner.start, use=Use.READ)
            yield replace(part, step=owner)
            in_body |= not child.is_named and child.type in openers

    def _parts(self, visit: _Visit) -> list[_Visit]:
        """One visit for each child, with the use that is made of the names in it."""
        node, step, flow = visit.node, visit.step, self._flow
        kind, children = node.type, node.children
        target = flow.declarations.get(kind) or flow.assignments.get(kind)
        target_use = Use.DECLARE if kind in flow.declarations or visit.use is Use.DECLARE else Use.ASSIGN
        if kind in flow.parameters:
            target, target_use = EVERY_CHILD, Use.DECLARE
        elif target and kind not in flow.closures and _is_assigning(node):
            step.assigns |= visit.closure == step.closure
        elif kind not in flow.closures:
            target = None
        closure, depth = visit.closure, visit.depth + 1
        is_signature = step is self.root and self._name is not None and closure is None
        is_special = target or is_signature or kind in flow.closures or kind in flow.assertions
        if visit.use is Use.READ and not is_special and kind != "foreach_statement":
            return [_Visit(child, step, Use.READ, closure, None, depth, visit.repeats) for child in children]
        inherited, parts = self._use_inside(node, visit.use), []
        first = node.named_child(0) if target == FIRST_CHILD and node.named_child_count else None
        for child, field in zip(children, _fields(node), strict=True):
            if child.type in ("=", "["):
                inherited = inherited if child.type == "[" and child == children[0] else Use.READ
            if child.type == "as" and kind == "foreach_statement":
                inherited = Use.DECLARE
            use = inherited
            if target and (target in (field, EVERY_CHILD) or child == first):
                use = target_use
            elif (field in _VALUE_FIELDS and not _is_pattern(node, field, use)) or "type" in child.type[-5:]:
                use = Use.READ
            if flow.assertions.get(kind) == child.type:
                step.annotations.append((child.start_byte, node.end_byte))
            part = _Visit(child, step, use, closure, None, depth, visit.repeats)
            if field == "name" and kind in flow.closures and visit.closure:
                part = replace(part, closure=self.closure_parents[visit.closure])
            if is_signature and field in _RESULT_FIELDS and self._is_result(node, child):
                part = replace(part, block=-2, shape=Shape.RESULT)
            parts.append(part)
        return parts

    def _is_result(self, function: Node, child: Node) -> bool:
        body = function.child_by_field_name("body")
        return body is not None and child.type not in self._flow.annotations

    def _use_inside(self, node: Node, use: Use) -> Use:
        """A target such as `a.b`, `a[i]` or `*p` changes an object, and gives no name a new value."""
        if use not in (Use.DECLARE, Use.ASSIGN) or "declarator" in node.type:
            return use
        first, *others = (child.type for child in node.children)
        is_place = "[" in others or not self._flow.access.isdisjoint(others)
        return Use.MUTATE if is_place or (first == "*" and use is Use.ASSIGN) else use

    def _token(self, word: str, step: Step, visit: _Visit) -> None:
        if word in self._flow.access:
            start = visit.node.start_byte
            is_super = _SUPER_CALL.search(self._text, max(start - 80, 0), start)
            self._receiver = self._chain or ("super" if is_super else "",)
        else:
            self._receiver = ()
        self._chain = ()
        self._word(word, step, visit)

    def _word(self, word: str, step: Step, visit: _Visit) -> None:
        step.first_word = step.first_word or word
        step.last_word = word if word != ";" else step.last_word
        if (word in self._flow.exits or word in self._flow.jumps) and visit.closure == step.closure:
            step.exit_words.add(word)

    def _mention(self, node: Node, visit: _Visit) -> None:
        flow, step, text = self._flow, visit.step, self._text
        mention = Mention(text[node.start_byte : node.end_byte], node.start_byte, visit.use)
        mention.receiver, mention.closure = self._receiver, visit.closure
        self._chain, self._receiver = (*self._receiver, mention.name), ()
        if not mention.receiver:
            self._word(mention.name, step, visit)
        before_mark = _LABEL_END.match(text, mention.end) is not None
        # Finding a parent takes a walk from the root, so it is done only where it can matter.
        parent = node.parent if before_mark or flow.shorthands or flow.bare_calls else None
        around = parent.type if parent else ""
        if around in flow.labelled and before_mark and not mention.receiver:
            return
        is_method = parent is not None and parent.child_by_field_name("method") == node
        is_command = flow.bare_calls and step.node_type == node.type
        mention.called = is_method or is_command or _CALL_START.match(text, mention.end) is not None
        # Go wraps the key of an entry in a node of its own.
        holder = parent.parent.type if before_mark and parent and parent.parent else ""
        mention.is_key = not flow.shorthands.isdisjoint((node.type, around, holder))
        step.mentions.append(mention)


def _fields(node: Node) -> list[str | None]:
    cursor = node.walk()
    cursor.goto_first_child()
    fields = [cursor.field_name]
    while cursor.goto_next_sibling():
        fields.append(cursor.field_name)
    return fields


def _is_assigning(node: Node) -> bool:
    """Some grammars have one node type for `i++` and for `!done`."""
    return "unary" not in node.type or any(child.type in ("++", "--") for child in node.children)


def _is_pattern(node: Node, field: str | None, use: Use) -> bool:
    """Whether a `value` field holds a target, as it does in `a[i] = 1` and in `{key: name} = entry`."""
    return field == "value" and (use is Use.MUTATE or node.type == "pair_pattern")
