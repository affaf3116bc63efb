"""What a report says about the known findings that it lacks.

Such a finding is gone only if something accounts for its absence (its code was deleted, or has changed),
and nothing suggests that the tool could not have seen it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from msgspec import Struct
from msgspec.structs import replace

from findings.model.anchor import Anchor
from findings.model.cause import Cause
from findings.model.events import Observed
from findings.model.ids import digest
from findings.proofs.claim import Outcome
from findings.proofs.deletion import Deletions
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import ProofContext
from findings.proofs.scanner import verdict
from findings.proofs.scanner.changes import CodeChanges
from findings.proofs.scanner.control import Control
from findings.proofs.scanner.coverage import Coverage
from findings.proofs.scanner.memo import ReportMemo, read_memo
from findings.proofs.scanner.messages import gist, package_of
from findings.proofs.scanner.settings import ToolSettings

_OFTEN_SKIPPED = re.compile(r"test|spec|mock|fixture|generated|_gen\b|_pb2|^[._]", re.IGNORECASE)


class PresentResult(Struct, frozen=True, gc=False):
    """A result that the report has."""

    rule: str
    path: str
    anchor: Anchor | None
    message: str


class _Absence(Struct, frozen=True, kw_only=True):
    finding: LocatedFinding
    rule: str
    last: Observed
    """The last report that had the result."""
    memo: ReportMemo
    path: str
    """Where the code is or last was. Empty for a finding without a file."""

    @property
    def old_path(self) -> str:
        return self.last.anchor.path if self.last.anchor else self.path

    @property
    def paths(self) -> list[str]:
        """Its own path and, if nothing of its code was found, the files that the code may be in."""
        sighting = self.finding.sighting
        places = sighting.candidates if sighting and not self.finding.seen else ()
        return [self.path, *(each.path for each in places)]


class Unreported:
    """Judges the findings of one tool and category."""

    def __init__(self, context: ProofContext, coverage: Coverage, present: Iterable[PresentResult]) -> None:
        self._context = context
        self._coverage = coverage
        self._changes = CodeChanges(context)
        self._settings = cache(ToolSettings(context.tree, coverage.tool, coverage.command).digest_for)
        self._is_newly_ignored = cache(self._find_is_newly_ignored)
        self._old_settings = cache(self._find_old_settings)
        self._by_path: defaultdict[str, list[PresentResult]] = defaultdict(list)
        for result in present:
            self._by_path[result.path].append(result)
        self._fired = {(each.rule, path) for path, results in self._by_path.items() for each in results}
        self._fired_rules = {rule for rule, _ in self._fired}

    def judge(self, findings: Sequence[LocatedFinding]) -> dict[str, Outcome]:
        """The outcomes by id. A finding that the report says nothing about has none."""
        outcomes: dict[str, Outcome] = {}
        accounts: list[tuple[_Absence, str | None]] = []
        for absence in sorted(filter(None, map(self._absence, findings)), key=lambda each: each.path):
            if outcome := self._known_outcome(absence):
                outcomes[absence.finding.id] = outcome
            else:
                accounts.append((absence, self._account(absence)))
        witnesses = self._witnesses(accounts)
        doubted = []
        for absence, account in accounts:
            finding = absence.finding
            if trouble := self._trouble(absence):
                # The tool has not looked, so its last word on unchanged code stands.
                if account:
                    outcomes[finding.id] = verdict.absent(finding.proof, trouble)
            elif doubt := self._whereabouts(absence):
                outcomes[finding.id] = verdict.absent(finding.proof, doubt)
            elif doubt := self._doubt(absence, account, witnesses):
                outcomes[finding.id] = verdict.absent(finding.proof, doubt)
                doubted.append(absence)
            else:
                cause = Cause.DELETED if finding.sighting and not finding.seen else Cause.FIXED
                outcomes[finding.id] = verdict.gone(finding.proof, account or "", cause)
        self._settle(doubted, outcomes)
        return outcomes

    def _absence(self, finding: LocatedFinding) -> _Absence | None:
        """None unless the report is of the finding's category, and covers where its code is or was."""
        coverage, anchor = self._coverage, finding.seen or finding.held
        last = next(
            (each for each in verdict.reports_here(finding.status) if each.cause == Cause.REPORTED), None
        )
        if last is None:
            return None
        absence = _Absence(
            finding=finding,
            rule=self._context.rules.current_id(finding.proof.rule_id or ""),
            last=last,
            memo=read_memo(self._context.bodies, last.memo),
            path=anchor.path if anchor else "",
        )
        target = finding.proof.outside_target
        is_covered = coverage.covers(absence.path) or coverage.covers(absence.old_path)
        is_covered = is_covered or (target is not None and coverage.covers(target))
        if is_covered and coverage.category in absence.memo.categories and coverage.ran(absence.rule):
            return absence
        return None

    def _known_outcome(self, absence: _Absence) -> Outcome | None:
        """For a finding that is closed already, or that a comment silences."""
        finding = absence.finding
        latest = verdict.reports_here(finding.status)[0]
        is_back = finding.back and self._has_reported_bytes(absence)
        if latest.cause in verdict.CLOSING and not is_back:
            outcome = verdict.repeated(finding, latest, Cause.FIXED, False, self._context.bodies)
            return replace(outcome, carried=False)
        comment = self._changes.silencing(finding.proof, latest, finding.seen)
        if comment or (comment is None and latest.cause == Cause.SILENCED):
            return verdict.silenced_by_comment(finding.proof)
        return None

    def _account(self, absence: _Absence) -> str | None:
        """What has happened to the code since it was reported, or None if nothing has."""
        finding, then = absence.finding, absence.last.anchor
        now = finding.seen
        if then is None:
            return f"It is about {finding.proof.outside_target or 'the whole project'}"
        if absence.memo.is_about_file or package_of(finding.condition(self._context.bodies)):
            blob = self._context.tree.blobs.get(absence.path)
            return (
                None
                if blob in {each.blob for each in self._reported(absence)}
                else f"{absence.path} has changed"
            )
        if now is None:
            return (
                "The code was deleted"
                if finding.sighting and not finding.sighting.candidates
                else "The code was rewritten"
            )
        if finding.anchor is None or not self._has_reported_bytes(absence):
            return f"{f'`{now.symbol}`' if now.symbol else 'Its statement'} in {now.path} has changed"
        return self._changed_dependency(absence, then, now)

    def _reported(self, absence: _Absence) -> list[Anchor]:
        """The versions of the code that reports had the result in, on any branch."""
        reports = verdict.reports_anywhere(absence.finding.status)
        return [each.anchor for each in reports if each.cause == Cause.REPORTED and each.anchor]

    def _has_reported_bytes(self, absence: _Absence) -> bool:
        now = absence.finding.anchor
        return now is not None and any(
            self._changes.has_same_bytes(then, now) for then in self._reported(absence)
        )

    def _changed_dependency(self, absence: _Absence, then: Anchor, now: Anchor) -> str | None:
        """A report that only repeats the result is not in the log, so this clone's last import counts too."""
        change = self._changes.in_dependencies(then, absence.last.commit, now)
        latest = verdict.reports_here(absence.finding.status)[0]
        since = _last_import(self._context, self._coverage) if latest is absence.last else latest.commit
        return self._changes.in_dependencies(then, since, now) if change and since else change

    def _trouble(self, absence: _Absence) -> str | None:
        """A sign that the tool could not read the code. No control run can clear it."""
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

    def _whereabouts(self, absence: _Absence) -> str | None:
        """A sign that the problem lives on, in another place or under another name."""
        finding, coverage = absence.finding, self._coverage
        if renamed := self._under_another_rule(absence):
            return f"it reports the same under {renamed}. If the rule was renamed, add it to `rules.aliases`"
        for path in filter(None, absence.paths):
            if not coverage.covers(path):
                return f"the code may have moved to {path}, which the report does not cover"
        then = None if absence.memo.is_about_file else absence.last.anchor
        if then and (name := self._changes.indirection(then, absence.path)):
            return f"`{name}` lives on behind another name, which the tool may not follow"
        has_stayed = finding.anchor and absence.path == absence.old_path
        if finding.held is None or has_stayed or absence.memo.is_about_file:
            return None
        objection = self._deletions.objection(
            finding.held,
            finding.held_commit,
            lambda path: path == absence.path or self._has_read(path, absence),
        )
        return objection.why[0].lower() + objection.why[1:].rstrip(".") if objection else None

    def _has_read(self, path: str, absence: _Absence) -> bool:
        return path in self._coverage.read and not self._coverage.trouble(path, absence.rule)

    def _under_another_rule(self, absence: _Absence) -> str | None:
        finding, anchor = absence.finding, absence.finding.seen
        message = gist(finding.condition(self._context.bodies).replace(finding.proof.rule_id or "\0", ""))
        for other in self._by_path.get(absence.path or finding.proof.outside_target or "", ()):
            if other.rule == absence.rule:
                continue
            at = other.anchor
            if anchor and at and (at.start_line > anchor.end_line or anchor.start_line > at.end_line):
                continue
            # One package has many advisories, whose messages all have the same gist.
            has_same_words = (
                not package_of(other.message) and gist(other.message.replace(other.rule, "")) == message
            )
            if has_same_words or _short_id(other.rule) == _short_id(absence.rule):
                return other.rule
        return None

    def _witnesses(self, accounts: Iterable[tuple[_Absence, str | None]]) -> set[tuple[str, str]]:
        """The rules and the files that fell silent altogether, although some of their code is unchanged.

        Two symbols that were edited only beside their flagged code count as one that is unchanged.
        """
        unchanged: set[tuple[str, str]] = set()
        edited: defaultdict[tuple[str, str], set[object]] = defaultdict(set)
        for absence, account in accounts:
            then, now = absence.last.anchor, absence.finding.anchor
            silent = [("rule", absence.rule)] if absence.rule not in self._fired_rules else []
            silent += [("file", absence.path)] if absence.path not in self._coverage.read else []
            if not (silent and then and now) or then.path != now.path or absence.memo.is_about_file:
                continue
            # A result at the top level may depend on the rest of its file in ways that we cannot see.
            if (now.symbol is None and then.blob != now.blob) or self._trouble(absence):
                continue
            if account is None:
                unchanged.update(silent)
            elif self._changes.is_only_beside(then, absence.last.commit, now):
                for key in silent:
                    edited[key].add((now.path, now.symbol))
        return unchanged | {key for key, symbols in edited.items() if len(symbols) > 1}

    def _doubt(self, absence: _Absence, account: str | None, witnesses: set[tuple[str, str]]) -> str | None:
        """A reason why the tool might not have reported the old code either. A control run can clear it."""
        finding = absence.finding
        if account is None:
            return "neither its code nor anything that the code depends on has changed"
        is_deleted = finding.sighting and not finding.seen and not finding.sighting.candidates
        if (
            is_deleted
            and finding.held
            and (finding.held.symbol or absence.path not in self._context.tree.blobs)
        ):
            return None
        if self._has_other_settings(absence):
            return "its settings have changed since it last did"
        if ("rule", absence.rule) in witnesses:
            return "the rule has fallen silent on unchanged code too, so it may be switched off"
        if ("file", absence.path) in witnesses:
            return f"it has fallen silent on unchanged code in {absence.path} too, so it may skip that file"
        if absence.path != absence.old_path and not self._reads_new_file(absence):
            return f"the code has moved to {absence.path}, and nothing shows that the rule runs there"
        if (
            absence.path
            and absence.path not in self._coverage.read
            and self._is_newly_ignored(absence.path, absence.last.commit)
        ):
            return f"git ignores {absence.path} now, and many tools skip such files"
        return None

    def _has_other_settings(self, absence: _Absence) -> bool:
        memo, command = absence.memo, self._coverage.command
        if memo.command and command and memo.command != digest(command):
            return True
        if memo.settings and bool(memo.command) == bool(command):
            return memo.settings != self._settings(absence.finding.proof.rule_id or "")
        # The memo is of format 1, or of another way to run the tool, so the settings are read from git.
        earlier = self._old_settings(absence.last.commit)
        rule = absence.finding.proof.rule_id or ""
        return earlier is None or earlier.digest_for(rule) != self._settings(rule)

    def _find_old_settings(self, commit: str | None) -> ToolSettings | None:
        tree = self._context.checkout.history.tree_at(commit) if commit else None
        return ToolSettings(tree, self._coverage.tool, self._coverage.command) if tree else None

    def _reads_new_file(self, absence: _Absence) -> bool:
        """Tools skip folders and kinds of files, and switch rules off for some, without saying so."""
        then, now = absence.last.anchor, absence.finding.anchor
        if (absence.rule, absence.path) in self._fired:
            return True
        folder, _, name = absence.path.rpartition("/")
        old_folder, _, old_name = absence.old_path.rpartition("/")
        is_alike = folder == old_folder and name.partition(".")[2] == old_name.partition(".")[2]
        is_rewritten = then is None or now is None or self._changes.lines(then) != self._changes.lines(now)
        return is_alike and is_rewritten and _OFTEN_SKIPPED.findall(name) == _OFTEN_SKIPPED.findall(old_name)

    def _find_is_newly_ignored(self, path: str, commit: str | None) -> bool:
        checkout, parts = self._context.checkout, path.split("/")
        earlier = checkout.history.tree_at(commit) if commit else None
        lists = ["/".join([*parts[:depth], ".gitignore"]) for depth in range(len(parts))]
        if all(
            checkout.tree.blobs.get(each) == (earlier.blobs.get(each) if earlier else None) for each in lists
        ):
            return False
        arguments = ("--no-literal-pathspecs", "check-ignore", "-q", "--no-index", "--", f"./{path}")
        return checkout.repo.ask(*arguments) is not None

    @cached_property
    def _deletions(self) -> Deletions:
        return Deletions(self._context.checkout, self._context.locator, self._context.cache)

    def _settle(self, doubted: Sequence[_Absence], outcomes: dict[str, Outcome]) -> None:
        """Closes the findings that the tool, as it is set up today, still reports in their old code."""
        if not (doubted and self._coverage.controls):
            return
        bodies, control, inputs = self._context.bodies, Control(self._context, self._changes), {}
        for absence in doubted:
            finding = absence.finding
            blob = self._context.tree.blobs.get(absence.path)
            inputs[finding.id] = digest(blob, self._settings(absence.rule), self._coverage.command)
            if (
                absence.last.anchor
                and read_memo(bodies, finding.status.latest.memo).controlled != inputs[finding.id]
            ):
                control.add(
                    finding.id,
                    absence.rule,
                    absence.last.anchor,
                    absence.path,
                    has_same_bytes=self._has_reported_bytes(absence),
                )
        seen = control.run(self._coverage.controls)
        for absence in doubted:
            finding = absence.finding
            if finding.id in seen:
                account = "A control run on the code as it was still has the result. The code has changed"
                outcomes[finding.id] = verdict.gone(finding.proof, account)
            else:
                memo = bodies.put(replace(absence.memo, controlled=inputs[finding.id]))
                outcomes[finding.id] = replace(outcomes[finding.id], memo=memo)


def _short_id(rule: str) -> str:
    """Without the folder or the plugin that some tools put before a rule's name."""
    name = rule.replace("/", ".").rpartition(".")[2]
    return rule if name.isdigit() else name


def _import_key(coverage: Coverage) -> str:
    return f"imported:{digest(coverage.tool, coverage.category)}"


def remember_import(context: ProofContext, runs: Iterable[Coverage]) -> None:
    head = context.checkout.head or ""
    context.cache.put_many({_import_key(each): head.encode() for each in runs if each.is_complete})


def _last_import(context: ProofContext, coverage: Coverage) -> str | None:
    """The commit at which this clone last took a complete report of that tool."""
    key = _import_key(coverage)
    return context.cache.get_many([key]).get(key, b"").decode() or None
