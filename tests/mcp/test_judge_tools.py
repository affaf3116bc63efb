"""An agent answers the judge's questions over MCP."""

from tests.mcp.test_server import converse
from tests.support.judges import FIX, JudgedProject, honest_answer


def test_an_agents_answers_are_checked_and_its_gone_is_a_proposal(tmp_path):
    project = JudgedProject.init(tmp_path / "site")
    finding = project.flag()
    project.change(FIX)

    async def conversation(agent):
        answers = list(map(honest_answer, (await agent.call("judge_questions"))["questions"]))
        done = await agent.call(
            "judge_answers", answers=[*answers, {"id": f"{finding}.0", "verdict": "gone"}]
        )
        assert ([each["effect"] for each in done["results"]], len(done["refused"])) == (["proposed"], 1)
        assert (await agent.call("judge_questions"))["questions"] == []
        shown = await agent.finding("show", id=finding)
        assert "html.escape" in shown["diff"] and shown["proposal"]["by"] == "judge review-bot"

    converse(project, conversation)
