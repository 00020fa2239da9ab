import asyncio
import os

import psutil
import pytest

from sayso_agent.conversation import Conversation
from sayso_agent.events import Approval
from sayso_agent.processes import run_program
from tests.program import until
from tests.servers.claude import call


async def test_writing_and_editing_are_undone_to_the_byte(user):
    notes = user.workspace / "notes.txt"
    notes.write_bytes(original := "\ufeffone\r\ntwo é\r\n".encode())
    notes.chmod(0o640)
    assert (await user.calls("edit_file", path="notes.txt", old="one\ntwo", new="1\n2")).undoable
    assert notes.read_bytes() == "\ufeff1\r\n2 é\r\n".encode()
    assert (await user.calls("write_file", path="new/deep/a.txt", content="x")).text == "Created new/deep/a.txt."
    await user.ask("undo")
    await user.ask("undo")
    assert (list(user.workspace.iterdir()), notes.read_bytes(), notes.stat().st_mode & 0o777) == (
        [notes],
        original,
        0o640,
    )
    assert not user.seen(Approval)


async def test_undo_takes_back_a_whole_turn_or_none_of_it(user, claude):
    claude.will(*(call("write_file", path=name, content=text) for name, text in [("a", "1"), ("b", "2"), ("b", "3")]))
    await user.ask("Write them")
    (user.workspace / "a").write_text("mine")
    assert "changed again since" in (await user.calls("undo")).text
    assert (user.workspace / "b").read_text() == "3"
    (user.workspace / "a").write_text("1")
    assert (await user.calls("undo")).ok
    assert not list(user.workspace.iterdir())


@pytest.mark.parametrize("old", ["absent", "twice"])
async def test_an_edit_that_is_not_exact_changes_nothing_and_does_not_block_undo(user, old):
    await user.calls("write_file", path="a.txt", content="twice twice")
    assert not (await user.calls("edit_file", path="a.txt", old=old, new="x")).ok
    assert (await user.says("undo")).startswith("That changed nothing")
    assert await user.says("undo") == "Undone: Created a.txt."


async def test_a_long_file_is_read_in_parts_and_its_text_is_never_the_answer(user, claude):
    (user.workspace / "long.txt").write_text("".join(f"line {n}\n" for n in range(1, 5001)))
    first = await user.calls("read_file", path="long.txt")
    assert (first.summary, len(claude.requests)) == ("Read long.txt.", 2)
    *_, last, more = first.text.split("\n")
    following = int(last.split()[1]) + 1
    assert more == f"[There is more, from line {following}.]"
    assert (await user.calls("read_file", path="long.txt", line=following)).text.startswith(f"line {following}\n")


async def test_a_search_finds_text_but_no_secret_and_follows_no_link(user, tmp_path):
    (tmp_path / "outside").mkdir()
    for name in ("src/a.py", ".env", "key.pem", ".git/config", "../outside/b.py"):
        (user.workspace / name).parent.mkdir(exist_ok=True)
        (user.workspace / name).write_text("x\nNeedle\n")
    (user.workspace / "link").symlink_to(tmp_path / "outside")
    (user.workspace / "c.py").symlink_to(tmp_path / "outside/b.py")
    assert (await user.calls("search_files", pattern="need+le")).text == "src/a.py:2: Needle"
    assert (await user.calls("find_files", pattern="**/*.PY")).text == "src/a.py"
    assert not (await user.calls("search_files", pattern="(")).ok


async def test_the_shell_reports_status_bounds_output_and_leaves_a_background_job(user):
    user.answers(True)
    failed = await user.calls("bash", command="pwd; echo oops >&2; cat; exit 3")
    assert (failed.ok, failed.text) == (False, f"{user.workspace}\noops\n[It failed with status 3.]")
    flood = (await user.calls("bash", command="seq 1000000")).text
    assert len(flood) < 31_000
    assert flood.startswith("1\n2\n")
    assert flood.endswith("1000000\n")
    job = psutil.Process(int((await user.calls("bash", command="sleep 60 & echo $!")).text))
    job.kill()
    assert "cannot be undone" in (await user.calls("undo")).text


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("how", ["cancel", "timeout"])
async def test_a_command_that_is_cut_short_leaves_no_children(user, how):
    user.answers(True)
    command = "(sleep 60 & echo $! > orphan); setsid sleep 60 & echo $! > own; mv own ready; wait"
    turn = asyncio.create_task(user.calls("bash", command=command, timeout_s=2 if how == "timeout" else 60))
    while not ((user.workspace / "ready").exists() or turn.done()):
        await asyncio.sleep(0.01)
    children = [psutil.Process(int((user.workspace / name).read_text())) for name in ("orphan", "ready")]
    if how == "cancel":
        turn.cancel()
    await asyncio.wait([turn])
    until(lambda: all(map(has_ended, children)))
    assert how == "cancel" or "stopped after 2 s" in turn.result().text


async def test_undo_restores_what_it_can_names_the_rest_and_then_reaches_further_back(user, claude):
    user.answers(True)
    await user.ask("add eggs to my shopping list")
    claude.will(call("write_file", path="a", content="1"), call("bash", command="true"))
    await user.ask("Do both")
    assert await user.says("undo that") == "Undone: Created a.\nThat cannot be undone: Ran true"
    await user.ask("add eggs to my shopping list")
    assert await user.says("undo that") == "That changed nothing: Your shopping list already has eggs."
    assert await user.says("undo that") == "Undone: Added eggs to your shopping list."


async def test_a_receipt_can_be_undone_from_a_later_conversation(user):
    receipt = await user.calls("write_file", path="a", content="1")
    user.conversation = Conversation(user.store, "test")
    assert (await user.calls("undo", call=receipt.id)).text == "Undone: Created a."


async def test_a_search_passes_over_saysos_own_key_file_and_survives_a_name_that_is_not_text(user):
    for name in ("keys.txt", os.fsdecode(b"caf\xe9.txt")):
        (user.workspace / name).write_text("KEY=1")
    user.equip(places={"own_paths": [user.workspace / "keys.txt"]})
    assert (await user.calls("search_files", pattern="KEY")).text == "caf?.txt:1: KEY=1"


async def test_a_line_too_long_to_read_is_said_to_be_cut(user):
    (user.workspace / "data.json").write_text("x" * 40_000)
    assert (await user.calls("read_file", path="data.json")).text.endswith(
        "x\n[Line 1 is cut short here. Any more begins at line 2.]"
    )


async def test_a_command_that_is_cancelled_as_it_starts_leaves_no_children(tmp_path):
    command = ["bash", "-c", "sleep 60 & echo $! > own; mv own ready; wait"]
    before = psutil.Process().children()
    running = asyncio.create_task(run_program(command, {"PATH": os.environ["PATH"]}, 60, tmp_path))
    while psutil.Process().children() == before:
        await asyncio.sleep(0)
    until((tmp_path / "ready").exists)  # It holds the loop, which has not yet finished starting the command.
    child = psutil.Process(int((tmp_path / "ready").read_text()))
    running.cancel()
    await asyncio.wait([running], timeout=20)
    assert running.cancelled()
    until(lambda: has_ended(child))
