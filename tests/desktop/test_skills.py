"""Skills."""

import re

import pytest

import sayso_assets
from sayso_agent.errors import AgentError
from sayso_agent.events import ToolResult
from sayso_agent.skills.skill_file import read_skill
from sayso_speech.events import Notice
from tests.desktop import office as fixtures
from tests.desktop.office import results
from tests.manual import examples
from tests.servers.claude import call

claude, opens, office = fixtures.claude, fixtures.opens, fixtures.office

ABOUT = "Make tea: for café #2, too"
CLEAN = f"---\nname: tea\ndescription: {ABOUT}\n---\n\nBoil water.\n---\nPour.\n"


def save(folder, text=CLEAN, name="tea/SKILL.md"):
    (path := folder / "skills" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        "\n \n" + CLEAN.replace("---\n", "--- \t\n", 2),
        CLEAN.replace("name: tea", "# Mine\nName:\t'tea'  # Short\nargument-hint: [a] [b]\nmetadata:\n  name: other"),
        CLEAN.replace("name: ", "  name:").replace("description: ", "  description :\u00a0"),
        CLEAN.replace(ABOUT, f'"{ABOUT}"'),
        CLEAN.replace(ABOUT, ">-\n\tMake tea:\n\tfor café #2, too\nlicense: MIT"),
        CLEAN.replace(ABOUT, "|\n  Make tea: for café\n  #2, too\n"),
        CLEAN.replace(ABOUT, "\n  Make tea:\n  for café #2, too"),
        CLEAN.replace(ABOUT, "Make tea: for\ncafé #2, too"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    skill = read_skill(save(tmp_path, text))
    assert (skill.name, skill.description, skill.instructions) == ("tea", ABOUT, "Boil water.\n---\nPour.")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (CLEAN.encode("cp1252"), 3, "not UTF-8"),
        (CLEAN.encode("utf-16"), 1, "not UTF-8"),
        (CLEAN.replace("é", "e").encode("utf-16-le"), 1, "not UTF-8"),
        ("", 1, "no front matter"),
        ("\n# Tea\n" + CLEAN, 2, "no front matter"),
        ("---\nname: tea\n", 1, "never ends"),
        (CLEAN.replace("description", "descripton"), 1, "no description"),
        (CLEAN.replace(ABOUT, ""), 3, "description is empty"),
        (CLEAN.replace(ABOUT, '"Tea" time'), 3, "not YAML"),
        (CLEAN.replace("name: tea", "name: \x1b[1mtea"), 2, "control character"),
        (CLEAN.replace("name: tea", "name: [a, b]"), 2, "not text"),
        (CLEAN.replace("name: tea", "name: ../tea"), 2, "cannot be a name"),
        (CLEAN.replace("name: tea", "name: tea\nname: coffee"), 3, "second name"),
        (CLEAN.partition("Boil")[0], 4, "no instructions"),
    ],
)
def test_a_broken_file_is_explained_with_its_line(tmp_path, text, line, cause):
    with pytest.raises(AgentError, match=f"SKILL.md, line {line}, is skipped: .*{cause}"):
        read_skill(save(tmp_path, text))


async def test_the_later_folder_wins_and_a_broken_skill_is_named_once(opens, claude, home, tmp_path, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    office = opens()
    names = ["code-review", "b", "c"]
    for index, folder in enumerate([tmp_path / "user/.claude", home, office.workspace]):
        for name in names[index:]:
            save(folder, f"---\nname: {name}\ndescription: From {folder.name}\n---\nDo it.", f"{name}/skill.md")
    save(home, "Boil water.")
    save(home, name="notepad/SKILL.md.txt")
    for _ in range(2):
        await office.says("Hello", "Hello.")
        await office.says("/new")
    prompt = claude.requests[0]["system"][1]["text"]
    assert "- b: From home\n- c: From work\n- code-review: From .claude\n- meeting-notes: " in prompt
    assert "tea:" not in prompt
    assert [notice.remedy.split()[0] for notice in office.seen(Notice)] == ["Rename", "Begin"]
    assert "line 1, is skipped: it has no front matter" in await office.says("/skills")


async def test_a_new_skill_loads_at_once_and_changes_no_running_conversations_prompt(office, claude):
    await office.says("Hello", "Hello.")
    [(text, _)] = examples("skills.md", "markdown")
    save(office.workspace, text, "weekly-report/SKILL.md")
    await office.says("Write my report", call("load_skill", name="Weekly report"))
    assert results(claude.requests[-1])[0].startswith(text.split("---\n")[2].strip())
    assert claude.requests[-1]["system"] == claude.requests[0]["system"]
    await office.says("/new")
    await office.says("Hello", "Hello.")
    assert "- weekly-report: " in claude.requests[-1]["system"][1]["text"]


async def test_only_a_skills_own_files_are_read_without_a_question(office, home):
    folder = save(home).parent
    for path in (folder / "times.md", folder / ".env", home / "other.txt"):
        path.write_text("Four minutes.")
    (folder / "link.md").symlink_to(home / "other.txt")
    files = ["times.md", ".env", "../../other.txt", str(home / "other.txt"), "link.md"]
    await office.says("Make tea", *(call("load_skill", name="tea", file=file) for file in files))
    assert [result.ok for result in office.seen(ToolResult)].count(True) == 1
    assert results(office.claude.requests[-1])[0] == "Four minutes."


async def test_the_shipped_skills_load_and_name_only_tools_that_exist(office):
    skills, faults = await office.pipeline.agent.config.skills.look()
    assert not faults
    assert set(skills) == {path.name for path in (sayso_assets.FOLDER / "skills").iterdir()} >= {"morning-briefing"}
    named = {name for skill in skills.values() for name in re.findall(r"`([a-z]+_[a-z]+)`", skill.instructions)}
    assert named - set(office.pipeline.agent.toolbox.own) == {"completes_request"}
