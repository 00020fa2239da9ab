"""Against a server that somebody else wrote, in all three wire formats. It checks the protocol, not the answers."""

import os
import shutil
import subprocess
from pathlib import Path

import httpx2
import pytest

from tests.program import free_port, is_listening, sayso, until

MODEL = os.environ.get("LLAMA_MODEL")


@pytest.fixture
def llama():
    port, template = free_port(), Path(__file__).with_name("tools.jinja")
    command = ["llama-server", "-m", MODEL, "--port", str(port), "--temp", "0", "-c", "4096", "-n", "100", "-np", "1"]
    command += ["-t", "1", "--jinja", "--chat-template-file", template]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            url = f"http://127.0.0.1:{port}"
            until(lambda: is_listening(port) and httpx2.get(f"{url}/health", trust_env=False).is_success, 60)
            yield url
        finally:
            server.terminate()


@pytest.mark.skipif(
    not (MODEL and shutil.which("llama-server")), reason="needs llama-server, and a GGUF in LLAMA_MODEL"
)
def test_one_conversation_with_llama_cpp_calls_a_tool_in_each_format(llama, home):
    profiles = [f'[profiles.{api}]\naddress = "{llama}/v1"\napi = "{api}"' for api in ("chat-completions", "responses")]
    (home / "settings.toml").write_text("\n".join(profiles))
    # Two cache hits give even a tiny model examples to follow.
    lines = [f"add {item} to my shopping list" for item in ("tea", "rice")]
    for provider, item in {"chat-completions": "jam", "responses": "milk", "claude": "bread"}.items():
        lines += [f"/provider {provider}", f"add {item} to my shopping list now"]
    env = {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": llama}
    run = sayso("chat", "--json", "-t", "list_add,web_*", stdin="\n".join(lines), env=env)
    ends = [event for event in run.events if event["type"] in ("result", "error")][3::2]
    assert [(end.get("route"), end.get("text", end.get("message"))) for end in ends] == [
        ("model", f"Added {item} to your shopping list.") for item in ("jam", "milk", "bread")
    ]
    assert all(end["usage"]["output_tokens"] for end in ends)
