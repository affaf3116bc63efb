"""The server in a process of its own, driven by the SDK's client over stdio."""

import asyncio
import json
import os

import pytest

from tests.support.memory import rows, run_without
from tests.support.project import FINDINGS, PYTHON
from tests.support.shop import FIX_EVAL, apply

mcp = pytest.importorskip("mcp", reason="the extra `mcp` is missing")


class Agent:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        assert tool == "brief" or json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def finding(self, tool, **arguments):
        return (await self.call(tool, **arguments))["findings"][0]

    async def error(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text


def converse(project, conversation, **options):
    server = mcp.StdioServerParameters(
        command=FINDINGS[0], args=[*FINDINGS[1:], "mcp"], cwd=project.path, env=dict(os.environ)
    )
    name = mcp.types.Implementation(name="review-bot", version="1")

    async def run():
        async with mcp.Client(server, client_info=name, read_timeout_seconds=120, **options) as client:
            await conversation(Agent(client))

    asyncio.run(run())


def test_an_agent_reviews_remembers_and_sees_its_fix_proved(shop):
    async def conversation(agent):
        tools = {tool.name for tool in (await agent.client.list_tools()).tools}
        assert tools == {
            *("brief", "recall", "note", "fact_set", "fact_get"),
            *("add", "list", "show", "address", "revalidate", "propose", "merge", "split", "edit"),
            *("judge_questions", "judge_answers"),
        }
        report = {"place": "cart.py:8", "condition": "The formula reaches eval", "pattern": "eval($X)"}
        answers = await asyncio.gather(agent.call("add", **report), agent.call("add", **report))
        assert sorted(len(answer["created"]) for answer in answers) == [0, 1]
        [found] = answers[0]["findings"]
        assert (found["agent"], found["state"]) == ("review-bot", "open")

        await agent.call("note", text="Each formula comes from the admin page", agent="ana")
        await agent.call("fact_set", key="limits", value='{"a": 1}')
        assert (await agent.call("fact_get", key="limits"))["fact"]["value"] == '{"a": 1}'
        assert {each["agent"] for each in (await agent.call("recall", query="formula"))["results"]} == {
            "ana",
            "review-bot",
        }
        assert (await agent.finding("brief", paths=["cart.py"]))["id"] == found["id"]
        assert "eval(formula)" in (await agent.finding("show", id=found["id"][:6]))["code"]["text"]

        assert (await agent.finding("address", ids=[found["id"]]))["state"] == "pending-revalidation"
        assert (await agent.finding("revalidate"))["state"] == "open"
        apply(shop, FIX_EVAL, commit=False)
        assert (await agent.finding("revalidate", ids=[found["id"]]))["state"] == "resolved"
        assert (await agent.call("list"))["findings"] == []
        assert (await agent.call("list", all=True))["counts"] == {"resolved": 1}

    converse(shop, conversation)
    assert rows(shop, "SELECT caller FROM search_events") == [{"caller": "review-bot"}]


def test_an_agent_closes_nothing_runs_nothing_and_gets_errors_that_it_can_act_on(shop):
    async def conversation(agent):
        manual = (await agent.finding("add", place="cart.py:13", condition="Rows are unchecked"))["id"]
        await agent.call("address", ids=[manual])
        for proposal in ({"verdict": "gone"}, {"reason": "false-positive"}):
            answer = await agent.call("propose", id=manual, note="I checked", **proposal)
            assert (answer["applied"], answer["findings"][0]["proposal"]["by"]) == (False, "review-bot")
        command = f"{PYTHON} -c \"open('ran', 'w')\""
        await agent.call("add", place="cart.py:20", condition="Express is cheaper", test=command)
        assert not {"resolved", "dismissed"} & (await agent.call("revalidate"))["counts"].keys()
        assert not (shop.path / "ran").exists()

        assert "no finding 'zzz'" in await agent.error("show", id="zzz")
        assert "no file nope.py" in await agent.error("add", place="nope.py:1", condition="Wrong")
        assert "pattern" in await agent.error("add", condition="Wrong", patern="eval($X)")
        assert "critical" in await agent.error("add", condition="Wrong", severity="awful")
        assert "recall" in await agent.error("fact_get", key="nope")
        assert (await agent.call("list", limit=1))["left_out"] == 1

    converse(shop, conversation, mode="legacy")


def test_without_the_extra_the_error_names_the_install(project, tmp_path):
    refused = run_without("mcp", tmp_path, project, "mcp")
    assert refused.returncode == 2
    assert "'.[mcp]'" in refused.stderr
