"""The tools for findings. Their docstrings are what a model reads."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from findings.actions.decide import review
from findings.actions.decide.propose import propose
from findings.actions.duplicates.same_as import add_as_same
from findings.actions.track.add import add
from findings.actions.track.list import list_findings
from findings.actions.track.revalidate import revalidate
from findings.actions.track.show import show
from findings.mcp.calls import Calls, ToolContext
from findings.mcp.parameters import (
    Agent,
    Also,
    Expect,
    Id,
    Ids,
    Limit,
    Manual,
    Paths,
    Pattern,
    Place,
    Quote,
    Rule,
    Tags,
    Test,
    Track,
)
from findings.model.finding import Finding
from findings.model.vocabulary import Reason, Severity, State, Verdict
from findings.query.select import Selection

_LIMIT = 30


def _page(findings: Sequence[Finding], limit: int, offset: int = 0) -> dict[str, object]:
    """A model's context is small, so what is left out is counted."""
    page = findings[offset : offset + limit]
    counts = Counter(finding.state.value for finding in findings)
    return {"findings": page, "counts": counts, "left_out": len(findings) - len(page)}


class FindingTools:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls

    def add(
        self,
        context: ToolContext,
        condition: Annotated[str, Field(description="One claim that can be true or false.")],
        place: Place = None,
        quote: Quote = None,
        rule: Rule = None,
        pattern: Pattern = None,
        test: Test = None,
        expect: Expect = None,
        manual: Manual = None,
        title: str | None = None,
        evidence: Annotated[str, Field(description="Why you believe it.")] = "",
        severity: Severity | None = None,
        category: str | None = None,
        tags: Tags = (),
        track: Track = None,
        watch: Annotated[tuple[str, ...], Field(description="Files whose change calls for a review.")] = (),
        also: Also = (),
        new: Annotated[bool, Field(description="Record it even if the same is known.")] = False,
        same_as: Annotated[
            str | None, Field(description="The id of a known finding that this is another wording of.")
        ] = None,
        dry_run: Annotated[
            bool, Field(description="Only say whether it is known, and record nothing.")
        ] = False,
        agent: Agent = None,
    ) -> CallToolResult:
        """Record a finding, with at most one proof; the default is a manual review. If it is known already,
        that finding comes back, with its dismissal if it has one, and `created` is empty. A new one has
        `perhaps` if it may be a known one, and `precedents` if similar ones were dismissed as mistakes."""
        with self._calls.open(context, agent) as call:
            report = partial(
                add,
                call.ws,
                place,
                condition=condition,
                rule=rule,
                pattern=pattern,
                test=test,
                expect=expect,
                manual=manual,
                title=title,
                evidence=evidence,
                quote=quote,
                severity=severity,
                category=category,
                tags=tags,
                track=track,
                watch=watch,
                also=also,
                agent=call.agent,
                new=new,
                dry_run=dry_run,
            )
            if same_as is None or new:
                finding = report(same_as=same_as)
            else:
                finding = add_as_same(call.ws, report, place=place, same_as=same_as, dry_run=dry_run)
            created = [finding.id] if finding.created else []
            batch = None if dry_run else call.ws.batch
            return call.answer(findings=[finding], created=created, similar=finding.similar, batch=batch)

    def list(
        self,
        context: ToolContext,
        paths: Paths = (),
        states: Annotated[tuple[State, ...], Field(description="By default, those that need action.")] = (),
        min_severity: Severity | None = None,
        nearby_change: Annotated[
            bool, Field(description="Only open ones near which code has changed since they were judged.")
        ] = False,
        all: Annotated[bool, Field(description="Also resolved and dismissed ones.")] = False,
        limit: Limit = _LIMIT,
        offset: Annotated[int, Field(ge=0, description="How many to skip.")] = 0,
    ) -> CallToolResult:
        """List the findings of this checkout as the last run left them, the most urgent first."""
        with self._calls.open(context) as call:
            selection = Selection(
                paths=paths, states=states, min_severity=min_severity, nearby_change=nearby_change
            )
            return call.answer(**_page(list_findings(call.ws, selection, everything=all), limit, offset))

    def show(self, context: ToolContext, id: Id) -> CallToolResult:
        """One finding with its code, why it is in its state, what would change that, and its history."""
        with self._calls.open(context) as call:
            return call.answer(findings=[show(call.ws, id)])

    def address(
        self,
        context: ToolContext,
        ids: Annotated[Ids, Field(min_length=1)],
        note: str | None = None,
        agent: Agent = None,
    ) -> CallToolResult:
        """Say that you believe findings are fixed. It closes nothing: call `revalidate` next."""
        with self._calls.open(context, agent) as call:
            return call.answer(findings=review.address(call.ws, ids, note=note))

    def revalidate(
        self,
        context: ToolContext,
        ids: Ids = (),
        skip_tests: Annotated[bool, Field(description="Leave test proofs out, which may be slow.")] = False,
        dry_run: bool = False,
        limit: Limit = _LIMIT,
        agent: Agent = None,
    ) -> CallToolResult:
        """Follow findings (by default, all) to their code and run their proofs again. Those that changed
        come first."""
        with self._calls.open(context, agent) as call:
            run = revalidate(call.ws, ids, fail_on="none", skip_tests=skip_tests, dry_run=dry_run)
            changed = {change.id for change in run.changes}
            findings = sorted(run.findings, key=lambda finding: finding.id not in changed)
            return call.answer(
                **_page(findings, limit), changes=run.changes[:limit], skipped=run.skipped[:limit]
            )

    def propose(
        self,
        context: ToolContext,
        id: Id,
        note: Annotated[str, Field(description="Your reasons, for the person who decides.")],
        reason: Annotated[Reason | None, Field(description="To propose a dismissal.")] = None,
        verdict: Annotated[Verdict | None, Field(description="To propose a verdict: holds or gone.")] = None,
        agent: Agent = None,
    ) -> CallToolResult:
        """Propose to dismiss a finding, or give a verdict on it. Unless `applied` is true, nothing changes
        until a person confirms it in `findings review`."""
        with self._calls.open(context, agent) as call:
            finding = propose(call.ws, id, note=note, reason=reason, verdict=verdict)
            return call.answer(findings=[finding], applied=finding.proposal is None)
