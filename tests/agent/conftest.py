import asyncio

import pytest

from sayso_agent.agent import Agent, AgentConfig
from sayso_agent.conversation import Conversation, new_id
from sayso_agent.events import ToolResult
from sayso_agent.execution import Turn
from sayso_agent.models.claude import Claude, ClaudeConfig
from sayso_agent.store import Store
from sayso_agent.tools.catalogue import BUILT_IN


class User:
    """Talks to an agent, and keeps what came back."""

    def __init__(self, store, server):
        self.store, self.server, self.events, self.approve = store, server, [], None
        self.conversation = Conversation(store, "test")
        self.model = Claude(ClaudeConfig(lambda: server.key, address=server.url, retry_waits_s=(0.01, 0.01)), store)
        self.equip()

    def equip(self, *extra, **config):
        self.agent = Agent(self.store, [*BUILT_IN, *extra], self.model, AgentConfig(**config))

    async def ask(self, text):
        return await self.agent.ask(text, Turn(new_id(), self.conversation, self.events.append, self.approve))

    async def says(self, text):
        return (await self.ask(text)).text

    def seen(self, kind=ToolResult):
        return [event for event in self.events if isinstance(event, kind)]

    async def sees(self, kind):
        while not self.seen(kind):
            await asyncio.sleep(0.005)


@pytest.fixture
def store(home):
    store = Store(home / "sayso.db")
    yield store
    store.close()


@pytest.fixture
async def user(store, claude):
    user = User(store, claude)
    yield user
    await user.model.close()
