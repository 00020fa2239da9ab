import json
import os
import shutil
import subprocess

import pytest

from tests.e2e.desk import end
from tests.program import free_port, is_listening, sayso, until
from tests.servers.claude import call


@pytest.fixture
def use(claude):
    def use(tool, *options, **arguments):
        claude.script.clear()
        claude.will(call(tool, **arguments))
        events = sayso("ask", "Do it", "--json", *options).events
        return {event["type"]: event for event in events}

    return use


def test_the_code_command_opens_a_line_and_a_recent_project(use, tmp_path, monkeypatch):
    (tmp_path / "code").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/given\n')
    (tmp_path / "code").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for name in ("billing-api", "billing ui"):
        (tmp_path / name).mkdir()
        (record := tmp_path / "Code/User/workspaceStorage" / name).mkdir(parents=True)
        (record / "workspace.json").write_text(json.dumps({"folder": (tmp_path / name).as_uri()}))
    (tmp_path / "a.py").touch()
    use("vscode_open", path="a.py", line=12)
    assert "More than one" in use("vscode_project", name="billing")["tool_result"]["text"]
    use("vscode_project", name="the Billing UI project")
    assert (tmp_path / "given").read_text().splitlines() == [f"--goto {tmp_path}/a.py:12", f"{tmp_path}/billing ui"]
    assert "sayso vscode install" in use("vscode_theme", name="Monokai")["tool_result"]["text"]


@pytest.mark.skipif(not all(map(shutil.which, ["code-server", "chromium"])), reason="needs code-server and chromium")
def test_the_companion_in_a_real_editor(use, tmp_path, monkeypatch, request, home):
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "xdg"))
    project, port = tmp_path / "project", free_port()
    (project / ".vscode").mkdir(parents=True)
    (project / "src").mkdir()
    (project / "src/main.py").write_text("pass\n" * 50)
    task = {"label": "build", "type": "shell", "command": "touch", "args": ["built"]}
    (project / ".vscode/tasks.json").write_text(json.dumps({"version": "2.0.0", "tasks": [task]}))
    monkeypatch.setenv("EXTENSIONS_GALLERY", "{}")
    assert sayso("vscode", "install").status == 0

    def start(*command):
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
        )
        request.addfinalizer(lambda: end(process))

    quiet = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"]
    start("code-server", "--auth=none", f"--bind-addr=127.0.0.1:{port}", *quiet)
    until(lambda: is_listening(port))
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += [
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    flags += ["--no-sandbox"] * (os.geteuid() == 0) + [
        "--remote-debugging-port=0",
        f"--user-data-dir={tmp_path}/browser",
    ]
    start("chromium", *flags, f"http://127.0.0.1:{port}/?folder={project}")
    until(lambda: list(home.glob("vscode/*.json")), 90)

    assert use("vscode_open", path="main.py", line=30)["result"]["text"] == "Opened main.py at line 30 in VS Code."
    assert "(2 editor groups)" in use("vscode_arrange", how="split-right")["result"]["text"]
    use("vscode_theme", name="solarized dark")
    assert "Solarized Dark" in (tmp_path / "xdg/code-server/User/settings.json").read_text()
    use("vscode_create_folder", name="docs")
    assert (project / "docs").is_dir()
    refused = use("vscode_task", name="build")
    assert (refused["approval"]["detail"], refused["tool_result"]["ok"]) == ("touch built", False)
    use("vscode_task", "--approve", "yes", name="build")
    until((project / "built").exists)
