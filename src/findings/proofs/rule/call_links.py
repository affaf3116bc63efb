"""Whether the code that replaced a match leads to another match. It goes by names, not by types."""

import re
from collections.abc import Iterator
from functools import cached_property

from findings.proofs.rule.diff import SELF, CodeDiff
from findings.proofs.rule.files import words
from findings.rules.engine import Match
from findings.syntax.languages import module_name
from findings.syntax.symbols import Symbol

_CALL_DEPTH = 4


class Links:
    """From the surest link to the vaguest: `calls`, `names`, `reaches`, `is_related`."""

    def __init__(self, change: CodeDiff) -> None:
        self._change = change
        self._code = change.code

    def calls(self, match: Match) -> bool:
        """Whether the new code calls the very function that holds the match."""
        scope = match.hit.scope
        if not scope or scope[-1] not in self._new_names or self._change.contains(match):
            return False
        return self._calls(match.path, list(scope))

    def names(self, match: Match) -> bool:
        """Whether the new code names the function, the class or the variable that holds the match."""
        if self._change.contains(match):
            return False
        hit = match.hit
        lead = self._code.lines(match.path, hit.start_line, hit.start_line)[: hit.start_column]
        variable = words(lead.partition("=")[0])[-1:] if "=" in lead else []
        return not self._new_names.isdisjoint([*hit.scope, *variable])

    def reaches(self, match: Match) -> bool:
        """Whether the symbol may lead to the match or to its module, in a few steps."""
        return not self._reached.isdisjoint([*match.hit.scope, module_name(match.path)]) or self.names(match)

    def is_related(self, match: Match) -> bool:
        """Whether the match lies in this symbol, in its class, or in code that uses it."""
        change, line = self._change, match.hit.start_line
        chain = ((change.seen or change.held).symbol or "").split(".")
        if change.contains(match) or (match.path == change.path and chain[0] == "".join(match.hit.scope[:1])):
            return True
        around = [one for one in self._code.symbols(match.path) if one.start_line <= line <= one.end_line]
        if not around:
            return chain[-1] in self._code.words(match.path)
        user = self._code.lines(match.path, around[-1].start_line, around[-1].end_line)
        return not set(chain).isdisjoint(words(user))

    def is_near(self, path: str) -> bool:
        """Whether the finding's file can use the other's functions by their bare names."""
        own = self._change.path
        same_package = path.endswith(".go") and path.rpartition("/")[0] == own.rpartition("/")[0]
        return path == own or same_package or module_name(path) in self._code.words(own)

    def helpers(self) -> Iterator[tuple[str, Symbol]]:
        """The functions that the new code calls, in the files that changed."""
        for path in self._change.changed_code:
            if self.is_near(path) and self._new_names & self._code.words(path):
                for symbol in self._code.symbols(path):
                    if symbol.own_name in self._new_names and self._calls(path, symbol.name.split(".")):
                        yield path, symbol

    @cached_property
    def _new_names(self) -> frozenset[str]:
        """The new words, and the names under which they were imported."""
        new = self._change.new_words
        imports = (one for one in self._code.bindings(self._change.path) if one.imported and one.name in new)
        return new.union(*(words(one.value)[-1:] for one in imports))

    def _calls(self, path: str, scope: list[str]) -> bool:
        change, name = self._change, scope[-1]
        if change.seen is None and change.held_file is None:
            return False  # the whole file looks new
        if name not in change.new_words:
            return self.is_near(path)  # imported under another name
        receivers = {module_name(path), *scope[-2:-1], *(("", *SELF) if self.is_near(path) else ())}
        call = rf"(?:([\w$]+)(?:\(\))?(?:\.|::|->)|(?<![\w$.])){re.escape(name)}\("
        return not receivers.isdisjoint(re.findall(call, "\n".join(change.written.values())))

    @cached_property
    def _reached(self) -> frozenset[str]:
        """The names that the symbol leads to, through definitions in the files that changed."""
        change = self._change
        reached = fresh = self._new_names.union(words(change.after.text) if change.seen else ())
        for _ in range(_CALL_DEPTH):
            paths = (path for path in change.changed_code if fresh & self._code.words(path))
            texts = [text for path in paths for text in self._definitions(path, fresh)]
            fresh = frozenset[str]().union(*map(words, texts)) - reached - SELF
            reached |= fresh
        return reached

    def _definitions(self, path: str, names: frozenset[str]) -> Iterator[str]:
        for symbol in self._code.symbols(path):
            if symbol.own_name in names:
                yield self._code.lines(path, symbol.start_line, symbol.end_line)
        for binding in self._code.visible(path, []):
            if binding.name.rpartition(".")[2] in names:
                yield binding.value
