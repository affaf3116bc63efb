"""What a report has looked at, and so how far its silence can be taken."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

PathTest = Callable[[str], bool]
ControlRun = Callable[[Mapping[str, bytes]], Collection[tuple[str, str, int]]]
"""Runs the tool with these files put in place, and gives each result's rule, path and line."""

_FILE_NAME = re.compile(r"\w\.[a-zA-Z]\w{0,5}\b(?![.\w-]*\w)")


@dataclass(eq=False)
class Coverage:
    """For the runs of one tool in one category. Rules have their current ids."""

    tool: str
    """As `tool_key` gives it."""
    category: str
    wanted: PathTest
    """The files that the import was asked to look at."""
    is_named: bool = True
    is_complete: bool = True
    """False for a run that failed or is partial, whose silence means nothing."""
    command: str = ""
    controls: list[ControlRun] = field(default_factory=list)
    scopes: list[PathTest] = field(default_factory=list)
    """The files that the user says the tool has read. The empty path stands for the whole repository."""
    read: set[str] = field(default_factory=set)
    """The files that the report lists, or has results in."""
    rule_lists: list[frozenset[str] | None] = field(default_factory=list)
    """For each run, all the rules that ran, if it lists them."""
    disabled: set[str] = field(default_factory=set)
    troubles: dict[tuple[str, str], str] = field(default_factory=dict)
    """Signs of blindness, by path and rule. An empty path or rule stands for any."""
    notices: list[str] = field(default_factory=list)
    _noticed: defaultdict[str, dict[str, bool]] = field(default_factory=lambda: defaultdict(dict))

    def covers(self, path: str) -> bool:
        is_read = path in self.read or any(scope(path) for scope in self.scopes)
        return is_read and self.is_complete and (not path or self.wanted(path))

    def ran(self, rule: str) -> bool:
        return rule not in self.disabled and all(each is None or rule in each for each in self.rule_lists)

    def trouble(self, path: str, rule: str) -> str | None:
        """The report's own sign that the tool may have missed this rule in this file."""
        for key in ((path, ""), (path, rule), ("", rule)):
            if key in self.troubles and any(key):
                return self.troubles[key]
        if path and self._is_noticed(path.rpartition("/")[2], is_rule=False):
            return f"the report has a notification about {path}"
        if rule and self._is_noticed(rule, is_rule=True):
            return "the report has a notification about that rule"
        return None

    def _is_noticed(self, name: str, *, is_rule: bool) -> bool:
        """Some tools name the file only in a notification's text. One that names a file is about it alone."""
        known = self._noticed["rule" if is_rule else "file"]
        if name not in known:
            whole_name = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)")
            naming = (each for each in self.notices if name in each and whole_name.search(each))
            known[name] = any(not (is_rule and _FILE_NAME.search(each.replace(name, ""))) for each in naming)
        return known[name]
