"""The signs that a tool could not have seen a problem, so that its silence closes nothing."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from msgspec import Struct
from msgspec.structs import replace

from findings.model import globs
from findings.model.anchor import Anchor
from findings.model.errors import FindingsError
from findings.model.ids import digest
from findings.proofs.deletion import Deletions, Objection
from findings.proofs.prover import ProofContext
from findings.proofs.scanner.absence import Absence
from findings.proofs.scanner.changes import CodeChanges
from findings.proofs.scanner.coverage import Coverage
from findings.proofs.scanner.messages import gist
from findings.proofs.scanner.settings import ToolSettings

_OFTEN_SKIPPED = re.compile(r"test|spec|mock|fixture|generated|_gen\b|_pb2|^[._]", re.IGNORECASE)

Witnesses = set[tuple[str, str]]
"""Each is `("rule", id)` or `("file", path)`."""


class PresentResult(Struct, frozen=True, gc=False):
    """A result that the report has."""

    rule: str
    path: str
    anchor: Anchor | None
    message: str
    born: int | None
    """The clock at which its finding was recorded. None for a new one."""


class Blindness:
    """Each sign is a clause that goes on from "the tool no longer reports it, but"."""

    def __init__(
        self,
        context: ProofContext,
        coverage: Coverage,
        changes: CodeChanges,
        present: Iterable[PresentResult],
    ) -> None:
        self._context = context
        self._coverage = coverage
        self._changes = changes
        self.settings = cache(ToolSettings(context.tree, coverage.tool, coverage.command).digest_for)
        self._is_newly_ignored = cache(self._find_is_newly_ignored)
        self._old_settings = cache(self._find_old_settings)
        self._by_path: defaultdict[str, list[PresentResult]] = defaultdict(list)
        for result in present:
            self._by_path[result.path].append(result)
        self._fired = {(each.rule, path) for path, results in self._by_path.items() for each in results}
        self._fired_rules = {rule for rule, _ in self._fired}

    def unread(self, absence: Absence) -> str | None:
        """A sign that the tool could not read the code."""
        finding, then = absence.finding, absence.last.anchor
        for path in absence.paths:
            if trouble := self._coverage.trouble(path or finding.proof.outside_target or "", absence.rule):
                return trouble
        if then is None or absence.path not in self._context.tree.blobs:
            return None
        now = finding.seen or replace(then, path=absence.path, blob=self._context.tree.blobs[absence.path])
        if finding.seen and self._changes.has_new_directive(then, now):
            return "the code has gained a comment or an annotation that may silence it"
        is_readable = finding.sighting is None or finding.sighting.readable
        if (absence.rule, absence.path) in self._fired and is_readable:
            return None
        return self._changes.new_obstacle(then, now)

    def out_of_reach(self, absence: Absence) -> str | None:
        """A sign that the problem lives on, in another place or under another name."""
        if renamed := self._under_another_rule(absence):
            return f"it reports the same under {renamed}. If the rule was renamed, add it to `rules.aliases`"
        for path in filter(None, absence.paths):
            if not self._coverage.covers(path):
                return f"the code may have moved to {path}, which the report does not cover"
        then = None if absence.is_about_file else absence.last.anchor
        finding = absence.finding
        message = finding.condition(self._context.bodies)
        if then and (part := self._changes.indirection(then, finding.seen, absence.path, message)):
            return f"{part} lives on in another spelling, which the tool may not follow"
        if then and finding.seen:
            for path in self._changes.files_of_new_helpers(then, absence.last.commit, finding.seen):
                is_alike = self._coverage.covers(path) and _is_same_kind_of_file(path, absence.path)
                if not is_alike and (absence.rule, path) not in self._fired:
                    return (
                        f"the code now calls a helper in {path}, and nothing shows that the rule runs there"
                    )
        return None

    def copy_elsewhere(self, absence: Absence) -> Objection | None:
        """For code that has left its place. A copy is harmless only in a file where the rule has fired."""
        finding = absence.finding
        has_stayed = finding.anchor and absence.path == absence.old_path
        if finding.held is None or has_stayed or absence.is_about_file:
            return None
        return self._deletions.objection(
            finding.held,
            finding.held_commit,
            lambda path: path == absence.path or (absence.rule, path) in self._fired,
        )

    @cached_property
    def _deletions(self) -> Deletions:
        return Deletions(self._context.checkout, self._context.locator, self._context.cache)

    def _under_another_rule(self, absence: Absence) -> str | None:
        finding, anchor = absence.finding, absence.finding.seen
        message = finding.condition(self._context.bodies).replace(finding.proof.rule_id or "\0", "")
        for other in self._by_path.get(absence.path or finding.proof.outside_target or "", ()):
            at, was_there = other.anchor, other.born is not None and other.born <= absence.last.clock
            is_apart = anchor and at and (at.start_line > anchor.end_line or anchor.start_line > at.end_line)
            if other.rule == absence.rule or was_there or is_apart:
                continue
            words = other.message.replace(other.rule or "\0", "")
            # The advisories of one package differ only in their numbers.
            if absence.is_about_file:
                is_same = words == message
            else:
                is_same = gist(words) == gist(message) or _short_id(other.rule) == _short_id(absence.rule)
            if is_same:
                return other.rule
        return None

    def witnesses(self, accounts: Iterable[tuple[Absence, str | None]]) -> Witnesses:
        """The rules and the files that fell silent altogether, although some of their code is unchanged.

        Two symbols that were edited only beside their flagged code count as one that is unchanged.
        """
        unchanged: Witnesses = set()
        edited: defaultdict[tuple[str, str], set[object]] = defaultdict(set)
        for absence, account in accounts:
            then, now = absence.last.anchor, absence.finding.anchor
            silent = [("rule", absence.rule)] if absence.rule not in self._fired_rules else []
            silent += [("file", absence.path)] if absence.path not in self._coverage.read else []
            if not (silent and then and now) or then.path != now.path or absence.is_about_file:
                continue
            # A result at the top level may depend on the rest of its file in ways that we cannot see.
            if (now.symbol is None and then.blob != now.blob) or self.unread(absence):
                continue
            if account is None:
                unchanged.update(silent)
            elif self._changes.is_only_beside(then, absence.last.commit, now):
                for key in silent:
                    edited[key].add((now.path, now.symbol))
        return unchanged | {key for key, symbols in edited.items() if len(symbols) > 1}

    def set_up_otherwise(self, absence: Absence, witnesses: Witnesses) -> str | None:
        """A sign that the tool would not report the old code either. A control run can clear it."""
        path, held = absence.path, absence.finding.held
        is_deleted = held and not absence.finding.seen and len(absence.paths) == 1
        # A single statement that cannot be found may only have been rewritten.
        if is_deleted and held and (held.symbol or path not in self._context.tree.blobs):
            return None
        if self._has_other_settings(absence):
            return "its settings have changed since it last did"
        if ("rule", absence.rule) in witnesses:
            return "the rule has fallen silent on unchanged code too, so it may be switched off"
        if ("file", path) in witnesses:
            return f"it has fallen silent on unchanged code in {path} too, so it may skip that file"
        if path != absence.old_path and not self._reads_new_file(absence):
            return f"the code has moved to {path}, and nothing shows that the rule runs there"
        if path and path not in self._coverage.read and self._is_newly_ignored(path, absence.last.commit):
            return f"an ignore file has begun to cover {path}, and many tools skip such files"
        return None

    def _has_other_settings(self, absence: Absence) -> bool:
        memo, command = absence.memo, self._coverage.command
        if memo.command and command and memo.command != digest(command):
            return True
        if memo.settings and bool(memo.command) == bool(command):
            return memo.settings != self.settings(absence.finding.proof.rule_id or "")
        # The memo is of format 1, or of another way to run the tool, so the settings are read from git.
        earlier = self._old_settings(absence.last.commit)
        rule = absence.finding.proof.rule_id or ""
        return earlier is None or earlier.digest_for(rule) != self.settings(rule)

    def _find_old_settings(self, commit: str | None) -> ToolSettings | None:
        tree = self._context.checkout.history.tree_at(commit) if commit else None
        return ToolSettings(tree, self._coverage.tool, self._coverage.command) if tree else None

    def _reads_new_file(self, absence: Absence) -> bool:
        """Tools skip folders and kinds of files, and switch rules off for some, without saying so."""
        then, now = absence.last.anchor, absence.finding.anchor
        if (absence.rule, absence.path) in self._fired:
            return True
        is_beside = posixpath.dirname(absence.path) == posixpath.dirname(absence.old_path)
        is_rewritten = then is None or now is None or self._changes.lines(then) != self._changes.lines(now)
        return is_beside and is_rewritten and _is_same_kind_of_file(absence.path, absence.old_path)

    def _find_is_newly_ignored(self, path: str, commit: str | None) -> bool:
        checkout, parts = self._context.checkout, path.split("/")
        earlier = checkout.history.tree_at(commit) if commit else None
        folders = ["".join(f"{part}/" for part in parts[:depth]) for depth in range(len(parts))]

        def has_changed(file: str) -> bool:
            return checkout.tree.blobs.get(file) != (earlier.blobs.get(file) if earlier else None)

        # Ruff and other tools obey `.ignore` files, which git does not read.
        for folder in (each for each in folders if has_changed(f"{each}.ignore")):
            patterns = (self._context.locator.source(f"{folder}.ignore") or "").splitlines()
            if any(_fits(pattern, path.removeprefix(folder)) for pattern in patterns):
                return True
        if not any(has_changed(f"{folder}.gitignore") for folder in folders):
            return False
        arguments = ("--no-literal-pathspecs", "check-ignore", "-q", "--no-index", "--", f"./{path}")
        return checkout.repo.ask(*arguments) is not None


def _fits(pattern: str, path: str) -> bool:
    try:
        return globs.matcher((pattern,))(path)
    except FindingsError:
        return False  # The tools pass over an invalid line too.


def _is_same_kind_of_file(path: str, other: str) -> bool:
    """Whether nothing in their names suggests that a tool reads only one of them."""
    names = map(posixpath.basename, (path, other))
    first, second = ((name.partition(".")[2], _OFTEN_SKIPPED.findall(name)) for name in names)
    return first == second


def _short_id(rule: str) -> str:
    """Without the folder or the plugin that some tools put before a rule's name."""
    name = rule.replace("/", ".").rpartition(".")[2]
    return rule if name.isdigit() else name
