"""Finds the rule behind a SARIF result, with its settings and its message."""

import re
from collections.abc import Sequence
from typing import TypeVar

from findings.formats.read import sarif_shapes as sarif

T = TypeVar("T")

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d{1,4})\}")
_LINK_TO_LOCATION = re.compile(r"(?<!\\)\[((?:[^\[\]\\]|\\.){1,500})\]\(\d{1,9}\)")
_ESCAPED = re.compile(r"\\([\[\]\\])")
_LISTS_ALL_RULES = ("semgrep", "opengrep")
_NO_RULE = sarif.Rule()


def item_at(items: Sequence[T] | None, index: int | None) -> T | None:
    return items[index] if items and index is not None and 0 <= index < len(items) else None


def word(text: str | None) -> str:
    return text.strip().lower() if text else ""


class RunRules:
    """The rules of one run."""

    def __init__(self, run: sarif.Run) -> None:
        self._tool = run.tool
        self._components = [run.tool.driver, *(run.tool.extensions or ())]
        # Of several rules with one id, the first wins, and the driver's come first.
        owned = [(each, rule) for each in self._components for rule in each.rules or ()][::-1]
        self._by_id = {rule.id: rule for _, rule in owned if rule.id}
        self._by_owner = {(id(each), rule.id): rule for each, rule in owned if rule.id}
        self._by_guid = {word(rule.guid): rule for _, rule in owned if rule.guid}
        self._overrides = {
            self.find(each.descriptor)[0]: each.configuration
            for invocation in run.invocations or ()
            for each in invocation.rule_configuration_overrides or ()
        }

    def find(self, reference: sarif.Reference) -> tuple[str, sarif.Rule]:
        """The rule's id and its description. The index decides between rules that share an id."""
        component, wanted = self._component(reference.tool_component), reference.id
        indexed = item_at(component.rules, reference.index)
        # Some tools give every result the index 0, so a known id outranks an index to another rule.
        if indexed and wanted in self._by_id and indexed.id != wanted:
            indexed = None
        rule = (
            indexed
            or self._by_guid.get(word(reference.guid))
            or self._by_owner.get((id(component), wanted or ""))
            or self._by_id.get(wanted or "")
            or _NO_RULE
        )
        return wanted or rule.id or "", rule

    def _component(self, reference: sarif.Reference | None) -> sarif.Component:
        if reference is None:
            return self._tool.driver
        if extension := item_at(self._tool.extensions, reference.index):
            return extension
        for each in self._components:
            if word(each.guid) == word(reference.guid) if reference.guid else each.name == reference.name:
                return each
        return self._tool.driver

    def default_level(self, rule_id: str, rule: sarif.Rule) -> str:
        layers = self._overrides.get(rule_id), rule.default_configuration
        return next((word(each.level) for each in layers if each and each.level), "warning")

    def text(self, message: sarif.Message, rule: sarif.Rule) -> str:
        """The message with its arguments filled in, and with plain text for its links to locations."""
        text = message.text or message.markdown
        if not text:
            shared = [each.global_message_strings for each in self._components]
            tables = (each for each in (rule.message_strings, *shared) if each and message.id in each)
            template = next((each[message.id or ""] for each in tables), rule.short_description)
            text = template.text if template else None
        text = _filled(text or "", message.arguments)
        return _LINK_TO_LOCATION.sub(_link_text, text).strip() if "](" in text else text.strip()

    def that_ran(self, brand: str, fired: set[str]) -> frozenset[str] | None:
        """Most tools list only the rules that fired. A tool that lists an idle rule lists them all."""
        lists_all = brand in _LISTS_ALL_RULES or bool(self._by_id.keys() - fired)
        return frozenset(self._by_id.keys() | fired) if self._by_id and lists_all else None

    def disabled(self, fired: set[str]) -> frozenset[str]:
        """Ruff marks even the rules that fired as disabled, so those do not count."""
        return frozenset(filter(self._is_disabled, {*self._by_id, *self._overrides} - fired))

    def _is_disabled(self, rule_id: str) -> bool:
        layers = self._overrides.get(rule_id), self._by_id.get(rule_id, _NO_RULE).default_configuration
        return next((not each.enabled for each in layers if each and each.enabled is not None), False)


def _link_text(link: re.Match[str]) -> str:
    """Code such as `handlers[key](1)` only looks like a link."""
    before = link.string[link.start() - 1 : link.start()]
    return link[0] if before.isalnum() or before in ("_", "]") else _ESCAPED.sub(r"\1", link[1])


def _filled(template: str, arguments: Sequence[object] | None) -> str:
    if not arguments:
        return template

    def fill(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        return str(arguments[int(match[1])]) if int(match[1]) < len(arguments) else match[0]

    return _PLACEHOLDER.sub(fill, template)
