"""A scripted Messages API, which rejects what the real one rejects."""

import itertools
import json
import re
import threading
import time
from dataclasses import dataclass, field

from tests.servers.loopback import LoopbackServer

_ids = itertools.count()


def call(name, completes="standalone", /, **arguments):
    arguments |= {"completes_request": completes} if completes else {}
    return {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": arguments}


def thought(text):
    return {"type": "thinking", "thinking": text, "signature": "signed"}


def words(text):
    return re.findall(r"\s*\S+|\s+", text)


@dataclass
class Reply:
    """`blocks` are text or content blocks. A `fault` of "drop", "end" or "error" replaces the end of the stream."""

    blocks: list
    stop: str = ""
    fault: str = ""
    gate: threading.Event | None = None  # The stream waits for it before it ends.
    pace_s: float = 0


@dataclass
class Status:
    code: int
    message: str = "It went wrong"
    headers: dict = field(default_factory=dict)


class ClaudeServer(LoopbackServer):
    key = "dummy-key"

    def __init__(self):
        self.script, self.requests, self.rejected, self.times = [], [], [], []
        self.takes_effort, self.thinking_type = True, "adaptive"

    def will(self, *blocks, **options):
        self.script.append(Reply(list(blocks), **options))

    def answer(self, exchange):
        if exchange.headers.get("Authorization") != f"Bearer {self.key}":
            return self._fail(exchange, Status(401, "invalid x-api-key"))
        if exchange.command == "GET":
            effort = {"supported": self.takes_effort, "low": {"supported": self.takes_effort}}
            types = {kind: {"supported": kind == self.thinking_type} for kind in ("adaptive", "enabled")}
            capabilities = {"effort": effort, "thinking": {"supported": True, "types": types}}
            return exchange.reply(200, {"id": exchange.path.split("/")[-1], "capabilities": capabilities})
        self.times.append(time.time())
        request = json.loads(exchange.body)
        self.requests.append(request)
        if problem := next(self._problems(request), None):
            self.rejected.append(problem)
            return self._fail(exchange, Status(400, problem))
        step = self.script.pop(0) if self.script else Reply(["I have no script for that."])
        return self._fail(exchange, step) if isinstance(step, Status) else self._stream(exchange, step, request)

    def _fail(self, exchange, status):
        exchange.reply(
            status.code, {"type": "error", "error": {"type": "error", "message": status.message}}, status.headers
        )

    def _problems(self, request):
        messages, names = request["messages"], [tool["name"] for tool in request.get("tools", [])]
        if "output_config" in request and "effort" in request["output_config"] and not self.takes_effort:
            yield "this model takes no effort"
        if "thinking" in request and request["thinking"]["type"] != self.thinking_type:
            yield "this model does not take that kind of thinking"
        if len(set(names)) < len(names) or not all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in names):
            yield "bad tool name"
        if any(
            tool.get("input_schema", {"type": "object"}).get("type") != "object" for tool in request.get("tools", [])
        ):
            yield "a tool's schema must be of an object"
        ends_paused = any(block["type"] == "server_tool_use" for block in messages[-1]["content"])
        if messages[0]["role"] != "user" or (messages[-1]["role"] != "user" and not ends_paused):
            yield "messages must begin and end with the user"
        waiting, seen = [], set()
        for message in messages:
            blocks = message["content"]
            results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
            if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
                yield "empty text"
            if any(block["type"] == "thinking" and not block.get("signature") for block in blocks):
                yield "thinking needs its signature"
            if sorted(results) != sorted(waiting):
                yield "each tool_use needs its tool_result in the next message"
            if any(block["type"] != "tool_result" for block in blocks[: len(results)]):
                yield "a tool_result must come first in its message"
            waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
            if seen & set(waiting) or not all(re.fullmatch(r"[a-zA-Z0-9_-]+", id) for id in waiting):
                yield "bad tool_use id"
            seen |= set(waiting)

    def _stream(self, exchange, reply, request):
        def send(kind, **fields):
            data = f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()
            exchange.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

        exchange.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        usage = {"input_tokens": len(exchange.body) // 4, "output_tokens": 1}
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request["model"], "content": []}
        send("message_start", message=message | {"usage": usage, "stop_reason": None})
        blocks = [{"type": "text", "text": block} if isinstance(block, str) else block for block in reply.blocks]
        for index, block in enumerate(blocks):
            start, deltas = _in_parts(block)
            send("content_block_start", index=index, content_block=start)
            for delta in deltas:
                send("content_block_delta", index=index, delta=delta)
                time.sleep(reply.pace_s)
            send("content_block_stop", index=index)
        while reply.gate and not reply.gate.wait(0.02) and not self.closing.is_set():
            pass
        if reply.fault == "drop":
            return exchange.drop()
        if reply.fault == "error":
            send("error", error={"type": "overloaded_error", "message": "Overloaded"})
        elif not reply.fault:
            stop = reply.stop or ("tool_use" if any(block["type"] == "tool_use" for block in blocks) else "end_turn")
            send("message_delta", delta={"stop_reason": stop}, usage={"output_tokens": 20})
            send("message_stop")
        return exchange.wfile.write(b"0\r\n\r\n")


def _in_parts(block):
    if block["type"] == "text":
        deltas = [{"type": "text_delta", "text": word} for word in words(block["text"])]
        deltas += [{"type": "citations_delta", "citation": citation} for citation in block.get("citations", [])]
        return {"type": "text", "text": ""}, deltas
    if block["type"] == "thinking":
        deltas = [{"type": "thinking_delta", "thinking": word} for word in words(block["thinking"])]
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
        return block | {"thinking": "", "signature": ""}, deltas
    if block["type"] in ("tool_use", "server_tool_use"):
        text = json.dumps(block["input"])
        return block | {"input": {}}, [
            {"type": "input_json_delta", "partial_json": part} for part in (text[:9], text[9:])
        ]
    return block, []
