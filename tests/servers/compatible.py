"""Scripted servers for OpenAI's two formats, which reject what the real ones reject. They take Claude's scripts.

A script may also hold a list, whose items are streamed as they are.
"""

import json
import re
import time
import typing

from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

from tests.servers.claude import Reply, Status, words
from tests.servers.loopback import LoopbackServer

DATA_URL = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")


class _Server(LoopbackServer):
    def __init__(self, key="dummy-other-key", models=("small", "large")):
        self.key, self.models, self.details = key, models, {}
        self.script, self.requests, self.rejected, self.headers = [], [], [], []

    @property
    def address(self):
        return f"{self.url}/v1"

    def will(self, *blocks, **options):
        self.script.append(Reply(list(blocks), **options))

    def answer(self, exchange):
        self.headers.append({name.lower(): value for name, value in exchange.headers.items()})
        if self.key and (given := exchange.headers.get("Authorization")) != f"Bearer {self.key}":
            return self._fail(exchange, Status(401, f"Incorrect API key provided: {given}"))
        if (exchange.command, exchange.path) == ("GET", "/v1/models"):
            return exchange.reply(200, {"object": "list", "data": [{"id": m} | self.details for m in self.models]})
        if (exchange.command, exchange.path) != ("POST", self.path):
            return exchange.reply(404, b"404 page not found", {"Content-Type": "text/plain"})
        request = json.loads(exchange.body)
        self.requests.append(request)
        if request["model"] not in self.models:
            return self._fail(exchange, Status(404, f"The model `{request['model']}` does not exist"))
        if problem := next(self._common_problems(request, exchange), None):
            self.rejected.append(problem)
            return self._fail(exchange, Status(400, problem))
        step = self.script.pop(0) if self.script else Reply(["I have no script for that."])
        return self._fail(exchange, step) if isinstance(step, Status) else self._stream(exchange, step, request)

    def _fail(self, exchange, status):
        exchange.reply(status.code, {"error": {"message": status.message, "type": "error"}}, status.headers)

    def _common_problems(self, request, exchange):
        if exchange.headers.get("Content-Type") != "application/json":
            yield "the body must be JSON"
        if unknown := request.keys() - typing.get_type_hints(self.parameters).keys():
            yield f"unknown parameters: {unknown}"
        if request.get("tools") == []:
            yield "tools must not be empty"
        for function in map(self._function, request.get("tools", [])):
            if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", function["name"]) or function["parameters"]["type"] != "object":
                yield "bad function"
            if any(
                s.get("type") == "array" and "items" not in s for s in function["parameters"]["properties"].values()
            ):
                yield "array schema missing items"
        yield from self._problems(request)

    def _stream(self, exchange, reply, request):
        def send(data):
            data = f"data: {data}\n\n".encode()
            exchange.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

        exchange.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        if isinstance(reply, list):
            events, ending, reply = reply, [], Reply([])
        else:
            blocks = [{"type": "text", "text": block} if isinstance(block, str) else block for block in reply.blocks]
            events, ending = self._events(blocks, reply.stop, request)
        for event in events:
            send(json.dumps(event))
            time.sleep(reply.pace_s)
        while reply.gate and not reply.gate.wait(0.02) and not self.closing.is_set():
            pass
        if reply.fault == "drop":
            return exchange.drop()
        for event in {"": ending, "end": [], "error": [self.failure]}[reply.fault]:
            send(json.dumps(event))
        if not reply.fault and self.path.endswith("completions"):
            send("[DONE]")
        return exchange.wfile.write(b"0\r\n\r\n")


class ChatServer(_Server):
    """As strict as OpenAI, Mistral's ids, DeepSeek's reasoning and a template that takes turns, all at once."""

    path, api, parameters = "/v1/chat/completions", "chat-completions", CompletionCreateParamsStreaming
    failure: typing.ClassVar = {"error": {"message": "Overloaded", "type": "server_error"}}
    _owed = None

    def _function(self, tool):
        return tool["function"]

    def _problems(self, request):
        messages, waiting, seen = request["messages"], [], []
        roles = "".join(message["role"][0] for message in messages)
        if not re.fullmatch(r"s?u(at*u|at+)*", roles):
            yield f"roles must take turns, and not be {roles}"
        for message in messages:
            if message["role"] == "tool":
                if message["tool_call_id"] not in waiting or not isinstance(message["content"], str):
                    yield "a tool message must be text, and answer a call just before it"
                waiting.remove(message["tool_call_id"])
                continue
            if waiting:
                yield "each call needs its tool message"
            calls = message.get("tool_calls")
            if calls == [] or not (calls or message["content"]):
                yield "a message needs content or calls"
            waiting = [call["id"] for call in calls or []]
            seen += waiting
            yield from _call_problems([call["function"] for call in calls or []])
            for part in message["content"] if isinstance(message["content"], list) else []:
                if part["type"] != "text" and not DATA_URL.fullmatch(part["image_url"]["url"]):
                    yield "bad content part"
        if waiting or len(set(seen)) < len(seen) or not all(re.fullmatch(r"[a-zA-Z0-9]{9}", id) for id in seen):
            yield "call ids must be answered, distinct, and of nine letters and digits"
        replies = [message for message in messages if message["role"] == "assistant"]
        if self._owed and roles.endswith("t") and replies[-1].get("reasoning_content") != self._owed:
            yield "the thinking of this turn was not sent again"

    def _events(self, blocks, stop, request):
        deltas, calls = [{"role": "assistant", "content": ""}], 0
        self._owed = "".join(block.get("thinking", "") for block in blocks)
        for block in blocks:
            deltas += [{"content": word} for word in words(block.get("text", ""))]
            deltas += [{"content": None, "reasoning_content": word} for word in words(block.get("thinking", ""))]
            if block["type"] == "tool_use":
                text = _arguments(block)
                start = {
                    "id": f"call_{calls}",
                    "type": "function",
                    "function": {"name": block["name"], "arguments": ""},
                }
                pieces = [start, *({"function": {"arguments": part}} for part in (text[:9], text[9:]))]
                deltas += [{"tool_calls": [{"index": calls, **piece}]} for piece in pieces]
                calls += 1
        reason = {"max_tokens": "length", "refusal": "content_filter", "": "tool_calls" if calls else "stop"}[stop]
        usage = {"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 60}}
        counted = [{"choices": [], "usage": usage}] * ("stream_options" in request)
        return list(map(chunk, deltas)), [chunk({}, reason), *counted]


class ResponsesServer(_Server):
    """As strict as OpenAI with nothing stored, and as llama.cpp."""

    path, api, parameters = "/v1/responses", "responses", ResponseCreateParamsStreaming
    failure: typing.ClassVar = {
        "type": "response.failed",
        "response": {"status": "failed", "error": {"code": "server_error", "message": "Overloaded"}},
    }

    def _function(self, tool):
        return tool

    def _problems(self, request):
        items = request["input"]
        if request.get("store") is not False:
            yield "this organisation stores nothing"
        if any(tool.get("strict") is not False for tool in request.get("tools", [])):
            yield "a strict function must require all its properties"
        if not all("type" in item for item in items):
            yield "cannot determine type of item"
        calls, outputs = ([i for i in items if i["type"] == kind] for kind in ("function_call", "function_call_output"))
        ids = [call["call_id"] for call in calls]
        if len(set(ids)) < len(ids) or sorted(ids) != sorted(output["call_id"] for output in outputs):
            yield "each call needs an id of its own, and one output"
        if not all(isinstance(output["output"], str) for output in outputs):
            yield "an output must be text"
        yield from _call_problems(calls)
        for before, item, after in zip([{}, *items], items, [*items[1:], {}], strict=False):
            if item["type"] == "reasoning" and not (item.get("encrypted_content") == "signed" and "id" in after):
                yield "reasoning needs its content, and the item that followed it"
            if item.get("id", "").startswith("fc_") and "id" not in before:
                yield "a call was given without its reasoning"
            kinds = ("input_text", "input_image") if item.get("role") == "user" else ("output_text",)
            for part in item["content"] if item["type"] == "message" and isinstance(item["content"], list) else []:
                if part["type"] not in kinds or ("text" not in part and not DATA_URL.fullmatch(part["image_url"])):
                    yield "bad content part"

    def _events(self, blocks, stop, request):
        events, items = [{"type": "response.created", "response": {"status": "in_progress", "output": []}}], []
        for index, block in enumerate(blocks):
            if block["type"] == "text":
                content = [{"type": "output_text", "text": block["text"], "annotations": []}]
                item = {"type": "message", "id": f"msg_{index}", "role": "assistant", "content": content}
                kind, deltas = "output_text", words(block["text"])
            elif block["type"] == "thinking":
                item = {"type": "reasoning", "id": f"rs_{index}", "summary": [], "encrypted_content": "signed"}
                kind, deltas = "reasoning_summary_text", words(block["thinking"]) * ("reasoning" in request)
            else:
                item = {"type": "function_call", "id": f"fc_{index}", "call_id": f"call_{index}", "name": block["name"]}
                item["arguments"] = _arguments(block)
                kind, deltas = "function_call_arguments", [item["arguments"]]
            events.append({"type": "response.output_item.added", "item": {"type": item["type"], "id": item["id"]}})
            events += [{"type": f"response.{kind}.delta", "delta": delta} for delta in deltas]
            events.append({"type": "response.output_item.done", "item": item})
            items.append(item)
        usage = {"input_tokens": 100, "output_tokens": 20, "input_tokens_details": {"cached_tokens": 60}}
        reason = {"max_tokens": "max_output_tokens", "refusal": "content_filter", "": None}[stop]
        status = "incomplete" if reason else "completed"
        response = {
            "status": status,
            "output": items,
            "usage": usage,
            "incomplete_details": reason and {"reason": reason},
        }
        return events, [{"type": f"response.{status}", "response": response}]


def chunk(delta, finish_reason=None):
    return {
        "object": "chat.completion.chunk",
        "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}],
    }


def _arguments(block):
    return block["input"] if isinstance(block["input"], str) else json.dumps(block["input"])


def _call_problems(calls):
    for call in calls:
        if not (re.fullmatch(r"[a-zA-Z0-9_-]+", call["name"]) and isinstance(json.loads(call["arguments"]), dict)):
            yield "a call needs a plain name, and a JSON object in a string"
