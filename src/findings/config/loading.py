"""Reads the config, with errors that name the key."""

import difflib
import re
from collections.abc import Callable
from typing import Any

import msgspec

from findings.config.config import Config
from findings.model.errors import FindingsError
from findings.model.vocabulary import Choice
from findings.text.decoding import decode

PATHS = (".findings/config.yaml", ".findings/config.yml")

_PLAIN_WORDS = {"`object`": "a mapping", "`array`": "a list", "`str`": "text", "`int`": "a whole number"}


def load_config(read: Callable[[str], bytes | None]) -> Config:
    """`read` gives a file's bytes by its path from the root, from the work tree or from a commit."""
    for path in PATHS:
        if (data := read(path)) is not None:
            return parse_config(data, path)
    return Config()


def parse_config(data: bytes, name: str) -> Config:
    from findings.text.safe_yaml import load_documents

    documents = load_documents(decode(data), name)
    if len(documents) > 1:
        raise FindingsError(f"{name} has {len(documents)} YAML documents.", "Join them into one.")
    try:
        return msgspec.convert(_without_empty(documents[0]) if documents else {}, Config, strict=False)
    except msgspec.ValidationError as error:
        raise _explain(str(error), name) from None


def _without_empty(value: Any) -> Any:
    """A key whose lines are all commented out keeps its default."""
    if isinstance(value, dict):
        return {key: _without_empty(item) for key, item in value.items() if item is not None}
    return value


def _explain(error: str, name: str) -> FindingsError:
    problem, _, place = error.partition(" - at `$")
    place = place.strip(".`")
    choices = _choices(place)
    if unknown := re.search(r"unknown field `(.*)`", problem, re.DOTALL):
        close = difflib.get_close_matches(unknown[1].lower(), choices, n=1)
        hint = f"Did you mean `{close[0]}`?" if close else f"The keys there are: {', '.join(choices)}."
        return FindingsError(
            f"{name} has the unknown key `{f'{place}.' if place else ''}{unknown[1]}`.", hint
        )
    for term, words in _PLAIN_WORDS.items():
        problem = problem.replace(term, words)
    hint = f"Use one of: {', '.join(choices)}." if choices and "enum" in problem else "Correct that value."
    where = f"`{place}`" if place else "the top level"
    return FindingsError(f"{name}, at {where}: {problem[0].lower()}{problem[1:].replace('enum ', '')}.", hint)


def _choices(place: str) -> list[str]:
    """The keys or words that are valid at a place such as `scan.scanners[0]`."""
    kinds = msgspec.inspect
    shape = kinds.type_info(Config)
    for step in re.findall(r"\[[^\]]*\]|[^.\[]+", place):
        if isinstance(shape, kinds.StructType):
            shape = next((field.type for field in shape.fields if field.encode_name == step), shape)
        else:
            shape = getattr(shape, "item_type", None) or getattr(shape, "value_type", shape)
        if isinstance(shape, kinds.UnionType):
            shape = shape.types[0]
    if isinstance(shape, kinds.StructType):
        return [field.encode_name for field in shape.fields]
    return list(shape.cls) if isinstance(shape, kinds.EnumType) and issubclass(shape.cls, Choice) else []
