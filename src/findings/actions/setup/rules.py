"""`rules list` and `rules test`: the rules, tried on their examples and on the code that people judged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from findings.model.anchor import Anchor, Location
from findings.model.cause import Cause
from findings.model.events import Observed
from findings.model.proof import RuleProof
from findings.model.record import FindingRecord
from findings.model.vocabulary import Reason, Severity, Verdict
from findings.proofs.rule.known_matches import RuleMemo, former_query
from findings.rules.book import RuleBook
from findings.rules.definition import Rule
from findings.rules.matching import SYNTAX_ERRORS, Searchable
from findings.rules.samples import Sample
from findings.text.decoding import decode
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace

Judgement = Literal["refuted", "confirmed"]

_RULE_WAS_WRONG = (Reason.FALSE_POSITIVE, Reason.MISREAD_RULE)


class RuleSummary(Struct, frozen=True, kw_only=True):
    id: str
    condition: str
    note: str
    severity: Severity
    category: str | None
    languages: tuple[str, ...]
    origin: str


class RuleList(Struct, frozen=True):
    rules: list[RuleSummary]
    problems: list[str]


class ExampleFailure(Struct, frozen=True):
    code: str
    why: str


class Correction(Struct, frozen=True, kw_only=True):
    """Code that people judged, and what the rule says of it today."""

    finding: str
    location: Location
    judged: Judgement
    matches: bool | None
    """None when too little of the code is on record to tell."""

    @property
    def is_lost(self) -> bool:
        return self.judged == "confirmed" and self.matches is False

    @property
    def is_still_flagged(self) -> bool:
        return self.judged == "refuted" and self.matches is True


class RuleTest(Struct, frozen=True, kw_only=True):
    id: str
    passed: bool
    examples: int
    failures: list[ExampleFailure]
    corrections: list[Correction]


class RuleTests(Struct, frozen=True):
    rules: list[RuleTest]
    problems: list[str]


def list_rules(ws: Workspace) -> RuleList:
    """The rules that are valid and enabled, and what is wrong with those that are not."""
    book = _book(ws)
    summaries = [
        RuleSummary(**{field: getattr(rule, field) for field in RuleSummary.__struct_fields__})
        for rule in book.rules()
    ]
    return RuleList(summaries, book.problems())


def check_rules(ws: Workspace, ids: Sequence[str] = (), *, strict: bool = False) -> RuleTests:
    """A rule fails if an example does, or if it misses confirmed code.

    With `strict`, it also fails if it matches refuted code.
    """
    book = _book(ws)
    rules = {rule.id: rule for rule in [book.resolve(RuleProof(rule=one)) for one in ids] or book.rules()}
    records = _records_by_rule(ws, book) if ws.db_path.exists() else {}
    tests = []
    for rule in rules.values():
        failures = list(_example_failures(rule))
        corrections = [
            found for record in records.get(rule.id, ()) if (found := _correction(ws.snapshot, rule, record))
        ]
        wrong = any(each.is_lost or (strict and each.is_still_flagged) for each in corrections)
        tests.append(
            RuleTest(
                id=rule.id,
                passed=not failures and not wrong,
                examples=len(rule.examples.match) + len(rule.examples.no_match),
                failures=failures,
                corrections=sorted(corrections, key=lambda each: (str(each.location), each.finding)),
            )
        )
    return RuleTests(tests, [] if ids else book.problems())


def _book(ws: Workspace) -> RuleBook:
    """The snapshot's book is not used, because opening a snapshot would create a store."""
    rules = ws.config.rules
    return RuleBook(ws.checkout.tree, rules.folders, rules.aliases, rules.disabled)


def _example_failures(rule: Rule) -> Iterator[ExampleFailure]:
    for wanted, examples in ((True, rule.examples.match), (False, rule.examples.no_match)):
        for code in examples:
            if why := _example_fault(rule, code, wanted):
                yield ExampleFailure(code, why)


def _example_fault(rule: Rule, code: str, wanted: bool) -> str | None:
    languages = rule.languages if rule.query.config else ("",)
    texts = [Searchable(code, language) for language in languages]
    # An example in TypeScript need not be JavaScript as well.
    sound = [text for text in texts if not text.language or not text.trouble]
    for text in sound or texts:
        reading = text.read(rule)
        where = f" as {text.language}" if len(languages) > 1 else ""
        if reading.trouble not in (None, SYNTAX_ERRORS):
            return f"cannot be tried: {reading.trouble}"
        if wanted and not reading.hits:
            return f"should match{where}, and does not" + ("" if sound else f"; {text.trouble}")
        if reading.hits and not wanted:
            return f"should not match{where}, and does"
    return None


def _records_by_rule(ws: Workspace, book: RuleBook) -> dict[str, list[FindingRecord]]:
    """The findings of every branch, because a judgement is about the code wherever that is."""
    by_rule = defaultdict(list)
    for record in ws.snapshot.findings.records().values():
        proof = ws.snapshot.proof(record.proof)
        if proof.rule_id and not proof.reported_by:
            by_rule[book.current_id(proof.rule_id)].append(record)
    return by_rule


def _correction(snapshot: Snapshot, rule: Rule, record: FindingRecord) -> Correction | None:
    judged, clock = _judgement(record)
    # A person's verdict may be about code that the rule never matched, so only the proof's verdicts count.
    flagged = [
        (each, each.anchor)
        for each in record.observations
        if each.verdict is Verdict.HOLDS and each.by == "proof" and each.anchor and each.proof == record.proof
    ]
    if judged is None or not flagged:
        return None
    earlier = [pair for pair in flagged if pair[0].clock <= clock] or flagged[:1]
    seen = record.dismissal.anchor if record.dismissal else None
    observation, anchor = next((pair for pair in flagged if seen and pair[1] == seen), earlier[-1])
    matches = rule.covers(anchor.path) and _sample(snapshot, observation, anchor).is_matched_by(rule)
    return Correction(finding=record.id, location=anchor.location, judged=judged, matches=matches)


def _judgement(record: FindingRecord) -> tuple[Judgement | None, int]:
    """Whether people confirmed or refuted the finding, and the log's clock when they did."""
    if dismissal := record.dismissal:
        if dismissal.reason is Reason.MISSING_CONTEXT:
            return None, 0  # The code alone could not show that, so no rule can be expected to.
        return "refuted" if dismissal.reason in _RULE_WAS_WRONG else "confirmed", dismissal.clock
    upheld = [each.clock for each in record.reviews if each.verdict is Verdict.HOLDS and not each.by_agent]
    fixed = [
        each.clock
        for each in record.observations
        if each.verdict is Verdict.GONE and each.cause != Cause.DELETED
    ]
    clocks = upheld + fixed
    return ("confirmed", min(clocks)) if clocks else (None, 0)


def _sample(snapshot: Snapshot, observation: Observed, anchor: Anchor) -> Sample:
    is_current = snapshot.tree.blobs.get(anchor.path) == anchor.blob
    data = snapshot.tree.read(anchor.path) if is_current else snapshot.checkout.history.read_blob(anchor.blob)
    memo = snapshot.bodies.get(observation.memo, RuleMemo)
    return Sample(
        anchor,
        None if data is None else decode(data),
        snapshot.locator.excerpt(anchor),
        former_query(snapshot.bodies, memo.census) if memo else None,
        frozenset(mark.text for mark in memo.marks) if memo else frozenset(),
    )
