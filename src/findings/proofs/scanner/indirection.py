"""Notices flagged code that has only gone behind a name, where a scanner's pattern no longer sees it."""

import re

_CALLED = re.compile(r"\b([A-Za-z_]\w+)\(")
_ARGUMENT = re.compile(r"""(?:^|[(,{] ?)(\w+)(?:=|: )([Tt]rue|[Ff]alse|"[^"\n]+"|'[^'\n]+')""", re.MULTILINE)
_LONGEST = 2000


def called_names(code: str) -> list[str]:
    return _CALLED.findall(code[:_LONGEST])


def hidden_behind_name(flagged: str, added: str, new_file: str) -> str | None:
    """The flagged call or argument that the new file reaches through an alias or a variable.

    `added` are the lines that the file has gained.
    """
    for name in called_names(flagged):
        if name not in added:
            continue
        alias = (
            rf"\w ?= ?[\w.]{{0,200}}\b{name};?$|\b{name} as \w|, ?{name}\)\(|\b{name}\.(?:call|apply|bind)\("
        )
        looked_up = rf"""(?:getattr\(.{{0,200}}|[\w)\]]\[)["']{name}["']|partial\([\w.]*\b{name}\b"""
        if re.search(f"{alias}|{looked_up}", added, re.MULTILINE):
            return name
    for keyword, literal in _ARGUMENT.findall(flagged[:_LONGEST]):
        if keyword not in added:
            continue
        value = re.escape(literal)
        variables = re.findall(rf"\b{keyword} ?[=:] ?([A-Za-z_][\w.]*)", added)
        in_variable = (rf"\b{re.escape(each)}(?:: \w+)? ?= ?{value}(?!\w)" for each in variables)
        in_mapping = rf"""["']{keyword}["']\]? ?[:=] ?{value}|dict\(.{{0,200}}\b{keyword}={value}"""
        if re.search(in_mapping, added) or any(re.search(each, new_file) for each in in_variable):
            return str(keyword)
    return None
