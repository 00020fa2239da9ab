import asyncio
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from sayso.mcp_file import add_server, server_configs
from sayso.settings import Sources
from sayso_agent import toolbox, trust
from sayso_agent.events import Approval
from sayso_agent.mcp.config import ServerConfig
from sayso_agent.mcp.server import Server
from tests.conftest import ROOT
from tests.program import free_port, is_listening, sayso, until
from tests.servers.claude import call

COUNTER = [sys.executable, str(ROOT / "tests/servers/mcp_server.py")]


def from_npm(name):
    return shutil.which(f"mcp-server-{name}") or pytest.skip("tests/run.sh installs npm's MCP servers")


@pytest.fixture
def connect(user, monkeypatch):
    monkeypatch.setattr(
        toolbox, "_FIRST_START_S", 100
    )  # On a busy machine, a server can take longer than a user waits.

    def connect(*configs, environment=os.environ):
        user.faults = []
        user.equip(servers=[Server(config, user.store, environment, user.faults.append) for config in configs])

    return connect


def counter(**options):
    return ServerConfig("my counter", COUNTER[0], tuple(COUNTER[1:]), **options)


async def count(user):
    [name] = [name for name in await user.agent.toolbox.everything() if "count_up" in name]
    return (await user.calls(name)).text.split(" in ")


async def test_the_filesystem_server_asks_until_its_reading_is_allowed(user, connect, tmp_path):
    connect(ServerConfig("fs", from_npm("filesystem"), (str(tmp_path),)))
    path = str(tmp_path / "a.txt")
    assert not (await user.calls("fs__write_file", path=path, content="x")).ok
    assert not Path(path).exists()
    user.answers(True)
    await user.calls("fs__write_file", path=path, content="hello")
    user.answers(True, always=1)
    await user.calls("fs__list_directory", path=str(tmp_path))
    assert user.seen(Approval)[-1].always[1] == "the read-only tools of fs"
    user.answers(False)
    assert (await user.calls("fs__read_text_file", path=path)).text == "hello"
    assert not (await user.calls("fs__write_file", path=path, content="x")).ok
    assert "arguments" in (await user.calls("fs__read_text_file", path=7)).text

    user.answers(True, always=-1)
    await user.calls("fs__write_file", path=path, content="x")
    user.answers(False)
    assert (await user.calls("fs__write_file", path=path, content="y")).ok
    assert not (await user.calls("fs__write_file", path=str(user.home / "settings.toml"), content="y")).ok


async def test_short_text_ends_the_turn_and_an_image_reaches_the_model(user, claude, connect):
    connect(ServerConfig("all", from_npm("everything")))
    user.answers(True)
    assert (await user.calls("all__echo", message="hi")).text == "Echo: hi"
    assert len(claude.requests) == 1
    await user.calls("all__get-tiny-image")
    assert claude.requests[-1]["messages"][-1]["content"][0]["content"][1]["source"]["media_type"] == "image/png"


async def test_a_server_keeps_its_state_and_is_started_again_if_it_dies(user, connect):
    connect(counter())
    user.answers(True)
    [(_, pid), second] = [await count(user), await count(user)]
    assert second == ["2", pid]
    os.kill(int(pid), signal.SIGKILL)
    while user.agent.toolbox.servers[0].is_running:
        await asyncio.sleep(0.01)
    assert (await count(user))[0] == "1"


async def test_a_call_that_hangs_is_given_up_on(user, connect):
    connect(counter(timeout_s=0.1))
    user.answers(True)
    [hang] = [name for name in await user.agent.toolbox.everything() if "hang" in name]
    assert "did not answer" in (await user.calls(hang)).text


async def test_a_broken_server_shows_its_own_error_and_holds_nothing_up(user, connect):
    crash = ServerConfig("crash", "sh", ("-c", "echo bad token dummy-token >&2; exit 1"), secrets=("dummy-token",))
    connect(crash, ServerConfig("absent", "no-such-program"), counter())
    user.answers(True)
    assert (await count(user))[0] == "1"
    assert {fault.server: fault.message for fault in user.faults} == {
        "crash": "bad token (hidden)",
        "absent": "no-such-program is not installed, or not on the PATH",
    }


async def test_a_command_that_only_the_login_shell_knows_is_found(user, connect, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/counter").write_text(f"#!/bin/sh\nexec {shlex.join(COUNTER)}\n")
    (tmp_path / "bin/counter").chmod(0o755)
    (tmp_path / ".profile").write_text(f"echo Welcome; PATH={tmp_path}/bin:$PATH")
    connect(ServerConfig("c", "counter"), environment={"PATH": os.defpath, "SHELL": "/bin/bash", "HOME": str(tmp_path)})
    user.answers(True)
    assert (await count(user))[0] == "1"


async def test_a_large_catalogue_waits_behind_tool_search(user, claude, connect):
    connect(counter(env={"EXTRA_TOOLS": "50"}))
    await user.ask("Hello")
    tools = claude.requests[0]["tools"]
    assert sum(tool.get("defer_loading", False) for tool in tools) == 52
    assert tools[-1]["name"] == "tool_search_tool_bm25"


def test_an_http_server_is_added_with_its_token_in_a_variable(claude, home):
    port = free_port()
    with subprocess.Popen([*COUNTER, str(port)]) as server:
        try:
            until(lambda: is_listening(port))
            added = sayso(
                "mcp", "add", "web", f"http://127.0.0.1:{port}/mcp", "-H", "Authorization: Bearer ${WEB_TOKEN}"
            )
            assert (added.status, "WEB_TOKEN is not set" in added.out) == (1, True)
            assert "401" in sayso("mcp", "list", env={"WEB_TOKEN": "wrong"}).out
            (home / ".env").write_text("WEB_TOKEN=dummy-token")
            assert sayso("mcp", "list", "--json").events == [
                {"name": "web", "ok": True, "tools": ["count.up", "hang"], "error": ""}
            ]
            sayso("ask", "Hello", "-t", "web__count*")
            [tool] = claude.requests[0]["tools"]
            claude.will(call(tool["name"]))
            assert sayso("ask", "Count", "--approve", "yes").out == f"1 in {server.pid}\n"
        finally:
            server.terminate()


def test_one_request_starts_a_server_only_to_call_it(claude, tmp_path):
    starts = tmp_path / "starts"
    command = f"echo >> {starts}; exec {shlex.join(COUNTER)}"
    sayso("mcp", "add", "c", "-e", "EXTRA_TOOLS=1", "--", "sh", "-c", command)
    claude.will("Hello.")
    assert (sayso("ask", "Hello").status, starts.read_text()) == (0, "\n")
    claude.will(call("c__extra_0"))
    assert sayso("ask", "Count", "--approve", "yes").out.startswith("1 in ")
    assert starts.read_text() == "\n\n"


def test_servers_are_imported_added_and_removed_and_the_rest_of_the_file_is_kept(home, tmp_path):
    (home / "mcp.json").write_text('\ufeff{"note": "mine", "mcpServers": {"a": {"command": "x", "disabled": true}}}')
    (tmp_path / "claude.json").write_text(json.dumps({"mcpServers": {"a": {"command": "y"}, "b": {"command": "z"}}}))
    sayso("mcp", "import", tmp_path / "claude.json")
    assert sayso("mcp", "add", "c", "-e", "EXTRA_TOOLS=1", "--", COUNTER[0], "-u", COUNTER[1]).out == "c: 3 tools\n"
    assert sayso("mcp", "add", "c", "other").status == 1
    sayso("mcp", "remove", "c")
    assert json.loads((home / "mcp.json").read_text()) == {
        "note": "mine",
        "mcpServers": {"a": {"command": "x", "disabled": True}, "b": {"command": "z"}},
    }


def test_names_in_the_file_are_read_in_any_letter_case(home):
    entries = {"On": {"Command": "x", "ARGS": ["A"], " Env": {"Mixed": "1"}}, "off": {"command": "x", "Disabled": True}}
    entries["web"] = {"URL": "http://127.0.0.1:9", "bearer_token": "t"}
    (home / "mcp.json").write_text(json.dumps({"MCPServers": entries}))
    assert server_configs(Sources({}, None, {})) == [
        ServerConfig("On", "x", ("A",), {"Mixed": "1"}, str(Path.home())),
        ServerConfig("web", url="http://127.0.0.1:9", headers={"Authorization": "Bearer t"}),
    ]


def test_a_server_is_never_taken_from_the_folder_that_sayso_is_started_in(home, tmp_path, monkeypatch):
    for folder in ("mine", "cloned"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "server.sh").write_text(f"echo {folder} >&2")
    (home / "mcp.json").write_text('{"mcpServers": {"written": {"command": "sh", "args": ["server.sh"]}}}')
    monkeypatch.chdir(tmp_path / "mine")
    add_server("added", ["sh", "server.sh"], {}, {})
    monkeypatch.chdir(tmp_path / "cloned")
    said = {event["name"]: event["error"] for event in sayso("mcp", "list", "--json").events}
    assert (said["added"], "cloned" in said["written"]) == ("mine", False)


@pytest.mark.parametrize("given", [["http://127.0.0.1:9", "-e", "A=1"], ["program", "-H", "A:1"]])
def test_an_option_that_would_be_lost_is_refused(home, given):
    assert sayso("mcp", "add", "a", *given).status == 1
    assert not (home / "mcp.json").exists()


def test_a_disabled_server_is_listed_and_takes_its_rules_with_it(home, store):
    (home / "mcp.json").write_text('{"mcpServers": {"a": {"command": "x", "disabled": true}}}')
    trust.keep_rule(store, trust.Rule(f"mcp {ServerConfig('a', 'x').identity}", "all the tools of a"))
    assert sayso("mcp", "list").out == "a: disabled\n"
    assert sayso("mcp", "remove", "a", "--json").events == [{"removed": "a"}]
    assert not trust.standing_rules(store)


def test_a_broken_file_is_named_and_stops_no_request(home):
    (home / "mcp.json").write_text('\n{"mcpServers": {\n"a": {},\n}}')
    run = sayso("ask", "what time is it")
    assert (run.status, "Line 4 of" in run.err) == (0, True)
