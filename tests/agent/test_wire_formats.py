"""One contract for all three wire formats, and then what particular servers get up to."""

import asyncio
import itertools
import json
import threading
from types import SimpleNamespace

import pytest

from sayso_agent import summaries
from sayso_agent.errors import AgentError
from sayso_agent.events import Retrying, Text, Thinking, ToolCall, Usage
from sayso_agent.execution import Turn
from sayso_agent.history import Asked, Attachment, Call, Image, Replied
from sayso_agent.models.claude import Claude, ClaudeConfig
from sayso_agent.models.compatible import Compatible, CompatibleConfig
from sayso_agent.models.model import Request
from sayso_agent.tools.tool import Context, Outcome, tool
from tests.servers.claude import Status, call, thought
from tests.servers.compatible import ChatServer, ResponsesServer, chunk

FORMATS = ("messages", "responses", "chat-completions")
TEA = {"list": "shopping", "items": ["tea"]}
PICTURE, SCREEN = Image("image/png", "UElDVFVSRQ=="), Image("image/jpeg", "U0NSRUVO")

every_format = pytest.mark.parametrize("api", FORMATS)
openai_formats = pytest.mark.parametrize("api", FORMATS[1:])


@tool(reads_only=True)
async def look(context: Context) -> Outcome:
    """Shows the screen."""
    return Outcome("The screen.", final=False, images=[SCREEN])


@pytest.fixture
async def use(user, claude):
    """Switches the user's agent to a format, and gives its server."""
    models = []
    user.equip(look)

    def switch(api, **options):
        server = servers[api]
        options = {"key": lambda: server.key, "retry_waits_s": (0.01, 0.01)} | options
        if api == "messages":
            model = Claude(ClaudeConfig(address=server.url, **options), user.store)
        else:
            options = {"model": "small", "address": server.address} | options
            model = Compatible(CompatibleConfig(provider="other", api=api, **options), user.store)
        models.append(model)
        user.agent.model = model
        return server

    with ResponsesServer() as responses, ChatServer() as chat:
        servers = dict(zip(FORMATS, (claude, responses, chat), strict=True))
        yield switch
        for model in models:
            await model.close()
    assert not responses.rejected + chat.rejected


def sent(server):
    return json.dumps(server.requests[-1], ensure_ascii=False)


def turn_of(user):
    return Turn(f"turn{len(user.events)}", user.conversation, user.events.append)


async def failure(user, text="We're out of tea"):
    with pytest.raises(AgentError) as caught:
        await user.ask(text)
    return caught.value


@every_format
async def test_an_answer_streams_over_the_connection_that_was_opened_for_it(user, use, api):
    server = use(api)
    server.will("Zoë’s in Paris.")
    await user.agent.model.connect()
    result = await user.ask("Where is Zoë?")
    assert [event.delta for event in user.seen(Text)] == ["Zoë’s", " in", " Paris."]
    assert (result.text, result.usage.output_tokens, server.connections) == ("Zoë’s in Paris.", 20, 1)
    assert api == "messages" or result.usage == Usage(40, 20, 60)


@every_format
async def test_an_action_takes_one_request(user, use, api):
    server = use(api)
    server.will(call("list_add", **TEA))
    assert await user.says("We're out of tea") == "Added tea to your shopping list."
    assert len(server.requests) == 1


@every_format
async def test_results_go_back_step_by_step_and_each_call_keeps_an_id_of_its_own(user, use, api):
    server = use(api)
    server.will("Adding.", call("list_add", "no", **TEA), call("no_such_tool"))
    server.will(call("list_show", "no", list="shopping"))
    server.will("Done.")
    assert await user.says("Sort out the tea") == "Done."
    assert ([result.ok for result in user.seen()], len({result.id for result in user.seen()})) == (
        [True, False, True],
        3,
    )
    assert all(text in sent(server) for text in ("Added tea", "no tool named", "1. tea"))


@every_format
async def test_each_request_extends_the_last_so_that_a_prompt_cache_holds(user, use, api):
    server = use(api)
    server.will(call("list_add", **TEA))
    for text in ("We're out of tea", "Why?", "Really?"):
        await user.ask(text)
    history = "input" if api == "responses" else "messages"
    _, second, third = server.requests
    assert json.dumps(third.pop(history)).startswith(json.dumps(second.pop(history))[:-1])
    assert json.dumps(third["tools"]) == json.dumps(second["tools"])


@every_format
@pytest.mark.parametrize("shown", [True, False])
async def test_thinking_is_shown_if_wanted_and_goes_back_only_within_its_turn(user, use, api, shown):
    server = use(api, show_thinking=shown)
    server.will(thought("Let me see"), call("list_add", "no", **TEA))
    server.will("Added.")
    assert await user.says("We're out of tea") == "Added."
    assert "".join(event.delta for event in user.seen(Thinking)) == "Let me see" * shown
    mark = "Let me see" if api == "chat-completions" else "signed"
    assert mark in sent(server)
    await user.ask("Thanks")
    assert mark not in sent(server)


@every_format
async def test_attachments_and_a_tools_images_reach_the_model(user, use, api):
    server = use(api)
    server.will(call("look", "no"), call("list_show", "no"))
    attachments = [Attachment("a.txt", "Dear Zoë"), Attachment("b.png", image=PICTURE)]
    await user.agent.consult("Compare these", turn_of(user), attachments)
    await user.ask("And now?")
    assert all(text in sent(server) for text in ("a.txt", "Dear Zoë", PICTURE.data, SCREEN.data))


@every_format
@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"fault": "drop"}, "model_unreachable"),
        ({"fault": "end"}, "model_interrupted"),
        ({"fault": "error"}, "model_unavailable"),
        ({"stop": "max_tokens"}, "reply_too_long"),
        ({"stop": "refusal"}, "model_refused"),
    ],
)
async def test_a_reply_that_is_not_whole_runs_nothing_and_the_conversation_goes_on(user, use, api, options, code):
    server = use(api)
    server.will("Adding it.", call("list_add", **TEA), **options)
    assert ((await failure(user)).code, user.seen(ToolCall), len(server.requests)) == (code, [], 1)
    await user.ask("Hello")
    assert "This request failed" in sent(server)


@every_format
async def test_a_passing_fault_is_retried_visibly_and_no_tool_runs_twice(user, use, api):
    server = use(api)
    server.will(call("list_add", "no", **TEA))
    server.script.append(Status(503))
    server.will(call("list_add", **TEA), fault="drop")
    server.will("Done.")
    assert await user.says("We're out of tea") == "Done."
    assert (len(user.seen(Retrying)), len(user.seen())) == (2, 1)


@every_format
async def test_a_fault_that_waiting_will_not_mend_is_reported_at_once_without_the_key(user, use, api):
    server = use(api)
    for status, code in [
        (Status(429, headers={"Retry-After": "600"}), "model_rate_limited"),
        (Status(404), "unknown_model"),
        (Status(402, f"No credit is left for {server.key}"), "model_rejected"),
    ]:
        server.script.append(status)
        error = await failure(user)
        assert (error.code, server.key in error.message + error.remedy) == (code, False)
    assert len(server.requests) == 3


@every_format
async def test_a_mended_key_is_used_at_once(user, use, api):
    keys = ["wrong-secret"]
    server = use(api, key=keys.pop)
    error = await failure(user)
    assert (error.code, "wrong-secret" in error.message) == ("model_key_rejected", False)
    keys.append(server.key)
    server.will("Hello.")
    assert await user.says("Hello") == "Hello."


@every_format
async def test_a_full_context_is_summed_up_within_the_size_that_the_server_names(user, use, api):
    server = use(api, **({} if api == "messages" else {"context_tokens": 64_000}))
    for _ in range(3):
        await user.ask("Hello " * 900)
    server.script.append(Status(400, "request (9010 tokens) exceeds the available context size (4096 tokens)"))
    server.will("They said hello.")
    assert "ask again" in (await failure(user)).remedy
    assert len(sent(server)) < 4096 * 3
    await user.ask("Again")
    assert "They said hello." in sent(server)


@every_format
async def test_a_request_that_can_never_fit_is_named_as_the_cause_and_spoils_no_later_one(user, use, api):
    server = use(api)
    server.script.append(Status(400, "This model's maximum context length is 16000 tokens"))
    assert "Shorten" in (await failure(user, "Hello " * 20_000)).remedy
    server.will("A summary that never", stop="max_tokens")
    server.will("Hello.")
    assert await user.says("Hello") == "Hello."
    assert "Older turns are left out" in sent(server)


@openai_formats
@pytest.mark.parametrize("word", ["word ", "言葉"])
async def test_a_small_models_requests_stay_within_its_context(user, use, api, word):
    server = use(api)
    (user.workspace / "long.txt").write_text(f"{word * 20}\n" * 2000, encoding="utf-8")
    for _ in range(8):
        await user.ask(word * 600)
    server.will("A summary.")
    await summaries.compact(user.agent.model, user.conversation.past(), turn_of(user))
    for line in (1, 300, 600):
        server.will(call("read_file", path="long.txt", line=line), call("read_file", path="long.txt", line=line + 1))
    server.will("It is long.")
    assert await user.says("Read it") == "It is long."
    assert max(len(json.dumps(each, ensure_ascii=False).encode()) for each in server.requests) < 16_000 * 3.3
    assert sent(server).count(word) > 2000


@openai_formats
@pytest.mark.parametrize(
    ("details", "options"),
    [({"meta": {"n_ctx": 64_000}}, {}), ({"max_model_len": 64_000}, {}), ({}, {"context_tokens": 64_000})],
)
async def test_a_larger_context_is_used_when_the_server_or_the_user_states_it(user, use, api, details, options):
    server = use(api, **options)
    server.details = details
    for _ in range(3):
        await user.ask("word " * 5000)
    assert sent(server).count("word") >= 15_000


async def test_a_long_turn_gives_up_its_oldest_results_before_it_outgrows_the_context(user, use):
    server = use("messages")
    (user.workspace / "long.txt").write_text("word " * 5800)
    for _ in range(5):
        server.will(*(call("read_file", path="long.txt") for _ in range(5)))
    await user.ask("Read it again and again")
    results = [block for message in server.requests[-1]["messages"][2::2] for block in message["content"]]
    is_whole = [len(block["content"]) == 29_000 for block in results]
    assert is_whole == sorted(is_whole)
    assert 12 < sum(is_whole) < 20


@every_format
async def test_a_summary_is_asked_for_in_its_shape(user, use, api):
    server = use(api)
    await user.ask("Hello")
    server.will('{"topic": "Tea", "key_points": [], "actions_taken": [], "open_questions": []}')
    assert (await summaries.summarise(user.agent.model, user.conversation.past(), turn_of(user))).topic == "Tea"
    assert '"json_schema"' in sent(server)


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(FORMATS, 2)))
async def test_a_conversation_moves_to_another_provider_whatever_befell_it(user, use, first, second):
    server = use(first)
    await user.ask("add jam to my shopping list")
    for _ in range(2):
        server.will(thought("Let me see"), call("list_add", "no", **TEA), call("look", "no"))
        server.will(thought("Let me see"))
        await user.ask("We're out of tea")
    server.will()
    await failure(user, "Hmm")
    user.conversation.append("crashed", Asked("Do it", "then"), Replied([Call("toolu_x", "list_show", {})]))
    user.conversation.append("unanswered", Asked("Do that", "then"))
    server.will("One moment.", call("list_clear", list="shopping"), gate=threading.Event())
    slow = asyncio.create_task(user.ask("Wipe it"))
    await user.sees(Text)
    slow.cancel()
    await asyncio.wait([slow])

    server = use(second)
    server.will(call("list_show", list="shopping"))
    assert await user.says("What have we got?") == "Your shopping list:\n1. jam\n2. tea"
    assert all(text in sent(server) for text in ("Added jam", "outcome is unknown", "was cancelled", SCREEN.data))
    assert not any(text in sent(server) for text in ("Let me see", "signed"))


@pytest.mark.parametrize(("takes", "asked"), [("adaptive", "adaptive"), ("enabled", "enabled"), ("neither", None)])
async def test_claude_is_asked_for_the_kind_of_thinking_that_it_takes(user, use, takes, asked):
    server = use("messages", show_thinking=True)
    server.thinking_type = takes
    await user.ask("Hello")
    assert server.requests[0].get("thinking", {}).get("type") == asked


@openai_formats
async def test_one_malformed_call_keeps_the_whole_reply_from_running(user, use, api):
    server = use(api, retry_waits_s=())
    for name, arguments in [
        ("list_clear", '{"list": "shopp'),
        ("list_clear", '["shopping"]'),
        ("list_clear", '{"list": "\\ud83d"}'),
        ("list_clear", "{}{}"),
        ("functions.list clear", "{}"),
        ("", "{}"),
    ]:
        server.will(call("list_add", **TEA), {"type": "tool_use", "name": name, "input": arguments})
        assert "malformed" in (await failure(user)).message
    assert not user.seen(ToolCall)


def piece(item, **fields):
    arguments = {"list": "shopping", "items": [item], "completes_request": "yes"}
    return {"function": {"name": "list_add", "arguments": json.dumps(arguments)}} | fields


@pytest.mark.parametrize(
    "pieces",
    [
        [piece("tea"), piece("jam")],
        [piece("tea", index=0, id="a"), piece("jam", index=0, id="b")],
        [piece("tea", index=0, id="same.id:0"), piece("jam", index=1, id="same.id:0")],
        [piece("tea", index=0, id=""), piece("jam", index=0), {"index": 0, "function": {"name": "list_add"}}],
        [
            piece("tea"),
            {"function": {"name": "list_add", "arguments": json.loads(piece("jam")["function"]["arguments"])}},
        ],
    ],
)
async def test_calls_are_told_apart_with_no_ids_indexes_usage_or_proper_reason(user, use, pieces):
    server = use("chat-completions")
    server.script.append([{"choices": []}, *(chunk({"tool_calls": [each]}) for each in pieces), chunk(None, "stop")])
    result = await user.ask("We're out of tea and jam")
    assert ([event.arguments["items"] for event in user.seen(ToolCall)], result.usage) == ([["tea"], ["jam"]], Usage())


async def test_reasoning_and_signatures_go_back_under_the_names_that_they_came_with(user, use):
    server = use("chat-completions")
    signed = {"function": {"name": "list_show", "arguments": ""}, "extra_content": {"google": {"signature": "s"}}}
    server.script.append([chunk({"reasoning": "Hm"}), chunk({"tool_calls": [signed]}, "tool_calls")])
    await user.ask("Have a look")
    reply = server.requests[1]["messages"][2]
    assert (reply["reasoning"], reply["tool_calls"][0]["extra_content"]) == ("Hm", signed["extra_content"])
    assert "reasoning_content" not in reply


@pytest.mark.parametrize(
    ("text", "thinking", "answer"),
    [
        ("\n<think>Is 1 < 2?</think>\n\nYes, <think> is a tag.", "Is 1 < 2?", "Yes, <think> is a tag."),
        ("<thin> is no tag \ud83d", "", "<thin> is no tag ?"),
        ("<", "", "<"),
    ],
)
async def test_thinking_in_tags_is_no_part_of_the_answer_however_it_is_cut(user, use, text, thinking, answer):
    server = use("chat-completions", show_thinking=True)
    for size in (1, 3, 100):
        user.events.clear()
        server.script.append(
            [*(chunk({"content": text[at : at + size]}) for at in range(0, len(text), size)), chunk({}, "stop")]
        )
        assert await user.says("Well?") == answer
        assert ["".join(event.delta for event in user.seen(kind)) for kind in (Thinking, Text)] == [thinking, answer]


@pytest.mark.parametrize(
    ("api", "complaint", "mark", "wanted"),
    [
        ("chat-completions", "Extra inputs are not permitted: stream_options", "stream_options", False),
        ("chat-completions", "The `reasoning_content` in the thinking mode must be passed back", "reasoning_co", True),
        ("responses", "Your organization must be verified to generate reasoning summaries", '"summary"', False),
    ],
)
async def test_what_a_server_objects_to_is_mended_and_remembered(user, use, api, complaint, mark, wanted):
    server = use(api, show_thinking=True)
    await user.ask("add jam to my shopping list")
    server.script.append(Status(400, complaint))
    await user.ask("Hello")
    use(api, show_thinking=True)
    await user.ask("Again")
    assert [mark in json.dumps(request) for request in server.requests] == [not wanted, wanted, wanted]


@openai_formats
async def test_a_model_that_cannot_see_is_told_of_the_image_and_so_is_the_user(user, use, api):
    server = use(api)
    server.script.append(Status(500, "image input is not supported"))
    await user.agent.consult("What is this?", turn_of(user), [Attachment("b.png", image=PICTURE)])
    assert (PICTURE.data in sent(server), "cannot see images" in sent(server)) == (False, True)
    server.script.append(Status(400, "unknown variant `image_url`, expected `text`"))
    await user.ask("Never mind that")
    assert user.seen(Retrying) == [Retrying("This model cannot see images.")]


@openai_formats
async def test_a_fault_that_only_mentions_an_image_is_reported_as_it_is(user, use, api):
    use(api).script.append(Status(400, "llama3-vision does not support tools"))
    assert ("does not support tools" in (await failure(user)).message, user.seen(Retrying)) == (True, [])


@openai_formats
async def test_a_context_too_small_for_the_tools_is_named_as_the_cause(user, use, api):
    server = use(api)
    server.script.append(Status(400, "This model's maximum context length is 2048 tokens"))
    assert ("fewer tools" in (await failure(user)).remedy, len(server.requests)) == (True, 1)


@openai_formats
async def test_an_mcp_tools_loose_schema_is_accepted(user, use, api):
    server = use(api)
    loose = SimpleNamespace(
        name="a__b", description="", schema={"type": "object", "properties": {"x": {"type": "array"}}}
    )
    await user.agent.model.reply(Request(["Hello"], [Asked("Hi", "now")], tools=[loose]), str, print)
    assert '"items": {}' in sent(server)


@every_format
async def test_a_redirect_is_not_followed(user, use, api):
    with ChatServer() as elsewhere:
        use(api).script.append(Status(307, headers={"Location": f"{elsewhere.address}/chat/completions"}))
        assert ((await failure(user)).code, elsewhere.connections) == ("model_unreachable", 0)
