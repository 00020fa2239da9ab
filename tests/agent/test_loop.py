import asyncio
import json
import threading

import pytest

from sayso_agent.conversation import Conversation
from sayso_agent.errors import AgentError
from sayso_agent.events import Text, ToolCall
from sayso_agent.history import Asked, Call, Prose, Replied
from sayso_agent.tools.tool import Context, Outcome, tool
from sayso_agent.trust import Question
from tests.servers.claude import Status, call

THINKING = {"type": "thinking", "thinking": "Let me see", "signature": "signed"}


def add_tea(completes="standalone"):
    return call("list_add", completes, list="shopping", items=["tea"])


async def test_an_answer_streams(user, claude):
    claude.will("Paris is the capital.")
    result = await user.ask("What is the capital of France?")
    assert [event.delta for event in user.seen(Text)] == ["Paris", " is", " the", " capital."]
    assert (result.text, result.route, result.usage.output_tokens) == ("Paris is the capital.", "model", 20)


async def test_an_action_costs_one_request_and_ends_in_the_tools_words(user, claude):
    claude.will(add_tea())
    assert await user.says("We're out of tea") == "Added tea to your shopping list."
    assert len(claude.requests) == 1
    assert user.seen(ToolCall)[0].arguments == {"list": "shopping", "items": ["tea"]}


@pytest.mark.parametrize(
    "calls",
    [
        [add_tea("no")],
        [add_tea(None)],
        [add_tea(), call("list_show", "no", list="shopping")],
        [call("list_remove", list="shopping", items=["tea"])],
        [call("list_add", list="shopping", items="tea")],
        [call("list_add", list="shopping", items=["tea"], colour="red")],
        [call("no_such_tool")],
    ],
)
async def test_results_go_back_unless_every_call_completes_the_request(user, claude, calls):
    claude.will(*calls)
    claude.will("Here is what happened.")
    assert await user.says("Sort out the tea") == "Here is what happened."
    assert [block["tool_use_id"] for block in claude.requests[1]["messages"][-1]["content"]] == [c["id"] for c in calls]


async def test_a_claim_with_no_call_shows_no_receipt(user, claude):
    claude.will("I added tea.")
    await user.ask("We're out of tea")
    assert not user.seen()
    assert await user.says("show my shopping list") == "Your shopping list is empty."


async def test_each_request_extends_the_last_byte_for_byte_so_the_prompt_cache_holds(user, claude):
    claude.will(add_tea())
    for text in ("We're out of tea", "Why?", "Really?"):
        await user.ask(text)
    first, second, third = claude.requests
    assert json.dumps([first["tools"], first["system"]]) == json.dumps([third["tools"], third["system"]])
    assert json.dumps(third["messages"]).startswith(json.dumps(second["messages"])[:-1])
    assert second["messages"][1]["content"][0]["input"]["completes_request"] == "standalone"
    assert third["cache_control"] == third["system"][-1]["cache_control"] == {"type": "ephemeral"}


async def test_a_cache_hit_enters_the_conversation(user, claude):
    await user.ask("add tea, jam and rice to my shopping list")
    await user.ask("what's on my shopping list")
    assert not claude.requests
    await user.ask("What was the third one?")
    assert "3. rice" in json.dumps(claude.requests[0]["messages"])


async def test_an_answer_to_the_models_question_is_not_taken_for_a_command(user, claude):
    claude.will("What shall I translate?")
    claude.will("Vide ma liste.")
    await user.ask("Translate something")
    assert await user.says("clear my shopping list") == "Vide ma liste."


async def test_thinking_is_sent_back_only_within_its_turn(user, claude):
    claude.will(THINKING, add_tea("no"))
    await user.ask("We're out of tea")
    await user.ask("Thanks")
    assert claude.requests[1]["messages"][1]["content"][0] == THINKING
    assert "signed" not in json.dumps(claude.requests[2])


@pytest.mark.parametrize(("takes_effort", "sent"), [(True, {"effort": "low"}), (False, None)])
async def test_low_effort_is_asked_only_of_a_model_that_takes_it(user, claude, takes_effort, sent):
    claude.takes_effort = takes_effort
    await user.model.connect()
    await user.ask("Hello")
    assert claude.requests[0].get("output_config") == sent
    assert claude.connections == 1


async def test_a_reply_that_failed_its_schema_runs_nothing(user, claude):
    claude.will("Adding it.", add_tea(), stop="schema_enforcement_failed")
    with pytest.raises(AgentError, match="malformed"):
        await user.ask("We're out of tea")
    assert not user.seen(ToolCall)


@pytest.mark.parametrize(
    ("status", "code"),
    [
        (Status(429, headers={"Retry-After": "600"}), "model_rate_limited"),
        (Status(404), "unknown_model"),
        (Status(400, "Your credit balance is too low"), "model_rejected"),
    ],
)
async def test_a_fault_that_waiting_will_not_mend_is_reported_at_once(user, claude, status, code):
    claude.script.append(status)
    with pytest.raises(AgentError) as caught:
        await user.ask("Hello")
    assert (caught.value.code, len(claude.requests)) == (code, 1)


async def test_an_empty_reply_leaves_the_conversation_usable(user, claude):
    claude.will()
    claude.will("Hello.")
    with pytest.raises(AgentError, match="empty"):
        await user.ask("Hmm")
    assert await user.says("Hello") == "Hello."


async def test_silence_after_a_call_leaves_its_result_as_the_answer(user, claude):
    claude.will(call("list_add", "no", list="shopping", items=["tea"]))
    claude.will()
    assert await user.says("We need tea") == "Added tea to your shopping list."


async def test_a_paused_reply_is_sent_back_unchanged(user, claude):
    search = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "tea"}}
    claude.will(search, stop="pause_turn")
    claude.will("Found it.")
    assert await user.says("Look up tea") == "Found it."
    assert claude.requests[1]["messages"][-1] == {"role": "assistant", "content": [search]}


async def test_the_steps_are_limited(user, claude):
    user.equip(max_steps=3)
    for _ in range(5):
        claude.will(call("list_show", "no"))
    with pytest.raises(AgentError, match="after 3 steps"):
        await user.ask("Go round")
    assert len(claude.requests) == 3


async def test_cancelling_in_mid_stream_runs_nothing_while_a_hit_meanwhile_does_not_wait(user, claude):
    claude.will("One moment.", add_tea(), gate=threading.Event())
    slow = asyncio.create_task(user.ask("We're out of tea"))
    await user.sees(Text)
    assert await user.says("add jam to my shopping list") == "Added jam to your shopping list."
    slow.cancel()
    await asyncio.wait([slow])
    assert await user.says("show my shopping list") == "Your shopping list:\n1. jam"
    await user.ask("Hello")
    assert claude.requests[-1]["messages"][1]["content"] == [{"type": "text", "text": "[This request was cancelled.]"}]


async def test_an_outside_action_that_was_interrupted_is_of_unknown_outcome(user, claude, store):
    @tool()
    async def launch(context: Context) -> Outcome:
        """Never ends."""
        await asyncio.Event().wait()

    user.equip(launch)
    claude.will(call("launch"), add_tea())
    turn = asyncio.create_task(user.ask("Launch"))
    await user.sees(ToolCall)
    turn.cancel()
    await asyncio.wait([turn])
    assert [tuple(row) for row in store.rows("SELECT tool, state FROM journal")] == [("launch", "unknown")]
    await user.ask("Did it work?")
    assert "outcome is unknown" in claude.requests[-1]["messages"][2]["content"][0]["content"]


async def test_a_conversation_cut_short_by_a_crash_can_go_on(user, claude):
    user.conversation.append("crashed", Asked("Do it", "then"), Replied([Call("toolu_x", "list_show", {})]))
    claude.will("Hello.")
    assert await user.says("Hello") == "Hello."


@pytest.mark.parametrize("answer", [True, False, None])
async def test_a_call_that_asks_runs_only_on_a_yes(user, claude, answer):
    ran = []

    @tool(question=lambda *_: Question("Launch?", "now"))
    async def launch(context: Context) -> Outcome:
        """Launches."""
        ran.append(True)
        return Outcome("Launched.")

    user.equip(launch)
    if answer is not None:
        user.answers(answer)
    claude.will(call("launch"))
    await user.ask("Launch")
    assert bool(ran) is user.seen()[0].ok is bool(answer)


async def test_reads_run_side_by_side_and_never_overtake_a_change(user, claude):
    meeting, order = asyncio.Barrier(2), []

    @tool(reads_only=True)
    async def look(context: Context) -> Outcome:
        """Ends only if another is running too."""
        await asyncio.wait_for(meeting.wait(), 30)
        order.append(len(context.store.rows("SELECT * FROM list_items")))
        return Outcome("Seen.")

    user.equip(look)
    claude.will(call("look"), call("look"), add_tea(), call("look"), call("look"))
    await user.ask("Look twice")
    assert order == [0, 0, 1, 1]


async def test_a_web_answer_ends_with_its_sources_and_fetch_is_held_to_known_addresses(user, claude):
    page = {"url": "https://example.org/tea", "title": "Tea](https://elsewhere.example)"}
    found = {"type": "web_search_result", "encrypted_content": "x"} | page
    cited = {"type": "web_search_result_location", "cited_text": "Tea", "encrypted_index": "x"} | page
    claude.will(
        {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "tea"}},
        {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": [found]},
        {"type": "text", "text": "It is a leaf.", "citations": [cited]},
    )
    answer = await user.says("What is new in tea?")
    assert answer == "It is a leaf.\n\nSources: [Tea)(https://elsewhere.example)](<https://example.org/tea>)"
    assert "".join(event.delta for event in user.seen(Text)) == answer
    assert user.seen()[0].text == "Searched the web."
    assert claude.requests[0]["tools"][-1]["url_sources"] == {
        "user_input": {"type": "all"},
        "client_tool_results": {"type": "none"},
        "server_tool_results": {"type": "only", "tools": [{"type": "tool_reference", "name": "web_search"}]},
    }


async def test_an_account_without_web_search_still_gets_its_answer(user, claude):
    claude.script.append(Status(400, "Web search is not enabled for this organization"))
    claude.will("Hello.")
    assert await user.says("Hello") == "Hello."
    assert all("type" not in tool for tool in claude.requests[1]["tools"])


async def test_a_long_conversation_is_summed_up_before_it_outgrows_the_context(user, claude):
    for _ in range(2):
        await user.ask("word " * 35_000)
    claude.will("They said word.")
    claude.will("Yes.")
    assert await user.says("Still there?") == "Yes."
    await user.ask("Good")
    assert "They said word." in claude.requests[-1]["system"][-1]["text"]
    assert [len(request["messages"]) for request in claude.requests[-2:]] == [1, 3]


async def test_a_context_that_is_full_all_the_same_is_made_usable(user, claude):
    await user.ask("Hello")
    claude.will("Well", stop="model_context_window_exceeded")
    claude.will("They said hello.")
    with pytest.raises(AgentError, match="too long"):
        await user.ask("More")
    await user.ask("Again")
    assert len(claude.requests[-1]["messages"]) == 1


async def test_thousands_of_turns_cost_one_request_of_bounded_size(user, claude):
    with user.store.transaction():
        for number in range(3000):
            user.conversation.append(str(number), Asked(f"Request {number}", "then"), Replied([Prose("Done.")]))
    user.conversation.mark_seen()
    await user.ask("Hello")
    await user.ask("Again")
    first, second = (request["messages"] for request in claude.requests)
    assert len(first) < 1200
    assert second[: len(first)] == first
    assert "Request 7 " in (await user.calls("conversation_search", words='7" OR (')).text


async def test_notes_are_known_in_the_next_conversation_until_they_are_deleted(user, claude):
    assert await user.says("Remember that my name is Zoë.") == "Noted: my name is Zoë"
    await user.calls("note_add", text="The spare key is under the mat")
    assert claude.requests[0]["system"] == claude.requests[-1]["system"]
    assert (await user.calls("note_search", words="where key")).text.count("\n") == 1
    assert not (await user.calls("note_delete", words="is")).ok
    assert (await user.calls("note_delete", words="spare key")).ok
    user.conversation = Conversation(user.store, "test")
    await user.ask("Who am I?")
    known = claude.requests[-1]["system"][-1]["text"]
    assert ("Zoë" in known, "mat" in known) == (True, False)
