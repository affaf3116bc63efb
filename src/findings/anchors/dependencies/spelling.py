"""One spelling for a slice, which stays the same through the changes that cannot affect it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from findings.anchors.code.enclosing import fingerprint_of
from findings.anchors.dependencies.condition import NO_CONDITION, Condition
from findings.anchors.dependencies.slicing import Slice
from findings.anchors.dependencies.statements.steps import Mention, Range, Shape, Step
from findings.anchors.dependencies.stored import Digests, Role
from findings.model.ids import digest
from findings.syntax.punctuation import MARKS
from findings.syntax.source import lexicon_of
from findings.syntax.tokens import lex

_Renaming = Callable[[Mention], str | None]


class Spelling:
    """`flagged` is the flagged range, in which annotations count. `callees` gives stand-ins for names."""

    def __init__(
        self,
        chosen: Slice,
        condition: Condition = NO_CONDITION,
        flagged: Range = (0, 0),
        callees: Mapping[str, str] | None = None,
    ) -> None:
        self._chosen = chosen
        self._scope = scope = chosen.scope
        self._condition = condition
        self._flagged = flagged
        self._steps = chosen.steps()
        kept = condition.words | {scope.source.text[slice(*flagged)].lstrip("$")}
        self._locals = {name for name in scope.locals if name.lstrip("$") not in kept}
        self._callees = {name: stand_in for name, stand_in in (callees or {}).items() if name not in kept}
        if condition.is_about_names:
            self._locals, self._callees = set(), {}

    def digests(self, text: str, tokens: str, with_roles: bool = False) -> Digests:
        scope = self._scope
        return Digests(
            text=text,
            tokens=tokens,
            relevant=self._digest(self._renaming({name: name for name in scope.parameters}, {})),
            renamed=self.renamed(),
            roles=self._roles() if with_roles else {},
            parameters=tuple(digest(name)[:4] for name in scope.parameters),
        )

    def renamed(self) -> str:
        positions = {name: f"p{position}_" for position, name in enumerate(self._scope.parameters)}
        return self._digest(self._renaming(positions, self._callees))

    def _renaming(self, parameters: dict[str, str], callees: Mapping[str, str]) -> _Renaming:
        """Numbers the names in the order of their first use."""
        numbered = dict(parameters)
        own_name = self._scope.symbol.own_name if self._scope.symbol else None

        def rename(mention: Mention) -> str | None:
            name = mention.name
            if self._is_local(mention):
                return numbered.setdefault(name, f"v{len(numbered) - len(parameters)}_")
            if name == own_name and mention.called and self._scope.variable(mention):
                return "itself_"
            if name in callees and not (mention.is_key and self._scope.flow.access):
                return callees[name]
            return None

        return rename

    def _is_local(self, mention: Mention) -> bool:
        return mention.name in self._locals and not mention.receiver and not mention.is_key

    def _digest(self, rename: _Renaming) -> str:
        depths: dict[Step | None, int] = {None: 0}
        # A `yield` anywhere puts off the whole function until its result is iterated.
        words = ["yield"] * any(step.first_word == "yield" for step in self._scope.steps)
        for step in self._steps:
            depths[step] = depths[step.parent] + 1
            if own := self._words(step, rename):
                is_flagged = self._chosen.roles[step] is Role.FLAGGED
                words += [f"\n{depths[step]} {_callback_number(step)} {is_flagged}", *own]
        return fingerprint_of(words)

    def _roles(self) -> dict[str, str]:
        words: dict[str, list[str]] = defaultdict(list)
        for step in self._steps:
            own = self._words(step, lambda mention: "v_" if self._is_local(mention) else None)
            words[self._chosen.roles[step].value] += own
        return {role: fingerprint_of(each)[:8] for role, each in words.items()}

    def _words(self, step: Step, rename: _Renaming) -> list[str]:
        if step in self._chosen.bare_exits:
            return [step.first_word]
        scope = self._scope
        is_bare_annotation = scope.only_annotates(step) and step.mentions[0].start == step.start
        if is_bare_annotation and scope.is_function and not self._counts(*step.annotations[-1]):
            return []
        text = "".join(self._pieces(step, rename))
        if step.node_type == "heredoc_body":
            return text.split()
        words = _words_of(text, scope.source.path)
        if step.shape is Shape.RESULT:
            return [word for word in words if word not in ("(", ")")]
        return words

    def _pieces(self, step: Step, rename: _Renaming) -> Iterator[str]:
        text = self._scope.source.text
        edits = [(start, end, " ") for start, end in step.holes]
        edits += [(start, end, "") for start, end in step.annotations if not self._counts(start, end)]
        for mention in step.mentions:
            if step.shape is Shape.RESULT and self._is_unused(mention):
                edits.append((mention.start, mention.end, ""))
            elif name := rename(mention):
                edits.append((mention.start, mention.end, name))
        position = step.start
        for start, end, replacement in sorted(edits):
            if start >= position:
                yield text[position:start]
                yield replacement
            position = max(position, end)
        yield text[position : step.end]

    def _is_unused(self, result: Mention) -> bool:
        """Whether it names a Go function's result only for the reader."""
        others = (each for step in self._scope.steps for each in step.mentions if each is not result)
        return self._is_local(result) and all(each.name != result.name for each in others)

    def _counts(self, start: int, end: int) -> bool:
        """Whether an annotation counts: it does if it is flagged, or if the condition names it."""
        is_flagged = start < self._flagged[1] and self._flagged[0] < end
        return is_flagged or self._condition.names_annotation(self._scope.source.text[start:end])


@lru_cache(maxsize=4096)
def _words_of(text: str, path: str) -> list[str]:
    return [word for word in lex(text, lexicon_of(path)).code.words if word not in MARKS and word != ";"]


def _callback_number(step: Step) -> int:
    """Tells apart the callbacks of one statement."""
    if not step.embedded or step.parent is None:
        return 0
    return len({other.block for other in step.parent.children if other.block <= step.block})
