"""Against a Messages server that somebody else wrote. It checks the protocol, not the answers."""

import os
import shutil
import subprocess

import pytest

from tests.program import free_port, is_listening, sayso, until

MODEL = os.environ.get("LLAMA_MODEL")


@pytest.mark.skipif(
    not (MODEL and shutil.which("llama-server")), reason="needs llama-server, and a GGUF in LLAMA_MODEL"
)
def test_llama_cpp_accepts_a_conversation_with_tools_and_its_stream_is_read(monkeypatch):
    port = free_port()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{port}")
    command = ["llama-server", "-m", MODEL, "--port", str(port), "--jinja", "--temp", "0", "-c", "8192"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            until(lambda: is_listening(port))
            # Two cache hits give even a tiny model examples to follow.
            lines = [f"add {item} to my shopping list" for item in ("tea", "rice")] + [
                "add jam to my shopping list now"
            ]
            run = sayso("chat", "--json", "-t", "list_add,web_*", stdin="\n".join(lines))
        finally:
            server.terminate()
    assert [event.get("route") for event in run.events if event["type"] in ("result", "error")] == [
        "cache",
        "cache",
        "model",
    ]
    assert run.events[-1]["usage"]["output_tokens"] > 0
    print(run.events[-4:])
