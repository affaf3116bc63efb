"""The tools by which an agent answers the judge's questions. Their docstrings are what a model reads."""

from typing import Annotated, Any

from mcp.types import CallToolResult
from pydantic import Field

from findings.actions.judge.judge import judge_with
from findings.actions.judge.session import JudgeOptions
from findings.mcp.calls import Calls, ToolContext
from findings.mcp.parameters import Agent


class JudgeTools:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls

    def judge_questions(
        self,
        context: ToolContext,
        ids: Annotated[tuple[str, ...], Field(description="Findings to ask about; by default all.")] = (),
        limit: Annotated[int, Field(ge=1, le=100, description="The most questions to return.")] = 6,
        agent: Agent = None,
    ) -> CallToolResult:
        """Questions about prose findings whose code has changed. Answer each from its `prompt` alone, as if
        you had seen no other, and give the answers to `judge_answers`. Ask again until none is left."""
        with self._calls.open(context, agent) as call:
            questions = judge_with(
                call.ws, ids, JudgeOptions(only_questions=True, agent=call.agent)
            ).usage.questions
            return call.answer(questions=questions[:limit], left_out=len(questions[limit:]))

    def judge_answers(
        self,
        context: ToolContext,
        answers: Annotated[
            list[dict[str, Any]], Field(description="Each fits its question's `schema`, and adds its `id`.")
        ],
        agent: Agent = None,
    ) -> CallToolResult:
        """Gives answers to `judge_questions`. Each is checked: its quotes must exist, and its code must not
        have changed. `gone` usually becomes a proposal that a person confirms."""
        with self._calls.open(context, agent) as call:
            done = judge_with(call.ws, None, JudgeOptions(answers=answers, agent=call.agent))
            answered = [each for each in done.results if each.verdict is not None]
            ids = {each.id for each in answered}
            findings = [each for each in done.findings if each.id in ids]
            return call.answer(findings=findings, results=answered, refused=done.usage.refused)
