"""`sayso mcp serve` and `sayso serve`, through real clients."""

import asyncio
import json
import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import httpx2
import psutil
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError
from mcp.types import ElicitResult
from microsoft_agents.activity import ExpectedReplies

from tests.manual import examples
from tests.program import COMMAND, sayso, until
from tests.servers.claude import ClaudeServer, call

ERAS = ["legacy", "auto"]  # With a handshake and sessions, and the newest revision, which has neither.


def words(result):
    return result.content[0].text


class Served:
    def __init__(self, folder, claude):
        self.folder, self.claude = folder, claude
        env = {"SAYSO_HOME": str(folder / "home"), "ANTHROPIC_API_KEY": claude.key, "ANTHROPIC_BASE_URL": claude.url}
        command = [*COMMAND, "serve", "--port", "0", "--json", "--workspace", folder]
        self.process = subprocess.Popen(command, env=os.environ | env, stdout=subprocess.PIPE)
        self.url = json.loads(self.process.stdout.readline())["url"]
        self.token = (folder / "home" / "serve-token").read_text()
        self.headers = {"Authorization": f"Bearer {self.token}"}
        self.http = httpx2.Client(base_url=self.url, trust_env=False, timeout=60)

    def post(self, **activity):
        return self.http.post("/api/messages", json=activity, headers=self.headers)

    def say(self, text, conversation, channel="test"):
        reply = self.post(type="message", text=text, channelId=channel, conversation={"id": conversation})
        return reply.json()["activities"][0]["text"]

    @asynccontextmanager
    async def client(self, mode, **options):
        async with (
            httpx2.AsyncClient(headers=self.headers, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{self.url}/mcp", http_client=http), mode=mode, **options) as client,
        ):
            yield client


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with ClaudeServer() as claude:
        served = Served(tmp_path_factory.mktemp("served"), claude)
        with served.process, served.http, ThreadPoolExecutor() as threads:
            yield served
            claude.will("Thinking", gate=threading.Event())
            claude.requests.clear()
            waiting = threads.submit(served.say, "Think", "last")
            until(lambda: claude.requests)
            served.process.terminate()
            assert (waiting.result(), served.process.wait(20)) == ("Cancelled.", 0)


@pytest.fixture
def served(running):
    running.claude.script.clear()
    running.claude.requests.clear()
    yield running
    assert not running.claude.rejected


def lengths(claude):
    return [len(request["messages"]) for request in claude.requests]


async def test_the_entry_in_the_manual_serves_tools_and_requests_on_stdio(claude, home, tmp_path):
    [(written, _)] = examples("serving.md", "json")
    entry = json.loads(written)["mcpServers"]["sayso"]
    arguments = [*COMMAND[1:], *entry["args"], "--workspace", str(tmp_path)]
    async with Client(StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert {"ask", "list_add", "note_add", "timer_set", "calendar_show", "media_pause"} <= tools.keys()
        assert not {"bash", "read_file"} & tools.keys()
        assert list(tools["list_add"].input_schema["properties"]) == ["list", "items"]
        assert tools["list_show"].annotations.read_only_hint
        assert tools["list_clear"].annotations.destructive_hint
        assert "Added jam" in words(await client.call_tool("list_add", {"list": "shopping", "items": ["jam"]}))
        assert "1. jam" in words(await client.call_tool("ask", {"request": "show my shopping list"}))
        assert "Undone: Added jam" in words(await client.call_tool("ask", {"request": "undo that"}))
        assert not claude.requests
        for name, given in [("list_add", {"items": 3}), ("ask", {}), ("ask", {"request": "/model opus"})]:
            assert (await client.call_tool(name, given)).is_error
        with pytest.raises(MCPError, match="no tool named bash"):
            await client.call_tool("bash", {"command": "touch made"})
        claude.will(call("bash", command="touch made"))
        await client.call_tool("ask", {"request": "Make it"})
    assert "not allowed" in str(claude.requests[1]["messages"][-1])
    assert not (tmp_path / "made").exists()
    assert not {"conversation_search", "clipboard_read"} & {tool["name"] for tool in claude.requests[0]["tools"]}
    sayso("ask", "Hello")
    assert lengths(claude)[-1] == 1
    (tmp_path / "theirs.json").write_text(written)
    assert "Sayso itself" in sayso("mcp", "import", "theirs.json").out


def test_ending_the_stdio_server_ends_what_it_had_started(claude, tmp_path):
    claude.will(call("bash", command="echo $$ > pid; exec sleep 60"))
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    command = [*COMMAND, "mcp", "serve", "--approve", "yes", "--workspace", tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": {"name": "ask", "arguments": {"request": "Wait"}}},
        ):
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
        child = int(until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text()))
        server.terminate()
        assert server.wait(20) == 0
    assert not psutil.pid_exists(child)


@pytest.mark.parametrize("era", ERAS)
async def test_a_question_reaches_the_clients_user(served, era):
    asked = []

    async def answer(_, form):
        asked.append(form.message)
        return ElicitResult(action="accept", content={}) if "wanted" in form.message else ElicitResult(action="decline")

    served.claude.will(call("bash", command=f"touch {era}-other"), call("bash", command=f"touch {era}-wanted"))
    served.claude.will("Made one.")
    async with served.client(era, elicitation_callback=answer) as client:
        assert words(await client.call_tool("ask", {"request": "Make them"})) == "Made one."
    assert [message.splitlines()[-1] for message in asked] == [f"touch {era}-other", f"touch {era}-wanted"]
    assert [path.name for path in served.folder.glob(f"{era}-*")] == [f"{era}-wanted"]
    assert len(served.claude.requests) == 2


@pytest.mark.parametrize(("era", "expected"), [("legacy", [1, 1, 3, 1, 3]), ("auto", [1, 1, 1, 1, 3])])
async def test_mcp_clients_have_their_own_conversations(served, era, expected):
    async with served.client(era) as one, served.client(era) as two:
        for client, name in [(one, None), (two, None), (one, None), (one, era), (two, era)]:
            await client.call_tool("ask", {"request": "Hello", "conversation": name})
    assert lengths(served.claude) == expected


@pytest.mark.parametrize("era", ERAS)
async def test_cancelling_a_call_ends_its_turn(served, era):
    served.claude.will("Thinking", gate=threading.Event())
    served.claude.will("Free again.")
    asking = {"request": "Think", "conversation": f"cancel {era}"}
    async with served.client(era) as client:
        waiting = asyncio.create_task(client.call_tool("ask", asking))
        await asyncio.to_thread(until, lambda: served.claude.requests)
        waiting.cancel()
        assert words(await client.call_tool("ask", asking)) == "Free again."


def test_an_activity_is_answered_inline(served):
    bot, mention = {"id": "bot", "name": "Sayso"}, "<at>Sayso</at>"
    sent = {"id": "7", "channelId": "test", "conversation": {"id": "inline"}, "from": {"id": "u"}, "recipient": bot}
    entities = [{"type": "mention", "mentioned": bot, "text": mention}]
    response = served.post(type="message", text=f"{mention} add rice to my shopping list", entities=entities, **sent)
    [reply] = ExpectedReplies.model_validate(response.json()).activities
    assert (reply.text, reply.reply_to_id) == ("Added rice to your shopping list.", "7")
    assert (reply.conversation.id, reply.recipient.id, reply.from_property.id) == ("inline", "u", "bot")
    assert "I am Sayso" in served.post(type="installationUpdate", action="add", **sent).text
    assert "I am Sayso" in served.post(type="installationUpdate", action="add").text
    for other in ({"type": "installationUpdate", "action": "remove"}, {"type": "typing"}):
        assert served.post(**other, **sent).json() == {"activities": []}
    assert "empty" in served.post(type="message", **sent).text
    for wrong in ({}, {"type": "message", "text": "Hello"}, {"type": "message", "text": 3, **sent}):
        assert served.post(**wrong).json()["error"]["code"] == "bad_message"
    assert served.http.post("/api/messages", content=b"\xff{", headers=served.headers).status_code == 400


def test_an_activity_that_cannot_be_replied_to_is_refused_before_anything_is_done(served):
    sent = {"type": "message", "text": "add kelp to my shopping list", "conversation": {"id": "odd"}}
    nameless = {"recipient": {"id": "bot"}, "entities": [{"type": "mention", "mentioned": {"id": "bot"}}]}
    assert [served.post(**sent, **odd).status_code for odd in ({"channelId": ""}, nameless)] == [400, 400]
    assert "kelp" not in served.say("show my shopping list", "odd")


def test_a_librarys_complaint_takes_no_words_into_the_log(served):
    assert served.post(type="message", text=["quokka"]).status_code == 400
    log = (served.folder / "home" / "sayso.log").read_text()
    assert ("ValidationError" in log, "quokka" in log) == (True, False)


def test_activity_conversations_are_kept_apart(served):
    for conversation, channel in [("a", "test"), ("b", "test"), ("a", "other"), ("a", "test")]:
        served.say("Hello", conversation, channel)
    assert lengths(served.claude) == [1, 1, 1, 3]
    served.say("add figs to my shopping list", "a")
    assert "nothing to undo" in served.say("undo that", "b")
    served.claude.will("Thinking", gate=threading.Event())
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(served.say, "Think", "a")
        until(lambda: len(served.claude.requests) == 5)
        answers = [served.say("stop", "b"), served.say("stop", "a"), waiting.result()]
    assert answers == ["There is nothing to stop.", "Stopped.", "Cancelled."]


def test_an_activity_cannot_run_a_command(served):
    served.claude.will(call("bash", command="touch unasked"))
    served.say("Make it", "shell")
    assert "not allowed" in str(served.claude.requests[1]["messages"][-1])
    assert not (served.folder / "unasked").exists()


@pytest.mark.parametrize("path", ["/mcp", "/api/messages"])
def test_only_a_program_with_the_token_gets_in(served, path):
    def status(headers, body=b"{}"):
        return served.http.post(path, content=body, headers=headers).status_code

    assert [status(headers) for headers in ({}, {"Authorization": "Bearer"}, {"Authorization": "Bearer x"})] == [
        401
    ] * 3
    for origin in ("https://example.com", "null", "http://localhost:1", f"{served.url}.example.com"):
        assert status(served.headers | {"Origin": origin}) == 403
    assert status(served.headers | {"Host": "example.com"}) == 421
    assert status(served.headers | {"Origin": served.url}) == 400
    assert status(served.headers, b" " * (2**20 + 1)) == 413
    assert status(served.headers, iter([b" " * 2**19] * 3)) == 413


def test_it_listens_on_loopback_and_keeps_its_token_private(served):
    sockets = psutil.Process(served.process.pid).net_connections()
    assert [each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN] == ["127.0.0.1"]
    assert (served.folder / "home" / "serve-token").stat().st_mode & 0o77 == 0


def test_a_weak_token_is_refused():
    run = sayso("serve", "--port", "0", env={"SAYSO_SERVE_TOKEN": "secret"})
    assert (run.status, "16 or more" in run.err, "secret" in run.err) == (1, True, False)


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_request_in_the_manual_works(served):
    [(command, _)] = examples("serving.md", "sh")
    env = os.environ | {"SAYSO_SERVE_TOKEN": served.token, "no_proxy": "127.0.0.1"}
    out = subprocess.check_output(command.replace("http://127.0.0.1:8765", served.url), shell=True, env=env)
    assert json.loads(out)["activities"][0]["text"] == "Added tea to your shopping list."
