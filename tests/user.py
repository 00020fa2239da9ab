"""Somebody who talks to an agent."""

import asyncio
import os
from datetime import datetime
from zoneinfo import ZoneInfo

from sayso_agent.agent import Agent, AgentConfig
from sayso_agent.cache.hit import Hit
from sayso_agent.conversation import Conversation, new_id
from sayso_agent.events import ToolResult
from sayso_agent.execution import Turn
from sayso_agent.models.claude import Claude, ClaudeConfig
from sayso_agent.surroundings import Surroundings
from sayso_agent.toolbox import BUILT_IN, Toolbox
from sayso_agent.tools.tool import Scene
from sayso_agent.trust import Verdict
from tests.servers.claude import call


class User:
    """Talks to an agent, and keeps what came back."""

    def __init__(self, store, server):
        self.store, self.server, self.events, self.approve = store, server, [], None
        self.conversation = Conversation(store, "test")
        self.model = Claude(ClaudeConfig(lambda: server.key, address=server.url, retry_waits_s=(0.01, 0.01)), store)
        self.now = datetime(2027, 3, 24, 15, tzinfo=ZoneInfo("Europe/London"))  # A Wednesday; summer time is on Sunday.
        self.home, self.workspace = store.path.parent, store.path.parent.parent / "workspace"
        self.workspace.mkdir()
        self.equip()

    def equip(self, *extra, servers=(), places=None, **config):
        places = {"own_paths": [self.home], "environment": {"PATH": os.environ["PATH"]}} | (places or {})
        places = {"calendar_folder": self.home / "calendars", "now": lambda: self.now} | places
        scene = Scene(self.store, Surroundings(self.workspace, **places))
        self.agent = Agent(scene, Toolbox(self.store, [*BUILT_IN, *extra], servers), self.model, AgentConfig(**config))

    def answers(self, allowed, always=None):
        self.approve = lambda _: asyncio.sleep(0, Verdict(allowed, always))

    async def calls(self, tool, /, request="Do it", **arguments):
        """The result of one call by the model."""
        await self.teaches(request, call(tool, **arguments))
        return self.seen()[-1]

    async def ask(self, text):
        return await self.agent.ask(text, self.turn())

    async def teaches(self, text, *blocks):
        """The model answers this request so, whatever the cache would have done."""
        self.server.script.clear()
        self.server.will(*blocks)
        return await self.agent.consult(text, self.turn())

    def hit(self, text):
        """The calls that the cache would make, or None."""
        found = self.agent.cache.lookup(text)
        return [(each.name, each.arguments) for each in found.calls] if isinstance(found, Hit) else None

    def turn(self):
        return Turn(new_id(), self.conversation, self.events.append, self.approve)

    async def says(self, text):
        return (await self.ask(text)).text

    def seen(self, kind=ToolResult):
        return [event for event in self.events if isinstance(event, kind)]

    async def sees(self, kind):
        while not self.seen(kind):
            await asyncio.sleep(0.005)
