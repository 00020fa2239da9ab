"""The app's conversations: the one that is open, and those that can be searched, reopened and deleted."""

import asyncio
from collections.abc import Collection
from contextlib import closing

from sayso.assembly import open_store
from sayso.errors import SaysoError
from sayso.pipeline import Pipeline
from sayso.replay import Replay, replay
from sayso_agent import archive, erasing

_REQUESTS = 200


class Conversations:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._store = pipeline, pipeline.agent.scene.store
        self.start, self.open = pipeline.new_conversation, pipeline.open_conversation

    def current(self) -> Replay:
        return replay(self._store, self._pipeline.conversation.id)

    def earlier(self, conversation: str, shown: Collection[str]) -> Replay:
        return replay(self._store, conversation, shown)

    def requests(self) -> list[str]:
        return archive.requests(self._store, _REQUESTS)

    def search(self, words: str) -> list[archive.Listed]:
        return archive.conversations(self._store, words)

    async def delete(self, id: str) -> None:
        # It would write the conversation back.
        if any(turn.conversation == id for turn in self._pipeline.turns.running.values()):
            raise SaysoError("conversation_busy", "A request is still running there.", "Stop it first.")
        if id == self._pipeline.conversation.id:
            self.start()
        await asyncio.to_thread(_delete, id)


def _delete(id: str) -> None:
    with closing(open_store()) as store:  # A connection belongs to its thread.
        erasing.erase_conversation(store, id)
