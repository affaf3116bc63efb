"""The tools for the memory. Their docstrings are what a model reads."""

from typing import Annotated

from mcp.types import CallToolResult
from msgspec.structs import asdict
from pydantic import Field

from findings.actions.remember.brief import brief, brief_text
from findings.actions.remember.fact import get_fact, set_fact
from findings.actions.remember.note import note
from findings.actions.remember.recall import DEFAULT_LIMIT, recall
from findings.mcp.calls import Calls, ToolContext
from findings.mcp.parameters import Agent, Limit, Paths, Tags, Track
from findings.model.errors import FindingsError
from findings.model.memory import Kind, Tier


class MemoryTools:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls

    def brief(
        self,
        context: ToolContext,
        paths: Paths = (),
        budget: Annotated[int | None, Field(description="The most characters to return.")] = None,
    ) -> CallToolResult:
        """Load this once, at the start of a review: the active findings for the paths, the dismissed ones
        that must not be raised again, durable notes, facts and the last sync. It does not search."""
        with self._calls.open(context) as call:
            made = brief(call.ws, paths, budget=budget, as_json=True)
            return call.answer(brief_text(made), **asdict(made))

    def recall(
        self,
        context: ToolContext,
        query: Annotated[str, Field(description="Any text. Without it, the most recent records.")] = "",
        kinds: tuple[Kind, ...] = (),
        tiers: tuple[Tier, ...] = (),
        by: Annotated[tuple[str, ...], Field(description="Only what these agents recorded.")] = (),
        tags: Annotated[tuple[str, ...], Field(description="Only records with one of these tags.")] = (),
        paths: Paths = (),
        since: Annotated[str | None, Field(description="A period such as 2w, or a date.")] = None,
        include_noise: Annotated[bool, Field(description="Also prompts and hook events.")] = False,
        limit: Limit = DEFAULT_LIMIT,
        page: Annotated[int, Field(ge=1, description="Use the last answer's `next_page`.")] = 1,
        agent: Agent = None,
    ) -> CallToolResult:
        """Search findings, dismissals, notes and facts. Call it once when the topic changes, on request, or
        in unfamiliar code; not while you continue a task, or for what the brief holds. A result with
        `history` is about code that has changed since. When `hint` points to L3, read the code."""
        with self._calls.open(context, agent) as call:
            answer = recall(
                call.ws,
                query,
                kinds=kinds,
                tiers=tiers,
                by=by,
                tags=tags,
                paths=paths,
                since=since,
                include_noise=include_noise,
                limit=limit,
                page=page,
                agent=call.agent,
            )
            return call.answer(**asdict(answer))

    def note(
        self,
        context: ToolContext,
        text: str,
        kind: Annotated[
            Kind | None, Field(description="By default inferred. For a finding, use `add` instead.")
        ] = None,
        tier: Tier | None = None,
        source: Annotated[str | None, Field(description="Where the text came from.")] = None,
        paths: Annotated[tuple[str, ...], Field(description="Files that it is about.")] = (),
        tags: Tags = (),
        track: Track = None,
        agent: Agent = None,
    ) -> CallToolResult:
        """Keep a decision or a constraint that the code doesn't show, for later reviewers. It is shared with
        the team, unless it is a prompt or a hook event."""
        with self._calls.open(context, agent) as call:
            kept = note(
                call.ws,
                text,
                kind=kind,
                tier=tier,
                source=source,
                tags=tags,
                track=track,
                paths=paths,
                agent=call.agent,
            )
            return call.answer(results=[kept])

    def fact_set(
        self,
        context: ToolContext,
        key: str,
        value: str,
        tags: Tags = (),
        track: Track = None,
        agent: Agent = None,
    ) -> CallToolResult:
        """Record an exact value under a key, such as a version or a port. Earlier values are kept."""
        with self._calls.open(context, agent) as call:
            return call.answer(fact=set_fact(call.ws, key, value, tags=tags, track=track, agent=call.agent))

    def fact_get(self, context: ToolContext, key: str) -> CallToolResult:
        """The value that somebody last recorded under exactly this key, with who, when, and earlier values.
        Nothing has verified it."""
        with self._calls.open(context) as call:
            if fact := get_fact(call.ws, key):
                return call.answer(fact=fact)
            raise FindingsError(
                f"There is no fact {key!r}.", 'Call `recall` with kinds ["fact"] to find its key.'
            )
