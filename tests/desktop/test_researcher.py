"""The researcher."""

from sayso_agent import archive
from sayso_agent.events import Approval, Text, ToolResult
from sayso_agent.trust import Verdict
from tests.desktop import office as fixtures
from tests.desktop.office import offered, results, users_words
from tests.servers.claude import Status, call

claude, opens, office = fixtures.claude, fixtures.opens, fixtures.office


async def test_it_only_reads_and_only_its_findings_enter_the_conversation(office, claude):
    (office.workspace / "a.txt").write_text("The long file")
    await office.says("/model haiku")
    claude.has("researcher", "Looking.", call("read_file", path="a.txt"), call("write_file", path="b", content=""))
    claude.has("researcher", call("time_show"))
    claude.has("researcher", "It is long.")
    claude.will(call("ask_researcher", question="See a.txt, https://given.example/a and https://made.example/up"))
    claude.will("Long.")
    result = await office.pipeline.ask("Compare my file with https://given.example/a, please")

    last = claude.sent_by("researcher")[-1]
    assert results(last)[:2] == ["The long file", "There is no tool named write_file."]
    assert offered(last) >= {"search_files", "web_search", "load_skill"}
    assert not offered(last) & {"bash", "list_add", "ask_researcher", "teammate_spawn", "message_send"}
    assert users_words(last).endswith("You may fetch: https://given.example/a")
    assert "haiku" in last["model"]
    assert results(claude.requests[-1]) == ["It is long."]
    assert (result.text, result.usage.output_tokens) == ("Long.", 100)
    assert "Looking" not in "".join(text.delta for text in office.seen(Text))
    assert all(each.summary for each in office.seen(ToolResult) if each.ok)
    assert len(office.pipeline.agent.scene.store.rows("SELECT 1 FROM conversations")) == 1


async def test_researchers_ask_one_at_a_time_and_their_question_is_no_leave(office, claude):
    claude.has("researcher", call("clipboard_read"))
    claude.has("researcher", call("clipboard_read"))
    claude.will(*(call("ask_researcher", question="What is on my clipboard?") for _ in range(2)))
    turn = office.pipeline.ask("Look into it")
    for number in (1, 2):
        approval = await office.question(number)
        await office.until(lambda: len(claude.sent_by("researcher")) >= 2)
        assert len(office.seen(Approval)) == number
        assert [each.title for each in archive.conversations(office.pipeline.agent.scene.store)] == ["Look into it"]
        office.pipeline.questions.answer(approval.id, Verdict(False))
    await turn
    assert "private" not in str(claude.requests)


async def test_it_keeps_to_the_tools_of_its_parent_and_its_failure_is_only_a_calls(opens, claude):
    office = opens(tools=["ask_researcher", "read", "write"])
    claude.scripts["researcher"].append(Status(400, "No credit"))
    claude.will(call("ask_researcher", question="Why?"))
    assert await office.says("Look into it", "It failed.") == "It failed."
    assert offered(claude.requests[1]) == {"read_file"}
    assert results(claude.requests[-1])[0].startswith("The researcher failed")
