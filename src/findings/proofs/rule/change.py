"""What was written where a match used to be, and the code that it leads to."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from findings.model.anchor import Anchor, Sighting
from findings.model.tree import Tree
from findings.proofs.rule.bindings import Binding
from findings.proofs.rule.definition import Rule
from findings.proofs.rule.disguises import disguise
from findings.proofs.rule.engine import Match
from findings.proofs.rule.languages import language_of, module_name, relatives
from findings.proofs.rule.literals import needs
from findings.proofs.rule.matching import squeezed
from findings.proofs.rule.surroundings import Surroundings, words
from findings.text.decoding import decode

_CALL_DEPTH = 4
_SELF = frozenset({"self", "this", "cls"})
_FILLERS = _SELF | {"true", "false", "True", "False", "None", "null", "nil", "new", "await", "err"}


class Change:
    """The difference between the code that held and the code that stands in its place."""

    def __init__(self, code: Surroundings, held: Anchor, commit: str | None, sighting: Sighting) -> None:
        self._code = code
        self._held = held
        self._commit = commit
        self._sighting = sighting
        self.seen = sighting.anchor or sighting.remains
        self.path = self.seen.path if self.seen else held.path

    @cached_property
    def changed_files(self) -> list[str]:
        changed = self._code.locator.changed_since(self._held, self._commit)
        return sorted(path for path in changed if path in self._code.tree.blobs)

    @cached_property
    def held_file(self) -> str | None:
        """The whole file as it held, where history has it."""
        data = self._code.history.read_blob(self._held.blob)
        return None if data is None else decode(data)

    def left_alone(self, path: str) -> bool:
        """Whether history shows that file, as it is now, beside the code that held."""
        earlier = self._last_held_tree
        return earlier is not None and earlier.blobs.get(path) == self._code.tree.blobs[path]

    @cached_property
    def _last_held_tree(self) -> Tree | None:
        # A symbol that is lost may have been copied first, and deleted later.
        return self._code.history.last_with(self._held.path, self._held.blob) if self.seen else None

    @cached_property
    def held_symbol(self) -> str:
        excerpt = self._code.locator.excerpt(self._held)
        return excerpt.text if excerpt else ""

    @cached_property
    def held_lines(self) -> str:
        return "\n".join(self._flagged_lines(self._held))

    def _flagged_lines(self, anchor: Anchor) -> list[str]:
        excerpt = self._code.locator.excerpt(anchor)
        if excerpt is None:
            return []
        first, last = excerpt.start_line - excerpt.first_line, excerpt.end_line - excerpt.first_line
        return [line.strip() for line in excerpt.text.split("\n")[first : last + 1]]

    @cached_property
    def _before_and_after(self) -> tuple[str, str, int]:
        """The two texts to compare, and the line on which the second starts."""
        excerpt = self._code.locator.excerpt(self.seen) if self.seen else None
        if excerpt:
            return self.held_symbol, excerpt.text, excerpt.first_line
        return self.held_file or self.held_symbol, self._code.text(self.path), 1

    @cached_property
    def _written(self) -> dict[int, str]:
        """The lines that are new, by number."""
        before, after, first = self._before_and_after
        kept = Counter(line.strip() for line in before.split("\n"))
        now = Counter(line.strip() for line in after.split("\n"))
        lines = enumerate(map(str.strip, after.split("\n")), first)
        return {number: line for number, line in lines if line and now[line] > kept[line]}

    @cached_property
    def new_words(self) -> frozenset[str]:
        before, after, _ = self._before_and_after
        return frozenset(Counter(words(after)) - Counter(words(before))) - _SELF

    @property
    def is_rewrite(self) -> bool:
        """Whether the flagged code is still there in some form, and something new was written."""
        return self._sighting.anchor is not None and bool(self.new_words)

    @property
    def is_layout(self) -> bool:
        """Whether the flagged code was laid out differently, beyond its indentation, and no more."""
        anchor = self._sighting.anchor
        lines = "\n".join(self._flagged_lines(anchor)) if anchor else ""
        bare = [re.sub("[()]", "", squeezed(text)) for text in (lines, self.held_lines)]
        return lines != self.held_lines and bare[0] == bare[1]

    @property
    def is_deletion(self) -> bool:
        if self._sighting.anchor:
            return False
        if self.seen is None and (self._held.symbol or self.held_file is None):
            return True
        return not self.new_words - {"pass"}

    @cached_property
    def _new_names(self) -> frozenset[str]:
        """The new words, and what they were imported as."""
        imported = (one for one in self._code.bindings(self.path) if one.imported)
        return self.new_words.union(
            *(words(one.value)[-1:] for one in imported if one.name in self.new_words)
        )

    def names(self, match: Match) -> bool:
        """Whether the new code names the function, the class or the variable that holds the match."""
        if self._is_here(match) and self.seen is not None:
            return False
        if self._new_names.intersection(match.hit.scope):
            return True
        lines = self._code.lines(match.path, match.hit.start_line, match.hit.start_line)
        return bool(
            self._new_names.intersection(words(lines[: match.hit.start_column].partition("=")[0])[-1:])
        )

    def calls(self, match: Match) -> bool:
        """Whether the new code beyond doubt calls the function that holds the match."""
        scope = match.hit.scope
        if not scope or scope[-1] not in self._new_names or self._is_here(match):
            return False
        return self._calls(match.path, scope[-1], scope[-2] if len(scope) > 1 else None)

    def _calls(self, path: str, name: str, owner: str | None) -> bool:
        if self.seen is None and self.held_file is None:
            return False  # the whole file looks new
        module = module_name(path)
        near = path == self.path or module in self._code.words(self.path)
        near = near or (path.endswith(".go") and path.rpartition("/")[0] == self.path.rpartition("/")[0])
        if name not in self.new_words:
            return near  # imported under another name
        written = "\n".join(self._written.values())
        receivers = re.findall(rf"(?:([\w$]+)(?:\(\))?(?:\.|::|->)|(?<![\w$.])){re.escape(name)}\(", written)
        return any(
            receiver in (module, owner) or (near and receiver in {"", *_SELF}) for receiver in receivers
        )

    def _is_here(self, match: Match) -> bool:
        _, after, first = self._before_and_after
        inside = first <= match.hit.start_line <= first + after.count("\n")
        return self.seen is not None and match.path == self.path and inside

    @cached_property
    def _reached(self) -> frozenset[str]:
        """The names that the symbol leads to, through definitions in the files that changed."""
        reached = self._new_names.union(words(self._before_and_after[1]) if self.seen else ())
        fresh = set(reached)
        for _ in range(_CALL_DEPTH):
            found: set[str] = set()
            for path in self._changed_code:
                if fresh & self._code.words(path):
                    found.update(*map(words, self._definitions(path, fresh)))
            fresh = found - reached - _SELF
            reached |= fresh
        return reached

    @cached_property
    def _changed_code(self) -> list[str]:
        family = relatives(language_of(self.path) or "")
        paths = dict.fromkeys([self.path, *self.changed_files])
        return [path for path in paths if language_of(path) in family and path in self._code.tree.blobs]

    def _definitions(self, path: str, names: set[str]) -> Iterator[str]:
        for symbol in self._code.symbols(path):
            if symbol.own_name in names:
                yield self._code.lines(path, symbol.start_line, symbol.end_line)
        for binding in self._code.visible(path, []):
            if binding.name.rpartition(".")[2] in names:
                yield binding.value

    def reaches(self, match: Match) -> bool:
        """Whether the symbol may lead to the match, in any number of steps."""
        return bool(self._reached.intersection(match.hit.scope)) or self.names(match)

    def is_related(self, match: Match) -> bool:
        """Whether the match lies in this symbol, in its class, or in code that uses it."""
        chain = ((self.seen or self._held).symbol or "").split(".")
        hit = match.hit
        if self._is_here(match) or (match.path == self.path and chain[0] == "".join(hit.scope[:1])):
            return True
        around = [
            one for one in self._code.symbols(match.path) if one.start_line <= hit.start_line <= one.end_line
        ]
        if not around:
            return chain[-1] in self._code.words(match.path)
        user = words(self._code.lines(match.path, around[-1].start_line, around[-1].end_line))
        return not set(chain).isdisjoint(user)

    def resembles(self, match: Match, rule: Rule) -> bool:
        """Whether the match shares a name with the flagged code, beyond those that every match has."""
        hit = match.hit
        text = self._code.lines(match.path, hit.start_line, hit.end_line)[hit.start_column :]
        common = _FILLERS.union(words(rule.query.config + rule.query.regex))
        return bool(set(words(text)).intersection(words(self.held_lines)) - common)

    def disguise(self, rule: Rule) -> str | None:
        """How the rule still matches the new code, or a function that it calls, as a phrase."""
        if rule.query.regex:
            return None
        for path, lines in self._new_code():
            language = rule.query.language_for(path)
            if language and lines:
                names = self._code.visible(path, lines) + self._imported_aliases(path, lines, rule, language)
                if how := disguise(rule, self._code.searchable(path, language), set(lines), names):
                    return how
        return None

    def _new_code(self) -> Iterator[tuple[str, list[int]]]:
        if self.path not in self._code.tree.blobs:
            return
        yield self.path, list(self._written)
        for path in self._changed_code:
            if self._new_names & self._code.words(path):
                for symbol in self._code.symbols(path):
                    owner = symbol.name.split(".")[-2:-1]
                    name = symbol.own_name
                    if name in self._new_names and self._calls(path, name, owner[0] if owner else None):
                        yield path, list(range(symbol.start_line + 1, symbol.end_line + 1))

    def _imported_aliases(self, path: str, lines: list[int], rule: Rule, language: str) -> list[Binding]:
        """Names for what the rule looks for, given in another file that changed."""
        sought = frozenset[str]().union(*needs(rule.query.config, language))
        used = set(words(self._code.lines(path, min(lines), max(lines)))) & self.new_words
        found = []
        for other in self._changed_code:
            if other != path and used & self._code.words(other) and sought & self._code.words(other):
                for binding in self._code.visible(other, []):
                    if (name := binding.name.rpartition(".")[2]) in used:
                        found += [
                            Binding(one, binding.value, 0, 0)
                            for one in (name, f"{module_name(other)}.{name}")
                        ]
        return found
