"""Places in the new code where the ingredients live on, and are harmless for a reason that can be stated."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from findings.proofs.code_text import arguments_of, end_of_arguments, words
from findings.proofs.rule.account.constants import constant_strings
from findings.proofs.rule.account.ingredients import Ingredient
from findings.proofs.rule.account.old_match import OldMatch
from findings.proofs.rule.account.remains import Place
from findings.proofs.rule.missing_match import MissingMatch
from findings.rules.definition import Query
from findings.rules.validation import fault

_NOTHING = r"(?:None|null|nil|undefined|nullptr|NULL)\b"
KEY = re.compile(rf"""(\w+)["']?\]?\s*(?::=|=>|[=:])(?![=:])(?!\s*{_NOTHING})""")
SWITCH = re.compile(r"\b(\w+)\s*[=:]\s*([Tt]rue|[Ff]alse)\b")


class Exemption(NamedTuple):
    place: Place
    reason: str
    """A clause, in which "it" is the rule."""


def exemptions(missing: MissingMatch, old: OldMatch, ingredients: list[Ingredient]) -> list[Exemption]:
    found = [*_by_the_rule(missing), *_by_an_argument(missing, old)]
    found = [one for one in found if not _has_the_opposite(missing, one.place)]
    found += (
        Exemption(place, "the string is now a constant")
        for place in constant_strings(missing, old, ingredients)
    )
    return list(dict.fromkeys(found))


def _wording(missing: MissingMatch) -> str:
    """What the finding and its rule say about the problem and its fix."""
    rule = missing.rule
    return f"{missing.condition} {rule.condition} {rule.note}" if rule.origin else missing.condition


def _has_the_opposite(missing: MissingMatch, place: Place) -> bool:
    """Whether the code there has `check=False`, where the wording only speaks of `check=True`."""
    code = missing.diff.open(place[0]).text[slice(*place[1])]
    said, given, had = (
        {(key, value.lower()) for key, value in SWITCH.findall(text)}
        for text in (_wording(missing), code, missing.diff.held_lines)
    )
    asked = {key for key, _ in said} - {key for key, _ in had}
    return any(key in asked for key, _ in given - said)


# The rule itself lets the code pass


def _by_the_rule(missing: MissingMatch) -> Iterator[Exemption]:
    """Code that matches the rule without its exceptions, and so has met one of them."""
    for piece in missing.reach.pieces:
        # What surrounds a call in a helper says nothing of what surrounds the call of that helper.
        query = without_exceptions(
            missing.rule.query, surroundings=not piece.name and not missing.diff.left_behind
        )
        file = piece.file
        if query and file.searchable.language in query.languages and missing.rule.covers(file.path):
            for match in missing.diff.files.matches(
                replace(missing.rule, query=query), file.path, file.searchable.language
            ):
                start, end = file.range_of_hit(match.hit)
                is_there = start < piece.extent[1] and piece.extent[0] < end
                if is_there and not (file.path == missing.diff.path and _is_only_assigned(missing, start)):
                    yield Exemption((file.path, (start, end)), "the code now meets one of its exceptions")


def _is_only_assigned(missing: MissingMatch, start: int) -> bool:
    """Whether a result that was dropped now goes to a variable which nothing reads."""
    diff = missing.diff
    before = diff.file.text[diff.file.lines_around((start, start))[0] : start]
    variable = re.fullmatch(r"\s*(?:\w+\s+)*\$?(\w+)\s*:?=\s*(?:await\s+)?", before)
    if variable is None or re.match(r"[^(]*=", diff.held_lines):
        return False
    return variable[1] == "_" or words(diff.after).count(variable[1]) == 1


@cache
def without_exceptions(query: Query, surroundings: bool) -> Query | None:
    """The query without any `not`. With `surroundings`, also without an `inside` that only asks for a form.

    None if that leaves the same query, or none that is valid.
    """
    if not query.config:
        return None
    config = json.loads(query.config)
    relaxed = {**config, "rule": _relaxed(config["rule"], surroundings)}
    for section in ("constraints", "utils"):
        parts = {name: _relaxed(part, False) for name, part in config.get(section, {}).items()}
        if parts:
            relaxed[section] = {name: part or {"regex": ""} for name, part in parts.items()}
    result = replace(query, config=json.dumps(relaxed, sort_keys=True))
    return None if relaxed == config or fault(result) else result


def _relaxed(rule: dict[str, Any], surroundings: bool) -> dict[str, Any]:
    """Empty if the rule then asks for nothing."""
    relaxed = {}
    for key, part in rule.items():
        if key == "not" or (key == "inside" and surroundings and _asks_only_for_a_form(part)):
            continue
        if key in ("all", "any"):
            branches = [_relaxed(branch, surroundings) for branch in part]
            part = [branch for branch in branches if branch] if key == "all" or all(branches) else []
        elif key in ("has", "inside", "precedes", "follows"):
            part = _relaxed(part, False)
            part = part if part.keys() - {"stopBy", "field"} else {}
        if part not in ([], {}):
            relaxed[key] = part
    return relaxed


def _asks_only_for_a_form(inside: dict[str, Any]) -> bool:
    """A direct parent, or ancestors by their kinds. Neither can be moved into a variable."""
    return "stopBy" not in inside or not re.search('"(?:pattern|regex|matches)"', json.dumps(inside))


# The call has gained what the finding asks for


def _by_an_argument(missing: MissingMatch, old: OldMatch) -> Iterator[Exemption]:
    """The old call with a further argument, which the finding's condition or the rule's text names.

    The object that it is called on may have the argument instead, as a client has its time-out.
    """
    callee = re.search(r"(\w+)\(", old.text)
    opening = old.extent[0] + callee.end(1) if callee else 0
    closing = end_of_arguments(old.source.text, opening)
    if not callee or not closing:
        return
    count = len(arguments_of(old.source.text[opening:closing]))
    asked = _names_in(_wording(missing)) - {_plain(word) for word in words(old.text)}
    for piece in missing.reach.pieces:
        text = piece.file.text
        for start, end in piece.file.calls_of(callee[1], piece.extent):
            arguments = arguments_of(text[start:end])
            given = [name for argument in arguments[count:] for name in _given(missing, argument)]
            if receiver := re.search(r"(\w+)\s*(?:\.|->)\s*$", text[max(start - 100, 0) : start]):
                given += _keys_of(missing, receiver[1])
            gained = [name for name in given if _plain(name) in asked]
            # If the call would not match without it either, the argument is not what stops the match.
            without = [((opening, closing), f"({', '.join(arguments[:count])})")]
            if gained and old.survives([without]) == [True]:
                yield Exemption((piece.file.path, (start, end)), f"the call has gained `{gained[0]}`")


def _given(missing: MissingMatch, argument: str) -> list[str]:
    """The keys that the argument sets. If it has no key: its names, and the keys of what those hold."""
    if re.search(r"(?<!:)[=:](?!:)", argument):
        return KEY.findall(argument)
    names = []
    for name in words(argument):
        texts = [piece.text for piece in missing.reach.pieces if piece.name == name]
        if not any(re.search(rf"=\s*{_NOTHING}", text) for text in texts):
            names += [name, *_keys_of(missing, name)]
    return names


def _keys_of(missing: MissingMatch, name: str) -> list[str]:
    definitions = (piece.text for piece in missing.reach.pieces if piece.name == name)
    return [key for text in definitions for key in KEY.findall(text) if key != name]


def _names_in(text: str) -> set[str]:
    """Each word, and each two or three in a row: "time-out" and "time out" name `timeout`."""
    parts = words(text)
    return {_plain("".join(parts[at : at + size])) for at in range(len(parts)) for size in (1, 2, 3)}


def _plain(name: str) -> str:
    return name.replace("_", "").lower()
