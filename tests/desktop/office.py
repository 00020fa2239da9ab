"""A user with a pipeline, and a model that plays everybody else."""

import asyncio

import pytest

from sayso.assembly import Options
from sayso.pipeline import Pipeline
from sayso.settings import Sources
from sayso_agent.events import Approval, TeammateNews
from tests.servers.claude import call
from tests.servers.team import TeamServer


def spawn(name, brief="Do the job."):
    return call("teammate_spawn", name=name, role="worker", brief=brief)


def offered(request):
    return {tool["name"] for tool in request["tools"]}


def results(request):
    """The tool results that a request carries."""
    blocks = (block for message in request["messages"] for block in message["content"])
    return [block["content"] for block in blocks if block["type"] == "tool_result"]


def users_words(request):
    blocks = (block for message in request["messages"] if message["role"] == "user" for block in message["content"])
    return " ".join(block["text"] for block in blocks if block["type"] == "text")


class Office:
    def __init__(self, claude, workspace, channel="tray", **options):
        self.claude, self.workspace, self.stamped = claude, workspace, []
        options = Options(workspace=workspace, **options)
        self.pipeline = Pipeline(Sources({}, None), options, channel, self.stamped.append, self)

    def read(self):
        return "private"

    async def says(self, text, *reply):
        if reply:
            self.claude.will(*reply)
        final = await self.pipeline.ask(text)
        return final.text if hasattr(final, "text") else final.message

    def seen(self, kind):
        return [stamped.event for stamped in self.stamped if isinstance(stamped.event, kind)]

    def state(self, name):
        return [news for news in self.seen(TeammateNews) if news.name == name][-1]

    async def until(self, condition):
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.002)

    async def question(self, number=1):
        await self.until(lambda: len(self.seen(Approval)) >= number)
        return self.seen(Approval)[number - 1]

    async def quiet(self):
        await asyncio.wait_for(self.pipeline.team.at_rest(), 30)


@pytest.fixture
def claude(monkeypatch):
    with TeamServer() as server:
        monkeypatch.setenv("ANTHROPIC_API_KEY", server.key)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        yield server
    assert not server.rejected


@pytest.fixture
async def opens(claude, tmp_path):
    offices = []

    def open_office(*arguments, folder="work", **options):
        (tmp_path / folder).mkdir(exist_ok=True)
        offices.append(Office(claude, tmp_path / folder, *arguments, **options))
        return offices[-1]

    yield open_office
    for office in offices:
        await office.pipeline.close()


@pytest.fixture
async def office(opens):
    return opens()
