"""The tools that correct recorded findings. Their docstrings are what a model reads."""

from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from findings.actions.decide.merge import merge_or_propose
from findings.actions.duplicates.proposed_edits import EditOptions, edit_or_propose
from findings.actions.duplicates.split import keep_apart, split
from findings.mcp.calls import Calls, ToolContext
from findings.mcp.parameters import Agent, Expect, Id, Manual, Pattern, Place, Quote, Rule, Test
from findings.model.errors import FindingsError
from findings.model.vocabulary import Severity

_Note = Annotated[str | None, Field(description="Your reasons, in case a person has to confirm it.")]
_Replacement = Annotated[tuple[str, ...] | None, Field(description="Replaces the old list.")]


class CorrectionTools:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls

    def merge(
        self,
        context: ToolContext,
        id: Id,
        into: Annotated[str, Field(description="The id of the finding that stays.")],
        note: _Note = None,
        agent: Agent = None,
    ) -> CallToolResult:
        """Fold a duplicate into another finding. If that could hide it or weaken its proof, `applied` is
        false, and both stay until a person confirms it in `findings review`."""
        with self._calls.open(context, agent) as call:
            finding, applied = merge_or_propose(call.ws, id, into=into, note=note)
            return call.answer(findings=[finding], applied=applied, batch=call.ws.batch)

    def split(
        self,
        context: ToolContext,
        id: Id,
        wording: Annotated[
            int | None, Field(description="Its number among the `wordings` of `show`.")
        ] = None,
        at: Place = None,
        other: Annotated[
            str | None,
            Field(
                description="Instead: the id of a finding that is `perhaps` the same, but is another problem."
            ),
        ] = None,
        agent: Agent = None,
    ) -> CallToolResult:
        """Take a wording that is another problem out of a finding, as a finding of its own. It hides
        nothing, so it always applies."""
        with self._calls.open(context, agent) as call:
            if other is None:
                findings = [split(call.ws, id, wording=wording, at=at)]
            elif wording is None and at is None:
                findings = keep_apart(call.ws, id, other)
            else:
                raise FindingsError("`other` cannot be combined with `wording` or `at`.")
            created = [findings[0].id] if other is None else []
            return call.answer(findings=findings, created=created, applied=True, batch=call.ws.batch)

    def edit(
        self,
        context: ToolContext,
        id: Id,
        condition: str | None = None,
        at: Place = None,
        quote: Quote = None,
        rule: Rule = None,
        pattern: Pattern = None,
        test: Test = None,
        expect: Expect = None,
        manual: Manual = None,
        title: str | None = None,
        evidence: str | None = None,
        severity: Severity | None = None,
        category: str | None = None,
        tags: _Replacement = None,
        watch: _Replacement = None,
        also: _Replacement = None,
        note: _Note = None,
        agent: Agent = None,
    ) -> CallToolResult:
        """Change the fields of a finding that you give. A lower severity, another condition or place, or
        another proof than for a manual one has to wait for a person: then `applied` is false."""
        options = EditOptions(
            condition=condition,
            at=at,
            quote=quote,
            rule=rule,
            pattern=pattern,
            test=test,
            expect=expect,
            manual=manual,
            title=title,
            evidence=evidence,
            severity=severity,
            category=category,
            tags=tags,
            watch=watch,
            also=also,
        )
        with self._calls.open(context, agent) as call:
            finding, applied = edit_or_propose(call.ws, id, options, note=note)
            return call.answer(findings=[finding], applied=applied, batch=call.ws.batch)
