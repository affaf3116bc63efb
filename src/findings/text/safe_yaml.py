"""Reads YAML within limits, with errors that name the place."""

from typing import Any, cast

import yaml

from findings.model.errors import FindingsError

MAX_DEPTH = 100
MAX_NODES = 5_000_000
"""The most values in a document, counted as if every alias were written out."""

_Base: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Loader(_Base):  # type: ignore[misc]
    """Keeps dates and the words yes, no, on and off as text, and refuses a key that is given twice."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"the key {key.value!r} is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
_Loader.add_constructor(
    "tag:yaml.org,2002:bool",
    lambda _, node: {"true": True, "false": False}.get(node.value.lower(), node.value),
)


def _check_limits(text: str) -> None:
    """Walks the parser's events, which expands nothing and needs no recursion."""
    total = 0
    sizes: dict[str, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, Loader=_Loader):
        problem = None
        if isinstance(event, yaml.AliasEvent):
            total += sizes.get(event.anchor or "", 1)
            if any(anchor == event.anchor for anchor, _ in opened):
                problem = "an alias refers to itself"
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor or ""] = total - start
        else:
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, total))
            total += 1
        if len(opened) > MAX_DEPTH:
            problem = f"it is nested more than {MAX_DEPTH} levels deep"
        if total > MAX_NODES:
            problem = f"it has more than {MAX_NODES:,} values once its aliases are written out"
        if problem:
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=cast(yaml.Mark, event.start_mark))


def load_documents(text: str, name: str) -> list[Any]:
    """Every document that isn't empty. `name` is the file as errors should call it."""
    try:
        _check_limits(text)
        return [document for document in yaml.load_all(text, Loader=_Loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f", line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        tab = mark is not None and "\t" in "".join(text.split("\n")[mark.line : mark.line + 1])
        hint = "Indent YAML with spaces, not tabs." if tab else "Correct the YAML at that place."
        raise FindingsError(f"{name}{place}: {error.problem}.", hint) from None
    except (yaml.YAMLError, ValueError, TypeError, AttributeError, LookupError) as error:
        raise FindingsError(f"{name} is not valid YAML: {' '.join(str(error).split())}.") from None
