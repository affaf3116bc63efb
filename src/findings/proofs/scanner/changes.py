"""Compares a scanner's finding with the version of its code that was last reported."""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from findings.anchors.stored.bodies import Code
from findings.model.anchor import Anchor, Location
from findings.model.events import Observed
from findings.model.proof import AnyProof
from findings.proofs.code_text import callees, words
from findings.proofs.prover import ProofContext
from findings.proofs.scanner.indirection import Rewrite
from findings.syntax.source import Source, lexicon_of
from findings.syntax.suppressions import silenced
from findings.text.decoding import decode
from findings.text.secrets import MASK

if TYPE_CHECKING:
    from findings.anchors.dependencies.reader import DependencyReader

LARGE_FILE = 1_000_000
"""Semgrep skips a larger file without a word, and other tools have similar limits."""

# Ways to switch a tool off that `silenced` cannot match to a rule's id.
_DIRECTIVE = re.compile(
    r"pylint:\s*disable|@Suppress|SuppressMessage|#!?\[(?:allow|expect)\(|#\s*pragma\b.*\b(?:ignored|disable)"
    r"|(?:#|//|/\*)[ \t]*(?!(?:type|pyright|ty|ruff|findings):\s*ignore)"
    r"[\w-]+[: ]\s?(?:skip|ignore|allow)[_:=]"
    r"|gitleaks:allow|isort:\s*(?:skip|off)|nosec[ \t:]+[a-z]+\b|@generated|DO NOT EDIT|//go:build"
)
_LONGEST_CALL = 10
"""A result on more lines is about a block, and not about what one call in it does."""
_LONGEST_FLAGGED = 2_000
_GAP_LINE = re.compile(r"\s*(?:(?:#|//).*)?")


class CodeChanges:
    def __init__(self, context: ProofContext) -> None:
        self._context = context
        self._tree = context.tree
        self._history = context.checkout.history
        self._text = lru_cache(8)(self._read)
        self._added_lines = lru_cache(8)(self._find_added_lines)
        self._obstacle = cache(self._find_obstacle)

    def data(self, anchor: Anchor) -> bytes | None:
        """The file that the anchor is in, if this clone has that version."""
        return self._data(anchor.path, anchor.blob)

    def _data(self, path: str, blob: str) -> bytes | None:
        return self._tree.read(path) if self._tree.blobs.get(path) == blob else self._history.read_blob(blob)

    def _read(self, path: str, blob: str) -> str | None:
        data = self._data(path, blob)
        return None if data is None else decode(data)

    def has_same_bytes(self, then: Anchor, now: Anchor) -> bool:
        """Compares the enclosing symbols, or outside a symbol the statements. Layout rules need the bytes."""
        if then.blob == now.blob:
            return True
        if then.fingerprint != now.fingerprint:
            return False
        old, new = (self._context.bodies.get(each.code, Code) for each in (then, now))
        if old and new and old.text != new.text:
            return False
        before, after = self._surroundings(then), self._surroundings(now)
        return before is None or before == after

    def _surroundings(self, anchor: Anchor) -> list[str] | None:
        """The flagged lines, with the blank and comment lines above them."""
        text = self._text(anchor.path, anchor.blob)
        if text is None:
            return None
        lines = text.split("\n", anchor.end_line)[: anchor.end_line]
        first = min(anchor.start_line - 1, len(lines))
        while first > 0 and _GAP_LINE.fullmatch(lines[first - 1]):
            first -= 1
        # What stands at the top of the file is its header, and belongs to no code.
        return lines[first or anchor.start_line - 1 :]

    def in_dependencies(self, then: Anchor, commit: str | None, now: Anchor) -> str | None:
        """A sentence that names a changed function, constant or import that the code depends on."""
        earlier = self._dependencies.baseline(then, commit, now, callers=False)
        changes = self._dependencies.changes(
            earlier, self._dependencies.read(now, callers=False), strict=True
        )
        certain = (
            each for each in changes if each.counts and each.certain and each.before is not earlier.parts[0]
        )
        return next((each.describe() for each in certain), None)

    def has_new_use(self, name: str, then: Anchor, now: Anchor) -> bool:
        """Whether the file's code, comments aside, mentions the name more often than it did."""
        counts = []
        for anchor in (then, now):
            text = self._text(anchor.path, anchor.blob)
            if text is None:
                return False
            tokens = Source(anchor.path, text).tokens(0, len(text)).words
            counts.append(sum(token.strip("\"'") == name for token in tokens))
        return counts[1] > counts[0]

    def is_only_beside(self, then: Anchor, commit: str | None, now: Anchor) -> bool:
        """Whether an edit of the symbol has left the flagged lines, and all that they depend on, alone."""
        lines = self._surroundings(now) or []
        own_name = (now.symbol or "").rpartition(".")[2]
        # A result on the symbol's name is about the whole symbol.
        if self._surroundings(then) != lines or any(f"{own_name}(" in line for line in lines):
            return False
        earlier = self._dependencies.baseline(then, commit, now, callers=False)
        changes = self._dependencies.changes(earlier, self._dependencies.read(now, callers=False))
        return not any(each.counts for each in changes)

    @cached_property
    def _dependencies(self) -> "DependencyReader":
        from findings.anchors.dependencies.reader import DependencyReader

        return DependencyReader(self._tree, self._context.bodies, self._history, self._context.cache)

    def new_obstacle(self, then: Anchor, now: Anchor) -> str | None:
        """What has come into the file that makes some tools skip it, without a trace in their report."""
        obstacle = self._obstacle(now.path, now.blob)
        if now.blob == then.blob or obstacle in (None, self._obstacle(then.path, then.blob)):
            return None
        return f"{now.path} {obstacle}"

    def _find_obstacle(self, path: str, blob: str) -> str | None:
        data = self._data(path, blob)
        if data is None:
            return None
        if len(data) > LARGE_FILE:
            return "has become very large"
        if b"\0" in data or data.decode(errors="ignore").encode() != data:
            return "is not valid UTF-8"
        return "has syntax errors" if Source(path, decode(data)).structure.errors else None

    def indirection(self, then: Anchor, now: Anchor | None, path: str, message: str) -> str | None:
        """What the flagged code used, if the file at `path` now has it in another spelling."""
        blob = self._tree.blobs.get(path)
        if blob in (None, then.blob) or then.end_line - then.start_line >= _LONGEST_CALL:
            return None
        return Rewrite(
            flagged="\n".join(self._unmasked_lines(then))[:_LONGEST_FLAGGED],
            message=message,
            old_symbol=self._symbol(then),
            new_symbol=self._symbol(now) if now else "",
            added=self._added_lines(then.path, then.blob, path, blob),
            removed=self._added_lines(path, blob, then.path, then.blob),
            new_file=self._text(path, blob) or "",
            lexicon=lexicon_of(path),
        ).what_lives_on()

    def files_of_new_helpers(self, then: Anchor, commit: str | None, now: Anchor) -> Iterator[str]:
        """The changed files that the code's file names, with a function that it has begun to call."""
        old, new = ({callee[-1] for callee in callees(self._symbol(each))} for each in (then, now))
        if new <= old:
            return
        locator, named = self._context.locator, set(words(self._text(now.path, now.blob) or ""))
        for path in locator.changed_since(then, commit):
            is_named = path != now.path and named.issuperset(words(PurePosixPath(path).stem))
            if is_named and any(symbol.own_name in new - old for symbol in locator.symbols(path)):
                yield path

    def _symbol(self, anchor: Anchor) -> str:
        excerpt = self._context.locator.excerpt(anchor)
        return "\n".join(line.strip() for line in excerpt.text.split("\n")) if excerpt else ""

    def _unmasked_lines(self, anchor: Anchor) -> list[str]:
        """An anchor stores no secret, so the lines come from git if it has them."""
        lines = self.lines(anchor)
        text = self._text(anchor.path, anchor.blob) if any(MASK in line for line in lines) else None
        if text is None:
            return lines
        return [line.strip() for line in text.split("\n")[anchor.start_line - 1 : anchor.end_line]]

    def _find_added_lines(self, old_path: str, old_blob: str, path: str, blob: str) -> str:
        """All of them are new if this clone lacks the old file."""
        old = {line.strip() for line in (self._text(old_path, old_blob) or "").split("\n")}
        new = (line.strip() for line in (self._text(path, blob) or "").split("\n"))
        return "\n".join(line for line in new if line not in old)

    def may_hold(self, place: Location, then: Anchor | None) -> bool:
        """A place that resembles the lost symbol cannot have its problem without any of the flagged calls."""
        calls = [callee[-1] for callee in callees("\n".join(self.lines(then)))] if then else []
        text = self._context.locator.source(place.path) or ""
        there = "\n".join(text.split("\n")[place.start_line - 1 : place.end_line])
        # A flagged definition looks like a call of its own name.
        own_name = ((then and then.symbol) or "").rpartition(".")[2]
        return not calls or own_name in calls or not set(calls).isdisjoint(re.findall(r"\w+", there))

    def lines(self, anchor: Anchor) -> list[str]:
        """The flagged lines as the anchor stored them, without their indentation."""
        excerpt = self._context.locator.excerpt(anchor)
        if excerpt is None:
            return []
        first = max(excerpt.start_line - excerpt.first_line, 0)
        lines = excerpt.text.split("\n")[first : first + excerpt.end_line - excerpt.start_line + 1]
        return [line.strip() for line in lines]

    def has_new_directive(self, then: Anchor, now: Anchor) -> bool:
        """Whether the code has gained a comment or an annotation that may switch some tool off."""
        added = self._added_lines(then.path, then.blob, now.path, now.blob)
        return bool(_DIRECTIVE.search(added)) and self._directives(now) > self._directives(then)

    def _directives(self, anchor: Anchor) -> int:
        """Counts those in the enclosing symbol, and those at the top level of the file."""
        code = self._context.bodies.get(anchor.code, Code)
        lines = (self._text(anchor.path, anchor.blob) or "").split("\n")
        outside = [line for line in lines if line[:1].strip()] + lines[
            max(anchor.start_line - 3, 0) : anchor.end_line
        ]
        found = {line.strip() for line in (*outside, *(code.text.split("\n") if code else ()))}
        return sum(bool(_DIRECTIVE.search(line)) for line in found)

    def silencing(self, proof: AnyProof, then: Observed, now: Anchor | None) -> bool | None:
        """True if a comment has come to silence the rule since a report, False if one has gone, else None.

        A comment that was there when the tool still reported the result is one that the tool ignores.
        """
        has = bool(self._has_comment(now, proof))
        if not (has or then.silenced):
            return None
        had = self._has_comment(then.seen, proof)
        if had is None:
            had = then.silenced
        return None if has == had else has

    def _has_comment(self, anchor: Anchor | None, proof: AnyProof) -> bool | None:
        text = self._text(anchor.path, anchor.blob) if anchor else None
        if anchor is None or text is None:
            return None
        return silenced(text, anchor.start_line, anchor.end_line, proof.rule_id or "", proof.reported_by)
