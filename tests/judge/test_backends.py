"""The tools, through programs that stand in for them, and a chat server on loopback."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.judges import NO_FIX, install_program

HOLDS = {"verdict": "holds", "reason": "Still raw", "quotes": []}


@pytest.fixture
def finding(project):
    finding = project.flag()
    project.change(NO_FIX)
    return finding


@pytest.mark.parametrize(
    ("tool", "printed", "flags"),
    [
        ("claude", {"structured_output": HOLDS}, ["--tools", ""]),
        ("codex", HOLDS, ["--sandbox", "read-only"]),
        ("llm", HOLDS, ["--no-stream", "--no-log"]),
    ],
)
def test_a_tool_gets_the_prompt_and_no_right_to_write(
    project, finding, tmp_path, monkeypatch, tool, printed, flags
):
    log = tmp_path / "call.json"
    source = (
        "import json, os, sys\n"
        f"json.dump([sys.argv[1:], sys.stdin.read(), os.listdir()], open({str(log)!r}, 'w'))\n"
        f"print({json.dumps(printed)!r})\n"
    )
    install_program(tmp_path / "bin", tool, source)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    project.configure(tool=tool, model="small")
    assert project.judge()["effect"] == "upheld"
    arguments, prompt, files_in_reach = json.loads(log.read_text())
    at = arguments.index(flags[0])
    assert arguments[at : at + 2] == flags and "small" in arguments
    assert "name.strip().title()" in prompt and files_in_reach == []


class ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        status, reply = self.server.reply
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


def completion(finish_reason="stop", **message):
    return 200, {"choices": [{"message": message, "finish_reason": finish_reason}]}


@pytest.fixture
def server(project, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), ChatHandler) as server:
        server.requests = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("MODEL_KEY", "open-sesame")
        project.configure(url=server.url, model="small", key_variable="MODEL_KEY")
        yield server
        server.shutdown()


@pytest.mark.parametrize("ending", ["", "/v1", "/v1/", "/v1/chat/completions"])
def test_a_chat_server_gets_the_schema_and_the_key(project, finding, server, ending):
    project.configure(url=server.url + ending, model="small", key_variable="MODEL_KEY")
    server.reply = completion(content=f"```json\n{json.dumps(HOLDS)}\n```")
    assert project.judge()["effect"] == "upheld"
    [(path, key, body)] = server.requests
    assert (path, key, body["model"]) == ("/v1/chat/completions", "Bearer open-sesame", "small")
    assert "quotes" in body["response_format"]["json_schema"]["schema"]["required"]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((429, {"error": "slow down"}), "rate limit"),
        ((401, {"error": "open-sesame is wrong"}), "Check the key"),
        ((500, {"error": "out of memory"}), "out of memory"),
        ((200, {"choices": []}), "did not send a chat completion"),
        (completion(refusal="I cannot help"), "refused"),
        (completion("length", content='{"verd'), "cut off"),
    ],
)
def test_a_servers_failure_is_named_and_changes_nothing(project, finding, server, reply, said):
    server.reply = reply
    complaint = project.run("judge", code=2).err
    assert said in complaint and "open-sesame" not in complaint
    assert project.state(finding) == "pending-revalidation"


@pytest.mark.parametrize(
    ("variable", "said"), [("NO_SUCH_KEY", "is not set"), ("GITHUB_TOKEN", "forge's token")]
)
def test_no_call_is_made_without_a_key_that_may_be_sent(
    project, finding, server, monkeypatch, variable, said
):
    monkeypatch.setenv("GITHUB_TOKEN", "the-forges-own-token")
    project.configure(url=server.url, model="small", key_variable=variable)
    assert said in project.run("judge", code=2).err
    assert server.requests == []
    assert said in project.run("doctor", code=None).out


@pytest.mark.parametrize(
    ("judge", "said"),
    [
        ({"command": "./missing"}, "is not a file"),
        ({"command": "x", "tool": "llm"}, "command and tool are set"),
        ({"url": "http://127.0.0.1:1"}, "needs a `model`"),
    ],
)
def test_a_wrong_judge_is_named(project, finding, judge, said):
    project.configure(**judge)
    assert said in project.run("judge", code=2).err
